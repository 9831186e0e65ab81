import polars as pl
import pytest

from biocurate.errors import DataError
from biocurate.formats.id_lists import parse_ids, pick, read_ids, read_records_or_ids
from biocurate.formats.repeats import resolve_repeats
from biocurate.tables import PAPERS, PROTEINS

SICI = "10.1002/(sici)1097-0258(19980815)17:15<1661::aid-sim968>3.0.co;2-2"
SPELLINGS = {
    ("12345678", "pmid"): [
        *(
            "12345678",
            "PMID: 12345678",
            "pmid12345678",
            "12345678.0",
            "1.2345678E+07",
            "12,345,678",
            "'12345678",
            '"12345678"',
        ),
        *("https://pubmed.ncbi.nlm.nih.gov/12345678/?from=x", "www.ncbi.nlm.nih.gov/pubmed/12345678"),
        *("https://europepmc.org/article/MED/12345678", "1. 12345678", "12345678 # the pump, 2019"),
    ],
    ("PMC123", "pmcid"): ["pmc123", "PMCID: PMC123", "https://pmc.ncbi.nlm.nih.gov/articles/PMC123/"],
    ("10.5555/a(b)", "doi"): [
        *("10.5555/A(b)", "doi: 10.5555/a(b).", "https://doi.org/10.5555%2Fa%28b%29"),
        "Roe A. An invented pump. J Inv 2019;12:345-7. doi:10.5555/a(b)",
    ],
    (SICI, "doi"): [SICI.upper()],
    ("P0A877", "uniprot"): [
        *("p0a877", "P0A877.2", "P0A877-2", "sp|P0A877|TRPA_ECOLI", "UniProtKB:P0A877"),
        "https://www.uniprot.org/uniprotkb/P0A877/entry",
    ],
    ("wallace_copd-0", "other"): ["wallace_copd-0"],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, id) for id, texts in SPELLINGS.items() for text in texts]
)
def test_an_id_in_any_spelling(saved, text, expected):
    assert parse_ids(text).rows() == [expected]
    assert read_ids(saved(f"{text}\n{text}\n")).rows() == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "111111\n222222\n333333",
        "\ufeff111111\r\n\r\n 222222 \r\n333333\r\n111111\r\n",
        "111111, 222222; 333333",
        "111111 222222\n333333\n",
        "# mine\nPapers\n111111\n222222\n333333\n",
        "Our holdings, 2024\n\nPubMed IDs\n111111\n222222\n333333\n",
        "note;PMID;DOI\na;111111;10.5555/a\nb;222222;\n;333333.0;\n",
        "1,111111,2019\n2,222222,2020\n3,333333,2021\n",
        "reference\tyear\n111111\t2019\n222222\t2020\n333333\t2021\n",
        'pmids\n"111111, 222222"\n333333\n',
        "111111\tabout 12345 pumps\n222222\n333333\tsee P0A877\n",
        "[111111, 222222, 333333]",
        '[{"pmid": 111111}, {"pmid": "222222"}, {"pmid": 333333}, {"pmid": 111111}]',
    ],
)
def test_lists_in_any_layout(saved, text):
    assert read_ids(saved(text))["id"].to_list() == ["111111", "222222", "333333"]


def test_a_row_is_named_by_its_best_filled_column():
    assert parse_ids("doi,pmid\n10.5555/a,7\n10.5555/b,n/a\n")["id"].to_list() == ["7", "10.5555/b"]


