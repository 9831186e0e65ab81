"""Where a project stands."""

from dataclasses import dataclass

import polars as pl

from biocurate.project import arrivals, listings
from biocurate.project.config import SOURCES, Config
from biocurate.project.query import Proposal, stored_proposal
from biocurate.project.store import Store

_WORDING = {
    "id_only": "known only by id",
    "defer": "deferred",
    "flagged": "accepted but retracted or deleted",
}


@dataclass(frozen=True)
class Status:
    name: str
    counts: pl.DataFrame  # a row for each kind of item, and a column for each state
    queries: dict[str, str]  # by source
    last_fetch: dict[str, str]  # the time of each source's last good fetch
    proposed_query: Proposal | None

    def __str__(self) -> str:
        lines = [self.name]
        for row in self.counts.iter_rows(named=True):
            kind = row.pop("kind")
            states = (
                f"{count:,} {_WORDING.get(state, state)}"
                for state, count in row.items()
                if count or state == "waiting"
            )
            lines.append(f"{kind}: {', '.join(states)}")
        if self.counts.is_empty():
            lines.append("no items yet")
        for source, query in self.queries.items():
            lines.append(f"{source}: {query} (last good fetch: {self.last_fetch.get(source, 'never')})")
        if not self.queries:
            lines.append(str(self.proposed_query or "no query set"))
        return "\n".join(lines)


def status(store: Store, config: Config) -> Status:
    queries = config.queries
    times = {source: mark.time for source in SOURCES if (mark := arrivals.last_fetch(store, source))}
    return Status(
        config.name, listings.counts(store), queries, times, None if queries else stored_proposal(store)
    )
