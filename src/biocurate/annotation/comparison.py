"""How a model's pathway calls compare with those that UniProt's own systems made."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from biocurate.annotation.calls import CALL_COLUMNS
from biocurate.vocab.hierarchy import ancestors

COLUMNS = ("name", "reviewed", "interpro", "keywords", "pathways", "evidence")
SECTIONS = ("Swiss-Prot", "TrEMBL")
SYSTEMS = ("HAMAP-Rule", "RuleBase", "SAAS", "PIRNR", "ARBA")
COVERAGE = ("newly_covered", "already_covered", "missed")
# How a call stands to an entry's annotations, best first. It is counted once, under the best that applies.
RELATIONS = ("identical", "more_specific", "more_general", "different")
_ANY_SYSTEM = ""


@dataclass(frozen=True)
class Comparison:
    """The counts behind Tables 1 and 9 and Figures 1 to 4 of the ARBA paper."""

    section: str  # the entries that were compared: "TrEMBL" or "Swiss-Prot"
    reference_proteomes: bool  # whether only those of reference proteomes were
    # Tables 1 and 9. `entries_of` ("Swiss-Prot", "TrEMBL", "TrEMBL reference proteomes"), `entries`,
    # `with_pathway`, `with_interpro`, and the last two as `pathway_share` and `interpro_share`.
    status: pl.DataFrame
    # Figure 1. `entries` compared, those `covered` by the model, and each of COVERAGE.
    coverage: dict[str, int]
    # Figure 3. `total`, `new` (on entries without a pathway) and each of RELATIONS.
    calls: dict[str, int]
    # Figures 2 and 4. `system`, the `entries` it annotates, how many of those are `already_covered` and
    # `missed`, and our calls on them by RELATIONS.
    systems: pl.DataFrame
    # The "different" calls: the columns of `annotate`, with `name`, `existing`, `systems` and `conflict`.
    conflicts: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON."""
        plain = {key: v.to_dicts() if isinstance(v, pl.DataFrame) else v for key, v in vars(self).items()}
        return {"schema_version": 1, **plain}


def count_status(proteins: pl.DataFrame) -> Counter[str]:
    """Count entries, and those with pathways and signatures, by section; `reference` is a column."""
    counts: Counter[str] = Counter()
    groups = proteins.group_by(_section(), "reference").agg(
        entries=pl.len(),
        with_pathway=(pl.col("pathways").list.len() > 0).sum(),
        with_interpro=(pl.col("interpro").list.len() > 0).sum(),
    )
    for group in groups.iter_rows(named=True):
        section, reference = group.pop("section"), group.pop("reference")
        for entries_of in [section, *([f"{section} reference proteomes"] if reference else [])]:
            counts.update({_key(entries_of, name): count for name, count in group.items()})
    return counts


def compare_calls(proteins: pl.DataFrame, calls: pl.DataFrame) -> tuple[pl.DataFrame, Counter[str]]:
    """The conflicts and the counts for `calls`, whose `row` indexes `proteins`. Counts of parts add up."""
    entries = proteins.with_columns(_section()).with_row_index("row")
    existing = _existing(entries)
    pairs = calls.select("row", "annotation").join(existing, on="row")
    related = pairs.select("annotation", "existing").unique()
    ranks = [RELATIONS.index(relation(*pair)) for pair in related.iter_rows()]
    pairs = pairs.join(related.with_columns(rank=pl.Series(ranks, dtype=pl.UInt8)), on=related.columns)
    best = pairs.group_by("row", "annotation", "system").agg(pl.col("rank").min())

    annotated = existing.select("row", "system").unique()
    called = pl.col("row").is_in(calls["row"].implode())
    fresh = calls.join(annotated, on="row", how="anti").select("row", system=pl.lit(_ANY_SYSTEM))
    outcomes = pl.concat(
        [
            entries.select("row", system=pl.lit(_ANY_SYSTEM), outcome=pl.lit("entries")),
            fresh.unique().with_columns(outcome=pl.lit("newly_covered")),
            annotated.filter(called).with_columns(outcome=pl.lit("already_covered")),
            annotated.filter(~called).with_columns(outcome=pl.lit("missed")),
            fresh.with_columns(outcome=pl.lit("new")),
            best.select("row", "system", outcome=pl.Series(RELATIONS).gather(best["rank"])),
        ]
    )
    tally = outcomes.group_by(entries["section"].gather(outcomes["row"]), "system", "outcome").len()
    counts = Counter({_key("compared", *key): count for *key, count in tally.iter_rows()})
    different = best.filter(system=_ANY_SYSTEM, rank=RELATIONS.index("different"))
    conflicting = calls.join(different, on=["row", "annotation"], how="semi", maintain_order="left")
    return _conflicts(entries, conflicting, pairs), counts


