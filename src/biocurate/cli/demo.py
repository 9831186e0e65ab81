"""biocurate demo"""

import argparse
import logging
from textwrap import shorten


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", default="biocurate-demo", metavar="DIR", help="default: %(default)s"
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from biocurate.api.demo import demo

    logging.getLogger("biocurate").setLevel(
        logging.ERROR
    )  # the summary below stands in for each step's notes
    result = demo(args.output)
    calls = result.calls.filter(result.calls["annotation"].str.contains("tryptophan"), source="E_coli")
    print(f"Annotate: {result.calls.height} pathway calls in three small example genomes, such as\n")
    for call in calls.sort("annotation").head(4).iter_rows(named=True):
        step = call["annotation"].split("; ")[-1]
        print(f"  {call['protein']}  {call['score']:.2f}  {step}  <- {call['matched']}")

    print(f"\nTriage: {result.ranking.height} invented papers, ranked for a database of transporters\n")
    papers = list(enumerate(result.ranking.iter_rows(named=True), start=1))
    for place, paper in papers[:3] + papers[-1:]:
        print(f"  {place:>2}. {paper['title']}  <- {shorten(paper['reasons'], 45, placeholder=' ...')}")

    def path(name: str) -> str:
        text = str(result.folder / name)
        return f'"{text}"' if " " in text else text

    print(f"""
Try next:

  open {path("report.html")} in a browser
  biocurate review {path("project")}
  biocurate explain {path("genomes.tsv")} {calls["protein"][0]}
  biocurate triage rank {path("new_papers.jsonl")} --positives {path("known_papers.jsonl")}

Then on your own data:

  biocurate pathways interproscan_or_bakta.tsv --taxon "Escherichia coli" --report report.html
  biocurate project init my-database --positives my_dois.xlsx""")
