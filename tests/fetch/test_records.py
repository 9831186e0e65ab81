from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.fetch import fetch_europepmc, fetch_pubmed, fetch_uniprot
from biocurate.errors import ServiceError
from biocurate.formats.reading import read
from biocurate.sources import pubmed
from biocurate.sources.client import Client
from biocurate.sources.settings import load_settings
from tests.services import server
from tests.services.records import Paper, Protein, papers, proteins

DAY = date(2026, 3, 1)


def test_the_preset_pages_through_links_with_commas_and_trains_a_model(cli, services, tmp_path):
    pathway = "Amino-acid biosynthesis; L-serine biosynthesis; L-serine from glycine: step 1/1"
    services.add(*proteins(1, 30, relevant=True, pathway=pathway), *proteins(31, 30, relevant=False))
    services.page_size = 25
    training, model = tmp_path / "training.parquet", tmp_path / "model.json"
    assert "release 2026_01" in cli("fetch", "uniprot", "--preset", "arba", "-o", training).err
    assert read(training)["id"].to_list() == list(services.proteins)
    assert cli("rules", "learn", training, "--method", "arba", "--min-support", 5, "-o", model).code == 0
    assert pathway in cli("rules", "show", model, "--format", "tsv").table["annotation"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (server.header("X-Total-Results", "9"), "promised 9 records but sent 5"),
        (
            lambda right: replace(right, body=right.body + "\nError encountered when returning data."),
            "an error",
        ),
        (lambda right: replace(right, headers={"X-Total-Results": "5"}), "promised 5 records but sent 2"),
    ],
)
def test_uniprot_faults_inside_a_200(services, fault, message):
    services.add(*proteins(1, 5, relevant=True))
    services.page_size = 2
    services.fail("search", fault)
    with pytest.raises(ServiceError, match=message):
        fetch_uniprot(preset="arba")


def test_pages_of_two_releases_are_not_mixed(services):
    services.add(*proteins(1, 5, relevant=True))
    services.page_size = 2
    services.fail("search", server.header("X-UniProt-Release", "2026_02"), after=2)
    with pytest.raises(ServiceError, match="moved to release 2026_02"):
        fetch_uniprot(query="reviewed:true")
    services.recover()
    assert fetch_uniprot(query="reviewed:true").count == 5


def test_a_bad_query_gets_uniprots_own_words_at_once(cli, services):
    failed = cli("fetch", "uniprot", "--query", "reviwed:true")
    assert (failed.code, len(services.requests)) == (1, 1)
    assert "'reviwed' is not a valid search field" in failed.err


def test_an_interrupted_fetch_resumes(services):
    services.add(*proteins(1, 10, relevant=True))
    services.page_size = 2
    services.fail("search", server.status(503), after=4)
    with pytest.raises(ServiceError):
        fetch_uniprot(query="reviewed:true")
    services.recover()
    services.requests.clear()
    assert fetch_uniprot(query="reviewed:true").records["id"].to_list() == list(services.proteins)
    assert [request.params["cursor"] for request in services.requests] == ["6", "8"]

    services.add(Protein("P00011"))
    assert fetch_uniprot(query="reviewed:true").count == 11


def test_a_resumed_pubmed_fetch_searches_again_and_keeps_its_records(services):
    services.add(*papers(1001, 250, relevant=True))
    services.fail("efetch", server.status(503), after=1)
    with pytest.raises(ServiceError):
        fetch_pubmed(query="protein")
    services.recover()
    services.requests.clear()
    services.add(*papers(2001, 1, relevant=True))
    assert fetch_pubmed(query="protein").count == 251
    assert len(services.asked("efetch")) == 1


def test_dead_merged_and_demerged_accessions_and_cross_references(services):
    services.add(
        *proteins(100, 150, relevant=True),
        Protein("P00001", secondary=("Q00001",)),
        Protein("P00002", secondary=("Q00002",)),
        Protein("P00003", secondary=("Q00002",)),
        Protein("P00004", refseq="WP_000004", reviewed=False),
        Protein("P00005", refseq="WP_000004"),
    )
    services.deleted = {"Q00003"}
    plain = [f"P{n:05}" for n in range(100, 250)]
    unknown = [f"WP_9{n:05}" for n in range(60)]
    fetched = fetch_uniprot(
        [*plain, "P00001", "Q00001", "Q00002", "Q00003", "Q00009", "WP_000004.2", *unknown]
    )
    assert fetched.records["id"].to_list() == [*plain, "P00001", "P00002", "P00003", "Q00003", "P00005"]
    assert fetched.records.filter("deleted")["id"].to_list() == ["Q00003"]
    assert fetched.missing == ["Q00009", *unknown]


def test_a_search_over_the_cap_with_one_day_over_it(services):
    services.add(*(Paper(str(40_000_000 + n), created=DAY + timedelta(n > 10_100)) for n in range(10_300)))
    with Client(load_settings()) as client:
        assert pubmed.search(client, "all", (DAY - timedelta(3), DAY + timedelta(3))) == list(services.papers)
    assert any("[UID]" in request.params["term"] for request in services.requests)


