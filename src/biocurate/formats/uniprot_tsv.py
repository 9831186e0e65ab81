"""UniProtKB's tables, with today's headers or those before 2022, downloaded or saved as a spreadsheet."""

import logging
import re
from collections.abc import Collection, Sequence
from functools import cached_property, partial

import polars as pl

from biocurate.errors import DataError
from biocurate.formats import sheets
from biocurate.formats.blocks import FAILED, FAILURE, Block, Format
from biocurate.formats.columns import ITEM, by_value, chain, remove, split
from biocurate.formats.record_tables import MISSING, flag
from biocurate.formats.uniprot_entries import (
    EC_NUMBER,
    MEMBER_DATABASES,
    Entries,
    split_names,
    untangle_tags,
)
from biocurate.tables import PROTEINS

_log = logging.getLogger(__name__)

# Headers are in the form of `sheets.header_key`.
_COMMENTS = {
    "functioncc": "FUNCTION",
    "subcellularlocationcc": "SUBCELLULAR LOCATION",
    "pathway": "PATHWAY",
    "sequencesimilarities": "SIMILARITY",
    "catalyticactivity": "CATALYTIC ACTIVITY",
    "activityregulation": "ACTIVITY REGULATION",
    "enzymeregulation": "ENZYME REGULATION",
    "subunitstructure": "SUBUNIT",
    "subunitstructurecc": "SUBUNIT",
    "tissuespecificity": "TISSUE SPECIFICITY",
    "developmentalstage": "DEVELOPMENTAL STAGE",
    "induction": "INDUCTION",
    "domaincc": "DOMAIN",
    "posttranslationalmodification": "PTM",
    "polymorphism": "POLYMORPHISM",
    "disruptionphenotype": "DISRUPTION PHENOTYPE",
    "allergenicproperties": "ALLERGEN",
    "toxicdose": "TOXIC DOSE",
    "biotechnologicaluse": "BIOTECHNOLOGY",
    "pharmaceuticaluse": "PHARMACEUTICAL",
    "miscellaneouscc": "MISCELLANEOUS",
    "caution": "CAUTION",
}
_RANKS = (
    "superkingdom", "kingdom", "subkingdom", "superphylum", "phylum", "subphylum", "superclass", "class",
    "subclass", "infraclass", "superorder", "order", "suborder", "infraorder", "parvorder", "superfamily",
    "family", "subfamily", "tribe", "subtribe", "genus", "subgenus", "speciesgroup", "speciessubgroup",
    "species", "subspecies", "varietas", "forma",
)  # fmt: skip
_GO = [f"geneontology{part}" for part in ("biologicalprocess", "molecularfunction", "cellularcomponent")]
_GENES = [f"genenames{part}" for part in ("primary", "synonym", "orderedlocus", "orf")]
_OTHER_HEADERS = re.compile(
    "entryname|reviewed|proteinnames|proteinfamilies|organism(?:id)?|ecnumber|interpro|"
    "(?:genenames|geneontology|taxonomiclineage|crossreference).*|keywords|keywordid|pubmedid|"
    + "|".join(MEMBER_DATABASES).lower()
)
# How a whole cell ends, where that shows whether a download stopped in its last cell.
_ENDINGS = {"interpro": r"IPR[0-9]{6};?$", "crossreferenceinterpro": r"IPR[0-9]{6};?$", "pathway": r"\.$"}
_WITHDRAWN = r"(?i)^(?:deleted|merged|demerged)(?:\.| into .*)?$"


def detect(head: bytes) -> Format | None:
    layout = sheets.find_layout(head, {"entry"})
    if layout is None or not any(map(_marks_uniprot, layout.keys)):
        return None
    return Format("UniProtKB table", PROTEINS, partial(_parse, layout), layout.cut)


def _is_read(key: str) -> bool:
    others = ("entry", "status", "fragment", "refseq", "tcdb", "label", "split")
    return key in others or _marks_uniprot(key)


def _marks_uniprot(key: str) -> bool:
    return key in _COMMENTS or bool(_OTHER_HEADERS.fullmatch(key))


