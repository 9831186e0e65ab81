"""`biocurate convert`."""

import argparse

from biocurate.cli.options import add_inputs, add_output, add_scheduler


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser, "proteins or papers in any supported format, compressed or not")
    add_output(parser)
    add_scheduler(parser)
    parser.epilog = "Example: biocurate convert pubmed.xml.gz -o papers.parquet"
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from biocurate.api.convert import convert_to

    convert_to(args.inputs, args.output, format=args.format, scheduler=args.scheduler)
