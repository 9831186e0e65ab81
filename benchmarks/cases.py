"""What is timed: each row is one of our commands, and maybe a peer doing the same job."""

import shutil
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.inputs import DATA, Inputs, pubmed_files

TABLE = DATA / "proteins/swissprot_prokaryotes.tsv.gz"
SIMULATED = DATA / "proteins/simulated_350k.tsv.gz"
GENOME = [DATA / "interproscan/C_luteolum_DSM_273.tsv.gz", "--taxon", 319225]


class Case(NamedTuple):
    work: str
    ours: Sequence[object]
    peer: str = ""
    theirs: Sequence[object] = ()


def peer(function: str, *arguments: object) -> list[object]:
    return ["benchmarks.peers", function, *arguments]


def against_peers(inputs: Inputs) -> Iterator[Case]:
    model, table, calls = (inputs.folder / name for name in ("model.json", "out.parquet", "calls.tsv"))
    arba = ["--method", "arba", "-o", model]
    yield Case(
        "learn, paper's method, 350k", ["rules", "learn", SIMULATED, *arba], "PyFIM", peer("pyfim", SIMULATED)
    )
    yield Case(
        "learn, default, 350k",
        ["rules", "learn", SIMULATED, "-o", model],
        "PyFIM and selection",
        peer("pyfim", SIMULATED, "select"),
    )
    yield Case("learn, paper's method, support 2", ["rules", "learn", TABLE, *arba, "--min-support", 2])

    flat, xml, pubmed = inputs.flat_file(), inputs.uniprot_xml(), pubmed_files()[0]
    for work, path, name, function in (
        ("600 MB flat file", flat, "Biopython", "biopython_flat"),
        ("200 MB UniProt XML", xml, "Biopython", "biopython_xml"),
        ("PubMed baseline file", pubmed, "pubmed_parser", "pubmed_parser"),
    ):
        yield Case(f"convert, {work}", ["convert", path, "-o", table], name, peer(function, path))
    for work, path in (
        ("600 MB flat file", flat),
        ("200 MB UniProt XML", xml),
        ("6.2 million proteins, one gzip file", inputs.simulated(6_200_000)),
    ):
        converting = ["convert", path, "-o", table]
        yield Case(f"annotate, {work}", ["annotate", path, "-o", calls], "our convert", converting)

    pool, known = inputs.papers()
    ranking = ["triage", "rank", pool, "--positives", known]
    yield Case("triage rank, 50,000 papers", ranking, "ASReview", peer("asreview", pool, known))
    yield Case(
        "decision and next card, 100,000 candidates, 95th percentile",
        ["benchmarks.review_latency"],
        "ASReview",
        peer("asreview_decision", 100_000),
    )
    yield Case("--help", ["--help"])
    yield Case("one genome, annotate", ["annotate", *GENOME])
    yield Case(
        "one genome, pathways and report", ["pathways", *GENOME, "--report", inputs.folder / "report.html"]
    )


def every_command(inputs: Inputs) -> Iterator[Case]:
    """Commands without a peer, each on a usual input and on one about ten times as large."""
    folder, report = inputs.folder, ["--report", inputs.folder / "report.html"]
    yield Case("demo", ["demo", "-o", folder / "demo"])
    for count in (20, 200):
        genomes = [*inputs.genomes(count), *GENOME[1:]]
        yield Case(f"annotate, {count} genomes", ["annotate", *genomes])
        yield Case(f"pathways with report, {count} genomes", ["pathways", *genomes, *report])
    for megabytes in (20, 200):
        xml = inputs.uniprot_xml(megabytes)
        yield Case(f"explain, {megabytes} MB XML", ["explain", xml, "trpA"])
        yield Case(f"rules compare, {megabytes} MB XML", ["rules", "compare", xml, *report])
    for name, table in (("18k", TABLE), ("350k", SIMULATED)):
        yield Case(f"rules learn, {name}", ["rules", "learn", table, "-o", folder / f"{name}.json"])
        yield Case(f"rules evaluate, {name}", ["rules", "evaluate", table, *report])
    for form in ("text", "tsv", "urml"):
        yield Case(f"rules show, {form}", ["rules", "show", "starter", "--format", form])
    yield Case("rules diff", ["rules", "diff", "starter", folder / "350k.json"])

    pool, known = inputs.papers()
    labelled, model = DATA / "literature/pk_papers.jsonl.gz", folder / "triage.model"
    for name, papers in (("5,000", labelled), ("50,000", pool)):
        examples = [papers, "--positives", known]
        yield Case(f"triage rank, {name} papers", ["triage", "rank", *examples])
        yield Case(f"triage sample, {name} papers", ["triage", "sample", *examples])
        yield Case(f"triage learn, {name} papers", ["triage", "learn", *examples, "-o", model])
        project = folder / "project"
        shutil.rmtree(project, ignore_errors=True)
        yield Case("project init, 500 positives", ["project", "init", project, "--positives", known])
        yield Case(f"project add, {name} papers", ["project", "add", project, papers])
        yield Case(f"project export, {name} papers", ["project", "export", project, "--queue"])
        yield Case(f"project status, {name} papers", ["project", "status", project])
    for times in (1, 10):
        files = pubmed_files()[:1] * times
        yield Case(f"triage scan, {30 * times},000 papers", ["triage", "scan", *files, "--model", model])
    yield Case("triage evaluate, 5,000 papers", ["triage", "evaluate", labelled, *report])
    yield Case("triage simulate, 5,000 papers", ["triage", "simulate", labelled])
