"""How many relevant items are still unread, and whether it is reasonable to stop reading."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from biocurate.triage.measures import Flags

GOOD_RECALL = 0.95
_PLAUSIBLE = np.log(1 / 20)

Advice = Literal["finished", "enough", "dry", "continue"]


@dataclass(frozen=True)
class Outlook:
    """Where the reading of a batch stands. From `low` to `high` relevant items are left (95% interval)."""

    size: int
    read: int
    found: int
    audited: int
    audit_hits: int
    misses_in_a_row: int
    left: int
    low: int
    high: int

    @property
    def unread(self) -> int:
        return self.size - self.read

    @property
    def dry_run(self) -> int:
        """So many misses in a row suggest stopping. Thirty put the next card's chance under 10%."""
        return min(max(self.size // 20, 30), 200)

    @property
    def advice(self) -> Advice:
        if not self.unread:
            return "finished"
        if self.found >= GOOD_RECALL * (self.found + self.high):
            return "enough"
        audit_objects = self.found < GOOD_RECALL * (self.found + self.low)
        return "dry" if self.misses_in_a_row >= self.dry_run and not audit_objects else "continue"


def outlook(size: int, relevant: Flags, audit: Flags, ranked: Flags) -> Outlook:
    """Estimate from the items read so far, in order, out of `size`.

    `audit` marks those that were drawn at random, and `ranked` those that came from the top of the queue.
    When an audit item was drawn, the unread items held those that are left now and those found since. That
    gives its chance of being relevant for every possible number left, however the other items were chosen.
    The interval holds each number that makes the audit at least a twentieth as likely as the best does.
    """
    left = np.arange(size - len(relevant) + 1)
    found_since = np.cumsum(relevant[::-1])[::-1]
    log_likelihood = np.zeros(len(left))
    with np.errstate(divide="ignore"):
        for turn in np.flatnonzero(audit):
            chance = (left + found_since[turn]) / (size - turn)
            log_likelihood += np.log(chance if relevant[turn] else 1 - chance)
    plausible = np.flatnonzero(log_likelihood >= log_likelihood.max() + _PLAUSIBLE)
    run = relevant[ranked | (relevant & ~audit)]
    return Outlook(
        size=size,
        read=len(relevant),
        found=int(relevant.sum()),
        audited=int(audit.sum()),
        audit_hits=int(relevant[audit].sum()),
        misses_in_a_row=int(np.append(run[::-1], True).argmax()),
        left=int(log_likelihood.argmax()),
        low=int(plausible[0]),
        high=int(plausible[-1]),
    )
