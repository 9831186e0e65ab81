"""UniProtKB XML, in either namespace, from 2006's schema to today's."""

from collections.abc import Collection, Sequence
from functools import cached_property

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.columns import ITEM, chain, distinct, filled, unnest
from biocurate.formats.uniprot_entries import MEMBER_DATABASES, TAGS, Entries
from biocurate.formats.xml_text import attribute, cut_records, element, records, root_name, start_tag, text
from biocurate.tables import PROTEINS

_DATABASES = "|".join([*MEMBER_DATABASES, "InterPro", "RefSeq", "TCDB", "EC"])
_COPYRIGHT = r"<(?:\w+:)?copyright(?:[^<]*</[^>]*>|[^<>]*/>)"
_ANY = '[^"]*'


def detect(head: bytes) -> Format | None:
    root = root_name(head) or ""
    if root.lower().startswith(("uniref", "uniparc")):
        raise DataError(
            f"this is {root} XML, which has no annotations; download the UniProtKB entries instead"
        )
    if root == "uniprot":
        return Format("UniProtKB XML", PROTEINS, _parse, cut_records("entry"), block_scale=2)
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    return _XmlEntries(records(block, "uniprot", "entry", beside=_COPYRIGHT)).frame(columns, block)


def _texts(markup: pl.Series, name: str, **attributes: str) -> pl.Series:
    return filled(markup.str.extract_all(element(name, **attributes)).list.eval(text(ITEM)))


def _inside(markup: pl.Expr, name: str, wanted: str, **attributes: str) -> pl.Expr:
    """An attribute of the first element with this `name` and these `attributes`."""
    return attribute(markup.str.extract(start_tag(name, **attributes), 0), wanted)


def _property(reference: pl.Expr, name: str) -> pl.Expr:
    return _inside(reference, "property", "value", type=name)


def _with_keys(value: pl.Expr) -> pl.Expr:
    """The value, and the keys of the entry's <evidence> elements that this item names."""
    keys = _inside(ITEM, "[A-Za-z]+", "evidence", evidence=_ANY).fill_null("")
    return value + TAGS + keys.str.replace_all(" ", ", ", literal=True)


