import math
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from biocurate.tables import PAPERS
from biocurate.triage import counting, terms
from biocurate.triage.features import learn_features, read_columns
from biocurate.triage.recipes import recipe_for
from biocurate.triage.strongest import strongest
from biocurate.triage.terms import read_terms

WORDS = ["pump", "leak", "gene", "drug", "cell", "wall", "acid"]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), min_size=2, max_size=12)


def spelled(text):
    found = read_terms(pl.Series("title", [text])).only_telling()
    return found.spellings.gather(found.codes).to_list()


def keys(text):
    return read_terms(pl.Series("title", [text])).singles()[1].tolist()


def featurise(records, method):
    recipe = recipe_for(method, "papers")
    return learn_features(recipe, read_columns(PAPERS.conform(records), recipe), records.height)[1]


def test_ions_tc_numbers_and_gene_names_stay_whole():
    text = "The K+ and Ca2+ flux of lacY (2.A.1.1.1; EC 7.2.2.6), Na+/H+ in SLC6A4."
    assert spelled(text) == [
        "K+",
        "Ca2+",
        "flux",
        "lacY",
        "2.A.1.1.1",
        "EC",
        "7.2.2.6",
        "Na+",
        "H+",
        "SLC6A4",
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ca(2+) K(+)", "Ca2+ K+"),
        ("Ca²⁺", "Ca<sup>2+</sup>"),
        ("<i>Transporters</i>\tof\nions", "transporter of ion"),
        ("cafe\u0301\u00a0wall", "café wall"),
        ("in 1999", "in 2024"),
    ],
)
def test_spellings_of_one_term_are_one_feature(one, other):
    assert keys(one) == keys(other)


def test_an_ion_is_not_its_letter():
    assert len({*keys("K K+ H+ 2.A.1.1.1 2.A.1.1.2")}) == 5


@given(st.lists(st.text("ab +.(é\n", max_size=20), max_size=8))
def test_records_are_read_alike_together_and_alone(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(terms, "_BATCH", 3)
        records, found = read_terms(pl.Series("title", texts, pl.String)).singles()
    assert [found[records == row].tolist() for row in range(len(texts))] == list(map(keys, texts))


@given(TEXTS)
def test_document_preset_has_the_papers_formula(texts):
    counts = [Counter(text.split()) for text in texts]
    having = Counter(word for count in counts for word in count)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_PIECE", 4)
        matrix = featurise(pl.DataFrame({"title": texts}), "document").matrix.toarray()
    for row, count in zip(matrix, counts, strict=True):
        value = {
            w: math.log(1 + n / count.total()) * math.log(len(texts) / having[w]) for w, n in count.items()
        }
        expected = [v / math.hypot(*value.values()) for w, v in value.items() if having[w] > 1 and v]
        assert sorted(row[row != 0]) == pytest.approx(sorted(expected), abs=1e-5)


def test_document_preset_reads_headings_as_whole_phrases():
    records = pl.DataFrame({"title": ["the ion", "the", ""], "mesh": [[], ["Ion Pumps"], ["ion pumps"]]})
    assert featurise(records, "document").matrix.toarray().tolist() == [[0], [1], [1]]


@given(TEXTS)
def test_asreview_preset_has_asreviews_features(texts):
    texts = [*texts, "odd one"]
    theirs = (
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95).fit_transform(texts).toarray()
    )
    theirs = theirs[:, (theirs > 0).sum(axis=0) > 1]
    ours = featurise(pl.DataFrame({"title": texts}), "asreview").matrix.toarray()
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


@given(arrays(np.float32, st.tuples(st.integers(0, 6), st.integers(1, 8)), elements=st.integers(-3, 5)))
def test_strongest_keeps_the_largest_positive_entries_in_order(dense):
    best = strongest(sparse.csr_array(dense), 3)
    for row, values in enumerate(dense):
        span = slice(*best.indptr[row : row + 2])
        assert best.data[span].tolist() == sorted(values[values > 0], reverse=True)[:3]
        assert values[best.indices[span]].tolist() == best.data[span].tolist()
