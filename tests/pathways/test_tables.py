"""The route table, the wide table and the command."""

import polars as pl
import pytest

from biocurate.api.annotate import write_annotations
from biocurate.api.pathways import pathways
from biocurate.errors import DataError
from biocurate.formats.model_json import write_model
from tests.pathways.invented import BYPASS, PATHWAY, ROUTE, THREE_STEPS, clause, genome, model, step

WALL = "Toy envelope; wall biosynthesis"
RULES = model(
    {
        step(1): clause("IPR900001"),
        step(2): clause("IPR900002"),
        step(1, BYPASS, 1): clause("IPR900004"),
        WALL: clause("IPR900005"),
        f"{PATHWAY} [regulation]": clause("IPR900006"),
    }
)


def test_a_route_counts_its_steps_and_names_their_proteins():
    row = pathways(genome("IPR900001", "IPR900001"), model=RULES).routes.filter(pathway=ROUTE).to_dicts()[0]
    assert [row[key] for key in ("steps", "found", "not_detected", "unknown")] == [3, 1, 1, 1]
    assert (row["proteins"], row["found_steps"], row["not_detected_steps"]) == ("p1 p2", "1: p1 p2", "2")
    assert row["unknown_steps"] == "3: the model has no rule for it"


def test_a_pathway_without_steps_shows_its_proteins_and_a_regulator_is_no_member():
    routes = pathways(genome("IPR900005", "IPR900006"), model=RULES).routes
    seen = routes.drop_nulls("proteins").select("pathway", "steps", "not_detected", "proteins")
    assert seen.rows() == [(WALL, 0, 0, "p1")]


def test_the_wide_table_gives_the_best_route_and_never_hides_an_unknown():
    genomes = [
        genome("IPR900001", "IPR900005", source="a"),
        genome("IPR900001", "IPR900004", source="b"),
        genome("IPR900099", source="c"),
    ]
    assert pathways(genomes, model=RULES).wide().select("source", PATHWAY, WALL).rows() == [
        ("a", "1 of 3 (1 unknown)", "proteins seen: 1"),
        ("b", "1 of 1", "unknown"),
        ("c", "0 of 3 (1 unknown)", "unknown"),
    ]


def test_one_table_may_hold_several_genomes_but_a_genome_comes_once():
    both = pl.concat([genome("IPR900001", source="a"), genome("IPR900002", source="b")])
    routes = pathways(both, model=RULES).routes.filter(pathway=ROUTE)
    assert routes.select("source", "found_steps").rows() == [("a", "1: p1"), ("b", "2: p1")]
    with pytest.raises(DataError, match="more than one input"):
        pathways([both, both], model=RULES)


def test_a_eukaryote_is_left_out_and_refused_when_alone(caplog):
    human, coli = genome("IPR000652", source="human", taxon_id="9606"), genome("IPR000652", taxon_id="562")
    assert pathways([human, coli]).routes["source"].unique().to_list() == ["toy"]
    assert "human is left out" in caplog.text
    with pytest.raises(DataError, match="rules learn"):
        pathways(human)


def test_a_table_without_signatures_or_ec_numbers_is_refused():
    with pytest.raises(DataError, match="need an InterPro id"):
        pathways(genome("Membrane", column="keywords"), model=RULES)


def test_a_mixture_of_genera_is_said_to_be_one(caplog):
    mixed = pl.concat(genome("IPR900001", taxon_id=id) for id in ("562", "1423"))
    assert set(pathways(mixed, model=RULES).routes["taxon"]) == {"Bacteria"}
    assert "several genera" in caplog.text


@pytest.fixture
def scans(tmp_path):
    """Two scans of one file name, and a model."""
    write_model(model(THREE_STEPS), tmp_path / "model.json")
    for folder, entry in (("a", "IPR900001"), ("b", "IPR900002")):
        (tmp_path / folder).mkdir()
        cells = [
            "p1",
            "0" * 32,
            "90",
            "Pfam",
            "PF90001",
            "toy",
            "1",
            "80",
            "1e-9",
            "T",
            "01-01-2025",
            entry,
            "toy",
        ]
        (tmp_path / folder / "scan.tsv").write_text("\t".join(cells) + "\n", encoding="utf-8")
    return [tmp_path / "a" / "scan.tsv", tmp_path / "b" / "scan.tsv", "--model", tmp_path / "model.json"]


def test_files_of_one_name_stay_apart(cli, scans):
    table = cli("pathways", *scans).table
    assert table.select("source", "found_steps").rows() == [("a/scan", "1: p1"), ("b/scan", "2: p1")]
    assert cli("pathways", *scans, "--wide").table["source"].to_list() == ["a/scan", "b/scan"]


def test_the_output_says_where_genomes_were_placed_and_which_were_not(cli, scans, tmp_path):
    sheet = tmp_path / "sheet.csv"
    lineage = "d__Bacteria;p__Bacillota_A;c__Clostridia;o__;f__;g__;s__"
    sheet.write_text(f"genome,taxon,completeness\na/scan,{lineage},91.5\nc/scan,562,\n", encoding="utf-8")
    outcome = cli("pathways", *scans, "--samples", sheet)
    assert outcome.table.select("taxon", "completeness").rows() == [("Clostridia", "91.5"), (None, None)]
    assert "a/scan is placed in Clostridia" in outcome.err
    assert "not in the sample sheet: b/scan" in outcome.err


def test_sheets_may_come_from_a_glob(scans, tmp_path):
    (tmp_path / "sheet.csv").write_text("genome,taxon\na,562\n", encoding="utf-8")
    profile = pathways(scans[:2], model=RULES, samples=tmp_path.glob("*.csv"))
    assert [each.taxon_id for each in profile.genomes] == ["562", None]
    rules = model({step(1): clause("IPR900001", taxon="2")})
    counts = write_annotations(scans[:2], tmp_path / "out.tsv", model=rules, samples=tmp_path.glob("*.csv"))
    assert counts["calls"] == 1


def test_a_folder_is_no_name_for_the_table(cli, scans, tmp_path):
    assert cli("pathways", *scans, "-o", f"{tmp_path}/out/").code == 1
    assert not (tmp_path / "out").exists()


def test_bad_input_leaves_no_report(cli, scans, tmp_path):
    scans[1].write_text("", encoding="utf-8")
    assert cli("pathways", *scans, "--report", tmp_path / "report.html").code == 1
    assert not (tmp_path / "report.html").exists()
