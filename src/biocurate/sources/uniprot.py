"""UniProtKB, through UniProt's REST service."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

import polars as pl

from biocurate import progress
from biocurate.errors import ServiceError
from biocurate.sources.batches import Window, in_batches, refuse_shortfall, refuse_too_many
from biocurate.sources.client import Client
from biocurate.sources.patience import Service
from biocurate.sources.replies import BadReply, Reply
from biocurate.tables import PROTEINS

SOURCE = "uniprot"
MAX_OR_CLAUSES = 50
_SERVICE = Service("uniprot", "UniProt")
_PAGE_SIZE = 500
_NEXT_LINK = re.compile(r'<([^>]*)>\s*;\s*rel="?next')  # the address can hold raw commas
_ERROR_SENTENCE = b"Error encountered when"
_XREF = re.compile(r"([A-Z]{2}_\d+|[A-Z]{3}\d{5,7})(\.\d+)?", re.IGNORECASE)  # RefSeq or GenBank


@dataclass(frozen=True)
class Preset:
    """A query, and the few columns that its job needs: a small fraction of whole entries."""

    query: str
    fields: str


PRESETS = {
    # Proteins without a pathway too: the default learner counts them against a rule.
    "arba": Preset(
        "reviewed:true AND (taxonomy_id:2 OR taxonomy_id:2157)",
        "accession,reviewed,protein_name,fragment,organism_name,organism_id,lineage,lineage_ids,"
        "xref_interpro,cc_pathway,ec,keyword,go_id",
    ),
}


@dataclass(frozen=True)
class Survey:
    count: int
    release: str


def created(query: str, window: Window | None) -> str:
    """The query, limited to entries created in `window`."""
    return f"({query}) AND date_created:[{window[0]} TO {window[1]}]" if window else query


def survey(client: Client, query: str) -> Survey:
    """How many entries the query finds, and in which release."""
    url = client.url(_SERVICE, "uniprotkb/search", query=query, format="list", size=1)
    return client.get(_SERVICE, url, _survey)


def search(
    client: Client, query: str, *, fields: str | None = None, most: int | None = None
) -> Iterator[pl.DataFrame]:
    """The entries that the query finds, a page at a time: whole, or only their `fields`."""
    layout = {"format": "tsv", "fields": fields} if fields else {"format": "txt"}
    url = client.url(_SERVICE, "uniprotkb/search", query=query, size=_PAGE_SIZE, **layout)
    promised, proteins, link = client.get(_SERVICE, url, _search_page)
    refuse_too_many(_SERVICE.name, promised.count, most)
    seen: set[str] = set()
    with progress.track("proteins", promised.count) as advance:
        while not seen.issuperset(proteins["id"]):
            seen.update(proteins["id"])
            advance(proteins.height)
            yield proteins
            if not link:
                break
            now, proteins, link = client.get(_SERVICE, url := urljoin(url, link), _search_page)
            if now.release != promised.release:
                raise ServiceError(f"UniProt moved to release {now.release} during the fetch; try again")
    refuse_shortfall(_SERVICE.name, promised.count, len(seen))


def fetch_ids(client: Client, ids: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The entries of the accessions, RefSeq ids and GenBank ids in a frame of `id` and `type`."""
    yield from fetch(client, ids.filter(type="uniprot")["id"].to_list())
    yield from _fetch_by_xref(client, [name.partition(".")[0].upper() for name in ids["id"] if is_xref(name)])


def is_xref(name: str) -> bool:
    return bool(_XREF.fullmatch(name))


def fetch(client: Client, accessions: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The entries of `accessions`.

    A merged or demerged accession gives its successors, with itself among their `secondary_ids`;
    a deleted one gives a row marked `deleted`; an unknown one gives nothing.
    """
    for batch in in_batches(accessions, 200, "proteins"):
        proteins = _entries(client, batch)
        inactive = sorted(set(batch) - set(proteins["id"]))
        yield pl.concat([proteins, *(_successors(client, accession) for accession in inactive)])


def _entries(client: Client, accessions: Sequence[str]) -> pl.DataFrame:
    url = client.url(
        _SERVICE, "uniprotkb/accessions", accessions=",".join(accessions), format="txt", size=_PAGE_SIZE
    )
    return client.get(_SERVICE, url, _proteins).filter(~pl.col("deleted"))


def _successors(client: Client, accession: str) -> pl.DataFrame:
    url = client.url(_SERVICE, f"uniprotkb/{accession}", format="json")
    current = client.get(_SERVICE, url, _current_accessions, allow=[404])
    if current is None:
        return PROTEINS.empty()
    if not current:
        return PROTEINS.conform(pl.DataFrame({"id": [accession], "deleted": [True], "source": [SOURCE]}))
    proteins = _entries(client, current)
    if current == [accession]:  # it is active, and was dropped from the batch's reply
        refuse_shortfall(_SERVICE.name, 1, proteins.height)
        return proteins
    return proteins.with_columns(pl.col("secondary_ids").list.set_union([accession]))


def _fetch_by_xref(client: Client, ids: Sequence[str]) -> Iterator[pl.DataFrame]:
    for batch in in_batches(ids, MAX_OR_CLAUSES, "ids"):
        query = " OR ".join(f"xref:{'refseq' if '_' in name else 'embl'}-{name}" for name in batch)
        found = pl.concat([PROTEINS.empty(), *search(client, query, most=100 * MAX_OR_CLAUSES)])
        # Many strains' entries share a RefSeq id; one of them, reviewed if possible, stands for it.
        ranked = found.sort("reviewed", "id", descending=[True, False], nulls_last=True)
        links = ranked.select("id", "xrefs").explode("xrefs").filter(pl.col("xrefs").is_in(batch))
        yield ranked.join(links.unique("xrefs", keep="first"), on="id", how="semi", maintain_order="left")


def _survey(reply: Reply) -> Survey:
    total = reply.headers.get("x-total-results", "")
    if not total.isdecimal():
        raise BadReply(f"its reply has no count: {reply.excerpt()}")
    return Survey(int(total), reply.headers.get("x-uniprot-release", ""))


def _proteins(reply: Reply) -> pl.DataFrame:
    if _ERROR_SENTENCE in reply.body[-200:]:
        raise BadReply("it met an error while sending its reply")
    return reply.records(PROTEINS, SOURCE)


def _search_page(reply: Reply) -> tuple[Survey, pl.DataFrame, str | None]:
    link = _NEXT_LINK.search(reply.headers.get("link", ""))
    return _survey(reply), _proteins(reply), link[1] if link else None


def _current_accessions(reply: Reply) -> list[str] | None:
    """What an accession now stands for: nothing if it was deleted, and None if it never existed."""
    if reply.status == 404:
        return None
    entry = reply.json()
    if "inactiveReason" in entry:
        return list(entry["inactiveReason"].get("mergeDemergeTo", []))
    if "primaryAccession" not in entry:
        raise BadReply(f"its reply is not an entry: {reply.excerpt()}")
    return [entry["primaryAccession"]]