def relation(call: str, existing: str) -> str:
    """Which of RELATIONS a call has to one existing pathway. Letter case has varied between releases."""
    ours, theirs = call.lower(), existing.lower()
    if ours == theirs:
        return "identical"
    if theirs in ancestors("pathway", ours):
        return "more_specific"
    return "more_general" if ours in ancestors("pathway", theirs) else "different"


def summarise(
    conflicts: Iterable[pl.DataFrame], counts: Counter[str], section: str, reference_proteomes: bool
) -> Comparison:
    """Put the parts together, for the entries of one of SECTIONS."""

    def count(outcomes: Iterable[str], system: str = _ANY_SYSTEM) -> dict[str, int]:
        return {outcome: counts[_key("compared", section, system, outcome)] for outcome in outcomes}

    groups = [*SECTIONS, *(f"{each} reference proteomes" for each in SECTIONS if each == section)]
    measures = ("entries", "with_pathway", "with_interpro")
    status = pl.DataFrame(
        [{"entries_of": group} | {name: counts[_key(group, name)] for name in measures} for group in groups]
    ).with_columns(
        pathway_share=(pl.col("with_pathway") / pl.col("entries")).fill_nan(None),
        interpro_share=(pl.col("with_interpro") / pl.col("entries")).fill_nan(None),
    )
    met = {key.split("\t")[2] for key in counts if key.startswith(_key("compared", section, ""))}
    systems = pl.DataFrame(
        {"system": system, **count(("already_covered", "missed", *RELATIONS), system)}
        for system in (*SYSTEMS, *sorted(met - {*SYSTEMS, _ANY_SYSTEM}))
    )
    systems.insert_column(1, (systems["already_covered"] + systems["missed"]).alias("entries"))
    coverage, calls = count(("entries", *COVERAGE)), count(("new", *RELATIONS))
    return Comparison(
        section,
        reference_proteomes,
        status,
        coverage | {"covered": coverage["newly_covered"] + coverage["already_covered"]},
        {"total": sum(calls.values()), **calls},
        systems,
        pl.concat(conflicts).filter(section=section).drop("section"),
    )


def compared_entries(counts: Counter[str], section: str) -> int:
    return counts[_key("compared", section, _ANY_SYSTEM, "entries")]


def _key(*parts: str) -> str:
    return "\t".join(parts)


def _section() -> pl.Expr:
    return pl.when("reviewed").then(pl.lit(SECTIONS[0])).otherwise(pl.lit(SECTIONS[1])).alias("section")


def _existing(entries: pl.DataFrame) -> pl.DataFrame:
    """`row`, `existing` and `system`: each pathway under each system that made it, and under _ANY_SYSTEM."""
    annotated = entries.filter(pl.col("pathways").list.len() > 0)
    pathways = annotated.select("row", "reviewed", existing="pathways").explode("existing")
    tags = annotated.select("row", "evidence").explode("evidence").unnest("evidence").filter(kind="pathway")
    source = pl.col("source").str.split(":").list.first().replace("", None)
    curated = pl.col("reviewed") & ~source.is_in(SYSTEMS).fill_null(False)
    made = pathways.join(
        tags, left_on=["row", "existing"], right_on=["row", "annotation"], how="left"
    ).select(
        "row",
        "existing",
        system=pl.when(curated).then(pl.lit("curators")).otherwise(source).fill_null("untagged"),
    )
    return pl.concat([made, made.with_columns(system=pl.lit(_ANY_SYSTEM))]).unique()


def _conflicts(entries: pl.DataFrame, conflicting: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each call beside what the entry says instead, and how far apart the two are."""
    ours, theirs = (pl.col(name).str.to_lowercase() for name in ("annotation", "existing"))
    same_route, same_pathway = (
        (ours.str.extract(part) == theirs.str.extract(part)).any()
        for part in (r"^(.+): step ", r"^([^;]+; [^;]+)")
    )
    against = (
        pairs.filter(pl.col("system") != _ANY_SYSTEM)
        .join(conflicting, on=["row", "annotation"], how="semi")
        .group_by("row", "annotation")
        .agg(
            existing=pl.col("existing").unique().sort().str.join(" | "),
            systems=pl.col("system").unique().sort().str.join(" "),
            conflict=pl.when(same_route)
            .then(pl.lit("other step"))
            .when(same_pathway)
            .then(pl.lit("other route"))
            .otherwise(pl.lit("other pathway")),
        )
    )
    agreeing = pairs.filter(pl.col("rank") < RELATIONS.index("different"))["row"].implode()
    return (
        conflicting.join(against, on=["row", "annotation"], maintain_order="left")
        .join(entries.select("row", "name", "section"), on="row", maintain_order="left")
        .select(
            *CALL_COLUMNS,
            *("name", "existing", "systems", "conflict"),
            # Where another of our calls agrees with the entry, this one adds to it more than contradicts it.
            additional=pl.col("row").is_in(agreeing),
            section="section",
        )
    )
