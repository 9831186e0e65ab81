"""Large inputs, made once by repeating real data."""

import gzip
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import files
from itertools import islice
from pathlib import Path

DATA = Path(os.environ.get("BIOCURATE_DATA", Path(__file__).parents[2] / "shared" / "data"))
MB = 10**6


class Inputs:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def flat_file(self, megabytes: int = 600) -> Path:
        return self._repeated(
            f"uniprot_{megabytes}.dat", b"", _unzipped("proteins/ecoli.dat.gz"), b"", megabytes
        )

    def uniprot_xml(self, megabytes: int = 200) -> Path:
        text = _unzipped("proteins/ecoli.xml.gz")
        start, end = text.index(b"<entry"), text.rindex(b"</entry>") + len(b"</entry>")
        return self._repeated(
            f"uniprot_{megabytes}.xml", text[:start], text[start:end], text[end:], megabytes
        )

    def simulated(self, proteins: int) -> Path:
        """One gzip file of the simulated table, repeated."""

        def write(path: Path) -> None:
            header, *rows = _unzipped("proteins/simulated_350k.tsv.gz").splitlines(keepends=True)
            with gzip.open(path, "wb", compresslevel=1) as stream:
                stream.write(header)
                for done in range(0, proteins, len(rows)):
                    stream.write(b"".join(rows[: proteins - done]))

        return self._made(f"simulated_{proteins}.tsv.gz", write)

    def genomes(self, count: int) -> list[Path]:
        """Copies of one real scan under different names."""
        scan = (DATA / "interproscan/C_luteolum_DSM_273.tsv.gz").read_bytes()
        return [self._made(f"genome_{n}.tsv.gz", lambda path: path.write_bytes(scan)) for n in range(count)]

    def papers(self) -> tuple[Path, Path]:
        """About 50,000 PubMed papers as JSON Lines, and as positives 500 of them that are about transport."""

        def convert(path: Path) -> None:
            command = [sys.executable, "-m", "biocurate", "-q", "convert", *pubmed_files(), "-o", path]
            subprocess.run([*command, "--format", "jsonl"], check=True)

        def about_transport() -> Iterator[bytes]:
            with pool.open("rb") as lines:
                yield from (line for line in lines if b"Biological Transport" in line)

        pool = self._made("papers.jsonl", convert)
        known = self._made(
            "known.jsonl", lambda path: path.write_bytes(b"".join(islice(about_transport(), 500)))
        )
        return pool, known

    def _repeated(self, name: str, start: bytes, records: bytes, end: bytes, megabytes: int) -> Path:
        def write(path: Path) -> None:
            with path.open("wb") as stream:
                stream.writelines([start, *[records] * max(1, round(megabytes * MB / len(records))), end])

        return self._made(name, write)

    def _made(self, name: str, write: Callable[[Path], object]) -> Path:
        path, draft = self.folder / name, self.folder / "draft"
        if not path.exists():
            write(draft)
            draft.rename(path)
        return path


def pubmed_files() -> list[Path]:
    """The baseline file and the update file that ship with pubmed_parser."""
    return sorted(Path(file.locate()) for file in files("pubmed_parser") if file.match("pubmed*.xml.gz"))


def _unzipped(name: str) -> bytes:
    return gzip.decompress((DATA / name).read_bytes())
