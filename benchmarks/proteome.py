"""The starter model's recipe on well-studied proteins of genera that are left out of training.

Most reviewed entries of a typical proteome belong to a HAMAP family, so such entries stand in for them.
"""

from zlib import crc32

import polars as pl

import biocurate
from benchmarks.inputs import DATA
from biocurate.vocab.store import Vocabularies

SHIGELLA, ESCHERICHIA, BACILLUS, MYCOBACTERIUM = "620", "561", "1386", "1763"
FOLDS = 5
STARTER_SCORE = biocurate.load_model().min_score


def hamap_families(proteome: pl.DataFrame) -> list[str]:
    """The InterPro families that have just the same proteins as one of HAMAP's."""
    entries, members = (
        proteome.explode(column).group_by(name=column).agg(pl.col("id").sort())
        for column in ("interpro", "signatures")
    )
    same = entries.join(members.filter(pl.col("name").str.starts_with("MF_")), on="id", how="semi")
    families = Vocabularies().interpro.filter(type="Family")["id"]
    return list(set(same["name"]) & set(families))


def measure(name: str, splits: list[tuple[pl.DataFrame, pl.DataFrame]]) -> None:
    """Print the figures over all pairs of training and test proteins."""
    models = [(biocurate.learn_rules(training, min_score=STARTER_SCORE), test) for training, test in splits]
    tested = pl.concat(test for _, test in splits)
    truth = dict(tested.select("id", "pathways").rows())
    labels = tested["pathways"].list.len().sum()
    for least in (STARTER_SCORE, 0.7, 0.85):
        calls = pl.concat(
            biocurate.annotate(test.select("id", "taxon_id", "interpro"), model=model, min_score=least)
            for model, test in models
        )
        made = calls.select("protein", "annotation").rows()
        right = sum(call in truth[id] for id, call in made)
        wrong = sum(not any(label.startswith(call) for label in truth[id]) for id, call in made)
        print(f"| {name} | {labels:,} | {least} | {right / (right + wrong):.3f} | {right / labels:.3f} |")


if __name__ == "__main__":
    table = biocurate.convert(DATA / "proteins/swissprot_prokaryotes.tsv.gz")
    proteome = biocurate.convert(DATA / "proteins/shigella_2015.xml.gz")
    genus = Vocabularies().taxonomy.genus(table)
    print("| Tested | Labels | Score from | Precision | Recall |\n" + "|---" * 5 + "|")

    in_hamap = proteome.filter(pl.col("signatures").list.join(" ").str.contains("MF_"))
    enteric = table.join(in_hamap, on="id", how="semi")
    measure("Shigella", [(table.filter(genus != SHIGELLA), enteric)])
    measure("Shigella, without Escherichia", [(table.filter(~genus.is_in([SHIGELLA, ESCHERICHIA])), enteric)])

    # The model organisms stay in training, as they would for any new genome.
    is_model = genus.is_in([SHIGELLA, ESCHERICHIA, BACILLUS, MYCOBACTERIUM])
    fold = genus.replace_strict({id: crc32(id.encode()) % FOLDS for id in genus.unique()})
    typical = table["interpro"].list.set_intersection(hamap_families(proteome)).list.len() > 0
    held_out = [(fold == each) & ~is_model for each in range(FOLDS)]
    measure("Other genera", [(table.filter(~rows), table.filter(rows & typical)) for rows in held_out])
