import logging
import os
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest

from biocurate.api.fetch import fetch_pubmed
from biocurate.sources import client, patience
from biocurate.sources.settings import load_settings
from tests.services import server
from tests.services.records import papers, proteins

KEY = "0123secret456"
REQUESTS = {
    "esearch": ("pubmed", "--query", "protein"),
    "efetch": ("pubmed", "--query", "protein"),
    "europepmc": ("europepmc", "--query", "protein"),
    "uniprotkb/search": ("uniprot", "--query", "reviewed:true"),
    "uniprotkb/accessions": ("uniprot", "P00001", "P00002", "P00003"),
    "acc2tcid": ("tcdb",),
}
FAULTS = {
    "429": server.status(429, {"error": "API rate limit exceeded"}),
    "502": server.status(502, server.MAINTENANCE),
    "maintenance": server.maintenance,
    "dropped": server.dropped,
    "cut short": server.cut_short,
    "error text": server.body("Error encountered when streaming data. Please try again later."),
}


@pytest.fixture(autouse=True)
def _stocked(services):
    services.add(*papers(101, 3, relevant=True), *proteins(1, 3, relevant=True))
    services.tcdb = [(f"P0000{n}", "2.A.1.1.1") for n in (1, 2, 3)]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("path", REQUESTS)
def test_a_passing_fault_is_retried_and_a_lasting_one_keeps_the_old_file(
    cli, services, tmp_path, path, fault
):
    output = tmp_path / "records.tsv"
    services.fail(path, FAULTS[fault], times=2)
    assert cli("fetch", *REQUESTS[path], "-o", output).code == 0
    good = output.read_bytes()
    assert good.count(b"\n") == 4

    services.fail(path, FAULTS[fault])
    failed = cli("fetch", *REQUESTS[path], "-o", output)
    assert failed.code == 1
    assert failed.err.splitlines()[-1].endswith("try again later")
    assert output.read_bytes() == good
    assert list(tmp_path.iterdir()) == [output]


def test_a_hang_times_out(cli, services, monkeypatch):
    monkeypatch.setenv("BIOCURATE_TIMEOUT", "0.05")
    services.fail("esearch", server.hang)
    failed = cli("fetch", "pubmed", "--query", "protein")
    assert (failed.code, failed.out) == (1, "")
    assert "did not answer in time" in failed.err


def test_waits_double_and_obey_retry_after(services):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=120), usegmt=True)
    services.fail("efetch", server.status(500), times=2)
    services.fail("efetch", server.status(429, Retry_After="7"), after=2, times=1)
    services.fail("esearch", server.status(503, Retry_After=soon), times=1)
    assert fetch_pubmed(query="protein").count == 3
    dated, *others = [pause for pause in services.pauses if pause >= 0.5]
    assert 30 < dated <= 120
    assert others == [0.5, 1, 7]


def test_a_wait_of_hours_is_not_sat_out(cli, services):
    services.fail("esearch", server.status(429, Retry_After="86400"))
    assert cli("fetch", "pubmed", "--query", "protein").code == 1
    assert len(services.requests) == 1


@pytest.mark.parametrize(("key", "per_second"), [("", 3), (KEY, 10)])
def test_ncbi_rate_limit(services, monkeypatch, key, per_second):
    monkeypatch.setenv("NCBI_API_KEY", key)
    monkeypatch.setattr(patience, "monotonic", lambda: 0.0)
    fetch_pubmed(query="protein")
    (pause,) = services.pauses
    assert 1 < pause * per_second < 1.2


@pytest.mark.parametrize("code", [200, 400, 429])
def test_the_key_is_sent_to_ncbi_and_appears_nowhere(cli, services, monkeypatch, caplog, code):
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    services.fail("efetch", server.status(code, {"error": f"API key {KEY} invalid", "api-key": KEY}))
    failed = cli("fetch", "pubmed", "--query", "protein")
    assert failed.code == 1
    assert all(request.params["api_key"] == KEY for request in services.requests)
    kept = [path.read_bytes() for path in Path(os.environ["BIOCURATE_CACHE"]).rglob("*") if path.is_file()]
    assert KEY not in failed.err + caplog.text + repr(load_settings()) + str(kept)


def test_no_link_or_redirect_takes_the_key_elsewhere(cli, services, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    elsewhere = server.Server(lambda _: server.Response("", 404))
    try:
        services.fail("esearch", server.status(307, Location=f"{elsewhere.url}/esearch.fcgi"))
        assert "BIOCURATE_NCBI_URL" in cli("fetch", "pubmed", "--query", "protein").err
        assert not elsewhere.requests
        services.fail("uniprotkb/search", server.header("Link", f'<{elsewhere.url}/next>; rel="next"'))
        assert cli("fetch", "uniprot", "--query", "reviewed:true").code == 1
        assert len(elsewhere.requests) == 1
        assert KEY not in str(elsewhere.requests)
    finally:
        elsewhere.close()


def test_a_project_file_cannot_choose_who_gets_the_key(services, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    mirror = {"ncbi": f"{services.url}/mirror"}
    assert (load_settings(mirror).urls["ncbi"], load_settings(mirror).api_key) == (
        f"{services.url}/ncbi",
        KEY,
    )
    monkeypatch.delenv("BIOCURATE_NCBI_URL")
    assert (load_settings(mirror).urls["ncbi"], load_settings(mirror).api_key) == (mirror["ncbi"], "")


def test_an_oversized_reply_is_refused(cli, services, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 500)
    assert "the limit" in cli("fetch", "pubmed", "101", "102").err


@pytest.mark.parametrize(
    ("variable", "value"),
    [("BIOCURATE_TIMEOUT", "soon"), ("BIOCURATE_RETRIES", "-1"), ("BIOCURATE_NCBI_URL", "x")],
)
def test_a_bad_setting_is_named(cli, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    failed = cli("fetch", "pubmed", "101")
    assert failed.code == 2
    assert repr(value) in failed.err
