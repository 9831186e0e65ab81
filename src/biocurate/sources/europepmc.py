"""Europe PMC's search service, which also has preprints."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from biocurate import progress
from biocurate.errors import ServiceError, UsageError
from biocurate.formats.id_lists import pick
from biocurate.sources.batches import Window, in_batches, refuse_shortfall, refuse_too_many
from biocurate.sources.client import Client
from biocurate.sources.patience import Service
from biocurate.sources.replies import BadReply, Reply, one_line
from biocurate.tables import PAPERS

SOURCE = "europepmc"
_SERVICE = Service("europepmc", "Europe PMC")
_PAGE_SIZE = 1000
_MAX_QUERY = 1500  # characters
_LOOKUP_BATCH = 10
_CLAUSES = {"pmid": "(EXT_ID:{} AND SRC:MED)", "pmcid": "PMCID:{}", "doi": 'DOI:"{}"'}


@dataclass(frozen=True)
class _Page:
    total: int
    papers: pl.DataFrame
    keys: list[tuple[str, str]]
    cursor: str | None


def search(
    client: Client, query: str, window: Window | None = None, *, most: int | None = None
) -> Iterator[pl.DataFrame]:
    """The papers that the query finds, a page at a time; `window` limits the day of first indexing."""
    if window:
        query = f"({query}) AND FIRST_IDATE:[{window[0]} TO {window[1]}]"
    if len(query) > _MAX_QUERY:
        raise UsageError(f"the query has {len(query):,} characters, but Europe PMC takes {_MAX_QUERY:,}")
    page = _page(client, query, "*")
    refuse_too_many(_SERVICE.name, page.total, most)
    seen: set[tuple[str, str]] = set()
    with progress.track("papers", page.total) as advance:
        # The end shows as no cursor, an empty page, or the same cursor and so the same page again.
        while not seen.issuperset(page.keys):
            seen.update(page.keys)
            advance(page.papers.height)
            yield page.papers
            if not page.cursor or len(seen) >= page.total:
                break
            page = _page(client, query, page.cursor, page.total)
    refuse_shortfall(_SERVICE.name, page.total, len(seen))


def fetch_ids(client: Client, ids: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The records of the PMIDs, PMCIDs and DOIs in a frame of `id` and `type`."""
    for kind, clause in _CLAUSES.items():
        for batch in in_batches(ids.filter(type=kind)["id"].to_list(), _LOOKUP_BATCH, "ids"):
            query = " OR ".join(clause.format(name.replace("\\", " ").replace('"', " ")) for name in batch)
            for papers in search(client, query, most=_PAGE_SIZE):
                yield pick(papers, batch)[0]


def _page(client: Client, query: str, cursor: str, promised: int = 0) -> _Page:
    def parse(reply: Reply) -> _Page:
        content = reply.json()
        if "errCode" in content:
            problem = one_line(f"{content.get('errMsg')} (error {content['errCode']})")
            if str(content["errCode"]).startswith("4"):
                raise ServiceError(f"Europe PMC refused the request: {problem}")
            raise BadReply(f"it reported an error: {problem}")
        if not isinstance(content.get("hitCount"), int):
            raise BadReply(f"its reply has no count: {reply.excerpt()}")
        keys = [(hit.get("source"), hit.get("id")) for hit in content.get("resultList", {}).get("result", [])]
        papers = reply.records(PAPERS, SOURCE) if keys else PAPERS.empty()
        return _Page(promised or content["hitCount"], papers, keys, content.get("nextCursorMark"))

    url = client.url(
        _SERVICE,
        "search",
        query=query,
        format="json",
        resultType="core",
        pageSize=_PAGE_SIZE,
        cursorMark=cursor,
    )
    return client.get(_SERVICE, url, parse)
