"""What UniProtKB's four formats share: the meaning of each column, so that all give the same row.

A format says where its entries' parts are, by implementing `Entries`. The text is cleaned here, once.
Every property is a column with a row per entry, and is computed only when it is asked for.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property

import polars as pl

from biocurate.formats.blocks import Block
from biocurate.formats.columns import ITEM, chain, distinct, filled, nest, remove, split, unnest
from biocurate.tables import ANNOTATION_COLUMNS

MEMBER_DATABASES = (
    "AntiFam", "CDD", "FunFam", "Gene3D", "HAMAP", "NCBIfam", "PANTHER", "Pfam", "PIRSF", "PRINTS",
    "ProDom", "PROSITE", "SFLD", "SMART", "SUPFAM", "TIGRFAMs",
)  # fmt: skip
# Comments that are prose in every format. Tables (kinetics, isoforms, interactions) are not.
OTHER_TOPICS = (
    "ACTIVITY REGULATION", "ALLERGEN", "BIOTECHNOLOGY", "CATALYTIC ACTIVITY", "CAUTION",
    "DEVELOPMENTAL STAGE", "DISRUPTION PHENOTYPE", "DOMAIN", "ENZYME REGULATION", "INDUCTION",
    "MISCELLANEOUS", "PHARMACEUTICAL", "POLYMORPHISM", "PTM", "SUBUNIT", "TISSUE SPECIFICITY", "TOXIC DOSE",
)  # fmt: skip
# XML gives GO's evidence as ECO codes, the other formats in letters. Automatic annotation has had two codes.
GO_EVIDENCE = {
    "EXP": "ECO:0000269", "IDA": "ECO:0000314", "IPI": "ECO:0000353", "IMP": "ECO:0000315",
    "IGI": "ECO:0000316", "IEP": "ECO:0000270", "HTP": "ECO:0006056", "HDA": "ECO:0007005",
    "HMP": "ECO:0007001", "HGI": "ECO:0007003", "HEP": "ECO:0007007", "IBA": "ECO:0000318",
    "IBD": "ECO:0000319", "IKR": "ECO:0000320", "IRD": "ECO:0000321", "ISS": "ECO:0000250",
    "ISO": "ECO:0000266", "ISA": "ECO:0000247", "ISM": "ECO:0000255", "IGC": "ECO:0000317",
    "RCA": "ECO:0000245", "TAS": "ECO:0000304", "NAS": "ECO:0000303", "IC": "ECO:0000305",
    "ND": "ECO:0000307", "IEA": "ECO:0007669", "ECO:0000501": "ECO:0007669",
}  # fmt: skip

# Follows an annotation and precedes its evidence: "ECO:0000255|HAMAP-Rule:MF_00001, ECO:0000305".
TAGS = "\t"
EVIDENCE_TAG = r"\.? ?\{ECO:[^}]*\}"
EC_NUMBER = r"[0-9]+(?:\.(?:n?[0-9]+|-)){3}"

_ISOFORM = r"^\[[^\]]*\]: "
_HEDGE = r" ?\((?:By similarity|Probable|Potential)\)"  # how evidence was given before ECO
_CITATION = r"(?:PubMed:[0-9]+|Ref\. ?[0-9]+)"
_NOT_PROSE = "|".join(
    [
        EVIDENCE_TAG,
        _HEDGE,
        rf" ?\({_CITATION}(?:[,;] ?{_CITATION})*\)",
        "PubMed:[0-9]+",
        "Note=",
        "Reaction=",
        "; (?:Xref|EC|Evidence|PhysiologicalDirection)=.*",
    ]
)
_BRACKETED = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"


class Entries(ABC):
    """A batch of UniProtKB entries. A property named as a column of PROTEINS fills that column."""

    height: int

    def frame(self, columns: Sequence[str], block: Block) -> pl.DataFrame:
        if (self.id.fill_null("") == "").any():
            raise block.error("an entry has no accession; download the file again")
        known = {name: getattr(self, name) for name in ["id", *columns] if hasattr(type(self), name)}
        return pl.DataFrame(known).with_columns(origin=pl.lit("uniprot"))

    @property
    @abstractmethod
    def accessions(self) -> pl.Series:
        """Lists, the primary accession first."""

    @property
    @abstractmethod
    def names(self) -> pl.Series:
        """Lists of the protein's full and short names, the recommended one first."""

    @property
    @abstractmethod
    def titles(self) -> pl.Series:
        """Lists of the references' titles."""

    @abstractmethod
    def comments(self, topics: Collection[str]) -> pl.Series:
        """Lists of the comments on `topics`, each on one line, without its topic."""

    @abstractmethod
    def references(self, databases: Collection[str]) -> pl.Series:
        """Lists of the ids of cross-references to `databases`; for EMBL, those of the proteins."""

    @abstractmethod
    def annotations(self, kind: str) -> pl.Series:
        """Lists of pathways, EC numbers, keywords or GO ids, each with `TAGS` and its evidence if any."""

    def resolve_tags(self, tags: pl.DataFrame) -> pl.DataFrame:
        """Spell out the `tag` of each `row`, in a format that abbreviates them."""
        return tags

    @property
    def id(self) -> pl.Series:
        return self.accessions.list.first()

    @property
    def secondary_ids(self) -> pl.Series:
        return self.accessions.list.slice(1)

    @property
    def name(self) -> pl.Series:
        return self.names.list.first()

    @property
    def interpro(self) -> pl.Series:
        return self.references(["InterPro"])

    @property
    def signatures(self) -> pl.Series:
        return self.references(MEMBER_DATABASES).list.eval(ITEM.str.strip_prefix("G3DSA:"))

    @property
    def xrefs(self) -> pl.Series:
        return distinct(filled(remove(self.references(["EMBL", "RefSeq"]), r"\.[0-9]+$|^-$")))

    @property
    def tcdb(self) -> pl.Series:
        return self.references(["TCDB"])

    @property
    def pathways(self) -> pl.Series:
        return self._values("pathway")

    @property
    def ec(self) -> pl.Series:
        return self._values("ec")

    @property
    def keywords(self) -> pl.Series:
        return self._values("keyword")

    @property
    def go(self) -> pl.Series:
        return self._values("go")

    @property
    def evidence(self) -> pl.Series:
        items = pl.concat(
            unnest(self._tagged(kind), "item").with_columns(kind=pl.lit(kind)) for kind in ANNOTATION_COLUMNS
        )
        parts = pl.col("item").str.splitn(TAGS, 2).struct.rename_fields(["annotation", "tag"])
        tags = items.select("row", "kind", parts.struct.unnest()).with_columns(pl.col("tag").str.split(", "))
        tags = self.resolve_tags(tags.explode("tag").filter(pl.col("tag") != ""))
        parts = pl.col("tag").str.splitn("|", 2).struct.rename_fields(["code", "source"])
        found = tags.unique(maintain_order=True).with_columns(parts.struct.unnest())
        code, source = pl.col("code").replace(GO_EVIDENCE), pl.col("source").fill_null("")
        return nest(found, pl.struct("kind", "annotation", code, source), self.height)

    @property
    def function(self) -> pl.Series:
        return _sentences(_prose(self.comments(["FUNCTION"])))

    @property
    def location(self) -> pl.Series:
        return _sentences(_prose(self.comments(["SUBCELLULAR LOCATION"])))

    @property
    def family(self) -> pl.Series:
        """As in UniProt's tables, which have the least: "GHMP kinase family, Homoserine kinase subfamily"."""
        lead = "^.*?[Bb]elongs to the "
        families = _prose(self.comments(["SIMILARITY"])).list.filter(ITEM.str.contains(lead))
        return remove(families, lead).list.join("; ").str.replace_all(r"(family)\. ", "${1}, ")

    @property
    def other_text(self) -> pl.Series:
        titles = self.titles.list.eval(ITEM.str.strip_chars_end(". "))
        return _sentences(chain(self.names.list.slice(1), _prose(self.comments(OTHER_TOPICS)), titles))

    @cached_property
    def _found(self) -> dict[str, pl.Series]:
        return {}

    def _tagged(self, kind: str) -> pl.Series:
        if kind not in self._found:
            items = self.annotations(kind)
            if kind == "pathway":
                items = remove(items, f"{_ISOFORM}|{_HEDGE}")
                items = items.list.eval(ITEM.str.replace(f"[.; ]*(?:{TAGS}|$)", TAGS))
            self._found[kind] = items
        return self._found[kind]

    def _values(self, kind: str) -> pl.Series:
        value = ITEM.str.splitn(TAGS, 2).struct.field("field_0")
        return distinct(filled(self._tagged(kind).list.eval(value)))


