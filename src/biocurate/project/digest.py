"""What an update or an import did, in a few lines."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from biocurate.project.memory import Proposal
from biocurate.sources.replies import one_line

DIGEST_FILE = "digest.txt"
UNRESOLVED_FILE = "unresolved.tsv"
_SHOWN = 5
_OUTCOMES = {
    "new": "new",
    "completed": "given their records",
    "revised": "updated",
    "relisted": "now counted as examples",
    "overruled": "left as positives (to change that, label them irrelevant)",
    "merged": "merged as duplicates",
    "flagged": "retracted or deleted",
    "released": "no longer held",
    "unchanged": "already known",
    "ignored": "skipped as deleted",
}


def describe_changes(counts: Counter[str]) -> str:
    parts = [f"{counts[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if counts[outcome]]
    return ", ".join(parts) or "nothing new"


@dataclass(frozen=True)
class Added:
    """What `add_to_project` did."""

    counts: Counter[str]
    id_only: int  # items of the project that still wait for their records
    flagged: pl.DataFrame  # accepted items that this has shown to be retracted or deleted

    def __str__(self) -> str:
        waiting = f" {self.id_only:,} known only by id: the next update fetches their records."
        summary = f"Added: {describe_changes(self.counts)}." + (waiting if self.id_only else "")
        return "\n".join([summary, *_alert(self.flagged)])


@dataclass
class Digest:
    """What `update_project` did. Its text is also saved in the project's folder."""

    name: str
    time: str
    changes: dict[str, Counter[str]] = field(default_factory=dict)  # by step
    failures: dict[str, str] = field(default_factory=dict)  # by step
    offline: bool = False  # the project could do without the steps that failed
    proposal: Proposal | None = None
    adopted: bool = False  # the proposal has become the project's query
    unresolved: int = 0
    queue: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=["kind"]))
    flagged: pl.DataFrame = field(default_factory=pl.DataFrame)

    def __str__(self) -> str:
        lines = [f"{self.name}: update of {self.time}"]
        lines += [
            f"{'Skipped' if self.offline else 'FAILED'}, {step}: {problem}"
            for step, problem in self.failures.items()
        ]
        if self.proposal:
            advice = "It is now in use; change it" if self.adopted else "To use it, enter it"
            lines += [str(self.proposal), f"  {advice} on the review page or in biocurate.toml."]
        lines += [
            f"{step}: {describe_changes(counts)}"
            for step, counts in self.changes.items()
            if counts.total() or step not in self.failures
        ]
        if self.unresolved:
            lines.append(f"No record yet for {self.unresolved:,} of the ids: see {UNRESOLVED_FILE}")
        lines += _alert(self.flagged)
        lines.append(f"Waiting for review: {self.queue.height:,}")
        for items in self.queue.sort("kind", maintain_order=True).partition_by("kind"):
            lines += [f"Best of the {items['kind'][0]}:", *_listed(items, "id", "title")]
        return "\n".join(lines)


def _alert(flagged: pl.DataFrame) -> list[str]:
    if flagged.is_empty():
        return []
    heading = f"Accepted, but since retracted or deleted (decisions kept): {flagged.height:,}"
    return [heading, *_listed(flagged.reverse(), "id", "flag", "title")]


def _listed(items: pl.DataFrame, *columns: str) -> list[str]:
    rows = items.head(_SHOWN).iter_rows(named=True)
    return ["  " + "  ".join(one_line(row[name] or "") for name in columns)[:108] for row in rows]
