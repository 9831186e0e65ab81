"""The report of `biocurate pathways`."""

import re

import polars as pl
from markupsafe import Markup

from biocurate.annotation.profile import Genome, PathwayProfile, caveats
from biocurate.annotation.steps import Reason
from biocurate.files import PathLike
from biocurate.report import charts
from biocurate.report.pages import write_page
from biocurate.report.pathway_data import page_data

_UNKNOWN = ~pl.col("reason").is_in([Reason.FOUND.value, Reason.NOT_DETECTED.value])


def write_report(profile: PathwayProfile, path: PathLike) -> None:
    genomes = sorted(profile.genomes, key=_by_taxonomy)
    totals = profile.routes.group_by("source").agg(pl.col("found", "not_detected", "unknown").sum())
    write_page(
        "pathways.html",
        path,
        genomes=genomes,
        caveats=caveats(genomes),
        summary=_summary(profile),
        totals={each.source: (0, 0, 0) for each in genomes} | {row[0]: row[1:] for row in totals.iter_rows()},
        unknown_chart=_unknown_chart(profile),
        never_assessed=_never_assessed(profile).rows(),
        bases={each.scan.basis for each in genomes},
        min_score=profile.min_score,
        about=profile.model.about,
        data=page_data(profile, genomes),
    )


def _by_taxonomy(genome: Genome) -> tuple[bool, tuple[str, ...], str]:
    """Unplaced genomes go last, and bin.9 before bin.10."""
    return (
        not genome.lineage,
        genome.lineage,
        re.sub(r"\d+", lambda digits: digits[0].zfill(12), genome.source),
    )


def _summary(profile: PathwayProfile) -> dict[str, int]:
    def pathways(condition: pl.Expr) -> int:
        return profile.routes.filter(condition)["group"].n_unique()

    return {
        "proteins": sum(each.scan.proteins for each in profile.genomes),
        "called": profile.calls.select("source", "protein").n_unique(),
        "seen": pathways(pl.col("proteins").is_not_null()),
        "complete": pathways((pl.col("found") == pl.col("steps")) & (pl.col("steps") > 0)),
        "steps": profile.steps.height // len(profile.genomes),
    }


def _unknown_chart(profile: PathwayProfile) -> Markup:
    counts = profile.steps.filter(_UNKNOWN).group_by("reason").len().sort("len", "reason", descending=True)
    series = {"unknown": (counts["len"] / len(profile.genomes)).to_list()}
    return charts.bars(counts["reason"].to_list(), series, axis="Steps", colours=[charts.GREY], width=860)


def _never_assessed(profile: PathwayProfile) -> pl.DataFrame:
    """For each route, the steps that are unknown in every genome, by their commonest reason."""
    steps = profile.steps.group_by("route", "step").agg(
        never=_UNKNOWN.all(), reason=pl.col("reason").mode().min()
    )
    return (
        steps.with_columns(steps=pl.len().over("route"))
        .filter("never")
        .sort("route", "step")
        .group_by("route", "steps", "reason", maintain_order=True)
        .agg(unknown=pl.len(), numbers=pl.col("step").cast(pl.String).str.join(", "))
        .group_by("route", "steps", maintain_order=True)
        .agg(pl.col("unknown").sum(), why=pl.format("{}: {}", "numbers", "reason"))
    )
