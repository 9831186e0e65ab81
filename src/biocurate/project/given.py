"""What a curator hands to a project: records, lists of ids, or annotation calls."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.call_tables import read_calls
from biocurate.formats.id_lists import read_records_or_ids
from biocurate.formats.reading import Input, source_name
from biocurate.formats.streams import open_bytes, seekable_path
from biocurate.project import intake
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
        add = intake.add_ids if self.is_ids else intake.add_records
        return add(store, self.frame, self.role, source=self.source)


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
