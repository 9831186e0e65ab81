"""A project's SQLite database: opening it, and taking turns to write to it."""

import re
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from biocurate.errors import DataError
from biocurate.files import PathLike, replace_whole
from biocurate.project.schema import APPLICATION_ID, KINDS, SCHEMA, VERSION

if TYPE_CHECKING:
    import polars as pl

FILE_NAME = "biocurate.sqlite"
_PATIENCE_SECONDS = 60
_VERSIONED = re.compile(r"([A-Z]{2,3}_?\d{5,})\.\d+")

Parameters = Sequence[object] | Mapping[str, object]


def now(days_ago: float = 0) -> str:
    """A time as the database spells it, in UTC."""
    return (datetime.now(UTC) - timedelta(days=days_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")


def alias_of(identifier: str) -> str:
    """One spelling for each id: DOIs in lower case, RefSeq and GenBank ids without their versions."""
    if identifier.startswith("10."):
        return identifier.lower()
    return versioned[1] if (versioned := _VERSIONED.fullmatch(identifier)) else identifier


class Store:
    """One connection to the database in a project's folder. Each thread opens its own."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.path = self.folder / FILE_NAME
        if not self.path.is_file():
            raise DataError("is missing, and with it the decisions; restore it from a backup", str(self.path))
        self._connection = sqlite3.connect(self.path, timeout=_PATIENCE_SECONDS, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        try:
            self._check_version()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    @classmethod
    def create(cls, folder: PathLike) -> Self:
        """Open the database in `folder`, making both first if need be."""
        path = Path(folder) / FILE_NAME
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            with replace_whole(path) as draft, closing(sqlite3.connect(draft)) as connection:
                connection.executescript(f"BEGIN; {SCHEMA} COMMIT; PRAGMA journal_mode = WAL;")
        return cls(folder)

    def _check_version(self) -> None:
        self.execute("PRAGMA trusted_schema = OFF")
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise DataError("is not a biocurate database; restore it from a backup", str(self.path))
        if (version := self.value("PRAGMA user_version")) > VERSION:
            problem = f"has format version {version}, and this biocurate reads {VERSION}; upgrade biocurate"
            raise DataError(problem, str(self.path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            problem = f"{error}; check the disk's free space and permissions, or restore a backup"
            raise DataError(problem, str(self.path)) from error

    def close(self) -> None:
        self._connection.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        self._connection.executemany(sql, rows)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first cell of the result, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def frame(self, sql: str, parameters: Parameters = (), **types: "type[pl.DataType]") -> "pl.DataFrame":
        """The result as a frame, whose columns are text unless `types` says otherwise."""
        import polars as pl  # which takes longer than all the rest of `project label`

        cursor = self.execute(sql, parameters)
        cursor.row_factory = None
        schema = {name: types.get(name, pl.String) for name, *_ in cursor.description}
        return pl.DataFrame(cursor.fetchall(), schema=schema, orient="row")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let several queries see the same state."""
        self.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            self.execute("RELEASE reading")

    @contextmanager
    def writing(self, *, bulk: bool = False) -> Iterator[None]:
        """A transaction that is on disk when the block ends.

        SQLite has one writer at a time, so long work is cut into short `bulk` transactions. Those leave a
        gap for a waiting decision, and reach the disk with the next ordinary one.
        """
        self.execute(f"PRAGMA synchronous = {'NORMAL' if bulk else 'FULL'}")
        self._take_turn()
        with self._connection:
            yield
        if bulk:
            time.sleep(0.002)

    def _take_turn(self) -> None:
        # SQLite's own waiting backs off to 100 ms, and would sleep through the gaps.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        self.execute("PRAGMA busy_timeout = 1")
        try:
            while not self._connection.in_transaction:
                try:
                    self.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
        finally:
            self.execute(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")

    def kinds(self) -> list[str]:
        """The kinds of item that the project has."""
        return [kind for kind in KINDS if self.value("SELECT 1 FROM items WHERE kind = ? LIMIT 1", [kind])]

    def lookup(self, identifier: str, kind: str | None = None) -> list[int]:
        """The items that have this id, or else had it or go by it elsewhere."""
        rows = self.execute(
            "SELECT item, shared + (id != ?) AS distance FROM aliases CROSS JOIN items USING (item)"
            " WHERE alias = ? AND kind = coalesce(?, kind) ORDER BY distance, item",
            (identifier, alias_of(identifier), kind),
        ).fetchall()
        return [item for item, distance in rows if distance == rows[0]["distance"]]

    def find(self, identifier: str, kind: str | None = None) -> int:
        """The one item that an id, PMID, PMCID, DOI or accession names; or else a protein's one call."""
        items = self.lookup(identifier, kind) or (self._calls_on(identifier) if kind is None else [])
        if not items:
            problem = f"has no item {identifier!r}; add it with: biocurate project add {self.folder} FILE"
            raise DataError(problem, str(self.folder))
        if len(items) > 1:
            names = [repr(self.value("SELECT id FROM items WHERE item = ?", [i])) for i in items]
            raise DataError(f"{identifier!r} could be {' or '.join(names)}; name one", str(self.folder))
        return items[0]

    def _calls_on(self, protein: str) -> list[int]:
        """A call's id is its protein, a space, and what is called."""
        sql = """SELECT item FROM aliases CROSS JOIN items USING (item)
            WHERE alias > :protein || ' ' AND alias < :protein || '!' AND kind = 'calls' ORDER BY item"""
        return [item for (item,) in self.execute(sql, {"protein": protein})]

    def mark(self, name: str) -> str | None:
        """A remembered fact, such as the date up to which a source has been fetched."""
        value: str | None = self.value("SELECT value FROM marks WHERE name = ?", [name])
        return value

    def set_mark(self, name: str, value: str) -> None:
        with self.writing():
            self.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))
