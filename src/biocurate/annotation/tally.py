"""Counting what a run of annotation found and skipped, block by block, and saying it at the end."""

import logging
from collections import Counter
from collections.abc import Sequence

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.errors import DataError

log = logging.getLogger(__name__)

_MATCHABLE = {
    "interpro": "an InterPro id",
    "signatures": "a member database's signature",
    "ec": "an EC number",
    "keywords": "a keyword",
    "go": "a GO term",
}
_NOTES = {
    "partial": "%s of the calls name a pathway but no step of it (column 'partial').",
    "from_ec": "%s of the calls rest on EC numbers, for proteins without signatures (column 'basis').",
}
_WARNINGS = {
    "foreign": "skipped %s proteins from organisms of a kind that the model was not learned from",
    "deleted": "skipped %s proteins that have been withdrawn from UniProtKB",
    "overruled": "%s proteins name an organism outside the taxon that was given for them; their own is used",
}


class InputTally:
    """What the input gives the rules to work on. Counts are keyed by a word, or by a word and a source."""

    def __init__(self, caller: Caller, seen_signatures: Sequence[str]) -> None:
        tested = [column for column in _MATCHABLE if column in caller.tested]
        self._matchable = pl.any_horizontal(pl.col(tested).list.len() > 0) if tested else pl.lit(True)
        self._sought = " or ".join(_MATCHABLE[column] for column in tested)
        annotator = " or Bakta with its full database" if "ec" in tested else ""
        scan = f"run InterProScan{annotator}, or " if {"interpro", "signatures"} & set(tested) else ""
        self._advice = f"{scan}download UniProtKB entries with that column"
        self._seen = pl.Series(seen_signatures, dtype=pl.String)
        clauses = (clause for rule in (*caller.rules, *caller.ec_rules) for clause in rule.clauses)
        self._needing_taxon = sum(any(each.field == "taxon" for each in c.conditions) for c in clauses)

    def count(self, placed: pl.DataFrame, usable: pl.DataFrame) -> Counter[str]:
        signatures = usable["interpro"].explode().drop_nulls()
        counts = Counter(
            read=placed.height,
            unplaced=int(usable["lineage_ids"].list.len().eq(0).sum()),
            signatures=signatures.len(),
            unseen=int((~signatures.is_in(self._seen.implode())).sum()) if self._seen.len() else 0,
        )
        counts.update({key: int(placed[key].sum()) for key in _WARNINGS})
        by_source = usable.select("source", matchable=self._matchable).group_by("source")
        for source, total, matchable in by_source.agg(pl.len(), pl.sum("matchable")).rows():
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
            raise DataError(f"the rules need {self._sought}, which no protein has; {self._advice}", names[0])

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
                log.warning("%s: only %s proteins have %s; %s", name, share, self._sought, self._advice)
        if counts["unseen"] * 2 > counts["signatures"]:
            log.warning(
                "the model has never seen %.0f%% of the input's signatures; learn one from current data",
                100 * counts["unseen"] / counts["signatures"],
            )


def count_calls(calls: pl.DataFrame) -> Counter[str]:
    return Counter(
        calls=calls.height,
        called=calls["row"].n_unique(),
        partial=int(calls["partial"].sum()),
        from_ec=int(calls["basis"].eq("ec").sum()),
    )


def say_calls(counts: Counter[str]) -> None:
    calls = "1 call" if counts["calls"] == 1 else f"{counts['calls']:,} calls"
    log.info("%s for %s of %s proteins.", calls, f"{counts['called']:,}", f"{counts['read']:,}")
    for key in filter(counts.get, _NOTES):
        log.info(_NOTES[key], f"{counts[key]:,}")


def sources(counts: Counter[str]) -> list[str]:
    """The genomes or files that had proteins to annotate."""
    return sorted(key.removeprefix("usable ") for key in counts if key.startswith("usable "))
