import polars as pl
import pytest

from biocurate.api.pathways import pathways
from biocurate.formats.reading import read
from biocurate.formats.samples import read_samples
from biocurate.vocab.store import Vocabularies

AMINO_ACIDS = ("tryptophan", "histidine", "leucine", "threonine")


def making(amino_acid, column="pathway"):
    return pl.col(column).str.contains(f"; L-{amino_acid} biosynthesis", literal=True)


@pytest.mark.parametrize("options", [{"taxon": "83333"}, {}, {"taxon": "562", "min_score": 0.97}])
def test_a_partial_scan_of_e_coli_lacks_none_of_its_enzymes(data, options):
    routes = pathways(data / "interproscan" / "E_coli_K12.tsv.gz", **options).routes
    # The routes of tpiA and asd.
    others = (
        "3-phosphate from glycerone phosphate|tetrahydrodipicolinate from L-aspartate|homoserine from L-asp"
    )
    made = routes.filter(pl.any_horizontal(*map(making, AMINO_ACIDS), pl.col("pathway").str.contains(others)))
    assert made.filter(pl.col("steps") > 0).height >= 7
    assert made["not_detected"].sum() == 0
    assert made["found"].sum() >= made["steps"].sum() / 2


@pytest.mark.parametrize("amino_acid", AMINO_ACIDS)
def test_a_deleted_pathway_is_not_detected(data, amino_acid):
    proteins = read(data / "interproscan" / "C_luteolum_DSM_273.tsv.gz")
    members = pathways(proteins, taxon="319225").calls.filter(making(amino_acid, "annotation"))["protein"]
    mutant = proteins.filter(~pl.col("id").is_in(members.implode()))
    route = pathways(mutant, taxon="319225").routes.filter(making(amino_acid))
    assert route["found"].sum() == 0
    assert route["not_detected"].sum() > route["unknown"].sum()


def test_annotators_give_pathways_and_the_light_database_gives_unknowns(data, cli):
    folder = data / "annotators"
    outcome = cli(
        "pathways", folder / "bakta_spneumoniae.gff3.gz", folder / "bakta_lightdb_shortreads.tsv.gz"
    )
    counts = pl.col("found", "not_detected").cast(int).sum()
    full, light = outcome.table.group_by("source", "basis", maintain_order=True).agg(counts).rows()
    assert full[1] == "ec"
    assert min(full[2:]) > 50
    assert light[3] == 0
    assert "bakta_lightdb_shortreads: almost no protein has an EC number" in outcome.err


def test_real_gtdb_and_checkm_sheets_are_read_and_placed(data):
    folder = data / "annotators"
    samples = read_samples([*sorted(folder.glob("gtdbtk*")), folder / "checkm2_quality_report.tsv.gz"])
    assert (samples["taxon"].count(), samples["completeness"].count()) == (6, 3)
    taxonomy = Vocabularies().taxonomy
    placed = {source: taxonomy.name(taxonomy.resolve(taxon)) for source, taxon, *_ in samples.rows() if taxon}
    assert (placed["bin.1"], placed["bin.4"]) == ("Bacteria", "Pseudolabrys")
