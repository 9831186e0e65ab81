"""Counting what a run of annotation found and skipped, block by block, and saying it at the end."""

import logging
from collections import Counter
from collections.abc import Sequence

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.errors import DataError

log = logging.getLogger(__name__)

_MATCHABLE = ("interpro", "signatures", "ec", "keywords", "go")
_NOTES = {
    "partial": "%s of the calls name a pathway but no step of it (column 'partial').",
    "from_ec": "%s of the calls rest on EC numbers, for proteins without signatures (column 'basis').",
}
_WARNINGS = {
    "foreign": "skipped %s proteins from organisms of a kind that the model was not learned from",
    "deleted": "skipped %s proteins that have been withdrawn from UniProtKB",
}
_ADVICE = "run InterProScan or Bakta with its full database, or download UniProt's InterPro column"


class Tally:
    """Counts are keyed by a word, or by a word and a source, and add up over blocks."""

    def __init__(self, caller: Caller, seen_signatures: Sequence[str]) -> None:
        self._matchable = pl.any_horizontal(pl.col(set(_MATCHABLE) & set(caller.columns)).list.len() > 0)
        self._seen = pl.Series(seen_signatures, dtype=pl.String)
        clauses = (clause for rule in caller.rules for clause in rule.clauses)
        self._needing_taxon = sum(any(each.field == "taxon" for each in c.conditions) for c in clauses)

    def count(self, placed: pl.DataFrame, usable: pl.DataFrame, calls: pl.DataFrame) -> Counter[str]:
        signatures = usable["interpro"].explode().drop_nulls()
        counts = Counter(
            read=placed.height,
            foreign=int(placed["foreign"].sum()),
            deleted=int(placed["deleted"].sum()),
            unplaced=int(usable["lineage_ids"].list.len().eq(0).sum()),
            signatures=signatures.len(),
            unseen=int((~signatures.is_in(self._seen.implode())).sum()) if self._seen.len() else 0,
            calls=calls.height,
            called=calls["row"].n_unique(),
            partial=int(calls["partial"].sum()),
            from_ec=int(calls["basis"].eq("ec").sum()),
        )
        for source, total, matchable in (
            usable.group_by("source").agg(pl.len(), m=self._matchable.sum()).rows()
        ):
            counts.update({f"usable {source}": total, f"matchable {source}": matchable})
        return counts

    def check(self, counts: Counter[str]) -> None:
        """Refuse input that could not have given a call, since an empty result would read as a finding."""
        names = sources(counts)
        if counts["foreign"] and not names:
            raise DataError(
                "the model was not learned from organisms of this kind; see: biocurate rules learn"
            )
        if names and not any(counts[f"matchable {name}"] for name in names):
            raise DataError(f"no protein has an InterPro id or EC number to match; {_ADVICE}", names[0])

    def say(self, counts: Counter[str]) -> None:
        number = {key: f"{value:,}" for key, value in counts.items()}
        log.info(
            "%s calls for %s of %s proteins.", *(number.get(key, 0) for key in ("calls", "called", "read"))
        )
        for key in filter(counts.get, _NOTES):
            log.info(_NOTES[key], number[key])
        self.warn(counts)

    def warn(self, counts: Counter[str]) -> None:
        for key in filter(counts.get, _WARNINGS):
            log.warning(_WARNINGS[key], f"{counts[key]:,}")
        if counts["unplaced"] and self._needing_taxon:
            log.warning(
                "%s proteins have no taxon, so %s rules that need one were skipped; see --taxon, --samples",
                f"{counts['unplaced']:,}",
                f"{self._needing_taxon:,}",
            )
        for name in sources(counts):
            matchable, usable = counts[f"matchable {name}"], counts[f"usable {name}"]
            if matchable * 50 < usable:
                share = f"{matchable:,} of {usable:,}"
                log.warning("%s: only %s proteins have an InterPro id or EC number; %s", name, share, _ADVICE)
        if counts["unseen"] * 2 > counts["signatures"]:
            log.warning(
                "the model has never seen %.0f%% of the input's signatures; learn one from current data",
                100 * counts["unseen"] / counts["signatures"],
            )


def sources(counts: Counter[str]) -> list[str]:
    """The genomes or files that had proteins to annotate."""
    return sorted(key.removeprefix("usable ") for key in counts if key.startswith("usable "))
