import numpy as np
import pytest

from benchmarks.audit_coverage import replay
from biocurate.api.review import Review
from biocurate.project import listings, queue, ranking, search, states
from biocurate.project.config import Config
from biocurate.project.decisions import decide
from biocurate.project.estimates import outlook
from biocurate.project.intake import add_records
from biocurate.project.ranking import Ranker
from biocurate.project.store import Store, now
from tests.review.projects import invented, papers, retrain


def read_cards(review, count, **options):
    """Judge cards rightly, and return the id of each and whether it was an audit."""
    seen = []
    for _ in range(count):
        card = review.next_card("papers", "ada", **options)
        id = card.state["id"]
        review.decide(
            "papers", [id], "relevant" if id[0] == "2" else "irrelevant", curator="ada", audit=card.audit
        )
        seen.append((id, card.audit))
    return seen


def ids(page):
    return [row["id"] for row in page.rows]


def test_relevant_cards_come_first_and_every_tenth_is_random(project):
    seen = read_cards(Review(project), 20)
    assert [turn for turn, (_, audit) in enumerate(seen, 1) if audit] == [10, 20]
    assert all(id[0] == "2" for id, audit in seen[:14] if not audit)


def test_curators_get_different_cards_until_one_is_left(project):
    review = Review(project)
    assert len({review.next_card("papers", name).state["id"] for name in "abc"}) == 3
    read_cards(review, 59)
    assert review.next_card("papers", "a").state["id"] == review.next_card("papers", "b").state["id"]


@pytest.mark.parametrize("label", ["relevant", "interesting", "covered"])
def test_accepting_a_paper_lifts_its_like(store, label):
    topics = {"1": "sugar uptake", "2": "sugar uptake", "3": "mitotic spindle", "4": "mitotic spindle"}
    add_records(store, papers(*({"id": id, "title": title} for id, title in topics.items())), "candidate")
    retrain(store)
    assert listings.queue(store).select("id", "score").rows() == [(id, None) for id in "1234"]
    decide(store, [store.find("3")], label)
    retrain(store)
    assert listings.queue(store).select("id", "nearest").row(0) == ("4", "3")


def test_a_retraining_that_dies_leaves_the_old_scores_whole(project, monkeypatch):
    monkeypatch.setattr(ranking, "_PIECE", 10)
    with Store(project) as store:
        decide(store, [store.find("301")], "relevant")
        before = listings.queue(store)
        store.execute(
            "CREATE TEMP TRIGGER dies BEFORE INSERT ON scores WHEN new.place > 30"
            " BEGIN SELECT RAISE(ABORT, 'died'); END"
        )
        with pytest.raises(Exception, match="died"):
            retrain(store)
        assert listings.queue(store).equals(before)
        store.execute("DROP TRIGGER dies")
        retrain(store)
        assert not listings.queue(store).equals(before)
        assert store.value("SELECT count(*) FROM scores") == 60


def test_kept_features_give_the_scores_of_fresh_ones(project):
    ranker = Ranker()
    with Store(project) as store:
        for change in (
            lambda: None,
            lambda: decide(store, [store.find("301")], "relevant"),
            lambda: add_records(store, papers({"id": "302", "title": "A sodium symporter"}), None),
        ):
            change()
            ranker.retrain(store, Config())
            kept = listings.queue(store)
            retrain(store)
            assert listings.queue(store).equals(kept)


def test_enough_decisions_turn_scores_into_chances(project):
    review = Review(project)
    assert not review.next_card("papers", "ada").state["calibrated"]
    review.decide("papers", [str(n) for n in range(201, 213)], "relevant", curator="ada")
    review.decide("papers", [str(n) for n in range(301, 331)], "irrelevant", curator="ada")
    with Store(project) as store:
        retrain(store)
        chances = dict(listings.queue(store).select("id", "score").iter_rows())
    assert review.next_card("papers", "ada").state["calibrated"]
    assert all(0.7 < chance < 1 if id[0] == "2" else 0 < chance < 0.2 for id, chance in chances.items())


