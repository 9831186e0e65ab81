"""What the rule formats share: UniProt's names for signatures and annotations, and rules left out."""

import re
from collections import defaultdict
from collections.abc import Mapping

from biocurate.rules import Annotation

# URML's name for each member database, and how its accessions look.
_SIGNATURE = re.compile(
    r"(?P<InterPro>IPR\d{6})|(?P<PFAM>PF\d{5})|(?P<PANTHER>PTHR\d{5}(?::SF\d+)?)"
    r"|(?P<FUNFAM>\d+(?:\.\d+){3}:FF:\d+)|(?P<Gene3D>\d+(?:\.\d+){3})|(?P<HAMAP>MF_\d{5}(?:_[A-Z])?)"
    r"|(?P<NCBIFAM>TIGR\d{5}|NF\d{6})|(?P<CDD>(?:cd|sd)\d{5})|(?P<SMART>SM\d{5})|(?P<PRINTS>PR\d{5})"
    r"|(?P<PROSITE>PS\d{5})|(?P<SFLD>SFLD[A-Z]\d{5})|(?P<ProDom>PD\w{6})|(?P<GeneTree>ENSGT\d+)"
    r"|(?P<PIR_Superfamily>PIRSF\d{6})|(?P<SCOP_Superfamily>SSF\d+)|(?P<SRHMM>(?:PIRSR|SRHMM)[\d-]+)"
)
ANNOTATION_TYPES = {
    "pathway": "comment.pathway",
    "ec": "protein.recommendedName.ecNumber",
    "keyword": "keyword",
    "go": "xref.GO",
}
_KINDS = {type: kind for kind, type in ANNOTATION_TYPES.items()}


class Unsupported(Exception):
    """A rule needs something that the matcher cannot test; the message is the reason, as an adjective."""


class Skipped:
    """The ids of the rules that were left out, by reason."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, id: str, reason: object) -> None:
        self._ids[str(reason)].append(id)

    def about(self) -> Mapping[str, dict[str, list[str]]]:
        """The entry for a model's `about`."""
        return {"skipped": dict(self._ids)} if self._ids else {}


def signature_type(accession: str) -> str | None:
    found = _SIGNATURE.fullmatch(accession)
    return found.lastgroup.replace("_", " ") if found and found.lastgroup else None


def plain_signature(accession: str) -> str:
    return accession.strip().removeprefix("G3DSA:")


def annotation_of(type: str, value: str) -> Annotation:
    """An annotation from UniProt's name for its type, or from ours."""
    kind = _KINDS.get(type, type)
    value = value.strip()
    return Annotation(kind, value.removeprefix("PATHWAY: ").removesuffix(".") if kind == "pathway" else value)
