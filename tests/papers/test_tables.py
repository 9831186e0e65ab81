import csv
import io
import zipfile

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from biocurate.api.convert import convert, convert_to
from biocurate.errors import DataError
from biocurate.formats import parquet, workbooks
from biocurate.formats.reading import read, source_names
from biocurate.formats.writing import write_table
from biocurate.tables import EVIDENCE, PAPERS, PROTEINS
from tests.papers import samples

FORMATS = ["tsv", "csv", "jsonl", "parquet", "xlsx"]
AWKWARD = [
    *"ab1 \t\n\r\"',;|[]=+-@\\é漢\u2028\x1f",
    "\r\n",
    '["a"]',
    "NA",
    "null",
    "007",
    "1.0",
    "_x000D_",
    "<r>",
    "</r>",
]
TEXT = st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join)


def records(table):
    def cell(name, dtype):
        if name in ("id", "source", "taxon_id"):
            return TEXT.map("0{}".format)
        if dtype == EVIDENCE:
            return st.lists(
                st.fixed_dictionaries({field.name: TEXT for field in dtype.inner.fields}), max_size=2
            )
        numbers = st.none() | st.integers(0, 3000)
        flags = st.none() | st.booleans()
        return {pl.String: TEXT, pl.List: st.lists(TEXT, max_size=2), pl.Int32: numbers, pl.Boolean: flags}[
            dtype.base_type()
        ]

    row = st.fixed_dictionaries({name: cell(name, dtype) for name, dtype in table.schema.items()})
    return st.lists(row, min_size=1, max_size=3).map(
        lambda rows: table.conform(pl.DataFrame(rows, table.schema))
    )


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(frame=records(PAPERS) | records(PROTEINS), size=st.sampled_from([20, 2**20]))
def test_whatever_is_written_reads_back_unchanged(tmp_path, block_size, format, frame, size):
    block_size(size, head=600)
    write_table([frame[:1], frame[1:]], tmp_path / "out", format)
    assert_frame_equal(read(tmp_path / "out"), frame)


@pytest.mark.parametrize("name", ["a.tsv.gz", "a.csv.bz2", "a.jsonl.zst", "a.parquet.xz", "a.XLSX", "a"])
def test_the_extension_chooses_format_and_compression(saved, tmp_path, name):
    papers = convert(saved(samples.PUBMED_XML))
    starts = {
        "gz": b"\x1f\x8b",
        "bz2": b"BZh",
        "zst": b"\x28\xb5",
        "xz": b"\xfd7z",
        "XLSX": b"PK",
        "a": b"id\t",
    }
    assert convert_to(papers, tmp_path / name) == 2
    written = (tmp_path / name).read_bytes()
    assert written.startswith(starts[name.split(".")[-1]])
    assert_frame_equal(convert(tmp_path / name), papers)
    convert_to(papers, tmp_path / name)
    assert (tmp_path / name).read_bytes() == written


@pytest.mark.parametrize("format", ["tsv", "csv", "parquet", "xlsx"])
def test_no_rows_still_have_their_columns(tmp_path, format):
    write_table(PROTEINS.empty(), tmp_path / "out", format)
    assert_frame_equal(read(tmp_path / "out"), PROTEINS.empty())


