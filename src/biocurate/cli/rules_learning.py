"""biocurate rules learn, and rules evaluate"""

import argparse
import json
from typing import Any

from biocurate.cli import options
from biocurate.mining.settings import PROTOCOLS

_ENTRIES = "reviewed UniProtKB entries: flat file, XML, JSON or TSV"


def configure_learn(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, _ENTRIES)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=options.OutputPath,
        metavar="MODEL",
        help="such as model.json.gz",
    )
    parser.add_argument(
        "--method", default="default", metavar="M", help="default, arba (the paper's) or lookup"
    )
    _add_learning(parser, "pathway (default), ec, keyword or go; or several, such as pathway,ec")
    parser.set_defaults(run=_learn)


def configure_evaluate(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, _ENTRIES)
    parser.add_argument(
        "--method",
        action="append",
        metavar="M",
        help="default, arba, or both as default,arba; the one-signature lookup is always shown",
    )
    parser.add_argument(
        "--protocol",
        choices=PROTOCOLS,
        default="genus",
        help="genus (default): hold out whole genera; paper: hold out random annotated proteins",
    )
    _add_learning(parser, "pathway (default), ec, keyword or go")
    options.add_output(parser)
    parser.add_argument(
        "--by-annotation", action="store_true", help="give a row for each method and pathway, not the summary"
    )
    parser.add_argument("--json", action="store_true", help="print all figures and tables as JSON")
    options.add_report(parser)
    parser.set_defaults(run=_evaluate)


def _add_learning(parser: argparse.ArgumentParser, targets: str) -> None:
    parser.add_argument("--target", action="append", metavar="T", help=targets)
    parser.add_argument(
        "--min-support",
        type=options.count,
        metavar="N",
        help="the fewest proteins that an AND must match (default: 1; for arba, 20)",
    )
    parser.add_argument(
        "--min-confidence",
        type=options.fraction,
        metavar="X",
        help="the least share of those that must have the annotation (default: 0; for arba, 1)",
    )
    parser.add_argument(
        "--min-score",
        type=options.fraction,
        metavar="X",
        help="the model's own threshold for calls (default: chosen for a precision of 0.95 on unseen genera)",
    )
    parser.add_argument(
        "--evidence",
        metavar="CODES",
        help="ECO codes to learn from, joined by commas; also untagged, or any "
        "(default: all but automatic assertions; for arba, the paper's manual codes)",
    )
    parser.add_argument(
        "--vetoes",
        type=options.InputPath,
        metavar="FILE",
        help="calls that a curator rejected: a sheet with the columns protein and annotation",
    )
    parser.add_argument("--unreviewed", action="store_true", help="learn from TrEMBL entries too")
    options.add_vocab(parser)


def _learning(args: argparse.Namespace) -> dict[str, Any]:
    names = ("min_support", "min_confidence", "min_score", "evidence", "vetoes", "unreviewed", "vocab")
    chosen = {"method": args.method or "default", "target": args.target or "pathway"}
    return chosen | {name: getattr(args, name) for name in names}


def _learn(args: argparse.Namespace) -> None:
    from biocurate.api.learn import learn_rules

    learn_rules(args.inputs, output=args.output, **_learning(args))


def _evaluate(args: argparse.Namespace) -> None:
    from biocurate.api.evaluate import evaluate_rules
    from biocurate.formats.writing import write_table

    result = evaluate_rules(args.inputs, protocol=args.protocol, report=args.report, **_learning(args))
    if args.output or not args.json:
        write_table(
            result.by_annotation() if args.by_annotation else result.summary(), args.output, args.format
        )
    if args.json:
        print(json.dumps(result.to_dict(), indent=2))
