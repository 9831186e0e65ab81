"""The review page in real Chromium."""

# ruff: noqa: F811

from datetime import date, timedelta

import polars as pl
import pytest

from biocurate.api.project import add_to_project, export_project, init_project, project_status, update_project
from biocurate.project.config import edit_config, load_config
from tests.browser import browser, page  # noqa: F401
from tests.review.projects import papers, served
from tests.services import records

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

pytestmark = pytest.mark.usefixtures("_no_policy_violations")


@pytest.fixture
def _no_policy_violations(page):
    messages = []
    page.on("console", lambda message: messages.append(message.text))
    yield
    assert not [text for text in messages if "Content Security Policy" in text]


def shown(page):
    return page.get_attribute(".reading", "data-item")


def press(page, key):
    """Press a key that sends a form, and wait for the answer to be shown."""
    page.keyboard.press(key)
    page.wait_for_selector("body:not([aria-busy])")


def decided(project, *columns):
    return export_project(project).select(columns or ("id", "label")).rows()


def test_each_label_a_note_and_undo_by_keyboard(page, project, address):
    page.goto(address)
    assert page.locator("article mark").count() > 0
    expect(page.locator("aside")).to_contain_text("Nearest known item")
    expected = []
    for key, label in zip(
        "rxicd1", ("relevant", "irrelevant", "interesting", "covered", "defer", "relevant"), strict=True
    ):
        expected.append((shown(page), label, ""))
        press(page, key)
    last = shown(page)
    page.keyboard.type("nred ink, 123\n")
    press(page, "i")
    assert decided(project, "id", "label", "note") == [*expected, (last, "interesting", "red ink, 123")]
    expect(page.locator("#note")).to_have_value("")
    expect(page.locator(".count")).to_have_text("53")
    press(page, "u")
    assert shown(page) == last
    expect(page.locator("#note")).to_have_value("red ink, 123")
    assert decided(project, "id", "label", "note") == expected


def test_tab_and_enter_reach_the_buttons_and_focus_stays(page, project, address):
    page.goto(address)
    for _ in range(20):
        if page.evaluate("document.activeElement.value") != "irrelevant":
            page.keyboard.press("Tab")
    press(page, "Enter")
    press(page, "Enter")
    assert decided(project, "label") == [("irrelevant",)] * 2


def test_a_held_key_or_a_shortcut_decides_nothing_more(page, project, address):
    page.goto(address)
    for _ in range(4):
        page.keyboard.down("r")
        page.wait_for_selector("body:not([aria-busy])")
    press(page, "Control+c")
    assert len(decided(project)) == 1


@pytest.mark.parametrize("width", [1280, 400])
def test_buttons_never_move(page, project, address, width):
    add_to_project(project, papers({"id": "1", "title": "Long " * 60, "abstract": "Invented text. " * 900}))
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{address}/papers/review?id=1")
    places = []
    for _ in range(11):  # a long card, short ones and an audit
        places.append([button.bounding_box() for button in page.locator(".choices button").all()])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        press(page, "x")
    assert all(each == places[0] for each in places)
    assert all(box["y"] + box["height"] <= 700 for box in places[0])


def test_the_audit_card_is_marked_and_stays_one_after_undo(page, project, address):
    page.goto(address)
    for _ in range(9):
        expect(page.locator(".banner.audit")).to_have_count(0)
        press(page, "r")
    for key in "xux":
        press(page, key)
        expect(page.locator(".banner.audit")).to_have_count(int(key == "u"))
    assert export_project(project, history=True)["audit"].to_list()[-3:] == [True, False, True]
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#left")).to_contain_text("from 1 random card with 0 relevant")
    expect(page.locator(".chart svg")).to_be_visible()


def test_text_stays_text(page, project, address):
    markup = '"><img src=x onerror=alert(1)></textarea><script>alert(1)</script>'
    add_to_project(project, papers({"id": markup, "title": markup, "abstract": markup, "authors": [markup]}))
    page.goto(f"{address}/papers/list?q=onerror")
    page.locator("tbody a").click()
    expect(page.locator("h1")).to_have_text(markup)
    page.fill("#note", markup)
    page.get_by_role("button", name="Relevant", exact=True).click()
    page.wait_for_selector("#last .chip")
    assert decided(project, "id", "note") == [(markup, markup)]
    for view in ("history", "list?show=accepted&q=img"):
        page.goto(f"{address}/papers/{view}")
        expect(page.locator("q")).to_have_text(markup)
        assert page.locator("main img, main script").count() == 0


def test_search_bulk_decisions_and_changes_in_the_history(page, project, address):
    page.goto(f"{address}/papers/list")
    with page.expect_navigation():
        page.keyboard.type("/invented.31\n")
    expect(page.locator("tbody tr")).to_have_count(10)
    page.keyboard.type("j j ")
    press(page, "Enter")
    assert not decided(project)
    press(page, "x")
    expect(page.locator("tbody tr")).to_have_count(8)
    page.keyboard.press("a")
    press(page, "d")
    assert len(decided(project)) == 10
    press(page, "u")
    assert decided(project, "label") == [("irrelevant",)] * 2
    page.goto(f"{address}/papers/history")
    row = page.locator("tbody tr:not(.past)").first
    row.locator("select").select_option("covered")
    row.get_by_role("button", name="Save").click()
    expect(page.locator("tbody tr")).to_have_count(11)
    assert decided(project, "label") == [("irrelevant",), ("covered",)]


