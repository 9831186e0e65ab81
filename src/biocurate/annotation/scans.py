"""What a genome's file could have shown, so that a rule's silence is not mistaken for an absence."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import polars as pl

# With all of these, a scan can show any InterPro entry. (SFLD matches too seldom to tell whether it ran.)
MEMBER_DATABASES = frozenset(
    {"CDD", "Gene3D", "Hamap", "NCBIfam", "PANTHER", "PIRSF", "PRINTS", "Pfam"}
    | {"ProSitePatterns", "ProSiteProfiles", "SMART", "SUPERFAMILY"}
)
SMALLEST_GENOME = 150  # proteins
# Whole annotations give an EC number to a fifth of the proteins or more; Bakta's light database to none.
_FEW = 0.05
# Among this many entries, the highest accession dates the InterPro release.
_ENTRIES_TO_DATE = 500
_DATABASE_PREFIX = r"^([A-Za-z]*)"


@dataclass(frozen=True)
class Scan:
    """The evidence in one genome's proteins."""

    COLUMNS = ("interpro", "signatures", "analyses", "ec")

    proteins: int
    basis: str  # "signatures" or "ec": what its calls rest on
    informative: int  # proteins that have such evidence
    missing_analyses: frozenset[str]
    member_prefixes: frozenset[str]  # such as "PF" and "MF": the member databases whose accessions it gives
    has_entries: bool
    newest_entry: str | None  # None where there are too few to tell

    @classmethod
    def of(cls, proteins: pl.DataFrame) -> "Scan":
        entries, members, analyses = (
            proteins[column].explode().drop_nulls().unique()
            for column in ("interpro", "signatures", "analyses")
        )
        signed = int((proteins["interpro"].list.len() + proteins["signatures"].list.len() > 0).sum())
        numbered = int((proteins["ec"].list.len() > 0).sum())
        ran = {name.replace("TIGRFAM", "NCBIfam") for name in analyses}
        return cls(
            proteins=proteins.height,
            basis="signatures" if signed else "ec",
            informative=signed or numbered,
            # UniProtKB names no analyses, and runs them all.
            missing_analyses=MEMBER_DATABASES - ran if ran else frozenset(),
            member_prefixes=frozenset(members.str.extract(_DATABASE_PREFIX).unique()),
            has_entries=not entries.is_empty(),
            newest_entry=str(entries.max()) if entries.len() >= _ENTRIES_TO_DATE else None,
        )

    @property
    def sparse(self) -> bool:
        return self.informative < _FEW * self.proteins

    def hidden(self, signatures: pl.Series) -> frozenset[str]:
        """Those of `signatures` that a protein could have without being seen to have them."""
        entries = signatures.str.starts_with("IPR")
        members = signatures.str.extract(_DATABASE_PREFIX).is_in(list(self.member_prefixes))
        return frozenset(signatures.filter(~members & ~(entries & self._shows(signatures))))

    def _shows(self, entries: pl.Series) -> pl.Series | bool:
        if not self.has_entries:
            return False
        shown = entries <= self.newest_entry if self.newest_entry else True
        if not self.missing_analyses:
            return shown
        table = _sufficient_analyses()
        ran = table.filter(~pl.col("analysis").is_in(list(self.missing_analyses)))
        # Among a few proteins, an analysis without a match is no sign that it was left out.
        doubted = ~entries.is_in(table["entry"].implode()) & (self.proteins < SMALLEST_GENOME)
        return (entries.is_in(ran["entry"].implode()) | doubted) & shown


@cache
def _sufficient_analyses() -> pl.DataFrame:
    """Each InterPro `entry` that we have seen matched, with each `analysis` that is enough to find it."""
    table = pl.read_csv((files("biocurate") / "data" / "entry_analyses.tsv.gz").read_bytes(), separator="\t")
    return table.filter(pl.col("analysis").is_in(list(MEMBER_DATABASES)))
