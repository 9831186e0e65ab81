import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from biocurate.matching import Matcher
from biocurate.rules import Clause, Condition, Rule
from biocurate.tables import PROTEINS

BROADER = {"GO:2": ("GO:1",), "GO:3": ("GO:1", "GO:2"), "Symport": ("Transport",), "1224": ("2", "1224")}
LINEAGES = [[], ["2"], ["2", "1224"], ["2", "1224", "561"], ["2", "1239"], ["2157"]]
VALUES = {
    "signature": ["IPR1", "IPR2", "IPR3", "PF1"],
    "taxon": ["2", "1224", "2157"],
    "ec": ["1.1.1.1", "1.1.1.10", "1.1.-.-", "2.-.-.-", "2.7.1.n1"],
    "keyword": ["Transport", "Symport", "Ion channel"],
    "go": ["GO:1", "GO:2", "GO:3"],
}


def some(values, least=0):
    return st.lists(st.sampled_from(values), min_size=least, max_size=3, unique=True)


conditions = st.one_of(
    st.builds(Condition, st.just("fragment"), st.just(()), st.booleans()),
    *(st.builds(Condition, st.just(f), some(v, 1).map(tuple), st.booleans()) for f, v in VALUES.items()),
)
clauses = st.lists(conditions, min_size=1, max_size=3).map(lambda each: Clause(tuple(each)))
rules = st.lists(clauses, min_size=1, max_size=3).map(lambda each: Rule("R", tuple(each), ()))
proteins = st.fixed_dictionaries(
    {
        "interpro": some(VALUES["signature"][:3]),
        "signatures": some(["PF1"]),
        "lineage_ids": st.sampled_from(LINEAGES),
        "ec": some(VALUES["ec"]),
        "keywords": some(VALUES["keyword"]),
        "go": some(VALUES["go"]),
        "fragment": st.booleans(),
    }
)


def has(protein, field, value):
    if field == "signature":
        return value in protein["interpro"] + protein["signatures"]
    if field == "taxon":
        return value in protein["lineage_ids"]
    if field == "ec":
        levels = [level for level in value.split(".") if level != "-"]
        return any(ec.split(".")[: len(levels)] == levels for ec in protein["ec"])
    return any(
        value in (own, *BROADER.get(own, ())) for own in protein["go" if field == "go" else "keywords"]
    )


def holds(protein, condition):
    if condition.field == "fragment":
        return protein["fragment"] != condition.negated
    if condition.field == "taxon" and condition.negated:
        lineage = protein["lineage_ids"]
        if not lineage or any(lineage[-1] in BROADER.get(value, ()) for value in condition.values):
            return False
    return any(has(protein, condition.field, value) for value in condition.values) != condition.negated


def frame(rows):
    return PROTEINS.conform(pl.DataFrame(rows, schema={key: PROTEINS.schema[key] for key in rows[0]}))


@settings(max_examples=150)
@given(st.lists(rules, max_size=4), st.lists(proteins, min_size=1, max_size=6))
def test_matches_what_a_plain_reading_of_the_rules_gives(rules, proteins):
    expected = [
        (row, r, c)
        for row, protein in enumerate(proteins)
        for r, rule in enumerate(rules)
        for c, clause in enumerate(rule.clauses)
        if all(holds(protein, condition) for condition in clause.conditions)
    ]
    assert Matcher(rules, BROADER).match(frame(proteins)).drop("matched").rows() == expected


def test_says_which_alternative_matched_in_the_order_of_the_conditions():
    clause = Clause(
        (
            Condition("signature", ("IPR1", "IPR2")),
            Condition("taxon", ("2",)),
            Condition("keyword", ("Ion channel",)),
            Condition("fragment", negated=True),
        )
    )
    protein = {"interpro": ["IPR2"], "lineage_ids": ["2"], "keywords": ["ion CHANNEL"]}
    found = Matcher([Rule("R", (clause,), ())]).match(frame([protein]))
    assert found["matched"].to_list() == ['IPR2 taxon:2 keyword:"Ion channel" !fragment']


def test_no_proteins_give_no_matches():
    rule = Rule("R", (Clause((Condition("signature", ("IPR1",), negated=True),)),), ())
    assert Matcher([rule]).match(PROTEINS.empty()).is_empty()
