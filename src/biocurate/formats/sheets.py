"""Text and tables as people save them: any usual encoding, separator, quoting and preamble, or a workbook."""

import io
import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO

import polars as pl

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.blocks import FAILED, FAILURE, HEAD_BYTES, Block, read_blocks
from biocurate.formats.streams import open_bytes, resume
from biocurate.formats.workbooks import WORKBOOK_MAGIC, workbook_text

_log = logging.getLogger(__name__)

LINE, CELLS = "#line", "#cells"  # added to every row: where it starts, and how many cells it has
MAX_TITLE_ROWS = 50
# What a spreadsheet would run as a formula. In CSV it is written behind an apostrophe.
FORMULA = r"'*[=+\-@\t\r]"

_SEPARATORS = "\t,;"
# A line that starts with an id, or is JSON, is no header, whatever words it has.
_DATA_LINE = re.compile(r'[^\t,;]*(?:[0-9]{4}|[A-Z][0-9][A-Z0-9]{3}[0-9]|\{\s*")')
# What a server adds to a download that fails: UniProt's sentence, NCBI's object, or a web page.
_FAILED_END = re.compile(
    rb'(?m)^(?:%b|\{ ?"error" ?:)[^\n]*\s*\Z|^(?i:<!doctype html|<html)(?=(?s:.*)(?i:</html>)\s*\Z)' % FAILURE
)
_TAIL_BYTES = 2**14
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_ESCAPES = {"\n": "\0n", "\r": "\0r", "\t": "\0t", ",": "\0c", ";": "\0s"}


