"""Times biocurate and each peer in the same run, and prints ratios and peak memory as a Markdown table."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.cases import Case, against_peers, every_command
from benchmarks.inputs import Inputs

_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def run(words: Sequence[object]) -> Timing:
    """Time a biocurate command whole, start-up included, or a module here that prints its own seconds."""
    times_itself = str(words[0]).startswith("benchmarks.")
    command = [sys.executable, "-m", *([] if times_itself else ["biocurate"]), *map(str, words)]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        # The peak is never below this process's own size, which the command starts as a copy of.
        seconds, peak = perf_counter() - start, usage.ru_maxrss * _RSS_BYTES
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{words} failed:\n{errors.read().decode()}")
        return Timing(float(output.readlines()[-1]) if times_itself else seconds, peak / 10**6)


def row(case: Case, repeats: int) -> Iterator[str]:
    commands = [words for words in (case.ours, case.theirs) if words]
    # Turn about, so that a busy moment of the machine falls on both.
    turns = [[run(command) for command in commands] for _ in range(repeats)]
    ours, *theirs = (min(timings) for timings in zip(*turns, strict=True))
    yield from (case.work, f"{ours.seconds:#.3g} s", f"{ours.megabytes:,.0f} MB", case.peer)
    for peer in theirs:
        yield from (
            f"{peer.seconds:#.3g} s",
            f"{peer.megabytes:,.0f} MB",
            f"{peer.seconds / ours.seconds:.1f}x",
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows whose name has one of these words")
    parser.add_argument("--wide", action="store_true", help="every other command, on small and large input")
    parser.add_argument("--repeats", type=int, default=1, help="report the best of this many")
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="keep the inputs here")
    args = parser.parse_args()

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Ours | Memory | Peer | Its time | Its memory | Ratio |\n" + "|---" * 7 + "|")
    for case in (every_command if args.wide else against_peers)(Inputs(args.folder)):
        if not args.only or any(word in case.work for word in args.only):
            cells = list(row(case, args.repeats))
            print(f"| {' | '.join(cells + [''] * (7 - len(cells)))} |", flush=True)


if __name__ == "__main__":
    main()
