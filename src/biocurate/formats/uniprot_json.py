"""UniProtKB's REST JSON: search pages, streams, single entries and the results of ID mapping."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from biocurate.formats.blocks import Block, Format
from biocurate.formats.json_stream import Record, stream_format
from biocurate.formats.uniprot_entries import TAGS, Entries

# An entry; or a page without any, or the body of an error, which reading then reports.
_START = (
    rb'\s*(?:[{[].*?"primaryAccession"|\{\s*"results"\s*:\s*\[\s*\]|\{\s*"url"\s*:\s*"[^"]*",\s*"messages")'
)


def detect(head: bytes) -> Format | None:
    return stream_format("UniProtKB JSON", head, _read) if re.match(_START, head, re.DOTALL) else None


def _read(records: list[Record], block: Block, columns: Sequence[str]) -> pl.DataFrame:
    return _JsonEntries([record.get("to", record) for record in records]).frame(columns, block)


def _at(value: Any, *path: str) -> Iterator[Any]:
    """Everything at a path of keys, passing through lists."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, *path)
    elif value is not None:
        yield from _at(value.get(path[0]), *path[1:]) if path else [value]


def _tagged(item: Record, key: str = "value") -> str:
    def tag(evidence: Record) -> str:
        source = ":".join(filter(None, [evidence.get("source"), evidence.get("id")]))
        return f"{evidence['evidenceCode']}|{source.removeprefix('Reference:')}"

    return f"{item[key]}{TAGS}{', '.join(map(tag, item.get('evidences', ())))}"


def _name_groups(entry: Record) -> Iterator[Record]:
    for protein in _at(entry, "proteinDescription"):
        for part in (protein, *_at(protein, "includes"), *_at(protein, "contains")):
            for kind in ("recommendedName", "submissionNames", "alternativeNames"):
                yield from _at(part, kind)


def _comments(entry: Record, topics: Collection[str]) -> Iterator[Record]:
    return (comment for comment in entry.get("comments", ()) if comment["commentType"] in topics)


def _prose(comment: Record) -> str:
    places = [
        "; ".join(
            name for part in ("location", "topology", "orientation") for name in _at(place, part, "value")
        )
        for place in comment.get("subcellularLocations", ())
    ]
    texts = [*_at(comment, "texts", "value"), *_at(comment, "note", "texts", "value")]
    return ". ".join(text.removesuffix(".") for text in [*places, *_at(comment, "reaction", "name"), *texts])


def _references(entry: Record, databases: Collection[str]) -> Iterator[Record]:
    return (item for item in entry.get("uniProtKBCrossReferences", ()) if item["database"] in databases)


def _property(reference: Record, key: str) -> str:
    return next((item["value"] for item in reference.get("properties", ()) if item["key"] == key), "")


def _pmids(references: Iterable[Record]) -> Iterable[str]:
    cited = _at(list(references), "citation", "citationCrossReferences")
    return dict.fromkeys(item["id"] for item in cited if item["database"] == "PubMed")


class _JsonEntries(Entries):
    def __init__(self, entries: list[Record]) -> None:
        self._entries = entries
        self.height = len(entries)

    def _lists(self, items: Callable[[Record], Iterable[str]]) -> pl.Series:
        # Polars builds a column of lists slowly, and splits text fast.
        joined = pl.Series(["\0".join(["", *items(entry)]) for entry in self._entries], dtype=pl.String)
        return joined.str.split("\0").list.slice(1)

    def _text(self, *path: str) -> pl.Series:
        return pl.Series(
            [next(map(str, _at(entry, *path)), None) for entry in self._entries], dtype=pl.String
        )

    @cached_property
    def accessions(self) -> pl.Series:
        return self._lists(lambda entry: [entry["primaryAccession"], *_at(entry, "secondaryAccessions")])

    @property
    def entry_name(self) -> pl.Series:
        return self._text("uniProtkbId")

    @property
    def reviewed(self) -> pl.Series:
        return self._text("entryType").replace("Inactive", None).str.contains("Swiss-Prot", literal=True)

    @property
    def deleted(self) -> pl.Series:
        return self._text("inactiveReason").is_not_null() | (self._text("entryType") == "Inactive")

    @property
    def fragment(self) -> pl.Series:
        return self._text("proteinDescription", "flag").str.contains("Fragment", literal=True)

    @cached_property
    def names(self) -> pl.Series:
        kinds = ("fullName", "shortNames")
        return self._lists(
            lambda entry: (
                name for group in _name_groups(entry) for kind in kinds for name in _at(group, kind, "value")
            )
        )

    @property
    def genes(self) -> pl.Series:
        kinds = ("geneName", "synonyms", "orderedLocusNames", "orfNames")
        return self._lists(
            lambda entry: (
                name for gene in _at(entry, "genes") for kind in kinds for name in _at(gene, kind, "value")
            )
        )

    @property
    def organism(self) -> pl.Series:
        others = self._lists(
            lambda entry: (
                f" ({name})" for kind in ("commonName", "synonyms") for name in _at(entry, "organism", kind)
            )
        )
        return self._text("organism", "scientificName") + others.list.join("")

    @property
    def taxon_id(self) -> pl.Series:
        return self._text("organism", "taxonId")

    @property
    def lineage(self) -> pl.Series:
        return self._lists(lambda entry: _at(entry, "organism", "lineage"))

    @property
    def pmids(self) -> pl.Series:
        return self._lists(lambda entry: _pmids(_at(entry, "references")))

    @property
    def large_scale_pmids(self) -> pl.Series:
        def is_large(reference: Record) -> bool:
            return any("[LARGE SCALE" in scope for scope in _at(reference, "referencePositions"))

        return self._lists(lambda entry: _pmids(filter(is_large, _at(entry, "references"))))

    @property
    def titles(self) -> pl.Series:
        return self._lists(lambda entry: _at(entry, "references", "citation", "title"))

    def comments(self, topics: Collection[str]) -> pl.Series:
        return self._lists(lambda entry: map(_prose, _comments(entry, topics)))

    def references(self, databases: Collection[str]) -> pl.Series:
        def id_of(reference: Record) -> Any:
            return _property(reference, "ProteinId") if reference["database"] == "EMBL" else reference["id"]

        return self._lists(lambda entry: map(id_of, _references(entry, databases)))

    def annotations(self, kind: str) -> pl.Series:
        def items(entry: Record) -> Iterable[str]:
            if kind == "pathway":
                return map(_tagged, _at(list(_comments(entry, ["PATHWAY"])), "texts"))
            if kind == "ec":
                return map(_tagged, _at(list(_name_groups(entry)), "ecNumbers"))
            if kind == "keyword":
                return (_tagged(keyword, "name") for keyword in _at(entry, "keywords"))
            return (
                term["id"] + TAGS + _property(term, "GoEvidenceType").replace(":", "|", 1)
                for term in _references(entry, ["GO"])
            )

        return self._lists(items)
