import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api import triage
from biocurate.errors import DataError
from biocurate.triage.learner import HELD_OUT, NEGATIVE, POSITIVE, UNLABELLED, Learner
from biocurate.triage.recipes import METHODS
from tests.triage.invented import TOPIC, found_first, papers, proteins

KNOWN, POOL = papers("k", 30), papers("c", 40, 260)


def rank(candidates, positives, negatives=(), method="default"):
    return triage.rank(candidates, positives=positives, negatives=negatives, method=method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("make", [papers, proteins])
def test_every_method_ranks_the_topic_first_and_names_its_words(make, method):
    ranked = rank(make("c", 20, 180), make("k", 30), method=method)
    assert found_first(ranked) >= (0.95 if method == "default" else 0.7)
    assert ranked["score"].is_sorted(descending=True)
    assert set(ranked["reasons"][0].split("; ")) & set(TOPIC)


def test_reasons_are_spelled_as_in_the_record():
    odd = pl.DataFrame({"id": ["odd"], "title": ["CHANNELS for the K(+)"], "mesh": [["ION TRANSPORT"]]})
    ranked = rank(pl.concat([POOL, odd], how="diagonal"), KNOWN)
    assert set(ranked.filter(id="odd")["reasons"].item().split("; ")) == {"CHANNELS", "K(+)", "ION TRANSPORT"}
    for row in ranked.join(POOL, on="id").iter_rows(named=True):
        words = {*row["title"].split(), *row["abstract"].split(), *row["mesh"], ""}
        assert set(row["reasons"].split("; ")) <= words


def test_order_ids_and_bookkeeping_columns_change_nothing():
    telltale = POOL.sample(fraction=1, shuffle=True, seed=1).with_columns(
        id=pl.format("x{}", pl.int_range(pl.len())),
        year=pl.when(pl.col("id").str.ends_with("+")).then(1999).otherwise(2024),
        **dict.fromkeys(("label", "split", "source"), pl.col("id").str.ends_with("+").cast(pl.String)),
    )
    known = KNOWN.reverse().with_columns(year=1999, label=pl.lit("true"), source=pl.lit("true"))
    plain, other = (ranked.sort("title") for ranked in (rank(POOL, KNOWN), rank(telltale, known)))
    np.testing.assert_allclose(plain["score"], other["score"], atol=2e-5)
    assert plain.select("reasons", "nearest").equals(other.select("reasons", "nearest"))


def test_tcdb_lines_organisms_and_curation_keywords_are_not_read():
    pool, known = proteins("c", 20, 100), proteins("k", 20)
    marks = {"tcdb": pl.lit(["2.A.1"]), "organism": pl.lit("Invented"), "keywords": pl.lit(["3D-structure"])}
    marked = pl.concat([pool.head(100), pool.tail(20).with_columns(**marks)], how="diagonal")
    assert rank(marked, known.with_columns(**marks)).equals(rank(pool, known))


def test_svmlight_feature_numbers_are_only_names():
    chance = random.Random(0)
    lines = [chance.sample(range(20 if n < 40 else 60), 12) for n in range(200)]

    def scores(rename):
        counts = [" ".join(f"{rename(feature)}:{1 + feature % 3}" for feature in line) for line in lines]
        labels = np.where(np.arange(200) < 20, POSITIVE, UNLABELLED)
        return Learner(pl.DataFrame({"word_counts": counts})).fit(labels).scores

    np.testing.assert_allclose(scores(lambda n: n + 1), scores(lambda n: 999_999 - 7 * n), atol=2e-3)


def test_a_candidate_is_not_buried_for_standing_in_as_a_negative():
    known = papers("k", 400)
    assert found_first(rank(papers("c", 10, 10), known)) >= 0.9
    twins = pl.concat([known.head(1)] * 15).with_columns(id=pl.format("twin{}+", pl.int_range(pl.len())))
    assert found_first(rank(pl.concat([papers("c", 0, 200), twins]), known.head(5))) == 1


def titled(prefix, *titles):
    return pl.DataFrame({"id": [f"{prefix}{number}" for number in range(len(titles))], "title": titles})


@pytest.mark.parametrize("copies", [1, 20, 500])
def test_copies_of_a_candidate_do_not_bury_it(copies):
    known = titled("k", "Lactose uptake by a permease", "A membrane channel", "Drug efflux across a membrane")
    others = "Verse in medieval France", "Prices in medieval markets", "Bird song"
    ranked = rank(titled("c", *others, *["A membrane permease for zinc uptake"] * copies), known)
    assert set(ranked["title"].tail(3)) == set(others)


def test_a_small_pool_may_be_mostly_relevant():
    assert found_first(rank(papers("c", 20, 4), KNOWN.head(3))) >= 0.95


def test_a_handful_of_candidates_are_ranked_by_what_they_share_with_the_positives():
    pool = titled("c", "Flux of Na+/H+ in cells", "Flux of Ca2+ in cells", "Flux of K+ in cells")
    assert rank(pool, titled("k", "K+ in roots", "Leaves and K+"))["id"][0] == "c2"


def test_a_few_rejections_sink_their_like_among_many_candidates():
    def in_plants(frame):
        return frame.with_columns(pl.col("title", "abstract") + " maize leaf root")

    pool = pl.concat([papers("c", 20, 1000), in_plants(papers("p", 20))])
    ranked = rank(pool, pl.concat([KNOWN, in_plants(papers("q", 2))]), in_plants(papers("r", 8)))
    assert ranked.head(20)["id"].str.contains(r"^c\d+\+").sum() >= 18


@pytest.mark.parametrize("column", ["mesh", "abstract"])
def test_a_field_that_half_of_the_candidates_lack_is_not_the_signal(column):
    pool = papers("c", 200, 800).with_row_index()
    ranked = rank(pool.with_columns(pl.when(pl.col("index") % 2 == 0).then(column)), KNOWN)
    assert 0.35 <= (ranked.head(100).join(pool, on="id")["index"] % 2).mean() <= 0.65
    assert found_first(ranked) > 0.9


def test_headings_among_a_ris_files_keywords_are_headings():
    as_ris = KNOWN.select(pl.exclude("mesh"), keywords=pl.col("mesh").list.eval(pl.element() + "/*genetics"))
    assert rank(POOL, as_ris).equals(rank(POOL, KNOWN))


def test_either_side_may_have_only_titles():
    assert found_first(rank(POOL, KNOWN.select("id", "title"))) > 0.95
    assert found_first(rank(POOL.select("id", "title"), KNOWN)) >= 0.9
    assert found_first(rank(POOL.select("id", "abstract"), KNOWN.select("id", "title"))) >= 0.9


def test_novelty_of_papers_is_distance_from_the_nearest_known_one():
    copy = KNOWN[7].with_columns(id=pl.lit("copy"))
    alien = pl.DataFrame({"id": ["alien"], "title": ["Unrelated"]})
    ranked = rank(pl.concat([POOL, copy, alien], how="diagonal"), KNOWN)
    facts = {row[0]: row[1:] for row in ranked.select("id", "novelty", "nearest", "nearest_title").rows()}
    assert facts["copy"] == (0, KNOWN["id"][7], KNOWN["title"][7])
    assert facts["alien"] == (1, "", "")
    assert 0 < facts["c0+"][0] < 1


def test_novelty_of_proteins_is_the_share_of_their_families_that_the_database_lacks():
    known = proteins("k", 20).with_columns(family=pl.lit("Belongs to the old family."))
    cases = pl.DataFrame(
        [
            ("held", ["IPR000001"], ""),
            ("half", ["IPR000001", "IPR999999"], ""),
            ("old by name", [], "Belongs to the old family. Other subfamily."),
            ("new by name", [], "Belongs to the new family."),
        ],
        ["id", "interpro", "family"],
        orient="row",
    )
    novelty = dict(
        rank(pl.concat([proteins("c", 5, 50), cases], how="diagonal"), known)["id", "novelty"].rows()
    )
    assert [novelty[name] for name in cases["id"]] == [0, 0.5, 0, 1]


def test_the_threshold_separates_records_that_were_held_out():
    records = papers("c", 120, 480)
    relevant, held = records["id"].str.ends_with("+").to_numpy(), np.arange(600) % 3 == 0
    fit = Learner(records).fit(np.where(held, HELD_OUT, np.where(relevant, POSITIVE, NEGATIVE)))
    assert ((fit.scores >= fit.threshold) == relevant)[held].mean() > 0.97


@pytest.mark.parametrize("label", [POSITIVE, UNLABELLED])
def test_one_side_alone_is_refused(label):
    with pytest.raises(DataError, match="positive"):
        Learner(KNOWN).fit(np.full(KNOWN.height, label))


@given(
    st.lists(
        st.tuples(st.text("ab K+.", max_size=12), st.text("ab K+.", max_size=12)), min_size=2, max_size=9
    ),
    st.sampled_from(METHODS),
)
def test_any_text_gets_a_finite_score_and_a_description(rows, method):
    records = pl.DataFrame(rows, ["title", "abstract"], orient="row").with_row_index("id")
    learner = Learner(records, method)
    fit = learner.fit(np.where(np.arange(len(rows)) % 2, UNLABELLED, POSITIVE))
    described = learner.describe(fit, np.arange(len(rows))[::-1])
    assert np.isfinite([*described["score"], fit.threshold]).all()
    assert described["novelty"].is_between(0, 1).all()
    assert described["id"].to_list() == [str(row) for row in reversed(range(len(rows)))]
