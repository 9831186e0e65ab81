"""The items that a project already has: fetching the records that it lacks, and noticing what changed."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from biocurate.formats.identifiers import classify, with_types
from biocurate.project import intake, listings
from biocurate.project.arrivals import take_in
from biocurate.project.config import Config
from biocurate.project.states import KNOWN_RELEVANT, WAITING
from biocurate.project.store import Store, now
from biocurate.sources import europepmc, pubmed, uniprot
from biocurate.sources.client import Client
from biocurate.tables import PAPERS

_WATCHED_QUEUE = 1_000  # the best waiting items, which a curator is about to see
_CHECKED_EVERY_TIME = 5_000  # more than this are checked weekly, or with each UniProt release
_PAPER_IDS = ("pmid", "pmcid", "doi")


def complete_papers(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    """Fetch the papers that are known only by an id, or by an id and a title."""

    def wanted() -> pl.DataFrame:
        named = classify(_titles_only(store)["public_id"].drop_nulls())
        return pl.concat([_awaited(store, "papers"), named]).unique(maintain_order=True)

    _fill_in(store, pubmed.fetch_ids(client, wanted()), pubmed.SOURCE, counts)
    if config.europepmc_query:
        _fill_in(store, europepmc.fetch_ids(client, wanted()), europepmc.SOURCE, counts)


def complete_proteins(store: Store, client: Client, counts: Counter[str]) -> None:
    _fill_in(store, uniprot.fetch_ids(client, _awaited(store, "proteins")), uniprot.SOURCE, counts)


def recheck_papers(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    """Fetch the accepted and the best waiting papers again, for revisions, retractions and deletions."""
    if not (config.pubmed_query or config.europepmc_query or store.mark(f"used:{pubmed.SOURCE}")):
        return
    pmids = _watched(store, "papers", "pmid")
    if len(pmids) > _CHECKED_EVERY_TIME and (store.mark("rechecked:papers") or "") > now(days_ago=6):
        return
    absent = set(pmids)
    for papers in pubmed.fetch(client, pmids):
        absent -= set(papers["id"])
        take_in(store, [papers], None, pubmed.SOURCE, counts)
    gone = pl.DataFrame({"id": sorted(absent), "pmid": sorted(absent)}).with_columns(deleted=True)
    take_in(store, [PAPERS.conform(gone)], None, pubmed.SOURCE, counts)
    store.set_mark("rechecked:papers", now())


def recheck_proteins(store: Store, config: Config, client: Client, counts: Counter[str]) -> None:
    """The same for proteins, whose accessions may also have been merged."""
    if not (config.uniprot_query or config.holdings_query or store.mark(f"used:{uniprot.SOURCE}")):
        return
    accessions = classify(_watched(store, "proteins", "id")).filter(type="uniprot")["id"].to_list()
    release = uniprot.survey(client, "reviewed:true").release
    if len(accessions) <= _CHECKED_EVERY_TIME or release != store.mark("rechecked:proteins"):
        take_in(store, uniprot.fetch(client, accessions), None, uniprot.SOURCE, counts)
        store.set_mark("rechecked:proteins", release)


def unresolved(store: Store, *, all_asked: bool) -> pl.DataFrame:
    """The items that have no record, and the held papers that have only a title, each with the `reason`."""
    held = listings.held(store).filter(kind="papers").with_columns(role=pl.lit("positive"))
    titled = _titles_only(store).join(held, on="id", maintain_order="left")
    items = with_types(pl.concat([listings.missing(store), titled], how="diagonal"))
    is_xref = pl.Series([uniprot.is_xref(name) for name in items["id"]], dtype=pl.Boolean)
    service = pl.when(pl.col("kind") == "papers").then(pl.lit("PubMed")).otherwise(pl.lit("UniProt"))
    reason = (
        pl.when(pl.col("flag") == "deleted")
        .then("deleted from " + service)
        .when(pl.col("title").is_not_null() & pl.col("public_id").is_null())
        .then(pl.lit("has no abstract, and no PMID or DOI to fetch one by"))
        .when(pl.col("title").is_null() & (pl.col("type") == "other") & ~is_xref)
        .then(pl.lit("not an id that PubMed or UniProt uses"))
        .otherwise("not in " + service if all_asked else pl.lit("not fetched yet: a service failed"))
    )
    return items.select("id", "kind", "role", "source", "title", reason=reason)


def _titles_only(store: Store) -> pl.DataFrame:
    """Papers without an abstract. One with a version is PubMed's own record, and has none there either."""
    # Blank fields are not stored, and a quotation mark within a text is escaped.
    lacking = " AND ".join(
        f"""record NOT GLOB '*"{name}":*'""" for name in ("abstract", "version", "deleted")
    )
    bare = listings.records(store, "papers", lacking, ["id", "title", *_PAPER_IDS])
    public_id = pl.coalesce(pl.col(name).replace("", None) for name in _PAPER_IDS)
    return bare.select("id", "title", public_id=public_id)


def _awaited(store: Store, kind: str) -> pl.DataFrame:
    return classify(listings.missing(store).filter(kind=kind, flag="")["id"])


def _fill_in(store: Store, frames: Iterable[pl.DataFrame], source: str, counts: Counter[str]) -> None:
    for frame in frames:
        outcome = intake.add_records(store, frame, None, source=source)
        counts.update(outcome)
        if outcome["completed"] or outcome["revised"]:
            store.set_mark(f"used:{source}", now())


def _watched(store: Store, kind: str, column: str) -> list[str]:
    columns = list(dict.fromkeys(("id", column, "deleted")))
    where = f"{KNOWN_RELEVANT} OR ({WAITING} AND s.place < {_WATCHED_QUEUE})"
    watched = listings.records(store, kind, where, columns)
    return (
        watched.filter(~pl.col("deleted"), pl.col(column) != "")[column].unique(maintain_order=True).to_list()
    )
