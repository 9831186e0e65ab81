from itertools import combinations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biocurate.api.learn import learn_rules
from biocurate.errors import DataError
from biocurate.mining.arba import mine_arba
from biocurate.mining.settings import Settings
from biocurate.mining.statistics import Counts
from tests.mining.entries import GLYCOLYSIS, STEP_1, A, B, C, clauses, family, table, tagged

LINEAGES = [["2", "1224", "561"], ["2", "1224", "286"], ["2", "1239"], ["2157"], []]
TRANSACTIONS = st.lists(
    st.tuples(
        st.sets(st.sampled_from(["IPR1", "IPR2", "IPR3", "IPR4", "IPR5"])),
        st.sampled_from(LINEAGES),
        st.sets(st.sampled_from("xyz"), min_size=1, max_size=2),
        st.integers(1, 9),
    ),
    min_size=1,
    max_size=25,
).map(lambda rows: [row[:3] for row in rows for _ in range(row[3])])


def skyrule_after_enumeration(transactions, min_support, min_confidence):
    rows = [({*items, *(f"taxon:{id}" for id in lineage)}, labels) for items, lineage, labels in transactions]
    bodies = {body for items, _ in rows for size in range(1, 9) for body in combinations(sorted(items), size)}
    rules = []
    for body in bodies:
        matched = [labels for items, labels in rows if items.issuperset(body)]
        for label in set().union(*matched):
            head, both = (sum(label in each for each in some) for some in ([row[1] for row in rows], matched))
            counts = Counts(len(rows), len(matched), head, both)
            if counts.body >= min_support and counts.confidence >= min_confidence:
                rules.append((counts.distance, len(body), body, label, counts.body))
    winners = {}
    for *_, body, label, support in sorted(rules):
        if all(set(body).isdisjoint(other.split()) for other, _ in winners.get(label, [])):
            winners.setdefault(label, []).append((" ".join(body), support))
    return winners


@settings(max_examples=120)
@given(TRANSACTIONS, st.integers(1, 8), st.sampled_from([1.0, 1.0, 0.9, 0.7, 0.5, 0.0]))
def test_the_search_finds_what_enumeration_and_skyrule_do(transactions, min_support, min_confidence):
    examples = pl.DataFrame(
        [(sorted(items), lineage, sorted(labels), []) for items, lineage, labels in transactions],
        schema=dict.fromkeys(("items", "lineage_ids", "labels", "vetoed"), pl.List(pl.String)),
        orient="row",
    ).with_columns(id=pl.lit("P"))
    mined = mine_arba(examples, Settings.of("arba", min_support, min_confidence))
    found = {label: [(str(each), each.support) for each in ands] for label, ands in mined.items() if ands}
    assert found == skyrule_after_enumeration(transactions, min_support, min_confidence)


def test_a_model_is_printed_with_the_figures_of_table_6(cli, tmp_path):
    kinds = table(
        family(["IPR022829", "IPR029069"], [STEP_1], ["1142"]),
        family([A], [STEP_1], ["561"]),
        family(["IPR029069"], [GLYCOLYSIS], ["561"]),
    ).select("reviewed", "interpro", "pathways", "taxon_id")
    rows = kinds[[0] * 32 + [1] + [2] * (96_280 - 33)].with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    model = learn_rules(rows, method="arba", output=tmp_path / "model.json")
    assert next(iter(clauses(model, STEP_1))) == "IPR022829"
    assert "1.392712" in cli("rules", "show", tmp_path / "model.json").out


def test_proteins_without_a_pathway_take_no_part():
    entries = table(family([A], [STEP_1]), family([A]), family([B], [GLYCOLYSIS]))
    (clause,) = clauses(learn_rules(entries, method="arba", min_support=6), STEP_1).values()
    assert (str(clause), clause.support, clause.confidence, clause.lift) == (A, 6, 1, 2)


def test_the_default_support_is_twenty():
    entries = table(family([A], [STEP_1], ["561"] * 20), family([B], [GLYCOLYSIS], ["561"] * 19))
    assert [rule.annotations[0].value for rule in learn_rules(entries, method="arba").rules] == [STEP_1]


def test_only_the_papers_evidence_counts_and_the_rest_is_counted(caplog):
    entries = table(
        family([A], [STEP_1], evidence=tagged(STEP_1, "ECO:0007744")),
        family([B], [STEP_1], evidence=tagged(STEP_1, "ECO:0000312")),
        family([C], [STEP_1], ["561"] * 7),
        family(["IPR900009"], [GLYCOLYSIS], evidence=tagged(GLYCOLYSIS, "ECO:0000269")),
    )
    with caplog.at_level("INFO"):
        assert set(clauses(learn_rules(entries, method="arba", min_support=2), STEP_1)) == {A}
    assert "left out 13 pathway annotations for their evidence (7 have no evidence code)" in caplog.text
    chosen = learn_rules(entries, method="arba", min_support=2, evidence="ECO:0000312,untagged,269")
    assert set(clauses(chosen, STEP_1)) == {B, C}
    with pytest.raises(DataError, match="widen --evidence"):
        learn_rules(entries, method="arba", evidence="ECO:0000250")
