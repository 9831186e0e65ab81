"""The records that are new at each source since the last good fetch."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from biocurate.project import intake
from biocurate.project.config import Config
from biocurate.project.memory import Fetch, last_fetch, remember_fetch
from biocurate.project.schema import Role
from biocurate.project.store import Store, now
from biocurate.sources import europepmc, pubmed, uniprot
from biocurate.sources.batches import ALL_TIME, Window
from biocurate.sources.client import Client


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
    remember_fetch(store, pubmed.SOURCE, Fetch(query, str(today), now()))


def new_from_europepmc(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, today = config.europepmc_query, date.today()
    window = _window(last_fetch(store, europepmc.SOURCE), query, config.first_days, config.overlap_days)
    found = europepmc.search(client, query, window, most=config.max_records)
    take_in(store, found, "candidate", europepmc.SOURCE, counts)
    remember_fetch(store, europepmc.SOURCE, Fetch(query, str(today), now()))


def new_from_uniprot(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, last = config.uniprot_query, last_fetch(store, uniprot.SOURCE)
    recent = uniprot.created(query, _window(last, query, config.first_protein_days, config.overlap_days))
    release = uniprot.survey(client, recent).release
    take_in(
        store, uniprot.search(client, recent, most=config.max_records), "candidate", uniprot.SOURCE, counts
    )
    # A release's entries are dated some time before it appears, so the day moves only with the release.
    day = last.day if last and last.release == release else str(date.today())
    remember_fetch(store, uniprot.SOURCE, Fetch(query, day, now(), release))


def _window(last: Fetch | None, query: str, first_days: int, overlap_days: int) -> Window:
    """From before the last good fetch, or for a new query from `first_days` ago if that is earlier."""
    starts = [] if last and last.query == query else [date.today() - timedelta(first_days)]
    if last:
        starts.append(min(date.fromisoformat(last.day), date.today()) - timedelta(overlap_days))
    return min(starts), ALL_TIME[1]
