import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.triage import learn_triage, rank, scan
from biocurate.formats.repeats import resolve_repeats
from biocurate.tables import PAPERS
from biocurate.triage import shortlist
from biocurate.triage.ranking import best_first
from biocurate.triage.recipes import METHODS
from tests.triage.invented import found_first, papers, proteins

KNOWN, POOL = papers("k", 30), papers("c", 20, 130)
STORED = Path(__file__).parents[1] / "stored" / "triage_model_v1.npz"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    KNOWN.write_ndjson("known.jsonl")
    POOL.write_ndjson("pool.jsonl")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def numbered(frame, first):
    return frame.with_columns(
        id=pl.int_range(first, first + pl.len()).cast(pl.String),
        pmid=pl.int_range(first, first + pl.len()).cast(pl.String),
    )


def test_rank_lists_each_unlabelled_candidate_once(cli):
    POOL.tail(5).write_ndjson("rejected.jsonl")
    inputs = "pool.jsonl", "pool.jsonl", "known.jsonl"
    ranked = cli(
        "triage", "rank", *inputs, "--positives", "known.jsonl", "--negatives", "rejected.jsonl"
    ).table
    assert ranked.columns == ["id", "score", "title", "reasons", "novelty", "nearest", "nearest_title"]
    assert sorted(ranked["id"]) == sorted(POOL["id"].head(-5))
    assert found_first(ranked) == 1


def test_id_lists_pick_records_and_missing_ids_are_counted(cli):
    numbered(POOL, 30000000).write_ndjson("pool.jsonl")
    first = write("first.txt", "PMID: 30000000\n30000001\n30000002\n")
    second = write("second.txt", "30000003\n30000004\n19999998\n19999999\n")
    done = cli("triage", "rank", "pool.jsonl", "--positives", first, "--positives", second)
    assert sorted(done.table["id"].head(15)) == [str(30000000 + n) for n in range(5, 20)]
    assert "2 of its 4 ids" in done.err
    assert "biocurate fetch pubmed --ids second.txt" in done.err


def test_a_bare_positive_takes_its_text_from_the_candidates():
    pool = pl.concat([POOL, KNOWN])
    assert rank(pool, positives=KNOWN.select("id", "title")).equals(rank(POOL, positives=KNOWN))


def test_a_corrected_title_is_the_same_paper():
    known = numbered(KNOWN, 1)
    revised = pl.concat([known.head(1).with_columns(title=pl.lit("Corrected")), known.slice(1, 2)])
    ranked = rank(pl.concat([revised, numbered(POOL, 1001)]), positives=known)
    assert ranked["id"].cast(int).sort().to_list() == list(range(1001, 1001 + POOL.height))


def test_an_entry_that_took_over_a_known_accession_is_known():
    pool = proteins("c", 5, 40).with_columns(secondary_ids=pl.when(id="c0+").then(pl.lit(["k0+"])))
    assert set(pool["id"]) - set(rank(pool, positives=proteins("k", 10))["id"]) == {"c0+"}


def test_a_record_labelled_both_ways_is_named_and_counts_as_positive(cli):
    KNOWN.head(1).write_ndjson("rejected.jsonl")
    command = "triage", "rank", "pool.jsonl", "--positives", "known.jsonl"
    done = cli(*command, "--negatives", "rejected.jsonl")
    assert "counted as positive: k0+" in done.err
    assert done.out == cli(*command).out


def test_rules_rank_without_positives_and_tell_novelty_with_them(cli):
    proteins("c", 6, 20).write_ndjson("pool.jsonl")
    proteins("k", 20).write_ndjson("known.jsonl")
    condition = "signature: IPR000001 | IPR000003 | IPR000006"
    rules = write(
        "mine.rules",
        f"biocurate rules 1\n\nrule mine\n  if {condition}\n  then relevant\n",
    )
    ranked = cli("triage", "rank", "pool.jsonl", "--method", rules).table
    assert found_first(ranked) == 1
    assert ranked["reasons"][0].startswith("IPR00000")
    ranked = cli("triage", "rank", "pool.jsonl", "--method", rules, "--positives", "known.jsonl").table
    assert ranked["novelty"].cast(float).to_list() == [0] * 6 + [1] * 20


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("rank pool.jsonl", 2, "--positives"),
        ("rank pool.jsonl --positives known.jsonl --method svm", 2, "no method and no rule file"),
        ("rank pool.jsonl --positives pool.jsonl", 1, "no candidate is left"),
        ("rank pool.jsonl --positives proteins.jsonl", 1, "proteins.jsonl: holds proteins"),
        ("rank pool.jsonl --positives ids.txt", 1, "biocurate fetch pubmed"),
        ("rank pool.jsonl --positives known.jsonl --require absent", 1, "check their spelling"),
        ("rank pool.jsonl --positives known.jsonl --journals empty.txt", 1, "empty.txt: the file is empty"),
        ("rank pool.jsonl --method rule1", 1, "these are papers"),
        ("rank proteins.jsonl --positives counts.svm", 1, "SVMlight"),
        ("rank proteins.jsonl --positives keywords.jsonl", 1, "can be compared"),
        ("rank rows.csv --positives other_rows.csv", 1, "the same id, such as 1;"),
        ("rank counts.svm --positives other/counts.svm", 1, "the same id, such as counts.svm:1;"),
        ("evaluate pool.jsonl --positives known.jsonl --method svm", 2, "no method and no rule file"),
        ("evaluate proteins.jsonl --positives keywords.jsonl", 1, "has 1 and 12"),
        ("sample pool.jsonl --positives pool.jsonl", 1, "2 other records"),
        ("simulate pool.jsonl --method rule1", 2, "does not learn"),
        ("learn pool.jsonl --positives known.jsonl --method rule1", 2, "not a method that learns"),
        ("learn --positives known.jsonl", 1, "every record is a positive"),
        ("scan pool.jsonl --model known.jsonl", 1, "known.jsonl: not a triage model"),
        ("scan proteins.jsonl --model stored", 1, "papers are needed"),
    ],
)
def test_bad_requests_get_one_line_and_no_output(cli, words, code, message):
    proteins("p", 3, 9).write_ndjson("proteins.jsonl")
    write("keywords.jsonl", '{"id": "P0A000", "name": "", "keywords": ["Porin"]}\n')
    write("ids.txt", "19999998\n19999999\n")
    write("counts.svm", "+1 1:2 5:1\n+1 1:1 7:1\n")
    Path("other").mkdir()
    write("other/counts.svm", "+1 1:1 2:1\n")
    write("rows.csv", "id,title\n1,Zinc uptake\n2,Bird song\n3,Copper efflux\n")
    write("other_rows.csv", "id,title\n1,Sugar symport\n2,Drug efflux pumps in yeast\n")
    write("empty.txt", "\n")
    done = cli("-q", "triage", *(STORED if word == "stored" else word for word in words.split()), "-o", "out")
    assert (done.code, len(done.err.splitlines())) == (code, 1)
    assert message in done.err
    assert not Path("out").exists()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("make", [papers, proteins])
