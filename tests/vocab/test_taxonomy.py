import pickle

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.errors import DataError
from biocurate.formats.reading import read
from biocurate.tables import PROTEINS
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.taxon_table import SHIPPED
from biocurate.vocab.taxonomy import DOMAINS, PLACE_COLUMNS, Taxonomy

TAXONOMY = Taxonomy()
COLI = ["131567", "2", "3379134", "1224", "1236", "91347", "543", "561", "562"]


def organism(**columns):
    return PROTEINS.conform(pl.DataFrame([columns]), PLACE_COLUMNS)


def place(taxonomy=TAXONOMY, **columns):
    return taxonomy.place(organism(**columns))["lineage_ids"].to_list()[0]


@pytest.mark.parametrize(
    ("id", "spellings"),
    [
        ("1224", ["Proteobacteria", "Pseudomonadota", " pseudomonadota ", 1224, "taxid:1224", "1224.0"]),
        (
            "1239",
            ["Firmicutes", "Bacillota", "Bacillota_A", "p__Bacillota_A", "d__Bacteria;p__Bacillota_A;c__"],
        ),
        ("201174", ["Actinobacteria", "Actinomycetota"]),  # the old name was also that of a class in it
        ("1783272", ["Terrabacteria group", "Bacillati"]),
        ("1590", ["Lactobacillus plantarum", "Lactiplantibacillus plantarum", "Lactobacillus_plantarum"]),
        ("1386", ["Bacillus"]),  # not the stick insect
        ("561", ["Escherichia novaspecies", "d__Bacteria;g__Escherichia;s__Escherichia sp000208585"]),
        ("562", ["Escherichia coli (strain of my lab)"]),
        ("74109", ["12"]),  # a merged id
        ("9606", ["9606", "Homo sapiens", "human"]),
        ("10239", ["Viruses", "Bacillus phage Novel1"]),
        ("186803", ["d__Bacteria;f__Lachnospiraceae;g__Clostridium_Q;s__"]),  # far from Clostridium proper
        ("286", ["d__Bacteria;f__Pseudomonadaceae;g__Pseudomonas_E;s__"]),
    ],
)
def test_every_spelling_gives_the_same_taxon(id, spellings):
    assert {TAXONOMY.resolve(spelling) for spelling in spellings} == {id}


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("Archea", "did you mean 'Archaea'?"),
        ("Escherichia colli", "did you mean 'Escherichia coli'"),
        ("Eschericia coli", "did you mean 'Escherichia coli'"),
        ("E. coli", "Escherichia coli"),
        ("999999999", "fetch taxonomy"),
        ("Nowhere; Nothing", "unknown taxon 'Nothing'"),
    ],
)
def test_what_cannot_be_placed_is_an_error_with_advice(given, advice):
    with pytest.raises(DataError) as error:
        TAXONOMY.resolve(given)
    assert advice in str(error.value)


@given(st.text(max_size=30) | st.text("Bacillus ;_d0(.", max_size=20))
def test_any_text_is_placed_or_refused(text):
    try:
        id = TAXONOMY.resolve(text)
    except DataError:
        return
    assert TAXONOMY.lineage(id)[-1] == id


@pytest.mark.parametrize(
    "columns",
    [
        {"taxon_id": "562"},
        {"lineage_ids": ["2", "1224", "562"]},
        {"lineage_ids": ["2", "1224", "561"], "taxon_id": "562"},
        {"lineage": ["Bacteria", "Proteobacteria", "Enterobacteriales", "Escherichia", "Escherichia coli"]},
        {"lineage": ["Bacteria", "Pseudomonadati", "Escherichia"], "organism": "Escherichia coli (strain X)"},
    ],
)
def test_ids_old_names_and_new_names_give_one_lineage(columns):
    assert place(**columns) == COLI


def test_an_unknown_organism_is_placed_by_its_deepest_known_name():
    lineage = ["Bacteria", "Proteobacteria", "Novelaceae", "Novella", "environmental samples"]
    assert place(taxon_id="999999999", lineage=lineage) == [*COLI[:4], "999999999"]
    assert place(taxon_id="999999999") == []


