"""The options of rule learning, with each method's defaults."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from biocurate.errors import UsageError

METHODS = ("default", "arba", "lookup")
TARGETS = ("pathway", "ec", "keyword", "go")
PROTOCOLS = ("genus", "paper")

UNTAGGED = "untagged"
# The paper's Table 2, with ECO:0007744, which has since replaced ECO:0000244.
_PAPER_CODES = frozenset(f"ECO:{number:07}" for number in (269, 303, 305, 250, 255, 244, 7744))
# UniProt's automatic assertions, and the spellings of GO's IEA.
_AUTOMATIC_CODES = frozenset(
    f"ECO:{number:07}" for number in (203, 213, 256, 259, 265, 313, 363, 366, 501, 7322, 7669, 7829, 8006)
)


@dataclass(frozen=True)
class Evidence:
    """The evidence to learn from: `codes`, or with `inverse` all but those."""

    codes: frozenset[str]
    inverse: bool = False

    @classmethod
    def parse(cls, given: str | Iterable[str]) -> "Evidence":
        text = given if isinstance(given, str) else ",".join(given)
        words = re.split(r"[,;\s]+", text.strip().lower())
        if "any" in words:
            return cls(frozenset(), inverse=True)
        codes = set()
        for word in words:
            number = re.fullmatch(r"(?:eco[:_])?(\d{1,7})", word)
            if not number and word != UNTAGGED:
                raise UsageError(
                    f"{word!r} is no evidence code; give codes like ECO:0000269, untagged or any"
                )
            codes.add(f"ECO:{int(number[1]):07}" if number else word)
        return cls(frozenset(codes))

    def __str__(self) -> str:
        if self.inverse:
            return "all but automatic assertions" if self.codes else "any"
        return ",".join(sorted(self.codes))


PAPER_EVIDENCE = Evidence(_PAPER_CODES)
CURATED_EVIDENCE = Evidence(_AUTOMATIC_CODES, inverse=True)


@dataclass(frozen=True)
class Settings:
    method: str
    min_support: int
    min_confidence: float
    evidence: Evidence
    min_score: float | None = None  # of the model's calls; None leaves it to the method

    @classmethod
    def of(
        cls,
        method: str,
        min_support: int | None = None,
        min_confidence: float | None = None,
        evidence: str | Iterable[str] | None = None,
        min_score: float | None = None,
    ) -> "Settings":
        """A method's defaults, but for the options that are given."""
        defaults = _DEFAULTS[choose_one("method", method, METHODS)]
        if min_support is not None and min_support < 1:
            raise UsageError(f"the least support is a count of 1 or more, not {min_support}")
        for name, share in (("confidence", min_confidence), ("score", min_score)):
            if share is not None and not 0 <= share <= 1:
                raise UsageError(f"the least {name} lies between 0 and 1, not {share}")
        return replace(
            defaults,
            min_support=min_support or defaults.min_support,
            min_confidence=defaults.min_confidence if min_confidence is None else min_confidence,
            evidence=defaults.evidence if evidence is None else Evidence.parse(evidence),
            min_score=min_score,
        )


_DEFAULTS = {
    "default": Settings("default", 1, 0.0, CURATED_EVIDENCE),
    "arba": Settings("arba", 20, 1.0, PAPER_EVIDENCE),  # the paper's Table 4
    "lookup": Settings("lookup", 1, 1.0, CURATED_EVIDENCE),
}


def choose(noun: str, given: str | Iterable[str], choices: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct names among `given`, each of which may be several joined by commas."""
    text = given if isinstance(given, str) else ",".join(given)
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
    if unknown := [name for name in names if name not in choices]:
        raise UsageError(f"unknown {noun} {unknown[0]!r}; choose from {', '.join(choices)}")
    return names


def choose_one(noun: str, given: str | Iterable[str], choices: tuple[str, ...]) -> str:
    name, *others = choose(noun, given, choices)
    if others:
        raise UsageError(f"give one {noun} here, not {', '.join([name, *others])}")
    return name
