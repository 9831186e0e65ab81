"""What the pathways report's script draws. Texts are listed once and given by number, to keep it small."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from biocurate.annotation.profile import Genome, PathwayProfile
from biocurate.annotation.steps import Reason
from biocurate.rules import Clause, Model
from biocurate.vocab.hierarchy import split_pathway

_CANDIDATES_SHOWN = 3
# The grounds of a call: all that it has in common with calls for other proteins and genomes.
_GROUNDS = ("annotation", "score", "rule", "matched", "support", "basis", "number", "step", "regulation")


def page_data(profile: PathwayProfile, genomes: Sequence[Genome]) -> dict[str, Any]:
    routes = _number_routes(profile)
    pathways = routes.group_by("pathway", "group").agg("number").sort("pathway")
    calls = profile.calls.join(
        routes.select("route", "number"), on="route", how="left", maintain_order="left"
    )
    grounds = calls.select(_GROUNDS).unique(maintain_order=True)
    calls = calls.join(grounds.with_row_index("ground"), on=_GROUNDS, nulls_equal=True, maintain_order="left")
    best = profile.routes.filter("best").select("source", route="pathway").join(routes, on="route")
    steps_of, calls_of, best_of = map(_by_genome, (profile.steps, calls, best))
    terms = sorted({term for matched in grounds["matched"] for term in matched.split()})
    families = _families(profile.model)

    def describe(genome: Genome) -> dict[str, Any]:
        steps, calls = steps_of(genome), calls_of(genome)
        candidates = steps.with_row_index().select("index", pl.col("candidates").list.head(_CANDIDATES_SHOWN))
        best_routes = dict(best_of(genome).select("pathway", "number").iter_rows())
        return {
            "name": genome.source,
            "taxon": genome.taxon or "",
            "group": genome.phylum,
            "completeness": genome.completeness,
            "steps": "".join(map(str, steps["reason"].to_physical())),
            "candidates": dict(candidates.drop_nulls().iter_rows()),
            "best": [best_routes.get(pathway) for pathway in range(pathways.height)],
            "proteins": calls["protein"].to_list(),
            "grounds": calls["ground"].to_list(),
        }

    return {
        "reasons": list(Reason),
        "pathways": [
            {"number": number, "category": group.split("; ")[0], "name": group.split("; ")[-1], "routes": own}
            for number, group, own in pathways.iter_rows()
        ],
        "routes": [
            {
                "name": row["route"].split("; ", 2)[-1],
                "families": [families.get((row["route"], step + 1), "") for step in range(row["steps"])],
                **{key: row[key] for key in ("pathway", "first", "steps")},
            }
            for row in routes.iter_rows(named=True)
        ],
        "grounds": grounds.rename({"number": "route"}).to_dicts(),
        "names": {term: name for term in terms if (name := profile.model.names.get(term.split(":")[-1]))},
        "genomes": list(map(describe, genomes)),
    }


def _number_routes(profile: PathwayProfile) -> pl.DataFrame:
    """Each route with its `number`, that of its `pathway`, and that of its `first` step."""
    routes = profile.routes.select("group", "steps", route="pathway").unique().sort("route")
    return routes.with_row_index("number").with_columns(
        first=pl.col("steps").cum_sum() - pl.col("steps"), pathway=pl.col("group").rank("dense") - 1
    )


def _by_genome(frame: pl.DataFrame) -> Callable[[Genome], pl.DataFrame]:
    parts = frame.partition_by("source", as_dict=True)
    return lambda genome: parts.get((genome.source,), frame.clear())


def _families(model: Model) -> dict[tuple[str, int | None], str]:
    """Steps have only numbers, so each is named after what its main clause looks for."""
    families = {}
    for rule in (*model.ec_rules, *model.rules):
        main = max(rule.clauses, key=_weight, default=Clause(()))
        sought = [str(each) for each in main.conditions if each.field != "taxon" and not each.negated]
        for kind, value in rule.annotations:
            parts = split_pathway(value)
            if kind == "pathway" and sought and not parts.regulation:
                families[parts.route, parts.step] = model.names.get(
                    sought[0], sought[0].replace("ec:", "EC ")
                )
    return families


def _weight(clause: Clause) -> float:
    """A clause of one condition names the enzyme; one of many may start with a common domain."""
    return (clause.score or 1) ** 2 * (clause.support or 1) / (len(clause.conditions) or 1)
