import re
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest

from biocurate.api.project import (
    add_to_project,
    export_project,
    init_project,
    label_items,
    project_status,
    update_project,
)
from biocurate.errors import ServiceError
from biocurate.formats.id_lists import parse_ids
from biocurate.formats.writing import write_table
from biocurate.project import arrivals, listings
from biocurate.project.config import edit_config, load_config
from biocurate.project.store import Store
from tests.services import server
from tests.services.records import Paper, Protein, papers, proteins

TODAY = date.today()
LONG_AGO = date(2010, 1, 1)
HELD = papers(10001, 12, relevant=True, created=LONG_AGO)
NEW = papers(20001, 5, relevant=True, created=TODAY - timedelta(3))
NOISE = papers(30001, 30, relevant=False, created=TODAY - timedelta(3))


@pytest.fixture
def project(services, tmp_path):
    services.add(*HELD, *NEW, *NOISE)
    init_project(tmp_path, positives=parse_ids(" ".join(paper.pmid for paper in HELD)), query="protein[tiab]")
    return tmp_path


def queue(folder):
    return export_project(folder, queue=True)["id"].to_list()


def held(folder, kind):
    with Store(folder) as store:
        return sorted(listings.held(store).filter(kind=kind)["id"])


def later(monkeypatch, days):
    class Later(date):
        today = staticmethod(lambda: TODAY + timedelta(days))

    monkeypatch.setattr(arrivals, "date", Later)


@pytest.mark.parametrize("with_titles", [False, True])
def test_from_a_spreadsheet_of_dois_to_a_first_queue(cli, services, tmp_path, with_titles):
    known = papers(40001, 300, relevant=True, created=LONG_AGO)
    services.add(*known, *NEW, *NOISE)
    sheet = pl.DataFrame({"DOI": [paper.doi for paper in known] + ["10.5555/unknown"], "Added by": "me"})
    write_table(sheet.with_columns(Title=pl.lit("Short")) if with_titles else sheet, tmp_path / "ours.xlsx")
    folder = tmp_path / "project"
    assert cli("project", "init", folder, "--positives", tmp_path / "ours.xlsx").code == 0
    updated = cli("project", "update", folder)
    assert updated.code == 0
    assert re.search("Papers known by id: 300 (given their records|updated)", updated.out)
    assert "of 300 positives, and about" in updated.out
    assert load_config(folder).pubmed_query in updated.out
    assert set(queue(folder)[:5]) == {paper.pmid for paper in NEW}
    assert (folder / "digest.txt").read_text() == updated.out
    unresolved = pl.read_csv(folder / "unresolved.tsv", separator="\t")
    assert unresolved.select("id", "source", "reason").rows() == [
        ("10.5555/unknown", "ours", "not in PubMed")
    ]


def test_no_query_is_adopted_from_half_of_the_positives(services, tmp_path):
    services.add(*papers(40001, 250, relevant=True))
    init_project(tmp_path, positives=parse_ids(" ".join(services.papers)))
    services.fail("efetch", server.status(502), after=1)
    with pytest.raises(ServiceError):
        update_project(tmp_path)
    assert not load_config(tmp_path).queries
    assert (tmp_path / "unresolved.tsv").read_text().count("not fetched yet") == 50


def test_a_query_is_only_proposed_to_a_project_with_its_own_candidates(services, project):
    edit_config(project, pubmed_query="")
    add_to_project(project, parse_ids("30001 30002"))
    proposal = update_project(project).proposal
    assert (proposal.found, proposal.positives, proposal.weekly) == (12, 12, 1)
    assert (load_config(project).pubmed_query, len(queue(project))) == ("", 2)
    assert project_status(project).proposed_query == proposal
    services.requests.clear()
    assert update_project(project).proposal == proposal
    assert not services.asked("esearch")


def test_a_query_for_proteins_is_proposed_too(services, tmp_path):
    services.add(*proteins(1, 5, relevant=True, created=LONG_AGO), *proteins(11, 52, relevant=False))
    init_project(tmp_path, positives=parse_ids("P00001 P00002 P00003 P00004 P00005"))
    proposal = update_project(tmp_path).proposal
    assert (proposal.query, proposal.found, proposal.weekly) == ("reviewed:true AND (taxonomy_id:2)", 5, 1)
    assert len(queue(tmp_path)) == 52


