"""Between the terms of rules and the vocabularies: names to ids, ids to names, and descendants."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from biocurate.errors import DataError
from biocurate.formats.rule_terms import plain_signature, signature_type
from biocurate.formats.rule_text import KEYWORD_WITH_GO
from biocurate.rules import Condition, Model
from biocurate.vocab.pathway_names import PathwayNames
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.suggestions import did_you_mean

_EC = re.compile(r"(?:EC[ :]*)?([1-7](?:\.\d+){0,2}|[1-7](?:\.\d+){2}\.n?\d+)(?:\.-)*", re.IGNORECASE)


class Resolver:
    """Turns the terms that a curator typed into ids, and remembers which vocabularies that took.

    `known` gives a model whose terms count too: it has entries that InterPro has retired, and pathways.
    """

    def __init__(self, vocab: Vocabularies, known: Callable[[], Model]) -> None:
        self._vocab = vocab
        self._known = known
        self._releases: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def __call__(self, field: str, typed: str) -> tuple[str, ...]:
        if field == "signature":
            return self._signatures(typed)
        if field == "pathway":
            self._pathways.check(typed)
            return (typed,)
        if field == "taxon":
            return (self._vocab.taxonomy.resolve(typed, exact=True),)
        if field == "ec":
            if not (number := _EC.fullmatch(typed)):
                raise DataError(f"{typed!r} is not an EC number; write one like 4.2.1.20 or 4.2.-.-")
            return (number[1] + ".-" * (3 - number[1].count(".")),)
        terms = self._vocab.keywords if field == "keyword" else self._vocab.go
        self._releases["keywords" if field == "keyword" else "GO"] = terms.release
        id = terms.resolve(typed)
        if field == KEYWORD_WITH_GO:
            return self._keywords_under(id)
        if field == "go":
            self._names[id] = terms.name(id)
        return (id,)

    def complete(self, model: Model) -> Model:
        """Add what the model needs so that descendants count without the vocabularies at hand."""
        tested = tested_values(model)
        broader: defaultdict[str, set[str]] = defaultdict(set)
        for field, name in (("keyword", "keywords"), ("go", "go")):
            called = {value for rule in model.rules for kind, value in rule.annotations if kind == field}
            if called or tested[field]:
                terms = getattr(self._vocab, name)
                for id, above in terms.below(tested[field]).items():
                    broader[id].update(above)
                for id in called:
                    broader[id].update(terms.ancestors(id))
        return replace(
            model,
            names=self._names,
            broader={id: tuple(sorted(broader[id])) for id in sorted(broader)},
            about={**model.about, **({"vocabularies": self._releases} if self._releases else {})},
        )

    def _keywords_under(self, go: str) -> tuple[str, ...]:
        version, pairs = self._vocab.keyword_map
        self._releases["keyword-to-GO map"] = version
        keywords = {keyword for keyword, id in pairs if go in (id, *self._vocab.go.ancestors(id))}
        if not keywords:
            raise DataError(f"no keyword maps to {go} or a descendant in {version}")
        return tuple(sorted(keywords))

    def _signatures(self, typed: str) -> tuple[str, ...]:
        for spelling in (typed, typed.upper(), typed.lower()):
            if database := signature_type(accession := plain_signature(spelling)):
                if database == "InterPro" and accession not in self._entries:
                    raise DataError(
                        f"InterPro has no entry {accession}; if it is new, run: biocurate fetch interpro; "
                        "if it is retired, put it in quotes"
                    )
                return (accession,)
        if found := self._entries_by_name.get(typed.lower()):
            return (found,)
        close = did_you_mean(typed, self._vocab.interpro["name"])
        raise DataError(
            f"{typed!r} is neither an accession like IPR002028 nor an InterPro entry's name{close}"
        )

    @cached_property
    def _entries(self) -> set[str]:
        return {*self._vocab.interpro["id"], *self._known().seen_signatures}

    @cached_property
    def _pathways(self) -> PathwayNames:
        learned = [
            value for rule in self._known().rules for kind, value in rule.annotations if kind == "pathway"
        ]
        return PathwayNames([*learned, *(self._vocab.pathways if self._vocab.find("pathways") else ())])

    @cached_property
    def _entries_by_name(self) -> dict[str, str]:
        entries = self._vocab.interpro
        return dict(zip(entries["name"].str.to_lowercase(), entries["id"], strict=True))


def tested_values(model: Model) -> defaultdict[str, set[str]]:
    """The values in the model's conditions, by field."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for condition in set(_conditions(model)):
        values[condition.field].update(condition.values)
    return values


def with_names(model: Model, vocab: Vocabularies) -> Model:
    """The model, with the names of the InterPro entries and taxa that it does not name itself."""
    tested = tested_values(model)
    entries = vocab.interpro.select("id", "name")
    names = {id: name for id, name in entries.iter_rows() if id in tested["signature"]}
    for id in sorted({*tested["taxon"], *model.domains} - model.names.keys()):
        if vocab.taxonomy.lineage(id):
            names[id] = vocab.taxonomy.name(id)
    return replace(model, names={**names, **model.names})


def _conditions(model: Model) -> Iterator[Condition]:
    rules = (*model.rules, *model.ec_rules)
    return (condition for rule in rules for clause in rule.clauses for condition in clause.conditions)
