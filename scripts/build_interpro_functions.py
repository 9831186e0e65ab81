"""Build the shipped table of what InterPro's curators say an entry does: EC numbers and processes.

It joins interpro2go (InterPro, CC0) to the Gene Ontology (CC BY 4.0).

python scripts/build_interpro_functions.py VOCAB_DIR
"""

import re
import sys
from pathlib import Path

import polars as pl
from xopen import xopen

from biocurate.mining.knowledge import SHIPPED_FUNCTIONS
from biocurate.vocab.store import Vocabularies


def text_of(path: Path) -> str:
    with xopen(path, encoding="utf-8") as file:
        return file.read()


if __name__ == "__main__":
    mapping = text_of(next(Path(sys.argv[1]).glob("interpro2go*")))
    pairs = re.findall(r"(?m)^InterPro:(IPR\d+) .* ; (GO:\d+)$", mapping)
    stanza = pl.col("stanza").str
    terms = pl.DataFrame({"stanza": text_of(Vocabularies(sys.argv[1]).path("go")).split("[Term]")}).select(
        go=stanza.extract(r"\nid: (\S+)"),
        ec=stanza.extract_all(r"\nxref: EC:(\d+\.){3}\d+").list.eval(pl.element().str.extract("EC:(.*)")),
        process=stanza.extract(r"\nname: (.*)\nnamespace: biological_process"),
    )
    functions = (
        pl.DataFrame(pairs, schema=["id", "go"], orient="row")
        .join(terms, on="go")
        .group_by("id")
        .agg(
            pl.col("ec").explode().drop_nulls().unique().sort(),
            processes=pl.col("process").drop_nulls().sort().str.join("; "),
        )
        .filter((pl.col("ec").list.len() > 0) | (pl.col("processes") != ""))
        .sort("id")
    )
    functions.write_parquet(SHIPPED_FUNCTIONS, compression_level=22, statistics=False)
    print(f"{functions.height:,} entries, {SHIPPED_FUNCTIONS.stat().st_size:,} bytes")
