import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.project import export_project
from biocurate.errors import DataError, UsageError
from biocurate.project import listings, queue
from biocurate.project.decisions import decide, undo
from biocurate.project.intake import add_records
from biocurate.project.schema import LABELS
from biocurate.project.store import Store
from tests.review.projects import client, invented, retrain, served


def labels(store):
    return dict(listings.current(store).select("id", "label").iter_rows())


def test_a_newer_format_is_refused(store):
    store.execute("PRAGMA user_version = 2")
    with pytest.raises(DataError, match=r"format version 2.*upgrade"):
        Store(store.folder)


@pytest.mark.parametrize("content", [b"", b"not a database, but long enough to be taken for one " * 20])
def test_another_file_is_refused_in_one_line(tmp_path, content):
    (tmp_path / "biocurate.sqlite").write_bytes(content)
    with pytest.raises(DataError, match="backup"):
        Store(tmp_path)


def test_decisions_are_synced_to_a_write_ahead_log_and_cannot_be_rewritten(store):
    add_records(store, invented(1, 1, relevant=True), "candidate")
    decide(store, [store.find("1")], "relevant")
    assert (store.value("PRAGMA journal_mode"), store.value("PRAGMA synchronous")) == ("wal", 2)
    for sql in ("DELETE FROM decisions", "UPDATE decisions SET label = 'defer'"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            store.execute(sql)


def test_a_bad_label_or_item_leaves_no_part_of_a_bulk_decision(store):
    add_records(store, invented(1, 1, relevant=True), "candidate")
    for items, label in (([1], "maybe"), ([1, 99], "relevant")):
        with pytest.raises(UsageError):
            decide(store, items, label)
    assert listings.history(store).is_empty()


STEPS = st.tuples(
    st.sampled_from("ab"), st.sampled_from([*LABELS, "undo"]), st.sets(st.sampled_from("123"), min_size=1)
)


@given(st.lists(STEPS, max_size=10))
def test_current_decisions_are_the_latest_that_stand(tmp_path_factory, steps):
    standing = []
    with Store.create(tmp_path_factory.mktemp("project")) as store:
        add_records(store, invented(1, 3, relevant=True), "candidate")
        for curator, label, ids in steps:
            if label == "undo":
                undo(store, curator, "papers")
                own = [turn for turn, step in enumerate(standing) if step[0] == curator]
                standing = [step for turn, step in enumerate(standing) if turn not in own[-1:]]
            else:
                decide(store, [store.find(id) for id in ids], label, curator=curator)
                standing.append((curator, label, ids))
        assert labels(store) == {id: label for _, label, ids in standing for id in ids}
        assert set(listings.queue(store)["id"]) == set("123") - set(labels(store))
        assert queue.waiting(store, "papers") == 3 - len(labels(store))
        said = {(curator, id): label for curator, label, ids in standing for id in ids if ids}
        disputed = {id for id in "123" if len({said.get((c, id), "defer") for c in "ab"} - {"defer"}) > 1}
        assert set(listings.current(store).filter("disputed")["id"]) == disputed


def test_decisions_are_taken_in_the_middle_of_an_import(project):
    def load():
        with Store(project) as other:
            add_records(other, invented(10_000, 6_000, relevant=False), "candidate")

    sizes = set()
    with ThreadPoolExecutor() as pool, Store(project) as store:
        loading = pool.submit(load)
        while not loading.done():
            decide(store, [store.find("201")], "relevant")
            sizes.add(queue.waiting(store, "papers"))
        loading.result()
        assert len(sizes) > 2
        assert queue.waiting(store, "papers") == 6_059


def test_a_project_of_the_first_format_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "project_v1", tmp_path / "project")
    assert export_project(folder).select("id", "label", "curator", "note", "flag").rows() == [
        ("201", "interesting", "a", "a new family", "retracted"),
        ("301", "irrelevant", "b", "", ""),
        ("P00001 pathway Invented metabolism", "irrelevant", "a", "", ""),
    ]
    history = export_project(folder, history=True)["label"].to_list()
    assert history == ["interesting", "relevant", "irrelevant", "covered", "undo", "irrelevant"]
    assert export_project(folder, vetoes=True).rows() == [
        ("P00001", "pathway", "Invented metabolism", "IPR000001")
    ]
    with Store(folder) as store:
        stored = listings.queue(store)
        assert stored.filter(kind="papers")["id"].to_list() == ["202", "302"]
        assert listings.missing(store)["id"].to_list() == ["999"]
        assert store.find("10.5555/invented.201") == store.find("201")
        assert listings.records(store, "proteins")["interpro"].to_list() == [["IPR000001"]]
        retrain(store)
        assert set(listings.queue(store)["id"]) == set(stored["id"])
    with served(folder) as address, client(address) as browser:
        for kind in ("papers", "proteins", "calls"):
            for view in ("review", "list?show=all", "history", "overview"):
                assert browser.get(f"/{kind}/{view}").status_code == 200
