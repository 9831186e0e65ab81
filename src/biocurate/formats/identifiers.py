"""Accessions, PMIDs, PMCIDs and DOIs, however they are spelled: prefixed, as links, or as Excel left them."""

import shlex
from collections.abc import Callable, Iterable

import polars as pl

from biocurate.errors import DataError
from biocurate.tables import Table

# What a file is read as when it only names records.
IDS = Table("ids", {"id": pl.String(), "type": pl.String()}, frozenset())

ACCESSION_HEADERS = ["accession", "acc", "entry", "uniprot", "uniprotid", "uniprotkb", "uniprotaccession"]
_PAPER_HEADERS = ["pmid", "pubmedid", "pubmed", "doi", "pmcid"]
_OTHER_HEADERS = ["accessionnumber", "protein", "proteinid", "id", "identifier", "url", "link"]
# The header keys of columns of ids. Where a row has several, the first that is filled names it.
ID_HEADERS = [
    key + plural for key in ACCESSION_HEADERS + _PAPER_HEADERS + _OTHER_HEADERS for plural in ("", "s")
]

_WEB = r"(?:https?://)?(?:www\.)?"
_TAIL = r"/?(?:[?#].*)?$"
_BARE_PMID = "^[1-9][0-9]{0,8}$"
_PMID = (
    rf"(?i)^(?:(?:pmid|pubmed(?: ?id)?|med)[\s:#=_/-]*|{_WEB}(?:pubmed\.ncbi\.nlm\.nih\.gov/|pubmed\.gov/"
    r"|ncbi\.nlm\.nih\.gov/(?:m/)?pubmed/(?:\?term=)?|europepmc\.org/(?:abstract|article)/med/))?"
    rf"'?0*([1-9][0-9]{{0,8}}|[1-9][0-9]?(?:[,.'\s][0-9]{{3}}){{2}})(?:[.,]0+|\.|\s*\[(?:pmid|uid)\])?{_TAIL}"
)
_PMCID = (
    rf"(?i)^(?:pmc ?(?:id)?[\s:]*|{_WEB}[a-z.]+/(?:[a-z]+/)+)?(PMC[0-9]+)(?:\.[0-9]+)?(?:/pdf/.*)?{_TAIL}"
)
_DOI = (
    rf"(?i)^(?:doi[\s:]*)?(?:{_WEB}(?:(?:dx\.)?doi\.org|[a-z0-9.-]+/doi(?:/[a-z]+)?)/)?"
    r"(10\.[0-9]{4,9}/\S*[^\s.,;])[.,;]?(?: \[doi\])?$"
)
_ACCESSION = (
    rf"(?i)^(?:uniprot(?:kb)?[\s:]+|(?:sp|tr)\||{_WEB}(?:[a-z]+\.)?uniprot\.org/uniprot(?:kb)?/)?"
    r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})"
    rf"(?:[.-][0-9]+|\.[a-z]+|/[a-z-]+|\|\S*)?{_TAIL}"
)
_URL_ESCAPES = {"%2F": "/", "%28": "(", "%29": ")", "%3A": ":", "%3B": ";", "%3C": "<", "%3E": ">"}
_DATES = (
    "[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:.]+)?",
    "[0-9]{1,2}[/.][0-9]{1,2}[/.](?:19|20)[0-9]{2}",
    "[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}",
    "[0-9]{1,2}-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:-[0-9]+)?",
)
_DAMAGE = {
    r"^[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{1,2}$": "a rounded number",
    f"^(?:{'|'.join(_DATES)})$": "a date",
}
_FETCHED_FROM = {"uniprot": "uniprot", "pmid": "pubmed", "pmcid": "pubmed", "doi": "pubmed"}


def _full_digits(text: pl.Expr) -> pl.Expr:
    """Plain digits for full-width ones, and for an exponent form that has lost none."""
    plain = text.str.normalize("NFKC")
    is_exact = plain.str.contains("|".join(rf"^[1-9][.,][0-9]{{{n}}}[Ee]\+0?{n}$" for n in range(4, 9)))
    return pl.when(is_exact).then(plain.str.replace_all("[.,]|[Ee].*", "")).otherwise(plain)


def as_pmid(text: pl.Expr) -> pl.Expr:
    """The bare id, or null for anything else; so too the three below."""
    bare = pl.when(text.str.contains(_BARE_PMID)).then(text)  # nearly all are, and need no slower pattern
    spelled = _full_digits(pl.when(bare.is_null()).then(text)).str.extract(_PMID)
    return pl.coalesce(bare, spelled.str.replace_all("[^0-9]", ""))


def as_pmcid(text: pl.Expr) -> pl.Expr:
    return text.str.extract(_PMCID).str.to_uppercase()


def as_doi(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(_URL_ESCAPES, ascii_case_insensitive=True).str.extract(_DOI)


def as_accession(text: pl.Expr) -> pl.Expr:
    return text.str.extract(_ACCESSION).str.to_uppercase()


_KINDS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "pmid": as_pmid,
    "uniprot": as_accession,
    "pmcid": as_pmcid,
    "doi": lambda text: as_doi(text).str.to_lowercase(),
}


def with_types(frame: pl.DataFrame) -> pl.DataFrame:
    """Give `id` its one spelling, and add its `type`: uniprot, pmid, pmcid, doi or other."""
    unseen = r"[\u200b-\u200f\ufeff]"  # comes along when ids are pasted
    texts = frame.select(pl.col("id").str.replace_all(unseen, "").str.strip_chars())
    found = texts.with_columns(bare=pl.lit(None, pl.String), type=pl.lit(None, pl.String))
    for kind, as_kind in _KINDS.items():
        bare = as_kind(pl.when(pl.col("type").is_null()).then("id"))
        found = found.with_columns(bare=pl.coalesce("bare", bare))
        named = pl.when(pl.col("bare").is_not_null()).then(pl.lit(kind))
        found = found.with_columns(type=pl.coalesce("type", named))
    return frame.with_columns(id=found["bare"].fill_null(found["id"]), type=found["type"].fill_null("other"))


def classify(ids: Iterable[str]) -> pl.DataFrame:
    """`id` and `type`, a row for each of `ids`."""
    return with_types(pl.DataFrame({"id": pl.Series(values=ids, dtype=pl.String)}))


def refuse_damaged(ids: pl.Series, lines: pl.Series, file: str | None) -> None:
    """Raise for an id that a spreadsheet has turned into something from which it cannot be recovered."""
    for pattern, result in _DAMAGE.items():
        suspects = ids.to_frame("id").with_row_index().filter(pl.col("id").str.contains(pattern))
        for row in suspects.filter(as_pmid(pl.col("id")).is_null())["index"]:
            raise DataError(
                f"{ids[row]!r} is not an id: a spreadsheet has made it {result}. "
                "Format the column as Text, paste the ids again and save",
                file,
                lines[row],
            )


def fetch_commands(ids: pl.DataFrame, file: str) -> str:
    """The commands that download the records of `ids` (a frame with `type`), which are listed in `file`."""
    services = sorted({_FETCHED_FROM[kind] for kind in ids["type"].unique() if kind in _FETCHED_FROM})
    outputs = {"uniprot": "proteins.parquet", "pubmed": "papers.parquet"}
    return " and ".join(
        f"biocurate fetch {service} --ids {shlex.quote(file)} -o {outputs[service]}"
        for service in services or outputs
    )
