"""Build data/entry_analyses.tsv.gz: which InterProScan analyses are enough to find each InterPro entry.

    python scripts/build_entry_analyses.py SCAN.tsv.gz...

An entry often joins signatures of several member databases, which need not match the same proteins. An
analysis is listed for an entry if, in the scans that ran it, it matched nearly every protein of that entry.
The shipped table comes from the InterProScan team's test output and from Micromeda's scans of
Escherichia coli and Chlorobium luteolum. InterPro is CC0.
"""

import gzip
import sys
from collections import Counter, defaultdict
from pathlib import Path

TABLE = Path(__file__).parents[1] / "src" / "biocurate" / "data" / "entry_analyses.tsv.gz"
NEARLY_ALL = 0.9


def read_matches(path: str) -> dict[tuple[str, str], set[str]]:
    """The analyses behind each protein and entry of an InterProScan 5 TSV file."""
    matches = defaultdict(set)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for cells in (line.rstrip("\n").split("\t") for line in lines):
            if len(cells) > 11 and cells[11].startswith("IPR"):
                matches[cells[0], cells[11]].add(cells[3].replace("TIGRFAM", "NCBIfam"))
    return matches


def main(paths: list[str]) -> None:
    tried: Counter[tuple[str, str]] = Counter()
    matched: Counter[tuple[str, str]] = Counter()
    for matches in map(read_matches, paths):
        ran = set().union(*matches.values())
        for (_, entry), analyses in matches.items():
            tried.update((entry, analysis) for analysis in ran)
            matched.update((entry, analysis) for analysis in analyses)
    rows = sorted(pair for pair, count in matched.items() if count >= NEARLY_ALL * tried[pair])
    text = "".join(f"{entry}\t{analysis}\n" for entry, analysis in [("entry", "analysis"), *rows])
    TABLE.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len({entry for entry, _ in rows}):,} entries written to {TABLE}")


if __name__ == "__main__":
    main(sys.argv[1:])
