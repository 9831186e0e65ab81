"""UniProtKB's flat file ("Text" on the website), from the 1990s' layout to today's.

Lines are first indexed by their two-letter code. Those that nobody wants (authors, features, sequence)
are never looked at again, and each pattern runs only over the lines that it is about.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate.errors import DataError
from biocurate.formats.blocks import FAILED, FAILURE, WINDOW_BYTES, Block, Format, cut_after
from biocurate.formats.columns import ITEM, Offsets, as_text, distinct, nest, remove, slices, split
from biocurate.formats.uniprot_entries import (
    EC_NUMBER,
    EVIDENCE_TAG,
    TAGS,
    Entries,
    split_names,
    untangle_tags,
)
from biocurate.tables import PROTEINS

MAX_LINES = 10_000_000  # in a block; real ones have under a million
_TEXT = pl.col("text")
_CODES = ("ID", "AC", "DE", "GN", "OS", "OC", "OX", "RP", "RX", "RT", "CC", "DR", "KW")
# By its first two bytes: a code, or a blank. "**" marks curators' own notes.
_IS_LINE_START = np.zeros((256, 256), dtype=bool)
_IS_LINE_START[ord("A") : ord("Z") + 1, ord("A") : ord("Z") + 1] = True
_IS_LINE_START[list(b" \t\r\n/*;")] = True


def detect(head: bytes) -> Format | None:
    if re.match(rb"\s*ID   \S(?!.* BP\.)", head):  # EMBL's nucleotide entries look the same, but for that
        return Format("UniProtKB flat file", PROTEINS, _parse, cut_after(b"\n//"), block_scale=3)
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    return _FlatEntries(_Runs(block)).frame(columns, block)


class _Runs:
    """A block's runs of lines with one code. Each comment, ID line and "//" starts a run of its own."""

    def __init__(self, block: Block) -> None:
        data = np.frombuffer(block.data or b"\n", np.uint8)
        starts = _line_starts(data, block)
        codes = data.take(starts, mode="clip").astype(np.uint16) << 8 | data.take(starts + 1, mode="clip")
        is_new = (codes != np.roll(codes, 1)) | (codes == _number("ID")) | (codes == _number("//"))
        is_new |= (codes == _number("CC")) & (data.take(starts + 5, mode="clip") == ord("-"))
        is_padded = np.isin(data.take(starts[1:] - 2, mode="clip"), list(b" \r")).any()
        runs = np.flatnonzero(is_new & (starts < len(block.data)))
        starts, codes = starts[runs], codes[runs]
        _check(block, starts, codes)

        places = [np.flatnonzero(codes == _number(code)) for code in _CODES]
        firsts, wanted = places[0], np.concatenate(places)
        ends = np.append(starts[1:] - 1, len(block.data))
        found = pl.DataFrame(
            {
                "row": (firsts.searchsorted(wanted, "right") - 1).astype(np.uint32),
                "place": wanted,
                "text": slices(as_text(block), starts[wanted], ends[wanted]),
            }
        )
        if is_padded:
            found = found.with_columns(_TEXT.str.replace_all(r"(?m)[ \r]+$", ""))
        bounds = pairwise(accumulate(map(len, places), initial=0))
        self._found = {code: found[start:stop] for code, (start, stop) in zip(_CODES, bounds, strict=True)}
        self.entries = len(firsts)

    def each(self, code: str) -> pl.DataFrame:
        """The `text` of every run with this code, its entry's `row`, and its `place` among all runs."""
        return self._found[code]

    def section(self, code: str) -> pl.Series:
        """Each entry's lines with this code, or ""."""
        runs = self.each(code)
        if np.array_equal(runs["row"], np.arange(self.entries)):
            return runs["text"]
        return nest(runs, _TEXT, self.entries).list.join("\n")


def _line_starts(data: NDArray[np.uint8], block: Block) -> Offsets:
    starts, count = [np.zeros(1, np.int64)], 0
    for at in range(0, len(data), WINDOW_BYTES):
        starts.append(np.flatnonzero(data[at : at + WINDOW_BYTES] == ord("\n")) + (at + 1))
        if (count := count + len(starts[-1])) > MAX_LINES:
            raise block.error("has millions of lines that belong to no whole entry, so it is damaged", 0)
    return np.concatenate(starts)


def _check(block: Block, starts: Offsets, codes: NDArray[np.integer]) -> None:
    """Each entry must go ID, AC, "//", with nothing foreign in it or between it and the next."""
    order = [_number(code) for code in ("ID", "AC", "//")]
    marks = np.flatnonzero((codes == order[0]) | (codes == order[1]) | (codes == order[2]))
    astray = np.flatnonzero(codes[marks] != np.resize(order, len(marks)))
    whole_entries = (astray[0] if len(astray) else len(marks)) // 3
    offsets = starts[marks[: 3 * whole_entries]]
    gaps = np.column_stack([np.append(0, offsets[2::3] + 2), np.append(offsets[::3], len(block.data))])
    for start, end in gaps.tolist():
        if text := block.data[start:end].lstrip():
            raise _fault(block, text, end - len(text))
    for start in starts[~_IS_LINE_START.take(codes)][:1].tolist():
        found = block.data[start : start + 40].decode(errors="replace").splitlines()[0]
        raise block.error(f"expected a line of an entry, found {found!r}; download the file again", start)


def _number(code: str) -> int:
    return int.from_bytes(code.encode())


def _fault(block: Block, text: bytes, offset: int) -> DataError:
    if FAILURE in text:
        return block.error(FAILED, offset + text.index(FAILURE))
    if not text.startswith(b"ID"):
        problem = f"expected an ID line, found {text[:40].decode(errors='replace')!r}"
    elif b"\n//" in text:
        problem = "the entry that starts here has no AC line, or is cut short"
    else:
        problem = "the last entry is cut short: it has no closing //"
    return block.error(f"{problem}; download the file again", offset)


