"""Learn the starter model, as `biocurate rules learn --target pathway,ec` does, and record how it scores.

python scripts/build_starter.py swissprot_prokaryotes.tsv.gz
"""

import sys
from dataclasses import replace
from pathlib import Path

import biocurate
from biocurate.api.evaluate import evaluate
from biocurate.api.learn import learn
from biocurate.formats.model_json import write_model

NOTES = [
    "The starter model was learned from a sample: about 5% of Swiss-Prot's prokaryotic entries, with pathways "
    "of UniProt 2023_04, InterPro ids of 2015-2020 and EC numbers of 2018.",
    "To learn a full one: biocurate fetch uniprot --preset training -o swissprot.tsv.gz, then "
    "biocurate rules learn swissprot.tsv.gz --target pathway,ec -o full.json.gz",
]

if __name__ == "__main__":
    model = learn(sys.argv[1], target=("pathway", "ec"))
    pathways, enzymes = (evaluate(sys.argv[1], target=target) for target in ("pathway", "ec"))
    results = {"pathway": pathways.methods[0], "pathway from EC": pathways.from_ec, "ec": enzymes.methods[0]}
    scores = {
        name: {figure: round(getattr(result, figure), 3) for figure in ("precision", "recall")}
        for name, result in results.items()
    }
    about = {**model.about, "on unseen genera": scores, "notes": NOTES}
    write_model(replace(model, about=about), Path(biocurate.__file__).parent / "data" / "starter.json.gz")
    print(scores)
