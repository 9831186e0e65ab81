"""FASTA has only sequences, so it is refused, with the commands that make something usable of it."""

import re
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from biocurate.formats.blocks import Block, Format
from biocurate.tables import PROTEINS


def detect(head: bytes) -> Format | None:
    found = re.match(rb"\s*>[^\n]*\n\s*([A-Za-z*-]+)\s*(?:\n|$)", head)
    if found is None:
        return None
    is_dna = len(found[1]) > 20 and not found[1].upper().strip(b"ACGTUN-")
    return Format("FASTA", PROTEINS, partial(_refuse, is_dna), len)


def _refuse(is_dna: bool, block: Block, columns: Sequence[str]) -> NoReturn:
    path = Path("proteins.faa" if block.file == "-" else block.file)
    packed = path.suffix in (".gz", ".bz2", ".xz", ".zst")
    plain = path.with_suffix("") if packed else path
    fasta, result = shlex.quote(str(plain)), shlex.quote(f"{plain.stem}.interproscan.tsv")
    first = "unpack it and run" if packed else "run"
    if is_dna:
        raise block.error(
            f"is DNA in FASTA, without annotation; {first} `bakta {fasta}` and give biocurate its .tsv"
        )
    raise block.error(
        f"is protein FASTA, which has no signatures; {first} "
        f"`interproscan.sh -i {fasta} -f tsv --iprlookup -o {result}` and give biocurate {result}"
    )
