"""The bars that the default must reach on real data. benchmarks/triage_accuracy.py has all the rows."""

import numpy as np
import polars as pl
import pytest

from benchmarks import triage_accuracy as accuracy
from biocurate.api.triage import rank

pytestmark = pytest.mark.usefixtures("data")
DEFAULT = ("default",)


def test_undiscovered_records_come_first():
    assert next(accuracy.records_ranked(DEFAULT))["average precision"] >= 0.90


def test_records_in_ten_folds():
    ours, papers = accuracy.records_in_folds(("default", "record"), seeds=(0,))
    assert ours["precision at recall 0.894"] >= 0.85
    assert ours["F1, true labels"] > 0.942
    assert (papers["precision"], papers["recall"]) == pytest.approx((0.691, 0.894), abs=0.03)


@pytest.mark.parametrize(
    ("splits", "bar"), [(accuracy.both_labels, 0.88), (accuracy.half_of_positives, 0.75)]
)
def test_pk_papers(splits, bar):
    labels = splits("pk_papers")[0]
    scores = accuracy.learner_of("pk_papers").fit(labels).scores
    assert accuracy.precision_among_unlabelled(scores, labels, accuracy.literature("pk_papers")[1]) >= bar


@pytest.mark.parametrize(
    "splits", [accuracy.both_labels, accuracy.half_of_positives, accuracy.five_positives]
)
def test_ahead_of_asreview_on_small_sets(splits):
    figures = [accuracy.compare(name, splits) for name in ("cohen_Estrogens", "wallace_copd")]
    assert np.mean([each["default"] - each["ASReview"] for each in figures]) >= 0.02


@pytest.mark.parametrize("sizes", [(3, 5, 15), (20, 20, 6), (200, 10, 40)])
def test_level_with_asreview_on_small_pools(sizes):
    figures = accuracy.small_pool(*sizes, ["cohen_Estrogens", "wallace_copd"])
    assert figures["default"] >= figures["ASReview"] - 0.02


@pytest.mark.parametrize("columns", [("mesh", "chemicals"), ("abstract",)])
def test_stripped_candidates_keep_their_share_of_the_top(columns):
    assert 0.35 <= accuracy.stripped_share("pk_papers", *columns) <= 0.65


def test_positives_with_only_titles_still_teach():
    figures = accuracy.with_bare_positives("wallace_copd")
    assert figures["titles only"] >= 0.8 * figures["whole positives"]


def test_e_colis_transporters_find_shigellas():
    assert next(accuracy.shigella(DEFAULT))["average precision"] >= 0.75


def test_e_colis_transporters_find_those_of_a_table_without_signatures(data):
    known = accuracy.proteins("ecoli.dat.gz").filter(pl.col("tcdb").list.len() > 0)
    top = rank(data / "proteins/bsubtilis_2018.tsv.gz", positives=known).head(100)
    assert top["title"].str.contains("(?i)transport|permease|porter|import|efflux|uptake|PTS").mean() >= 0.9
