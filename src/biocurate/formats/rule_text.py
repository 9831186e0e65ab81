"""The rule format that curators type.

    biocurate rules 1

    rule tryptophan-synthase
      if signature: IPR002028 | PF00290
        and not taxon: Eukaryota
      then pathway: Amino-acid biosynthesis; L-tryptophan biosynthesis

A bar separates values of which any will do, `and` adds a condition, and `or` starts another AND.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from biocurate.errors import DataError
from biocurate.formats.rule_terms import annotation_of, signature_type
from biocurate.rules import Annotation, Clause, Condition, Field, Model, Rule

VERSION = 1
RELEVANT = Annotation("label", "relevant")
KEYWORD_WITH_GO = "keyword with go"  # any keyword that UniProt maps to this GO term or a descendant

# A field, as the file names it, and one of its values as typed -> the ids that it stands for.
Resolve = Callable[[str, str], tuple[str, ...]]

_FIELDS: dict[str, Field] = {
    "signature": "signature",
    "taxon": "taxon",
    "ec": "ec",
    "keyword": "keyword",
    "go": "go",
    KEYWORD_WITH_GO: "keyword",
}
_HEADER = re.compile(r"biocurate rules (\d{1,6})", re.IGNORECASE)
_COMMENT = re.compile(r"^#.*| #(?: .*|$)")
_TEST = rf"(?:not )?(?:(?:{'|'.join(_FIELDS)}) ?:|fragment(?:$| and | or | then ))"
# Where a statement starts in the middle of a line. A name such as "Stress and defence" has no field after it.
_JOINT = re.compile(rf" (?=(?:and|or) {_TEST}|then (?:relevant$|[\w.]+ ?:))", re.IGNORECASE)
_STATEMENT = re.compile(r"([\w-]*):? ?(.*)")
_RULE_SETS = {"rule": "rules", "ec-rule": "ec_rules"}
_WORDS = "rule, if, and, or, score, support, then, ec-rule, min-score or domains"


def parse_rules(text: str, file: str, resolve: Resolve) -> Model:
    statements = _statements(text)
    line, first = next(statements, (None, ""))
    header = _HEADER.fullmatch(first)
    if not header:
        raise DataError(
            f"not a model, URML or ARBA JSON, and a rule file starts with 'biocurate rules {VERSION}'; "
            f"found {first[:40]!r}",
            file,
            line,
        )
    if int(header[1]) > VERSION:
        raise DataError(f"rules in format {header[1]}, from a newer biocurate; upgrade biocurate", file, line)
    parser = _Parser(resolve)
    for line, statement in statements:
        try:
            parser.take(statement, line)
        except DataError as error:
            raise DataError(str(error), file, line) from None
    for draft in parser.drafts:
        if not draft.clauses or not draft.annotations:
            lacking = "'then', such as 'then relevant'" if draft.clauses else "'if'"
            raise DataError(f"rule {draft.id} has no {lacking}", file, draft.line)
    rules, ec_rules = (
        tuple(Rule(d.id, tuple(d.clauses), tuple(d.annotations)) for d in parser.drafts if d.rule_set == name)
        for name in _RULE_SETS.values()
    )
    return Model(rules, ec_rules, parser.domains, parser.min_score, about={"format": "rule file"})


def rule_lines(model: Model) -> Iterator[str]:
    """The model as a rule file, with the names of its terms as comments."""
    yield f"biocurate rules {VERSION}"
    if model.domains:
        yield f"domains {' | '.join(model.domains)}{_comment(model.domains, model.names)}"
    if model.min_score:
        yield f"min-score {model.min_score}"
    for word, rules in zip(_RULE_SETS, (model.rules, model.ec_rules), strict=True):
        for rule in rules:
            yield from ("", f"{word} {'_'.join(rule.id.split())}")
            for number, clause in enumerate(rule.clauses):
                for place, condition in enumerate(clause.conditions):
                    opening = "    and" if place else "  or" if number else "  if"
                    yield f"{opening} {_condition_text(condition, model.names)}"
                facts = {"score": clause.score, "support": clause.support}
                yield from (f"    {name} {value}" for name, value in facts.items() if value is not None)
            yield from (f"  then {_annotation_text(annotation)}" for annotation in rule.annotations)


@dataclass
class _Draft:
    id: str
    rule_set: str
    line: int
    clauses: list[Clause] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)


class _Parser:
    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self.drafts: list[_Draft] = []
        self.domains: tuple[str, ...] = ()
        self.min_score = 0.0

    def take(self, statement: str, line: int) -> None:
        word, rest = _STATEMENT.findall(statement)[0]
        word = word.lower()
        if word in _RULE_SETS:
            if not rest:
                raise DataError("give the rule a name, as in 'rule transporters'")
            self.drafts.append(_Draft("_".join(rest.split()), _RULE_SETS[word], line))
        elif word == "domains":
            self.domains = self._values("taxon", rest)
        elif word == "min-score":
            self.min_score = _chance(rest)
        elif word not in ("if", "or", "and", "score", "support", "then"):
            raise DataError(f"found {statement[:40]!r}; a line starts with {_WORDS}, or with | to go on")
        elif not self.drafts:
            raise DataError(f"'{word}' comes before any rule; start with a line such as 'rule transporters'")
        else:
            self._extend(self.drafts[-1], word, rest)

    def _extend(self, draft: _Draft, word: str, rest: str) -> None:
        clauses = draft.clauses
        if word == "then":
            draft.annotations += self._annotations(rest)
        elif draft.annotations:
            raise DataError(f"'{word}' comes after 'then'; move it up, or start another rule")
        elif word == "if" and clauses:
            raise DataError("a second 'if'; write 'and' if both must hold, 'or' if either will do")
        elif word != "if" and not clauses:
            raise DataError(f"'{word}' comes before the rule's 'if'")
        elif word in ("if", "or"):
            clauses.append(Clause((self._condition(rest),)))
        elif word == "and":
            clauses[-1] = clauses[-1]._replace(conditions=(*clauses[-1].conditions, self._condition(rest)))
        elif word == "score":
            clauses[-1] = clauses[-1]._replace(score=_chance(rest))
        elif re.fullmatch(r"[0-9]{1,12}", rest):
            clauses[-1] = clauses[-1]._replace(support=int(rest))
        else:
            raise DataError(f"support is a count of proteins, not {rest!r}")

    def _condition(self, text: str) -> Condition:
        negated = text[:4].lower() == "not "
        name, _, values = text[4 * negated :].partition(":")
        name = name.strip().lower()
        if name == "fragment" and not values:
            return Condition("fragment", (), negated)
        if name not in _FIELDS:
            fields = ", ".join(f"'{each}:'" for each in _FIELDS)
            raise DataError(f"found {text[:40]!r}; a condition is 'fragment' or starts with one of {fields}")
        if name == "go" and values[:1].isdigit():  # "if GO:0006810" names the field and the term at once
            values = f"GO:{values}"
        return Condition(_FIELDS[name], self._values(name, values), negated)

    def _annotations(self, text: str) -> list[Annotation]:
        if text.lower() == RELEVANT.value:
            return [RELEVANT]
        type, _, typed = (part.strip() for part in text.partition(":"))
        # Types other than ours are UniProt's, such as comment.function, so a misspelt kind is noticed.
        type = type if "." in type else type.lower()
        if not typed or not ("." in type or type in ("pathway", "ec", "keyword", "go")):
            raise DataError(
                f"found 'then {text[:40]}'; write 'then relevant', or 'then KIND: VALUE' with a kind of "
                "pathway, ec, keyword, go, or a type of UniProt's such as comment.function"
            )
        kind, value = annotation_of(type, _unquoted(typed))
        if kind in _FIELDS:
            return [Annotation(kind, each) for each in self._values(kind, value)]
        if kind == "pathway" and not typed.startswith('"'):
            (value,) = self._resolve(kind, value)
        return [Annotation(kind, value)]

    def _values(self, name: str, text: str) -> tuple[str, ...]:
        typed = [value for part in text.split("|") if (value := part.strip(' "“”'))]
        if not typed:
            raise DataError(f"'{name}:' needs at least one value")
        ids: list[str] = []
        for value in typed:
            if name == "signature" and f'"{value}"' in text and signature_type(value):
                ids.append(value)
                continue
            try:
                ids += self._resolve(name, value)
            except DataError as error:
                is_list = re.search(r"[,;]| (?:and|or) ", value, re.IGNORECASE) and error.file is None
                raise DataError(f"{error}{' (put | between values)' if is_list else ''}") from None
        return tuple(dict.fromkeys(ids))


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement with the line that it starts on, without comments and with single blanks."""
    lines: list[tuple[int, list[str]]] = []
    for number, raw in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line := _COMMENT.sub("", " ".join(raw.replace("\ufeff", "").split())):
            if lines and (line.startswith("|") or lines[-1][1][-1].endswith("|")):
                lines[-1][1].append(line)
            else:
                lines.append((number, [line]))
    for number, parts in lines:
        whole = " ".join(parts)
        is_test = whole.lower().startswith(("if ", "and ", "or "))
        yield from ((number, statement) for statement in (_JOINT.split(whole) if is_test else [whole]))


