"""Time a decision and the next card while a large project retrains: python -m benchmarks.review_latency"""

import html
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import polars as pl

from benchmarks.inputs import DATA
from biocurate.api.project import add_to_project, init_project
from biocurate.formats.reading import read
from biocurate.project.store import Store

_SHOWN_ID = re.compile(r'data-item="([^"]+)"')
_PAUSE_SECONDS = 0.1


def make_project(folder: Path, candidates: int) -> None:
    """A ranked project of the labelled sets' papers, repeated under new ids."""
    papers = read(sorted((DATA / "literature").glob("*.jsonl*")))
    positives = papers.filter(source="pk_papers", label="1").head(300)
    pool = papers.sample(candidates, with_replacement=True, seed=0).with_columns(
        id=pl.format("candidate-{}", pl.int_range(candidates)),
        pmid=pl.lit(""),
        pmcid=pl.lit(""),
        doi=pl.lit(""),
    )
    init_project(folder, positives=positives)
    add_to_project(folder, pool)


def time_decisions(folder: Path) -> dict[str, float]:
    """Milliseconds from sending a decision to having the whole next page, over real HTTP.

    Decisions go on until new scores have taken over twice, so that every phase of retraining is covered.
    """
    command = [sys.executable, "-m", "biocurate", "-q", "review", str(folder), "--port", "0", "--no-browser"]
    times: list[float] = []
    with Store(folder) as store, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            current = "SELECT ranking FROM rankings WHERE current"
            last = store.value(current) + 2
            address = server.stdout.readline().strip()
            with httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60) as client:
                page = client.get("/").text
                while store.value(current) < last or len(times) < 200:
                    [shown] = _SHOWN_ID.findall(page)
                    form = {"id": html.unescape(shown), "label": ("relevant", "irrelevant")[len(times) % 2]}
                    start = time.perf_counter()
                    page = client.post("/papers/decide", data=form).raise_for_status().text
                    times.append(1000 * (time.perf_counter() - start))
                    time.sleep(_PAUSE_SECONDS)
        finally:
            server.terminate()
    median, p95, worst = np.percentile(times, [50, 95, 100]).round(1).tolist()
    return {"decisions": len(times), "median_ms": median, "p95_ms": p95, "worst_ms": worst}


def review_latency(candidates: int = 100_000) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        make_project(Path(folder), candidates)
        return time_decisions(Path(folder))


if __name__ == "__main__":
    timings = review_latency()
    print(timings, timings["p95_ms"] / 1000, sep="\n")  # the runner reads the last line