def _unwrap(text: pl.Expr, code: str) -> pl.Expr:
    """Join wrapped lines. They break at a blank or after a hyphen, which in "N- and C-" is both."""
    joins: dict[str, str] = {}
    for indent in (9, 7, 0) if code == "CC" else (3,):
        wrap = f"\n{code}{' ' * indent}"
        joins |= {f"-{wrap}{word} ": f"- {word} " for word in ("and", "or", "to")}
        joins |= {f"-{wrap}": "-", wrap: " "}
    return text.str.replace_many(joins, leftmost=True)


class _FlatEntries(Entries):
    def __init__(self, runs: _Runs) -> None:
        self._runs = runs
        self.height = runs.entries

    def _paragraph(self, code: str) -> pl.Series:
        text = _unwrap(pl.lit(self._runs.section(code)).str.strip_prefix(code), code)
        return pl.select(text.str.strip_chars().str.strip_suffix(".")).to_series()

    @cached_property
    def _id_line(self) -> pl.Series:
        return self._runs.section("ID")

    @cached_property
    def _description(self) -> pl.Series:
        return self._runs.section("DE")

    @cached_property
    def _references(self) -> pl.Series:
        return self._runs.section("DR")

    @cached_property
    def _comments(self) -> pl.DataFrame:
        parts = _TEXT.str.splitn(":", 2).struct.rename_fields(["topic", "text"])
        return self._runs.each("CC").select("row", parts.struct.unnest())

    @cached_property
    def _citations(self) -> pl.DataFrame:
        pmid = _TEXT.str.extract("PubMed=[0-9]+", 0).str.strip_prefix("PubMed=")
        uses = self._runs.each("RP").select("place", large=_TEXT.str.contains("LARGE(?: |\nRP   )SCALE"))
        return self._runs.each("RX").with_columns(pmid).drop_nulls().join_asof(uses, on="place")

    @cached_property
    def accessions(self) -> pl.Series:
        return self._runs.section("AC").str.extract_all(r" [^ ;\n]+").list.eval(ITEM.str.strip_prefix(" "))

    @property
    def entry_name(self) -> pl.Series:
        return self._id_line.str.extract(r"^ID +(\S+)")

    @property
    def reviewed(self) -> pl.Series:
        return self._id_line.str.contains(" (?:Reviewed|STANDARD);")

    @property
    def fragment(self) -> pl.Series:
        return self._description.str.contains(r"Flags:[^\n]*Fragment|\((?i:Fragments?)\)")

    @cached_property
    def names(self) -> pl.Series:
        name = ITEM.str.splitn("=", 2).struct[1].str.strip_suffix(";").str.splitn(" {ECO:", 2).struct[0]
        named = self._description.str.extract_all(r"(?:Full|Short)=[^\n]*").list.eval(name)
        before_2008 = named.list.len() == 0
        return split_names(self._paragraph("DE")).zip_with(before_2008, named) if before_2008.any() else named

    @property
    def genes(self) -> pl.Series:
        names = self._paragraph("GN").str.replace_all(rf"{EVIDENCE_TAG}|\b(?:and )?[A-Za-z]+=|;$", "")
        return split(names.str.replace_all("[,;] | OR | AND ", "\n"), "\n")

    @property
    def organism(self) -> pl.Series:
        return self._paragraph("OS")

    @property
    def taxon_id(self) -> pl.Series:
        return self._runs.section("OX").str.extract("[0-9]+", 0)

    @property
    def lineage(self) -> pl.Series:
        return split(self._paragraph("OC"), ";")

    @property
    def pmids(self) -> pl.Series:
        return distinct(nest(self._citations, _TEXT, self.height))

    @property
    def large_scale_pmids(self) -> pl.Series:
        return distinct(nest(self._citations.filter("large"), _TEXT, self.height))

    @property
    def titles(self) -> pl.Series:
        title = _unwrap(_TEXT, "RT").str.strip_prefix('RT   "').str.strip_suffix('";')
        return nest(self._runs.each("RT"), title, self.height)

    def comments(self, topics: Collection[str]) -> pl.Series:
        chosen = self._comments.filter(pl.col("topic").is_in([f"CC   -!- {topic}" for topic in topics]))
        return nest(chosen, _unwrap(_TEXT, "CC").str.strip_chars(), self.height)

    def references(self, databases: Collection[str]) -> pl.Series:
        fields = (f"{name}; {'[^;]*; ' * (name == 'EMBL')}[^;\\n]*[^;.\\n]" for name in databases)
        found = self._references.str.extract_all(f"  (?:{'|'.join(fields)})")
        return found.list.eval(ITEM.str.split(" ").list.last())

    def annotations(self, kind: str) -> pl.Series:
        if kind == "pathway":
            return untangle_tags(self.comments(["PATHWAY"]))
        if kind == "keyword":
            return untangle_tags(split(self._paragraph("KW"), ";"))
        if kind == "ec":
            numbers = self._description.str.extract_all(rf"EC(?:=| |\nDE   ){EC_NUMBER}(?: \{{[^}}]*\}})?")
            return untangle_tags(remove(numbers, "^EC[^0-9]*"))
        tag = ITEM.str.split(";").list.last().str.strip_chars(" .").str.replace(":", "|", literal=True)
        terms = self._references.str.extract_all(r"DR   GO; [^\n]*")
        return terms.list.eval(ITEM.str.slice(len("DR   GO; "), len("GO:0000000")) + TAGS + tag)
