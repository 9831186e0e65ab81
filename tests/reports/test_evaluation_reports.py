"""The reports of the evaluating commands, from invented input to a saved figure."""

from xml.etree import ElementTree

import polars as pl
import pytest

from biocurate.formats.model_json import write_model
from tests.browser import browser, page  # noqa: F401
from tests.pathways.invented import THREE_STEPS, model, step

# ruff: noqa: F811
GENERA = ["561", "1386", "286", "1763", "1301", "1279", "662", "816", "1883", "194"]


@pytest.fixture
def report(cli, page, tmp_path):
    """Run a command on a table, open its report, and return the names of its figures."""

    def run(command, rows, *options):
        pl.DataFrame(rows).write_ndjson(tmp_path / "input.jsonl")
        outcome = cli(
            *command.split(), tmp_path / "input.jsonl", *options, "--report", tmp_path / "report.html"
        )
        assert outcome.code == 0, outcome.err
        page.goto((tmp_path / "report.html").as_uri())
        with page.expect_download() as download:
            page.locator("[data-save]").first.click()
        assert ElementTree.parse(download.value.path()).find(".//{*}text") is not None
        return [each.get_attribute("data-name") for each in page.locator("figure").all()]

    return run


def entries(reviewed, label=step):
    return [
        {
            "id": f"Q{number}AB{place}1",
            "reviewed": reviewed,
            "taxon_id": genus,
            "interpro": [f"IPR90000{number}"],
            "pathways": [label(number)],
        }
        for place, genus in enumerate(GENERA)
        for number in (1, 2, 3)
    ]


def papers():
    """Invented."""
    topics = ["soil survey of grassland plots", "membrane transporter imports sugar"]
    return [
        {"id": str(n), "title": f"{topics[n % 4 == 0]} {n}", "label": str(int(n % 4 == 0))}
        for n in range(1, 81)
    ]


def test_rules_evaluate(page, report):
    assert report("rules evaluate", entries(True))[:2] == ["precision-and-recall", "trade-off"]
    assert "30\nproteins tested" in page.inner_text(".tiles")
    assert step(2) in page.inner_text("#annotation-table")


def test_rules_compare_has_the_four_figures_and_links_its_conflicts(page, report, tmp_path):
    write_model(model(THREE_STEPS), tmp_path / "model.json")
    rows = entries(False, lambda number: step(min(number, 2)))
    names = report("rules compare", rows, "--model", tmp_path / "model.json")
    assert [name[:8] for name in names] == ["figure-1", "figure-2", "figure-3", "figure-4"]
    assert page.locator("#conflict-table tbody tr").count() == 10
    assert "uniprot.org/uniprotkb/Q3AB" in page.locator("#conflict-table a").first.get_attribute("href")


def test_triage_evaluate(page, report):
    names = report("triage evaluate", papers(), "--method", "default", "document", "--folds", "2")
    assert names == ["precision-recall", "recall-curve", "estimates"]
    assert page.locator("[data-name=precision-recall] polyline").count() == 2


def test_triage_evaluate_without_judged_hits_claims_no_precision(page, report, tmp_path):
    (tmp_path / "known.txt").write_text("\n".join(map(str, range(4, 41, 4))), encoding="utf-8")
    rows = [paper | {"label": ""} for paper in papers()]
    assert report("triage evaluate", rows, "--positives", tmp_path / "known.txt", "--folds", "2") == [
        "estimates"
    ]
    assert "precision is unknown" in page.inner_text(".caveat")


def test_triage_simulate(page, report):
    assert report("triage simulate", papers()) == ["recall-curve"]
    assert "random order" in page.locator("svg").text_content()
