"""How often `pathways` says "not detected" of a step that a genome is known to have.

    python -m benchmarks.absences

A genome's known steps are those of its own UniProtKB entries. The model is learned without its genus.
"""

import logging

import polars as pl

from benchmarks.inputs import DATA
from biocurate.annotation.steps import Reason
from biocurate.api.learn import learn_rules
from biocurate.api.pathways import pathways
from biocurate.formats.reading import read
from biocurate.vocab.hierarchy import split_pathway

HELD_OUT = ("561", "620", "1763", "2160")  # Escherichia, Shigella, Mycobacterium, Methanobacterium
GENOMES = {
    "interproscan/E_coli_K12.tsv.gz": "83333",
    "proteins/shigella_2015.xml.gz": "623",
    "proteins/methanobacterium_trembl.tsv.gz": "2162",
    "annotators/mtuberculosis_2020.emapper.annotations.gz": "83332",
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    reviewed = read(DATA / "proteins" / "swissprot_prokaryotes.tsv.gz")
    model = learn_rules(
        reviewed.filter(~pl.any_horizontal(*map(pl.col("lineage_ids").list.contains, HELD_OUT)))
    )
    print("genome\tknown steps\tfound\tunknown\twrongly not detected\tall not detected")
    for file, taxon in GENOMES.items():
        proteins = read(DATA / file)
        labels = pl.concat([proteins, reviewed.filter(taxon_id=taxon)])["pathways"].explode().drop_nulls()
        known = {(parts.route, parts.step) for parts in map(split_pathway, labels) if not parts.regulation}
        steps = pathways(proteins, model=model, taxon=taxon).steps.select("route", "step", "reason").rows()
        reasons = [reason for route, step, reason in steps if (route, step) in known]
        found, wrong = reasons.count(Reason.FOUND), reasons.count(Reason.NOT_DETECTED)
        absent = sum(reason == Reason.NOT_DETECTED for *_, reason in steps)
        print(file, len(reasons), found, len(reasons) - found - wrong, wrong, absent, sep="\t")
