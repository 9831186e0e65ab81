"""The records that are new at each source since the last good fetch."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, timedelta

import orjson
import polars as pl

from biocurate.project import intake
from biocurate.project.config import Config
from biocurate.project.schema import Role
from biocurate.project.store import Store, now
from biocurate.sources import europepmc, pubmed, uniprot
from biocurate.sources.batches import ALL_TIME, Window
from biocurate.sources.client import Client


@dataclass(frozen=True)
class Mark:
    """A source's last good fetch. It is saved only once all of that fetch's records are in the project."""

    query: str
    day: str  # everything created before this day has been fetched
    time: str
    release: str = ""


def last_fetch(store: Store, source: str) -> Mark | None:
    text = store.mark(f"fetched:{source}")
    return Mark(**orjson.loads(text)) if text else None


def take_in(
    store: Store, frames: Iterable[pl.DataFrame], role: Role | None, source: str, counts: Counter[str]
) -> None:
    """Add each frame as it arrives, so that a fetch that breaks off keeps, and counts, what it got."""
    for frame in frames:
        counts.update(intake.add_records(store, frame, role, source=source))


def new_from_pubmed(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, today = config.pubmed_query, date.today()
    window = _window(last_fetch(store, pubmed.SOURCE), query, config.first_days, config.overlap_days)
    pmids = pubmed.search(client, query, window, most=config.max_records)
    unseen = [pmid for pmid in pmids if not store.lookup(pmid, "papers")]
    take_in(store, pubmed.fetch_found(client, unseen), "candidate", pubmed.SOURCE, counts)
    _move(store, pubmed.SOURCE, Mark(query, str(today), now()))


def new_from_europepmc(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, today = config.europepmc_query, date.today()
    window = _window(last_fetch(store, europepmc.SOURCE), query, config.first_days, config.overlap_days)
    found = europepmc.search(client, query, window, most=config.max_records)
    take_in(store, found, "candidate", europepmc.SOURCE, counts)
    _move(store, europepmc.SOURCE, Mark(query, str(today), now()))


def new_from_uniprot(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, mark = config.uniprot_query, last_fetch(store, uniprot.SOURCE)
    recent = uniprot.created(query, _window(mark, query, config.first_protein_days, config.overlap_days))
    release = uniprot.survey(client, recent).release
    take_in(
        store, uniprot.search(client, recent, most=config.max_records), "candidate", uniprot.SOURCE, counts
    )
    # A release's entries are dated some time before it appears, so the day moves only with the release.
    day = mark.day if mark and mark.release == release else str(date.today())
    _move(store, uniprot.SOURCE, Mark(query, day, now(), release))


def _window(mark: Mark | None, query: str, first_days: int, overlap_days: int) -> Window:
    """From before the last good fetch, or for a new query from `first_days` ago if that is earlier."""
    starts = [] if mark and mark.query == query else [date.today() - timedelta(first_days)]
    if mark:
        starts.append(min(date.fromisoformat(mark.day), date.today()) - timedelta(overlap_days))
    return min(starts), ALL_TIME[1]


def _move(store: Store, source: str, mark: Mark) -> None:
    store.set_mark(f"fetched:{source}", orjson.dumps(asdict(mark)).decode())
