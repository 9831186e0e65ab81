"""A curator's project: a folder that keeps the queue, the decisions and the sources' queries."""

import logging
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike
from biocurate.project.config import CONFIG_FILE, SOURCES, Config, config_text, load_config, write_config
from biocurate.project.decisions import decide
from biocurate.project.schema import KINDS, LABELS
from biocurate.project.status import Status, status
from biocurate.project.store import Store

# Each function imports the heavy parts that it needs, so that a label or the status comes at once.
if TYPE_CHECKING:
    import polars as pl

    from biocurate.formats.reading import Inputs
    from biocurate.project.digest import Added, Digest

log = logging.getLogger(__name__)


def init_project(
    folder: PathLike,
    *,
    positives: "Inputs" = (),
    negatives: "Inputs" = (),
    query: str | None = None,
    source: str | None = None,
    template: str | None = None,
) -> Config:
    """Start a project in `folder`, without using the network.

    Args:
        positives: What the database holds: records, or lists of ids whose records `update_project` fetches.
        negatives: What its curator has rejected before.
        query: What to search for at each update. Without one, the first update proposes one.
        source: Whose query it is: "pubmed", "europepmc" or "uniprot". By default UniProt's if it has fields
            such as `reviewed:true` or the positives are proteins, and otherwise PubMed's.
        template: "tcdb" for the workflow of the Transporter Classification Database.
    """
    from biocurate.project.given import add_all, likely_source, read_all

    if Path(folder, CONFIG_FILE).exists():
        raise DataError(f"is a project already; add to it with: biocurate project add {folder}", str(folder))
    if Path(folder).exists() and not Path(folder).is_dir():
        raise DataError("is a file; name a folder for the project", str(folder))
    if source is not None and (source not in SOURCES or not query):
        raise UsageError(f"--source goes with --query, and is one of: {', '.join(SOURCES)}")
    inputs = read_all((), positives, negatives)
    queries = {f"{source or likely_source(query, inputs)}_query": query} if query else {}
    text = config_text(Path(folder).resolve().name, template, **queries)
    with Store.create(folder) as store:
        added = add_all(store, inputs)
    write_config(folder, text)  # last, so that an interrupted start can simply be repeated
    if inputs:
        log.info("%s", added)
    for setting in queries:
        log.info("The query is saved as %s in %s.", setting, Path(folder, CONFIG_FILE))
    return load_config(folder)


def add_to_project(
    folder: PathLike,
    candidates: "Inputs" = (),
    *,
    positives: "Inputs" = (),
    negatives: "Inputs" = (),
    retrain: bool = True,
) -> "Added":
    """Add records, lists of ids, or the calls of `annotate` and `rules compare`, and rerank. No network.

    What the project has already is merged, not doubled, and keeps its decisions.
    """
    from biocurate.project.given import add_all, read_all
    from biocurate.project.ranking import rerank

    config = load_config(folder)
    inputs = read_all(candidates, positives, negatives)
    if not inputs:
        raise UsageError("nothing to add; name candidates, --positives or --negatives")
    with Store(folder) as store:
        added = add_all(store, inputs)
        if retrain:
            rerank(store, config)
    return added


def label_items(
    folder: PathLike, ids: str | Iterable[str], label: str, *, curator: str | None = None, note: str = ""
) -> None:
    """Record a decision (relevant, irrelevant, interesting, covered or defer) on items named by any id."""
    load_config(folder)
    typed = [ids] if isinstance(ids, str) else list(ids)
    with Store(folder) as store:
        items = [store.find(name if store.lookup(name) else _tidied(name)) for name in typed]
        decide(store, items, label, curator=curator, note=note)


def _tidied(identifier: str) -> str:
    from biocurate.formats.identifiers import classify

    return str(classify([identifier])["id"].item())


def update_project(folder: PathLike) -> "Digest":
    """Fetch what is new and what is missing, retrain, rerank, and return a digest.

    It waits for any other update of the project, and may be killed at any moment. If a source fails, the
    rest is still done, that source's last good fetch stands, and ServiceError is raised. A project with
    its own candidates and no sources is updated even if no service can be reached.
    """
    from biocurate.project.update import update

    return update(Path(folder))


def project_status(folder: PathLike) -> Status:
    """How many items are in each state, the queries, and when each was last fetched."""
    config = load_config(folder)
    with Store(folder) as store:
        return status(store, config)


def export_project(
    folder: PathLike,
    *,
    queue: bool = False,
    history: bool = False,
    vetoes: bool = False,
    label: str | Iterable[str] | None = None,
    since: date | None = None,
    kind: str | None = None,
) -> "pl.DataFrame":
    """Each decided item with its current decision, or one of three other tables.

    Args:
        queue: The undecided items instead, best first, ranked with every decision so far.
        history: Every decision and undo instead.
        vetoes: The rejected annotation calls instead, for `learn_rules`'s `vetoes`.
        label: Only decisions with this label, or any of these.
        since: Only decisions made, or queued items added, on or after this day (UTC).
        kind: Only "papers", "proteins" or "calls".
    """
    import polars as pl

    from biocurate.project import listings
    from biocurate.project.ranking import rerank

    labels = [label] if isinstance(label, str) else list(label or ())
    if queue + history + vetoes > 1:
        raise UsageError("choose one of --queue, --history and --vetoes")
    if (labels and queue) or (vetoes and (labels or since or kind)):
        raise UsageError("--queue takes no --label, and --vetoes takes no filter")
    if not set(labels) <= set(LABELS) or kind not in (None, *KINDS):
        raise UsageError(f"labels are {', '.join(LABELS)}; kinds are {', '.join(KINDS)}")
    config = load_config(folder)
    with Store(folder) as store:
        if vetoes:
            return listings.vetoes(store)
        if queue:
            rerank(store, config)
        table = (listings.queue if queue else listings.history if history else listings.current)(store)
    if labels:
        table = table.filter(pl.col("label").is_in(labels))
    if since:
        table = table.filter(pl.col("added" if queue else "time") >= str(since))
    if kind:
        table = table.filter(kind=kind)
    if queue and table["score"].has_nulls():
        log.warning("Items without a score are in order of arrival: there are no positives of their kind.")
    return table
