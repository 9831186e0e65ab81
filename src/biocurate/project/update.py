"""The update cycle: fetch, retrain, rerank, and say what happened.

Every step can be repeated without harm, and remembers its progress only after its records are saved.
So an update may be killed at any moment, and one source's failure does not hold up the others.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from biocurate.errors import BiocurateError, ServiceError
from biocurate.files import replace_whole
from biocurate.formats.writing import write_table
from biocurate.project import arrivals, holdings, listings, query, upkeep
from biocurate.project.config import Config, edit_config, load_config
from biocurate.project.digest import DIGEST_FILE, UNRESOLVED_FILE, Digest
from biocurate.project.memory import Proposal, last_proposal, remember_proposal
from biocurate.project.ranking import rerank
from biocurate.project.states import KNOWN_RELEVANT, has_candidates
from biocurate.project.store import Store, now
from biocurate.sources.client import Client
from biocurate.sources.settings import load_settings

log = logging.getLogger(__name__)

_LONGEST_TURN_HOURS = 6


def update(folder: Path) -> Digest:
    """Run the cycle once. If a step fails, finish the others, save the digest, and then raise."""
    load_config(folder)
    with _turn(folder), Store(folder) as store:
        config = load_config(folder)  # as the update before this one may have left it
        with Client(load_settings(config.urls)) as client:
            cycle = _Cycle(store, config, client)
            cycle.refresh()
            cycle.propose()
            cycle.fetch_new()
        rerank(store, config)
        return cycle.finish()


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """The operating system frees the lock when its holder dies, so none is ever left behind."""
    lock = FileLock(folder / ".update.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another update of this project to finish.")
        try:
            lock.acquire(timeout=_LONGEST_TURN_HOURS * 3600)
        except Timeout:
            raise BiocurateError(f"another update of {folder} has run for hours; stop it") from None
    try:
        yield
    finally:
        lock.release()


class _Cycle:
    def __init__(self, store: Store, config: Config, client: Client) -> None:
        self.store, self.config, self.client = store, config, client
        self.digest = Digest(config.name or store.folder.resolve().name, now())
        self.failed_locally = False

    @contextmanager
    def step(self, name: str, *, routine: bool = False) -> Iterator[Counter[str]]:
        """Note a step's counts or its failure. A `routine` one that changes nothing goes unmentioned."""
        counts: Counter[str] = Counter()
        try:
            yield counts
        except BiocurateError as error:
            self.digest.failures[name] = str(error)
            self.failed_locally |= not isinstance(error, ServiceError)
        del counts["unchanged"], counts["ignored"]
        if counts.total() or not routine:
            self.digest.changes[name] = +counts

    def refresh(self) -> None:
        store, config, client = self.store, self.config, self.client
        with self.step("Papers checked again", routine=True) as counts:
            upkeep.recheck_papers(store, config, client, counts)
        with self.step("Proteins checked again", routine=True) as counts:
            upkeep.recheck_proteins(store, config, client, counts)
        if config.holdings_file:
            with self.step("Holdings in the file") as counts:
                holdings.from_file(store, config, counts)
        if config.holdings_query:
            with self.step("Holdings in UniProt") as counts:
                holdings.from_uniprot(store, config, client, counts)
        if config.tcdb:
            with self.step("Holdings in TCDB") as counts:
                holdings.from_tcdb(store, client, counts)
        with self.step("Proteins known by id", routine=True) as counts:
            upkeep.complete_proteins(store, client, counts)
        if config.cited_papers:
            with self.step("Papers cited by held proteins", routine=True) as counts:
                holdings.from_citations(store, counts)
        with self.step("Papers known by id", routine=True) as counts:
            upkeep.complete_papers(store, config, client, counts)

    def propose(self) -> None:
        """Propose a query if there is none, and use it if the curator would have nothing else to read."""
        store, digest = self.store, self.digest
        proposal = None if self.config.queries else self._proposal()
        self.config = load_config(store.folder)  # a curator may have entered a query meanwhile
        digest.proposal = None if self.config.queries else proposal
        remember_proposal(store, digest.proposal)
        if digest.proposal and not digest.failures and not has_candidates(store):
            self.config = edit_config(store.folder, **{digest.proposal.setting: digest.proposal.query})
            digest.adopted = True

    def _proposal(self) -> Proposal | None:
        positives = self._positives()
        if positives.is_empty():
            return None
        propose = query.propose_for_papers if "title" in positives.columns else query.propose_for_proteins
        earlier = last_proposal(self.store)
        if earlier and earlier.stands_for(positives.height):
            return earlier
        with self.step("Weekly volume of a proposed query", routine=True):
            return propose(positives, self.client)
        return propose(positives, None)

    def fetch_new(self) -> None:
        config = self.config
        for name, wanted, fetch in (
            ("New in PubMed", config.pubmed_query, arrivals.new_from_pubmed),
            ("New in Europe PMC", config.europepmc_query, arrivals.new_from_europepmc),
            ("New in UniProt", config.uniprot_query, arrivals.new_from_uniprot),
        ):
            if wanted:
                with self.step(name) as counts:
                    fetch(self.store, config, self.client, counts)

    def finish(self) -> Digest:
        store, digest = self.store, self.digest
        unresolved = upkeep.unresolved(store, all_asked=not digest.failures)
        if unresolved.height:
            write_table(unresolved, store.folder / UNRESOLVED_FILE)
        else:
            (store.folder / UNRESOLVED_FILE).unlink(missing_ok=True)
        digest.unresolved = unresolved.height
        digest.queue, digest.flagged = listings.queue(store), listings.flagged(store)
        digest.offline = bool(digest.failures) and not self._needs_services()
        with replace_whole(store.folder / DIGEST_FILE) as draft:
            draft.write_text(f"{digest}\n", encoding="utf-8")

        problems = "; ".join(dict.fromkeys(digest.failures.values()))
        if digest.offline:
            log.warning("%s. Ranked what the project already has.", problems)
        elif problems:
            raise ServiceError(f"{problems} (the rest is done: see {store.folder / DIGEST_FILE})")
        return digest

    def _needs_services(self) -> bool:
        """A project without sources can do without, unless its first queue waits for records."""
        if self.config.has_sources or self.failed_locally:
            return True
        if not has_candidates(self.store):
            return not listings.missing(self.store).is_empty()
        return self._positives().is_empty()

    def _positives(self) -> pl.DataFrame:
        """The positive papers, or failing those the proteins."""
        papers = listings.records(self.store, "papers", KNOWN_RELEVANT)
        return papers if papers.height else listings.records(self.store, "proteins", KNOWN_RELEVANT)
