"""The hierarchies that an annotation's own spelling shows: pathways and EC numbers."""

import re
from typing import NamedTuple

_STEP = re.compile(r": step ([1-9][0-9]{0,2})/([1-9][0-9]{0,2})$")
_REGULATION = " [regulation]"


class PathwayParts(NamedTuple):
    """The parts of "A; B; C from D: step 1/5"."""

    pathway: str  # "A; B", which its routes share
    route: str  # "A; B; C from D": the text before the step
    step: int | None  # None for a text that stops short of the step
    steps: int | None
    regulation: bool  # a regulator of the pathway, not one of its enzymes


def split_pathway(text: str) -> PathwayParts:
    plain = text.removesuffix(_REGULATION)
    numbered = _STEP.search(plain)
    route = plain[: numbered.start()] if numbered else plain
    step, steps = map(int, numbered.groups()) if numbered else (None, None)
    return PathwayParts("; ".join(route.split("; ")[:2]), route, step, steps, plain != text)


def ancestors(kind: str, value: str) -> tuple[str, ...]:
    """The more general spellings of a pathway or EC number, nearest first; none for other kinds."""
    if kind == "pathway":
        parts = split_pathway(value)
        levels = parts.route.split("; ")
        # A regulator is no member of the pathway that it regulates, so that is not its parent.
        depth = len(levels) if parts.step and not parts.regulation else len(levels) - 1
        return tuple("; ".join(levels[:end]) for end in range(depth, 0, -1))
    if kind == "ec":
        known = [level for level in value.split(".") if level != "-"]
        return tuple(".".join(known[:end] + ["-"] * (4 - end)) for end in range(len(known) - 1, 0, -1))
    return ()
