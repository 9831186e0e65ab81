"""A learned model as versioned JSON. Reading one runs no code."""

from collections.abc import Iterable
from typing import Any, get_args

import orjson
from xopen import xopen

from biocurate.errors import DataError
from biocurate.files import PathLike, replace_whole
from biocurate.rules import Annotation, Clause, Condition, Field, Model, Rule

FORMAT = "biocurate-rules"
VERSION = 1

_FIELDS = frozenset(get_args(Field))
_NUMBERS = {"score": float, "support": int, "confidence": float, "lift": float, "log10_p": float}
_LISTS = ("examples", "counter_examples", "shared")


def is_model(data: bytes) -> bool:
    return data.lstrip().startswith(b"{") and f'"{FORMAT}"'.encode() in data


def model_json(model: Model) -> bytes:
    document = {
        "format": FORMAT,
        "version": VERSION,
        **vars(model),
        "rules": [_rule_json(rule) for rule in model.rules],
        "ec_rules": [_rule_json(rule) for rule in model.ec_rules],
    }
    return orjson.dumps(document, default=dict, option=orjson.OPT_SERIALIZE_NUMPY)


def write_model(model: Model, path: PathLike) -> None:
    """Write `model`, compressed if the extension says so."""
    with replace_whole(path) as draft, xopen(draft, "wb", threads=0) as stream:
        stream.write(model_json(model) + b"\n")


def parse_model(data: bytes, file: str) -> Model:
    try:
        document = orjson.loads(data)
        if (version := int(document["version"])) > VERSION:
            raise DataError(f"a model in format {version}, from a newer biocurate; upgrade biocurate", file)
        return Model(
            rules=tuple(map(_rule, document["rules"])),
            ec_rules=tuple(map(_rule, document["ec_rules"])),
            domains=_texts(document["domains"]),
            min_score=float(document["min_score"]),
            names={key: str(name) for key, name in document["names"].items()},
            broader={key: _texts(above) for key, above in document["broader"].items()},
            seen_signatures=_texts(document["seen_signatures"]),
            vetoed={id: _texts(each) for id, each in document.get("vetoed", {}).items()},
            about=dict(document["about"]),
        )
    except DataError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        found = f"no {error}" if isinstance(error, KeyError) else error
        raise DataError(
            f"the model is damaged or cut short ({found}); learn or copy it again", file
        ) from None


def _rule_json(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "annotations": [annotation._asdict() for annotation in rule.annotations],
        "clauses": list(map(clause_json, rule.clauses)),
    }


def clause_json(clause: Clause) -> dict[str, Any]:
    return _without_defaults(clause) | {"conditions": list(map(_without_defaults, clause.conditions))}


def _without_defaults(item: Clause | Condition) -> dict[str, Any]:
    defaults = item._field_defaults
    return {
        key: value for key, value in item._asdict().items() if key not in defaults or value != defaults[key]
    }


def _rule(item: dict[str, Any]) -> Rule:
    annotations = tuple(Annotation(str(each["kind"]), str(each["value"])) for each in item["annotations"])
    return Rule(str(item["id"]), tuple(map(parse_clause, item["clauses"])), annotations)


def parse_clause(item: dict[str, Any]) -> Clause:
    facts: dict[str, Any] = {key: kind(item[key]) for key, kind in _NUMBERS.items() if key in item}
    facts |= {key: _texts(item[key]) for key in _LISTS if key in item}
    return Clause(tuple(map(_condition, item["conditions"])), **facts)


def _condition(item: dict[str, Any]) -> Condition:
    if item["field"] not in _FIELDS:
        raise ValueError(f"a condition on {item['field']!r}")
    return Condition(item["field"], _texts(item.get("values", ())), bool(item.get("negated")))


def _texts(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, values))