def decode(data: bytes, file: str = "the input") -> str:
    """The text of a file that a person saved."""
    from charset_normalizer import from_bytes  # slow to import, and XML and flat files never need it

    # One sampled character leaves it to validity: the first of the encodings that fits every byte.
    # Left to its statistics, the library takes one short UTF-8 table in eight for Windows-1252.
    encodings = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(data, 1, 1, 100, cp_isolation=encodings, preemptive_behaviour=False).best()
    if found is None:
        raise DataError("not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", file)
    if found.encoding == "cp1252" and (word := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", str(found))):
        advice = "if that is misspelt, save the file as UTF-8"
        _log.warning("%s is not UTF-8, so is read as Windows-1252, as in %r; %s", file, word[0], advice)
    return str(found)


def block_text(block: Block) -> str:
    text = decode(block.data, block.file)
    if "\0" in text:
        raise block.error("has zero bytes, so it is damaged or not text", block.data.find(b"\0"))
    if block.last and (failed := _FAILED_END.search(block.data, max(0, len(block.data) - _TAIL_BYTES))):
        raise block.error(FAILED, failed.start())
    return text


@contextmanager
def open_text(path: PathLike) -> Iterator[BinaryIO]:
    """`open_bytes` without a BOM, with UTF-16 as UTF-8, lone CRs as LFs, and a workbook as TSV."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
        binary = b"\0" in head
        if head.startswith(WORKBOOK_MAGIC + _UTF16_MARKS) or (
            b"\r" in head and b"\n" not in head and not binary
        ):
            (whole,) = read_blocks(stream, head, str(path), None)
            if head.startswith(WORKBOOK_MAGIC):
                yield io.BytesIO(workbook_text(whole.data, str(path)))
            else:
                text = block_text(whole)
                yield io.BytesIO((text if "\n" in text else text.replace("\r", "\n")).encode())
        else:
            yield resume(head, stream)


def read_text(path: PathLike) -> str:
    """The whole of a small file that a person saved."""
    with open_text(path) as stream:
        (whole,) = read_blocks(stream, b"", str(path), None)
    return block_text(whole)


def header_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@cache
def _quoted_cell(separator: str, unfinished: bool = False) -> str:
    """A quote opens a cell only if one closes it. Any other is text, as in UniProt's unquoted TSV."""
    close = rf'"(?![^{separator}\r\n])'
    return rf'"(?<![^{separator}\n]")([^"]*+(?:""[^"]*+)*+)' + (rf"(?:{close}|\Z)" if unfinished else close)


def split_rows(text: str, separator: str) -> pl.DataFrame:
    """A row for each record: its `cells`, still escaped, and the LINE that it starts on, from 0."""

    def escape(cell: re.Match[str]) -> str:
        inner = cell[1].replace('""', '"').replace(separator, _ESCAPES[separator]).replace("\n", "\0n")
        return "\0q" + inner.replace("\r", "\0r") if inner.startswith('"') else inner.replace("\r", "\0r")

    breaks = pl.repeat(1, pl.len(), dtype=pl.Int64)
    if '"' in text:
        text = re.sub(_quoted_cell(separator), escape, text)
        breaks += pl.col("row").str.count_matches("\0n", literal=True)
    lines = pl.Series("row", [text]).str.split("\n").explode()
    return lines.to_frame().select(
        (breaks.cum_sum() - breaks).alias(LINE),
        "row",
        cells=pl.col("row").str.strip_suffix("\r").str.split(separator),
    )


def unescape(cell: pl.Expr) -> pl.Expr:
    return cell.str.replace_many([*_ESCAPES.values(), "\0q"], [*_ESCAPES, ""])


@dataclass(frozen=True)
class Layout:
    """Where a table's header is, and how its cells are separated."""

    separator: str
    names: tuple[str, ...]
    header_line: int  # counted from 0
    crlf: bool  # if so, the line breaks in cells have been converted too

    @property
    def keys(self) -> list[str]:
        return [header_key(name) for name in self.names]

    def cut(self, data: bytes) -> int:
        """A `Format.cut`: the end of the last line break that is outside quotes."""
        end = data.rfind(b"\n") + 1
        if b'"' in data:
            cells = re.finditer(_quoted_cell(self.separator, unfinished=True).encode(), data)
            for start, stop in reversed([cell.span() for cell in cells]):
                if stop < end:
                    break
                end = min(end, data.rfind(b"\n", 0, start) + 1)
        return end

    def rows(self, block: Block, keys: Iterable[str] | None = None, *, strip: bool = True) -> pl.DataFrame:
        """The block's rows, as strings under `keys` (default: all), with LINE and CELLS."""
        text = block_text(block)
        rows = (
            split_rows(text.replace("\r\n", "\n") if self.crlf else text, self.separator)
            .with_columns(pl.col(LINE) + block.first_line, pl.col("cells").list.len().alias(CELLS))
            .filter(pl.col(LINE) > self.header_line + 1, pl.col("row").str.contains(r"[^\s,;]"))
            # Files joined end to end repeat the header; text copied from Markdown ends with a fence.
            .filter(pl.col("row") != self.separator.join(self.names), pl.col("row") != "```")
        )
        self._check(rows, block, ends_in_row=not text.endswith("\n"))

        def column(key: str) -> pl.Expr:
            cell = pl.col("cells").list.get(own.index(key), null_on_oob=True).fill_null("")
            cell = unescape(cell) if '"' in text else cell
            if self.separator != "\t":
                cell = pl.when(cell.str.contains(f"^'{FORMULA}")).then(cell.str.slice(1)).otherwise(cell)
            return (cell.str.strip_chars() if strip else cell).alias(key)

        own = self.keys
        wanted = dict.fromkeys(key for key in (own if keys is None else keys) if key and key in own)
        if keys is not None:
            self._refuse_namesakes(rows, wanted, block)
        return rows.select(*map(column, wanted), LINE, CELLS)

    def _refuse_namesakes(self, rows: pl.DataFrame, wanted: Collection[str], block: Block) -> None:
        """Of columns under one name the first is read, so the others must add nothing."""
        keys = self.keys
        for place, key in enumerate(keys):
            if key in wanted and (first := keys.index(key)) < place:
                one, other = (pl.col("cells").list.get(at, null_on_oob=True) for at in (first, place))
                for line in rows.filter(other != one, other.str.strip_chars() != "")[LINE]:
                    problem = f"two columns are named {self.names[place]!r}, and differ here; rename one"
                    raise DataError(problem, block.file, line)

    def _check(self, rows: pl.DataFrame, block: Block, ends_in_row: bool) -> None:
        width = len(self.names)
        extra = pl.col("cells").list.slice(width).list.join("").str.strip_chars() != ""
        for line, cells in rows.filter(pl.col(CELLS) > width).filter(extra).select(LINE, CELLS).iter_rows():
            problem = f"{cells} cells under a header of {width}; quote cells that contain {self.separator!r}"
            raise DataError(problem, block.file, line)
        if not block.last or rows.is_empty():
            return
        last = rows.row(-1, named=True)
        # Programs fill every row, so a lone short one without a line break is where a download stopped.
        lone_short = last[CELLS] < width and rows.height > 1 and (rows[CELLS] < width).sum() == 1
        open_quote = self.separator != "\t" and any(re.fullmatch('"[^"]*', cell) for cell in last["cells"])
        if open_quote or (ends_in_row and lone_short):
            raise DataError("the file ends in the middle of a row; export it again", block.file, last[LINE])


def find_layout(head: bytes, headers: Collection[str]) -> Layout | None:
    """The layout of the table whose header has one of the keys `headers`, if the text starts with one."""

    def count_known(names: list[str]) -> int:
        return len({key for name in names if len(name) < 80 and (key := header_key(name)) in headers})

    text = head.decode(errors="replace")
    best, best_rank = None, (0, False)
    for number, line in enumerate(text.split("\n", MAX_TITLE_ROWS + 1)[: MAX_TITLE_ROWS + 1]):
        names, separator = max(
            ((_header_cells(line, separator), separator) for separator in _SEPARATORS),
            key=lambda split: (count_known(split[0]), len(split[0])),
        )
        # A title row can hold a column's name too, but the header has more of them.
        rank = (count_known(names), sum(map(bool, names)) > 1)
        if rank[0] and rank > best_rank and not _DATA_LINE.match(line):
            best, best_rank = Layout(separator, tuple(names), number, line.endswith("\r")), rank
            if rank >= (min(2, len(headers)), True):
                break
    return best


def _header_cells(line: str, separator: str) -> list[str]:
    cells = re.findall(rf'(?:^|{separator})(?:"((?:[^"]|"")*+)"|([^{separator}]*))', line.rstrip("\r"))
    return [(quoted or plain).strip() for quoted, plain in cells]


def read_sheet(path: PathLike, headers: Collection[str]) -> pl.DataFrame:
    """A small table as strings, under the keys of its header: the row that has one of `headers`."""
    data = read_text(path).encode()
    if not data.strip():
        raise DataError("the file is empty", str(path))
    layout = find_layout(data[:HEAD_BYTES], {header_key(name) for name in headers})
    if layout is None:
        raise DataError(f"no header row; expected a column named {', '.join(sorted(headers))}", str(path))
    return layout.rows(Block(data, str(path))).drop(CELLS)
