"""Which format a file is in, told from its first bytes and never from its name."""

from importlib import import_module

from biocurate.errors import DataError
from biocurate.formats.blocks import Format

HEAD_BYTES = 2**18

# Modules with a `detect(head)`, most distinctive first. They are imported one by one, as needed.
_MODULES: tuple[str, ...] = (
    # protein formats
    # paper formats
    # tables in any layout
)


def detect(head: bytes, file: str) -> Format:
    if not head.strip():
        raise DataError("the file is empty", file)
    for name in _MODULES:
        try:
            found: Format | None = import_module(f"biocurate.formats.{name}").detect(head)
        except DataError as error:
            raise DataError(error.problem, file, error.line) from None
        if found:
            return found
    raise DataError(f"not a format that biocurate reads; it starts with {head[:40]!r}", file, 1)
