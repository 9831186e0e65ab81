"""Catching misspelt pathways. No list of pathways is complete, so a name that is merely new passes."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from biocurate.errors import DataError
from biocurate.vocab.hierarchy import split_pathway

_WORD = re.compile(r"[a-z]{5,}")
_SLIP = 0.85  # the likeness of a word to its misspelling


class PathwayNames:
    """The names that `known` pathways use at each of their levels."""

    def __init__(self, known: Iterable[str]) -> None:
        self._names = {name.lower(): name for text in known for name in _levels(text)}
        self._words = {word for name in self._names for word in _WORD.findall(name)}

    def check(self, text: str) -> None:
        """Raise if the step is malformed, or if mending one unknown word would make a name a known one."""
        parts = split_pathway(text)
        if re.search(r"\bstep *\d", parts.route, re.IGNORECASE) or (parts.step or 0) > (parts.steps or 0):
            raise DataError(f"a step is written as in 'A; B; C from D: step 2/5', not {text[-40:]!r}")
        for name in _levels(text):
            for word in sorted(set(_WORD.findall(name.lower())) - self._words):
                for close in get_close_matches(word, self._words, cutoff=_SLIP):
                    if meant := self._names.get(name.lower().replace(word, close)):
                        raise DataError(
                            f"unknown pathway {name!r}; did you mean {meant!r}? If not, put it in quotes"
                        )


def _levels(text: str) -> list[str]:
    return split_pathway(text).route.split("; ")
