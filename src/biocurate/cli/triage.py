"""biocurate triage rank, learn and scan"""

import argparse
from typing import Any

from biocurate.cli import options, triage_evaluation
from biocurate.errors import DataError


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, add_options, summary in (
        ("rank", _configure_rank, "put candidates in order, best first, with reasons"),
        ("learn", _configure_learn, "save a model for scanning"),
        ("scan", _configure_scan, "stream any number of files through a model, and keep the best"),
        ("evaluate", triage_evaluation.configure_evaluate, "compare methods by recall and precision"),
        ("sample", triage_evaluation.configure_sample, "draw hits for a curator to judge"),
        ("simulate", triage_evaluation.configure_simulate, "replay a labelled set through the review loop"),
    ):
        add_options(commands.add_parser(name, help=summary, description=f"{summary.capitalize()}."))


def _configure_rank(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, "papers or proteins to rank, in any format", "CANDIDATES")
    options.add_examples(parser)
    parser.add_argument(
        "--method",
        default="default",
        type=options.InputPath,
        metavar="M",
        help="default; the triage paper's document, record, rule1 or rule2; asreview; or a rule file",
    )
    options.add_output(parser)
    _add_universe(parser)
    options.add_vocab(parser)
    parser.set_defaults(run=_rank)


def _configure_learn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        type=options.InputPath,
        metavar="CANDIDATES",
        help="a sample of what will be scanned, to stand in for negatives; - is stdin",
    )
    options.add_examples(parser, needs_positives=True)
    parser.add_argument(
        "--method", default="default", metavar="M", help="default, document, record or asreview"
    )
    parser.add_argument(
        "-o", "--output", required=True, type=options.OutputPath, metavar="MODEL", help="write here"
    )
    _add_universe(parser)
    parser.set_defaults(run=_learn)


def _configure_scan(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, "papers or proteins, with update files after those that they revise")
    parser.add_argument(
        "--model", required=True, type=options.InputPath, metavar="M", help="from: triage learn"
    )
    parser.add_argument(
        "-n",
        "--top",
        "--best",
        type=options.count,
        default=1000,
        metavar="N",
        help="keep the best N (default: 1000)",
    )
    options.add_output(parser)
    _add_universe(parser)
    options.add_scheduler(parser)
    parser.set_defaults(run=_scan)


def _add_universe(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("limit the candidates (each may be repeated)")
    group.add_argument(
        "--journal", action="append", default=[], metavar="NAME", help="a full name or abbreviation"
    )
    group.add_argument(
        "--journals",
        action="append",
        default=[],
        type=options.InputPath,
        metavar="FILE",
        help="one journal a line",
    )
    group.add_argument(
        "--require", action="append", default=[], metavar="WORD", help="a word that the text must have"
    )


def _universe(args: argparse.Namespace) -> dict[str, Any]:
    from biocurate.formats.sheets import read_text

    journals = list(args.journal)
    for path in args.journals:
        names = [line for line in read_text(path).splitlines() if line.strip()]
        if not names:
            raise DataError("the file is empty; list one journal a line", path)
        journals += names
    return {"journals": journals, "require": args.require}


def _examples(args: argparse.Namespace) -> dict[str, Any]:
    return {"positives": args.positives, "negatives": args.negatives, "method": args.method}


def _rank(args: argparse.Namespace) -> None:
    from biocurate.api.triage import rank
    from biocurate.formats.writing import write_table

    write_table(
        rank(args.inputs, **_examples(args), **_universe(args), vocab=args.vocab), args.output, args.format
    )


def _learn(args: argparse.Namespace) -> None:
    from biocurate.api.triage import learn_triage

    learn_triage(args.inputs, **_examples(args), **_universe(args), output=args.output)


def _scan(args: argparse.Namespace) -> None:
    from biocurate.api.triage import scan
    from biocurate.formats.writing import write_table

    best = scan(args.inputs, model=args.model, top=args.top, **_universe(args), scheduler=args.scheduler)
    write_table(best, args.output, args.format)
