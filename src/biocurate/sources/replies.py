"""What a service sent: its records, and a place to keep it until an interrupted fetch is run again."""

import gzip
import hashlib
import logging
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import polars as pl
from filelock import FileLock

from biocurate.errors import BiocurateError, ServiceError
from biocurate.files import replace_whole
from biocurate.formats.blocks import HEAD_BYTES, Block
from biocurate.formats.detection import detect
from biocurate.tables import Table

log = logging.getLogger(__name__)

_KEPT_SECONDS = 24 * 3600


class BadReply(Exception):
    """A reply that is not what was asked for, although the next attempt's may be."""

    def __init__(self, problem: str, retry_after: str = "") -> None:
        super().__init__(problem)
        self.retry_after = retry_after


class Unavailable(ServiceError):
    """Every attempt failed. What arrived earlier is still good."""


def one_line(text: str) -> str:
    """Someone else's text, fit for a terminal."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def refuse_web_page(body: bytes) -> None:
    if b"<html" in body[:512].lower():
        raise BadReply("it sent a web page instead of data, as it does during maintenance")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]  # names in lower case
    body: bytes

    def json(self) -> dict[str, Any]:
        try:
            content = orjson.loads(self.body)
        except orjson.JSONDecodeError:
            content = None
        if not isinstance(content, dict):
            raise BadReply(f"its reply is cut short or is not JSON: {self.excerpt()}")
        return content

    def records(self, table: Table, source: str) -> pl.DataFrame:
        """The body as `table`, read as a file of the same content would be."""
        if not self.body.strip():
            return table.empty()
        form = detect(self.body[:HEAD_BYTES], "its reply")
        if form.table is not table:
            raise BadReply(f"its reply holds no {table.name}: {self.excerpt()}")
        frame = form.parse(Block(self.body, "its reply"), list(table.schema))
        return table.conform(frame).with_columns(source=pl.lit(source))

    def excerpt(self) -> str:
        return one_line(self.body[:200].decode(errors="replace"))


@dataclass(frozen=True)
class SavedReplies:
    """The good replies of one fetch, by request."""

    folder: Path

    def load(self, request: object) -> Reply | None:
        path = self.folder / _digest(request)
        if not path.exists():
            return None
        head, _, body = gzip.decompress(path.read_bytes()).partition(b"\n")
        status, headers = orjson.loads(head)
        return Reply(status, headers, body)

    def save(self, request: object, reply: Reply) -> None:
        content = orjson.dumps([reply.status, reply.headers]) + b"\n" + reply.body
        with replace_whole(self.folder / _digest(request)) as draft:
            draft.write_bytes(gzip.compress(content, compresslevel=1))


@contextmanager
def saved_replies(root: Path, fetch: object) -> Iterator[SavedReplies]:
    """Keep a fetch's replies under `root`, for a day, if it is interrupted or the service goes down."""
    folder = root / _digest(fetch)
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        for earlier in root.glob("*/"):
            with suppress(FileNotFoundError):  # another fetch may just have finished with it
                if time.time() - earlier.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(earlier)
        folder.mkdir(exist_ok=True)
        if resumed := any(folder.iterdir()):
            log.info("Resuming an interrupted fetch.")
        try:
            yield SavedReplies(folder)
        except Unavailable:
            raise
        except BiocurateError as error:  # the replies disagree, or hold a cursor that has expired
            shutil.rmtree(folder)
            if resumed and isinstance(error, ServiceError):
                raise ServiceError(f"{error} (resuming failed; the next run starts afresh)") from None
            raise
        shutil.rmtree(folder)


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value)).hexdigest()[:24]
