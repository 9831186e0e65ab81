"""The one block reader: cuts any stream at record boundaries, for a format to turn into frames."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, cast

import polars as pl

from biocurate.errors import DataError
from biocurate.tables import Table

HEAD_BYTES = 2**18  # what a format is recognised by
BLOCK_BYTES = 8 * 2**20
MAX_RECORD_BYTES = 256 * 2**20
WINDOW_BYTES = 2**19  # NumPy scans this much at a time, so that its work stays in the processor's cache

# UniProt's servers end a failed download with this sentence, after answering "200 OK".
FAILURE = b"Error encountered when "
FAILED = "the server failed part-way (its error message is in the file); download it again"


@dataclass(frozen=True)
class Block:
    """Whole records. The first block also has the file's header, and the last its footer."""

    data: bytes
    file: str
    first_line: int = 1
    first: bool = True
    last: bool = True

    def error(self, problem: str, offset: int | None = None) -> DataError:
        """An error that names the file, and the line at byte `offset` of this block."""
        line = None if offset is None else self.first_line + self.data.count(b"\n", 0, offset)
        return DataError(problem, self.file, line)


@dataclass(frozen=True)
class Format:
    """How to read one kind of file. A format module's `detect(head)` returns one, or None."""

    name: str
    table: Table
    # A block and the columns wanted -> a frame with at least those of them that the format carries.
    parse: Callable[[Block, Sequence[str]], pl.DataFrame]
    # Bytes -> the length of their whole records (0 for none yet). None: the file is one block.
    cut: Callable[[bytes], int] | None = None
    # Where a record may be spread over the file: all its blocks' frames, joined -> one row a record.
    merge: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    # Formats with bulky records and many patterns take larger blocks, to spread the fixed cost of each.
    block_scale: int = 1

    @property
    def block_bytes(self) -> int:
        return self.block_scale * BLOCK_BYTES


def cut_after(marker: bytes) -> Callable[[bytes], int]:
    """A `Format.cut` for records that end with `marker`."""

    def cut(data: bytes) -> int:
        start = data.rfind(marker)
        return 0 if start < 0 else start + len(marker)

    return cut


def read_blocks(
    stream: BinaryIO, head: bytes, file: str, cut: Callable[[bytes], int] | None, size: int | None = None
) -> Iterator[Block]:
    """Cut `head`, and the rest of `stream` after it, into blocks of about `size` bytes."""
    rest, line, first = head, 1, True
    while True:
        # Reading half as much again while no record ends keeps the time linear in the record's size.
        buffer = _read_after(rest, stream, max(size or BLOCK_BYTES, len(rest) // 2))
        if not (more := stream.read(1)):
            yield Block(buffer.getvalue(), file, line, first)
            return
        end = buffer.seek(cut(buffer.getvalue()) if cut else 0)
        rest = buffer.read() + more
        if end:
            buffer.truncate(end)
            block = Block(buffer.getvalue(), file, line, first, last=False)
            yield block
            line, first = line + _count_lines(block.data), False
        elif len(rest) > MAX_RECORD_BYTES:
            what = "a record" if cut else "the file"
            raise DataError(f"{what} is over the limit of {MAX_RECORD_BYTES >> 20} MB", file, line)


def _read_after(start: bytes, stream: BinaryIO, size: int) -> io.BytesIO:
    """`start` and `size` more bytes. Unlike bytes, a BytesIO is filled and shortened without a copy."""
    buffer = io.BytesIO(bytes(len(start) + size))
    buffer.write(start)
    with buffer.getbuffer()[len(start) :] as room:
        count = cast(io.BufferedIOBase, stream).readinto(room)
    buffer.truncate(len(start) + count)
    return buffer


def _count_lines(data: bytes) -> int:
    import numpy as np  # nine times as fast as bytes.count; files of one block never import it

    codes = np.frombuffer(data, np.uint8)
    starts = range(0, len(codes), WINDOW_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + WINDOW_BYTES] == ord("\n"))) for at in starts)
