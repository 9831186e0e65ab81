"""The triage paper's "universe": only chosen journals, and only records that use certain words."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from biocurate.errors import UsageError
from biocurate.formats.reading import table_of
from biocurate.tables import PAPERS

_PAPER_TEXT = ("title", "abstract")
_PROTEIN_TEXT = ("name", "function", "location", "family", "other_text")
_JOURNAL = ("journal", "journal_abbreviation")
UNIVERSE_COLUMNS = (*_PAPER_TEXT, *_PROTEIN_TEXT, *_JOURNAL)


@dataclass(frozen=True)
class Universe:
    journals: tuple[str, ...] = ()  # any of these, by full name or abbreviation
    words: tuple[str, ...] = ()  # all of these, each at the start of a word

    def holds(self, records: pl.DataFrame) -> pl.Series:
        are_papers = table_of(records) is PAPERS
        if self.journals and not are_papers:
            raise UsageError("proteins are not in journals; leave out --journal and --journals")
        text = pl.concat_str(_PAPER_TEXT if are_papers else _PROTEIN_TEXT, separator=" ")
        tests = [text.str.contains(rf"(?i)(?:^|\W){pl.escape_regex(word)}") for word in self.words]
        if self.journals:
            names = pl.select(_plain(pl.lit(pl.Series(self.journals)))).to_series()
            listed = names.filter(names != "").implode()
            tests.append(pl.any_horizontal(_plain(pl.col(name)).is_in(listed) for name in _JOURNAL))
        return records.with_columns(inside=pl.all_horizontal(pl.lit(True), *tests))["inside"]


def universe(journals: str | Iterable[str], words: str | Iterable[str]) -> Universe:
    return Universe(*((given,) if isinstance(given, str) else tuple(given) for given in (journals, words)))


def _plain(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().str.replace_all("&", "and").str.replace_all(r"^the\b|\W", "")
