"""What a curator hands to a project: records, lists of ids, or annotation calls."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.call_tables import read_calls
from biocurate.formats.id_lists import read_records_or_ids
from biocurate.formats.identifiers import classify
from biocurate.formats.reading import Input, Inputs, as_list, source_name
from biocurate.formats.streams import open_bytes, seekable_path
from biocurate.project import intake, listings
from biocurate.project.digest import Added
from biocurate.project.schema import Role
from biocurate.project.store import Store


@dataclass(frozen=True)
class Given:
    """One input, read whole, so that a bad file is refused before anything is added."""

    frame: pl.DataFrame
    role: Role
    source: str

    @property
    def is_ids(self) -> bool:
        return self.frame.columns == ["id", "type"]

    @property
    def is_proteins(self) -> bool:
        if self.is_ids:
            return self.frame["type"].is_in(["uniprot", "other"]).all()
        return "interpro" in self.frame.columns

    def add_to(self, store: Store) -> Counter[str]:
        if "annotation" in self.frame.columns:
            return intake.add_calls(store, self.frame, source=self.source)
        if self.is_ids:
            return intake.add_ids(store, self.frame, self.role, source=self.source)
        ids = _not_papers(store, self.frame)
        records = self.frame.filter(~pl.col("id").is_in(ids["id"].implode()))
        counts = intake.add_records(store, records, self.role, source=self.source)
        return counts + intake.add_ids(store, ids, self.role, source=self.source)


def _not_papers(store: Store, records: pl.DataFrame) -> pl.DataFrame:
    """The ids of proteins and calls that were read as papers, because `export` gives them a `title`."""
    if "title" not in records.columns:
        return classify([])
    bare = records.filter(abstract="", pmid="", doi="")["id"]
    known = [bool(store.lookup(name, "proteins") or store.lookup(name, "calls")) for name in bare]
    return classify(bare).filter((pl.col("type") == "uniprot") | pl.Series(known, dtype=pl.Boolean))


def read_all(candidates: Inputs, positives: Inputs, negatives: Inputs) -> list[Given]:
    roles: dict[Role, Inputs] = {"positive": positives, "negative": negatives, "candidate": candidates}
    inputs = [read_given(given, role) for role, each in roles.items() for given in as_list(each)]
    return sorted(inputs, key=lambda given: given.is_ids)  # ids last, to find the records that they name


def add_all(store: Store, inputs: list[Given]) -> Added:
    known = listings.flagged(store)
    counts = sum((given.add_to(store) for given in inputs), Counter[str]())
    flagged = listings.flagged(store).join(known, on="id", how="anti", maintain_order="left")
    return Added(counts, listings.missing(store).height, flagged)


def likely_source(query: str, inputs: list[Given]) -> str:
    """The service that a query is meant for."""
    if re.search(r"\w\*?\"?\s*\[[a-z][^\]]*\]", query, re.IGNORECASE):  # a field such as [tiab]
        return "pubmed"
    has_fields = re.search(r"\b[a-z_]+:\S", query)
    return "uniprot" if has_fields or (inputs and all(given.is_proteins for given in inputs)) else "pubmed"


def read_given(given: Input, role: Role) -> Given:
    if role != "candidate":
        return Given(read_records_or_ids(given), role, source_name(given))
    if isinstance(given, pl.DataFrame):
        return Given(_candidates(given), role, source_name(given))
    # Telling calls from records takes a first look, which a pipe does not allow.
    with open_bytes(given) as stream, seekable_path(given, stream, b"") as path:
        try:
            return Given(_candidates(path), role, source_name(given))
        except DataError as error:
            raise DataError(error.problem, str(given), error.line) from None


def _candidates(given: Path | pl.DataFrame) -> pl.DataFrame:
    calls = read_calls(given)
    return read_records_or_ids(given) if calls is None else calls
