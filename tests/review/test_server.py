import http.client
import io
import re
import socket
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.project import export_project
from biocurate.errors import UsageError
from biocurate.project.links import link
from biocurate.project.states import ITEMS
from biocurate.project.store import Store
from biocurate.web.server import token_for
from biocurate.web.wording import highlight
from tests.review.projects import client, review_command, served, wait_until

DECISION = {"id": "201", "label": "relevant"}
TOKEN = "an invented token; 0123456789"


def test_an_acknowledged_decision_survives_a_kill(project):
    with review_command(project) as (process, address), client(address) as browser:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
        for id in range(201, 211):
            answer = browser.post("/papers/decide", data=DECISION | {"id": id}, follow_redirects=False)
            assert answer.status_code == 303
        process.kill()
        process.communicate(timeout=120)  # the retraining process shares these pipes, so it has left too
    assert export_project(project)["id"].to_list() == [str(id) for id in range(201, 211)]


def test_decisions_rerank_in_the_background(project):
    with review_command(project) as (process, address), client(address) as browser, Store(project) as store:
        score = f"SELECT s.score FROM {ITEMS} WHERE i.id = '345'"
        before = store.value(score)
        browser.post("/papers/decide", data={"id": [str(n) for n in range(301, 331)], "label": "relevant"})
        wait_until(lambda: store.value(score) > before + 0.1)
        settings = project / "biocurate.toml"
        settings.write_text(settings.read_text("utf-8").replace('"default"', '"magic"'), "utf-8")
        wait_until(lambda: "could not be updated" in browser.get("/").text)
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=120)[1]


def test_a_busy_port_or_a_wrong_folder_gets_one_line(cli, project, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        outcome = cli("review", project, "--port", busy.getsockname()[1], "--no-browser")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "in use" in outcome.err and "--port" in outcome.err
    outcome = cli("review", tmp_path / "absent", "--port", 0, "--no-browser")
    assert outcome.code == 1 and "project init" in outcome.err


def test_other_sites_are_refused(project, address):
    with client(address) as browser:
        for headers in (
            {"Host": "rebound.example"},
            {"Host": "127.0.0.1.example:80"},
            {"Origin": "https://elsewhere.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert browser.post("/papers/decide", data=DECISION, headers=headers).status_code == 403
        assert browser.get("/accepted.xlsx", headers={"Host": "rebound.example"}).status_code == 403
        assert export_project(project).is_empty()
        answer = browser.post("/papers/decide", data=DECISION, headers={"Origin": address})
        assert answer.status_code == 200
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert browser.get("/", headers={"Host": "localhost:9000"}).status_code == 200  # as through a tunnel


def test_only_loopback_goes_without_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    made = {token_for(host, None) for host in ("0.0.0.0", "::", "", "192.0.2.1", "lab.example")}
    assert len(made) == 5 and min(map(len, made)) >= 32
    with pytest.raises(UsageError, match="at least 16"):
        token_for("0.0.0.0", "short")


def test_a_shared_page_needs_the_token_and_a_name(project):
    with served(project, token=TOKEN, curator=None) as address, client(address) as browser:
        for path in ("/", "/accepted.xlsx", "/static/review.js", "/?token=wröng"):
            assert browser.get(path).status_code == 401
        assert browser.post("/papers/decide", data=DECISION).status_code == 401
        answer = browser.get("/", params={"token": TOKEN})
        assert "Start reviewing" in answer.text and "token" not in str(answer.url)
        assert browser.post("/papers/decide", data=DECISION).status_code == 400
        browser.post("/curator", data={"name": " Zoë 李 "})
        browser.post("/papers/decide", data=DECISION)
    assert export_project(project)["curator"].to_list() == ["Zoë 李"]


@pytest.mark.parametrize(
    ("path", "header", "status"),
    [
        ("/papers/decide", {"Content-Length": "1000001"}, 413),
        ("/sources/add", {"Content-Length": "500000001"}, 413),
        ("/papers/decide", {"Transfer-Encoding": "chunked"}, 411),
    ],
)
def test_a_large_request_is_refused_before_it_is_read(address, path, header, status):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
    connection.request("POST", path, headers=header)
    assert connection.getresponse().status == status
    connection.close()


def test_bad_requests_are_explained_and_change_nothing(project, address):
    with client(address) as browser:
        for change, said in (
            ({"id": "999"}, "has no item"),
            ({"id": []}, "select at least one"),
            ({"label": "maybe"}, "not a label"),
            ({"note": "x" * 10_001}, "10,000 characters"),
            ({"view": "//elsewhere.example"}, "view"),
        ):
            answer = browser.post("/papers/decide", data=DECISION | change)
            assert answer.status_code == 400 and said in answer.text
        for path in ("/papers/list?show=x", "/papers/list?page=0", "/papers/list?q=" + "a+" * 30, "/x/list"):
            assert browser.get(path).status_code == 400
        answer = browser.post(
            "/sources/add", files={"files": ("../../page.html", b"<html><body>Error</body></html>")}
        )
        assert answer.status_code == 400 and '"failure">_.._page.html' in answer.text
        assert "has no PMID" in browser.post("/sources/add", data={"ids": "only words"}).text
    assert export_project(project, history=True).is_empty()


def test_the_download_has_the_accepted_items_as_text(address):
    with client(address) as browser:
        for id, label in (
            ("201", "relevant"),
            ("202", "interesting"),
            ("203", "covered"),
            ("301", "irrelevant"),
        ):
            browser.post("/papers/decide", data={"id": id, "label": label, "note": f"=SUM({id})"})
        book = zipfile.ZipFile(io.BytesIO(browser.get("/accepted.xlsx").content))
    text = "".join(book.read(name).decode() for name in book.namelist() if name.endswith(".xml"))
    assert re.findall(r"=SUM\((\d+)\)", text) == ["201", "202"]
    assert "<f>" not in text


@given(st.text("ab<>&\"' +(\\"), st.lists(st.text("ab<>&;lt +(\\"), max_size=3), st.booleans())
def test_highlighting_adds_only_marks(text, terms, whole_words):
    marked = highlight(text, terms, whole_words)
    assert "<" not in re.sub("</?mark>", "", marked)
    assert type(marked)(re.sub("</?mark>", "", marked)).unescape() == text


def test_whole_terms_are_highlighted():
    marked = highlight("K+ channels, channelrhodopsin, ABC-transporter", ["k+", "channel", "abc transporter"])
    assert re.findall("<mark>(.*?)</mark>", marked) == ["K+", "channels", "ABC-transporter"]


def test_links_lead_only_to_known_sites():
    assert link("papers", '10.5555/a"<b>#c') == "https://doi.org/10.5555/a%22%3Cb%3E%23c"
    assert link("calls", "P0A6F5 pathway A; B") == "https://www.uniprot.org/uniprotkb/P0A6F5/entry"
    assert link("papers", "javascript:alert(1)") == link("proteins", "contig_1_1") == ""


def test_a_call_shows_only_what_its_latest_file_says(project, address):
    header = "protein\tkind\tannotation\trule\tscore\tsupport\texamples\n"
    with client(address) as browser:
        for row in ("R1\t0.9\t3\tQ00009", "R2\t85\t1e999\t"):
            browser.post("/sources/add", files={"files": ("calls.tsv", f"{header}P00001\tec\t1.1\t{row}\n")})
        assert export_project(project, queue=True, kind="calls")["score"].to_list() == [None]
        card = browser.get("/calls/review").text
    assert "1e999" in card
    assert "Q00009" not in card
