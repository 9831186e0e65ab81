"""UniProt's own formats. The rules here are made up."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.annotate import annotate
from biocurate.api.rule_files import read_rule_file
from biocurate.errors import DataError

PATHWAY = '<field attribute="type">comment.pathway</field><field attribute="value">A; B</field>'
FRAGMENT = '<condition on="f:Protein" bind="protein"><filter on="sequence.isFragment" {}</condition>'
LENGTH = '<condition on="f:Protein"><filter on="sequence.length"><range start="9"/></filter></condition>'


def signature(value, attributes=""):
    fields = f'<field attribute="type">PFAM</field><field attribute="value">{value}</field>'
    test = f'<filter on="signature">{fields}</filter>'
    return f'<condition on="f:ProteinSignature" {attributes}>{test}</condition>'


def taxa(*ids, operator="any", negative="false"):
    values = "".join(f"<value>{id}</value>" for id in ids)
    test = (
        f'<filter on="lineage.ids" negative="{negative}"><contains operator="{operator}">{values}</contains>'
    )
    return f'<condition on="f:Organism" of="protein">{test}</filter></condition>'


def rule(id, *ands, attributes="", fields=PATHWAY, wires="protein"):
    conditions = "".join(f"<AND><!-- a note -->{each}</AND>" for each in ands)
    action = f'<action type="create" with="{wires}"><fact type="f:ProteinAnnotation">{fields}</fact></action>'
    actions = f"<actions>{action}</actions>" if fields else ""
    return f'<rule id="{id}" {attributes}><conditions>{conditions}</conditions>{actions}</rule>\n'


def urml(*rules):
    names = 'xmlns="http://uniprot.org/urml/rules" xmlns:f="http://uniprot.org/urml/facts"'
    return f"<rules {names}>\n{''.join(rules)}</rules>".encode()


def ands(data):
    return {rule.id: list(map(str, rule.clauses)) for rule in read_rule_file(data, "f").rules}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (signature("PF00001") + signature("G3DSA:1.1.1.1", 'exists="false"'), "PF00001 !1.1.1.1"),
        (taxa(2, 2157) + taxa(1224, negative="true"), "taxon:2|taxon:2157 !taxon:1224"),
        (taxa(2, 1224, operator="all"), "taxon:2 taxon:1224"),
        (taxa(12), "taxon:74109"),  # a merged id
        (FRAGMENT.format('negative="true"/>'), "!fragment"),
        (FRAGMENT.format("><value>false</value></filter>"), "!fragment"),
    ],
)
def test_urml_conditions(conditions, expected):
    assert ands(urml(rule("R", conditions))) == {"R": [expected]}


def test_a_rule_inherits_each_and_of_its_parent_and_is_known_by_its_evidence():
    child = rule("child", taxa(2), attributes='extends="parent"', wires="protein evidence:'UR1'")
    parent = rule("parent", signature("PF00001"), signature("PF00002"), fields="")
    assert ands(urml(child, parent)) == {"UR1": ["PF00001 taxon:2", "PF00002 taxon:2"]}


def test_rules_that_cannot_be_applied_whole_are_named_and_left_out(caplog):
    one = signature("PF00001")
    model = read_rule_file(
        urml(
            rule("good", one),
            rule("long", one, one + LENGTH),
            rule("heir", one, attributes='extends="long"'),
            rule("site", one, wires="protein positionStart:match.start"),
            rule("mapped", one + '<condition on="f:PositionalMapping"/>'),
            rule("code", one, attributes='procedural="true"'),
            rule("trial", one, attributes='status="TEST"'),
            rule("neither", taxa(2, 1224, operator="all", negative="true")),
        ),
        "f",
    )
    assert [rule.id for rule in model.rules] == ["good"]
    assert model.about["skipped"] == {
        "testing sequence.length": ["long", "heir"],
        "positional": ["site", "mapped"],
        "procedural": ["code"],
        "with status TEST": ["trial"],
        "negating several filters at once": ["neither"],
    }
    assert "2 rules not applied (positional): site, mapped" in caplog.text


GOOD = urml(rule("R", signature("PF00001") + taxa(2)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GOOD[:-9], "cut short"),
        (b'<!DOCTYPE rules [<!ENTITY a "b">]>' + GOOD, "entities"),
        ('<!DOCTYPE rules [<!ENTITY a "b">]><rules/>'.encode("utf-16"), "entities"),
        (b"<html><body>Gone</body></html>", "its root is <html>"),
        (urml(rule("R", taxa(2)), rule("R", taxa(2))), "line 3: a second rule"),
        (urml(rule("R", taxa(2), attributes='extends="R"')), "extends itself"),
        (urml(rule("R", taxa(2), attributes='extends="S"')), "not in the file"),
        (urml(rule("R", LENGTH)), "holds no rule that can be applied; 1 rule"),
        (urml(rule("R", "<condition/>")), "lacks 'on'"),
        (urml(rule("R", "")), "an empty <AND>"),
        (b'{"results": [], "error": "Error encountered when streaming data."}', "UniProt's error message"),
        (b'{"results": [{"primaryAccession": "P1"}]}', "lacks 'uniRuleId'"),
        (b'{"results": [', "not valid JSON"),
    ],
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(DataError, match=message):
        read_rule_file(data, "f")


def arba(id, conditions, *annotations):
    return {
        "uniRuleId": id,
        "mainRule": {"conditionSets": [{"conditions": conditions}], "annotations": annotations},
    }


FAMILY = {"type": "PANTHER id", "conditionValues": [{"value": "PTHR10000"}], "isNegative": False}
NOT_ARCHAEA = {"type": "taxon", "conditionValues": [{"value": "Archaea", "cvId": "2157"}], "isNegative": True}
COMMENT = {"comment": {"commentType": "PATHWAY", "texts": [{"value": "A; B."}]}}
GOOD_JSON = json.dumps({"results": [arba("A1", [FAMILY, NOT_ARCHAEA], COMMENT)]}).encode()


@given(st.sampled_from([GOOD, GOOD_JSON]), st.integers(0, 600), st.integers(1, 60), st.binary(max_size=2))
def test_a_damaged_file_is_read_or_refused(data, start, length, patch):
    try:
        model = read_rule_file(data[:start] + patch + data[start + length :], "f")
    except DataError:
        return
    assert len(model.rules) == 1


def test_arba_json_gives_the_calls_of_the_same_rule_in_urml():
    same = urml(rule("A1", signature("PTHR10000") + taxa(2157, negative="true")))
    proteins = pl.DataFrame(
        {"id": ["p", "q"], "signatures": [["PTHR10000"]] * 2, "taxon_id": ["562", "2162"]}
    )
    for data in (GOOD_JSON, same):
        calls = annotate(proteins, model=read_rule_file(data, "f"))
        assert calls.select("protein", "annotation", "rule", "score").rows() == [("p", "A; B", "A1", None)]


def test_arba_annotations_are_spelled_as_unifire_prints_them():
    reaction = {
        "name": "a = b",
        "ecNumber": "1.1.1.1",
        "reactionCrossReferences": [{"database": "Rhea", "id": "R:1"}],
    }
    place = {"location": {"value": "Cell membrane"}, "topology": {"value": "Lipid-anchor"}}
    payloads = [
        {"dbReference": {"database": "GO", "id": "GO:0006810"}},
        {"keyword": {"id": "KW-0813", "name": "Transport"}},
        {"comment": {"commentType": "CATALYTIC ACTIVITY", "reaction": reaction}},
        {"comment": {"commentType": "SUBCELLULAR LOCATION", "subcellularLocations": [place]}},
        {"proteinDescription": {"recommendedName": {"ecNumbers": [{"value": "1.1.1.1"}]}}},
    ]
    unknown = arba("A2", [FAMILY, {"type": "gene location", "conditionValues": []}], COMMENT)
    model = read_rule_file(json.dumps([arba("A1", [FAMILY], *payloads), unknown]).encode(), "f")
    assert model.rules[0].annotations == (
        ("go", "GO:0006810"),
        ("keyword", "Transport"),
        ("comment.catalytic_activity", "Reaction=a = b; Xref=Rhea:R:1; EC=1.1.1.1;"),
        ("comment.subcellular_location", "Cell membrane; Lipid-anchor"),
        ("ec", "1.1.1.1"),
    )
    assert model.about["skipped"] == {"testing gene location": ["A2"]}


def test_unifires_sample_gives_its_15_non_positional_rows(cli, data):
    folder = data / "unifire"
    rules = folder / "unirule-urml-latest.xml"
    run = cli("annotate", folder / "input_ipr.fasta.xml", "--model", rules, "--format", "unifire")
    lines = (folder / "unifire_output.tsv").read_text(encoding="utf-8").splitlines()
    expected = [line for line in lines if "\tfeature." not in line]
    assert run.out.splitlines() == expected
    assert len(expected) == 1 + 15
    assert "13 rules not applied (positional)" in run.err


def test_real_arba_rules(data):
    assert ands((data / "unifire/ARBA00037344_urml.xml").read_bytes()) == {
        "ARBA00037344": ["taxon:6656 PTHR45767:SF2 IPR001766"]
    }
    assert ands((data / "unifire/ARBA00026249.json").read_bytes())["ARBA00026249"][:2] == [
        "IPR005982 IPR008255 IPR023753",
        "3.50.50.60:FF:000064 taxon:2759",
    ]
