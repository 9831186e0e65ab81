"""The report of `biocurate pathways`."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from markupsafe import Markup

from biocurate.annotation.profile import Genome, PathwayProfile, caveats
from biocurate.annotation.steps import Reason
from biocurate.files import PathLike
from biocurate.report import charts
from biocurate.report.pages import write_page
from biocurate.rules import Model
from biocurate.vocab.hierarchy import split_pathway

_CANDIDATES_SHOWN = 3
_UNKNOWN = ~pl.col("reason").is_in([Reason.FOUND.value, Reason.NOT_DETECTED.value])


def write_report(profile: PathwayProfile, path: PathLike) -> None:
    genomes = sorted(profile.genomes, key=lambda each: (not each.lineage, each.lineage, each.source))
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
        provenance=_provenance(profile.model),
        notes=profile.model.about.get("notes", ()),
        data=_data(profile, genomes),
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


def _provenance(model: Model) -> str:
    return ""


def _data(profile: PathwayProfile, genomes: Sequence[Genome]) -> dict[str, Any]:
    """What the page's script draws. Texts are listed once and referred to by number, to keep the file small."""
    routes = (
        profile.routes.select("group", "steps", route="pathway")
        .unique()
        .sort("route")
        .with_row_index("number")
        .with_columns(
            first=pl.col("steps").cum_sum() - pl.col("steps"), pathway=pl.col("group").rank("dense") - 1
        )
    )
    numbers = routes.select("route", "number", "pathway")
    # All that calls for different proteins and genomes have in common.
    shared = ["annotation", "score", "rule", "matched", "support", "basis", "number", "step", "regulation"]
    calls = profile.calls.join(numbers, on="route", how="left", maintain_order="left")
    grounds = calls.select(shared).unique(maintain_order=True).with_row_index("ground")
    calls = calls.join(grounds, on=shared, nulls_equal=True, maintain_order="left")
    best = profile.routes.filter("best").select("source", route="pathway").join(numbers, on="route")
    pathways = routes.group_by("pathway", "group").agg("number").sort("pathway")
    terms = {term for matched in grounds["matched"] for term in matched.split()}
    families = _families(profile.model)

    parts = [frame.partition_by("source", as_dict=True) for frame in (profile.steps, calls, best)]
    empty = [frame.clear() for frame in (profile.steps, calls, best)]
    return {
        "reasons": list(Reason),
        "pathways": [
            {
                "number": number,
                "category": group.split("; ")[0],
                "name": group.split("; ")[-1],
                "routes": members,
            }
            for number, group, members in pathways.iter_rows()
        ],
        "routes": [
            {
                "name": row["route"].split("; ", 2)[-1],
                "families": [families.get((row["route"], step + 1), "") for step in range(row["steps"])],
                **{key: row[key] for key in ("pathway", "first", "steps")},
            }
            for row in routes.iter_rows(named=True)
        ],
        "grounds": grounds.drop("ground").rename({"number": "route"}).to_dicts(),
        "names": {
            term: name for term in sorted(terms) if (name := profile.model.names.get(term.split(":")[-1]))
        },
        "genomes": [
            _genome(
                each,
                pathways.height,
                *(part.get((each.source,), none) for part, none in zip(parts, empty, strict=True)),
            )
            for each in genomes
        ],
    }


def _genome(
    genome: Genome, pathways: int, steps: pl.DataFrame, calls: pl.DataFrame, best: pl.DataFrame
) -> dict[str, Any]:
    candidates = steps.with_row_index().select("index", pl.col("candidates").list.head(_CANDIDATES_SHOWN))
    best_routes = dict(best.select("pathway", "number").iter_rows())
    return {
        "name": genome.source,
        "taxon": genome.taxon or "",
        "group": genome.phylum,
        "completeness": genome.completeness,
        "steps": "".join(map(str, steps["reason"].to_physical())),
        "candidates": dict(candidates.drop_nulls().iter_rows()),
        "best": [best_routes.get(pathway) for pathway in range(pathways)],
        "proteins": calls["protein"].to_list(),
        "grounds": calls["ground"].to_list(),
    }


def _families(model: Model) -> dict[tuple[str, int | None], str]:
    """Steps have only numbers, so each is named after what its best-supported rule looks for."""
    families = {}
    for rule in (*model.ec_rules, *model.rules):
        clause = max(rule.clauses, key=lambda each: (each.score or 0) * (each.support or 0), default=None)
        sought = (
            [each for each in clause.conditions if each.field != "taxon" and not each.negated]
            if clause
            else []
        )
        for kind, value in rule.annotations:
            parts = split_pathway(value)
            if kind == "pathway" and sought and not parts.regulation:
                families[parts.route, parts.step] = model.names.get(str(sought[0]), str(sought[0]))
    return families
