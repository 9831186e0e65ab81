"""biocurate triage evaluate, sample and simulate"""

import argparse
import json
import logging
from typing import Any

from biocurate.cli import options

log = logging.getLogger(__name__)


def configure_evaluate(parser: argparse.ArgumentParser) -> None:
    _add_shared(parser, "the pool to score; a 'label' column is used only for checking")
    _add_cross_validation(parser)
    parser.add_argument(
        "--judged", type=options.InputPath, metavar="FILE", help="a sample with its labels filled in"
    )
    parser.add_argument(
        "--rounds",
        type=options.count_from_zero,
        default=0,
        metavar="N",
        help="also report N rounds of relabelling the hits",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    options.add_report(parser)
    parser.set_defaults(run=_evaluate)


def configure_sample(parser: argparse.ArgumentParser) -> None:
    _add_shared(parser, "the pool to draw hits from", needs_positives=True)
    _add_cross_validation(parser)
    parser.add_argument("-n", "--size", type=options.count, default=100, metavar="N", help="default: 100")
    parser.set_defaults(run=_sample)


def configure_simulate(parser: argparse.ArgumentParser) -> None:
    _add_shared(parser, "records with a 'label' column, which stands in for the curator")
    parser.add_argument(
        "--start",
        type=options.count,
        default=5,
        metavar="N",
        help="without --positives, start from N (default: 5)",
    )
    parser.add_argument(
        "--batch",
        type=options.count,
        metavar="N",
        help="retrain after N decisions (default: 10, then growing)",
    )
    options.add_report(parser)
    parser.set_defaults(run=_simulate)


def _add_shared(parser: argparse.ArgumentParser, candidates: str, needs_positives: bool = False) -> None:
    options.add_inputs(parser, candidates, "CANDIDATES")
    options.add_examples(parser, needs_positives)
    parser.add_argument(
        "--method",
        dest="methods",
        nargs="+",
        action="extend",
        type=options.InputPath,
        metavar="M",
        help="one or more of default, document, record, asreview, rule1, rule2, or a rule file",
    )
    parser.add_argument("--seed", type=options.count_from_zero, default=0, metavar="N", help="default: 0")
    options.add_output(parser)


def _add_cross_validation(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folds", type=options.count, default=10, metavar="N", help="default: 10")
    options.add_vocab(parser)


def _values(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in ("positives", "negatives", "seed", *names)}
    return given | {"method": args.methods or "default"}


def _evaluate(args: argparse.Namespace) -> None:
    import polars as pl

    from biocurate.api.triage_evaluation import evaluate_triage
    from biocurate.formats.writing import write_table

    result = evaluate_triage(args.inputs, **_values(args, "judged", "folds", "rounds", "vocab", "report"))
    if args.json:
        print(json.dumps(result.to_dict(), indent=2))
    if args.output or not args.json:
        write_table(result.table.with_columns(pl.col(pl.Float64).round(4)), args.output, args.format)


def _sample(args: argparse.Namespace) -> None:
    from biocurate.api.triage_evaluation import draw_sample
    from biocurate.formats.writing import write_table

    write_table(draw_sample(args.inputs, **_values(args, "size", "folds", "vocab")), args.output, args.format)


def _simulate(args: argparse.Namespace) -> None:
    import polars as pl

    from biocurate.api.triage_evaluation import simulate
    from biocurate.formats.writing import write_table

    result = simulate(args.inputs, **_values(args, "start", "batch", "report"))
    write_table(result.curves.with_columns(pl.col(pl.Float64).round(4)), args.output, args.format)
    for row in result.table.iter_rows(named=True):
        log.info(
            "{method}: {recall_at_10_percent:.0%} of the {relevant:,} relevant items are in the first tenth "
            "of {candidates:,}; work saved at 95% recall {work_saved_95:.3f}; all found after "
            "{read_to_find_all:,}.".format(**row)
        )
