import gzip
import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from biocurate.api.annotate import annotate
from biocurate.api.models import load_model
from biocurate.api.rule_files import read_rule_file
from biocurate.api.show import diff_rules, list_rules, show_rules
from biocurate.formats.model_json import write_model
from biocurate.formats.rule_listing import p_value
from biocurate.rules import Annotation, Clause, Condition, Model, Rule

PURT = Condition("signature", ("IPR005862",))
ARCHAEA = Condition("taxon", ("2157",))
# The measures of a rule in the ARBA paper's Table 6.
CLAUSE = Clause((PURT, ARCHAEA), score=0.9, support=224, confidence=1.0, lift=96280 / 224, log10_p=-687.5)
MODEL = Model(
    (Rule("R1", (CLAUSE,), (Annotation("pathway", "A; B"),)),),
    about={"method": "arba", "training": {"proteins": 96280}, "credit": "UniProt, CC BY 4.0"},
)

VALUES = {
    "signature": ["IPR005862", "PF00290", "PTHR10000:SF1", "3.40.50.720", "SSF51735"],
    "taxon": ["2", "2157", "1224"],
    "ec": ["4.2.1.20", "1.-.-.-"],
}
conditions = st.builds(Condition, st.just("fragment"), st.just(()), st.booleans()) | st.one_of(
    st.builds(
        Condition, st.just(field), st.sets(st.sampled_from(values), min_size=1).map(tuple), st.booleans()
    )
    for field, values in VALUES.items()
)
clauses = st.builds(
    lambda conditions, **facts: Clause(conditions, **facts),
    st.sets(conditions, min_size=1, max_size=4).map(tuple),
    score=st.none() | st.floats(0, 1),
    support=st.none() | st.integers(1, 999),
)
texts = st.text('ab é<&"#|;\t', min_size=1, max_size=8).map(str.strip).filter(bool)
rules = st.builds(
    Rule,
    st.sampled_from(["R", "R_2", "1:x"]),
    st.lists(clauses, min_size=1, max_size=3, unique_by=lambda each: frozenset(each.conditions)).map(tuple),
    st.tuples(st.builds(Annotation, st.sampled_from(["pathway", "comment.function"]), texts)),
)
rule_sets = st.lists(rules, min_size=1, max_size=3, unique_by=lambda rule: rule.annotations).map(tuple)
models = st.builds(Model, rule_sets, rule_sets, st.sampled_from([(), ("2", "2157")]), st.floats(0, 1))


def contents(model):
    sets = [
        {(r.id, r.annotations, frozenset(r.clauses)) for r in each} for each in (model.rules, model.ec_rules)
    ]
    return sets, model.domains, model.min_score


@pytest.mark.parametrize("format", ["urml", "rules"])
@given(models)
def test_an_export_reads_back_as_the_same_model(format, model):
    assert contents(read_rule_file(show_rules(model, format=format).encode(), "f")) == contents(model)


@given(models)
def test_urml_is_valid(data, model):
    schema = etree.XMLSchema(file=str(data / "unifire/urml-rules.xsd"))
    schema.assertValid(etree.fromstring(show_rules(model, format="urml").encode()))


@pytest.mark.parametrize("format", ["urml", "rules"])
def test_the_starter_gives_the_same_calls_when_read_back(data, format):
    inputs = [data / "interproscan/C_luteolum_DSM_273.tsv.gz", data / "annotators/prokka_lplantarum.tsv.gz"]
    again = read_rule_file(show_rules(format=format).encode(), "f")
    before, after = (annotate(inputs, model=model, taxon=319225, kinds="all") for model in (None, again))
    columns = ["protein", "annotation", "score", "rule", "matched", "basis"]
    assert set(before["basis"]) == {"signatures", "ec"}
    assert after.select(columns).equals(before.select(columns))


def test_unifire_is_not_given_ands_below_the_threshold():
    root = etree.fromstring(show_rules(replace(MODEL, min_score=0.95), format="urml").encode())
    assert [rule.get("status") for rule in root] == ["DISUSED"]


def test_an_and_edited_in_urml_loses_its_score():
    edited = show_rules(MODEL, format="urml").replace(">IPR005862<", ">IPR005863<")
    assert read_rule_file(edited.encode(), "f").rules[0].clauses[0].score is None


def test_text_reads_like_table_6_with_names_and_credit():
    text = show_rules(MODEL)
    assert "credit: UniProt, CC BY 4.0" in text
    assert "[PREDICT] PATHWAY: A; B\n[IF] IPR005862 (Formate-dependent" in text
    assert "AND taxon:2157 (Archaea)\n" in text
    assert "p 3.16228e-688, distance 1.4094125\n[END] R1" in text


def test_the_table_has_a_row_for_each_and(cli, tmp_path):
    write_model(MODEL, tmp_path / "m.json")
    (row,) = cli("rules", "show", tmp_path / "m.json", "--format", "tsv").table.to_dicts()
    expected = {"rule": "R1", "kind": "pathway", "conditions": "IPR005862 taxon:2157", "support": "224"}
    assert row.items() >= (expected | {"p_value": "3.16228e-688", "score": "0.9"}).items()


@given(st.floats(-5000, 0))
def test_a_p_value_is_never_zero(log10_p):
    mantissa, exponent = p_value(log10_p).split("e")
    assert 1 <= float(mantissa) < 10
    assert math.log10(float(mantissa)) + int(exponent) == pytest.approx(log10_p, abs=1e-5)


def test_the_extension_chooses_the_format(cli, tmp_path):
    assert cli("rules", "show", "-o", tmp_path / "starter.xml.gz").code == 0
    assert gzip.decompress((tmp_path / "starter.xml.gz").read_bytes()).startswith(b"<?xml")
    assert list_rules(tmp_path / "starter.xml.gz").height == list_rules().height
    assert load_model(tmp_path / "starter.xml.gz").about == load_model().about
    run = cli("rules", "diff", "starter", tmp_path / "starter.xml.gz")
    assert (run.table.height, run.err) == (0, "No rule has changed.\n")


def with_clauses(*clauses, **settings):
    return replace(MODEL, rules=(MODEL.rules[0]._replace(clauses=clauses),), **settings)


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        (with_clauses(CLAUSE._replace(conditions=(ARCHAEA, PURT), score=0.901)), []),
        (with_clauses(CLAUSE._replace(score=0.8, support=9)), [("changed", "score, support")]),
        (with_clauses(CLAUSE, min_score=0.95), [("changed", "no longer applied")]),
        (with_clauses(Clause((PURT,))), [("added", "new AND"), ("removed", "AND gone")]),
        (Model(()), [("removed", "annotation gone")]),
    ],
)
def test_diff_shows_what_changed(new, changes):
    assert diff_rules(MODEL, new).select("change", "detail").rows() == changes


def test_the_stored_urml_opens_with_its_scores_and_settings():
    stored = Path(__file__).parents[1] / "stored"
    assert contents(load_model(stored / "rules-v1.xml")) == contents(load_model(stored / "rules-v1.rules"))