def test_old_low_scorers_leave_the_queue_and_stay_searchable(project):
    with Store(project) as store:
        store.execute("UPDATE batches SET time = ?", [now(days_ago=61)])
        retrain(store, expire_days=60)
        assert listings.queue(store).height == 60  # the latest batch stays, however old
        add_records(store, invented(401, 5, relevant=False), "candidate")
        retrain(store, expire_days=60)
        waiting = set(listings.queue(store)["id"])
    assert waiting == {str(n) for n in (*range(201, 216), *range(401, 406))}
    review = Review(project)
    assert review.standing("papers", "ada").waiting == 20
    assert ids(review.items("papers", query="invented.301", show="expired")) == ["301"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("MÜLLER", "1"),
        ("k+ 50%", "1"),
        ('"slow pump"', "1"),
        ("pump slow", "12"),
        ("[3h]a_b*", "2"),
        ("recheck", "2"),
        ("authors", ""),
        ("%", "1"),
        ("' OR 1=1 --", ""),
        ("\0", ""),
    ],
)
def test_search_takes_words_as_they_are(tmp_path, project, query, found):
    with Store(project) as store:
        first = {"id": "1", "title": "A slow pump for K+", "abstract": "Only 50%.", "authors": ["Müller"]}
        add_records(store, papers(first, {"id": "2", "title": "The pump of [3H]a_b* is slow"}), "candidate")
        decide(store, [store.find("2")], "defer", note="Recheck")
    assert sorted(ids(Review(project).items("papers", query=query, show="all"))) == list(found)


def test_novel_first_orders_the_likely_by_novelty(project):
    with Store(project) as store:
        store.execute("UPDATE scores SET likely = place < 3, novelty = place / 100.0")
    review = Review(project)
    best = ids(review.items("papers"))
    assert ids(review.items("papers", order="novel"))[:5] == [best[n] for n in (2, 1, 0, 3, 4)]


def test_the_overview_follows_the_reading(project):
    review = Review(project)
    seen = read_cards(review, 10)
    overview = review.overview("papers")
    assert (overview.precision.value, overview.judged, overview.week.audited) == (1, 9, 1)
    assert overview.week.low <= 15 - sum(id[0] == "2" for id, _ in seen) <= overview.week.high
    assert overview.week.advice == "continue"
    read_cards(review, 42)
    assert review.overview("papers").week.advice == "dry"
    assert all(audit for _, audit in read_cards(review, 8, mode="audit"))
    week = review.overview("papers").week
    assert (week.advice, week.found, week.high) == ("finished", 15, 0)


def test_audits_count_again_only_when_late_arrivals_have_had_their_turn(project):
    review = Review(project)
    read_cards(review, 10, mode="audit")
    with Store(project) as store:
        add_records(store, invented(2_000, 200, relevant=True), "candidate")
    assert review.overview("papers").week.audited < 3
    read_cards(review, 60, mode="audit")
    assert review.overview("papers").week.audited == 70


def test_an_audit_without_hits_gives_about_the_rule_of_three():
    seen = outlook(10_100, np.zeros(100, bool), np.ones(100, bool), np.zeros(100, bool))
    assert (seen.low, seen.left) == (0, 0)
    assert seen.high == pytest.approx(300, rel=0.05)


@pytest.mark.parametrize(("share", "skill", "late"), [(0.02, 3, 0), (0.2, 1, 0), (0.5, 0, 0), (0.2, 2, 0.5)])
def test_intervals_cover_the_truth(share, skill, late):
    random, covered, widths = np.random.default_rng(0), [], []
    for _ in range(60):
        truth = random.random(300) < share
        for seen, left in replay(skill * truth + random.normal(size=300), truth, random, late):
            covered.append(seen.low <= left <= seen.high)
            widths.append((seen.high - seen.low) / seen.unread)
    assert np.mean(covered) >= 0.95
    assert np.median(widths) < 0.85


def test_the_work_of_queries_grows_no_faster_than_the_project(project):
    def steps(store, query):
        ticks = []
        store._connection.set_progress_handler(lambda: ticks.append(1), 10)
        query(store)
        return len(ticks)

    def card_and_decision(store):
        card = queue.next_card(store, "papers", "ada", audit_share=0.1)
        decide(store, [card.state["item"], store.find("345")], "defer")
        queue.waiting(store, "papers")

    whole = (
        listings.queue,
        lambda store: states.counts(store, "papers"),
        lambda store: search.find_items(store, "papers", query="study"),
    )
    with Store(project) as store:
        small = [steps(store, query) for query in (card_and_decision, *whole)]
        add_records(store, invented(2_000, 540, relevant=True), "candidate")
        retrain(store)
        card, *others = [
            steps(store, query) / n for query, n in zip((card_and_decision, *whole), small, strict=True)
        ]
    assert card < 2
    assert max(others) < 15


def test_rejecting_the_bottom_of_the_list_is_no_reason_to_stop(project):
    review = Review(project)
    review.decide("papers", [str(id) for id in range(301, 341)], "irrelevant", curator="ada")
    week = review.overview("papers").week
    assert (week.read, week.misses_in_a_row, week.advice) == (40, 0, "continue")


def test_every_undecided_item_has_its_evidence(project):
    with Store(project) as store:
        add_records(store, invented(2_000, 2_500, relevant=True), "candidate")
        decide(store, [store.find("201")], "defer")
        retrain(store)
        assert listings.queue(store)["novelty"].count() == 2_559
        assert queue.card(store, store.find("201")).state["reasons"]
