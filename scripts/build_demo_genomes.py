"""Derive the demo's three partial genomes: accessions and InterPro ids of a few pathways' enzymes.

Usage: python scripts/build_demo_genomes.py SWISSPROT_TABLE
The facts are UniProt's (CC BY 4.0) and InterPro's (CC0).
"""

import sys
from pathlib import Path

import polars as pl

from biocurate.formats.reading import read
from biocurate.formats.writing import write_table

ORGANISMS = {"83333": "E_coli", "224308": "B_subtilis", "243232": "M_jannaschii"}
PATHWAYS = "L-(tryptophan|histidine|leucine|threonine) biosynthesis|glycolysis|methanogenesis from CO"

genomes = (
    read(sys.argv[1])
    .filter(
        pl.col("taxon_id").is_in(list(ORGANISMS)), pl.col("pathways").list.join(" ").str.contains(PATHWAYS)
    )
    .select("id", pl.col("taxon_id").replace(ORGANISMS).alias("source"), "taxon_id", "interpro")
    .sort("source", "id")
)
write_table(genomes, Path(__file__).parents[1] / "src/biocurate/data/demo/genomes.tsv")
