"""Options that several commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from biocurate.errors import UsageError
from biocurate.files import refuse_overwrite, require_folder

TABLE_FORMATS = ("tsv", "csv", "json", "jsonl", "parquet", "xlsx")


class InputPath(str):
    """The argparse `type` of a file that is read."""


class OutputPath(str):
    """The argparse `type` of a file that is written."""


def check_paths(args: argparse.Namespace) -> None:
    """Refuse, before any work, an output that has no folder, or is an input or another output."""
    values = [
        item for value in vars(args).values() for item in (value if isinstance(value, list) else [value])
    ]
    inputs = [value for value in values if isinstance(value, InputPath)]
    outputs = [value for value in values if isinstance(value, OutputPath)]
    if len({Path(output).resolve() for output in outputs}) < len(outputs):
        raise UsageError("two outputs have the same name; give each its own")
    if inputs.count(InputPath("-")) > 1:
        raise UsageError("standard input (-) can be read only once")
    for output in outputs:
        require_folder(output)
        refuse_overwrite(output, inputs)


def fraction(text: str) -> float:
    value = float(text)
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def count(text: str) -> int:
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def count_from_zero(text: str) -> int:
    return 0 if int(text) == 0 else count(text)


def add_inputs(parser: argparse.ArgumentParser, help: str, metavar: str = "INPUT") -> None:
    parser.add_argument("inputs", nargs="+", type=InputPath, metavar=metavar, help=f"{help}; - is stdin")


def add_output(parser: argparse.ArgumentParser, formats: Sequence[str] = TABLE_FORMATS) -> None:
    parser.add_argument("-o", "--output", type=OutputPath, metavar="OUT", help="write here, not to stdout")
    parser.add_argument("--format", choices=formats, help="default: by the extension of OUT, else tsv")


def add_examples(parser: argparse.ArgumentParser, needs_positives: bool = False) -> None:
    for name, meaning in (
        ("positives", "what the database holds"),
        ("negatives", "what its curator rejected"),
    ):
        parser.add_argument(
            f"--{name}",
            action="append",
            default=[],
            required=needs_positives and name == "positives",
            type=InputPath,
            metavar="FILE",
            help=f"{meaning}: records, or a list of ids; may be repeated",
        )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=InputPath,
        metavar="M",
        help="a learned model, a rule file, URML or ARBA JSON (default: the starter model)",
    )


def add_vocab(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vocab",
        metavar="DIR",
        help="folder of vocabularies (default: $BIOCURATE_VOCAB, else fetch's cache)",
    )


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=OutputPath, metavar="HTML", help="also write a self-contained report"
    )


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="spread the input files over a Dask cluster")