@pytest.mark.parametrize("format", FORMATS)
def test_a_late_failure_leaves_the_old_file(saved, tmp_path, format):
    def frames():
        yield from [pl.DataFrame({"id": ["1"]})] * 5
        raise KeyboardInterrupt

    output = saved("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(frames(), output, format)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_nothing_reaches_stdout_from_input_that_turns_out_bad(cli, saved):
    outcome = cli("convert", *[saved(samples.RIS)] * 9, saved("<html>", "page"))
    assert (outcome.code, outcome.out) == (1, "")


def test_results_are_plain_tsv(tmp_path):
    write_table(
        pl.DataFrame({"id": ["1"], "title": ["a\tb\r\nc"], "note": [""], "of": [["x", "y"]]}), tmp_path / "a"
    )
    assert (tmp_path / "a").read_bytes() == b"id\ttitle\tnote\tof\n1\ta b c\t\tx; y\n"


def test_text_is_never_a_formula(tmp_path):
    notes = ["=1+1", "@SUM(A1)", "-2+3", "{=A1}", "https://x.invalid", "-1"]
    frame = pl.DataFrame({"note": notes, "score": -0.5})
    write_table(frame, tmp_path / "a.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text())))[1:]
    assert rows == [[text, "-0.5"] for text in ["'=1+1", "'@SUM(A1)", "'-2+3", *notes[3:]]]
    write_table(frame, tmp_path / "a.xlsx")
    assert_frame_equal(pl.read_excel(tmp_path / "a.xlsx"), frame)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"<hyperlink" not in sheet


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="the abstract of 7 is longer than the 32,767"):
        write_table(pl.DataFrame({"id": ["7"], "abstract": ["x" * 32768]}), tmp_path / "a.xlsx")
    monkeypatch.setattr(workbooks, "MAX_ROWS", 3)
    with pytest.raises(DataError, match="at most 2 rows"):
        write_table([pl.DataFrame({"id": ["7"]})] * 3, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_parquet_is_read_in_slices_and_whatever_its_types(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "SLICE_ROWS", 2)
    foreign = pl.DataFrame(
        {"PMID": [1.0, 2.0, 3.0], "Title": list("abc"), "MeSH": ["x; y", None, ""], "label": 1}
    )
    foreign.write_parquet(tmp_path / "[a]")
    expected = [("1", ["x", "y"], "1"), ("2", [], "1"), ("3", [], "1")]
    assert read(tmp_path / "[a]", columns=["id", "mesh", "label"]).rows() == expected
    assert read(foreign, columns=["id", "mesh", "label"]).rows() == expected


def test_a_protein_table_typed_by_hand(saved):
    pathways = "A; B: step 1/2 | C; D."
    protein = read(
        saved(f'Accession,Tax ID,InterPro,Pathway,Split\nP1,562.0,"IPR1, IPR2;",{pathways},test\n')
    )
    assert protein.select("id", "taxon_id", "interpro", "pathways", "split").row(0) == (
        *("P1", "562", ["IPR1", "IPR2"]),
        *(["A; B: step 1/2", "C; D"], "test"),
    )


def test_a_paper_without_an_id_gets_the_same_one_in_any_file(saved):
    table = read(saved("title,abstract\nOther,\nAn invented pump,It pumps.\n"))
    array = read(saved('[\n {"Title": "An Invented  Pump", "abstract": "It pumps"}\n]'))
    assert table["id"][1] == array["id"][0] != table["id"][0]


def test_json_keys_may_come_late_and_nested_ones_do_not_count(saved):
    deep = "[" * 1000 + "]" * 1000
    first = f'{{"paperId": "a", "title": "A", "extra": {deep}, "authors": [{{"id": 1, "name": "Roe A"}}]}}'
    papers = read(saved(first + '\n{"paperId": "b", "title": "B", "mesh": ["Ions"]}'))
    assert papers.select("id", "authors", "mesh").rows() == [("a", ["Roe A"], []), ("b", [], ["Ions"])]


def test_a_json_value_may_be_a_list_on_one_line_and_text_on_another(saved):
    papers = read(
        saved('{"id": 1, "abstract": ["a", "b"], "mesh": "x"}\n{"id": "2", "abstract": "c", "mesh": [3]}')
    )
    assert papers.select("id", "abstract", "mesh").rows() == [("1", "a b", ["x"]), ("2", "c", ["3"])]


def test_lists_as_pandas_writes_them(saved):
    papers = read(saved("""title,authors\nA,"['Roe, A', ""O'Doe, B""]"\n"""))
    assert papers["authors"].to_list() == [["Roe, A", "O'Doe, B"]]


def test_svmlight(saved, block_size):
    block_size(8, head=30)
    rows = read(saved("# made up\n+1\t1:2  7:0.5 # P1\n\n-1 qid:3 2:1 \r\n0\n", "set.svm"))
    assert rows.select("id", "label", "word_counts", "origin").rows() == [
        ("P1", "+1", "1:2 7:0.5", "svmlight"),
        ("set.svm:4", "-1", "2:1", "svmlight"),
        ("set.svm:5", "0", "", "svmlight"),
    ]


def test_convert_streams_to_a_folder_and_counts(cli, saved, tmp_path):
    outcome = cli("convert", saved(samples.RIS, "a"), saved(samples.MEDLINE, "b"), "-o", f"{tmp_path}/out/")
    assert "Read 4 papers" in outcome.err
    assert read(sorted((tmp_path / "out").glob("*.tsv")))["source"].to_list() == list("aabb")


def test_files_of_one_name_are_told_apart():
    names = source_names(["x/a/g.tsv", "x/b/g.tsv.gz", "h.tsv", "h.xml", "i.tsv", "i.tsv"])
    assert names == ["a/g", "b/g", "h.tsv", "h.xml", "i", "i"]


@pytest.mark.parametrize("format", FORMATS[:4])
def test_real_records_read_back_unchanged(data, tmp_path, format):
    for name in ("proteins/ecoli.dat.gz", "literature/cohen_Estrogens.jsonl.gz"):
        records = convert(data / name)
        convert_to(records, tmp_path / "out", format=format)
        assert_frame_equal(convert(tmp_path / "out"), records)