def test_lines_without_an_id_are_counted(caplog):
    assert parse_ids("111111\nask about this one\n222222\n").height == 2
    assert "1 line without an id" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        ">gnl|TC-DB|P0A877|2.A.1.1.1 Pump\nMKV\n>gnl|TC-DB|699380 |1.A.1.1.1 x\nMA<p>\n"
        ">gnl|TC-DB|WP_012345.1|9.B.1.1.1\n",
        ">gnl|TC-DB|p0a877 2.A.1.1.1 Pump OS=X\n>gnl|TC-DB|699380 1.A.1.1.1\n"
        ">gnl|TC-DB|WP_012345.1 9.B.1.1.1 y\n",
        "P0A877.1\t2.A.1.1.1\n\t1.A.1.1.2\n699380\t1.A.1.1.1.1\nP0A877\t2.A.1.1.2\nWP_012345.1\t9.B.1.1.1\n",
    ],
)
def test_tcdb_downloads(saved, text):
    assert read_ids(saved(text)).rows() == [
        ("P0A877", "uniprot"),
        ("699380", "other"),
        ("WP_012345.1", "other"),
    ]


@pytest.mark.parametrize(("cell", "cause"), [("1.23457E+07", "rounded number"), ("3/14/2021", "date")])
@pytest.mark.parametrize("header", ["", "pmid", "pmid,title"])
def test_ids_that_a_spreadsheet_has_ruined_are_refused(saved, header, cell, cause):
    with pytest.raises(DataError, match=f"line 3: .*{cause}.*Format the column as Text"):
        read_ids(saved(f"{header}\n111111\n{cell}\n"))


def test_a_sheet_is_records_only_if_it_says_more_than_which(saved):
    assert read_records_or_ids(saved("Accession,Name\nP0A877,pump\n")).rows() == [("P0A877", "uniprot")]
    assert "title" in read_records_or_ids(saved("PMID,Title\n7,Pump\n")).columns


def test_pick_goes_by_every_id_of_a_record():
    papers = pl.DataFrame({"id": list("123"), "doi": ["", "10.5555/B", ""], "pmcid": ["", "", "PMC3"]})
    found, missing = pick(papers, parse_ids("PMC3 10.5555/b 9"))
    assert (found["id"].to_list(), missing.rows()) == (["2", "3"], [("9", "pmid")])
    rows = [("P0A877", ["P00928"], []), ("Q1", [], ["WP_012345"]), ("Q2", [], [])]
    proteins = PROTEINS.conform(pl.DataFrame(rows, ["id", "secondary_ids", "xrefs"], orient="row"))
    found, missing = pick(proteins, ["p00928", "WP_012345.2"])
    assert (found["id"].to_list(), missing.height) == (["P0A877", "Q1"], 0)


def resolved(*rows, column="title"):
    return resolve_repeats(PAPERS.conform(pl.DataFrame(rows))).select("id", column).rows()


def test_the_highest_version_wins_and_then_the_latest_row():
    rows = [("1", 2, "v2"), ("2", 1, "old"), ("1", 1, "v1"), ("2", 1, "new")]
    assert resolved(*({"id": i, "version": v, "title": t} for i, v, t in rows)) == [("1", "v2"), ("2", "new")]


def test_a_deletion_removes_what_came_before_it():
    paper, deletion = {"id": "1", "title": "a"}, {"id": "1", "version": 1, "deleted": True}
    assert resolved(paper, deletion) == []
    assert resolved(paper, deletion, paper | {"title": "back"}) == [("1", "back")]
    assert resolved(paper, paper | {"version": 2, "title": "b"}, deletion | {"version": 2}) == [("1", "a")]


def test_duplicates_merge_by_doi_unless_their_pmids_differ():
    full = {"id": "1", "pmid": "1", "doi": "10.5555/A", "abstract": "text"}
    bare = {"id": "10.5555/a", "doi": "10.5555/a"}
    assert resolved(full, bare, column="abstract") == [("1", "text")]
    assert resolved(full, full | {"id": "2", "pmid": "2"}, column="abstract") == [
        ("1", "text"),
        ("2", "text"),
    ]


def test_tcdb_samples_are_read_whole(data):
    for name, distinct in [("older_fasta_headers.txt.gz", 6097), ("2024_acc2tcid.tsv.gz", 23513)]:
        assert read_ids(data / "tcdb" / name).height == pytest.approx(distinct, abs=1)
