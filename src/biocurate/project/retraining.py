"""Retraining while curators work, in a process of its own so that no card waits for the interpreter."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from biocurate.project.config import load_config
from biocurate.project.store import Store

PROBLEM_MARK = "retraining_problem"
_SHORTEST_REST, _LONGEST_REST = 0.5, 60


@contextmanager
def retraining(folder: Path) -> Iterator[None]:
    """Keep a project's scores up to date with its decisions, items and settings while the block runs."""
    # -P keeps files in the working folder from being imported. One thread leaves the other cores to the page.
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | limits) as worker:
        try:
            yield
        finally:
            worker.kill()  # scores take over only when whole, so nothing is lost


def _follow(store: Store) -> None:
    from biocurate.project.ranking import Ranker

    ranker, seen = Ranker(), dict[str, object]()
    while True:
        started, problem = time.monotonic(), ""
        try:
            config = load_config(store.folder)
            for kind in store.kinds():
                last = store.value(
                    "SELECT d.decision FROM decisions d CROSS JOIN items USING (item)"
                    " WHERE kind = ? ORDER BY d.decision DESC LIMIT 1",
                    [kind],
                )
                state = (last, store.mark("revision"), config.method, config.expire_days)
                if seen.get(kind) != state:
                    ranker.retrain(store, config, kind)
                    seen[kind] = state
        except Exception as error:  # the page says what went wrong, and goes on with the last good scores
            problem = str(error) or type(error).__name__
        if problem != (store.mark(PROBLEM_MARK) or ""):
            store.set_mark(PROBLEM_MARK, problem)
        time.sleep(min(_SHORTEST_REST + time.monotonic() - started, _LONGEST_REST))


def _leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes, however it died
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    _follow(Store(sys.argv[1]))
