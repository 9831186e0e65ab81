"""The real samples are read whole, and as Biopython and the plain parsers read them."""

import csv
import json
import re
from io import BytesIO, StringIO

import polars as pl
import pytest
from Bio import SeqIO, SwissProt
from polars.testing import assert_frame_equal
from xopen import xopen

from biocurate.formats.reading import read
from tests.proteins import plain


def text_of(path):
    with xopen(path, encoding="utf-8", threads=0) as file:
        return file.read()


def samples(data, start):
    paths = sorted(path for path in (data / "proteins/samples").rglob("*") if path.is_file())
    return [(path, text) for path in paths if re.match(start, text := text_of(path), re.DOTALL)]


def test_flat_files_agree_with_biopython(data):
    found = samples(data, r"ID   [^\n]* AA\.")
    assert len(found) >= 24
    for path, text in [*found, (data / "proteins/ecoli.dat.gz", text_of(data / "proteins/ecoli.dat.gz"))]:
        records = SwissProt.parse(StringIO(text))
        for ours, theirs in zip(read(path).to_dicts(), records, strict=True):
            links = theirs.cross_references
            pmids = [
                id for cited in theirs.references for database, id in cited.references if database == "PubMed"
            ]
            assert [ours["id"], *ours["secondary_ids"]] == theirs.accessions
            assert ours["entry_name"] == theirs.entry_name
            assert [ours["taxon_id"]] == theirs.taxonomy_id[:1]
            assert ours["lineage"] == theirs.organism_classification
            assert ours["interpro"] == [link[1] for link in links if link[0] == "InterPro"]
            assert ours["go"] == [link[1] for link in links if link[0] == "GO"]
            assert ours["pmids"] == list(dict.fromkeys(pmids))
            assert len(ours["pathways"]) == sum(text.startswith("PATHWAY") for text in theirs.comments)
            if "{" not in "".join(theirs.keywords):  # Biopython splits evidence that spans lines
                assert ours["keywords"] == theirs.keywords


def test_xml_agrees_with_biopython(data):
    found = samples(data, r"<\?xml.{0,100}<uniprot")
    assert len(found) >= 12
    for path, text in found:
        text = text.replace("https://uniprot.org/uniprot", "http://uniprot.org/uniprot")
        for ours, theirs in zip(
            read(path).to_dicts(), SeqIO.parse(BytesIO(text.encode()), "uniprot-xml"), strict=True
        ):
            notes = theirs.annotations
            assert [ours["id"], *ours["secondary_ids"]] == notes["accessions"]
            assert ours["entry_name"] == theirs.name
            assert ours["lineage"] == notes["taxonomy"]
            assert ours["keywords"] == notes.get("keywords", [])
            assert f"NCBI Taxonomy:{ours['taxon_id']}" in theirs.dbxrefs
            assert sorted(ours["interpro"]) == [
                link[9:] for link in theirs.dbxrefs if link[:9] == "InterPro:"
            ]
            assert len(ours["pathways"]) == len(notes.get("comment_pathway", []))


@pytest.mark.parametrize(
    ("name", "parse"),
    [
        ("ecoli.dat.gz", plain.parse_flat),
        ("samples/entries_2025.dat.gz", plain.parse_flat),
        ("ecoli.xml.gz", plain.parse_xml),
        ("shigella_2015.xml.gz", plain.parse_xml),
        ("samples/Q9Y261_https_namespace.xml.gz", plain.parse_xml),
    ],
)
def test_every_column_is_what_a_plain_parse_gives(data, name, parse):
    path = data / "proteins" / name
    assert_frame_equal(read(path).drop("source"), parse(text_of(path)).drop("source"))


@pytest.mark.parametrize("name", ["F2CXE6", "H2CNN8", "Q13639"])
def test_one_entry_in_two_formats_is_one_row(data, name):
    folder = data / "proteins/samples/biopython"
    assert_frame_equal(read(folder / f"{name}.txt"), read(folder / f"{name}.xml"))


def test_flat_file_and_xml_agree_on_e_coli_pathways(data):
    def comments(path, entry_end, accession, comment):
        entries = text_of(path).split(entry_end)[:-1]
        return {
            re.search(accession, entry)[1]: [
                re.sub(r"\nCC|\{[^}]*\}|[\s.]", "", text) for text in re.findall(comment, entry)
            ]
            for entry in entries
        }

    flat, xml = data / "proteins/ecoli.dat.gz", data / "proteins/ecoli.xml.gz"
    in_flat = comments(flat, "\n//", r"AC   (\w+)", r"-!- PATHWAY:(.*(?:\nCC    .*)*)")
    in_xml = comments(xml, "</entry>", r"<accession>(\w+)", r'type="pathway"[^>]*>\s*<text[^>]*>([^<]*)')
    agreed = [id for id, texts in in_flat.items() if texts and in_xml.get(id) == texts]
    ours = [dict(read(path, columns=["id", "pathways"]).rows()) for path in (flat, xml)]
    assert len(agreed) > 600
    assert [ours[0][id] for id in agreed] == [ours[1][id] for id in agreed]


