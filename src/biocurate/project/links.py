"""Where an id can be looked up. Addresses are built here and never taken from a record."""

import re
from urllib.parse import quote

# The id to look a row of `items` up by. A paper's own may be a file's name for it, or its row's number.
PUBLIC_ID = """CASE WHEN i.kind != 'papers' OR i.title IS NULL
        OR (length(i.id) > 4 AND i.id NOT GLOB '*[^0-9]*') THEN i.id
    ELSE (
        SELECT coalesce(json_extract(record, '$.pmid'), json_extract(record, '$.doi'),
            json_extract(record, '$.pmcid'), iif(i.id GLOB '*[^0-9]*', i.id, ''))
        FROM records WHERE item = i.item
    ) END"""

_UNIPROT = r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d+)?"
_SITES = {
    "papers": [
        (re.compile(r"\d{1,9}"), "https://pubmed.ncbi.nlm.nih.gov/{}/"),
        (re.compile(r"PMC\d+"), "https://pmc.ncbi.nlm.nih.gov/articles/{}/"),
        (re.compile(r"10\.\d+/.+"), "https://doi.org/{}"),
        (re.compile(r"PPR\d+"), "https://europepmc.org/article/PPR/{}"),
    ],
    "proteins": [
        (re.compile(_UNIPROT), "https://www.uniprot.org/uniprotkb/{}/entry"),
        (re.compile(r"([ANWXY]P_\d+|[A-Z]{3}\d{5,7})(\.\d+)?"), "https://www.ncbi.nlm.nih.gov/protein/{}"),
    ],
    "terms": [
        (re.compile(r"IPR\d{6}"), "https://www.ebi.ac.uk/interpro/entry/InterPro/{}/"),
        (re.compile(r"taxon:(?P<id>\d+)"), "https://www.uniprot.org/taxonomy/{}"),
        (re.compile(r"GO:\d{7}"), "https://www.ebi.ac.uk/QuickGO/term/{}"),
    ],
}


def link(kind: str, identifier: str) -> str:
    """The page of a paper, protein or term, or of a call's protein; "" if the id is not a public one."""
    if kind == "calls":
        return link("proteins", identifier.partition(" ")[0])
    for pattern, address in _SITES[kind]:
        if found := pattern.fullmatch(identifier):
            return address.format(quote(found.groupdict().get("id", identifier), safe="/:"))
    return ""
