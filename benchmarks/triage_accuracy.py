"""How well triage ranks, beside the triage paper's methods and ASReview's settings on the same splits.

python -m benchmarks.triage_accuracy [ROW...]
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from functools import cache
from zlib import crc32

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from benchmarks.inputs import DATA
from biocurate.api.triage import rank
from biocurate.api.triage_rules import rule_hits
from biocurate.formats.id_lists import pick, read_ids
from biocurate.formats.reading import read
from biocurate.triage.evaluation import out_of_fold, stratified_folds
from biocurate.triage.learner import HELD_OUT, POSITIVE, UNLABELLED, Learner
from biocurate.triage.measures import average_precision

PAPER_RECALL = 0.894
SEEDS = (0, 1, 2)
DRAWS = 5
Row = Iterator[dict[str, object]]


class ASReview:
    """ASReview 3's default model, straight from scikit-learn, so that it shares no code with ours."""

    def __init__(self, papers: pl.DataFrame) -> None:
        vectoriser = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
        self.matrix = vectoriser.fit_transform(papers["title"] + " " + papers["abstract"])

    def __call__(self, labels: np.ndarray) -> np.ndarray:
        used = labels != HELD_OUT
        relevant = labels[used] == POSITIVE
        weights = np.where(relevant, 1, relevant.sum() / (9.8 * (~relevant).sum()))
        classifier = LinearSVC(C=0.11, random_state=0).fit(
            self.matrix[used], relevant, weights / weights.mean()
        )
        return classifier.decision_function(self.matrix)


@cache
def literature(name: str) -> tuple[pl.DataFrame, np.ndarray]:
    papers = read(DATA / f"literature/{name}.jsonl.gz")
    return papers, (papers["label"] == "1").to_numpy()


def literature_sets() -> list[str]:
    return sorted((path.name.split(".")[0] for path in DATA.glob("literature/*.jsonl.gz")), key=str.lower)


@cache
def learner_of(name: str, method: str = "default") -> Learner:
    return Learner(literature(name)[0], method)


@cache
def asreview_of(name: str) -> ASReview:
    return ASReview(literature(name)[0])


def from_positives(relevant: np.ndarray, count: int, seed: int) -> np.ndarray:
    labels = np.full(len(relevant), UNLABELLED, np.int8)
    labels[np.random.default_rng(seed).choice(np.flatnonzero(relevant), count, replace=False)] = POSITIVE
    return labels


def both_labels(name: str) -> list[np.ndarray]:
    papers, relevant = literature(name)
    if (papers["split"] == "test").any():
        tested = [(papers["split"] == "test").to_numpy()]
    else:
        folds = StratifiedKFold(3, shuffle=True, random_state=0).split(relevant, relevant)
        tested = [np.isin(np.arange(len(relevant)), rows) for _, rows in folds]
    return [np.where(test, UNLABELLED, relevant).astype(np.int8) for test in tested]


