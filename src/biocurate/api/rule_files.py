"""Rules that were not learned here: a curator's rule file, URML, or ARBA's JSON."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.rule_text import parse_rules
from biocurate.rules import Clause, Model
from biocurate.vocab.rule_names import Resolver, tested_values
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.suggestions import listed
from biocurate.vocab.taxonomy import Taxonomy

log = logging.getLogger(__name__)

_NAMED_IN_WARNING = 20


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rules are millions of small objects without cycles; looking for cycles would triple the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collector_paused()
def read_rule_file(
    data: bytes, file: str, vocab: PathLike | None = None, known: Callable[[], Model] = lambda: Model(())
) -> Model:
    """Read rules in whichever of the three formats `data` is, and say which of them cannot be applied.

    The terms of the model that `known` gives are accepted beside those of the vocabularies.
    """
    if not data.startswith((b"<", b"{", b"[")):
        data = _text(data, file).encode()
    opening = data[:1000].lstrip()[:1]
    if opening == b"<":
        from biocurate.formats.urml_reader import parse_urml

        model = _follow_merged_taxa(parse_urml(data.lstrip(), file))
    elif opening in (b"{", b"["):
        from biocurate.formats.arba_json import parse_arba

        model = _follow_merged_taxa(parse_arba(data, file))
    else:
        resolver = Resolver(Vocabularies(vocab), known)
        model = resolver.complete(parse_rules(data.decode(), file, resolver))
        if releases := model.about.get("vocabularies"):
            log.info("The rules are read with %s.", "; ".join(map(": ".join, releases.items())))

    skipped = [_describe(reason, ids) for reason, ids in model.about.get("skipped", {}).items()]
    if not model.rules and not model.ec_rules:
        raise DataError("; ".join(["holds no rule that can be applied", *skipped]), file)
    for sentence in skipped:
        log.warning("%s: %s", file, sentence)
    return model


def _text(data: bytes, file: str) -> str:
    from biocurate.formats.blocks import Block
    from biocurate.formats.sheets import block_text

    if not data.strip():
        raise DataError("the file is empty", file)
    return block_text(Block(data, file))


def _describe(reason: str, ids: list[str]) -> str:
    rules = "rule" if len(ids) == 1 else "rules"
    more = " (rules show names them all)" if ids[_NAMED_IN_WARNING:] else ""
    return f"{len(ids):,} {rules} not applied ({reason}): {listed(ids, _NAMED_IN_WARNING)}{more}"


def _follow_merged_taxa(model: Model) -> Model:
    """Published rules outlive taxon ids, so a retired id also stands for the one that replaced it."""
    taxonomy = Taxonomy()
    lineages = {id: taxonomy.lineage(id) for id in tested_values(model)["taxon"]}
    if unknown := sum(not lineage for lineage in lineages.values()):
        log.info(
            "%s taxa of the rules are not in the shipped taxonomy, so --taxon may not reach them.", unknown
        )
    merged = {id: lineage[-1] for id, lineage in lineages.items() if lineage and lineage[-1] != id}

    def follow(clause: Clause) -> Clause:
        conditions = (
            each._replace(values=tuple(merged.get(id, id) for id in each.values))
            if each.field == "taxon"
            else each
            for each in clause.conditions
        )
        return clause._replace(conditions=tuple(conditions))

    if not merged:
        return model
    return replace(model, rules=tuple(r._replace(clauses=tuple(map(follow, r.clauses))) for r in model.rules))
