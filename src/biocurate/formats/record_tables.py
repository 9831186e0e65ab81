"""Tables of papers or proteins from any program: which column is which, and what its cells mean."""

import hashlib
import logging
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.identifiers import (
    ID_HEADERS,
    IDS,
    as_doi,
    as_pmcid,
    as_pmid,
    refuse_damaged,
    with_types,
)
from biocurate.formats.list_cells import split_cells
from biocurate.formats.sheets import LINE, header_key
from biocurate.tables import EVIDENCE, PAPERS, PROTEINS, Table

_log = logging.getLogger(__name__)

# For each column, the header keys that it has elsewhere, best first. Its own name always comes before them.
_LABEL = "labelincluded includedlabel finalincluded includedfinal included relevant asreviewlabel"
_ALIASES = {
    IDS: {"id": " ".join(ID_HEADERS)},
    PAPERS: {
        "id": "paperid articleid identifier",
        "title": "articletitle primarytitle documenttitle papertitle ti",
        "abstract": "abstracttext abstractnote notesabstract ab",
        "journal": "journalbook journaltitle journalname sourcetitle publicationtitle secondarytitle",
        "journal_abbreviation": "abbreviatedsourcetitle journalisoabbreviation",
        "year": "publicationyear pubyear yearpublished py publicationdate date",
        "pmid": "pubmedid pubmed medlinepmid pmids",
        "pmcid": "pmc",
        "doi": "doilink dois",
        "authors": "author authornames firstauthors authorstring au",
        "mesh": "meshterms meshheadings mh",
        "chemicals": "chemicallist substances",
        "keywords": "keyword authorkeywords manualtags kw",
        "publication_types": "publicationtype documenttype",
        "label": _LABEL,
    },
    PROTEINS: {
        "id": "accession entry uniprot uniprotid uniprotaccession proteinid protein locustag",
        "name": "proteinname proteinnames product description",
        "taxon_id": "taxid taxonomyid organismid ncbitaxid ncbitaxonid",
        "organism": "species organismname",
        "genes": "gene genename genenames",
        "lineage": "taxonomiclineage",
        "interpro": "interproid interproids ipr",
        "signatures": "signature",
        "pathways": "pathway",
        "ec": "ecnumber ecnumbers",
        "keywords": "keyword",
        "go": "goid goids goterms geneontologyids",
        "pmids": "pmid pubmedid pubmedids",
        "tcdb": "tcid tcnumber",
        "location": "subcellularlocation",
        "family": "proteinfamily proteinfamilies",
        "label": _LABEL,
    },
}
_KEYS = {
    table: {name: [header_key(name), *aliases.get(name, "").split()] for name in table.schema}
    for table, aliases in _ALIASES.items()
}
_KNOWN_KEYS = {"recordid"}.union(*(keys for columns in _KEYS.values() for keys in columns.values()))
# A protein table needs an id and one of these.
_PROTEIN_CONTENT = ("name", "interpro", "signatures", "pathways", "ec", "keywords", "go", "function")
# Every key that marks a header row.
HEADERS = frozenset(
    key
    for table, names in (
        (PAPERS, ("title", "abstract", "pmid", "doi")),
        (PROTEINS, ("id", *_PROTEIN_CONTENT)),
    )
    for name in names
    for key in _KEYS[table][name]
)
_PAPER_NAMES = ("id", "pmid", "doi", "pmcid", "title", "abstract")
_PAPER_IDENTITY = (*_PAPER_NAMES, "year", "authors")
_TRUE = ("true", "1", "1.0", "yes", "y", "reviewed", "fragment", "wahr", "vrai", "verdadero")
_FALSE = ("false", "0", "0.0", "no", "n", "unreviewed", "falsch", "faux", "falso")
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None", "-")
_NO_ABSTRACT = ("[No abstract available]", *MISSING)
_INITIALED_AUTHORS = r"^[^,;\[]+ \p{Lu}[\p{Lu}.-]*(?: Jr| Sr| \d\w\w)?(?:, |\.$)"


