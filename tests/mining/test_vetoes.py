import polars as pl
import pytest

from biocurate.api.learn import learn_rules
from biocurate.errors import DataError
from tests.mining.entries import BACTERIA, GLYCOLYSIS, ROUTE, STEP_1, A, B, C, calls, clauses, family, table

ENTRIES = table(family([A], [STEP_1]), family([B], [GLYCOLYSIS]))
WELL_KNOWN = table(
    *(family([A, f"IPR9100{number:02}"], [STEP_1], BACTERIA) for number in range(10)),
    family([B], [GLYCOLYSIS]),
)
METHODS = pytest.mark.parametrize("options", [{}, {"method": "arba", "min_support": 2}, {"method": "lookup"}])


def veto(protein, **columns):
    return pl.DataFrame([{"protein": protein, "annotation": STEP_1, **columns}])


@METHODS
def test_a_vetoed_training_protein_turns_from_supporter_to_counter_example(options):
    assert STEP_1 in calls(learn_rules(ENTRIES, **options), [A])
    model = learn_rules(ENTRIES, vetoes=veto("P00000"), **options)
    assert list(calls(model, [A, B], "561")) == [GLYCOLYSIS]
    assert model.about["training"]["vetoes"] == 1


@METHODS
@pytest.mark.parametrize(
    "known", [{"interpro": f"{A};{B}"}, {"matched": f"{A} !IPR900005|IPR900006 taxon:2"}]
)
def test_the_sheet_can_describe_a_protein_that_training_lacks(options, known):
    model = learn_rules(ENTRIES, vetoes=veto("gene_7", taxon_id="561", **known), **options)
    assert list(calls(model, [A, B], "561")) == [GLYCOLYSIS]


def test_an_unreviewed_entry_can_describe_it_too():
    entries = pl.concat(
        [ENTRIES, table(family([A], genera=["561"], reviewed=False, id="Q1", secondary_ids=["Q0"]))]
    )
    assert calls(learn_rules(entries, vetoes=veto("Q0")), [A], "561") == {}


def test_a_veto_is_shown_as_a_counter_example():
    entries = table(family([A], [STEP_1], BACTERIA))
    clause = clauses(learn_rules(entries, vetoes=veto("gene_7", interpro=A)), STEP_1)[A]
    assert (clause.support, clause.counter_examples) == (13, ("gene_7",))


def test_a_veto_of_a_subfamily_leaves_the_rest_of_the_family():
    gapdh, e4pdh = "IPR020831", "IPR006422"
    model = learn_rules(table(family([gapdh], [STEP_1])), vetoes=veto("gene_7", interpro=f"{gapdh} {e4pdh}"))
    assert list(calls(model, [gapdh])) == [STEP_1]
    assert calls(model, [gapdh, e4pdh]) == {}


def test_vetoes_that_cannot_be_used_are_named(cli, tmp_path):
    ENTRIES.write_parquet(tmp_path / "entries.parquet")
    sheet = tmp_path / "vetoes.csv"
    sheet.write_text(
        f'Protein,Annotation\nnobody,"{STEP_1}"\nP00001,No such\nP00000,"PATHWAY: {STEP_1}."\n', "utf-8"
    )
    result = cli("rules", "learn", tmp_path / "entries.parquet", "--vetoes", sheet, "-o", tmp_path / "m.json")
    assert result.code == 0
    assert "1 of 3 vetoes (nobody)" in result.err
    assert "1 of 3 vetoes (P00001)" in result.err


def test_a_sheet_without_annotations_is_refused():
    with pytest.raises(DataError, match="no column named annotation"):
        learn_rules(ENTRIES, vetoes=pl.DataFrame({"protein": ["P00000"]}))


@METHODS
@pytest.mark.parametrize("rejected", [STEP_1, ROUTE])
@pytest.mark.parametrize("known", [{}, {"interpro": A}])
def test_a_rejected_call_is_never_repeated(options, rejected, known):
    model = learn_rules(WELL_KNOWN, vetoes=veto("gene_7", annotation=rejected, **known), **options)
    assert calls(model, [A], id="gene_7") == {}


def test_one_veto_does_not_undo_a_rule_with_very_many_witnesses():
    model = learn_rules(WELL_KNOWN, vetoes=veto("gene_7", interpro=A))
    assert list(calls(model, [A], id="gene_8")) == [STEP_1]


def test_a_vetoed_proteins_own_domain_is_forbidden():
    model = learn_rules(ENTRIES, vetoes=veto("gene_7", interpro=f"{A} {C}"))
    assert list(calls(model, [A])) == [STEP_1]
    assert calls(model, [A, C]) == {}


@METHODS
def test_vetoes_may_be_none_or_leave_no_supporter(options):
    assert learn_rules(ENTRIES, vetoes=veto("P00000").clear(), **options).rules
    assert not learn_rules(ENTRIES.head(1), vetoes=veto("P00000"), **options).rules
