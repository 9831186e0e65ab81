"""Learn the starter model, as `biocurate rules learn` does, and record how it scores on unseen genera.

python scripts/build_starter.py swissprot_prokaryotes.tsv.gz
"""

import sys
from dataclasses import replace
from pathlib import Path

import biocurate
from biocurate import evaluate_rules, learn_rules
from biocurate.formats.model_json import write_model

# A sample gives well-known families few witnesses, and so scores them lower than all of Swiss-Prot would.
MIN_SCORE = 0.6
STRICT_SCORE = 0.85
NOTES = [
    "The starter model was learned from a sample, about 5% of Swiss-Prot's prokaryotic entries, with "
    "pathways of UniProt 2023_04, InterPro ids of 2015-2020 and EC numbers of 2018.",
    f"It makes calls from a score of {MIN_SCORE}, to reach the families of which the sample has few; "
    f"--min-score {STRICT_SCORE} gives fewer and safer calls.",
    "To learn a full one: biocurate fetch uniprot --preset arba -o swissprot.parquet, then "
    "biocurate rules learn swissprot.parquet --target pathway,ec -o full.json.gz",
]

if __name__ == "__main__":
    model = learn_rules(sys.argv[1], target=("pathway", "ec"), min_score=MIN_SCORE)
    pathways, enzymes = (
        evaluate_rules(sys.argv[1], target=target, min_score=MIN_SCORE) for target in ("pathway", "ec")
    )
    results = {"pathway": pathways.methods[0], "pathway from EC": pathways.from_ec, "ec": enzymes.methods[0]}
    scores = {
        f"{name}, score {least} or more": {"precision": round(precision, 3), "recall": round(recall, 3)}
        for name, result in results.items()
        for least, precision, recall in result.curve.rows()
        if least in (MIN_SCORE, STRICT_SCORE)
    }
    about = {**model.about, "on unseen genera": scores, "notes": NOTES}
    write_model(replace(model, about=about), Path(biocurate.__file__).parent / "data" / "starter.json.gz")
    print(scores)
