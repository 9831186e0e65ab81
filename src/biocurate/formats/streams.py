"""Files and standard input as streams of bytes, decompressed."""

import io
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

from xopen import xopen

from biocurate.errors import DataError
from biocurate.files import PathLike


class _Resumed(io.RawIOBase):
    """Bytes already read, then the rest. It has no name, so xopen has to go by content."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), cast(io.BufferedIOBase, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


class _Checked(io.RawIOBase):
    """A decompressed stream on which damage is a DataError."""

    def __init__(self, stream: BinaryIO, file: str) -> None:
        self._stream, self._file = cast(io.BufferedIOBase, stream), file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:  # each decompressor has exceptions of its own
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            problem = f"the compressed data is damaged or cut short ({error}); download it again"
            raise DataError(problem, self._file) from None


def resume(head: bytes, rest: BinaryIO) -> BinaryIO:
    """Put `head` back in front of a stream, which may be a pipe."""
    return io.BufferedReader(_Resumed(head, rest))


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for "-", decompressed whatever it is called."""
    if path != "-" and Path(path).is_dir():
        raise DataError(f"is a folder; name the files in it, as in {Path(path) / '*'}", str(path))
    if path == "-" and sys.stdin is None:
        raise DataError("standard input is closed; pipe the data in, or name a file")
    if hasattr(signal, "siginterrupt"):  # once Polars is imported, Ctrl-C would not stop a wait on a pipe
        signal.siginterrupt(signal.SIGINT, True)
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        plain = stack.enter_context(xopen(resume(raw.read(8), raw), "rb", threads=0))
        yield io.BufferedReader(_Checked(plain, str(path)))


@contextmanager
def seekable_path(path: PathLike, stream: BinaryIO, magic: bytes) -> Iterator[Path]:
    """A file with the bytes of `stream`: `path` itself, unless that is a pipe or compressed."""
    if path != "-" and Path(path).is_file():
        with Path(path).open("rb") as file:
            plain = file.read(len(magic)) == magic
        if plain:
            yield Path(path)
            return
    with TemporaryDirectory(prefix="biocurate-") as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        yield copy
