"""Keeping a project's positives in step with what its database holds now."""

from collections import Counter
from dataclasses import replace

import polars as pl

from biocurate.errors import DataError, ServiceError
from biocurate.formats.identifiers import classify
from biocurate.project import intake, listings
from biocurate.project.config import Config
from biocurate.project.given import Given, read_given
from biocurate.project.states import KNOWN_RELEVANT
from biocurate.project.store import Store
from biocurate.sources import tcdb, uniprot
from biocurate.sources.client import Client

_CITED = "cited by held proteins"
# Older entries do not mark their genome-scale references, but no other paper is cited by so many.
_MOST_CITING_ENTRIES = 50


def from_file(store: Store, config: Config, counts: Counter[str]) -> None:
    path = store.folder / config.holdings_file
    if not path.is_file():
        raise DataError("no such file; check holdings_file in biocurate.toml", str(path))
    _hold(store, replace(read_given(path, "positive"), source="holdings file"), counts)


def from_tcdb(store: Store, client: Client, counts: Counter[str]) -> None:
    # A bare number is an NCBI GI, which must not be taken for a PMID.
    ids = classify(tcdb.holdings(client)["id"].str.replace(r"^(\d+)$", "gi|$1")).unique(maintain_order=True)
    _hold(store, Given(ids, "positive", "tcdb"), counts)


def from_uniprot(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    query, mark = config.holdings_query, "holdings_query"
    state = f"{query} {uniprot.survey(client, query)}"
    if state == store.mark(mark):
        return
    pages = list(uniprot.search(client, query, most=config.max_records))
    if not pages:
        raise ServiceError("UniProt finds nothing for holdings_query; check it in biocurate.toml")
    _hold(store, Given(pl.concat(pages), "positive", "holdings query"), counts)
    store.set_mark(mark, state)


def from_citations(store: Store, counts: Counter[str]) -> None:
    """Hold the papers that the held proteins cite, unless the curator's own list came first."""
    held = listings.held(store)
    sources = set(held.filter(kind="papers")["source"])
    if sources and _CITED not in sources:
        return
    proteins = listings.records(
        store, "proteins", KNOWN_RELEVANT, columns=["id", "pmids", "large_scale_pmids"]
    )
    proteins = proteins.join(held.filter(kind="proteins"), on="id", how="semi")
    cited = proteins["pmids"].explode().drop_nulls().value_counts()
    focused = cited.filter(
        pl.col("count") <= _MOST_CITING_ENTRIES,
        ~pl.col("pmids").is_in(proteins["large_scale_pmids"].explode().drop_nulls().implode()),
    )
    if focused.height:
        _hold(store, Given(classify(focused["pmids"].sort()), "positive", _CITED), counts)


def _hold(store: Store, given: Given, counts: Counter[str]) -> None:
    counts.update(given.add_to(store))
    counts["released"] += intake.release_holdings(store, given.source, given.frame["id"])
