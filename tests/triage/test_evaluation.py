import json
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from biocurate.api.triage_evaluation import draw_sample, evaluate_triage, simulate
from biocurate.errors import DataError
from biocurate.triage import measures

TOPIC = ["membrane", "channel", "uptake", "efflux", "symport", "permease"]
FILLER = [f"{a}{b}ase" for a in "bcdfghklmn" for b in ("ax", "or", "il", "um", "et", "ov")]


def papers(prefix, relevant, other, seed=0, topic_words=5):
    """Invented papers, of which the first `relevant` use the topic's words."""
    chance = random.Random(seed)

    def paper(number):
        words = chance.choices(FILLER, k=20) + chance.choices(TOPIC, k=topic_words * (number < relevant))
        text = " ".join(chance.sample(words, len(words)))
        return {
            "id": f"{prefix}{number}",
            "title": text[:40],
            "abstract": text,
            "label": int(number < relevant),
        }

    return pl.DataFrame(map(paper, range(relevant + other)))


@pytest.fixture
def files(tmp_path):
    papers("k", 30, 0, seed=1).write_ndjson(tmp_path / "known.jsonl")
    papers("c", 20, 130).drop("label").write_ndjson(tmp_path / "pool.jsonl")
    return [tmp_path / "pool.jsonl", "--positives", tmp_path / "known.jsonl", "--folds", 3]


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1))
def test_average_precision_agrees_with_scikit_learn_even_with_ties(items):
    scores, relevant = map(np.array, zip(*items, strict=True))
    assume(relevant.any())
    assert measures.average_precision(scores, relevant) == pytest.approx(
        average_precision_score(relevant, scores)
    )


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_of_a_share_is_wilsons(successes, failures):
    expected = binomtest(successes, successes + failures).proportion_ci(method="wilson")
    assert measures.share(successes, successes + failures)[1:] == pytest.approx(tuple(expected), abs=1e-6)


def test_f1_is_that_of_the_papers_table_4():
    estimate = measures.f1(51, 62, 2715, 3168)
    assert estimate.low < estimate.value == pytest.approx(0.839, abs=5e-4)
    assert estimate.value < estimate.high < 0.9


def test_work_saved_by_a_perfect_ranking():
    curve = measures.reading_curve(np.arange(100.0), np.arange(100) >= 80)
    assert measures.work_saved(*curve, total=100) == pytest.approx(0.95 - 0.19)


def test_precision_comes_from_the_sample_that_a_curator_fills_in(cli, files, tmp_path):
    assert cli("triage", "evaluate", *files).table["precision"].to_list() == [None]
    sample = cli("triage", "sample", *files, "-n", 10).table
    assert sample["label"].null_count() == sample.height == 10
    verdicts = ["Interesting", "relevant ", "yes", "1", "1", "1", "no", "0", "", "defer"]
    sample.with_columns(label=pl.Series(verdicts)).write_csv(tmp_path / "judged.csv", separator=";")

    outcome = cli("triage", "evaluate", *files, "--judged", tmp_path / "judged.csv", "--json")
    (row,) = json.loads(outcome.out)["results"]
    assert (row["judged"], row["precision"], row["interesting"], row["known"]) == (8, 0.75, 0.125, 30)
    assert row["recall_low"] <= row["recall"] > 0.8
    assert row["average_precision"] is None


def test_an_unknown_verdict_is_named(cli, files, tmp_path):
    (tmp_path / "judged.csv").write_text("id,label\nc1,perhaps\n")
    outcome = cli("triage", "evaluate", *files, "--judged", tmp_path / "judged.csv")
    assert outcome.code == 1
    assert "c1 is 'perhaps'" in outcome.err


def test_only_the_candidates_labels_are_verdicts_and_a_sample_reads_none():
    known, pool = papers("k", 30, 0, seed=1).with_columns(label=pl.lit("family 2.A")), papers("c", 20, 130)
    assert evaluate_triage(pool, positives=known, folds=3).table["average_precision"].item() > 0.95
    plain, odd = (
        draw_sample(frame, positives=known, folds=3) for frame in (pool, pool.with_columns(label=pl.lit("x")))
    )
    assert plain.height >= 15
    assert plain.equals(odd)


def test_three_positives_are_enough_to_find_hits():
    row = evaluate_triage(papers("c", 10, 50), positives=papers("k", 3, 0, seed=1)).table.row(0, named=True)
    assert row["pool_recall"] >= 0.5
    assert row["precision"] >= 0.5  # one candidate in six is relevant


def test_rounds_are_reported_apart(cli, files, tmp_path):
    papers("c", 20, 130).write_ndjson(tmp_path / "pool.jsonl")
    for rounds in (0, 2):
        table = cli("triage", "evaluate", *files, "--rounds", rounds).table
        assert table["round"].cast(int).to_list() == list(range(rounds + 1))


def test_records_without_text_get_no_figures():
    with pytest.raises(DataError, match="no text"):
        evaluate_triage(papers("c", 10, 10).with_columns(title=pl.lit(""), abstract=pl.lit("")))


def test_a_simulation_gains_nothing_from_the_order_of_ties():
    pool = pl.concat([papers("a", 30, 0), papers("b", 0, 270)]).with_columns(title=pl.lit("Alike"))
    result = simulate(pool.drop("abstract"), positives=papers("k", 5, 0), batch=300)
    assert result.table["recall_at_10_percent"].item() < 0.4


def test_labels_that_the_text_does_not_show_cannot_be_learned():
    result = evaluate_triage(papers("c", 60, 240, topic_words=0), folds=3)
    assert result.table["average_precision"].item() < 0.35


def test_a_given_split_is_used():
    frame = papers("c", 40, 160).with_columns(split=pl.Series(["train", "train", "train", "test"] * 50))
    result = evaluate_triage(frame, method=["default", "document"])
    assert result.table.select("method", "pool", "known").rows() == [
        ("default", 50, 10),
        ("document", 50, 10),
    ]
    assert result.table["average_precision"].min() > 0.9
    assert result.curves["recall"].max() == 1


def test_a_simulation_finds_the_relevant_papers_early():
    result = simulate(papers("c", 25, 275), start=3)
    assert result.curves["found"].to_list() == list(range(1, 23))
    assert result.table.select("candidates", "relevant").row(0) == (297, 22)
    assert result.table["work_saved_95"].item() > 0.7


def test_examples_may_come_from_generators():
    known, rejected = papers("k", 10, 0, seed=1), papers("r", 0, 10, seed=2)
    pool = pl.concat([papers("c", 10, 40), rejected])
    result = evaluate_triage(pool, positives=iter([known]), negatives=iter([rejected]), folds=2)
    assert result.table.select("known", "pool").row(0) == (10, 50)


@pytest.mark.parametrize("measure", [evaluate_triage, simulate])
def test_a_report_cannot_overwrite_an_input(measure, tmp_path):
    papers("c", 20, 40).write_ndjson(path := tmp_path / "papers.jsonl")
    before = path.read_bytes()
    with pytest.raises(DataError, match="also an input"):
        measure(path, report=path)
    assert path.read_bytes() == before


def test_a_simulation_needs_every_label():
    with pytest.raises(DataError, match="have no label"):
        simulate(papers("c", 10, 10).drop("label"))


def test_the_record_classifier_lands_on_the_papers_figures(data):
    known, found, other = (data / f"tcdb/elkan_noto_{part}.svm.gz" for part in "PQN")
    row = evaluate_triage([found, other], positives=known, method="record").table.row(0, named=True)
    assert (row["precision"], row["recall"]) == pytest.approx((0.691, 0.894), abs=0.03)