def _parse(layout: sheets.Layout, block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = layout.rows(block, filter(_is_read, layout.keys))
    entries = _TableEntries(rows)
    _check(rows.filter(~entries.deleted), layout, block)
    if block.first and "keywords" in columns and "keywordid" in layout.keys and "keywords" not in layout.keys:
        _log.warning("%s has keywords only as ids, which are not read: add the Keywords column", block.file)
    return entries.frame(columns, block)


def _check(rows: pl.DataFrame, layout: sheets.Layout, block: Block) -> None:
    width = len(layout.keys)
    for row in rows.filter((pl.col(sheets.CELLS) != width) | (pl.col("entry") == "")).head(1).to_dicts():
        if FAILURE in block.data:
            raise block.error(FAILED, block.data.index(FAILURE))
        problem = f"has {row[sheets.CELLS]} cells, but the header has {width}: it is cut short or damaged"
        problem = "has no accession under Entry" if row[sheets.CELLS] == width else problem
        raise DataError(f"this row {problem}; download or save the table again", block.file, row[sheets.LINE])
    ending = _ENDINGS.get(layout.keys[-1])
    unended = block.last and not block.data.endswith(b"\n")
    if ending and unended and not rows[layout.keys[-1]].tail(1).str.contains(f"^$|{ending}").all():
        raise block.error("the last row is cut short; download the table again", len(block.data))


def _present(lists: pl.Series) -> pl.Series:
    """Without the "NA" and its like that other programs write in an empty cell."""
    return lists.list.filter(~ITEM.is_in(MISSING))


class _TableEntries(Entries):
    def __init__(self, rows: pl.DataFrame) -> None:
        self._rows = rows
        self.height = rows.height

    def _cells(self, *headers: str) -> pl.Series:
        """The column under the first of `headers` that the table has, else blanks."""
        for header in headers:
            if header in self._rows.schema:
                return self._rows[header]
        return pl.repeat("", self.height, eager=True)

    def _joined(self, headers: Sequence[str], separator: str) -> pl.Series:
        present = [header for header in headers if header in self._rows.schema]
        if len(present) < 2:
            return self._cells(*present)
        return self._rows.select(pl.concat_str(present, separator=separator)).to_series()

    @property
    def accessions(self) -> pl.Series:
        return chain(self.id)

    @property
    def id(self) -> pl.Series:
        return self._cells("entry")

    @property
    def entry_name(self) -> pl.Series:
        return self._cells("entryname")

    @cached_property
    def deleted(self) -> pl.Series:
        return self._cells("proteinnames").str.contains(_WITHDRAWN)

    @property
    def reviewed(self) -> pl.Series:
        """Without the column, the entry's name tells: TrEMBL's are made of the accession."""
        said = flag(pl.lit(self._cells("reviewed", "status")))
        named = self.entry_name.str.contains("_", literal=True)
        told = pl.when(named).then(~self.entry_name.str.starts_with(pl.lit(self.id)))
        return pl.select(pl.coalesce(said, told)).to_series()

    @property
    def fragment(self) -> pl.Series:
        flagged = self._cells("fragment").str.contains("(?i)^fragment")
        return flagged | self._cells("proteinnames").str.contains(r"\(Fragments?\)")

    @cached_property
    def names(self) -> pl.Series:
        return by_value(self._cells("proteinnames").str.replace(_WITHDRAWN, ""), split_names)

    @property
    def genes(self) -> pl.Series:
        names = self._cells("genenames") if "genenames" in self._rows.schema else self._joined(_GENES, " ")
        return names.str.extract_all(r"[^;\s]+")

    @property
    def organism(self) -> pl.Series:
        return self._cells("organism")

    @property
    def taxon_id(self) -> pl.Series:
        return self._cells("organismid").str.extract("^[0-9]+", 0)

    @property
    def lineage(self) -> pl.Series:
        if {"taxonomiclineage", "taxonomiclineageall"} & set(self._rows.schema):
            names = self._cells("taxonomiclineage", "taxonomiclineageall")
        else:
            names = self._joined([f"taxonomiclineage{rank}" for rank in _RANKS], ", ")
        return by_value(
            names, lambda text: remove(split(text.str.replace_all(";", ", "), ", "), r" \([a-z ]+\)$")
        )

    @property
    def lineage_ids(self) -> pl.Series:
        return by_value(self._cells("taxonomiclineageids"), lambda text: text.str.extract_all("[0-9]+"))

    @property
    def pmids(self) -> pl.Series:
        return self._cells("pubmedid").str.extract_all("[1-9][0-9]*")

    @property
    def family(self) -> pl.Series:
        return self._cells("proteinfamilies") if "proteinfamilies" in self._rows.schema else super().family

    @property
    def label(self) -> pl.Series:
        return self._cells("label")

    @property
    def split(self) -> pl.Series:
        return self._cells("split")

    @property
    def titles(self) -> pl.Series:
        return self._cells().str.extract_all(".+")

    def comments(self, topics: Collection[str]) -> pl.Series:
        """A cell's comments are joined by "; ", which they also contain, so split at their topic."""
        cells = self._joined([header for header, topic in _COMMENTS.items() if topic in topics], " ")
        marks = [f"{topic}:" for topic in topics]
        return by_value(cells, lambda text: _present(split(text.str.replace_many(marks, ["\n"]), "\n")))

    def references(self, databases: Collection[str]) -> pl.Series:
        names = [name.lower() for name in databases if name != "EMBL"]  # that column has nucleotide ids
        cells = self._joined([header for name in names for header in (name, f"crossreference{name}")], ";")
        if cells.str.contains_any(['"', "["]).any():  # "id; details"; and id [isoform];
            cells = cells.str.replace_all(r'"([^;"]*)[^"]*"| \[[^\]]*\]', "${1}")
        cells = cells.str.to_uppercase() if names == ["interpro"] else cells
        return _present(cells.str.replace_many(list(",| \t\r\n\xa0"), [";"]).str.split(";"))

    def annotations(self, kind: str) -> pl.Series:
        if kind == "pathway":
            return untangle_tags(self.comments(["PATHWAY"]))
        if kind == "keyword":
            return _present(split(self._cells("keywords"), ";"))
        if kind == "ec":
            return self._cells("ecnumber", "proteinnames").str.extract_all(EC_NUMBER)
        terms = self._joined(["geneontologyids", "geneontologygo", *_GO], ";")
        return terms.str.extract_all("GO:[0-9]{7}")
