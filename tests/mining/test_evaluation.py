import json
from zlib import crc32

import polars as pl
import pytest

from biocurate.api.evaluate import evaluate_rules
from biocurate.errors import DataError
from biocurate.mining.results import Confusion
from tests.mining.entries import BACTERIA, GLYCOLYSIS, ROUTE, STEP_1, STEP_2, A, B, C, family, table

FOLD = {id: crc32(id.encode()) % 5 for id in BACTERIA}


def lookup(*families, **options):
    return evaluate_rules(table(*families), method="lookup", **options).methods[0]


def test_a_label_that_only_one_fold_has_is_never_found():
    together = [id for id in BACTERIA if FOLD[id] == FOLD["561"]]
    entries = table(family([A], [STEP_1], BACTERIA), family([B], [GLYCOLYSIS], together * 3))
    for result in evaluate_rules(entries, method="default,arba", min_support=2).methods:
        recall = dict(result.annotations.select("annotation", "recall").rows())
        assert recall == {STEP_1: 1, GLYCOLYSIS: 0}


def test_shigella_is_held_out_with_escherichia():
    result = lookup(family([A], [STEP_1], ["562", "623"]), family([B], genera=BACTERIA))
    assert (result.recall, result.precision) == (0, None)


def test_the_two_precisions_differ_by_the_proteins_without_a_pathway():
    right = [id for id in BACTERIA if FOLD[id] != FOLD["1386"]]
    result = lookup(family([A], [STEP_1], right), family([A], genera=["1386"]), min_confidence=0.5)
    assert result.precision == pytest.approx(len(right) / (len(right) + 1))
    assert (result.precision_annotated, result.recall) == (1, 1)


def test_a_right_call_that_stops_short_counts_neither_way():
    right = [id for id in BACTERIA if FOLD[id] != FOLD["1386"]]
    result = lookup(family([A], [ROUTE], right), family([A], [STEP_2], ["1386"]), min_confidence=0.5)
    assert (result.partial_right, result.precision) == (1, 1)
    assert (result.confusion.tp, result.confusion.fn) == (len(right), 1)


def test_the_papers_protocol_counts_pairs_of_annotated_proteins_and_common_pathways():
    result = lookup(
        family([A], [STEP_1], ["561"] * 20),
        family([B], [GLYCOLYSIS], ["561"] * 30),
        family([C], [STEP_2], ["561"] * 19),
        family([A]),
        protocol="paper",
    )
    assert result.confusion == Confusion(tp=50, fp=0, fn=0, tn=69 * 2 - 50)
    assert (result.deviation, result.auc) == (Confusion(0, 0, 0, 0), 1)


@pytest.mark.parametrize(("protocol", "cause"), [("genus", "one fold"), ("paper", "20 proteins")])
def test_too_little_data_is_explained(protocol, cause):
    with pytest.raises(DataError, match=cause):
        evaluate_rules(table(family([A], [STEP_1], ["561"] * 3)), protocol=protocol)


def test_the_command_gives_a_table_json_and_a_report(cli, tmp_path):
    path, report = tmp_path / "entries.parquet", tmp_path / "report.html"
    table(family([A], [STEP_1], BACTERIA, ec=["4.1.3.27"]), family([B])).write_parquet(path)
    summary = cli("rules", "evaluate", path, "--method", "default", "--method", "arba").table
    assert summary["method"].to_list() == ["default", "arba", "lookup", "from EC"]
    assert cli("rules", "evaluate", path, "--by-annotation").table["annotation"].unique().item() == STEP_1
    figures = json.loads(cli("rules", "evaluate", path, "--json", "--report", report).out)
    assert (figures["precision"], figures["recall"], figures["labels"]) == (1, 1, 12)
    assert sum(band["calls"] for band in figures["methods"][0]["calibration"]) == 12
    assert "tryptophan" in report.read_text(encoding="utf-8")


def test_a_fold_may_leave_nothing_to_learn_from():
    entries = table(family([A], [STEP_1], ["561"] * 2, ec=["4.1.3.27"]), family([B], genera=BACTERIA))
    result = evaluate_rules(entries, method="default,arba", min_support=1)
    assert [each.recall for each in result.methods] == [0, 0, 0]


def test_a_held_out_genus_keeps_its_vetoes_to_itself():
    right = [id for id in BACTERIA if FOLD[id] != FOLD["1386"]]
    entries = family([A], [STEP_1], right), family([A], genera=["1386"], id="odd")
    vetoes = pl.DataFrame({"protein": ["odd"], "annotation": [STEP_1]})
    assert lookup(*entries, min_confidence=0.5, vetoes=vetoes).confusion.fp == 1
