"""Reading URML, the XML in which UniProt publishes UniRule and ARBA for UniFIRE."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

import orjson
from lxml import etree

from biocurate.errors import DataError
from biocurate.formats.model_json import parse_clause, parse_model
from biocurate.formats.rule_terms import Skipped, Unsupported, annotation_of, plain_signature
from biocurate.rules import Annotation, Clause, Condition, Model, Rule

RULES_NAMESPACE = "http://uniprot.org/urml/rules"
FACTS_NAMESPACE = "http://uniprot.org/urml/facts"
# The types of `information` in which biocurate keeps what URML has no place for.
MODEL_FACTS, CLAUSE_FACTS, RULE_SET = "BIOCURATE_MODEL", "BIOCURATE_AND", "BIOCURATE_SET"
MAX_INHERITED_CLAUSES = 100_000
MAX_INHERITANCE_DEPTH = 100

Element = etree._Element
Ands = list[tuple[Condition, ...]]
_PREFIX_LENGTH = len(RULES_NAMESPACE) + 2
_TRUE, _FALSE = ("true", "1"), ("false", "0")


class _Entry(NamedTuple):
    """One `rule` element. A part that cannot be applied is replaced by the reason."""

    parent: str | None
    ands: Ands | str
    annotations: dict[str, list[Annotation]] | str  # by the rule id that is given as their evidence
    scored: dict[frozenset[Condition], Clause]  # by their conditions, so an edited AND loses its score
    settings: Model | None  # a model without its rules, on the first rule of a file that biocurate wrote
    rule_set: str | None  # "rules" or "ec_rules", in a file that biocurate wrote


def parse_urml(data: bytes, file: str) -> Model:
    """The rules that can be applied whole. `about["skipped"]` names the others."""
    if b"<!ENTITY" in data:
        raise DataError("defines XML entities, which URML does not use; remove them", file)
    entries: dict[str, _Entry] = {}
    events = etree.iterparse(
        BytesIO(data),
        tag=f"{{{RULES_NAMESPACE}}}rule",
        encoding="utf-8",
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    line = None
    try:
        for _, element in events:
            line, id = element.sourceline, element.attrib["id"]
            if id in entries:
                raise DataError(f"a second rule has the id {id}; give each its own", file, line)
            entries[id] = _entry(element, file)
            element.clear()
    except etree.XMLSyntaxError as error:
        raise DataError(
            f"damaged or cut short ({error.msg}); get the file again", file, error.lineno
        ) from None
    except DataError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        found = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DataError(f"this rule is not valid URML ({found})", file, line) from None
    root = events.root
    if not entries:
        raise DataError(f"holds no URML rules; its root is <{etree.QName(root).localname}>", file)
    about = {"format": "URML", **{key: root.get(key) for key in ("name", "version") if root.get(key)}}
    settings = next((entry.settings for entry in entries.values() if entry.settings), Model((), about=about))
    return _model(entries, settings, file)


def _model(entries: dict[str, _Entry], settings: Model, file: str) -> Model:
    skipped = Skipped()
    sets: dict[str, dict[tuple[str, tuple[Annotation, ...]], list[Clause]]] = {"rules": {}, "ec_rules": {}}
    for id, entry in entries.items():
        ands = _inherited(id, entries, file)
        if isinstance(ands, str) or isinstance(entry.annotations, str):
            skipped.add(id, ands if isinstance(ands, str) else entry.annotations)
            continue
        clauses = [entry.scored.get(frozenset(each)) or Clause(each) for each in ands]
        for evidence, annotations in entry.annotations.items():
            sets[entry.rule_set or "rules"].setdefault((evidence, tuple(annotations)), []).extend(clauses)
    rules, ec_rules = (
        tuple(Rule(id, tuple(clauses), annotations) for (id, annotations), clauses in each.items())
        for each in sets.values()
    )
    return replace(settings, rules=rules, ec_rules=ec_rules, about={**settings.about, **skipped.about()})


def _inherited(id: str, entries: dict[str, _Entry], file: str) -> Ands | str:
    """A rule's ANDs, each joined with each of those of the rules that it extends."""
    entry = entries[id]
    ands = entry.ands
    for _ in range(MAX_INHERITANCE_DEPTH):
        if entry.parent is None or isinstance(ands, str):
            return ands
        if entry.parent not in entries:
            raise DataError(f"rule {id} extends {entry.parent}, which is not in the file", file)
        entry = entries[entry.parent]
        if isinstance(entry.ands, str):
            return entry.ands
        if len(ands) * len(entry.ands) > MAX_INHERITED_CLAUSES:
            raise DataError(f"rule {id} inherits over the limit of {MAX_INHERITED_CLAUSES:,} ANDs", file)
        ands = [tuple(dict.fromkeys(first + second)) for first in entry.ands for second in ands]
    raise DataError(f"rule {id} extends itself, or more than {MAX_INHERITANCE_DEPTH} rules", file)