@dataclass(frozen=True)
class Columns:
    """Which of a file's columns holds each column of a table."""

    table: Table
    sources: Mapping[str, str]
    exact: bool  # every column under its own name: `convert` wrote it, so its text needs no tidying

    def has_own_names(self, table: Table) -> bool:
        return self.table is table and all(name == source for name, source in self.sources.items())

    def needed(self, wanted: Iterable[str]) -> list[str]:
        """The file's columns from which the table's `wanted` are made."""
        identity = (*_PAPER_IDENTITY, "publication_types") if self.table is PAPERS and not self.exact else ()
        names = ("id", *identity, *wanted)
        return list(dict.fromkeys(self.sources[name] for name in names if name in self.sources))

    def records(self, cells: pl.DataFrame, file: str) -> pl.DataFrame:
        """Cells, as text or already typed, to records. A LINE column among them goes into messages."""
        lines = cells[LINE] if LINE in cells.columns else pl.repeat(None, cells.height, eager=True)
        given = {name: cells[key] for name, key in self.sources.items() if key in cells.columns}
        frame = pl.DataFrame([self._column(name, values, lines, file) for name, values in given.items()])
        if self.table is PAPERS and not self.exact:
            for name in sorted({"id", "pmid"} & given.keys()):
                refuse_damaged(frame[name], lines, file)
            if "pmid" in given:
                _report_unreadable_pmids(frame, file)
            return identify_papers(_with_content(frame, file))
        for row in (frame["id"].fill_null("") == "").arg_true():
            raise DataError(
                f"a row has nothing under {self.sources['id']!r}; give it an id", file, lines[row]
            )
        return with_types(frame) if self.table is IDS else frame

    def _column(self, name: str, values: pl.Series, lines: pl.Series, file: str) -> pl.Series:
        dtype = self.table.schema[name]
        try:
            if values.dtype.is_nested():
                if dtype.is_nested():
                    kept = (
                        pl.element().is_not_null() if self.exact or dtype == EVIDENCE else pl.element() != ""
                    )
                    return values.cast(dtype).list.filter(kept).alias(name)
                values = values.cast(pl.List(pl.String)).list.join(" ")  # an abstract's sections
            text = values.cast(pl.String).alias(name)
            tidy = text if self.exact else _without_blanks(text)
            if dtype == pl.List(pl.String):
                return split_cells(tidy if self.exact else _with_usual_separators(tidy), name).alias(name)
            parsed = tidy.to_frame().select(self._parse(name, dtype, values.dtype)).to_series().alias(name)
        except pl.exceptions.PolarsError:
            raise DataError(f"the column {values.name!r} does not hold {name}; rename it", file) from None
        if dtype == pl.Boolean:
            for row in (parsed.is_null() & ~text.str.strip_chars().is_in(MISSING)).arg_true():
                raise DataError(f"{text[row]!r} under {name!r} is neither true nor false", file, lines[row])
        return parsed

    def _parse(self, name: str, dtype: pl.DataType, found: pl.DataType) -> pl.Expr:
        text = pl.col(name)
        if dtype == EVIDENCE:
            return pl.when(text != "").then(text).str.json_decode(dtype)
        if dtype == pl.Boolean:
            return flag(text)
        if dtype == pl.Int32:
            pattern = r"([0-9]{4})" if name == "year" and not self.exact else r"^(-?[0-9]+)"
            return text.str.extract(pattern).cast(dtype, strict=False)
        if found.is_float() or (name in ("id", "taxon_id", "label") and not self.exact):
            return text.str.replace(r"^([0-9]+)[.,]0+$", "$1")
        return text


def flag(text: pl.Expr) -> pl.Expr:
    """True or false, however a table spells them; null for anything else."""
    flags = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
    return text.str.to_lowercase().replace_strict(flags, default=None)


def _without_blanks(text: pl.Series) -> pl.Series:
    """Trim the cells, and make null those that only say that there is nothing."""
    blanks = {"abstract": _NO_ABSTRACT, "id": ("",)}.get(text.name, MISSING)
    trimmed = text.str.strip_chars()
    return trimmed.set(trimmed.is_in(blanks), None)


def _with_usual_separators(cells: pl.Series) -> pl.Series:
    """Respell PubMed's lists of authors and UniProt's of pathways."""
    text = pl.col(cells.name)
    if cells.name == "authors":
        plain = _split_initialed(text)
    elif cells.name == "pathways":
        bare = text.str.replace_all(r" *\{ECO:[^}]*\}", "").str.replace_all(r"[.; ]*PATHWAY: |\.+$", "|")
        plain = pl.when(text.str.starts_with("[")).then(text).otherwise(bare)
    else:
        return cells
    return cells.to_frame().select(plain).to_series()


def _split_initialed(authors: pl.Expr) -> pl.Expr:
    """PubMed's "Griffin DK, Larkin DM." with semicolons; names such as "Marx, Karl" stay as they are."""
    is_pubmed = authors.str.contains(_INITIALED_AUTHORS) & ~authors.str.contains(";", literal=True)
    marked = pl.when(is_pubmed).then(authors).str.replace_all(", ", "; ", literal=True)
    return pl.coalesce(marked.str.replace(r"( [^ .]+)\.$", "$1"), authors)


