import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.errors import DataError
from biocurate.formats.identifiers import classify
from biocurate.project import listings, queue
from biocurate.project.decisions import decide
from biocurate.project.intake import add_ids, add_records, release_holdings
from biocurate.project.states import KNOWN_RELEVANT
from biocurate.project.store import Store
from tests.review.projects import papers, proteins

DOI = "10.5555/abc"


def add(store, *rows, role="candidate"):
    return add_records(store, papers(*rows), role)


def stored(store, *columns, kind="papers"):
    return listings.records(store, kind).select(columns).rows()


def test_records_come_back_as_they_went_in_without_their_labels(store):
    paper = {"id": "1", "title": 'K⁺ "flux"\u2028\n', "year": 2020, "mesh": ["A", "B"], "version": 1}
    protein = {
        "id": "P00001",
        "name": "Pump",
        "reviewed": False,
        "taxon_id": "562",
        "interpro": ["IPR000001"],
    }
    add(store, paper | {"label": "1"})
    add_records(store, proteins(protein), "candidate")
    assert listings.records(store, "papers").equals(papers(paper))
    assert listings.records(store, "proteins").equals(proteins(protein))


def test_decisions_follow_when_a_record_shows_two_items_to_be_one(store):
    add(
        store,
        {"id": DOI, "doi": DOI, "title": "Preprint", "abstract": "Kept."},
        {"id": "7", "title": "Paper"},
    )
    decide(store, [store.find("7")], "interesting", curator="a")
    counts = add(store, {"id": "7", "doi": DOI.upper(), "title": "Paper"})
    assert counts["merged"] == 1
    assert stored(store, "id", "title", "abstract") == [("7", "Paper", "Kept.")]
    assert listings.current(store).select("id", "label").rows() == [("7", "interesting")]
    assert listings.queue(store).is_empty()


@given(st.permutations(range(4)))
def test_any_order_of_arrival_gives_one_item_under_its_pmid(tmp_path_factory, order):
    rows = [
        {"id": DOI, "doi": DOI, "title": "T"},
        {"id": "PMC9", "pmcid": "PMC9", "title": "T", "abstract": "A"},
        {"id": "7", "doi": DOI, "title": "T"},
        {"id": "7", "pmcid": "PMC9", "title": "T"},
    ]
    with Store.create(tmp_path_factory.mktemp("project")) as store:
        add(store, *(rows[n] for n in order))
        assert stored(store, "id", "doi", "pmcid", "abstract") == [("7", DOI, "PMC9", "A")]
        assert queue.waiting(store, "papers") == 1
        revision = store.mark("revision")
        assert set(+add(store, *rows)) == {"unchanged"}
        assert store.mark("revision") == revision
        add(store, rows[0], role="positive")
        assert store.mark("revision") != revision


def test_papers_that_only_share_a_doi_stay_apart(store):
    add(store, {"id": "1", "doi": DOI, "title": "Letter"}, {"id": "2", "doi": DOI, "title": "Reply"})
    add(store, {"id": DOI, "doi": DOI, "title": "Page 12"})
    assert stored(store, "id") == [("1",), ("2",), (DOI,)]
    assert len({store.find(id) for id in ("1", "2", DOI)}) == 3


def test_a_row_number_used_again_does_not_overwrite_another_paper(store):
    add(store, {"id": "row1", "doi": DOI, "title": "Last week"})
    for _ in range(2):
        add(store, {"id": "row1", "doi": "10.5555/other", "title": "This week"})
    assert stored(store, "id", "title") == [("row1", "Last week"), ("10.5555/other", "This week")]


def test_a_revision_wins_but_an_older_version_does_not(store):
    add(
        store,
        {"id": "1", "title": "First", "abstract": "Kept."},
        {"id": "1", "title": "Second", "version": 2},
    )
    add(store, {"id": "1", "title": "First", "version": 1}, {"id": "1", "deleted": True, "version": 1})
    assert stored(store, "title", "abstract", "deleted") == [("Second", "Kept.", False)]


