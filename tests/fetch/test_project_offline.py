import io
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.project import add_to_project, export_project, init_project, label_items, project_status
from biocurate.project.config import config_text, edit_config, load_config, write_config
from tests.services.records import papers, proteins

COLUMNS = ["id", "label", "title", "link", "curator", "time", "note", "score"]
HELD, WANTED, OTHER = (
    papers(10001, 8, relevant=True),
    papers(20001, 4, relevant=True),
    papers(30001, 20, relevant=False),
)


def table(records):
    return pl.DataFrame(
        [{"pmid": p.pmid, "doi": p.doi, "title": p.title, "abstract": p.abstract} for p in records]
    )


@pytest.fixture
def files(tmp_path):
    table(HELD).write_csv(tmp_path / "held.csv")
    table(OTHER + HELD + WANTED).write_csv(tmp_path / "candidates.csv")
    (tmp_path / "held.txt").write_text("\n".join(f"https://doi.org/{paper.doi.upper()}" for paper in HELD))
    return tmp_path


@pytest.fixture
def project(tmp_path):
    init_project(tmp_path / "project", positives=table(HELD))
    add_to_project(tmp_path / "project", table(OTHER + WANTED), retrain=False)
    return tmp_path / "project"


@pytest.mark.parametrize("positives", ["held.csv", "held.txt"])
def test_a_ranked_queue_without_the_network(cli, services, files, positives):
    assert cli("project", "init", files / "p", "--positives", files / positives).code == 0
    assert cli("project", "add", files / "p", files / "candidates.csv").code == 0
    queue = cli("project", "export", files / "p", "--queue").table
    assert queue.columns[:8] == COLUMNS
    assert set(queue["id"][:4]) == {paper.pmid for paper in WANTED}
    assert queue.height == 24
    assert "24 waiting" in cli("project", "status", files / "p").out
    assert "32 already known" in cli("project", "add", files / "p", files / "candidates.csv").err
    assert cli("project", "export", files / "p", "--queue").table.equals(queue)
    assert not services.requests


def test_examples_and_candidates_in_any_order(cli, files):
    (files / "rejected.txt").write_text("30001\n30002\n")
    init_project(files / "p")
    assert cli("project", "add", files / "p", "--negatives", files / "rejected.txt").code == 0
    added = cli("project", "add", files / "p", "--positives", files / "held.txt", files / "candidates.csv")
    assert added.code == 0
    assert "8 positives, 2 negatives, 22 waiting" in cli("project", "status", files / "p").out


def test_an_update_without_sources_needs_no_service(cli, services, project, monkeypatch):
    monkeypatch.setenv("BIOCURATE_NCBI_URL", "http://127.0.0.1:0")
    updated = cli("project", "update", project)
    assert updated.code == 0
    assert "an unknown number of new records" in updated.out
    assert "Waiting for review: 24" in updated.out
    assert load_config(project).pubmed_query == ""


def test_decisions_and_their_exports(cli, project):
    assert cli("project", "label", project, "PMID:20001", "irrelevant", "--curator", "A").code == 0
    assert (
        cli("project", "label", project, WANTED[0].doi, "covered", "--note", "=1+1", "--curator", "B").code
        == 0
    )
    assert cli("project", "label", project, "30001", "30002", "irrelevant").code == 0
    assert cli("project", "label", project, "30003", "99999", "relevant").code == 1

    def export(*words):
        return cli("project", "export", project, *words).table

    assert export()["id"].to_list() == ["20001", "30001", "30002"]
    assert export("--label", "covered").select("id", "curator", "note").rows() == [("20001", "B", "=1+1")]
    assert export("--history").height == 4
    assert (export("--since", "2020-01-01").height, export("--since", "2999-01-01").height) == (3, 0)
    assert export("--queue").height == 21
    assert export("--queue", "--kind", "proteins").is_empty()


def test_the_exported_queue_has_learned_from_the_latest_decision(project):
    before = export_project(project, queue=True).filter(id="30020")["score"].item()
    label_items(project, [paper.pmid for paper in OTHER[:6]], "relevant")
    assert export_project(project, queue=True).filter(id="30020")["score"].item() > before


@pytest.mark.parametrize("form", ["tsv", "csv", "xlsx", "jsonl", "parquet", "pipe"])
def test_rejected_calls_become_vetoes(cli, tmp_path, monkeypatch, form):
    from biocurate.formats.writing import write_table

    calls = pl.DataFrame(
        {"protein": ["a", "b"], "kind": "pathway", "annotation": "A; B", "score": [0.5, 0.9]}
    )
    write_table(calls, path := tmp_path / f"calls.{form}")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    init_project(tmp_path / "p")
    assert cli("project", "add", tmp_path / "p", "-" if form == "pipe" else path).code == 0
    first = export_project(tmp_path / "p", queue=True)["id"][0]
    assert cli("project", "label", tmp_path / "p", first, "irrelevant").code == 0
    vetoes = cli("project", "export", tmp_path / "p", "--vetoes").table
    assert vetoes.select("protein", "kind", "annotation").rows() == [("b", "pathway", "A; B")]


def test_a_bad_file_adds_nothing(cli, files):
    (files / "page.html").write_text("<html>Sign in</html>")
    assert cli("project", "init", files / "p", "--positives", files / "page.html").code == 1
    assert not (files / "p").exists()
    init_project(files / "p")
    failed = cli("project", "add", files / "p", files / "candidates.csv", files / "page.html")
    assert (failed.code, "page.html" in failed.err) == (1, True)
    assert export_project(files / "p", queue=True).is_empty()