def test_a_second_curator_disagrees(page, project, address):
    page.goto(address)
    first = shown(page)
    press(page, "r")
    page.get_by_role("button", name="ada").click()
    page.get_by_label("Your name").fill("ben")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.goto(f"{address}/papers/review?mode=second")
    assert shown(page) == first
    expect(page.locator("#opinions")).to_have_count(0)
    press(page, "x")
    page.goto(f"{address}/papers/list?show=disputed")
    expect(page.locator("tbody")).to_contain_text("ada: relevant, ben: irrelevant")


def test_a_decision_that_was_not_saved_says_so_and_keeps_the_card(page, project):
    with served(project) as address:
        page.goto(address)
    card = shown(page)
    page.keyboard.type("nkept\n")
    press(page, "r")
    expect(page.locator("#error")).to_contain_text("Not saved")
    assert (shown(page), page.input_value("#note")) == (card, "kept")


def test_query_paste_and_update_without_a_terminal(page, project, services, address):
    services.add(*records.papers(20_001, 3, relevant=True), records.Paper("555", "Pasted and fetched"))
    for first, count in ((101, 10), (201, 15), (301, 45)):  # or the update finds them deleted
        services.add(*records.papers(first, count, relevant=first < 300))
    page.goto(f"{address}/sources")
    expect(page.locator("#update")).to_contain_text("Never")
    page.get_by_label("PubMed").fill("protein[tiab]")
    page.get_by_role("button", name="Save queries").click()
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert load_config(project).pubmed_query == "protein[tiab]"
    page.get_by_label("Paste").fill("PMID: 555")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#notice")).to_contain_text("1 new")
    page.get_by_role("button", name="Update now").click()
    expect(page.locator("#update pre")).to_be_visible()
    expect(page.locator("#update time")).to_be_visible()
    expect(page.locator(".count")).to_have_text("64")
    assert export_project(project, queue=True).filter(id="555")["title"].item() == "Pasted and fetched"


def test_uploaded_calls_are_shown_with_their_rules_and_rejections_become_vetoes(page, address, tmp_path):
    call = {"protein": "P00001", "kind": "pathway", "annotation": "Invented metabolism; A from B: step 1/2"}
    call |= {"score": 0.9, "rule": "R1", "matched": "IPR000001 taxon:2157", "support": 12}
    call |= {"examples": "P00002 P00003", "counter_examples": "P00004"}
    pl.DataFrame([call]).write_csv(calls := tmp_path / "calls.tsv", separator="\t")
    page.goto(f"{address}/sources")
    page.set_input_files("[type=file]", calls)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#notice")).to_contain_text("1 new")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Annotation calls").click()
    for text in ("R1", "Kringle", "Archaea", "12 training proteins", "P00003", "P00004"):
        expect(page.locator("article")).to_contain_text(text)
    press(page, "x")
    expect(page.locator("h1")).to_have_text("Nothing is waiting")
    page.get_by_role("link", name="Overview").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download vetoes").click()
    vetoes = pl.read_csv(download.value.path(), separator="\t").to_dicts()
    assert vetoes == [{name: call[name] for name in ("protein", "kind", "annotation", "matched")}]


def test_a_paper_links_to_its_rejected_preprint(page, project, address):
    preprint = {"id": "10.5555/preprint", "doi": "10.5555/preprint", "title": "A New Pump"}
    add_to_project(project, papers(preprint, {"id": "900", "title": "A new pump."}), retrain=False)
    page.goto(f"{address}/papers/review?id=10.5555/preprint")
    press(page, "x")
    page.goto(f"{address}/papers/review?id=900")
    expect(page.locator(".namesake")).to_contain_text("10.5555/preprint has the same title: Irrelevant")


def test_no_view_is_wider_than_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address)
    press(page, "r")
    for view in ("papers/review", "papers/list", "papers/history", "papers/overview", "sources"):
        page.goto(f"{address}/{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_a_curator_gets_from_dois_to_a_queue_on_the_page_alone(page, services, tmp_path):
    held = records.papers(10001, 12, relevant=True, created=date(2010, 1, 1))
    services.add(*held, *records.papers(20001, 5, relevant=True, created=date.today() - timedelta(3)))
    init_project(tmp_path)
    with served(tmp_path) as address:
        page.goto(f"{address}/sources")
        page.fill("[name=ids]", "\n".join(paper.doi for paper in held))
        page.select_option("[name=role]", "positive")
        page.click("#add")
        expect(page.locator("[name=ids]")).to_be_empty()
        expect(page.locator("[name=role]")).to_have_value("candidate")
        page.click("#update-now")
        expect(page.locator("#update")).to_contain_text("It is now in use", timeout=120_000)
        expect(page.locator("textarea[name=pubmed_query]")).to_have_value(load_config(tmp_path).pubmed_query)
        page.goto(address)
        assert shown(page).startswith("2000")


def test_a_proposed_query_is_taken_with_one_click(page, project, address):
    update_project(project)
    proposal = project_status(project).proposed_query
    page.goto(f"{address}/sources")
    expect(page.locator("#update")).to_contain_text("Waiting for review: 60")
    page.click("button:has-text('Use it')")
    expect(page.locator("textarea[name=pubmed_query]")).to_have_value(proposal.query)
    assert load_config(project).queries == {"pubmed": proposal.query}


def test_saving_a_stale_page_keeps_the_query_that_was_set_meanwhile(page, project, address):
    edit_config(project, europepmc_query="old")
    page.goto(f"{address}/sources")
    edit_config(project, pubmed_query="pump[tiab]")
    page.fill("[name=europepmc_query]", "")
    page.fill("[name=uniprot_query]", "reviewed:true")
    page.click("#save-queries")
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert load_config(project).queries == {"pubmed": "pump[tiab]", "uniprot": "reviewed:true"}
