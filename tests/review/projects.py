"""Invented records, and a page served on loopback."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
import polars as pl
import uvicorn

from biocurate.api.review import Review
from biocurate.project.config import Config
from biocurate.project.ranking import Ranker
from biocurate.tables import PAPERS, PROTEINS
from biocurate.web.app import create_app
from tests.services import records


def papers(*rows):
    """Papers whose id is their PMID if it is a number."""
    rows = [{"pmid": row["id"] if row["id"].isdigit() else "", **row} for row in rows]
    return PAPERS.conform(pl.DataFrame(rows, infer_schema_length=None))


def proteins(*rows):
    return PROTEINS.conform(pl.DataFrame(rows, infer_schema_length=None))


def invented(first, count, *, relevant):
    made = records.papers(first, count, relevant=relevant)
    return papers(*({"id": p.pmid, "title": p.title, "abstract": p.abstract, "doi": p.doi} for p in made))


def retrain(store, **settings):
    Ranker().retrain(store, Config(**settings))


def client(address, **options):
    return httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60, **options)


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def served(folder, *, token=None, curator="ada"):
    """The page in a thread. Nothing retrains, so the order of the cards is fixed."""
    app = create_app(Review(folder), token=token, curator=curator)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def review_command(folder):
    """The process of `biocurate review`, and the address that it printed."""
    command = [sys.executable, "-m", "biocurate", "review", str(folder), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