def _entry(rule: Element, file: str) -> _Entry:
    parts = {part.tag[_PREFIX_LENGTH:]: part for part in rule}
    scored, settings, rule_set = {}, None, None
    for information in parts.get("meta", ()):
        type = information.get("type")
        if type == CLAUSE_FACTS:
            clause = parse_clause(orjson.loads(information.text or ""))
            scored[frozenset(clause.conditions)] = clause
        elif type == MODEL_FACTS:
            settings = parse_model((information.text or "").encode(), file)
        elif type == RULE_SET:
            rule_set = "ec_rules" if information.text == "ec_rules" else "rules"
    ands: Ands | str
    annotations: dict[str, list[Annotation]] | str
    try:
        if rule.get("procedural") in _TRUE:
            raise Unsupported("procedural")
        if rule.get("status", "APPLY") != "APPLY" and not rule_set:
            raise Unsupported(f"with status {rule.get('status')}")
        if not all(map(len, [parts["conditions"], *parts["conditions"]])):
            raise ValueError("an empty <AND> or <conditions>")
        ands = [
            tuple([each for condition in group for each in _conditions(condition, bool(rule_set))])
            for group in parts["conditions"]
        ]
    except Unsupported as reason:
        ands = str(reason)
    try:
        annotations = _annotations(parts["actions"], rule.get("id", "")) if "actions" in parts else {}
    except Unsupported as reason:
        annotations = str(reason)
    return _Entry(rule.get("extends"), ands, annotations, scored, settings, rule_set)


def _conditions(condition: Element, ours: bool) -> list[Condition]:
    fact = _fact_type(condition.attrib["on"])
    if fact == "ProteinSignature":
        found = [_signature(condition)]
    elif fact == "Organism":
        found = [each for filter in condition for each in _taxa(filter)]
    elif fact == "Protein":
        found = [_fragment(filter) for filter in condition]
    elif fact == "ProteinAnnotation" and ours:  # in UniProt's files it would test another rule's call
        type, values = map(_values, condition)
        found = [Condition(annotation_of(type[0], "").kind, values)]  # type: ignore[arg-type]
        if found[0].field not in ("ec", "keyword", "go"):
            raise Unsupported(f"testing {type[0]}")
    else:
        raise Unsupported("positional" if fact.startswith(("Positional", "Template")) else f"testing {fact}")
    if condition.get("collect") in _TRUE:
        raise Unsupported("collecting facts")
    if condition.get("exists") not in _FALSE:
        return found
    if len(found) != 1:
        raise Unsupported("negating several filters at once")
    return [found[0]._replace(negated=not found[0].negated)]


def _signature(condition: Element) -> Condition:
    found = []
    for filter in condition:
        on, negated = filter.get("on"), filter.get("negative") in _TRUE
        if on == "signature":
            values = tuple([field.text or "" for field in filter if field.get("attribute") == "value"])
        elif on == "signature.value":
            values = _values(filter)
        elif on == "signature.type" and not negated:
            continue  # the accession implies it
        else:
            raise Unsupported(f"testing {on}")
        found.append(Condition("signature", tuple(map(plain_signature, values)), negated))
    if len(found) != 1 or not found[0].values:
        raise Unsupported("testing signatures other than by accession")
    return found[0]


def _taxa(filter: Element) -> Iterator[Condition]:
    if filter.get("on") != "lineage.ids":
        raise Unsupported(f"testing {filter.get('on')}")
    negated = filter.get("negative") in _TRUE
    if filter[0].get("operator") != "all" or len(filter[0]) == 1:
        yield Condition("taxon", _values(filter), negated)
    elif negated:
        raise Unsupported("negating several filters at once")
    else:
        yield from (Condition("taxon", ((value.text or "").strip(),)) for value in filter[0])


def _fragment(filter: Element) -> Condition:
    if filter.get("on") != "sequence.isFragment":
        raise Unsupported(f"testing {filter.get('on')}")
    whole = len(filter) > 0 and _values(filter)[0] in _FALSE
    return Condition("fragment", (), whole != (filter.get("negative") in _TRUE))


def _values(filter: Element) -> tuple[str, ...]:
    """The values of a filter, any one of which meets it."""
    test = filter[0]
    name = test.tag[_PREFIX_LENGTH:]
    if name == "value":
        return ((test.text or "").strip(),)
    if name not in ("contains", "in") or (test.get("operator") == "all" and len(test) > 1):
        raise Unsupported(f"testing {filter.get('on')} with <{name}>")
    if len(test) == 0:
        raise ValueError(f"an empty <{name}>")
    return tuple([(value.text or "").strip() for value in test])


def _annotations(actions: Element, id: str) -> dict[str, list[Annotation]]:
    by_evidence: dict[str, list[Annotation]] = {}
    for action in actions:
        if action.get("type") not in ("create", "declare"):
            raise Unsupported("changing other rules' calls")
        for fact in action:
            fields = {}
            for wire in f"{action.get('with', '')} {fact.get('with', '')}".split():
                name, _, value = wire.partition(":")
                fields[name] = value.strip("'")
            for field in fact:
                if field.get("attribute") is None or field.get("isReference") in _TRUE:
                    raise Unsupported("procedural")
                fields[str(field.get("attribute"))] = field.text or ""
            type = _fact_type(fact.attrib["type"])
            if "positionStart" in fields or "positionEnd" in fields or type.startswith("Positional"):
                raise Unsupported("positional")
            if type != "ProteinAnnotation":
                raise Unsupported(f"creating {type}")
            annotation = annotation_of(fields["type"].strip(), fields.get("value", ""))
            by_evidence.setdefault(fields.get("evidence", id), []).append(annotation)
    return by_evidence


def _fact_type(qualified_name: str | bytes) -> str:
    return str(qualified_name).rpartition(":")[2]
