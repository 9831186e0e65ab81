"""Output files that appear whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from biocurate.errors import DataError

PathLike = str | os.PathLike[str]
DRAFT_PREFIX = ".partial-"


@contextmanager
def replace_whole(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    named = Path(path)
    if named.is_dir() or str(path).endswith(("/", os.sep)):
        raise DataError("is a folder; name a file to write", str(path))
    if named.exists() and not named.is_file():  # a pipe or device cannot be replaced
        yield named
        return
    target = named.resolve()
    require_folder(path)
    # The name ends as the target's does, so that writers can choose a compression by it.
    draft = target.with_name(f"{DRAFT_PREFIX}{os.urandom(4).hex()}-{target.name}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def require_folder(output: PathLike) -> None:
    """Raise if there is no folder for `output` to be in."""
    if not Path(output).resolve().parent.is_dir():
        raise DataError(f"the folder {Path(output).parent} does not exist; create it first", str(output))


def refuse_overwrite(output: PathLike | None, inputs: Iterable[object]) -> None:
    """Raise if `output` is one of the paths among `inputs`, by whatever name or link."""
    if output is None or not Path(output).is_file():
        return
    for given in inputs:
        if isinstance(given, str | os.PathLike) and Path(given).exists() and Path(output).samefile(given):
            raise DataError("is also an input and would be overwritten; choose another output", str(output))
