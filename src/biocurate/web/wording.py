"""What the templates call things, and how they show times, evidence and charts."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from markupsafe import Markup, escape

from biocurate.project.decisions import MAX_NAME, MAX_NOTE
from biocurate.project.estimates import GOOD_RECALL
from biocurate.project.links import link
from biocurate.project.search import terms
from biocurate.report.charts import lines

_KINDS = {"papers": "Papers", "proteins": "Proteins", "calls": "Annotation calls"}
# Each label's button, key and meaning.
_RECORD_CHOICES = {
    "relevant": ("Relevant", "r", "Belongs in the database"),
    "irrelevant": ("Irrelevant", "x", "Does not belong in the database"),
    "interesting": ("Interesting", "i", "Relevant, and especially new or valuable"),
    "covered": ("Covered", "c", "Relevant but already represented, such as a homologue"),
    "defer": ("Defer", "d", "Set aside for later"),
}
_CALL_CHOICES = {
    "relevant": ("Accept", "r", "The call is right"),
    "irrelevant": ("Reject", "x", "The call is wrong: it becomes a veto"),
    "defer": _RECORD_CHOICES["defer"],
}
_FILTERS = {
    "waiting": "Waiting",
    "week": "This week's batch",
    "accepted": "Accepted",
    "relevant": "Relevant",
    "interesting": "Interesting",
    "covered": "Covered",
    "irrelevant": "Rejected",
    "defer": "Deferred",
    "disputed": "Disagreements",
    "flagged": "Accepted, then retracted or deleted",
    "expired": "Left the queue unread",
    "positives": "Already in the database",
    "negatives": "Known to be irrelevant",
    "id_only": "Known only by id",
    "all": "Everything",
}
_CALL_FILTERS = ("waiting", "accepted", "irrelevant", "defer", "disputed", "all")
_ORDERS = {"best": "Best first", "novel": "Relevant and novel first", "newest": "Newest first"}
_CHART_POINTS = 300


def choices(kind: str) -> dict[str, tuple[str, str, str]]:
    return _CALL_CHOICES if kind == "calls" else _RECORD_CHOICES


def filters(kind: str) -> dict[str, str]:
    return {name: _FILTERS[name] for name in _CALL_FILTERS} if kind == "calls" else _FILTERS


def evidence(reasons: str | None) -> list[str]:
    return [term for term in (reasons or "").split("; ") if term]


def highlight(text: str, wanted: Iterable[str], whole_words: bool = True) -> Markup:
    """`text`, escaped, with each wanted term marked."""
    longest_first = sorted((term for term in wanted if term.strip()), key=len, reverse=True)
    if not longest_first:
        return escape(text)
    pattern = "|".join(r"[\s/-]+".join(map(re.escape, term.split())) for term in longest_first)
    pattern = rf"(?<!\w)((?:{pattern})s?)(?!\w)" if whole_words else f"({pattern})"
    parts = re.split(pattern, text, flags=re.IGNORECASE)
    return Markup().join(Markup("<mark>{}</mark>").format(p) if n % 2 else p for n, p in enumerate(parts))


def paragraphs(abstract: str) -> list[str]:
    """A structured abstract's sections, which start with a label in capitals."""
    return [part for part in re.split(r"\n+|(?<=[.?!]) (?=[A-Z][A-Z &,/]{2,40}: )", abstract) if part]


def ago(time: str) -> Markup:
    moment = datetime.fromisoformat(time).astimezone(UTC)
    seconds = (datetime.now(UTC) - moment).total_seconds()
    words = "just now"
    for unit, length in (("minute", 60), ("hour", 3_600), ("day", 86_400)):
        if seconds >= length:
            words = f"{plural(int(seconds // length), unit)} ago"
    if seconds > 30 * 86_400:
        words = f"{moment:%Y-%m-%d}"
    exact = f"{moment:%Y-%m-%d %H:%M} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(time, exact, words)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Never 0% or 100% by rounding alone."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def found_chart(found_by_card: Sequence[int]) -> Markup:
    points = list(enumerate([0, *found_by_card]))
    shown = [*points[: -1 : len(points) // _CHART_POINTS + 1], points[-1]]
    read, found = points[-1]
    return lines(
        {"found": shown},
        x="Cards read",
        y="Relevant found",
        x_range=(0, max(read, 5)),
        y_range=(0, max(found, 5)),
    )


GLOBALS = {
    "KINDS": _KINDS,
    "SOURCES": {"pubmed": "PubMed", "europepmc": "Europe PMC", "uniprot": "UniProt"},
    "ORDERS": _ORDERS,
    "GOOD_RECALL": GOOD_RECALL,
    "MAX_NAME": MAX_NAME,
    "MAX_NOTE": MAX_NOTE,
    **{function.__name__: function for function in (choices, filters, link, found_chart)},
}
FILTERS = {
    "number": "{:,}".format,
    **{
        function.__name__: function
        for function in (ago, evidence, highlight, paragraphs, percent, plural, terms)
    },
}
