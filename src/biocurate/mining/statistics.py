"""The measures of an association rule, as Borgelt's miner and the ARBA paper define them."""

import math
from typing import Any, NamedTuple

from biocurate.rules import Clause, Condition

EXAMPLES = 3  # accessions that an AND keeps of its supporters, and of its counter-examples


class Counts(NamedTuple):
    total: int  # proteins
    body: int  # those that meet the conditions: the support
    head: int  # those that have the annotation
    both: int

    @property
    def confidence(self) -> float:
        return self.both / self.body

    @property
    def lift(self) -> float:
        return self.confidence * self.total / self.head

    @property
    def succession(self) -> float:
        """Laplace's chance that the next protein to meet the conditions has the annotation."""
        return (self.both + 1) / (self.body + 2)

    @property
    def log10_p(self) -> float:
        """Of the G-test with one degree of freedom. The p-value itself underflows from 95 proteins on."""
        total, body, head, both = self
        cells = (
            (both, body * head),
            (body - both, body * (total - head)),
            (head - both, (total - body) * head),
            (total - body - head + both, (total - body) * (total - head)),
        )
        half_g = max(0.0, sum(seen * math.log(seen * total / margins) for seen, margins in cells if seen))
        if half_g < 700:
            return math.log10(math.erfc(math.sqrt(half_g)))
        series = 1 - 1 / (2 * half_g) + 3 / (4 * half_g**2)  # erfc's asymptotic expansion
        return (math.log(series / math.sqrt(math.pi * half_g)) - half_g) / math.log(10)

    @property
    def distance(self) -> float:
        """How far support, confidence, lift and 1 - p, each scaled to at most 1, lie from the ideal."""
        return distance(self.body / self.total, self.confidence, self.head, 10**self.log10_p)

    def clause(self, conditions: tuple[Condition, ...], score: float, **details: Any) -> Clause:
        measures = self.confidence, self.lift, self.log10_p
        return Clause(conditions, round(score, 4), self.body, *measures, **details)


def distance(support: float, confidence: float, head: int, p_value: float) -> float:
    return math.sqrt((1 - support) ** 2 + (1 - confidence) ** 2 + (1 - confidence / head) ** 2 + p_value**2)
