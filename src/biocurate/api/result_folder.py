"""A folder with a result for each input file, so that a long run can go on where it stopped."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from biocurate.errors import DataError
from biocurate.files import DRAFT_PREFIX, replace_whole
from biocurate.formats.reading import source_name

log = logging.getLogger(__name__)

_RECEIPTS = ".biocurate"


class InputFile(NamedTuple):
    path: Path
    source: str

    def stamp(self) -> str:
        """Changes when the file does."""
        status = self.path.stat()
        return f"{self.source} {status.st_size} {status.st_mtime_ns}"


@dataclass(frozen=True)
class ResultFolder:
    """A receipt, written after each result, says what the result was made from."""

    path: Path
    format: str
    settings: str

    def resume(self, files: list[InputFile]) -> tuple[Counter[str], list[InputFile]]:
        """The counts of the files that are done, and the files that are not."""
        (self.path / _RECEIPTS).mkdir(parents=True, exist_ok=True)
        receipts = {path.stem: json.loads(path.read_bytes()) for path in self.path.glob(f"{_RECEIPTS}/[!.]*")}
        named = {self._name(file): file for file in files}
        if any(name not in named or each["settings"] != self.settings for name, each in receipts.items()):
            raise DataError("holds results of other inputs or options; name a new folder", str(self.path))
        done = {
            name: Counter(receipt["counts"])
            for name, receipt in receipts.items()
            if receipt["input"] == named[name].stamp() and (self.path / name).exists()
        }
        if done:
            log.info("Resuming: %s of %s files are done already.", f"{len(done):,}", f"{len(named):,}")
        return sum(done.values(), Counter()), [file for name, file in named.items() if name not in done]

    @contextmanager
    def result(self, file: InputFile) -> Iterator[tuple[Path, Counter[str]]]:
        """Yield where to write the result of `file`, and counts to fill in; then mark it as done."""
        stamp, counts = file.stamp(), Counter[str]()
        yield self.path / self._name(file), counts
        with replace_whole(self.path / _RECEIPTS / f"{self._name(file)}.json") as draft:
            receipt = {"settings": self.settings, "input": stamp, "counts": counts}
            draft.write_text(json.dumps(receipt, sort_keys=True), encoding="utf-8")

    def remove_drafts(self) -> None:
        """Clear away what killed processes left half written."""
        for pattern in (f"{DRAFT_PREFIX}*.{self.format}", f"{_RECEIPTS}/{DRAFT_PREFIX}*"):
            for draft in self.path.glob(pattern):
                draft.unlink(missing_ok=True)

    def _name(self, file: InputFile) -> str:
        place = blake2b(os.fsencode(file.path), digest_size=4).hexdigest()
        return f"{source_name(file.path).lstrip('.')}-{place}.{self.format}"
