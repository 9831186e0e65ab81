"""The pathways report, in a real browser."""

from xml.etree import ElementTree

import polars as pl
import pytest

from biocurate.api.pathways import pathways
from biocurate.formats.reading import read
from tests.browser import browser, page  # noqa: F401
from tests.pathways.invented import BYPASS, PATHWAY, clause, genome, model, step

# ruff: noqa: F811
MARKUP = "</script><img src=x onerror=document.title='run'>"
RULES = model(
    {
        step(1): clause("IPR900001"),
        step(2): clause("IPR900002"),
        step(1, BYPASS, 2): clause("IPR900004"),
        "Toy envelope; wall biosynthesis": clause("IPR900005", score=0.85),
        f"{PATHWAY} [regulation]": clause("IPR900006"),
    }
)
GENOMES = [
    genome("IPR900001", "IPR900005", source="coli", taxon_id="562"),
    genome("IPR900001", "IPR900002", "IPR900006", source="unplaced"),
    genome("IPR900002", source="archaeon", taxon_id="2190"),
]


@pytest.fixture
def show(page, tmp_path):
    def open_report(genomes=GENOMES, rules=RULES, **options):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        pathways(genomes, model=rules, report=tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        assert requests == [page.url]

    return open_report


def column(page, table, number):
    return page.locator(f"#{table} td:nth-child({number})").all_inner_texts()


def heat_map_texts(page):
    return page.locator("[data-name=pathways] text").all_text_contents()


def test_rows_follow_the_taxonomy_with_completeness_beside_them(page, show, tmp_path):
    (tmp_path / "quality.tsv").write_text("Name\tCompleteness\ncoli\t87.4\n", encoding="utf-8")
    show(samples=tmp_path / "quality.tsv")
    texts = heat_map_texts(page)
    assert texts.index("archaeon") < texts.index("coli") < texts.index("87%") < texts.index("unplaced")
    assert column(page, "genome-table", 2)[-1] == "not placed"


def test_pathways_can_be_chosen(page, show):
    show()
    page.click("#picker summary")
    page.click("text=Clear")
    page.fill("#find-pathway", "SUGAR")
    page.click("text=Add all listed")
    assert "sugar biosynthesis" in heat_map_texts(page)
    assert "wall biosynthesis" not in heat_map_texts(page)
    page.check("#every-route")
    assert {"sugar from air", "sugar from water"} <= set(heat_map_texts(page))


def test_a_cell_tells_its_counts_and_opens_its_steps(page, show):
    show()
    found = page.locator("[data-name=pathways] svg:last-child path").first
    found.scroll_into_view_if_needed()
    box = found.bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 2)
    assert page.inner_text("#tip").startswith("archaeon\nsugar biosynthesis\nsugar from water\n")
    assert page.inner_text("#tip").endswith("1 found, 1 not detected, 1 unknown")
    page.mouse.click(box["x"] + 8, box["y"] + 2)
    states = [" ".join(text.split()) for text in column(page, "step-table", 4)]
    assert states[-3:] == ["not detected", "found", "unknown the model has no rule for it"]


def test_calls_are_searched_sorted_and_linked(page, show):
    many = genome(*["IPR900001"] * 30, "IPR900005")
    show([many.with_columns(id=many["id"].replace("p31", "sp|P0A858|TPIS_ECOLI"))])
    assert len(column(page, "call-table", 2)) == 20
    for _ in range(2):
        page.click("#call-table th:has-text('Score')")
    assert column(page, "call-table", 4)[:2] == ["0.85", "0.95"]
    page.locator("input[type=search]").last.fill("WALL toy")
    assert [link.get_attribute("href") for link in page.locator("#call-table a").all()] == [
        "https://www.uniprot.org/uniprotkb/P0A858",
        "https://www.ebi.ac.uk/interpro/entry/InterPro/IPR900005/",
    ]


@pytest.mark.parametrize("genomes", [GENOMES, GENOMES[:1]], ids=["several", "one"])
def test_the_heat_map_saves_as_a_whole_svg_file(page, show, genomes):
    show(genomes)
    with page.expect_download() as download:
        page.click("[data-name=pathways] [data-save]")
    assert download.value.suggested_filename == "pathways.svg"
    drawing = ElementTree.parse(download.value.path())
    texts = {each.text for each in drawing.iterfind(".//{*}text")}
    assert {"sugar biosynthesis", "found", "not detected", "unknown"} <= texts
    fills = {each.get("fill") for each in drawing.iterfind(".//{*}path") if each.get("d")}
    assert len(fills) == 3
    assert f"url(#{drawing.find('.//{*}pattern').get('id')})" in fills


def test_names_stay_text(page, show):
    odd = genome("IPR900001", source=MARKUP)
    show(
        [odd.with_columns(id=odd["source"]), GENOMES[0]],
        model({step(1, f"A; {MARKUP}; B"): clause("IPR900001")}),
    )
    assert page.locator("img").count() == 0
    assert MARKUP in heat_map_texts(page)
    assert MARKUP in column(page, "call-table", 2)


@pytest.mark.parametrize("rules", [RULES, model({PATHWAY: clause("IPR900001")})], ids=["steps", "no steps"])
def test_a_genome_without_calls_gets_a_working_report(page, show, rules):
    show([genome("IPR900099")], rules)
    assert column(page, "call-table", 1) == []
    assert column(page, "genome-table", 1) == ["toy"]


def test_the_same_input_gives_the_same_file(tmp_path):
    for name in ("first", "second"):
        pathways(GENOMES, model=RULES, report=tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_two_hundred_real_genomes_stay_light(page, show, data, tmp_path):
    proteins = read(
        data / "interproscan" / "C_luteolum_DSM_273.tsv.gz", columns=["id", "interpro", "analyses"]
    )
    show([proteins.with_columns(source=pl.lit(f"bin.{number}")) for number in range(200)], None)
    assert (tmp_path / "report.html").stat().st_size < 4e6
    assert page.locator("*").count() < 10_000
    assert [text for text in heat_map_texts(page) if text.startswith("bin.")] == [
        f"bin.{n}" for n in range(200)
    ]
