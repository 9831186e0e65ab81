"""When a step without a call is not detected, and when it is unknown."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.annotation.scans import MEMBER_DATABASES, SMALLEST_GENOME
from biocurate.annotation.steps import Reason
from biocurate.api.pathways import pathways
from biocurate.rules import Clause, Condition
from tests.pathways.invented import PATHWAY, ROUTE, THREE_STEPS, clause, genome, model, step

# Real entries of triosephosphate isomerase: one that Pfam finds, and a PROSITE site.
FAMILY, SITE = "IPR000652", "IPR020861"


def second_step(own, *proteins, taxon=None, coverage=None, **columns):
    """What becomes of step 2, whose clauses are `own`, in a genome that has step 1."""
    rules = model(THREE_STEPS | {step(2): own}, coverage=coverage or {})
    profile = pathways(genome("IPR900001", *proteins, **columns), model=rules, taxon=taxon)
    return profile.steps.filter(step=2)["reason"].item()


def test_a_broad_rule_that_stays_silent_gives_not_detected():
    assert second_step(clause("IPR900002")) == Reason.NOT_DETECTED
    assert second_step(clause("IPR900002"), "IPR900002") == Reason.FOUND


def test_a_step_that_no_rule_names_is_unknown():
    profile = pathways(genome("IPR900001"), model=model({step(1): clause("IPR900001")}))
    assert profile.steps["reason"].to_list() == [Reason.FOUND, Reason.NO_RULE, Reason.NO_RULE]


@pytest.mark.parametrize(
    ("taxon", "expected"), [(None, Reason.TAXON), ("562", Reason.TAXON), ("2190", Reason.NOT_DETECTED)]
)
def test_rules_for_archaea_say_nothing_of_others(taxon, expected):
    assert second_step(clause("IPR900002", taxon="2157"), taxon=taxon) == expected


@pytest.mark.parametrize(("score", "expected"), [(0.6, Reason.NARROW), (0.9, Reason.NOT_DETECTED)])
def test_a_rule_counts_if_it_could_make_a_call_however_few_its_supporters(score, expected):
    assert second_step(clause("IPR900002", score=score, support=1)) == expected


@pytest.mark.parametrize(("recalled", "expected"), [(10, Reason.NARROW), (90, Reason.NOT_DETECTED)])
def test_rules_must_reach_most_known_proteins(recalled, expected):
    assert second_step(clause("IPR900002"), coverage={step(2): [100, recalled, 30]}) == expected


def test_a_written_rule_is_taken_at_its_word():
    assert second_step(Clause((Condition("signature", ("IPR900002",)),))) == Reason.NOT_DETECTED


@pytest.mark.parametrize(
    ("entry", "analyses", "expected"),
    [
        (SITE, ["Pfam", "TIGRFAM"], Reason.SCAN),
        (SITE, ["Pfam", "ProSitePatterns"], Reason.NOT_DETECTED),
        (FAMILY, ["Pfam"], Reason.NOT_DETECTED),
        ("IPR900002", sorted(MEMBER_DATABASES), Reason.NOT_DETECTED),
        ("MF_00147", sorted(MEMBER_DATABASES), Reason.SCAN),  # the table gives no member signatures
    ],
)
def test_a_scan_must_have_been_able_to_show_the_signature(entry, analyses, expected):
    assert second_step(clause(entry), analyses=analyses) == expected


def test_only_a_whole_genome_shows_that_an_analysis_was_left_out():
    unlisted = clause("IPR900002")
    assert second_step(unlisted, analyses=["Pfam"]) == Reason.NOT_DETECTED
    assert second_step(unlisted, *[FAMILY] * SMALLEST_GENOME, analyses=["Pfam"]) == Reason.SCAN


def test_supporters_other_signatures_stand_in_for_a_hidden_one():
    own = clause(SITE, shared=(FAMILY,))
    assert second_step(own, analyses=["Pfam"]) == Reason.NOT_DETECTED
    assert second_step(own, FAMILY, analyses=["Pfam"]) == Reason.CANDIDATE


def test_a_minor_visible_clause_cannot_speak_for_a_major_hidden_one():
    assert (
        second_step([clause(SITE, support=30), clause(FAMILY, support=6)], analyses=["Pfam"]) == Reason.SCAN
    )


def test_an_entry_newer_than_the_scan_could_not_be_shown():
    older = [f"IPR{number:06}" for number in range(899000, 899600)]
    assert second_step(clause("IPR900002"), *older) == Reason.SCAN
    assert second_step(clause("IPR900002"), *older, "IPR900099") == Reason.NOT_DETECTED


def test_a_protein_that_meets_only_a_weak_clause_is_named_as_a_candidate():
    rules = model(THREE_STEPS | {step(2): [clause("IPR900002"), clause("IPR900020", score=0.5)]})
    row = pathways(genome("IPR900020"), model=rules).steps.filter(step=2).row(0, named=True)
    assert (row["reason"], row["candidates"]) == (Reason.CANDIDATE, ["p1"])


def test_a_protein_with_most_of_the_supporters_signatures_is_a_candidate():
    own = clause("IPR900002", shared=("IPR900020", "IPR900021"))
    assert second_step(own, "IPR900020 IPR900021") == Reason.CANDIDATE
    assert second_step(own, "IPR900020", "IPR900021") == Reason.NOT_DETECTED


def test_a_gene_cluster_is_judged_by_a_model_of_a_few_pathways():
    rules = model({step(number, steps=40): clause(f"IPR9000{number:02}") for number in range(1, 40)})
    routes = pathways(genome("IPR900001"), model=rules).routes
    assert routes.select("found", "not_detected", "unknown").row(0) == (1, 38, 1)


@pytest.mark.parametrize("numbers", ["0/3", "1/99999999999"])
def test_an_impossible_step_number_is_no_step(numbers):
    profile = pathways(genome("IPR900001"), model=model({f"{ROUTE}: step {numbers}": clause("IPR900001")}))
    assert profile.routes.select("steps", "proteins").rows() == [(0, "p1")]


@pytest.mark.parametrize("level", [ROUTE, PATHWAY])
def test_a_call_that_stops_short_of_the_step_leaves_the_steps_unknown(level):
    profile = pathways(
        genome("IPR900001", "IPR900009"), model=model(THREE_STEPS | {level: clause("IPR900009")})
    )
    assert profile.routes.filter(pathway=ROUTE).select("found", "not_detected", "unknown").row(0) == (1, 0, 2)


def test_a_few_proteins_are_no_genome(caplog):
    routes = pathways(genome("IPR000652", "IPR012131"), taxon="562").routes
    assert routes["found"].sum() > 0 == routes["not_detected"].sum()
    assert "too small a part of a genome" in caplog.text


@pytest.mark.parametrize(("completeness", "absent"), [(35, 0), (95, 2)])
def test_a_very_incomplete_genome_lacks_nothing(tmp_path, completeness, absent):
    sheet = tmp_path / "quality.tsv"
    sheet.write_text(f"Name\tCompleteness\ntoy\t{completeness}\n", encoding="utf-8")
    profile = pathways(genome("IPR900001"), model=model(THREE_STEPS), samples=sheet)
    assert profile.routes["not_detected"].item() == absent


def test_annotated_genomes_are_judged_by_the_ec_rules(caplog):
    rules = model(THREE_STEPS, ec={step(1): clause(ec="1.1.1.1"), step(2): clause(ec="2.2.2.2")})
    rich = genome("1.1.1.1", "", "", column="ec", origin="prokka")
    assert pathways(rich, model=rules).steps["reason"].to_list() == ["found", "not detected", Reason.NO_RULE]
    light = genome("1.1.1.1", *[""] * 300, column="ec", origin="bakta")
    assert pathways(light, model=rules).steps["reason"].to_list() == ["found", Reason.SPARSE, Reason.SPARSE]
    assert "full database" in caplog.text


ENTRIES = st.sampled_from([FAMILY, SITE, "IPR900001", "IPR900002"])
CLAUSES = st.builds(
    clause,
    ENTRIES,
    taxon=st.sampled_from([None, "2", "2157"]),
    score=st.sampled_from([0.5, 0.95]),
    support=st.sampled_from([2, 20]),
    shared=st.tuples(ENTRIES),
)
LABELS = st.sampled_from([step(1), step(2), step(4, steps=4), ROUTE, PATHWAY, f"{PATHWAY} [regulation]"])


@given(
    st.dictionaries(LABELS, st.lists(CLAUSES, min_size=1, max_size=2), min_size=1),
    st.lists(ENTRIES, min_size=1, max_size=3),
    st.sampled_from([["Pfam"], sorted(MEMBER_DATABASES)]),
)
def test_counts_add_up_and_found_steps_are_the_called_ones(clauses, entries, analyses):
    profile = pathways(genome(*entries, analyses=analyses), model=model(clauses), taxon="562")
    routes = profile.routes
    assert routes.select(
        (pl.sum_horizontal("found", "not_detected", "unknown") == pl.col("steps")).all()
    ).item()
    assert routes["found"].sum() == profile.calls["step"].drop_nulls().n_unique()
    assert routes["best"].sum() == routes["group"].n_unique()


def test_a_scan_without_interpro_ids_gives_unknowns_and_says_why(caplog):
    bare = genome("PF90001", column="signatures", origin="interproscan", analyses=sorted(MEMBER_DATABASES))
    assert set(pathways(bare, model=model(THREE_STEPS)).steps["reason"]) == {Reason.SCAN}
    assert "-iprlookup" in caplog.text
