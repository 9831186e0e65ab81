"""biocurate explain"""

import argparse

from biocurate.cli import options
from biocurate.cli.annotate import add_model_options, model_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=options.InputPath, metavar="INPUT", help="a file that annotate reads")
    parser.add_argument(
        "proteins", nargs="+", metavar="PROTEIN", help="an id, accession or gene name in INPUT"
    )
    add_model_options(parser)
    parser.add_argument("--format", choices=("text", "tsv", "jsonl"), default="text", help="default: text")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from biocurate.api.explain import explain
    from biocurate.formats.writing import write_table

    explanation = explain(args.input, args.proteins, **model_options(args))
    if args.format == "text":
        print(explanation)
    else:
        write_table(explanation.table, None, args.format)
