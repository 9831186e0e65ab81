"""The peers' side of each timing. Run as a script, one prints the seconds of the part that is compared.

Their imports, and their reading of input where that is not the job, are left out in their favour.
"""

import csv
import gzip
import json
import sys
from collections import defaultdict, deque
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter


def biopython_flat(path):
    from Bio import SwissProt

    start = perf_counter()
    deque(SwissProt.parse(path), maxlen=0)
    return perf_counter() - start


def biopython_xml(path):
    from Bio import SeqIO

    start = perf_counter()
    deque(SeqIO.parse(path, "uniprot-xml"), maxlen=0)
    return perf_counter() - start


def pubmed_parser(path):
    from pubmed_parser import parse_medline_xml

    start = perf_counter()
    deque(parse_medline_xml(path), maxlen=0)
    return perf_counter() - start


def pyfim(path, select=""):
    """Borgelt's miner at the ARBA paper's thresholds; with `select`, the paper's selection too."""
    import fim

    transactions, roles = [], {None: "a"}
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            if pathways := [text.rstrip(".; ") for text in row["Pathway"].split("PATHWAY: ")[1:]]:
                taxa = [item.split()[0] for item in row["Taxonomic lineage (Ids)"].split(", ") if item]
                transactions.append([*pathways, *taxa, *filter(None, row["InterPro"].split(";"))])
                roles |= dict.fromkeys(pathways, "c")
    start = perf_counter()
    rules = fim.arules(
        transactions, supp=-20, conf=100, zmin=2, report="abhcle", eval="g", thresh=100, appear=roles
    )
    if select:
        used = defaultdict(set)
        for pathway, conditions, *_ in sorted(
            rules, key=lambda rule: (-rule[2], len(rule[1]), sorted(rule[1]))
        ):
            if used[pathway].isdisjoint(conditions):
                used[pathway].update(conditions)
    return perf_counter() - start


def asreview(candidates, positives):
    """ASReview's default model: features, fit and scores, with the candidates as negatives."""
    import numpy as np
    import pandas as pd
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    papers = pd.read_json(candidates, lines=True, dtype=False)
    with Path(positives).open(encoding="utf-8") as lines:
        labels = np.array(papers["id"].isin({json.loads(line)["id"] for line in lines}), dtype=int)
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    start = perf_counter()
    features = cycle.transform(papers[["title", "abstract"]])
    cycle.fit(features, labels)
    cycle.rank(features)
    return perf_counter() - start


def asreview_decision(candidates):
    """The 95th percentile of ASReview's database calls for a decision and the next record.

    No web server and no retraining run beside them.
    """
    import numpy as np
    import pandas as pd
    from asreview import Project

    count, seconds = int(candidates), []
    with TemporaryDirectory() as folder:
        papers = Path(folder, "papers.csv")
        titles = [f"Paper {number}" for number in range(count)]
        pd.DataFrame({"title": titles, "abstract": titles}).to_csv(papers, index=False)
        project = Project.create(Path(folder, "project"))
        project.add_dataset(papers)
        with project.db as db:
            db.add_last_ranking(np.arange(count), "svm", "max", "balanced", "tfidf", 2)
            shown = int(db.query_top_ranked()["record_id"].iloc[0])
            for number in range(100):
                start = perf_counter()
                db.label_record(shown, number % 2)
                shown = int(db.query_top_ranked()["record_id"].iloc[0])
                db.input.get_records(shown)
                seconds.append(perf_counter() - start)
    return np.percentile(seconds, 95)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
