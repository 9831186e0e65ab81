import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from biocurate.errors import DataError
from biocurate.formats.blocks import read_blocks
from biocurate.formats.reading import read
from biocurate.formats.sheets import LINE, find_layout, read_sheet

ROWS = [["pmid", "title", "year"], ["11", 'Müller\'s "pump"; a, b', "2001"], ["12", "Two\nlines", "2002"]]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_workbook(*sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, [int(cell) if cell.isdigit() else cell for cell in row])
    return data.getvalue()


VARIANTS = {
    "semicolons": as_csv(ROWS, delimiter=";"),
    "sep line": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "unicode text": as_csv(ROWS, delimiter="\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": as_csv(ROWS).replace("\n", "\r\n").encode("cp1252"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "header spelling": as_csv([[" PubMed ID", "TITLE ", "Publication_Year"], *ROWS[1:]]),
    "title rows": as_csv([["Title", "", ""], ["Papers, by title"], [], *ROWS]),
    "empty rows": as_csv([ROWS[0], [], ROWS[1], ["", "", ""], ROWS[2], []]),
    "empty columns": as_csv([["", *row, ""] for row in ROWS]),
    "header again": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
    "spelled ids": as_csv(ROWS).replace("11,", "PMID: 11,").replace("12,", " 12.0 ,"),
    "full-width ids": as_csv(ROWS).replace("11,", "\uff11\uff11,"),
    "code fence": f"```\n{as_csv(ROWS)}```\n",
    "cover sheet": as_workbook([["Exported by a program"]], ROWS),
    "no last newline": as_csv(ROWS).strip(),
    "workbook": as_workbook([], [["My papers"], [], *([" ", *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_reads_alike_however_it_was_saved(saved, name):
    clean = read(saved(as_csv(ROWS)))
    assert clean["title"].to_list() == [ROWS[1][1], ROWS[2][1]]
    assert_frame_equal(read(saved(VARIANTS[name])), clean)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "workbook"])
def test_a_uniprot_table_survives_a_spreadsheet(saved, delimiter):
    rows = [
        ["Entry", "Protein names", "Organism (ID)", "InterPro"],
        ["P0A877", 'A "b", c', "83333", "IPR1;IPR2;"],
    ]
    clean = read(saved("".join("\t".join(row) + "\n" for row in rows)))
    resaved = as_workbook(rows) if delimiter == "workbook" else as_csv(rows, delimiter=delimiter)
    assert_frame_equal(read(saved(resaved)), clean)


def test_stray_quotes_in_an_unquoted_table_are_text(saved):
    titles = ['"Omics" of pumps', '"Unclosed', 'A 5" plate']
    assert (
        read(saved("id\ttitle\n" + "".join(f"a\t{title}\n" for title in titles)))["title"].to_list() == titles
    )


def test_read_sheet_gives_keys_and_lines(saved):
    sheet = read_sheet(saved('Samples\n\nGenome ID;Taxon\n"a\nb"; 562 \nc\n'), ["genome_id"])
    assert sheet.to_dict(as_series=False) == {"genomeid": ["a\nb", "c"], "taxon": ["562", ""], LINE: [4, 6]}
    with pytest.raises(DataError, match="expected a column named genome"):
        read_sheet(saved("a,b\n1,2\n"), ["genome"])


def test_other_sheets_are_not_passed_over_in_silence(cli, saved):
    outcome = cli("convert", saved(as_workbook(ROWS, [["notes"]])))
    assert "only 'Sheet1' of its 2 sheets" in outcome.err


def test_a_stray_value_in_a_far_corner_is_refused_before_memory_runs_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "title")
        sheet.write("XFD1048576", "x")
    with pytest.raises(DataError, match="stray values"):
        read(tmp_path / "a.xlsx")


CELLS = st.text('a"\n,;\t é', max_size=5)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t"), st.integers(1, 40))
def test_rows_equal_those_of_the_csv_module_in_any_blocks(pairs, delimiter, size):
    rows = [(left, "x", right) for left, right in pairs]
    data = as_csv([("a", "b", "c"), *rows], delimiter=delimiter).encode()
    layout = find_layout(data, {"a"})
    blocks = read_blocks(io.BytesIO(data), b"", "file", layout.cut, size)
    assert [row[:3] for block in blocks for row in layout.rows(block, strip=False).rows()] == rows