def test_a_homonym_is_not_taken_from_another_domain():
    assert "2" not in place(lineage=["Eukaryota", "Metazoa", "Insecta", "Bacillus"])


def test_given_ids_are_kept_and_never_mixed_with_a_lineage_that_contradicts_them():
    assert place(lineage_ids=["2", "1224", "1386"]) == [*COLI[:4], "1386"]
    given = organism(lineage_ids=["2", "562"])
    assert TAXONOMY.place(given, fill_gaps=False)["lineage_ids"].to_list() == [["2", "562"]]


def test_a_taxon_known_only_from_the_old_dump_joins_the_new_tree():
    lineage = TAXONOMY.lineage(TAXONOMY.resolve("Desulfovibrio cuneatus"))
    assert "200940" in lineage  # Thermodesulfobacteriota
    assert "1224" not in lineage


def test_every_shipped_taxon_leads_to_the_root():
    nodes = pl.read_parquet(SHIPPED, columns=["id", "parent"])
    above = nodes["id"]
    for _ in range(60):
        above = above.replace_strict(nodes["id"], nodes["parent"]).unique()
    assert above.to_list() == [1]
    assert [TAXONOMY.name(id) for id in DOMAINS] == ["Bacteria", "Archaea", "Eukaryota", "Viruses"]


def test_genus_falls_back_on_the_names_and_then_on_the_organism():
    rows = [
        organism(taxon_id="83333"),
        organism(lineage_ids=["2", "99000001", "99000002"], lineage=["Bacteria", "Novella", "Novella nova"]),
        organism(taxon_id="99000003", lineage=["Bacteria"]),
        organism(organism=""),
    ]
    assert TAXONOMY.genus(pl.concat(rows)).to_list() == ["561", "99000001", "99000003", ""]


def write_dump(folder, **files):
    (folder / "taxdump").mkdir()
    for name, rows in files.items():
        text = "".join("\t|\t".join(map(str, row)) + "\t|\n" for row in rows)
        (folder / "taxdump" / f"{name}.dmp").write_text(text, encoding="utf-8")


def test_a_taxdump_adds_taxa_but_moves_none(tmp_path):
    write_dump(
        tmp_path,
        nodes=[
            (1, 1, "no rank"),
            (561, 1239, "genus"),
            (99000001, 561, "species"),
            (99000005, 99000005, "x"),
        ],
        names=[(99000001, "Escherichia futura", "", "scientific name"), (561, "Olda", "", "scientific name")],
        merged=[(99000002, 99000001)],
    )
    taxonomy = pickle.loads(pickle.dumps(Vocabularies(tmp_path).taxonomy))
    assert taxonomy.resolve("Escherichia futura") == taxonomy.resolve("99000002") == "99000001"
    assert place(taxonomy, taxon_id="99000001") == [*COLI[:-1], "99000001"]
    assert [taxonomy.name("561"), taxonomy.name("99000001")] == ["Escherichia", "Escherichia futura"]


def test_a_taxdump_is_not_read_for_known_taxa(tmp_path):
    write_dump(tmp_path, nodes=[("not", "a", "dump")], names=[])
    taxonomy = Vocabularies(tmp_path).taxonomy
    assert place(taxonomy, taxon_id=taxonomy.resolve("Escherichia coli")) == COLI
    with pytest.raises(DataError, match="not a taxdump"):
        taxonomy.resolve("99000001")


def test_real_organisms_are_placed_alike_by_lineage_id_and_name(data):
    proteins = read(data / "proteins/swissprot_prokaryotes.tsv.gz", columns=PLACE_COLUMNS)
    placed = [TAXONOMY.place(proteins.select(each))["lineage_ids"] for each in PLACE_COLUMNS[:3]]
    assert placed[0].to_list() == placed[1].to_list() == placed[2].to_list()
