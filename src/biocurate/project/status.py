"""Where a project stands."""

from dataclasses import dataclass

from biocurate.project import states
from biocurate.project.config import SOURCES, Config
from biocurate.project.memory import Proposal, last_fetch, last_proposal
from biocurate.project.store import Store

_WORDING = {
    "id_only": "known only by id",
    "defer": "deferred",
    "flagged": "accepted but retracted or deleted",
}


@dataclass(frozen=True)
class Status:
    name: str
    counts: dict[str, dict[str, int]]  # by kind of item, then by state
    queries: dict[str, str]  # by source
    last_fetch: dict[str, str]  # the time of each source's last good fetch
    proposed_query: Proposal | None

    def __str__(self) -> str:
        lines = [self.name]
        for kind, row in self.counts.items():
            parts = (
                f"{count:,} {_WORDING.get(state, state)}"
                for state, count in row.items()
                if count or state == "waiting"
            )
            lines.append(f"{kind}: {', '.join(parts)}")
        if not self.counts:
            lines.append("no items yet")
        for source, query in self.queries.items():
            lines.append(f"{source}: {query} (last good fetch: {self.last_fetch.get(source, 'never')})")
        if not self.queries:
            lines.append(str(self.proposed_query or "no query set"))
        return "\n".join(lines)


def status(store: Store, config: Config) -> Status:
    queries = config.queries
    times = {source: fetch.time for source in SOURCES if (fetch := last_fetch(store, source))}
    counts = {kind: states.counts(store, kind) for kind in store.kinds()}
    return Status(config.name, counts, queries, times, None if queries else last_proposal(store))