def test_json_is_read_whole(data):
    for path, text in samples(data, r'\s*\{\s*"results"'):
        for ours, theirs in zip(read(path).to_dicts(), json.loads(text)["results"], strict=True):
            links = theirs.get("uniProtKBCrossReferences", [])
            assert ours["id"] == theirs["primaryAccession"]
            assert ours["name"]
            assert ours["interpro"] == [link["id"] for link in links if link["database"] == "InterPro"]


@pytest.mark.parametrize(
    ("name", "proteins"),
    [("swissprot_prokaryotes", 17_944), ("bsubtilis_2018", 4_244), ("methanobacterium_trembl", 2_394)],
)
def test_tables_are_read_whole(data, name, proteins):
    path = data / f"proteins/{name}.tsv.gz"
    theirs = list(csv.DictReader(StringIO(text_of(path)), delimiter="\t", quoting=csv.QUOTE_NONE))
    ours = read(path)
    assert ours.height == proteins
    assert ours["id"].to_list() == [row["Entry"] for row in theirs]
    assert ours["pathways"].list.len().to_list() == [row["Pathway"].count("PATHWAY:") for row in theirs]
    assert not ours["pathways"].explode().str.contains(r"PATHWAY|ECO:|[.; ]$").any()


@pytest.mark.parametrize("name", ["C_luteolum_DSM_273", "E_coli_K12", "v5/test_prot.fa", "v6/test.faa"])
def test_interproscan_tsv_is_read_whole(data, name):
    path, expected = data / f"interproscan/{name}.tsv.gz", {}
    for line in text_of(path).splitlines():
        cells = line.split("\t")
        expected.setdefault(cells[0], set()).update(cell for cell in cells[11:12] if cell != "-")
    assert read(path).select("id", "interpro").rows() == [
        (id, sorted(found)) for id, found in expected.items()
    ]


def test_interproscan_formats_agree(data):
    tsv, xml, from_json = (
        read(data / f"interproscan/v5/test_prot.fa.{kind}.gz").sort("id") for kind in ("tsv", "xml", "json")
    )
    assert_frame_equal(xml, from_json)
    families = pl.col("signatures").list.filter(~pl.element().str.contains(":SF"))  # TSV has no subfamilies
    assert_frame_equal(tsv.select("id", "interpro", "signatures"), xml.select("id", "interpro", families))


def test_interproscan_6_gff_is_read_whole(data):
    path = data / "interproscan/v6/test.faa.gff3.gz"
    expected = set(re.findall(r"(?m)^([^\t\n]+)\t.*InterPro:(IPR\d+)", text_of(path)))
    ours = read(path)
    assert set(ours.select("id", "interpro").explode("interpro").drop_nulls().rows()) == expected
    assert ours["signatures"].explode().drop_nulls().str.contains(r"^[A-Za-z_]*[0-9][0-9.:F_AB]*$").all()


@pytest.mark.parametrize(
    ("name", "proteins", "origin"),
    [
        ("annotators/bakta_fragment.tsv.gz", 93, "bakta"),
        ("annotators/bakta_lightdb_shortreads.tsv.gz", 4530, "bakta"),
        ("annotators/bakta_spneumoniae.gff3.gz", 2048, "bakta"),
        ("annotators/fragment_v2.1.emapper.annotations.gz", 52, "eggnog"),
        ("annotators/mtuberculosis_2020.emapper.annotations.gz", 3756, "eggnog"),
        ("annotators/prokka_lplantarum.tsv.gz", 3001, "prokka"),
        ("unifire/input_facts.xml.gz", 857, "unifire"),
        ("unifire/one_protein_two_xrefs.xml", 2, "interproscan"),
    ],
)
def test_other_samples_are_read_whole(data, name, proteins, origin):
    frame = read(data / name)
    assert (frame["id"].n_unique(), set(frame["origin"])) == (proteins, {origin})


def test_prokka_formats_agree(data):
    assert_frame_equal(*(read(data / f"annotators/prokka_lplantarum.{kind}.gz") for kind in ("tsv", "gff")))
