"""Download records and vocabularies.

Each function asks again after a passing failure, checks what it received against what the service promised,
and resumes if it is called again after an interruption. Addresses, timeouts and NCBI's key come from the
environment. A failure raises ServiceError, and leaves `output` as it was.
"""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.id_lists import parse_ids, pick, read_ids
from biocurate.formats.identifiers import classify
from biocurate.formats.reading import Input, Inputs, as_list
from biocurate.formats.writing import write_table
from biocurate.sources import europepmc, pubmed, tcdb, uniprot, vocabularies
from biocurate.sources.batches import ALL_TIME, Window
from biocurate.sources.client import Client
from biocurate.sources.replies import saved_replies
from biocurate.sources.settings import load_settings
from biocurate.sources.vocabularies import Release
from biocurate.tables import PAPERS, PROTEINS, Table
from biocurate.vocab.store import cache_dir

log = logging.getLogger(__name__)

_SHOWN_IDS = 10


@dataclass(frozen=True)
class Fetched:
    """The outcome of a fetch."""

    count: int
    missing: list[str]  # the ids asked for that the service does not have
    records: pl.DataFrame | None  # None if they went to `output` as they arrived


def fetch_uniprot(
    ids: Inputs = (),
    *,
    query: str | None = None,
    preset: str | None = None,
    since: date | None = None,
    until: date | None = None,
    output: PathLike | None = None,
    format: str | None = None,
) -> Fetched:
    """Download UniProtKB entries as a proteins table.

    Args:
        ids: Accessions, RefSeq or GenBank ids, or files or frames that list them. A merged accession gives
            its successor, and a deleted one a row marked `deleted`.
        query: A query in UniProt's syntax, instead of `ids`.
        preset: "arba" for the reviewed prokaryotic entries, with only the columns that rules are learned
            from. A `query` narrows it.
        since, until: The first and last day on which a query's entries were created.
        output: A file to stream the table to, in `format` or by its extension.
    """
    fields = None
    if preset is not None:
        if preset not in uniprot.PRESETS:
            raise UsageError(f"there is no preset {preset!r}; choose from: {', '.join(uniprot.PRESETS)}")
        chosen = uniprot.PRESETS[preset]
        query, fields = f"{chosen.query} AND ({query})" if query else chosen.query, chosen.fields

    def search(client: Client, query: str, window: Window | None) -> Iterator[pl.DataFrame]:
        log.info("UniProt release %s.", uniprot.survey(client, query).release)
        return uniprot.search(client, uniprot.created(query, window), fields=fields)

    return _Source("UniProt", PROTEINS, search, uniprot.fetch_ids).fetch(
        ids, query, since, until, output, format
    )


def fetch_pubmed(
    ids: Inputs = (),
    *,
    query: str | None = None,
    since: date | None = None,
    until: date | None = None,
    output: PathLike | None = None,
    format: str | None = None,
) -> Fetched:
    """Download PubMed records as a papers table, by PMIDs, PMCIDs and DOIs or by a query of any size.

    The arguments are those of `fetch_uniprot`. Dates are those on which PubMed created the records.
    """

    def search(client: Client, query: str, window: Window | None) -> Iterator[pl.DataFrame]:
        return pubmed.fetch_found(client, pubmed.search(client, query, window))

    return _Source("PubMed", PAPERS, search, pubmed.fetch_ids).fetch(ids, query, since, until, output, format)


def fetch_europepmc(
    ids: Inputs = (),
    *,
    query: str | None = None,
    since: date | None = None,
    until: date | None = None,
    output: PathLike | None = None,
    format: str | None = None,
) -> Fetched:
    """As `fetch_pubmed`, from Europe PMC, which has preprints too and a query syntax of its own."""
    source = _Source("Europe PMC", PAPERS, europepmc.search, europepmc.fetch_ids)
    return source.fetch(ids, query, since, until, output, format)


def fetch_tcdb() -> pl.DataFrame:
    """TCDB's current proteins: `id`, `tcid` and `family`. The result serves as `positives` or as `ids`."""
    with Client(load_settings()) as client:
        return tcdb.with_families(client, tcdb.holdings(client))