def test_a_saved_model_scans_as_rank_ranks(make, method):
    pool, known = make("c", 20, 130), make("k", 30)
    learn_triage(pool, positives=known, method=method, output="model")
    scanned = scan([pool.head(70), known, pool.tail(80)], model="model").sort("id")
    ranked = rank(pool, positives=known, method=method).sort("id")
    np.testing.assert_allclose(scanned["score"], ranked["score"], atol=1e-4)
    assert scanned["id", "reasons"].equals(ranked["id", "reasons"])


def test_learning_twice_writes_the_same_bytes(cli):
    for name in ("one", "two"):
        assert cli("triage", "learn", "pool.jsonl", "--positives", "known.jsonl", "-o", name).code == 0
    assert Path("one").read_bytes() == Path("two").read_bytes()


def test_a_model_from_the_first_release_still_finds_new_papers(cli):
    papers("new", 10, 90).write_ndjson("new.jsonl")
    best = cli("triage", "scan", "new.jsonl", "--model", STORED, "--top", 10).table
    assert best["id"].str.ends_with("+").to_list() == [True] * 10


def test_newer_damaged_and_pickled_models_are_refused(cli):
    with np.load(STORED) as stored:
        arrays = dict(stored)
    header = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 99}).encode()
    np.savez("newer.npz", **arrays | {"header": np.frombuffer(header, np.uint8)})
    np.savez("pickled.npz", **arrays | {"weights": np.array([{}])})
    np.savez("mismatched.npz", **arrays | {"weights": arrays["weights"][:3]})
    Path("short.npz").write_bytes(STORED.read_bytes()[:-100])
    zipfile.ZipFile("other.npz", "w").close()
    for name in ("newer", "pickled", "mismatched", "short", "other"):
        done = cli("triage", "scan", "pool.jsonl", "--model", f"{name}.npz")
        assert done.code == 1
        assert ("newer version" if name == "newer" else "not a triage model") in done.err


def test_later_files_revise_and_delete_what_earlier_ones_hold():
    base = numbered(papers("b", 5, 20), 100).with_columns(version=1)
    update = [
        pl.DataFrame({"id": ["100"], "title": [""], "deleted": [True]}),
        numbered(papers("u", 0, 1), 101).with_columns(version=1),
        numbered(papers("v", 1), 120).with_columns(version=2),
        numbered(papers("w", 0, 1), 120).with_columns(version=1),
    ]
    assert sorted(scan([base, *update], model=STORED, top=4)["id"]) == ["102", "103", "104", "120"]


@given(
    st.lists(
        st.tuples(st.integers(1, 40), st.integers(1, 2), st.integers(0, 9), st.integers(0, 99)),
        min_size=1,
        max_size=120,
    )
)
def test_the_shortlist_is_the_head_of_the_whole_list(events):
    rows = pl.DataFrame(
        {"id": str(id), "version": version, "deleted": not fate, "score": float(score) if fate else -np.inf}
        for id, version, fate, score in events
    ).with_columns(title=pl.lit(""), reasons=pl.lit(""))
    whole = best_first(resolve_repeats(rows))["id", "score"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortlist, "_RESERVE", 6)
        short = shortlist.shortlist(rows.iter_slices(4), 3, PAPERS.empty(["id"]))
    assert short["id", "score"].equals(whole.head(short.height))
    assert short.height == min(3, whole.height) or rows.height > 12


def test_the_universe_limits_journals_and_words(cli):
    journals = write("journals.txt", "\ufeffjournal of invented results.\r\n")
    limits = "--journals", journals, "--require", "EFFLUX", "--require", "k+"
    text = pl.col("title") + " " + pl.col("abstract")
    expected = POOL.filter(
        text.str.contains("efflux"), text.str.contains(r"K\+"), pl.col("journal").str.contains("Inv")
    )
    assert 0 < expected.height < 20
    for command in (("scan", "--model", STORED), ("rank", "--positives", "known.jsonl")):
        assert sorted(cli("triage", *command, "pool.jsonl", *limits).table["id"]) == sorted(expected["id"])


def test_a_cluster_scans_as_one_machine_does(cli):
    distributed = pytest.importorskip("distributed")
    papers("d", 5, 50).write_ndjson("more.jsonl")
    command = "triage", "scan", "pool.jsonl", "more.jsonl", "--model", STORED, "--top", 30
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **settings) as cluster:
        assert cli(*command, "--scheduler", cluster.scheduler_address).table.equals(cli(*command).table)
