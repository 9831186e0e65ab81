"""UniProtKB's flat file ("Text" on the website), from the 1990s' layout to today's.

Each pattern runs over whole entries and starts with a literal, such as a line code, so the lines that
nobody wants (authors, features, sequence) are skipped at the speed of a memory search.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import polars as pl

from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.columns import ITEM, as_text, distinct, first_match, remove, split
from biocurate.formats.uniprot_entries import (
    CUT_SHORT,
    EC_NUMBER,
    EVIDENCE_TAG,
    FAILED,
    FAILURE,
    TAGS,
    Entries,
    split_names,
    untangle_tags,
)
from biocurate.tables import PROTEINS

_ID_LINE = r"ID   [^ \n]+ [^\n]* AA\."
_END = "\n//"


def detect(head: bytes) -> Format | None:
    if re.match(rb"\s*" + _ID_LINE.encode(), head):
        return Format("UniProtKB flat file", PROTEINS, _parse, cut_after(_END.encode()))
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    text = as_text(block, block.data.replace(b"\r", b"") if b"\r" in block.data else None)
    pieces = text.str.split(_END).explode()
    entries = pieces.head(-1)
    whole = entries.str.contains(rf"\A\s*{_ID_LINE}[^\n]*\nAC   [A-Za-z0-9]")
    whole &= entries.str.count_matches(_ID_LINE) == 1
    if not whole.all() or pieces[-1].strip():
        raise _fault(block, [*whole, False].index(False))
    return _FlatEntries(entries).frame(columns)


def _fault(block: Block, entry: int) -> Exception:
    piece, *later = block.data.split(_END.encode())[entry:]
    start = len(block.data) - sum(len(_END) + len(text) for text in later) - len(piece.lstrip())
    if FAILURE in piece:
        return block.error(FAILED, block.data.index(FAILURE, start))
    if not piece.lstrip().startswith(b"ID   "):
        return block.error(f"expected an ID line, found {piece.lstrip()[:40]!r}; download it again", start)
    if not later:
        return block.error(CUT_SHORT, start)
    return block.error("this entry has no AC line or no closing //; download the file again", start)


def _unwrap(text: pl.Expr, indent: str) -> pl.Expr:
    """Join wrapped lines. They break at a blank or after a hyphen, which in "N- and C-" is both."""
    text = text.str.replace_all(f"-\n{indent}(and|or|to) ", "- ${1} ")
    return text.str.replace_all(f"-\n{indent}", "-").str.replace_all(f"\n{indent}", " ")


class _FlatEntries(Entries):
    def __init__(self, entries: pl.Series) -> None:
        self._entries = entries
        self.height = len(entries)

    def _lines(self, code: str) -> pl.Series:
        return first_match(self._entries, rf"\n{code}   [^\n]*(?:\n{code}   [^\n]*)*")

    def _paragraph(self, code: str) -> pl.Series:
        text = _unwrap(pl.lit(self._lines(code)), f"{code}   ").str.strip_chars().str.strip_suffix(".")
        return pl.select(text).to_series()

    @cached_property
    def _id_line(self) -> pl.Series:
        return self._entries.str.extract(_ID_LINE, 0)

    @cached_property
    def _description(self) -> pl.Series:
        return self._lines("DE")

    @cached_property
    def accessions(self) -> pl.Series:
        return split(self._paragraph("AC"), ";")

    @property
    def entry_name(self) -> pl.Series:
        return self._id_line.str.slice(5).str.replace(" .*", "")

    @property
    def reviewed(self) -> pl.Series:
        return self._id_line.str.contains(" (?:Reviewed|STANDARD);")

    @property
    def fragment(self) -> pl.Series:
        return self._description.str.contains(r"Flags:[^\n]*Fragment|\((?i:Fragments?)\)")

    @cached_property
    def names(self) -> pl.Series:
        named = self._description.str.extract_all(r"(?:Full|Short)=[^\n]*")
        named = remove(named, r"^[A-Za-z]*=| \{ECO:[^}]*\}|;$")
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
        return self._entries.str.extract(r"\nOX   NCBI_TaxID=([0-9]+)")

    @property
    def lineage(self) -> pl.Series:
        return split(self._paragraph("OC"), ";")

    @property
    def pmids(self) -> pl.Series:
        return self._cited("")

    @property
    def large_scale_pmids(self) -> pl.Series:
        return self._cited(r"\[LARGE(?: |\nRP   )SCALE[^\n]*(?:\nR[PC]   [^\n]*)*")

    def _cited(self, after: str) -> pl.Series:
        found = self._entries.str.extract_all(rf"{after}\nRX   [^\n]*?PubMed=[0-9]+")
        return distinct(found.list.eval(ITEM.str.split("=").list.last()))

    @property
    def titles(self) -> pl.Series:
        titles = self._entries.str.extract_all(r'\nRT   "[^\n]*(?:\nRT   [^\n]*)*')
        return titles.list.eval(_unwrap(ITEM, "RT   ").str.strip_prefix(' "').str.strip_suffix('";'))

    def comments(self, topics: Collection[str]) -> pl.Series:
        pattern = rf"\nCC   -!- (?:{'|'.join(topics)}):[^\n]*(?:\nCC    [^\n]*)*"
        text = ITEM.str.replace("^[^:]*:", "")
        return self._entries.str.extract_all(pattern).list.eval(_unwrap(text, "CC +").str.strip_chars())

    def references(self, databases: Collection[str]) -> pl.Series:
        fields = (f"{name}; {'[^;]*; ' * (name == 'EMBL')}[^;]*" for name in databases)
        found = self._entries.str.extract_all(rf"\nDR   (?:{'|'.join(fields)})")
        return found.list.eval(ITEM.str.split("; ").list.last())

    def annotations(self, kind: str) -> pl.Series:
        if kind == "pathway":
            return untangle_tags(self.comments(["PATHWAY"]))
        if kind == "keyword":
            return untangle_tags(split(self._paragraph("KW"), ";"))
        if kind == "ec":
            numbers = self._description.str.extract_all(rf"EC(?:=| |\nDE   ){EC_NUMBER}(?: \{{[^}}]*\}})?")
            return untangle_tags(remove(numbers, "^EC[^0-9]*"))
        fields = ITEM.str.split("; ")
        tag = fields.list.last().str.replace(r"\.(?: \[.*)?$", "").str.replace(":", "|", literal=True)
        terms = self._entries.str.extract_all(r"\nDR   GO; [^\n]*")
        return terms.list.eval(fields.list.get(1) + TAGS + tag)