class _XmlEntries(Entries):
    def __init__(self, entries: pl.Series) -> None:
        self._entries = entries
        self.height = len(entries)

    def _first(self, name: str) -> pl.Series:
        return self._entries.str.extract(element(name), 0).fill_null("")

    @cached_property
    def _protein(self) -> pl.Series:
        return self._first("protein")

    @cached_property
    def _organism(self) -> pl.Series:
        return self._first("organism")

    @property
    def _before_evidence(self) -> pl.Series:
        return self._entries.str.slice(0, self._entries.str.find(start_tag("evidence")))

    @cached_property
    def _references(self) -> pl.Series:
        """The entry's own cross-references. Those inside reactions and evidence are passed over."""
        wanted = [start_tag("dbReference", type=_DATABASES), element("dbReference", type="EMBL|GO")]
        found = self._before_evidence.str.extract_all("|".join([element("reaction"), *wanted]))
        own = found.list.filter(ITEM.str.starts_with("<dbReference"))
        return own.list.eval(pl.struct(database=attribute(ITEM, "type"), markup=ITEM))

    def _references_to(self, databases: Collection[str]) -> pl.Series:
        wanted = self._references.list.filter(ITEM.struct.field("database").is_in(databases))
        return wanted.list.eval(ITEM.struct.field("markup"))

    @cached_property
    def _citations(self) -> pl.Series:
        """From each reference's PubMed id to the end of what it is cited for."""
        others = r"(?:[^<]*</?dbReference[^>]*>)*"
        scopes = r"(?:[^<]*</?scope[^>]*>)*"
        pattern = f"{start_tag('dbReference', type='PubMed')}{others}[^<]*</citation[^>]*>{scopes}"
        return self._entries.str.extract_all(pattern)

    @cached_property
    def accessions(self) -> pl.Series:
        return _texts(self._entries, "accession")

    @property
    def entry_name(self) -> pl.Series:
        return pl.select(text(pl.lit(self._first("name")))).to_series()

    @property
    def reviewed(self) -> pl.Series:
        return self._entries.str.contains(r"\A" + start_tag("entry", dataset="Swiss-Prot"))

    @property
    def fragment(self) -> pl.Series:
        before_2008 = self._protein.str.contains(start_tag("protein", type="fragments?"))
        return before_2008 | self._entries.str.contains(start_tag("sequence", fragment=_ANY))

    @cached_property
    def names(self) -> pl.Series:
        return _texts(self._protein, "fullName|shortName|name")

    @property
    def genes(self) -> pl.Series:
        return _texts(self._entries.str.extract_all(element("gene")).list.join(""), "name")

    @property
    def organism(self) -> pl.Series:
        names = _texts(self._organism, "name")
        return names.list.first() + names.list.slice(1).list.eval(" (" + ITEM + ")").list.join("")

    @property
    def taxon_id(self) -> pl.Series:
        return pl.select(
            _inside(pl.lit(self._organism), "dbReference", "id", type="NCBI Taxonomy")
        ).to_series()

    @property
    def lineage(self) -> pl.Series:
        return _texts(self._organism, "taxon")

    @property
    def pmids(self) -> pl.Series:
        return distinct(self._citations.list.eval(attribute(ITEM, "id")))

    @property
    def large_scale_pmids(self) -> pl.Series:
        large = self._citations.list.filter(ITEM.str.contains("[LARGE SCALE", literal=True))
        return distinct(large.list.eval(attribute(ITEM, "id")))

    @property
    def titles(self) -> pl.Series:
        return _texts(self._entries, "title")

    def _comments(self, topics: Collection[str]) -> pl.Series:
        types = "|".join("PTM" if topic == "PTM" else topic.lower() for topic in topics)
        found = self._entries.str.extract_all(element("comment", type=types))
        return found.list.eval(ITEM.str.replace(element("molecule"), ""))

    def comments(self, topics: Collection[str]) -> pl.Series:
        """Punctuated as in the flat file: "Location; Topology; Orientation. Location. Note"."""
        marked = ITEM.str.replace_all(r"[ \t\r\n]*<(?:topology|orientation)\b[^>]*>", "; ")
        marked = marked.str.replace_all(r"</location[^>]*>[^<]*<location\b[^>]*>", ", ")
        marked = marked.str.replace_all(r"[ \t\r\n]*</subcellularLocation[^>]*>|\.?</text[^>]*>", ". ")
        return self._comments(topics).list.eval(text(marked))

    def references(self, databases: Collection[str]) -> pl.Series:
        found = attribute(ITEM, "id")
        if "EMBL" in databases:
            is_embl = attribute(ITEM, "type") == "EMBL"
            found = pl.when(is_embl).then(_property(ITEM, "protein sequence ID")).otherwise(found)
        return self._references_to(databases).list.eval(found).list.drop_nulls()

    def annotations(self, kind: str) -> pl.Series:
        if kind == "pathway":
            return self._comments(["PATHWAY"]).list.eval(_with_keys(text(ITEM)))
        if kind == "keyword":
            return self._entries.str.extract_all(element("keyword")).list.eval(_with_keys(text(ITEM)))
        if kind == "ec":  # among the names since 2012, and always among the cross-references
            named = self._protein.str.extract_all(element("ecNumber")).list.eval(_with_keys(text(ITEM)))
            return chain(named, self._references_to(["EC"]).list.eval(_with_keys(attribute(ITEM, "id"))))
        code = _property(ITEM, "evidence").str.replace("^([A-Z]{2,3}):([^0-9])", "${1}|${2}")
        tag = pl.concat_str(code, _property(ITEM, "project"), separator="|", ignore_nulls=True)
        return self._references_to(["GO"]).list.eval(attribute(ITEM, "id") + TAGS + tag)

    def resolve_tags(self, tags: pl.DataFrame) -> pl.DataFrame:
        markup = pl.col("markup")
        cited = markup.str.extract(start_tag("dbReference"), 0)
        source = pl.coalesce(
            attribute(cited, "type") + ":" + attribute(cited, "id"), "Ref." + _inside(markup, "source", "ref")
        )
        elements = self._entries.str.extract_all(element("evidence", type='ECO:[^"]*'))
        spelled = unnest(elements, "markup").select(
            "row",
            tag=attribute(markup, "key"),
            spelled=pl.concat_str(attribute(markup, "type"), source, separator="|", ignore_nulls=True),
        )
        tags = tags.join(spelled, on=["row", "tag"], how="left", maintain_order="left")
        tag = pl.when(pl.col("kind") == "go").then("tag").otherwise("spelled")
        return tags.with_columns(tag=tag).drop("spelled").drop_nulls("tag")
