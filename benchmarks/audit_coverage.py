"""Check the review page's estimates on the labelled sets: python -m benchmarks.audit_coverage

Coverage: each set is ranked from ten of its relevant papers. Random batches are then read as the page would
deal them, and the interval for what is left is compared with the truth along the way.
Calibration: the whole set is read with retraining, and the chances of the unread papers are checked.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.inputs import DATA
from biocurate.formats.reading import read
from biocurate.project.calibration import calibrate
from biocurate.project.estimates import Outlook, outlook
from biocurate.triage.learner import POSITIVE, UNLABELLED, Learner
from biocurate.triage.measures import Flags, Numbers

AUDIT_EVERY = 10
BATCHES, BATCH_SIZE, KNOWN = 100, 1_000, 10


def replay(
    scores: Numbers, truth: Flags, random: np.random.Generator, late_share: float = 0
) -> Iterator[tuple[Outlook, int]]:
    """Read a batch, yielding the outlook and the true number left after every tenth card.

    `late_share` of the items arrive only after a hundred cards, as with nightly updates.
    """
    tickets = random.random(len(truth))
    unread = random.random(len(truth)) >= late_share
    late, order, audit = ~unread, [], list[bool]()
    while unread.any():
        audit.append(len(audit) % AUDIT_EVERY == AUDIT_EVERY - 1)
        order.append(np.where(unread, -tickets if audit[-1] else scores, -np.inf).argmax())
        unread[order[-1]] = False
        if len(order) == 100:
            unread |= late
        if audit[-1] and unread.any():
            sampled = np.array(audit) & (tickets[order] < tickets[unread].min())
            seen = outlook(len(order) + unread.sum(), truth[order], sampled, ~np.array(audit))
            yield seen, truth[unread].sum()


def coverage(
    scores: Numbers, truth: Flags, random: np.random.Generator, late_share: float
) -> dict[str, float]:
    covered, widths, stops = [], [], []
    for _ in range(BATCHES):
        batch = random.permutation(len(truth))[:BATCH_SIZE]
        looks = list(replay(scores[batch], truth[batch], random, late_share))
        covered += [seen.low <= left <= seen.high for seen, left in looks if seen.audited]
        widths += [(seen.high - seen.low) / seen.unread for seen, _ in looks if seen.read == 200]
        seen, left = next((look for look in looks if look[0].advice != "continue"), looks[-1])
        stops.append(
            (seen.low <= left <= seen.high, seen.read / seen.size, 1 - left / (seen.found + left or 1))
        )
    covered_at_stop, read_at_stop, recall_at_stop = np.mean(stops, axis=0)
    return {
        "coverage": float(np.mean(covered)),
        "coverage_at_stop": covered_at_stop,
        "width_at_200": float(np.mean(widths)),
        "read_at_stop": read_at_stop,
        "recall_at_stop": recall_at_stop,
    }


def calibration(
    learner: Learner, known: Flags, truth: Flags, random: np.random.Generator
) -> Iterator[pl.DataFrame]:
    """The unread papers' chances and true labels after 100 and 200 cards, retraining after every twenty."""
    labels = np.where(known, POSITIVE, UNLABELLED).astype(np.int8)
    fit = learner.fit(labels)
    for cards in range(20, 201, 20):
        labels = labels.copy()
        for order, count in ((-fit.scores, 18), (random.random(len(truth)), 2)):
            chosen = np.where(labels == UNLABELLED, order, np.inf).argsort()[:count]
            labels[chosen] = truth[chosen]
        fit, unread = learner.fit(labels), labels == UNLABELLED
        if cards % 100 == 0 and (chances := calibrate(learner, fit, ~unread & ~known)) is not None:
            yield pl.DataFrame({"chance": chances[unread], "relevant": truth[unread]})


def main() -> None:
    rows, chances = [], list[pl.DataFrame]()
    for path in sorted((DATA / "literature").glob("*.jsonl*")):
        random, papers = np.random.default_rng(0), read(path)
        truth = (papers["label"] == "1").to_numpy()
        known = np.isin(np.arange(len(truth)), random.permutation(np.flatnonzero(truth))[:KNOWN])
        learner = Learner(papers)
        scores = learner.fit(np.where(known, POSITIVE, UNLABELLED).astype(np.int8)).scores
        figures = coverage(scores[~known], truth[~known], random, 0)
        late = coverage(scores[~known], truth[~known], random, 0.5)["coverage"]
        rows.append({"set": path.name.split(".")[0], **figures, "coverage_late_arrivals": late})
        chances += calibration(learner, known, truth, random)
    table = pl.DataFrame(rows)
    print(pl.concat([table, table.mean().fill_null("mean")]).write_csv(separator="\t", float_precision=3))
    bins = pl.concat(chances).group_by(bin=(pl.col("chance") * 10).floor())
    means = bins.agg(pl.len(), pl.col("chance", "relevant").mean()).sort("chance").drop("bin")
    print(means.write_csv(separator="\t", float_precision=3))


if __name__ == "__main__":
    main()
