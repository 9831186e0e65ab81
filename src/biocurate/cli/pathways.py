"""biocurate pathways"""

import argparse

from biocurate.cli import options
from biocurate.cli.annotate import add_annotation_options, model_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Example: biocurate pathways bins/*.tsv --samples gtdbtk.bac120.summary.tsv --report bins.html"
    )
    add_annotation_options(parser)
    parser.add_argument("--wide", action="store_true", help="a row per genome and a column per pathway")
    options.add_report(parser)
    options.add_output(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from biocurate.api.pathways import pathways
    from biocurate.formats.writing import write_table

    profile = pathways(args.inputs, report=args.report, **model_options(args))
    write_table(profile.wide() if args.wide else profile.routes, args.output, args.format)
