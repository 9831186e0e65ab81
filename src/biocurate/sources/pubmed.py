"""PubMed, through NCBI's E-utilities."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TypeVar

import polars as pl

from biocurate.errors import ServiceError
from biocurate.formats.id_lists import pick
from biocurate.sources.batches import ALL_TIME, Window, in_batches, refuse_shortfall, refuse_too_many
from biocurate.sources.client import Client
from biocurate.sources.patience import Service
from biocurate.sources.replies import BadReply, Reply, one_line
from biocurate.tables import PAPERS

log = logging.getLogger(__name__)

SOURCE = "pubmed"
MAX_RESULTS = 1_000_000
_CAP = 9_999  # a search silently lists no more than this
_FETCH_BATCH = 200
_LOOKUP_BATCH = 100
_PMIDS = (1, 2**27)

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Hits:
    count: int
    pmids: list[str]
    complaints: list[str]


def count(client: Client, query: str, window: Window | None = None) -> int:
    return _esearch(client, query, window, 0).count


def count_among(client: Client, query: str, pmids: Sequence[str]) -> int:
    """How many of `pmids` the query finds."""
    batches = in_batches(pmids, _FETCH_BATCH, "papers")
    return sum(count(client, f"({query}) AND ({_any_of(batch, 'uid')})") for batch in batches)


def search(client: Client, query: str, window: Window | None = None, *, most: int = MAX_RESULTS) -> list[str]:
    """Every PMID that the query finds, in numeric order."""
    hits = _esearch(client, query, window, _CAP)
    for complaint in hits.complaints:
        log.warning("PubMed: %s", complaint)
    refuse_too_many("PubMed", hits.count, most)
    pmids = set(_list_all(client, query, hits, window or ALL_TIME, _PMIDS))
    if len(pmids) < hits.count:  # counted again, since a record may have been deleted meanwhile
        refuse_shortfall("PubMed", count(client, query, window), len(pmids))
    return sorted(pmids, key=int)


def fetch(client: Client, pmids: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The records of those `pmids` that PubMed has: it leaves out unknown and deleted ones."""
    for batch in in_batches(pmids, _FETCH_BATCH, "papers"):
        yield _eutils(client, "efetch", partial(_papers, client, batch), retmode="xml", id=",".join(batch))


def fetch_found(client: Client, pmids: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The records of `pmids` that a search has just listed, so that none may be missing."""
    received = 0
    for papers in fetch(client, pmids):
        received += papers["id"].n_unique()
        yield papers
    refuse_shortfall("PubMed", len(pmids), received)


def fetch_ids(client: Client, ids: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The records of the PMIDs, PMCIDs and DOIs in a frame of `id` and `type`."""
    yield from fetch(client, ids.filter(type="pmid")["id"].to_list())
    for field in ("pmcid", "doi"):
        for batch in in_batches(ids.filter(type=field)["id"].to_list(), _LOOKUP_BATCH, "ids"):
            # PubMed searches loosely for a phrase that it does not know, so only exact matches are kept.
            hits = _esearch(client, _any_of(batch, field), None, 10 * _LOOKUP_BATCH)
            for papers in fetch(client, sorted(hits.pmids, key=int)):
                yield pick(papers, batch)[0]


def _list_all(client: Client, query: str, hits: _Hits, days: Window, pmids: tuple[int, int]) -> Iterator[str]:
    """Halve the days, and then a single day's range of PMIDs, until each part is under the cap."""
    (first, last), (low, high) = days, pmids
    if hits.count <= _CAP or low == high:
        yield from hits.pmids
        return
    if first < last:
        day = first + (last - first) // 2
        halves = [((first, day), pmids), ((day + timedelta(1), last), pmids)]
    else:
        middle = (low + high) // 2
        halves = [(days, (low, middle)), (days, (middle + 1, high))]
    parts = [
        _esearch(client, query if span == _PMIDS else f"({query}) AND {span[0]}:{span[1]}[UID]", window, _CAP)
        for window, span in halves
    ]
    if all(part.count >= hits.count for part in parts):
        raise ServiceError("PubMed ignores the limits that split a large search; check the query's brackets")
    for part, half in zip(parts, halves, strict=True):
        yield from _list_all(client, query, part, *half)


def _any_of(ids: Sequence[str], field: str) -> str:
    quote = '"' if field == "doi" else ""
    return " OR ".join(quote + name.replace('"', " ") + f"{quote}[{field}]" for name in ids)


def _esearch(client: Client, term: str, window: Window | None, most: int) -> _Hits:
    # By creation date: the entry date is set back for late additions, which a weekly search would miss.
    first, last = (day.isoformat().replace("-", "/") for day in window or ALL_TIME)
    dates = {"datetype": "crdt", "mindate": first, "maxdate": last} if window else {}
    return _eutils(client, "esearch", partial(_hits, most), retmode="json", term=term, retmax=most, **dates)


def _eutils(client: Client, tool: str, parse: Callable[[Reply], Result], **form: str | int) -> Result:
    key, email = client.settings.api_key, client.settings.email
    ncbi = Service("ncbi", "PubMed", spacing=0.11 if key else 0.37)
    sender = {
        name: value for name, value in (("tool", "biocurate"), ("email", email), ("api_key", key)) if value
    }
    # A resumed fetch reuses records, but searches again: it must not miss what has arrived since.
    name = str(form["id"]) if tool == "efetch" else None
    return client.post(
        ncbi, client.url(ncbi, f"{tool}.fcgi"), parse, {"db": "pubmed", **form, **sender}, name=name
    )


def _hits(most: int, reply: Reply) -> _Hits:
    result = reply.json().get("esearchresult", {})
    if "ERROR" in result or not str(result.get("count")).isdecimal():
        raise BadReply(f"it reported an error: {one_line(str(result.get('ERROR', ''))) or reply.excerpt()}")
    found, pmids = int(result["count"]), result.get("idlist", [])
    if len(pmids) < min(found, most) or not all(str(pmid).isdecimal() for pmid in pmids):
        raise BadReply(f"it counted {found:,} records but listed {len(pmids):,}")
    notes = result.get("errorlist", {}) | result.get("warninglist", {})
    wording = {
        "phrasesnotfound": "no record has the term {}; is it misspelt?",
        "quotedphrasesnotfound": "no record has the phrase {}",
        "fieldsnotfound": "there is no search field {}",
        "phrasesignored": "ignored {}",
    }
    complaints = [wording.get(kind, "{}").format(text) for kind, texts in notes.items() for text in texts]
    return _Hits(found, pmids, [text for text in complaints if text != "No items found."])


def _papers(client: Client, asked: Sequence[str], reply: Reply) -> pl.DataFrame:
    if not reply.body.strip() or b"<ERROR>" in reply.body:
        raise BadReply(f"it reported an error: {reply.excerpt() or 'an empty reply'}")
    papers = reply.records(PAPERS, SOURCE).filter(pl.col("id").is_in(asked))
    # An absent record will be taken for a deleted one, so make sure that it was not merely dropped.
    absent = sorted(set(asked) - set(papers["id"]))
    if absent and (dropped := count(client, _any_of(absent, "uid"))):
        raise BadReply(f"it left out {dropped:,} of the {len(asked):,} records asked for")
    return papers
