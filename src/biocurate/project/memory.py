"""What a project remembers from one update to the next."""

import json
from dataclasses import asdict, dataclass

from biocurate.project.store import Store

_PROPOSAL_MARK = "proposed_query"


@dataclass(frozen=True)
class Fetch:
    """A source's last good fetch. It is saved only once all of that fetch's records are in the project."""

    query: str
    day: str  # everything created before this day has been fetched
    time: str
    release: str = ""


@dataclass(frozen=True)
class Proposal:
    setting: str  # the field of Config that it is meant for
    query: str
    basis: int  # the positives that it was worked out from
    positives: int  # those of them that the service could find
    found: int
    weekly: int | None = None  # new records a week; None if the service could not be asked

    def stands_for(self, positives: int) -> bool:
        """Working one out takes some seventy requests, so it is kept until the positives have grown."""
        return self.weekly is not None and positives <= 1.25 * self.basis

    def __str__(self) -> str:
        volume = "an unknown number of" if self.weekly is None else f"about {self.weekly:,}"
        return (
            f"Proposed {self.setting}: {self.query} "
            f"(finds {self.found:,} of {self.positives:,} positives, and {volume} new records a week)"
        )


def last_fetch(store: Store, source: str) -> Fetch | None:
    text = store.mark(f"fetched:{source}")
    return Fetch(**json.loads(text)) if text else None


def remember_fetch(store: Store, source: str, fetch: Fetch) -> None:
    store.set_mark(f"fetched:{source}", json.dumps(asdict(fetch)))


def last_proposal(store: Store) -> Proposal | None:
    text = store.mark(_PROPOSAL_MARK)
    return Proposal(**json.loads(text)) if text else None


def remember_proposal(store: Store, proposal: Proposal | None) -> None:
    store.set_mark(_PROPOSAL_MARK, json.dumps(asdict(proposal)) if proposal else "")
