"""Parts of messages: what a user may have meant by an unknown term, and short lists of names."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches

_NEARLY_AS_CLOSE = 0.05


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the closest of `known`; empty if none is close."""
    spellings = {term.lower(): term for term in sorted(known, reverse=True)}  # capitals win
    close = get_close_matches(given.lower(), spellings, n=3, cutoff=0.7)
    likeness = {term: SequenceMatcher(None, term, given.lower()).ratio() for term in close}
    close = [term for term in close if likeness[term] >= likeness[close[0]] - _NEARLY_AS_CLOSE]
    return f"; did you mean {' or '.join(repr(spellings[term]) for term in close)}?" if close else ""


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
