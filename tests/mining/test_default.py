import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biocurate.api.learn import learn_rules
from biocurate.matching import Matcher
from biocurate.vocab.taxonomy import Taxonomy
from tests.mining.entries import (
    ARCHAEA,
    BACTERIA,
    GLYCOLYSIS,
    ROUTE,
    STEP_1,
    STEP_2,
    A,
    B,
    C,
    D,
    calls,
    clauses,
    family,
    table,
    tagged,
)

GAPDH, E4PDH = "IPR020831", "IPR006422"  # a family, and a subfamily with another job
ESCHERICHIA = ("562", "564")


def test_a_dozen_proteins_give_sensible_rules():
    model = learn_rules(
        table(
            family([A, C], [STEP_1], BACTERIA[:4]),
            family([B, C], [GLYCOLYSIS], BACTERIA[2:6]),
            family([C], genera=BACTERIA[:4]),
        )
    )
    assert {text: each.support for text, each in clauses(model, STEP_1).items()} == {A: 4}
    assert 0.7 < calls(model, [A, C])[STEP_1] < 0.99
    assert calls(model, [C], min_score=0) == {}
    assert clauses(model, STEP_1)[A].examples[0] == "P00000"
    assert clauses(model, STEP_1)[A].shared == (C,)


def test_one_genus_is_enough_but_the_scores_are_said_to_be_untested(caplog):
    model = learn_rules(table(family([A], [STEP_1], ESCHERICHIA), family([B], [GLYCOLYSIS], ["562"])))
    assert list(calls(model, [A, B])) == [STEP_1]
    assert "too few genera" in caplog.text


@pytest.mark.parametrize("organism", ["562", None])
def test_without_strains_to_tell_apart_each_protein_is_a_witness(organism):
    genera = [organism] * 30
    entries = table(
        family([A], [STEP_1], genera), family([A, C], genera=genera[:1]), family([B], [GLYCOLYSIS], genera)
    )
    assert set(calls(learn_rules(entries), [A, B])) == {STEP_1, GLYCOLYSIS}


def test_reviewed_proteins_without_the_pathway_count_against_a_rule():
    assert calls(learn_rules(table(family([A], [STEP_1]), family([A], genera=BACTERIA[6:]))), [A]) == {}


@pytest.mark.parametrize(
    "excuse",
    [
        {"fragment": True},
        {"reviewed": False},
        {"pathways": [STEP_1], "evidence": tagged(STEP_1, "ECO:0000256")},
    ],
)
@pytest.mark.parametrize("method", ["default", "lookup"])
def test_some_proteins_neither_support_nor_oppose(excuse, method):
    entries = table(family([A], [STEP_1]), family([A], genera=BACTERIA[6:], **excuse))
    model = learn_rules(entries, method=method)
    clause = clauses(model, STEP_1)[A]
    assert (clause.support, clause.confidence) == (6, 1)
    assert STEP_1 in calls(model, [A])


def test_nothing_is_learned_from_unreviewed_entries_or_automatic_evidence():
    entries = table(
        family([A], [STEP_1]),
        family([B], [GLYCOLYSIS], reviewed=False),
        family([C], [GLYCOLYSIS], evidence=tagged(GLYCOLYSIS, "ECO:0000256")),
    )
    assert clauses(learn_rules(entries), GLYCOLYSIS) == {}
    assert set(clauses(learn_rules(entries, unreviewed=True, evidence="any"), GLYCOLYSIS)) == {B, C}


def test_a_hundred_strains_weigh_less_than_five_genera():
    model = learn_rules(table(family([A], [STEP_1], ["562"] * 100), family([B], [GLYCOLYSIS], BACTERIA[1:6])))
    assert clauses(model, STEP_1)[A].score < clauses(model, GLYCOLYSIS)[B].score


def test_strains_that_differ_a_little_do_not_outweigh_two_other_genera():
    strains = (family([A, f"IPR91000{number}"], [STEP_1], ["562"] * 10) for number in range(10))
    entries = table(*strains, family([A], genera=["1386", "1763"]), family([B], [GLYCOLYSIS]))
    assert calls(learn_rules(entries), [A], "286") == {}


def test_a_signature_of_one_supporter_among_many_is_no_alternative():
    entries = table(family([A], [STEP_1]), family([A, B], [STEP_1], ["590"]), family([C]))
    assert set(clauses(learn_rules(entries), STEP_1)) == {A}


def test_a_taxon_is_not_used_to_hide_one_counter_example():
    entries = table(family([A], [STEP_1], BACTERIA[:4]), family([A], genera=ARCHAEA[:1]), family([C]))
    assert set(clauses(learn_rules(entries), STEP_1)) == {A}


@pytest.mark.parametrize("options", [{}, {"method": "arba", "min_support": 2}, {"method": "lookup"}])
def test_the_order_of_the_entries_does_not_matter(options):
    entries = table(family([A, C], [STEP_1], BACTERIA), family([B, C], [GLYCOLYSIS]), family([B, D]))
    assert learn_rules(entries.reverse(), **options) == learn_rules(entries, **options)


def test_equally_safe_alternatives_are_kept_for_partial_scans():
    assert set(clauses(learn_rules(table(family([A, B], [STEP_1]), family([C]))), STEP_1)) == {A, B}


def test_two_signatures_are_required_where_neither_is_enough():
    model = learn_rules(
        table(family([A, B], [STEP_1]), family([A, C]), family([B, D]), family([A]), family([B]))
    )
    assert set(clauses(model, STEP_1)) == {f"{A} {B}"}


