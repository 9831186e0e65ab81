"""The starter model's recipe on the well-studied proteins of one proteome that is left out of training.

Most reviewed entries of a typical proteome belong to a HAMAP family, so Shigella's that do stand in for them.
"""

import polars as pl

import biocurate
from benchmarks.inputs import DATA

SHIGELLA, ESCHERICHIA = "620", "561"


def pairs(frame: pl.DataFrame, protein: str, annotation: str) -> set[tuple[str, str]]:
    return set(frame.select(protein, annotation).drop_nulls().rows())


if __name__ == "__main__":
    table = biocurate.convert(DATA / "proteins/swissprot_prokaryotes.tsv.gz")
    proteome = biocurate.convert(DATA / "proteins/shigella_2015.xml.gz")
    in_hamap = proteome.filter(pl.col("signatures").list.join(" ").str.contains("MF_"))
    test = table.join(in_hamap, on="id", how="semi")
    truth = pairs(test.explode("pathways"), "id", "pathways")
    print(f"{test.height} proteins, {len(truth)} labels\n\n| Left out | Score from | Precision | Recall |")
    print("|---" * 4 + "|")
    for name, genera in (("Shigella", [SHIGELLA]), ("Shigella and Escherichia", [SHIGELLA, ESCHERICHIA])):
        training = table.filter(pl.col("lineage_ids").list.set_intersection(genera).list.len() == 0)
        model = biocurate.learn_rules(training, min_score=biocurate.load_model().min_score)
        for least in (model.min_score, 0.85):
            calls = biocurate.annotate(
                test.select("id", "taxon_id", "interpro"), model=model, min_score=least
            )
            made = pairs(calls, "protein", "annotation")
            short = {
                (id, call) for id, call in made - truth for own, label in truth if own == id and call in label
            }
            right = len(made & truth)
            print(f"| {name} | {least} | {right / len(made - short):.3f} | {right / len(truth):.3f} |")
