"""Excel workbooks: read as tab-separated text, written so that text stays text."""

import io
import logging
import string
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import reduce
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

import polars as pl

from biocurate.errors import DataError

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, xls
MAX_UNPACKED_BYTES = 2**30
MAX_SPANNED_CELLS = 50_000_000
MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_log = logging.getLogger(__name__)
_ANOTHER_FORMAT = "write Parquet, JSONL or TSV instead"


def workbook_text(data: bytes, file: str) -> bytes:
    """The first sheet that holds more than notes, row for row."""
    import fastexcel

    try:
        if data.startswith(b"PK"):
            _check_archive(data, file)
        book = fastexcel.read_excel(data)
        sheets = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names
        )
        filled = [sheet for sheet in sheets if sheet.height and sheet.width and sheet.visible == "visible"]
        if not filled:
            raise DataError("the workbook is empty", file)
        tables = (sheet for sheet in filled if not _is_notes(sheet.to_polars()))
        chosen = next(tables, filled[0])
        cells = chosen.to_polars()
    except DataError:
        raise
    except Exception as error:  # zipfile and calamine each have several kinds
        cause = str(error).partition("\n")[0]
        raise DataError(f"not a readable workbook ({cause}); save it again as xlsx or CSV", file) from None
    if len(filled) > 1:
        _log.warning("%s: read only %r of its %d sheets", file, chosen.name, len(filled))
    return cells.write_csv(separator="\t", include_header=False).encode()


def _is_notes(cells: pl.DataFrame) -> bool:
    """Whether a sheet is a few lines of prose, as on a cover."""
    prose = cells.to_series().drop_nulls().str.contains(r"^\D* \D* ")
    return cells.width == 1 and cells.height < 50 and 2 * prose.sum() >= prose.len()


def _check_archive(data: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise DataError(
                "is a zip archive, not an xlsx workbook; unpack it and name the files in it", file
            )
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise DataError(
                f"unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB; save it as CSV", file
            )
        for member in members:
            if (
                member.filename.startswith("xl/worksheets/")
                and _span(archive.read(member)) > MAX_SPANNED_CELLS
            ):
                problem = (
                    f"a sheet spans over {MAX_SPANNED_CELLS:,} cells; delete stray values or save it as CSV"
                )
                raise DataError(problem, file)


def _span(sheet: bytes) -> int:
    """Rows times columns up to the farthest value: the reader sets memory aside for all of them."""
    places = (
        pl.Series([sheet.decode(errors="replace")]).str.extract_all(r' r="[A-Z]+[0-9]+"[^<>/]*>').explode()
    )
    places = places.str.split('"').list.get(1)
    rows = places.str.strip_chars_start(string.ascii_uppercase).cast(pl.Int64).max()
    letters = places.str.strip_chars_end(string.digits).unique().drop_nulls()
    columns = max(
        (reduce(lambda n, letter: 26 * n + letter - 64, name.encode(), 0) for name in letters), default=0
    )
    return columns * cast(int, rows or 0)


def write_workbook(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    """Write frames without nested columns as one sheet, in flat memory."""
    from xlsxwriter import Workbook

    with TemporaryDirectory(prefix="biocurate-") as folder:
        packed = io.BytesIO()
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "nan_inf_to_errors": True}
        with _plain_disk_errors(), Workbook(packed, options) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same bytes
            sheet, bold, plain = book.add_worksheet(), book.add_format({"bold": True}), book.add_format()
            sheet.freeze_panes(1, 0)

            def write_text(_: object, row: int, column: int, text: str, style: object = None) -> object:
                if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes it for its own markup
                    return sheet.write_rich_string(row, column, text[0], plain, text[1:])
                return sheet.write_string(row, column, text, style) if text else 0

            sheet.add_write_handler(str, write_text)  # never a formula or a link
            row = 0
            for frame in frames:
                _check_fit(frame, row)
                if row == 0:
                    for column, width in enumerate(_widths(frame)):
                        sheet.set_column(column, column, width)
                    sheet.write_row(0, 0, frame.columns, bold)
                    row = 1
                for values in frame.iter_rows():
                    sheet.write_row(row, 0, values)
                    row += 1
        stream.write(packed.getbuffer())


@contextmanager
def _plain_disk_errors() -> Iterator[None]:
    from xlsxwriter.exceptions import FileCreateError

    try:
        yield
    except FileCreateError as error:  # XlsxWriter's wrapper for an OSError, such as a full disk
        raise error.args[0] from None


def _widths(frame: pl.DataFrame) -> list[int]:
    longest = frame.head(200).select(pl.all().cast(pl.String).str.len_chars().max().fill_null(0))
    return [min(max(column[0], len(column.name)) + 2, 60) for column in longest]


def _check_fit(frame: pl.DataFrame, rows_before: int) -> None:
    if max(rows_before, 1) + frame.height > MAX_ROWS:
        raise DataError(f"a sheet holds at most {MAX_ROWS - 1:,} rows; {_ANOTHER_FORMAT}")
    for column in frame.select(pl.col(pl.String)):
        for index in (column.str.len_chars() > MAX_CELL_CHARACTERS).arg_true():
            raise DataError(
                f"the {column.name} of {frame[index, 0]} is longer than the {MAX_CELL_CHARACTERS:,} "
                f"characters that a cell holds; {_ANOTHER_FORMAT}"
            )
