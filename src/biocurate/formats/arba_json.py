"""ARBA rules as UniProt's REST service gives them: one rule, a list, or a page of `results`."""

from collections.abc import Iterator
from typing import Any

from biocurate.errors import DataError
from biocurate.formats.json_tables import load_json
from biocurate.formats.rule_terms import Skipped, Unsupported, annotation_of, plain_signature
from biocurate.rules import Annotation, Clause, Condition, Model, Rule

Json = dict[str, Any]
# Parts of UniRule's rules, which come in the same layout.
_SIDE_RULES = {
    "otherRules": "special cases",
    "positionFeatureSets": "positional",
    "samFeatureSets": "positional",
}


def parse_arba(data: bytes, file: str) -> Model:
    """The rules that can be applied whole. `about["skipped"]` names the others."""
    document = load_json(data, file)
    if isinstance(document, dict):
        if problem := document.get("error") or document.get("messages"):
            raise DataError(f"holds UniProt's error message ({problem}); download it again", file)
        document = document.get("results", [document])
    rules, skipped = [], Skipped()
    number = 0
    try:
        for number, item in enumerate(document, 1):  # noqa: B007 (the handler names it)
            id, main = str(item["uniRuleId"]), item["mainRule"]
            try:
                clauses = [
                    Clause(tuple(map(_condition, each["conditions"]))) for each in main["conditionSets"]
                ]
                annotations = [
                    each for payload in main.get("annotations", ()) for each in _annotations(payload)
                ]
                rules.append(Rule(id, tuple(clauses), tuple(annotations)))
            except Unsupported as reason:
                skipped.add(id, reason)
            for part in filter(item.get, _SIDE_RULES):
                skipped.add(f"{id}/{part}", _SIDE_RULES[part])
    except (AttributeError, LookupError, TypeError) as error:
        found = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DataError(f"neither a biocurate model nor ARBA rules (item {number}: {found})", file) from None
    return Model(tuple(rules), about={"format": "ARBA JSON", **skipped.about()})


def _condition(item: Json) -> Condition:
    type, values, negated = item["type"], item.get("conditionValues", ()), bool(item.get("isNegative"))
    if type == "fragment":
        return Condition("fragment", (), negated)
    if type == "taxon" and values and all("cvId" in value for value in values):
        return Condition("taxon", tuple([str(value["cvId"]) for value in values]), negated)
    if type.endswith(" id") and values:
        return Condition("signature", tuple([plain_signature(value["value"]) for value in values]), negated)
    raise Unsupported(f"testing {type}")


def _annotations(payload: Json) -> list[Annotation]:
    """Spelled as UniFIRE prints them, so that a rule gives the same calls from JSON and from URML."""
    if reference := payload.get("dbReference"):
        found = [(f"xref.{reference['database']}", reference["id"])]
    elif keyword := payload.get("keyword"):
        found = [("keyword", keyword["name"])]
    elif comment := payload.get("comment"):
        type = comment["commentType"].lower().replace(" ", "_")
        found = [(f"comment.{type}", text) for text in _comment_texts(comment)]
    elif description := payload.get("proteinDescription"):
        found = list(_names(description))
    elif name := payload.get("gene", {}).get("geneName"):
        found = [("gene.name.primary", name["value"])]
    else:
        found = []
    if not found:
        raise Unsupported("with an unknown type of annotation")
    return [annotation_of(type, value) for type, value in found]


def _comment_texts(comment: Json) -> Iterator[str]:
    yield from (text["value"].removesuffix(".") for text in comment.get("texts", ()))
    if reaction := comment.get("reaction"):
        references = _references(reaction.get("reactionCrossReferences", ()))
        yield _fields(Reaction=reaction["name"], Xref=references, EC=reaction.get("ecNumber"))
    for cofactor in comment.get("cofactors", ()):
        references = _references(filter(None, [cofactor.get("cofactorCrossReference")]))
        yield _fields(Name=cofactor["name"], Xref=references)
    for place in comment.get("subcellularLocations", ()):
        yield "; ".join(
            place[part]["value"] for part in ("location", "topology", "orientation") if part in place
        )
    yield from (f"Note={text['value']}" for text in comment.get("note", {}).get("texts", ()))


def _references(references: Any) -> str:
    return ", ".join(f"{reference['database']}:{reference['id']}" for reference in references)


def _fields(**fields: str | None) -> str:
    return " ".join(f"{name}={value};" for name, value in fields.items() if value)


def _names(description: Json) -> Iterator[tuple[str, str]]:
    if description.keys() - {"recommendedName", "alternativeNames"}:
        raise Unsupported("with an unknown type of annotation")
    names = [("recommendedName", description.get("recommendedName", {}))]
    for role, name in names + [("alternativeName", each) for each in description.get("alternativeNames", ())]:
        if "fullName" in name:
            yield f"protein.{role}.fullName", name["fullName"]["value"]
        for part in ("shortName", "ecNumber"):
            yield from ((f"protein.{role}.{part}", each["value"]) for each in name.get(f"{part}s", ()))
