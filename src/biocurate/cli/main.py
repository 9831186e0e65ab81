"""The `biocurate` command: parse, call, and turn expected failures into one line."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from biocurate import __version__, progress
from biocurate.cli.options import check_paths
from biocurate.cli.terminal import StderrHandler, show_progress
from biocurate.errors import BiocurateError, UsageError

# Everyday commands first. Each has a module of its name here, whose `configure(parser)` adds its options.
_COMMANDS = {
    "demo": "try both jobs on small examples, offline",
    "annotate": "call pathways for the proteins of genomes or UniProtKB entries",
    "pathways": "show which pathways each genome has",
    "triage": "rank new papers or proteins by what a database already holds",
    "project": "keep a curator's queue, decisions and weekly updates in a folder",
    "review": "open a project's review page",
    "explain": "show why a protein got, or did not get, a call",
    "rules": "learn, evaluate, compare and read annotation rules",
    "fetch": "download records and vocabularies",
    "convert": "write what biocurate reads from a file as a table",
}


class _Parser(argparse.ArgumentParser):
    """Subcommands get this class too, so the general options work wherever they are typed."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        flag: dict[str, Any] = {"action": "store_true", "default": argparse.SUPPRESS}
        self.add_argument("-q", "--quiet", help="print only warnings and errors", **flag)
        self.add_argument("--debug", help="show a traceback on failure", **flag)


def build_parser(commands: Sequence[str] = tuple(_COMMANDS)) -> argparse.ArgumentParser:
    """The parser, with the options of `commands` filled in."""
    parser = _Parser(
        prog="biocurate",
        description="Learn from what biologists have curated, and work through what they have not.",
        epilog="New here? Run: biocurate demo",
    )
    parser.add_argument("--version", action="version", version=f"biocurate {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, summary in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in commands:
            import_module(f"biocurate.cli.{name}").configure(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = build_parser([word for word in words if not word.startswith("-")][:1])
    try:
        args = parser.parse_args(words or ["--help"], argparse.Namespace(quiet=False, debug=False))
    except SystemExit as stop:
        return int(stop.code or 0) if words else 2

    log, handler = logging.getLogger("biocurate"), StderrHandler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if args.quiet else logging.INFO)
    token = progress.display.set(show_progress if sys.stderr.isatty() and not args.quiet else None)
    try:
        check_paths(args)
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0
    except (BiocurateError, OSError, UnicodeEncodeError, MemoryError) as error:
        if args.debug:
            raise
        log.error("%s", _explained(error))
        return 2 if isinstance(error, UsageError) else 1
    finally:
        progress.display.reset(token)
        log.removeHandler(handler)
        log.setLevel(level)
    return 0


def _explained(error: Exception) -> str:
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:80]!r} is not valid text; set your terminal to UTF-8"
    if isinstance(error, MemoryError):
        return "out of memory; give fewer inputs at a time, or use a larger machine"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def run() -> None:
    """The console script: `main`, in a process that is set up for one command."""
    # Polars' allocator would hand back each block's pages, only to fault them in again for the next.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin
    # A scheduler's SIGTERM unwinds like Ctrl-C, so half-written files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Rules and records are millions of small objects without cycles; frequent collections only slow them.
    gc.set_threshold(100_000)
    # Buffered even under PYTHONUNBUFFERED, where a write to a filling disk could stop short unnoticed.
    sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    code = main()
    with suppress(OSError):  # a closed pipe or a full disk has been dealt with, and would fail again at exit
        sys.stdout.close()
    gc.freeze()  # spares the last collection
    sys.exit(code)
