"""biocurate annotate"""

import argparse
from typing import Any

from biocurate.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Example: biocurate annotate genome.tsv --taxon 562. A folder as OUT (out/) can be resumed."
    )
    add_annotation_options(parser)
    parser.add_argument(
        "--kind",
        dest="kinds",
        action="append",
        metavar="KIND[,KIND]",
        help="what to call: pathway (the default), ec, keyword, go, or all",
    )
    options.add_output(parser, (*options.TABLE_FORMATS, "unifire"))
    options.add_scheduler(parser)
    parser.set_defaults(run=_run)


def add_annotation_options(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, "InterProScan, Bakta, Prokka or eggNOG-mapper output, or UniProtKB entries")
    add_model_options(parser)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--taxon", metavar="ID|NAME", help="the organism, for input that does not name it")
    parser.add_argument(
        "--samples",
        nargs="+",
        action="extend",
        default=[],
        type=options.InputPath,
        metavar="FILE",
        help="each genome's taxon: a sheet, GTDB-Tk's summaries, CheckM2's report",
    )
    parser.add_argument(
        "--min-score",
        type=options.fraction,
        metavar="X",
        help="higher gives fewer, surer calls (default: the model's own threshold)",
    )
    options.add_vocab(parser)


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    """The values of `add_model_options`, as the public functions take them."""
    return {name: getattr(args, name) for name in ("model", "taxon", "samples", "min_score", "vocab")}


def _run(args: argparse.Namespace) -> None:
    from biocurate.api.annotate import write_annotations

    write_annotations(
        args.inputs,
        args.output,
        format=args.format,
        kinds=args.kinds,
        scheduler=args.scheduler,
        **model_options(args),
    )
