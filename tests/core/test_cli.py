import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from biocurate.cli import terminal

BIOCURATE = [sys.executable, "-m", "biocurate"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def rows(count):
    return "Entry\tInterPro\n" + "".join(f"P{number:07}\tIPR005940;\n" for number in range(count))


def test_help_imports_nothing_heavy():
    script = "import sys; from biocurate.cli.main import build_parser; build_parser(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"polars", "numpy", "httpx", "rich", "fastapi"} & set(loaded.split())


@pytest.mark.parametrize(
    "words", [[], ["anotate"], ["annotate"], ["annotate", "x", "--min-score", "90"], ["convert", "-", "-"]]
)
def test_bad_usage_exits_with_2(cli, words):
    assert cli(*words).code == 2


def test_a_missing_file_is_named(cli, tmp_path):
    outcome = cli("annotate", tmp_path / "absent.tsv")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "absent.tsv: No such file" in outcome.err


def test_an_output_folder_that_is_missing_is_refused_before_any_work(cli, tmp_path):
    outcome = cli("rules", "learn", tmp_path / "absent.tsv", "-o", tmp_path / "nowhere" / "model.json")
    assert outcome.code == 1
    assert "nowhere does not exist" in outcome.err


def test_quiet_is_taken_before_or_after_the_command(cli, tmp_path):
    (tmp_path / "in.tsv").write_text(rows(1))
    assert cli("convert", tmp_path / "in.tsv").err
    assert (
        cli("-q", "convert", tmp_path / "in.tsv").err == cli("convert", tmp_path / "in.tsv", "-q").err == ""
    )


@posix
def test_a_closed_pipe_is_silent(tmp_path):
    (tmp_path / "in.tsv").write_text(rows(50_000))
    with subprocess.Popen([*BIOCURATE, "convert", tmp_path / "in.tsv"], stdout=-1, stderr=-1) as process:
        assert process.stdout.readline().startswith(b"id\t")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["rules", "show"], ["convert", "-"]])
def test_a_full_disk_is_one_line(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*BIOCURATE, *words], input=rows(3), stdout=full, stderr=-1, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr


@posix
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_the_old_output(tmp_path, interruption):
    output = tmp_path / "out.tsv"
    output.write_text("old")
    with subprocess.Popen([*BIOCURATE, "convert", "-", "-o", output], stdin=-1, stderr=-1) as process:
        process.stdin.write(rows(100_000).encode())
        # Until the draft is there and the command has gone to sleep, waiting for more input.
        while len(list(tmp_path.iterdir())) < 2 or psutil.Process(process.pid).cpu_percent(0.5):
            time.sleep(0.01)
        process.send_signal(interruption)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_long_work_shows_its_rate(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 0.01)
    with terminal.show_progress("records", None) as advance:
        time.sleep(0.02)
        advance(1200)
    assert "1,200 records, " in capsys.readouterr().err


def test_the_demo_can_be_repeated_and_keeps_decisions(cli, tmp_path):
    first = cli("demo", "-o", tmp_path)
    assert (first.code, first.err) == (0, "")
    assert "tryptophan" in first.out
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert cli("project", "label", tmp_path / "project", "invented-new-02", "irrelevant").code == 0
    assert cli("demo", "-o", tmp_path) == first
    assert (
        "invented-new-02"
        in cli("project", "export", tmp_path / "project", "--label", "irrelevant").table["id"]
    )


def test_a_command_leaves_the_librarys_logging_as_it_was(cli, tmp_path):
    assert cli("-q", "convert", tmp_path / "absent.tsv").code == 1
    log = logging.getLogger("biocurate")
    assert (log.level, log.handlers) == (logging.NOTSET, [])


def test_the_demo_overwrites_nothing_of_the_users(cli, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert cli("demo", "-o", tmp_path).code == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
