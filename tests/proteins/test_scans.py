"""InterProScan, UniFIRE's facts, the genome annotators and FASTA."""

import csv
import gzip
import io

import pytest

from biocurate.errors import DataError
from tests.proteins import scans
from tests.proteins.reading import read_bytes, rows

WITH_HEADERS = ["V5_XML", "V6_XML", "DNA_XML", "JSON", "JSON_LINES", "DNA_JSON"]
any_blocks = pytest.mark.parametrize("size", [60, None])


@any_blocks
@pytest.mark.parametrize("name", ["V5_TSV", "V6_TSV", "V5_GFF", "V6_GFF", "V6_GFF_WITH_ALIAS", *WITH_HEADERS])
def test_every_interproscan_format_gives_the_same_matches(name, size):
    found = (
        ["IPR000001"],
        ["1.10.10.10", "PF00001"],
        ["Coils", "Gene3D", "Pfam"],
        ["GO:0000001"],
        "interproscan",
    )
    columns = ("id", "secondary_ids", "interpro", "signatures", "analyses", "go", "origin")
    assert rows(getattr(scans, name), *columns, size=size) == [
        ("sp|P00001|INV_ECOLI", ["P00001"], *found),
        ("twin", [], *found),
    ]


@pytest.mark.parametrize("name", WITH_HEADERS)
def test_the_fasta_header_gives_the_organism(name):
    assert rows(getattr(scans, name), "name", "fragment", "organism", "taxon_id", "lineage_ids", "genes") == [
        ("Invented kinase", True, "Escherichia coli", "562", ["1", "2", "562"], ["invA"]),
        ("<2>", False, "", None, [], []),
    ]


def test_a_panther_subfamily_is_taken_from_the_model():
    xml = scans.V5_XML.replace("G3DSA:1.10.10.10", "PTHR10000").replace("1abcA00", "PTHR10000:SF2")
    assert rows(xml, "signatures")[0] == (["PF00001", "PTHR10000", "PTHR10000:SF2"],)


def test_a_protein_without_matches_is_still_a_row():
    xml = '<protein-matches><protein><xref id="a"/><matches/></protein></protein-matches>'
    assert rows(xml, "id", "interpro", "analyses") == [("a", [], [])]


@pytest.mark.parametrize("top", ["# from our pipeline\n\n", "protein\tmd5\tlength\tanalysis\n"])
def test_interproscan_tsv_under_a_comment_or_header(top):
    assert read_bytes(top + scans.V5_TSV.replace("\n", "\r\n")).equals(read_bytes(scans.V5_TSV))


@pytest.mark.parametrize("separator", ",;\t")
def test_interproscan_tsv_saved_from_a_spreadsheet(separator):
    saved = io.StringIO()
    table = [["My scan"], *(line.split("\t") for line in scans.V5_TSV.splitlines())]
    csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(table)
    assert read_bytes(saved.getvalue()).equals(read_bytes(scans.V5_TSV))


def test_a_scan_without_the_interpro_column_does_not_pass_for_an_empty_genome(cli, tmp_path):
    path = tmp_path / "scan.tsv"
    path.write_text("".join("\t".join(row.split("\t")[:11]) + "\n" for row in scans.V5_TSV.splitlines()))
    converted, annotated = cli("convert", path), cli("annotate", path, "--taxon", "562")
    assert "PF00001" in converted.table["signatures"][0]
    assert "--iprlookup" in converted.err
    assert annotated.code == 1


@any_blocks
def test_facts_in_any_order(size):
    columns = ("id", "fragment", "organism", "taxon_id", "lineage_ids", "interpro", "signatures", "genes")
    assert rows(scans.FACTS, *columns, size=size) == [
        ("p1", True, "E. coli", "562", ["2", "562"], ["IPR000001"], ["PF00001"], []),
        ("p2", False, "E. coli", "562", ["2", "562"], [], [], ["invA", "invB"]),
    ]