def _chance(text: str) -> float:
    if not re.fullmatch(r"[0-9]?[.,]?[0-9]+(e-[0-9]+)?", text) or float(text.replace(",", ".")) > 1:
        raise DataError(f"a score is a number from 0 to 1, not {text!r}")
    return float(text.replace(",", "."))


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        raise DataError(f"the quotes of {value[:40]} do not close at its end") from None


def _condition_text(condition: Condition, names: Mapping[str, str]) -> str:
    # Quotes let an entry that has no name, as a retired one, be read back.
    values = [
        f'"{each}"' if each.startswith("IPR") and each not in names else each for each in condition.values
    ]
    test = f"{condition.field}: {' | '.join(values)}" if values else condition.field
    return f"{'not ' * condition.negated}{test}{_comment(condition.values, names)}"


def _annotation_text(annotation: Annotation) -> str:
    kind, value = annotation
    if annotation == RELEVANT:
        return value
    # Quotes spare a pathway the check of its spelling, and JSON's escapes keep text from the line's syntax.
    if kind == "pathway" or not value or re.search(r'^"|#|\|$|[^\S ]|  ', value):
        value = json.dumps(value).replace("#", r"\u0023").replace("  ", r" \u0020")
    return f"{kind}: {value}"


def _comment(values: tuple[str, ...], names: Mapping[str, str]) -> str:
    named = " | ".join(names[value] for value in values if value in names)
    return f"  # {' '.join(named.split())}" if named else ""