def test_windows_overlap_and_a_failure_does_not_move_the_mark(services, project, monkeypatch):
    update_project(project)
    assert len(queue(project)) == 35
    marked = project_status(project).last_fetch
    services.add(Paper("50001", "A protein indexed late", created=TODAY - timedelta(5)))

    later(monkeypatch, 100)
    services.fail("esearch", server.maintenance)
    with pytest.raises(ServiceError, match="web page"):
        update_project(project)
    assert "FAILED, New in PubMed" in (project / "digest.txt").read_text()
    assert project_status(project).last_fetch == marked

    services.recover()
    assert update_project(project).changes["New in PubMed"] == {"new": 1}
    update_project(project)
    assert services.asked("esearch")[-1].params["mindate"] == f"{TODAY + timedelta(93):%Y/%m/%d}"


def test_an_edited_query_looks_back_again(services, project):
    services.add(Paper("50001", "A pump", created=TODAY - timedelta(20)))
    update_project(project)
    edit_config(project, pubmed_query="pump")
    assert update_project(project).changes["New in PubMed"] == {"new": 1}


def test_one_failing_source_does_not_hold_up_another(services, project):
    edit_config(project, europepmc_query="protein")
    services.fail("esearch", server.status(500))
    with pytest.raises(ServiceError):
        update_project(project)
    assert list(project_status(project).last_fetch) == ["europepmc"]
    assert set(queue(project)[:5]) == {paper.pmid for paper in NEW}


def test_a_runaway_query_is_refused(services, project):
    edit_config(project, max_records=10)
    with pytest.raises(ServiceError, match="narrow the query"):
        update_project(project)
    assert not queue(project)


def test_sources_share_items_and_preprints_are_found_by_doi(services, project):
    services.add(Paper("PPR7", doi="10.5555/preprint", preprint=True, created=LONG_AGO))
    add_to_project(project, positives=parse_ids(f"10.5555/preprint {HELD[0].doi}"), retrain=False)
    edit_config(project, europepmc_query="protein")
    assert update_project(project).unresolved == 0
    assert len(queue(project)) == 35
    assert held(project, "papers") == [*(paper.pmid for paper in HELD), "PPR7"]


def test_revisions_retractions_and_deletions(services, project):
    update_project(project)
    label_items(project, ["20001", "20002"], "relevant")
    services.add(replace(NEW[0], retracted=True), replace(NEW[2], title="A corrected title"))
    del services.papers["20002"], services.papers["20004"]
    digest = update_project(project)
    expected = [("20001", "relevant", "retracted"), ("20002", "relevant", "deleted")]
    assert export_project(project).select("id", "label", "flag").rows() == expected
    assert "20001  retracted" in str(digest)
    assert export_project(project, queue=True).filter(id="20003")["title"].item() == "A corrected title"
    assert "20004" not in queue(project)


def test_records_dropped_from_a_reply_are_not_taken_for_deleted(services, project):
    update_project(project)
    services.fail("efetch", server.body("<PubmedArticleSet></PubmedArticleSet>"))
    with pytest.raises(ServiceError):
        update_project(project)
    assert (len(queue(project)), project_status(project).counts["papers"]["flagged"]) == (35, 0)