def half_of_positives(name: str) -> list[np.ndarray]:
    relevant = literature(name)[1]
    return [from_positives(relevant, relevant.sum() // 2, seed) for seed in range(DRAWS)]


def five_positives(name: str) -> list[np.ndarray]:
    return [from_positives(literature(name)[1], 5, seed) for seed in range(DRAWS)]


def top_of_queue(name: str) -> list[np.ndarray]:
    """Five positives, and a curator's decisions on the first 50 of the ranking that they give."""
    splits = five_positives(name)
    for labels in splits:
        scores = np.where(labels == UNLABELLED, learner_of(name).fit(labels).scores, -np.inf)
        read_first = np.argsort(-scores)[:50]
        labels[read_first] = literature(name)[1][read_first]
    return splits


def precision_among_unlabelled(scores: np.ndarray, labels: np.ndarray, relevant: np.ndarray) -> float:
    return average_precision(scores[labels == UNLABELLED], relevant[labels == UNLABELLED])


def compare(name: str, splits: Callable[[str], list[np.ndarray]]) -> dict[str, float]:
    """Mean average precision. With both labels the peers learn from labels alone, as they are meant to."""
    figures = []
    for labels in splits(name):
        theirs = np.where(labels == UNLABELLED, HELD_OUT, labels) if splits is both_labels else labels
        scores = {
            "default": learner_of(name).fit(labels).scores,
            "ASReview": asreview_of(name)(theirs),
            "paper's SVM": learner_of(name, "document").fit(theirs).scores,
        }
        relevant = literature(name)[1]
        figures.append(
            {key: precision_among_unlabelled(value, labels, relevant) for key, value in scores.items()}
        )
    return pl.DataFrame(figures).mean().row(0, named=True)


def over_the_sets(splits: Callable[[str], list[np.ndarray]]) -> Callable[[], Row]:
    def row() -> Row:
        table = pl.DataFrame({"set": name, **compare(name, splits)} for name in literature_sets())
        yield from table.iter_rows(named=True)
        ahead = (table["default"] > table["ASReview"]).sum()
        yield table.mean().row(0, named=True) | {"set": f"mean (ahead of ASReview on {ahead})"}

    return row


def pk_papers() -> Row:
    relevant, (labels,) = literature("pk_papers")[1], both_labels("pk_papers")
    test = labels == UNLABELLED
    for method in ("default", "document", "asreview"):
        fit = learner_of("pk_papers", method).fit(np.where(test, HELD_OUT, labels))
        yield {
            "method": method,
            "average precision": average_precision(fit.scores[test], relevant[test]),
            "F1": f1(fit.scores[test] >= fit.threshold, relevant[test]),
        }


def f1(hits: np.ndarray, relevant: np.ndarray) -> float:
    return float(2 * (hits & relevant).sum() / (hits.sum() + relevant.sum()))


@cache
def elkan_noto() -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The records, shuffled; P as positives and the rest unlabelled; and whether each is in P or Q."""
    parts = (read(DATA / f"tcdb/elkan_noto_{part}.svm.gz").with_columns(part=pl.lit(part)) for part in "PQN")
    records = pl.concat(parts).sample(fraction=1, shuffle=True, seed=0)
    labels = np.where(records["part"] == "P", POSITIVE, UNLABELLED).astype(np.int8)
    return records.drop("part"), labels, (records["part"] != "N").to_numpy()


def records_ranked(methods: tuple[str, ...] = ("default", "record", "asreview")) -> Row:
    records, labels, relevant = elkan_noto()
    for method in methods:
        scores = Learner(records, method).fit(labels).scores
        yield {"method": method, "average precision": precision_among_unlabelled(scores, labels, relevant)}


def records_in_folds(
    methods: tuple[str, ...] = ("default", "record", "asreview"), seeds: tuple[int, ...] = SEEDS
) -> Row:
    records, labels, relevant = elkan_noto()
    known, pool = labels == POSITIVE, labels == UNLABELLED
    for method in methods:
        learner, figures = Learner(records, method), []
        for seed in seeds:
            found = out_of_fold(learner, labels, stratified_folds(records["id"], labels, 10, seed))
            above = found.scores >= np.quantile(found.scores[known], 1 - PAPER_RECALL)
            figures.append(
                {
                    f"precision at recall {PAPER_RECALL}": relevant[pool & above].mean(),
                    "precision": relevant[pool & found.hits].mean(),
                    "recall": found.hits[known].mean(),
                    "F1, true labels": f1(found.hits, relevant),
                }
            )
        yield {"method": method, **pl.DataFrame(figures).mean().row(0, named=True)}


@cache
def proteins(name: str) -> pl.DataFrame:
    return read(DATA / "proteins" / name).with_columns(gene=pl.col("genes").list.first().str.to_lowercase())


def listed_in(records: pl.DataFrame, tcdb_file: str) -> pl.Series:
    return records["id"].is_in(pick(records, read_ids(DATA / "tcdb" / tcdb_file))[0]["id"].implode())


def shigella(methods: tuple[str, ...] = ("default", "record", "asreview")) -> Row:
    """Each half of the gene names is judged by a ranking whose positives have none of those names."""
    ecoli, candidates = proteins("ecoli.dat.gz"), proteins("shigella_2015.xml.gz")
    known = ecoli.filter(listed_in(ecoli, "2024_acc2tcid.tsv.gz"))
    names = ecoli["gene"].drop_nulls().to_list()
    for method in methods:
        figures = []
        for half in (0, 1):
            held = pl.col("gene").is_in([name for name in names if crc32(name.encode()) % 2 == half])
            ranked = rank(candidates, positives=known.filter(~held), method=method)
            judged = ranked.join(candidates.filter(held), on="id")
            relevant = judged["gene"].is_in(known["gene"].implode()).to_numpy()
            figures.append(average_precision(judged["score"].to_numpy(), relevant))
        yield {"method": method, "average precision": float(np.mean(figures))}


def history() -> Row:
    """Learn from TCDB's older list and look for later additions, with hindsight: the records are newer."""
    ecoli = proteins("ecoli.dat.gz")
    older = listed_in(ecoli, "older_fasta_headers.txt.gz").to_numpy()
    added = listed_in(ecoli, "2024_acc2tcid.tsv.gz").to_numpy()[~older]
    labels = np.where(older, POSITIVE, UNLABELLED).astype(np.int8)
    scores = {method: Learner(ecoli, method).fit(labels).scores[~older] for method in ("default", "record")}
    for rule in ("rule1", "rule2"):
        scores[rule] = rule_hits(ecoli.filter(~older), rule, DATA / "vocab")["hit"].to_numpy().astype(float)
    for method, score in scores.items():
        row = {"method": method, "average precision": average_precision(score, added)}
        for rule in ("rule1", "rule2"):
            if method == rule or not method.startswith("rule"):
                count = int(scores[rule].sum())
                row[f"of {added.sum()} in first {count} ({rule}'s hits)"] = added[
                    np.argsort(-score)[:count]
                ].sum()
        yield row


def blanked(papers: pl.DataFrame, where: np.ndarray, *columns: str) -> pl.DataFrame:
    blank = {
        name: pl.lit("" if papers[name].dtype == pl.String else [], papers[name].dtype) for name in columns
    }
    return papers.with_columns(
        pl.when(pl.Series(where)).then(blank[name]).otherwise(name).alias(name) for name in columns
    )


def stripped_share(name: str, *columns: str, share: float = 0.5, seed: int = 0) -> float | None:
    """Of the top tenth, the part taken by candidates from which `columns` were stripped at random."""
    papers, relevant = literature(name)
    if papers[columns[0]].n_unique() == 1:
        return None
    labels = from_positives(relevant, relevant.sum() // 2, seed)
    pool = labels == UNLABELLED
    stripped = pool & (np.random.default_rng(seed + 1).random(len(pool)) < share)
    scores = Learner(blanked(papers, stripped, *columns)).fit(labels).scores[pool]
    return float(stripped[pool][np.argsort(-scores)[: pool.sum() // 10]].mean())


def with_bare_positives(name: str) -> dict[str, float]:
    papers, relevant = literature(name)
    labels = from_positives(relevant, relevant.sum() // 2, 0)
    bare = blanked(
        papers, labels == POSITIVE, "abstract", "mesh", "chemicals", "publication_types", "journal"
    )
    scores = {
        "whole positives": learner_of(name).fit(labels).scores,
        "titles only": Learner(bare).fit(labels).scores,
        "ASReview, titles only": ASReview(bare)(labels),
    }
    return {key: precision_among_unlabelled(value, labels, relevant) for key, value in scores.items()}


def missing_fields() -> Row:
    for name in literature_sets():
        yield {
            "set": name,
            "no MeSH: share of top": stripped_share(name, "mesh", "chemicals"),
            "no abstract: share of top": stripped_share(name, "abstract"),
            **with_bare_positives(name),
        }


def beside_asreview(known: pl.DataFrame, needles: pl.DataFrame, hay: pl.DataFrame) -> dict[str, float]:
    records, sizes = pl.concat([known, needles, hay]), [known.height, needles.height, hay.height]
    labels = np.repeat([POSITIVE, UNLABELLED, UNLABELLED], sizes).astype(np.int8)
    scores = {"default": Learner(records).fit(labels).scores, "ASReview": ASReview(records)(labels)}
    truth = np.repeat([True, True, False], sizes)
    return {key: precision_among_unlabelled(value, labels, truth) for key, value in scores.items()}


def shuffled_sides(name: str, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A set's relevant papers, and its others."""
    (papers, relevant), random = literature(name), np.random.default_rng(seed)
    hits, misses = (papers[random.permutation(np.flatnonzero(side))] for side in (relevant, ~relevant))
    return hits, misses


def small_pool(known: int, needles: int, hay: int, names: list[str]) -> dict[str, float]:
    """Means over sets and draws. A set with fewer than `known` papers to spare gives what it has."""
    sides = (shuffled_sides(name, seed) for name in names for seed in range(DRAWS))
    figures = (
        beside_asreview(hits.slice(needles, known), hits.head(needles), misses.head(hay))
        for hits, misses in sides
    )
    return pl.DataFrame(figures).mean().row(0, named=True)


def small_pools() -> Row:
    for known, needles, hay in ((3, 5, 15), (20, 20, 6), (20, 20, 20), (600, 10, 40)):
        case = f"up to {known} positives; {needles} of {needles + hay} candidates relevant"
        yield {"case": case} | small_pool(known, needles, hay, literature_sets())


def extremes() -> Row:
    """pk_papers, diluted with other sets' papers, enriched, and with more positives than candidates."""
    hits, misses = shuffled_sides("pk_papers", 0)
    others = pl.concat(literature(name)[0] for name in ("bc6_pm", "uniprot_variants", "wallace_proton_beam"))
    haystack = pl.concat([misses, others])
    for case, *parts in (
        ("0.1% relevant, 5 positives", hits.head(5), hits.tail(16), haystack),
        ("0.1% relevant, 500 positives", hits.head(500), hits.tail(16), haystack),
        ("50% relevant, 5 positives", hits.head(5), hits.tail(460), misses.head(460)),
        ("50% relevant, 500 positives", hits.head(500), hits.tail(460), misses.head(460)),
        ("50 candidates, 900 positives", hits.head(900), hits.tail(10), misses.head(40)),
    ):
        yield {"case": case} | beside_asreview(*parts)


ROWS: dict[str, Callable[[], Row]] = {
    "records": records_ranked,
    "records-folds": records_in_folds,
    "both-labels": over_the_sets(both_labels),
    "half": over_the_sets(half_of_positives),
    "five": over_the_sets(five_positives),
    "pk-papers": pk_papers,
    "shigella": shigella,
    "history": history,
    "top-of-queue": over_the_sets(top_of_queue),
    "missing-fields": missing_fields,
    "small-pools": small_pools,
    "extremes": extremes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of: {', '.join(ROWS)} (default: all)")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    logging.disable(logging.WARNING)
    pl.Config.set_tbl_formatting("ASCII_MARKDOWN").set_float_precision(3).set_fmt_str_lengths(60)
    pl.Config.set_tbl_hide_column_data_types().set_tbl_hide_dataframe_shape()
    pl.Config.set_tbl_rows(-1).set_tbl_cols(-1).set_tbl_width_chars(200)
    for name in names:
        print(f"## {name}\n\n{pl.DataFrame(list(ROWS[name]()))}\n", flush=True)


if __name__ == "__main__":
    main()
