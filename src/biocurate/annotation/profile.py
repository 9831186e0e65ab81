"""Which pathways each genome has: calls and judged steps, summed up by route."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from biocurate.annotation.scans import Scan
from biocurate.annotation.steps import REASONS, Reason, StepJudge
from biocurate.rules import Model
from biocurate.vocab.suggestions import listed

_MIXED = "proteins of several genera are counted as one genome; give a file for each genome"


@dataclass(frozen=True)
class Genome:
    """An input genome: where it was placed, and what its file could show."""

    source: str
    scan: Scan
    lineage: tuple[str, ...]  # names, root first
    phylum: str
    taxon_id: str | None
    genera: int  # that its proteins name
    completeness: float | None
    contamination: float | None
    unfit: Reason | None  # why no step at all can be called absent

    @property
    def caveat(self) -> str | None:
        """What in the input makes steps unknown, and what to do about it."""
        if self.unfit is Reason.SPARSE:
            return (
                "almost no protein has an EC number or a signature, so steps are unknown, not absent; "
                "run InterProScan, or Bakta with its full database rather than the light one"
            )
        if self.unfit is Reason.FRAGMENT:
            return "too small a part of a genome, so steps without a call are unknown, not absent"
        if self.scan.basis == "signatures" and not self.scan.has_entries:
            return "no InterPro ids, so steps that rest on them are unknown; run InterProScan with -iprlookup"
        if missing := ", ".join(sorted(self.scan.missing_analyses, key=str.lower)):
            return f"no match from {missing}, so steps that rest on those are unknown, not absent"
        return None

    @property
    def taxon(self) -> str | None:
        return self.lineage[-1] if self.lineage else None


def caveats(genomes: Iterable[Genome]) -> list[str]:
    """Each caveat once, after the genomes that it concerns."""
    concerned: dict[str, list[str]] = {}
    for genome in genomes:
        if genome.genera > 1:
            concerned.setdefault(_MIXED, []).append(genome.source)
        if genome.caveat:
            concerned.setdefault(genome.caveat, []).append(genome.source)
    return [f"{listed(names, 3)}: {caveat}" for caveat, names in concerned.items()]


@dataclass(frozen=True)
class Findings:
    """What was seen in one genome."""

    genome: Genome
    calls: pl.DataFrame
    reasons: pl.Series  # for each of the judge's steps, should it have no call
    near_misses: pl.DataFrame  # protein, annotation


@dataclass(frozen=True)
class PathwayProfile:
    """The pathways of a set of genomes. `routes` is the main table."""

    genomes: tuple[Genome, ...]
    # source, route, step, reason, proteins, candidates: every step of every route, for each genome in turn.
    steps: pl.DataFrame
    calls: pl.DataFrame  # as `annotate` gives them, with each annotation's group, route, step and regulation
    model: Model
    min_score: float

    @classmethod
    def gather(
        cls, findings: Sequence[Findings], judge: StepJudge, model: Model, min_score: float
    ) -> "PathwayProfile":
        def labelled(frames: list[pl.DataFrame]) -> pl.DataFrame:
            return pl.concat(frames).join(judge.labels.drop("steps"), on="annotation", maintain_order="left")

        sources = [pl.lit(each.genome.source).alias("source") for each in findings]
        calls = labelled([each.calls for each in findings])
        near = labelled(
            [each.near_misses.with_columns(name) for each, name in zip(findings, sources, strict=True)]
        )
        steps = pl.concat(
            judge.steps.with_columns(name, each.reasons) for each, name in zip(findings, sources, strict=True)
        )
        genomes = tuple(each.genome for each in findings)
        return cls(
            genomes, _settle(steps, calls, near.filter(~pl.col("regulation"))), calls, model, min_score
        )

    @cached_property
    def routes(self) -> pl.DataFrame:
        """One row for each genome and route, and for each pathway without steps in which it has proteins."""
        reason, step = pl.col("reason"), pl.col("step").cast(pl.String)
        found, absent = reason == Reason.FOUND.value, reason == Reason.NOT_DETECTED.value
        unknown = ~found & ~absent
        counted = self.steps.group_by("source", "route").agg(
            steps=pl.len(),
            found=found.sum(),
            not_detected=absent.sum(),
            unknown=unknown.sum(),
            found_steps=(step + ": " + pl.col("proteins").list.join(" ")).filter(found).str.join("; "),
            not_detected_steps=step.filter(absent).str.join(" "),
            unknown_steps=(step + ": " + reason.cast(pl.String)).filter(unknown).str.join("; "),
        )
        members = (
            self.calls.filter(~pl.col("regulation"))
            .sort("step", "protein", nulls_last=True)
            .group_by("source", "route")
            .agg(proteins=pl.col("protein").unique(maintain_order=True).str.join(" "))
        )
        counts = ("steps", "found", "not_detected", "unknown")
        table = counted.join(members, on=["source", "route"], how="full", coalesce=True).with_columns(
            pl.col(counts).fill_null(0).cast(pl.Int64),
            pl.col(pl.String).replace("", None),
            group=pl.col("route").str.split("; ").list.head(2).list.join("; "),
        )
        return (
            _mark_best(table)
            .join(self._about_genomes().with_row_index("order"), on="source")
            .sort("order", "route")
            .rename({"route": "pathway"})
            .select(
                *("source", "pathway", *counts, "proteins", "group", "best"),
                *("found_steps", "not_detected_steps", "unknown_steps"),
                *("basis", "taxon", "taxon_id", "completeness"),
            )
        )

    def wide(self) -> pl.DataFrame:
        """A row for each genome, and a column for each pathway that tells of its best route."""
        # Words, since a spreadsheet reads 3/5 as a date and a bare 0.6 would hide the unknown steps.
        unknown = (
            pl.when(pl.col("unknown") > 0).then(pl.format(" ({} unknown)", "unknown")).otherwise(pl.lit(""))
        )
        cell = (
            pl.when(pl.col("steps") == 0)
            .then(pl.format("proteins seen: {}", pl.col("proteins").str.count_matches(" ") + 1))
            .when(pl.col("unknown") == pl.col("steps"))
            .then(pl.lit("unknown"))
            .otherwise(pl.format("{} of {}{}", "found", "steps", unknown))
        )
        cells = self.routes.filter("best").select("source", "group", cell=cell)
        table = cells.pivot("group", index="source", sort_columns=True)
        about = self._about_genomes().select("source", "taxon", "completeness")
        joined = about.join(table, on="source", how="left", maintain_order="left")
        return joined.with_columns(pl.exclude(about.columns).fill_null("unknown"))

    def _about_genomes(self) -> pl.DataFrame:
        return pl.DataFrame(
            [
                (each.source, each.scan.basis, each.taxon, each.taxon_id, each.completeness)
                for each in self.genomes
            ],
            schema={
                **dict.fromkeys(("source", "basis", "taxon", "taxon_id"), pl.String),
                "completeness": pl.Float64,
            },
            orient="row",
        )


def _settle(steps: pl.DataFrame, calls: pl.DataFrame, near: pl.DataFrame) -> pl.DataFrame:
    """Mark the steps that have a call, and withhold "not detected" from those that have a candidate."""
    key = ["source", "route", "step"]
    enzymes = calls.filter(~pl.col("regulation"))
    # A protein that is called for a route, or for its pathway, could be any of its missing steps.
    stepless = enzymes.filter(pl.col("step").is_null()).select("source", "protein", above="route")
    levels = steps.select(*key, above=pl.concat_list("route", pl.col("route").str.extract(r"^(.+?; .+?); ")))
    unplaced = levels.explode("above").join(stepless, on=["source", "above"])
    close = pl.concat(frame.select(*key, "protein") for frame in (near, unplaced))
    distinct = pl.col("protein").unique().sort()
    return (
        steps.join(enzymes.group_by(key).agg(proteins=distinct), on=key, how="left", maintain_order="left")
        .join(close.group_by(key).agg(candidates=distinct), on=key, how="left", maintain_order="left")
        .with_columns(
            reason=pl.when(pl.col("proteins").is_not_null())
            .then(pl.lit(Reason.FOUND.value, dtype=REASONS))
            .when(pl.col("candidates").is_not_null() & (pl.col("reason") == Reason.NOT_DETECTED.value))
            .then(pl.lit(Reason.CANDIDATE.value, dtype=REASONS))
            .otherwise("reason")
        )
        .with_columns(candidates=pl.when(pl.col("reason") == Reason.CANDIDATE.value).then("candidates"))
        .select(*key, "reason", "proteins", "candidates")
    )


def _mark_best(routes: pl.DataFrame) -> pl.DataFrame:
    """A pathway's best route has the largest share found, then the smallest share not detected."""
    steps = pl.col("steps").clip(1)
    # Proteins without a step stand for the pathway only where no route has a step found.
    seen = pl.col("proteins").is_not_null()
    order = [-pl.col("found") / steps, ~seen, pl.col("not_detected") / steps, -pl.col("steps"), "route"]
    return routes.sort(order).with_columns(best=pl.struct("source", "group").is_first_distinct())
