"""`biocurate fetch`: records and vocabularies from the public services."""

import argparse
from datetime import date
from pathlib import Path

from biocurate.cli.options import InputPath, add_output

_RECORDS = {
    "uniprot": ("UniProtKB entries", "accessions, RefSeq or GenBank ids"),
    "pubmed": ("papers from PubMed", "PMIDs, PMCIDs or DOIs"),
    "europepmc": ("papers and preprints from Europe PMC", "PMIDs, PMCIDs or DOIs"),
}
_VOCABULARIES = {
    "go": "the Gene Ontology",
    "keywords": "UniProt's keywords and their GO terms",
    "interpro": "InterPro's entries and their tree",
    "pathways": "UniProt's pathway vocabulary",
    "taxonomy": "NCBI's taxonomy",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An interrupted fetch resumes when run again. Set NCBI_API_KEY for a faster PubMed."
    sources = parser.add_subparsers(metavar="WHAT", dest="what", required=True, title="what to fetch")
    for name, (summary, kinds) in _RECORDS.items():
        records = sources.add_parser(name, help=summary, description=f"Download {summary} as a table.")
        records.add_argument("ids", nargs="*", type=InputPath, metavar="ID", help=kinds)
        records.add_argument(
            "--ids",
            dest="lists",
            nargs="+",
            action="extend",
            default=[],
            type=InputPath,
            metavar="FILE",
            help="a list or spreadsheet of them",
        )
        records.add_argument("--query", metavar="Q", help="a search, in the service's own syntax")
        if name == "uniprot":
            records.add_argument(
                "--preset", choices=["arba"], help="the reviewed prokaryotic entries, for `rules learn`"
            )
        for option, side in (("--since", "after"), ("--until", "before")):
            records.add_argument(
                option, type=day, metavar="DATE", help=f"only records created on or {side} DATE"
            )
        add_output(records)
        records.set_defaults(run=_records)

    tcdb = sources.add_parser("tcdb", help="the ids of TCDB's proteins, with their TC numbers and families")
    add_output(tcdb)
    tcdb.set_defaults(run=_tcdb)

    for name, summary in _VOCABULARIES.items():
        vocabulary = sources.add_parser(name, help=summary, description=f"Download {summary}.")
        vocabulary.add_argument("-o", "--vocab", metavar="DIR", help="save here, not in your cache")
        vocabulary.set_defaults(run=_vocabulary)


def day(text: str) -> date:
    try:
        return date.fromisoformat(text.replace("/", "-"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not a date such as 2026-01-31") from None


def _records(args: argparse.Namespace) -> None:
    from biocurate.api import fetch

    getattr(fetch, f"fetch_{args.what}")(
        [*args.ids, *(name if name == "-" else Path(name) for name in args.lists)],
        query=args.query,
        since=args.since,
        until=args.until,
        output=args.output or "-",
        format=args.format,
        **({"preset": args.preset} if "preset" in args else {}),
    )


def _tcdb(args: argparse.Namespace) -> None:
    from biocurate.api.fetch import fetch_tcdb
    from biocurate.formats.writing import write_table

    write_table(fetch_tcdb(), args.output, args.format)


def _vocabulary(args: argparse.Namespace) -> None:
    from biocurate.api.fetch import fetch_vocabulary

    fetch_vocabulary(args.what, folder=args.vocab)
