"""Writing URML that UniFIRE's schema accepts and that biocurate reads back without loss."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from xml.sax.saxutils import escape, quoteattr

import orjson

from biocurate import __version__
from biocurate.errors import DataError
from biocurate.formats.model_json import clause_json, model_json
from biocurate.formats.rule_terms import ANNOTATION_TYPES, signature_type
from biocurate.formats.urml_reader import (
    CLAUSE_FACTS,
    FACTS_NAMESPACE,
    MODEL_FACTS,
    RULE_SET,
    RULES_NAMESPACE,
)
from biocurate.rules import Clause, Condition, Model, Rule

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def urml_lines(model: Model) -> Iterator[str]:
    """ANDs that UniFIRE must not apply go into rules whose status is DISUSED.

    They are those that score below the model's threshold, and those that test a protein's annotations.
    """
    parts = [
        (rule._replace(clauses=clauses), rule_set, status)
        for rule_set, rules in (("rules", model.rules), ("ec_rules", model.ec_rules))
        for rule in rules
        for status in ("APPLY", "DISUSED")
        if (clauses := tuple(each for each in rule.clauses if _status(each, rule_set, model) == status))
    ]
    if not parts:
        raise DataError("the model has no rules, and URML needs at least one")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield (
        f'<rules xmlns="{RULES_NAMESPACE}" xmlns:fact="{FACTS_NAMESPACE}" '
        f'name="org.biocurate.rules" version="{__version__}">'
    )
    taken: dict[str, Iterator[int]] = {}
    for rule, rule_set, status in parts:
        meta = [("CREATOR", "biocurate"), (RULE_SET, rule_set)]
        meta += [(CLAUSE_FACTS, _json(clause_json(each))) for each in rule.clauses]
        meta += (
            []
            if taken
            else [(MODEL_FACTS, model_json(replace(model, rules=(), ec_rules=())).decode().strip())]
        )
        yield f'  <rule id="{_xml_id(rule.id, taken)}" status="{status}">'
        yield "    <meta>"
        yield from (f'      <information type="{type}">{_text(text)}</information>' for type, text in meta)
        yield "    </meta>"
        yield from (f"    {line}" for line in _body(rule, model.names))
        yield "  </rule>"
    yield "</rules>"


def _status(clause: Clause, rule_set: str, model: Model) -> str:
    weak = not clause.reaches(model.min_score)
    on_annotations = any(condition.field in ANNOTATION_TYPES for condition in clause.conditions)
    return "DISUSED" if weak or on_annotations or rule_set == "ec_rules" else "APPLY"


def _xml_id(id: str, taken: dict[str, Iterator[int]]) -> str:
    """A valid and unique form of a rule's id. The id itself travels as the evidence."""
    base = unique = re.sub(r"[^\w.-]|^(?=[\d.-]|$)", "_", id, flags=re.ASCII)
    while unique in taken:
        unique = f"{base}_{next(taken[base])}"
    taken[unique] = count(2)
    return unique


def _body(rule: Rule, names: Mapping[str, str]) -> Iterator[str]:
    yield "<conditions>"
    for clause in rule.clauses:
        yield "  <AND>"
        yield from (f"    {line}" for line in _conditions(clause, names))
        yield "  </AND>"
    yield "</conditions>"
    wires = f"evidence:'{'_'.join(rule.id.split())}' protein"
    yield "<actions>"
    yield f'  <action type="create" with={quoteattr(wires)}>'
    for kind, value in rule.annotations:
        yield '    <fact type="fact:ProteinAnnotation">'
        yield f'      <field attribute="type">{_text(ANNOTATION_TYPES.get(kind, kind))}</field>'
        yield f'      <field attribute="value">{_text(value)}</field>'
        yield "    </fact>"
    yield "  </action>"
    yield "</actions>"


def _conditions(clause: Clause, names: Mapping[str, str]) -> Iterator[str]:
    """Laid out as UniProt's are: the protein, its organism, then a condition for each signature."""
    filters = {"fragment": "", "taxon": ""}
    others = []
    for condition in clause.conditions:
        negative = ' negative="true"' if condition.negated else ""
        if condition.field == "fragment":
            filters["fragment"] += f'<filter on="sequence.isFragment"{negative}/>'
        elif condition.field == "taxon":
            taxa = _any("contains", condition.values, names)
            filters["taxon"] += f'<filter on="lineage.ids"{negative}>{taxa}</filter>'
        else:
            others.append(_fact_condition(condition, names))
    yield f'<condition on="fact:Protein" bind="protein">{filters["fragment"]}</condition>'
    if filters["taxon"]:
        yield f'<condition on="fact:Organism" bind="organism" of="protein">{filters["taxon"]}</condition>'
    yield from others


def _fact_condition(condition: Condition, names: Mapping[str, str]) -> str:
    field, values, negated = condition
    if field != "signature":
        filters = f'<filter on="type"><value>{ANNOTATION_TYPES[field]}</value></filter>'
        filters += f'<filter on="value">{_any("in", values, names)}</filter>'
    elif len(values) == 1 and (type := signature_type(values[0])):
        fields = f'<field attribute="type">{type}</field><field attribute="value">{values[0]}</field>'
        filters = f'<filter on="signature">{fields}</filter>'
    else:
        filters = f'<filter on="signature.value">{_any("in", values, names)}</filter>'
    fact = "ProteinSignature" if field == "signature" else "ProteinAnnotation"
    absent = ' exists="false"' if negated else ""
    return f'<condition on="fact:{fact}" with="protein"{absent}>{filters}</condition>'


def _any(tag: str, values: Sequence[str], names: Mapping[str, str]) -> str:
    def item(value: str) -> str:
        description = f" description={quoteattr(_NOT_XML.sub('', names[value]))}" if value in names else ""
        return f"<value{description}>{_text(value)}</value>"

    return f'<{tag} operator="any">{"".join(map(item, values))}</{tag}>'


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("", text))


def _json(item: object) -> str:
    return orjson.dumps(item, default=list, option=orjson.OPT_SERIALIZE_NUMPY).decode()
