"""Reading a model, exporting it, and seeing what changed between two."""

import logging
from collections.abc import Iterator

import polars as pl

from biocurate.annotation.diff import diff_models
from biocurate.api.models import load_model
from biocurate.errors import UsageError
from biocurate.files import PathLike
from biocurate.formats.rule_listing import listing_lines, rule_table
from biocurate.formats.rule_text import rule_lines
from biocurate.formats.urml_writer import urml_lines
from biocurate.rules import Model
from biocurate.vocab.rule_names import with_names
from biocurate.vocab.store import Vocabularies

log = logging.getLogger(__name__)

_WRITERS = {"text": listing_lines, "urml": urml_lines, "rules": rule_lines}


def list_rules(model: PathLike | Model | None = None, *, vocab: PathLike | None = None) -> pl.DataFrame:
    """A model's rules, one row for each AND of conditions, with its statistics.

    `p_value` is text, since most are too small for a float; `log10_p` is the same as a number.

    Args:
        model: A learned model, a rule file, URML or ARBA JSON. The default is the starter model.
        vocab: A folder of vocabularies.
    """
    return rule_table(with_names(load_model(model, vocab), Vocabularies(vocab)))


def show_rules(
    model: PathLike | Model | None = None, *, format: str = "text", vocab: PathLike | None = None
) -> str:
    """A model as "text" to read, as "urml" for UniFIRE, or as "rules", a file to edit.

    `model` and `vocab` are as for `list_rules`. URML and the rule file give the model's calls when read back.
    """
    if format not in _WRITERS:
        raise UsageError(f"unknown format {format!r}; choose one of {', '.join(_WRITERS)}")
    lines: Iterator[str] = _WRITERS[format](with_names(load_model(model, vocab), Vocabularies(vocab)))
    return "\n".join(lines) + "\n"


def diff_rules(
    old: PathLike | Model, new: PathLike | Model, *, vocab: PathLike | None = None
) -> pl.DataFrame:
    """One row for each AND of conditions that was `added`, `removed` or `changed` between two models.

    An AND has changed if its support differs, its score moved by 0.005 or more, or it crossed the
    model's threshold. The models may be in any of the formats that `list_rules` takes.
    """
    changes = diff_models(load_model(old, vocab), load_model(new, vocab))
    counts = (
        f"{(changes['change'] == change).sum():,} {change}" for change in ("added", "removed", "changed")
    )
    log.info("%s", f"ANDs: {', '.join(counts)}." if changes.height else "No rule has changed.")
    return changes
