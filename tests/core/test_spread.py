import json
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest

from biocurate.api.spread import Part, deliver
from biocurate.formats.reading import read

FILES = 8


@pytest.fixture
def genomes(tmp_path):
    demo = read(Path(__file__).parents[2] / "src/biocurate/data/demo/genomes.tsv")
    paths = [tmp_path / f"genome{n}.jsonl" for n in range(FILES)]
    for number, path in enumerate(paths):
        demo.select(pl.col("id") + f"_{number}", "taxon_id", "interpro").write_ndjson(path)
    return paths


def results(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_folder_resumes_without_redoing_or_doubling_a_file(cli, genomes, tmp_path):
    assert cli("annotate", *genomes, "-o", f"{tmp_path}/whole/").code == 0
    good = genomes[5].read_bytes()
    genomes[5].write_bytes(good[:-9])
    assert cli("annotate", *genomes, "-o", f"{tmp_path}/out/").code == 1
    made = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").glob("*.tsv")}
    assert len(made) == 5

    genomes[5].write_bytes(good)
    resumed = cli("annotate", *genomes, "-o", tmp_path / "out")
    assert "5 of 8 files are done" in resumed.err
    assert made == {path: path.stat().st_mtime_ns for path in made}
    assert results(tmp_path / "out") == results(tmp_path / "whole")


def test_a_folder_never_mixes_two_runs(cli, genomes, tmp_path):
    assert cli("annotate", *genomes[:2], "-o", f"{tmp_path}/out/").code == 0
    for other in ([*genomes[:2], "--min-score", "0.99"], genomes[2:4]):
        outcome = cli("annotate", *other, "-o", tmp_path / "out")
        assert outcome.code == 1
        assert "other inputs or options" in outcome.err


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a real scheduler with two worker processes, all on loopback."""
    folder = tmp_path_factory.mktemp("dask")
    shared = ["--scheduler-file", "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    roles = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], **quiet) for role in roles]
    try:
        from distributed import Client

        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_what_one_machine_gives(cli, cluster, genomes):
    local = cli("annotate", *genomes)
    assert local.table.height > FILES
    assert cli("annotate", *genomes, "--scheduler", cluster[0]) == local
    assert cli("convert", *genomes, "--scheduler", cluster[0]).out == cli("convert", *genomes).out


def test_bad_input_on_a_worker_is_one_line(cli, cluster, genomes):
    genomes[3].write_bytes(b"")
    outcome = cli("annotate", *genomes, "--scheduler", cluster[0])
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert genomes[3].name in outcome.err


def test_a_worker_killed_midway_changes_nothing(cluster, genomes, tmp_path):
    address, workers = cluster
    fuse = tmp_path / "fuse"

    def work(frame):
        if frame["source"][0] == "genome4" and fuse.exists():
            import os

            fuse.unlink()
            os.kill(os.getpid(), 9)
        return Part(frame.select("id"))

    deliver(genomes, work, output=f"{tmp_path}/local/")
    fuse.touch()
    deliver(genomes, work, output=f"{tmp_path}/cluster/", scheduler=address)
    assert not fuse.exists()
    while all(worker.poll() is None for worker in workers):
        time.sleep(0.05)
    assert sum(worker.poll() is None for worker in workers) == 1
    assert results(tmp_path / "cluster") == results(tmp_path / "local")
    assert len(results(tmp_path / "local")) == FILES
