"""The two tables that everything above the file formats works on: proteins and papers.

Text and list cells are never null: what a format does not carry is "" or [].
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

_TEXT = pl.String()
_LIST = pl.List(pl.String)
_FLAG = pl.Boolean()
# One item per annotation and evidence tag; an untagged annotation has none.
EVIDENCE = pl.List(pl.Struct({"kind": _TEXT, "annotation": _TEXT, "code": _TEXT, "source": _TEXT}))

# The column that holds each kind of annotation.
ANNOTATION_COLUMNS = {"pathway": "pathways", "ec": "ec", "keyword": "keywords", "go": "go"}


@dataclass(frozen=True, eq=False)
class Table:
    """A schema, and the columns in which null means "not known"."""

    name: str
    schema: Mapping[str, pl.DataType]
    nullable: frozenset[str]

    def conform(self, frame: pl.DataFrame, columns: Iterable[str] | None = None) -> pl.DataFrame:
        """Return exactly `columns` (default: all) in this table's types, blank where `frame` has none."""
        names = list(self.schema if columns is None else columns)
        if frame.is_empty():
            return self.empty(names)
        return frame.with_columns(self._column(name, name in frame.schema) for name in names).select(names)

    def empty(self, columns: Iterable[str] | None = None) -> pl.DataFrame:
        names = self.schema if columns is None else columns
        return pl.DataFrame(schema={name: self.schema[name] for name in names})

    def _column(self, name: str, present: bool) -> pl.Expr:
        dtype = self.schema[name]
        value: object = "" if dtype == _TEXT else False if dtype == _FLAG else []
        blank = pl.lit(None if name in self.nullable else value, dtype=dtype)
        return (pl.col(name).cast(dtype).fill_null(blank) if present else blank).alias(name)

    def __reduce__(self) -> str:
        return self.name.upper()  # pickled by name, so `is` still holds on a cluster's workers


PROTEINS = Table(
    "proteins",
    {
        "id": _TEXT,
        "name": _TEXT,  # the recommended name or product
        "entry_name": _TEXT,
        "reviewed": _FLAG,
        "fragment": _FLAG,
        "deleted": _FLAG,  # UniProt's stub for a withdrawn or merged accession
        "taxon_id": _TEXT,
        "organism": _TEXT,
        "secondary_ids": _LIST,
        "genes": _LIST,
        "lineage": _LIST,  # names, root first
        "lineage_ids": _LIST,
        "interpro": _LIST,
        "signatures": _LIST,  # member databases' accessions, spelled as UniProt does
        "pathways": _LIST,
        "ec": _LIST,
        "keywords": _LIST,  # names
        "go": _LIST,  # ids
        "evidence": EVIDENCE,
        "pmids": _LIST,
        "large_scale_pmids": _LIST,  # those of `pmids` that are genome- or proteome-wide studies
        "xrefs": _LIST,  # RefSeq and GenBank protein ids, without versions
        "tcdb": _LIST,  # TC numbers: gives the answer away, so never a feature
        "function": _TEXT,
        "location": _TEXT,
        "family": _TEXT,
        "other_text": _TEXT,  # other names, other comments and the titles of references
        "word_counts": _TEXT,  # an SVMlight line's "feature:count" pairs
        "analyses": _LIST,  # the InterProScan analyses that matched, by their InterProScan 5 names
        "origin": _TEXT,  # uniprot, interproscan, unifire, prokka, bakta, eggnog or svmlight
        "source": _TEXT,  # the genome or file that the record was first read from
        "label": _TEXT,
        "split": _TEXT,
    },
    nullable=frozenset({"reviewed", "taxon_id"}),
)

PAPERS = Table(
    "papers",
    {
        "id": _TEXT,  # a bare PMID if the paper has one
        "title": _TEXT,
        "abstract": _TEXT,
        "journal": _TEXT,
        "journal_abbreviation": _TEXT,
        "year": pl.Int32(),
        "pmid": _TEXT,
        "pmcid": _TEXT,
        "doi": _TEXT,
        "version": pl.Int32(),
        "deleted": _FLAG,
        "retracted": _FLAG,
        "authors": _LIST,
        "mesh": _LIST,  # descriptor names
        "chemicals": _LIST,
        "keywords": _LIST,
        "publication_types": _LIST,
        "source": _TEXT,
        "label": _TEXT,
        "split": _TEXT,
    },
    nullable=frozenset({"year", "version"}),
)