def test_a_project_is_never_overwritten(cli, project):
    assert "is a project already" in cli("project", "init", project).err
    assert cli("project", "export", project, "-o", project / "biocurate.sqlite").code == 1
    assert export_project(project, queue=True).height == 24


@pytest.mark.parametrize("action", ["update", "status", "export"])
def test_a_folder_that_is_no_project_is_left_alone(cli, tmp_path, action):
    assert "project init" in cli("project", action, tmp_path).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("query", "of_proteins", "setting"),
    [
        ("transporter", False, "pubmed_query"),
        ("transporter", True, "uniprot_query"),
        ('"ion channel"[tiab] AND 2020:2030[dp]', True, "pubmed_query"),
        ("reviewed:true AND length:[1 TO 99]", False, "uniprot_query"),
    ],
)
def test_whose_query_it_is(tmp_path, query, of_proteins, setting):
    (tmp_path / "held.dat").write_text("".join(entry.flat() for entry in proteins(1, 2, relevant=True)))
    config = init_project(tmp_path / "p", positives=tmp_path / "held.dat" if of_proteins else (), query=query)
    assert getattr(config, setting) == query


@given(st.text(st.characters(codec="utf-8")).map(str.strip))
def test_any_query_survives_the_settings_file_and_so_do_comments(tmp_path, query):
    write_config(tmp_path, config_text(query, pubmed_query=query) + "# mine\n")
    config = edit_config(tmp_path, uniprot_query=query)
    assert (config.name, config.pubmed_query, config.uniprot_query) == (query, query, query)
    assert (tmp_path / "biocurate.toml").read_text(encoding="utf-8").endswith("# mine\n")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer biocurate"),
        ("pubmed_query =", "pubmed_querry =", "did you mean pubmed_query"),
        ('pubmed_query = ""', 'pubmed_query = ""ion channel""', "single quotes"),
        ("first_days = 30", 'first_days = "30"', "a whole number"),
        ("overlap_days = 7", "overlap_days = 0", "from 1 to 365"),
        ("[sources]", '[sources]\napi_key = "hunter2"', "only from the environment"),
        ('method = "default"', 'method = "best"', "biocurate.toml: 'best'"),
    ],
)
def test_a_mistake_in_the_settings_is_named(cli, project, old, new, message):
    path = project / "biocurate.toml"
    path.write_text(path.read_text().replace(old, new))
    failed = cli("project", "update", project)
    assert failed.code == 1
    assert message in failed.err
    assert "hunter2" not in failed.err


def test_the_first_releases_settings_still_open(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored" / "biocurate_v1.toml", tmp_path / "biocurate.toml")
    config = load_config(tmp_path)
    assert (config.tcdb, config.uniprot_query, config.overlap_days) == (True, "reviewed:true", 7)


def test_an_import_names_the_accepted_paper_that_it_retracts(cli, project):
    label_items(project, "20001", "relevant")
    table(WANTED[:1]).with_columns(publication_types=["Retracted Publication"]).write_ndjson(
        project / "r.jsonl"
    )
    said = cli("project", "add", project, project / "r.jsonl").err
    assert "Added: 1 retracted or deleted." in said
    assert "20001  retracted" in said
    assert export_project(project).select("label", "flag").rows() == [("relevant", "retracted")]
    assert "20001" not in cli("project", "add", project, project / "r.jsonl").err


def test_a_call_is_labelled_by_its_protein_if_it_has_only_one(cli, project):
    calls = {"protein": ["P00001", "P00002", "P00002"], "kind": "pathway", "annotation": ["A", "A", "B"]}
    add_to_project(project, pl.DataFrame(calls), retrain=False)
    label_items(project, "p00001", "irrelevant")
    assert "could be 'P00002 pathway A' or" in cli("project", "label", project, "P00002", "irrelevant").err
    assert export_project(project)["id"].to_list() == ["P00001 pathway A"]


def test_exported_proteins_come_back_as_proteins(cli, project):
    entries = pl.DataFrame({"id": ["P00001", "locus_7"], "name": "Pump", "interpro": "IPR000001"})
    add_to_project(project, entries, retrain=False)
    label_items(project, ["P00001", "locus_7", "20001"], "relevant")
    cli("project", "export", project, "-o", project / "accepted.xlsx")
    add_to_project(project, positives=project / "accepted.xlsx", retrain=False)
    counts = project_status(project).counts
    assert {kind: row["positives"] for kind, row in counts.items()} == {"papers": 9, "proteins": 2}


def test_no_query_is_proposed_from_anonymous_word_counts(cli, tmp_path):
    (tmp_path / "held.svm").write_text("1 1:2 3:1\n1 1:1 2:1\n")
    init_project(tmp_path / "p", positives=tmp_path / "held.svm")
    updated = cli("project", "update", tmp_path / "p")
    assert (updated.code, updated.err) == (0, "")
    assert "Proposed" not in updated.out


def test_a_lost_database_is_not_started_afresh(cli, project):
    (project / "biocurate.sqlite").unlink()
    assert "biocurate.sqlite: is missing" in cli("project", "status", project).err


@pytest.mark.parametrize("words", [["label", "20001", "relevant"], ["status"]])
def test_quick_commands_import_nothing_heavy(project, words):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "biocurate",
        "project",
        words[0],
        project,
        *words[1:],
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "sqlite3" in imports
    assert not {"polars", "numpy", "httpx"} & set(imports)