def test_a_taxon_separates_a_family_that_has_two_jobs():
    model = learn_rules(table(family([A], [STEP_1], BACTERIA[:5]), family([A], [GLYCOLYSIS], ARCHAEA)))
    assert list(calls(model, [A], "1142")) == [STEP_1]
    assert list(calls(model, [A], "2190")) == [GLYCOLYSIS]
    assert calls(model, [A], None) == {}


def test_a_sibling_family_is_forbidden():
    model = learn_rules(table(family([GAPDH], [GLYCOLYSIS], BACTERIA), family([GAPDH, E4PDH], [STEP_1])))
    assert f"{GAPDH} !{E4PDH}" in clauses(model, GLYCOLYSIS)
    assert list(calls(model, [GAPDH, E4PDH])) == [STEP_1]
    assert model.names[E4PDH].startswith("D-erythrose")


def test_the_route_is_called_where_the_step_is_unclear():
    model = learn_rules(
        table(family([A], [STEP_1]), family([A, B], [STEP_2]), family([A], [STEP_2], BACTERIA[6:]))
    )
    assert list(calls(model, [A])) == [ROUTE]
    assert list(calls(model, [A, B])) == [STEP_2]


def test_support_and_confidence_can_be_demanded():
    entries = table(family([A], [STEP_1], BACTERIA), family([A], genera=["1142"]), family([B], [GLYCOLYSIS]))
    assert A in clauses(learn_rules(entries, min_support=7), STEP_1)
    assert clauses(learn_rules(entries, min_support=7), GLYCOLYSIS) == {}
    assert A not in clauses(learn_rules(entries, min_confidence=1), STEP_1)
    assert clauses(learn_rules(entries), STEP_1)[A].counter_examples == ("P00012",)


def test_ec_numbers_are_learned_with_their_hierarchy():
    entries = table(family([A], ec=["2.7.1.1"]), family([A, B], ec=["2.7.1.2"]), family([C], ec=["1.1.1.1"]))
    model = learn_rules(entries, target="ec")
    assert list(calls(model, [A], kind="ec")) == ["2.7.1.-"]
    assert list(calls(model, [A, B], kind="ec")) == ["2.7.1.2"]


def test_go_terms_are_learned_with_their_hierarchy(tmp_path):
    terms = [("GO:0000001", ""), ("GO:0000002", "is_a: GO:0000001\n"), ("GO:0000003", "is_a: GO:0000001\n")]
    stanzas = (f"\n[Term]\nid: {id}\nname: term {id[-1]}\n{parent}" for id, parent in terms)
    (tmp_path / "go.obo").write_text("format-version: 1.2\n" + "".join(stanzas), encoding="utf-8")
    root = "GO:0003674"  # given to say that no function is known
    entries = table(
        family([A, B], go=["GO:0000002"]),
        family([A, C], go=["GO:0000003"]),
        family([A], go=["GO:0000001"]),
        family([D], go=[root]),
    )
    model = learn_rules(entries, target="go", vocab=tmp_path)
    assert list(calls(model, [A], kind="go")) == ["GO:0000001"]
    assert list(calls(model, [A, B], kind="go")) == ["GO:0000002"]
    assert clauses(model, root) == {}
    assert model.names["GO:0000002"] == "term 2"


def test_ec_numbers_give_pathways_to_proteins_without_signatures():
    model = learn_rules(
        table(family([A], [STEP_1], ec=["4.1.3.27"]), family([B], [GLYCOLYSIS], ec=["2.7.1.-"]))
    )
    assert [str(clause) for rule in model.ec_rules for clause in rule.clauses] == ["ec:4.1.3.27"]
    assert list(calls(model, [], ec=["4.1.3.27"], origin="prokka")) == [STEP_1]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from([A, B, GAPDH, E4PDH]), min_size=1),
            st.sets(st.sampled_from([STEP_1, STEP_2, GLYCOLYSIS]), max_size=2),
            st.lists(st.sampled_from(BACTERIA[:4] + ARCHAEA[:2]), min_size=1, max_size=4),
        ),
        max_size=8,
    )
)
def test_an_ands_figures_are_what_the_matcher_finds(families):
    entries = table(
        family([A], [STEP_1], ["561"]), *(family(sorted(a), sorted(b), c) for a, b, c in families)
    )
    model = learn_rules(entries)
    hits = Matcher(model.rules).match(Taxonomy().place(entries))
    for r, rule in enumerate(model.rules):
        for c, clause in enumerate(rule.clauses):
            pathways = entries["pathways"].gather(hits.filter(rule=r, clause=c)["row"]).list.join("|")
            assert clause.support == len(pathways)
            assert clause.confidence == pathways.str.contains(rule.annotations[0].value, literal=True).mean()
            assert 0.5 <= clause.score <= 1


def test_within_one_genus_a_signature_that_misleads_on_held_out_sets_is_not_trusted():
    # Each domain is shared by two pathways' proteins, so a lone supporter is no evidence here.
    pairs = [
        family([f"IPR91{pair:04}", f"IPR92{pair:03}{side}"], [f"Made up; pathway {pair}{side}"], ESCHERICHIA)
        for pair in range(40)
        for side in range(2)
    ]
    assert calls(learn_rules(table(*pairs[:1])), ["IPR920000"])
    assert not calls(learn_rules(table(*pairs)), ["IPR920000"])