@given(st.dictionaries(st.integers(1, 10**8), st.integers(0, 2), max_size=8))
def test_splitting_a_search_loses_nothing(services, monkeypatch, days):
    monkeypatch.setattr(pubmed, "_CAP", 3)
    services.papers = {str(n): Paper(str(n), created=DAY + timedelta(day)) for n, day in days.items()}
    with Client(load_settings()) as client:
        assert pubmed.search(client, "all", (DAY, DAY + timedelta(2))) == [str(n) for n in sorted(days)]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("esearch", {"esearchresult": {"ERROR": "Search Backend failed"}}, "Search Backend failed"),
        ("esearch", '{"esearchresult": {"ERROR": "Search Backend\nfailed', "not JSON"),
        ("esearch", {"esearchresult": {"count": "3", "idlist": ["101"]}}, "counted 3 records but listed 1"),
        ("efetch", "<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>", "Backend failed"),
        ("efetch", "<PubmedArticleSet></PubmedArticleSet>", "left out 3 of the 3"),
        ("efetch", "", "an empty reply"),
    ],
)
def test_pubmed_faults_inside_a_200(services, path, content, message):
    services.add(*papers(101, 3, relevant=True))
    services.fail(path, server.body(content))
    with pytest.raises(ServiceError, match=message):
        fetch_pubmed(query="protein")


def test_a_misspelt_term_is_pointed_out(cli, services):
    found = cli("fetch", "pubmed", "--query", "trasnporter")
    assert found.table.is_empty()
    assert "no record has the term trasnporter" in found.err


@pytest.mark.parametrize("service", ["pubmed", "europepmc"])
def test_papers_by_mixed_ids(cli, services, tmp_path, service):
    services.add(
        Paper("10001"),
        Paper("10002", doi="10.5555/A(2)OR"),
        Paper("10003", pmcid="PMC33"),
        Paper("10004"),
    )
    (tmp_path / "ids.txt").write_text("https://doi.org/10.5555/a(2)or\nPMC33\n10.5555/none\nPMID: 10001\n")
    found = cli("fetch", service, "10001", "10009", "--ids", tmp_path / "ids.txt")
    assert sorted(found.table["id"]) == ["10001", "10002", "10003"]
    assert "does not have 2 of the ids: 10009, 10.5555/none" in found.err


@pytest.mark.parametrize("service", ["pubmed", "europepmc", "uniprot"])
def test_since_and_until(cli, services, service):
    for n in (1, 2, 3):
        services.add(Paper(f"1000{n}", "kinase", created=DAY + timedelta(n)))
        services.add(Protein(f"P1000{n}", "kinase", created=DAY + timedelta(n)))
    found = cli("fetch", service, "--query", "kinase", "--since", "2026-03-03", "--until", "2026/03/03")
    assert [name.lstrip("P") for name in found.table["id"]] == ["10002"]


def test_europepmc_follows_its_cursor_and_checks_its_count(services):
    services.add(*papers(101, 4, relevant=True), Paper("PPR1", "A protein preprint", preprint=True))
    services.page_size = 2
    assert fetch_europepmc(query="protein").records["id"].to_list() == ["101", "102", "103", "104", "PPR1"]
    services.fail("search", lambda right: replace(right, body=right.body | {"nextCursorMark": "*"}))
    with pytest.raises(ServiceError, match="promised 5 records but sent 2"):
        fetch_europepmc(query="protein")
    services.fail("search", server.body({"errCode": 404, "errMsg": "No search criteria provided"}))
    with pytest.raises(ServiceError, match="No search criteria"):
        fetch_europepmc(query="protein")


def test_tcdbs_dirty_list(cli, services):
    services.tcdb = [
        ("p00001", "2.A.1.1.1"),
        ("P00001", "2.A.1.1.1"),
        ("", "2.A.1.1.2"),
        ("WP_01.1 ", "1.A.1.2.3.4"),
    ]
    assert cli("fetch", "tcdb").table.rows() == [
        ("P00001", "2.A.1.1.1", "The Invented Facilitator Family"),
        ("WP_01", "1.A.1.2.3.4", None),
    ]


@pytest.mark.parametrize(
    "words",
    [
        ["pubmed"],
        ["pubmed", "10001", "--query", "x"],
        ["pubmed", "sodium transport"],
        ["pubmed", "10001", "--since", "2026-01-01"],
        ["europepmc", "--query", "x" * 1501],
    ],
)
def test_bad_usage_asks_no_service(cli, services, words):
    assert (cli("fetch", *words).code, services.requests) == (2, [])


def test_ids_of_which_none_exist_leave_no_file(cli, services, tmp_path):
    assert cli("fetch", "pubmed", "10001", "-o", tmp_path / "papers.tsv").code == 1
    assert not list(tmp_path.iterdir())
