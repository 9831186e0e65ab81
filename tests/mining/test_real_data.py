import polars as pl
import pytest

from biocurate.api.annotate import annotate
from biocurate.api.evaluate import evaluate_rules
from biocurate.api.learn import learn_rules
from biocurate.api.models import load_model


@pytest.fixture(scope="module")
def prokaryotes(data):
    return data / "proteins" / "swissprot_prokaryotes.tsv.gz"


@pytest.fixture(scope="module")
def evaluation(prokaryotes):
    return evaluate_rules(prokaryotes, method="default,arba")


def test_the_default_learner_is_precise_and_calibrated_on_unseen_genera(evaluation):
    result = evaluation.methods[0]
    assert result.precision >= 0.95
    assert result.recall >= 0.52
    assert result.mean_score == pytest.approx(result.precision, abs=0.02)
    near = result.calibration.filter(low=0.85, high=0.95)
    assert near["precision"].item() == pytest.approx(near["mean_score"].item(), abs=0.03)
    assert result.curve["recall"].is_sorted(descending=True)


def test_the_papers_method_finds_little_in_a_sample(evaluation):
    result = evaluation.methods[1]
    assert (round(result.precision, 2), round(result.recall, 2)) == (0.93, 0.03)


def test_pathways_from_ec_numbers_are_precise(evaluation):
    assert evaluation.from_ec.precision >= 0.94
    assert evaluation.from_ec.recall >= 0.55


def test_the_starter_is_what_learning_gives(prokaryotes):
    starter = load_model(None)
    fresh = learn_rules(prokaryotes, min_score=starter.min_score)
    shipped, relearned = (
        set(annotate(prokaryotes, model=model).select("protein", "annotation").rows())
        for model in (starter, fresh)
    )
    assert len(shipped & relearned) > 0.99 * len(shipped | relearned)


def test_the_starter_annotates_a_genome(data):
    calls = annotate(data / "interproscan" / "C_luteolum_DSM_273.tsv.gz", taxon="319225")
    assert calls["protein"].n_unique() >= 150
    assert calls.filter(pl.col("annotation").str.contains("L-tryptophan from"))["annotation"].n_unique() == 5


@pytest.mark.parametrize("target", ["keyword", "go"])
def test_terms_are_learned_from_whole_entries(data, target):
    model = learn_rules(data / "proteins" / "ecoli.dat.gz", target=target, vocab=data / "vocab")
    assert len(model.rules) > 50
    assert model.broader
