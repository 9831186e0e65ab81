"""What the review page does, apart from HTTP: cards, decisions, searches, uploads and updates."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from sqlite3 import Row

import polars as pl

from biocurate.api.project import add_to_project, export_project, project_status
from biocurate.files import PathLike
from biocurate.project import decisions, queue, search
from biocurate.project.config import Config, edit_config, load_config
from biocurate.project.digest import DIGEST_FILE
from biocurate.project.overview import Overview, overview
from biocurate.project.queue import Card, Mode
from biocurate.project.retraining import PROBLEM_MARK, retraining
from biocurate.project.schema import ACCEPTED, Role
from biocurate.project.status import Status
from biocurate.project.store import Store
from biocurate.vocab.store import Vocabularies

_HOLD_SECONDS = 600


@dataclass(frozen=True)
class Standing:
    """What every page shows around its content."""

    kinds: list[str]
    waiting: int
    last_action: list[Row]
    problem: str | None


@contextmanager
def open_review(folder: PathLike) -> Iterator["Review"]:
    """Open a project for reviewing, with retraining in the background until the block ends."""
    review = Review(folder)
    # With one connection always open, SQLite does not fold its log back after each request.
    with Store(folder), retraining(review.folder):
        try:
            yield review
        finally:
            review.update.stop()


class Review:
    """One project, as several curators work on it at once. Any thread may call any method."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).resolve()
        self.config: Config = load_config(folder)
        self.update = Update(self.folder)
        self._vocabularies = Vocabularies()
        self._on_screen: dict[str, tuple[int, float]] = {}

    def standing(self, kind: str, curator: str) -> Standing:
        with Store(self.folder) as store:
            return Standing(
                store.kinds(),
                queue.waiting(store, kind),
                decisions.last_action(store, curator, kind),
                store.mark(PROBLEM_MARK),
            )

    def first_kind(self) -> str:
        """The kind of item to start with: the first that has any waiting."""
        with Store(self.folder) as store:
            return min(store.kinds(), key=lambda kind: not queue.waiting(store, kind), default="papers")

    def next_card(self, kind: str, curator: str, *, mode: Mode = "queue") -> Card | None:
        """A curator's next card, which for some minutes is not offered to the others."""
        taken = {
            item
            for name, (item, since) in self._on_screen.copy().items()
            if name != curator and time.monotonic() - since < _HOLD_SECONDS
        }
        with Store(self.folder) as store:
            share = 0 if kind == "calls" else self.config.audit_share
            card = queue.next_card(store, kind, curator, audit_share=share, mode=mode, taken=taken)
        if card:
            self._on_screen[curator] = card.state["item"], time.monotonic()
        return card

    def card(self, kind: str, identifier: str, *, audit: bool = False) -> Card:
        with Store(self.folder) as store, store.reading():
            return queue.card(store, store.find(identifier, kind), audit=audit)

    def name_of(self, term: str) -> str:
        """What an InterPro id or a rule's `taxon:ID` stands for; "" for anything else."""
        if term.startswith("taxon:"):
            return self._vocabularies.taxonomy.name(term.removeprefix("taxon:"))
        return self._interpro_names.get(term, "")

    @cached_property
    def _interpro_names(self) -> dict[str, str]:
        return dict(self._vocabularies.interpro.select("id", "name").iter_rows())

    def leave(self, curator: str) -> None:
        """Offer a curator's card to the others again."""
        self._on_screen.pop(curator, None)

    def decide(
        self, kind: str, ids: Sequence[str], label: str, *, curator: str, note: str = "", audit: bool = False
    ) -> None:
        """Label items. The decision is on disk when this returns."""
        with Store(self.folder) as store:
            items = [store.find(identifier, kind) for identifier in ids]
            decisions.decide(store, items, label, curator=curator, note=note, audit=audit)

    def undo(self, kind: str, curator: str) -> list[Row]:
        """Take back a curator's last action, and return its decisions."""
        with Store(self.folder) as store:
            return decisions.undo(store, curator, kind)

    def items(
        self, kind: str, *, query: str = "", show: str = "waiting", order: str = "best", page: int = 1
    ) -> search.Page:
        with Store(self.folder) as store:
            return search.find_items(store, kind, query=query, show=show, order=order, page=page)

    def history(self, kind: str, *, curator: str = "", page: int = 1) -> search.Page:
        with Store(self.folder) as store:
            return search.find_decisions(store, kind, curator=curator, page=page)

    def overview(self, kind: str) -> Overview:
        with Store(self.folder) as store:
            return overview(store, kind)

    def status(self) -> Status:
        self.config = load_config(self.folder)
        return project_status(self.folder)

    def set_queries(self, **queries: str) -> None:
        if queries:
            self.config = edit_config(self.folder, **queries)

    def add(self, items: Sequence[Path | pl.DataFrame], role: Role) -> str:
        """Add files or tables of records, ids or calls, and say what came of it."""
        given = {each: items if each == role else () for each in ("candidate", "positive", "negative")}
        added = add_to_project(
            self.folder,
            given["candidate"],
            positives=given["positive"],
            negatives=given["negative"],
            retrain=False,
        )
        return str(added)

    def accepted(self) -> pl.DataFrame:
        return export_project(self.folder).filter(pl.col("label").is_in(ACCEPTED))

    def vetoes(self) -> pl.DataFrame:
        return export_project(self.folder, vetoes=True)


class Update:
    """`project update`, run as a process of its own so that reviewing goes on at full speed."""

    def __init__(self, folder: Path) -> None:
        self.running = False
        self.failed = False
        self._output = ""
        self._digest = folder / DIGEST_FILE
        self._command = [sys.executable, "-P", "-m", "biocurate", "project", "update", str(folder)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def report(self) -> str:
        """What this page's last update said, or else the digest of one that ran elsewhere, as from cron."""
        if self._output or not self._digest.is_file():
            return self._output
        return self._digest.read_text(encoding="utf-8", errors="replace")

    def start(self) -> None:
        """Start an update, unless one is running."""
        with self._lock:
            if not self.running:
                self._process = subprocess.Popen(
                    self._command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
                )
                self.running = True
                threading.Thread(target=self._wait, args=[self._process], daemon=True).start()

    def stop(self) -> None:
        if self._process:
            self._process.terminate()

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        self._output = process.communicate()[0].decode("utf-8", "replace").strip()
        self.failed = process.returncode != 0
        self.running = False
