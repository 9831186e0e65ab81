"""biocurate rules"""

import argparse
import json
import sys
from pathlib import Path

from biocurate.cli import options
from biocurate.cli.rules_learning import configure_evaluate, configure_learn
from biocurate.errors import UsageError
from biocurate.files import replace_whole

_TEXT_FORMATS = {"text": ".txt", "urml": ".xml", "rules": ".rules"}
_MODEL_HELP = "a learned model, a rule file, URML, ARBA JSON, or one of starter, rule1, rule2"


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, summary, add_options in (
        ("learn", "learn rules from reviewed UniProtKB entries", configure_learn),
        ("show", "print a model's rules, or export them", _configure_show),
        ("evaluate", "measure how well learned rules do on unseen proteins", configure_evaluate),
        ("compare", "set a model's calls beside the pathways that TrEMBL has", _configure_compare),
        ("diff", "list what changed between two models", _configure_diff),
    ):
        add_options(
            commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        )


def _configure_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", nargs="?", type=options.InputPath, metavar="MODEL", help=f"{_MODEL_HELP} (default: starter)"
    )
    parser.add_argument("-o", "--output", type=options.OutputPath, metavar="OUT", help="write here")
    parser.add_argument(
        "--format",
        choices=(*_TEXT_FORMATS, *options.TABLE_FORMATS),
        help="text to read, urml for UniFIRE, rules to edit, or a table (default: by extension, else text)",
    )
    options.add_vocab(parser)
    parser.set_defaults(run=_show)


def _configure_diff(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=options.InputPath, metavar="OLD", help=_MODEL_HELP)
    parser.add_argument("new", type=options.InputPath, metavar="NEW", help="the same")
    options.add_output(parser)
    options.add_vocab(parser)
    parser.set_defaults(run=_diff)


def _configure_compare(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, "UniProtKB entries with InterPro ids and pathways")
    options.add_model(parser)
    parser.add_argument("--reference-proteomes", action="store_true", help="only entries of those proteomes")
    parser.add_argument("--reviewed", action="store_true", help="Swiss-Prot's entries, not TrEMBL's")
    parser.add_argument("--taxon", metavar="ID|NAME", help="the organism, for input that does not name it")
    parser.add_argument("--min-score", type=options.fraction, metavar="X", help="default: the model's own")
    parser.add_argument("--json", action="store_true", help="give the counts and the conflicts as JSON")
    parser.add_argument(
        "-o",
        "--output",
        type=options.OutputPath,
        metavar="OUT",
        help="write the conflicts, or the JSON, here",
    )
    parser.add_argument("--format", choices=options.TABLE_FORMATS, help="give the conflicts as such a table")
    options.add_report(parser)
    options.add_vocab(parser)
    options.add_scheduler(parser)
    parser.set_defaults(run=_compare)


def _show(args: argparse.Namespace) -> None:
    from biocurate.api.show import list_rules, show_rules
    from biocurate.formats.writing import write_table

    extensions = {".urml": "urml"} | {extension: name for name, extension in _TEXT_FORMATS.items()}
    extensions |= {f".{name}": name for name in options.TABLE_FORMATS}
    named = [extensions[each] for each in Path((args.output or "").lower()).suffixes if each in extensions]
    format = args.format or (named[-1] if named else "text")
    if format in _TEXT_FORMATS:
        _write_text(show_rules(args.model, format=format, vocab=args.vocab), args.output)
    else:
        write_table(list_rules(args.model, vocab=args.vocab), args.output, format)


def _diff(args: argparse.Namespace) -> None:
    from biocurate.api.show import diff_rules
    from biocurate.formats.writing import write_table

    write_table(diff_rules(args.old, args.new, vocab=args.vocab), args.output, args.format)


def _compare(args: argparse.Namespace) -> None:
    from biocurate.annotation.comparison_text import comparison_lines
    from biocurate.api.compare import compare_rules
    from biocurate.formats.writing import write_table

    if args.json and args.format:
        raise UsageError("--json and --format do not go together; choose one")
    names = ("model", "reference_proteomes", "reviewed", "taxon", "min_score", "vocab", "scheduler", "report")
    result = compare_rules(args.inputs, **{name: getattr(args, name) for name in names})
    if args.json:
        _write_text(json.dumps(result.to_dict(), indent=2) + "\n", args.output)
        return
    as_table = args.output or args.format
    if as_table:
        write_table(result.conflicts, args.output, args.format)
    table_on_stdout = as_table and args.output in (None, "-")
    text = "\n".join(comparison_lines(result, list_conflicts=not as_table))
    print(text, file=sys.stderr if table_on_stdout else sys.stdout)


def _write_text(text: str, output: str | None) -> None:
    from xopen import xopen

    if output in (None, "-"):
        sys.stdout.write(text)
    else:
        with replace_whole(str(output)) as draft, xopen(draft, "wb", threads=0) as stream:
            stream.write(text.encode())