def untangle_tags(lists: pl.Series) -> pl.Series:
    """Turn items written "text {ECO:..., ECO:...}." into the form of `Entries.annotations`."""
    return lists.list.eval(
        ITEM.str.replace(r" ?\{ECO:", f"{TAGS}ECO:").str.strip_chars_end(".; ").str.strip_suffix("}")
    )


def split_names(descriptions: pl.Series) -> pl.Series:
    """Lists of names from "Name (EC 1.1.1.1) (Other name) [Includes: Domain (Its other name); Domain]"."""
    marked = descriptions.str.replace_all(r"\]? \[(?:Includes|Cleaved into|Contains): |; ", "\n")
    parts = pl.select(pl.when(marked != descriptions).then(marked.str.strip_suffix("]")).otherwise(marked))
    first = ITEM.str.replace(rf"(?: \({_BRACKETED}\))+$", "")
    others = ITEM.str.strip_prefix(first).str.replace_all(rf" \(({_BRACKETED})\)", "\n${1}")
    names = split(parts.to_series().str.split("\n").list.eval(first + others).list.join("\n"), "\n")
    return names.list.filter(~ITEM.str.contains(f"^(?:EC {EC_NUMBER}|Fragments?)$"))


def _prose(comments: pl.Series) -> pl.Series:
    plain = ITEM.str.replace(_ISOFORM, "").str.replace_all(_NOT_PROSE, "")
    return comments.list.eval(plain.str.strip_chars_end(".; "))


def _sentences(lists: pl.Series) -> pl.Series:
    return (filled(lists).list.join(". ") + ".").replace(".", "")
