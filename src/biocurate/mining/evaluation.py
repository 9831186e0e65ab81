"""Cross-validation of rule learners, by the ARBA paper's protocol or on unseen genera."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import polars as pl

from biocurate import progress
from biocurate.annotation.calls import Caller
from biocurate.errors import DataError
from biocurate.mining.examples import examples_of
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.learner import learn_model
from biocurate.mining.marking import Answers
from biocurate.mining.results import Evaluation, MethodResult
from biocurate.mining.settings import Evidence, Settings
from biocurate.mining.vetoes import add_vetoes
from biocurate.rules import Model
from biocurate.tables import PROTEINS

FOLDS = 5
_PAPER_RUNS = 2
_REFERENCE_PROTEINS = 20  # the paper tests only the pathways that have as many


@dataclass(frozen=True)
class CrossValidation:
    proteins: pl.DataFrame  # placed
    kind: str
    protocol: str
    knowledge: Knowledge
    vetoes: pl.DataFrame | None = None

    def run(self, methods: Sequence[Settings], evidence: Evidence, inputs: Sequence[str]) -> Evaluation:
        """Test each method on the same folds, against the annotations that have `evidence`."""
        filters = dict.fromkeys([evidence, *(settings.evidence for settings in methods)])
        examples = {each: examples_of(self.proteins, self.kind, each, self.knowledge) for each in filters}
        tested, runs, answers = self._design(examples[evidence])
        proteins = self.proteins.filter(tested)
        results: list[MethodResult] = []
        from_ec = None
        for settings in methods:
            rounds = list(self._models(examples[settings.evidence].filter(tested), runs, settings))
            results.append(self._judge(settings.method, "interpro", proteins, rounds, answers))
            if any(model.ec_rules for *_, model in rounds):
                from_ec = self._judge("from EC", "ec", proteins, rounds, answers)
        return Evaluation(
            self.protocol,
            self.kind,
            tuple(inputs),
            proteins=answers.proteins,
            labels=answers.truth.height,
            annotations=answers.truth["annotation"].n_unique(),
            methods=tuple(results),
            from_ec=from_ec,
        )

    def _design(self, examples: pl.DataFrame) -> tuple[pl.Series, list[pl.Series], Answers]:
        """Which proteins take part, their folds in each run, and what they should be given."""
        if self.protocol == "genus":
            genus = examples["genus"]
            folds = genus.replace_strict({id: crc32(id.encode()) % FOLDS for id in genus.unique()})
            if folds.n_unique() < 2:
                raise DataError(
                    "the proteins' genera all fall in one fold, so none can be held out; "
                    "give entries of more genera, with their organism's id, or use --protocol paper"
                )
            return genus.is_not_null(), [folds], Answers(examples, self.kind, self.knowledge)
        tested = examples["labels"].list.len() > 0
        counts = examples["labels"].explode().drop_nulls().value_counts()
        reference = counts.filter(pl.col("count") >= _REFERENCE_PROTEINS)["labels"].to_list()
        if not reference:
            raise DataError(
                f"no {self.kind} annotation has the {_REFERENCE_PROTEINS} proteins that the paper's protocol "
                "needs; give more entries, or use --protocol genus"
            )
        order = examples.filter(tested)["id"].rank("ordinal") - 1
        runs = [
            pl.Series(np.random.default_rng(run).permutation(len(order)) % FOLDS).gather(order)
            for run in range(_PAPER_RUNS)
        ]
        return tested, runs, Answers(examples.filter(tested), self.kind, self.knowledge, reference)

    def _models(
        self, examples: pl.DataFrame, runs: list[pl.Series], settings: Settings
    ) -> Iterator[tuple[int, pl.Series, Model]]:
        """For each fold: its run, which proteins it holds out, and the model learned without them."""
        rounds = [(run, folds == fold) for run, folds in enumerate(runs) for fold in folds.unique().sort()]
        with progress.track(f"folds of {settings.method}", len(rounds)) as advance:
            for run, held_out in rounds:
                training = examples.filter(~held_out)
                if self.vetoes is not None:
                    key = "genus" if self.protocol == "genus" else "id"
                    known = self.vetoes.join(
                        examples.filter(held_out), on=key, how="anti", maintain_order="left"
                    )
                    training = add_vetoes(training, known, self.kind, self.knowledge)
                yield run, held_out, learn_model({self.kind: training}, settings, self.knowledge)
                advance(1)

    def _judge(
        self,
        method: str,
        shown: str,
        proteins: pl.DataFrame,
        rounds: list[tuple[int, pl.Series, Model]],
        answers: Answers,
    ) -> MethodResult:
        """Mark the calls that `annotate` would make if it saw only the organism and the `shown` column."""
        blind = PROTEINS.conform(proteins.select("id", "lineage_ids", shown))
        calls, possible = [], []
        for run, held_out, model in rounds:
            # The paper's rules know nothing of parents and children.
            made = Caller(model, [self.kind], every_rule=self.protocol == "paper")
            every = Caller(model, [self.kind], min_score=0.0, every_rule=True)
            calls.append(made.call(blind.filter(held_out)).with_columns(run=run))
            possible.append(every.call(blind.filter(held_out)).with_columns(run=run))
        return answers.mark(method, pl.concat(calls), pl.concat(possible), runs=rounds[-1][0] + 1)