def fetch_vocabulary(name: str, *, folder: PathLike | None = None) -> Release:
    """Download "go", "keywords", "interpro", "pathways" or "taxonomy" into `folder` (default: the cache)."""
    if name not in vocabularies.DOWNLOADS:
        raise UsageError(f"there is no vocabulary {name!r}; choose from: {', '.join(vocabularies.DOWNLOADS)}")
    target = Path(folder or cache_dir())
    with Client(load_settings()) as client:
        release = vocabularies.install(client, name, target)
    log.info("Saved %s (release: %s) in %s.", name, release.release, target)
    return release


@dataclass(frozen=True)
class _Source:
    name: str
    table: Table
    search: Callable[[Client, str, Window | None], Iterator[pl.DataFrame]]
    lookup: Callable[[Client, pl.DataFrame], Iterator[pl.DataFrame]]

    def fetch(
        self,
        ids: Inputs,
        query: str | None,
        since: date | None,
        until: date | None,
        output: PathLike | None,
        format: str | None,
    ) -> Fetched:
        refuse_overwrite(output, ids := as_list(ids))
        wanted = pl.concat([classify([]), *map(_ids_in, ids)]).unique(maintain_order=True)
        query = (query or "").strip()
        window = (since or ALL_TIME[0], until or ALL_TIME[1]) if since or until else None
        if bool(query) == bool(wanted.height):
            raise UsageError("say what to fetch: give either ids or --query")
        if window and (not query or window[0] > window[1]):
            raise UsageError("--since and --until go with --query, and --since comes first")

        settings, tally = load_settings(), _Tally(self, wanted)
        request = [self.name, settings.urls, query, window, wanted["id"].to_list()]
        with (
            saved_replies(cache_dir() / ".downloads" / "replies", request) as saved,
            Client(settings, saved) as client,
        ):
            frames = tally.follow(
                self.search(client, query, window) if query else self.lookup(client, wanted)
            )
            records = pl.concat(frames) if output is None else None
            if output is not None:
                write_table(frames, output, format)
        return Fetched(len(tally.seen), tally.report(), records)


class _Tally:
    """Passes each record on once, and keeps track of the ids that no record answers."""

    def __init__(self, source: _Source, wanted: pl.DataFrame) -> None:
        self.source, self.wanted = source, wanted
        self.seen: set[str] = set()
        self.names = [source.table.empty().select(pl.col("^(id|pmcid|doi|secondary_ids|xrefs|deleted)$"))]

    def follow(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        yield self.source.table.empty()
        for frame in frames:
            if self.wanted.height:
                self.names.append(frame.select(self.names[0].columns))
            fresh = frame.filter(pl.Series([name not in self.seen for name in frame["id"]], dtype=pl.Boolean))
            self.seen.update(fresh["id"])
            yield fresh.unique("id", keep="last", maintain_order=True)
        if self.wanted.height and not self.seen:
            raise DataError(f"{self.source.name} has none of these ids: {_some(self.wanted['id'])}")

    def report(self) -> list[str]:
        received = pl.concat(self.names)
        missing = pick(received, self.wanted)[1]["id"]
        log.info("Fetched %s %s from %s.", f"{len(self.seen):,}", self.source.table.name, self.source.name)
        if len(missing):
            log.warning("%s does not have %d of the ids: %s", self.source.name, len(missing), _some(missing))
        if len(deleted := received.filter("deleted")["id"]):
            log.warning("%s has deleted %d of them: %s", self.source.name, len(deleted), _some(deleted))
        return missing.to_list()


def _ids_in(given: Input) -> pl.DataFrame:
    """A string is an id if it looks like one and no file has its name."""
    if isinstance(given, str) and not os.path.lexists(given):
        typed = parse_ids(given)
        if typed.height and all(kind != "other" or uniprot.is_xref(name) for name, kind in typed.rows()):
            return typed
        if given != "-":
            raise UsageError(f"{given!r} is neither an id nor a file; to search for it, use --query")
    return read_ids(given)


def _some(ids: pl.Series) -> str:
    return ", ".join(ids.head(_SHOWN_IDS)) + (", ..." if len(ids) > _SHOWN_IDS else "")