def test_the_tcdb_template(cli, services, tmp_path):
    transporters = [
        replace(entry, pmids=(paper.pmid,), genome_pmids=("30001",), created=LONG_AGO)
        for entry, paper in zip(proteins(1, 12, relevant=True), HELD, strict=True)
    ]
    transporters[0].secondary, transporters[1].refseq = ("Q00001",), "WP_000002"
    services.add(*transporters, *proteins(21, 3, relevant=True), *proteins(31, 20, relevant=False))
    services.add(*HELD, *NEW, *NOISE)
    services.deleted = {"Q00009"}
    listed = [
        "Q00001",
        "WP_000002.1",
        "Q00009",
        "XP_000009.1",
        "20001",
        *(e.accession for e in transporters[2:]),
    ]
    services.tcdb = [(name, "2.A.1.1.1") for name in listed]

    assert cli("project", "init", tmp_path, "--template", "tcdb").code == 0
    assert "No record yet for 3 of the ids" in cli("project", "update", tmp_path).out
    assert held(tmp_path, "papers") == [paper.pmid for paper in HELD]
    assert pl.read_csv(tmp_path / "unresolved.tsv", separator="\t").select("id", "reason").rows() == [
        ("gi|20001", "not an id that PubMed or UniProt uses"),
        ("Q00009", "deleted from UniProt"),
        ("XP_000009", "not in UniProt"),
    ]
    for kind, best in (("proteins", {"P00021", "P00022", "P00023"}), ("papers", {p.pmid for p in NEW})):
        assert set(export_project(tmp_path, queue=True, kind=kind)["id"][: len(best)]) == best

    services.tcdb[-1] = ("P00021", "2.A.1.1.2")
    assert update_project(tmp_path).changes["Holdings in TCDB"] == {"relisted": 1, "released": 1}
    assert ("P00021" in queue(tmp_path), "P00012" in held(tmp_path, "proteins")) == (False, False)


def test_a_versioned_refseq_id_meets_its_entry(services, tmp_path):
    services.add(Protein("P00001", refseq="WP_000001"))
    init_project(tmp_path, positives=parse_ids("WP_000001.2"))
    assert update_project(tmp_path).unresolved == 0
    assert held(tmp_path, "proteins") == ["P00001"]


def test_the_curators_own_papers_replace_the_cited_ones(services, tmp_path):
    services.add(Protein("P00001", pmids=("10001",)), *HELD)
    services.tcdb = [("P00001", "2.A.1.1.1")]
    init_project(tmp_path, template="tcdb", positives=parse_ids("10002"))
    update_project(tmp_path)
    assert held(tmp_path, "papers") == ["10002"]


def test_holdings_from_a_file_and_from_a_query(services, project):
    services.add(*proteins(1, 2, relevant=True, tcdb=True), *proteins(3, 2, relevant=True))
    edit_config(project, holdings_file="ours.txt", holdings_query="database:tcdb")
    with pytest.raises(ServiceError, match=r"ours\.txt"):
        update_project(project)
    assert len(queue(project)) == 35
    (project / "ours.txt").write_text("20001\nP00003\n")
    update_project(project)
    assert held(project, "proteins") == ["P00001", "P00002", "P00003"]
    assert "20001" not in queue(project)


def test_uniprot_entries_dated_well_before_their_release_are_not_missed(services, tmp_path, monkeypatch):
    init_project(tmp_path, query="reviewed:true")
    services.add(Protein("P00001"), Protein("P00002"))
    update_project(tmp_path)
    label_items(tmp_path, ["P00001", "P00002"], "relevant")
    later(monkeypatch, 60)
    update_project(tmp_path)

    services.release, services.deleted = "2026_02", {"P00002"}
    services.proteins.clear()
    services.add(Protein("P00003", created=TODAY + timedelta(30)), Protein("P00004", secondary=("P00001",)))
    update_project(tmp_path)
    assert queue(tmp_path) == ["P00003"]
    assert export_project(tmp_path).select("id", "flag").rows() == [("P00004", ""), ("P00002", "deleted")]


def test_killed_midway_while_a_second_update_waits(services, project, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "0123secret456")
    services.add(*papers(60001, 200, relevant=False))
    services.fail("efetch", server.hang, after=2, times=1)
    command = [sys.executable, "-m", "biocurate", "project", "update", project]
    with subprocess.Popen(command) as first:
        try:
            assert services.hanging.wait(120)
            assert not project_status(project).last_fetch
            second = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            assert "Waiting for another update" in second.stderr.readline()
        finally:
            first.kill()
    assert "New in PubMed: 35 new" in second.communicate()[0]
    assert second.returncode == 0
    assert len(set(queue(project))) == len(queue(project)) == 235
    assert not any(b"0123secret456" in path.read_bytes() for path in project.iterdir())