def test_retractions_and_deletions_are_flagged_and_decisions_kept(store):
    originals = [{"id": id, "title": "T"} for id in "123"]
    add(store, *originals)
    decide(store, [store.find("1"), store.find("2")], "relevant")
    add(store, {"id": "1", "retracted": True}, *({"id": id, "deleted": True} for id in "234"))
    add(store, *originals)
    flagged = (
        listings.current(store)
        .join(listings.flagged(store), on="id", how="semi", maintain_order="left")
        .select("id", "label", "flag", "title")
    )
    assert flagged.rows() == [("1", "relevant", "retracted", "T"), ("2", "relevant", "deleted", "T")]
    assert listings.queue(store).is_empty()
    add(store, originals[2], {"id": "5", "title": "Not asked for"}, role=None)
    assert listings.queue(store)["id"].to_list() == ["3"]


def test_ids_wait_for_their_records_and_keep_their_role(store):
    add_ids(store, classify([DOI, "P00002", "WP_000000001.1"]), "positive", source="list")
    assert listings.missing(store).height == 3
    add(store, {"id": "7", "doi": DOI, "title": "T"})
    merged = {"id": "P00001", "secondary_ids": ["P00002"], "xrefs": ["WP_000000001"]}
    add_records(store, proteins(merged), "candidate")
    assert listings.missing(store).is_empty()
    assert listings.held(store)["id"].to_list() == ["7", "P00001"]
    assert release_holdings(store, "list", ["P00002"]) == 1
    assert listings.held(store)["id"].to_list() == ["P00001"]


def test_entries_split_from_one_accession_stay_apart(store):
    parts = [{"id": id, "name": id, "secondary_ids": ["P00001"]} for id in ("P00002", "P00003")]
    for frame in (
        proteins({"id": "P00001", "name": "Old"}),
        proteins(*parts),
        proteins({"id": "P00001", "name": "Old"}),
    ):
        add_records(store, frame, "candidate")
    assert stored(store, "id", "name", kind="proteins") == [("P00002", "P00002"), ("P00003", "P00003")]
    with pytest.raises(DataError, match="could be 'P00002' or 'P00003'"):
        store.find("P00001")


def test_a_decision_outweighs_a_list_that_comes_later(store):
    add(store, {"id": "1", "title": "T"}, {"id": "2", "title": "U"})
    decide(store, [store.find("1")], "irrelevant")
    add_ids(store, pl.DataFrame({"id": ["1", "2"], "type": "pmid"}), "positive")
    assert listings.records(store, "papers", KNOWN_RELEVANT)["id"].to_list() == ["2"]


def test_the_successor_of_a_deleted_record_is_not_deleted(store):
    paper = {"doi": DOI, "title": "T"}
    add(store, paper | {"id": "1"}, {"id": "1", "deleted": True}, paper | {"id": "2"})
    entries = (
        {"id": "P00001"},
        {"id": "P00001", "deleted": True},
        {"id": "P00002", "secondary_ids": ["P00001"]},
    )
    add_records(store, proteins(*entries), "candidate")
    assert listings.queue(store).select("id", "flag").rows() == [("2", ""), ("P00002", "")]


def test_a_row_number_used_again_is_noticed_without_dois(store):
    first = {
        "id": "1",
        "pmid": "",
        "title": "Potassium channels of neurons",
        "abstract": "Currents were recorded.",
    }
    second = {
        "id": "1",
        "pmid": "",
        "title": "Flowering in barley",
        "abstract": "Daylight controls a promoter.",
    }
    add(store, first)
    decide(store, [store.find("1")], "relevant", curator="a")
    assert [add(store, second), add(store, second)] == [{"new": 1}, {"unchanged": 1}]
    assert add(store, first | {"title": "Corrected"}) == {"revised": 1}
    assert listings.current(store).select("id", "title").rows() == [("1", "Corrected")]
    assert listings.queue(store)["title"].to_list() == ["Flowering in barley"]


def test_a_link_never_takes_a_row_number_for_a_pmid(store):
    rows = [{"id": "12"}, {"id": "13", "doi": DOI}, {"id": "14", "pmid": "14"}, {"id": "31015971"}]
    add(store, *({"title": "T", "pmid": ""} | row for row in rows))
    assert listings.queue(store)["link"].to_list() == [
        "",
        f"https://doi.org/{DOI}",
        "https://pubmed.ncbi.nlm.nih.gov/14/",
        "https://pubmed.ncbi.nlm.nih.gov/31015971/",
    ]


def test_changes_of_role_are_counted(store):
    add(store, {"id": "1", "title": "T"})
    assert add_ids(store, classify(["1"]), "positive") == {"relisted": 1}
    assert add_ids(store, classify(["1"]), "negative") == {"overruled": 1}
