"""Both jobs, run offline on the small examples that ship with the package."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import polars as pl

from biocurate.api.annotate import annotate
from biocurate.api.pathways import pathways
from biocurate.api.project import add_to_project, init_project
from biocurate.api.triage import rank
from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.writing import write_table
from biocurate.project.config import CONFIG_FILE

_ABOUT = "about-the-demo.txt"
_RESULTS = ("calls.tsv", "pathways.tsv", "report.html", "ranking.tsv", "project")


@dataclass(frozen=True)
class Demo:
    folder: Path
    calls: pl.DataFrame
    routes: pl.DataFrame
    ranking: pl.DataFrame


def demo(folder: PathLike = "biocurate-demo") -> Demo:
    """Write the examples, their results, a report and a project for `review` into `folder`.

    Running it again renews the files, but keeps the project and its decisions.
    """
    folder = Path(folder)
    examples = {example.name: example for example in (files("biocurate") / "data" / "demo").iterdir()}
    taken = [name for name in (*examples, *_RESULTS) if (folder / name).exists()]
    if taken and _ABOUT not in taken:
        raise DataError(f"has a {taken[0]} that the demo would overwrite; name another folder", str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    for name, example in sorted(examples.items()):
        (folder / name).write_bytes(example.read_bytes())

    calls = annotate(folder / "genomes.tsv")
    routes = pathways(folder / "genomes.tsv", report=folder / "report.html").routes
    ranking = rank(folder / "new_papers.jsonl", positives=folder / "known_papers.jsonl")
    for name, table in (("calls.tsv", calls), ("pathways.tsv", routes), ("ranking.tsv", ranking)):
        write_table(table, folder / name)
    if not (folder / "project" / CONFIG_FILE).exists():
        init_project(folder / "project", positives=folder / "known_papers.jsonl")
    add_to_project(folder / "project", [folder / "new_papers.jsonl", folder / "calls.tsv"])
    return Demo(folder, calls, routes, ranking)