@any_blocks
@pytest.mark.parametrize("text", [scans.PROKKA_TSV, scans.PROKKA_GFF])
def test_prokka(text, size):
    assert rows(text, "id", "name", "genes", "ec", "origin", size=size) == [
        ("A_1", "Kinase, small", ["invA"], ["2.7.1.-"], "prokka"),
        ("A_2", "hypothetical protein", [], [], "prokka"),
    ]


@any_blocks
@pytest.mark.parametrize("text", [scans.BAKTA_TSV, scans.BAKTA_GFF])
def test_bakta(text, size):
    assert rows(text, "id", "name", "genes", "ec", "fragment", "origin", size=size) == [
        ("A_1", "Kinase, small", ["invA"], ["2.7.1.-", "3.6.5.n1"], False, "bakta"),
        ("A_2", "hypothetical protein", [], [], False, "bakta"),
        ("A_3", "Lyase", [], ["4.1.1.1"], True, "bakta"),
        ("A_4", "(R)-amidase", [], [], True, "bakta"),
    ]


@any_blocks
@pytest.mark.parametrize("text", [scans.EGGNOG, scans.EGGNOG_2020])
def test_eggnog_mapper(text, size):
    assert rows(text, "id", "name", "genes", "ec", "go", "tcdb", "origin", size=size) == [
        ("A_1", "Kinase, small", ["invA"], ["2.7.1.1", "3.6.5.1"], ["GO:0000001"], [], "eggnog"),
        ("A_2", "", [], [], [], [], "eggnog"),
    ]


def up_to(text, part):
    return text[: text.rindex(part) + len(part)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (up_to(scans.V5_TSV, "PF000"), "line 7: the row of 'sp|P00001"),
        (up_to(scans.V5_TSV, "IPR000"), "line 7"),
        (up_to(scans.V5_TSV * 30, "IPR000001"), "line 210"),
        (up_to(scans.V5_GFF, "Name=PF0"), "line 10"),
        (up_to(scans.V5_XML, "</protein>"), "</protein-matches> is missing"),
        (scans.V5_XML.replace("<xref", "<other"), "names no protein"),
        (scans.JSON[:-2], "cut short"),
        (scans.JSON.replace('"xref"', '"other"'), "has no 'xref'"),
        (scans.FACTS.replace('id="o1"', 'id="o2"'), "organism 'o1'"),
        (scans.FACTS.replace('id="p1"', 'id="p3"'), "protein 'p1'"),
        (up_to(scans.PROKKA_GFF, "eC_number=2.7"), "line 4"),
        (up_to(scans.PROKKA_GFF, "CDS\t1"), "line 5"),
        (up_to(scans.PROKKA_TSV, "A_2\tCDS"), "middle of a row"),
        (scans.PROKKA_TSV.replace("A_2", ""), "line 5: this protein has no id"),
        (up_to(scans.EGGNOG, "A_2\t1.y"), "middle of a row"),
        (up_to(scans.EGGNOG_2020, "A_2\t"), "middle of a row"),
        (
            "##gff-version 3\nc1\tensembl\tCDS\t1\t9\t.\t+\t0\tID=a\n",
            "not from Prokka, Bakta or InterProScan",
        ),
    ],
)
def test_broken_results_are_refused(text, said):
    with pytest.raises(DataError) as caught:
        read_bytes(text)
    assert said in str(caught.value)


def test_protein_fasta_gets_the_command_to_run_first(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my genome.faa").write_text(">a kinase\nMKTAYIAKQ\n")
    (tmp_path / "packed.faa.gz").write_bytes(gzip.compress(b">a\r\nMKT*\r\n"))
    (tmp_path / "contigs.fna").write_text(">c1\n" + "ACGT" * 15)
    outcome = cli("annotate", "my genome.faa")
    assert outcome.code == 1
    assert (
        "interproscan.sh -i 'my genome.faa' -f tsv --iprlookup -o 'my genome.interproscan.tsv'" in outcome.err
    )
    assert "unpack it and run `interproscan.sh -i packed.faa " in cli("annotate", "packed.faa.gz").err
    assert "bakta contigs.fna" in cli("annotate", "contigs.fna").err
