"""What a user may have meant by a term that a vocabulary lacks."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the closest of `known`; empty if none is close."""
    spellings = {term.lower(): term for term in known}
    close = get_close_matches(given.lower(), spellings, n=3, cutoff=0.7)
    return f"; did you mean {' or '.join(repr(spellings[term]) for term in close)}?" if close else ""