def _report_unreadable_pmids(papers: pl.DataFrame, file: str) -> None:
    others = papers.filter(pl.col("pmid") != "", as_pmid(pl.col("pmid")).is_null())["pmid"]
    if others.len():
        _log.warning("%s: ignored %d cells that hold no PMID, such as %r", file, others.len(), others[0][:40])


def _with_content(papers: pl.DataFrame, file: str) -> pl.DataFrame:
    named = [name for name in _PAPER_NAMES if name in papers.columns]
    kept = papers.filter(pl.any_horizontal(pl.col(named).fill_null("") != ""))
    if skipped := papers.height - kept.height:
        _log.warning("%s: skipped %d rows without an id, title or abstract", file, skipped)
    return kept


def identify_papers(papers: pl.DataFrame) -> pl.DataFrame:
    """Tidy `pmid`, `pmcid`, `doi` and `retracted`, and set `id`.

    That is the PMID, else the given id, the DOI, the PMCID or a digest.
    """
    known = PAPERS.conform(papers, _PAPER_IDENTITY)
    given = pl.when(pl.col("id") != "").then("id")
    # A bare number under "id" may be a row number, so it is not taken for a PMID.
    spelled_pmid = as_pmid(pl.when(given.str.contains("[^0-9]")).then(given))
    known = known.with_columns(
        pmid=pl.coalesce(as_pmid(pl.col("pmid")), spelled_pmid),
        pmcid=pl.coalesce(as_pmcid(pl.col("pmcid").str.replace("^([0-9])", "PMC$1")), as_pmcid(given)),
        doi=pl.coalesce(as_doi(pl.col("doi")), as_doi(given)),
    ).with_columns(id=pl.coalesce("pmid", as_doi(given), given, "doi", "pmcid"))
    unnamed = known["id"].is_null().arg_true()
    content = known[unnamed].select("title", "abstract", "year", pl.col("authors").list.join(" "))
    ids = known["id"].scatter(unnamed, [_digest(row) for row in content.iter_rows()])
    return papers.with_columns(ids, *known.select("pmid", "pmcid", "doi"), _retracted(papers))


def _retracted(papers: pl.DataFrame) -> pl.Series:
    typed = pl.col("publication_types").list.eval(pl.element().str.to_lowercase() == "retracted publication")
    known = PAPERS.conform(papers, ["retracted", "publication_types"])
    return known.select(pl.col("retracted") | typed.list.any()).to_series()


def _digest(content: Iterable[object]) -> str:
    words = header_key("".join(map(str, content)))  # the same whatever the case, spacing and punctuation
    return "paper-" + hashlib.sha256(words.encode()).hexdigest()[:16]


def is_known(name: str) -> bool:
    """Whether a column of this name is of any use."""
    return header_key(name) in _KNOWN_KEYS


def match_columns(names: Iterable[str], table: Table | None = None) -> Columns | None:
    """What a file with these column names holds; None if not papers or proteins, or not the given `table`."""
    names = list(names)
    by_key = {header_key(name): name for name in reversed(names)}
    found = {
        table: {
            name: by_key[key] for name, keys in columns.items() for key in reversed(keys) if key in by_key
        }
        for table, columns in _KEYS.items()
    }
    papers, proteins = found[PAPERS], found[PROTEINS]
    if "recordid" in by_key and papers.keys().isdisjoint(("id", "pmid", "doi")):
        papers["id"] = by_key["recordid"]  # a row number, so only where there is nothing better
    table = table or _likely_table(papers.keys(), proteins.keys())
    if table is None or found[table].keys().isdisjoint(_PAPER_NAMES if table is PAPERS else ["id"]):
        return None
    exact = len(found[table]) == len(table.schema)
    if not exact:
        papers.pop("source", None)  # elsewhere it is the journal or the database
    return Columns(table, found[table], exact)


def _likely_table(papers: Set[str], proteins: Set[str]) -> Table | None:
    annotated = not proteins.isdisjoint(("interpro", "signatures", "pathways", "ec", "go"))
    if "abstract" in papers or ("title" in papers and not (annotated and "id" in proteins)):
        return PAPERS
    return None if proteins.isdisjoint(_PROTEIN_CONTENT) else PROTEINS


def require_columns(
    names: Collection[str], file: str | None = None, line: int | None = None, table: Table | None = None
) -> Columns:
    """`match_columns`, but a column of ids will do, and anything less is refused."""
    if matched := match_columns(names, table) or (table is None and match_columns(names, IDS)):
        return matched
    found = ", ".join(repr(name[:30]) for name in list(names)[:8])
    needs = "papers need a title or an abstract; proteins need an id, and a name or annotations"
    raise DataError(f"has the columns {found}, but {needs}", file, line)
