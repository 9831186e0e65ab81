"""`biocurate project`: a curator's queue, decisions and weekly updates."""

import argparse
import logging
import shlex
from collections.abc import Callable
from pathlib import Path

from biocurate.cli.fetch import day
from biocurate.cli.options import InputPath, add_examples, add_output
from biocurate.files import refuse_overwrite
from biocurate.project.schema import KINDS, LABELS

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True, title="actions")

    def action(run: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        added = actions.add_parser(run.__name__.lstrip("_"), help=summary, description=description)
        added.add_argument("folder", metavar="DIR", help="the project's folder")
        added.set_defaults(run=run)
        return added

    init = action(_init, "start a project from what a database holds")
    add_examples(init)
    init.add_argument("--query", metavar="Q", help="the search for new items (default: update proposes one)")
    init.add_argument(
        "--source",
        choices=["pubmed", "europepmc", "uniprot"],
        help="whose query Q is (default: told from Q and the positives)",
    )
    init.add_argument("--template", choices=["tcdb"], help="start from a database's ready-made settings")

    action(_update, "fetch what is new, retrain, rerank and print a digest")

    add = action(_add, "add candidates or examples from files, and rerank")
    candidates = add.add_argument(
        "candidates",
        nargs="+",
        default=[],
        type=InputPath,
        metavar="CANDIDATES",
        help="records, ids, or calls from annotate; - is stdin",
    )
    candidates.required = False  # unlike nargs="*", this lets them follow an option
    add_examples(add)

    label = action(_label, "record a decision")
    label.add_argument("ids", nargs="+", metavar="ID", help="an item's id, PMID, DOI or accession")
    label.add_argument("label", choices=LABELS, help="covered: relevant, but already represented")
    label.add_argument("--curator", metavar="NAME", help="default: your login name")
    label.add_argument("--note", default="", metavar="TEXT", help="kept with the decision")

    action(_status, "show the counts, the queries and the last good fetch")

    export = action(_export, "write the decisions, or the queue, as a table")
    table = export.add_mutually_exclusive_group()
    table.add_argument("--queue", action="store_true", help="the undecided items, best first")
    table.add_argument("--history", action="store_true", help="every decision, changed ones too")
    table.add_argument("--vetoes", action="store_true", help="the rejected calls, for `rules learn --vetoes`")
    export.add_argument("--label", action="append", choices=LABELS, help="only this label; may be repeated")
    export.add_argument(
        "--since", type=day, metavar="DATE", help="only what was decided or queued from DATE on"
    )
    export.add_argument("--kind", choices=KINDS, help="only this kind of item")
    add_output(export)


def _init(args: argparse.Namespace) -> None:
    from biocurate.api.project import init_project

    init_project(
        args.folder,
        positives=args.positives,
        negatives=args.negatives,
        query=args.query,
        source=args.source,
        template=args.template,
    )
    folder = shlex.quote(args.folder)
    log.info("Next: biocurate project update %s (or `project add` your own candidates)", folder)
    log.info("Then: biocurate review %s", folder)


def _add(args: argparse.Namespace) -> None:
    from biocurate.api.project import add_to_project

    log.info(
        "%s", add_to_project(args.folder, args.candidates, positives=args.positives, negatives=args.negatives)
    )


def _label(args: argparse.Namespace) -> None:
    from biocurate.api.project import label_items

    label_items(args.folder, args.ids, args.label, curator=args.curator, note=args.note)


def _update(args: argparse.Namespace) -> None:
    from biocurate.api.project import update_project

    digest = update_project(args.folder)
    if not args.quiet:
        print(digest)


def _status(args: argparse.Namespace) -> None:
    from biocurate.api.project import project_status

    print(project_status(args.folder))


def _export(args: argparse.Namespace) -> None:
    from biocurate.api.project import export_project
    from biocurate.formats.writing import write_table

    refuse_overwrite(args.output, Path(args.folder).glob("biocurate.*"))
    table = export_project(
        args.folder,
        queue=args.queue,
        history=args.history,
        vetoes=args.vetoes,
        label=args.label,
        since=args.since,
        kind=args.kind,
    )
    write_table(table, args.output, args.format)
