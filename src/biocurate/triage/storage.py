"""A triage model to and from its file. The recipe is stored too, so that it outlives changes of defaults."""

from dataclasses import asdict

import numpy as np
import polars as pl
from scipy import sparse

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.triage_model import NOT_A_MODEL, read_triage_model, write_triage_model
from biocurate.triage.features import Featuriser, Vocabulary
from biocurate.triage.model import TriageModel
from biocurate.triage.novelty import Holdings
from biocurate.triage.recipes import Recipe, Space
from biocurate.triage.scorer import Landmarks, Scorer
from biocurate.triage.topics import Topics

_SCORER_ARRAYS = ("weights", "trust", "ordinary", "landmark_weights", "levels")
_HOLDINGS_TEXT = ("ids", "titles")


def save_model(model: TriageModel, path: PathLike) -> None:
    featuriser, scorer, holdings = model.featuriser, model.scorer, model.holdings
    header = {
        "method": model.method,
        "kind": model.kind,
        "recipe": asdict(featuriser.recipe),
        "records": featuriser.vocabulary.records,
        "intercept": scorer.intercept,
        "holdings": {name: getattr(holdings, name).to_list() for name in _HOLDINGS_TEXT},
        "families": holdings.families,
        "labelled": model.labelled.to_dict(as_series=False),
    }
    arrays = {
        "keys": featuriser.vocabulary.keys,
        "frequencies": featuriser.vocabulary.frequencies,
        "topic_columns": featuriser.topics.columns,
        "topic_loadings": featuriser.topics.loadings,
        **{name: getattr(scorer, name) for name in _SCORER_ARRAYS},
        "centres": scorer.landmarks.centres,
        "landmarks": scorer.landmarks.places,
        "holdings_values": holdings.subject.data,
        "holdings_columns": holdings.subject.indices,
        "holdings_starts": holdings.subject.indptr,
    }
    write_triage_model(header, arrays, path)


def load_model(path: PathLike) -> TriageModel:
    header, arrays = read_triage_model(path)
    try:
        stored = header["recipe"]
        spaces = {part: tuple(Space(**space) for space in stored[part]) for part in ("subject", "manner")}
        recipe = Recipe(**stored | spaces)
        vocabulary = Vocabulary(arrays["keys"], arrays["frequencies"], header["records"])
        text = {name: pl.Series(header["holdings"][name], dtype=pl.String) for name in _HOLDINGS_TEXT}
        subject = sparse.csr_array(
            (arrays["holdings_values"], arrays["holdings_columns"], arrays["holdings_starts"]),
            (len(text["ids"]), vocabulary.width(len(recipe.subject))),
        )
        subject.check_format(full_check=True)
        if not len(vocabulary.keys) == len(vocabulary.frequencies) == len(arrays["weights"]):
            raise ValueError
        return TriageModel(
            header["method"],
            header["kind"],
            Featuriser(
                recipe, vocabulary, Topics(arrays["topic_columns"].astype(np.intp), arrays["topic_loadings"])
            ),
            Scorer(
                intercept=header["intercept"],
                landmarks=Landmarks(arrays["centres"], arrays["landmarks"]),
                **{name: arrays[name] for name in _SCORER_ARRAYS},
            ),
            Holdings(subject=subject, families=header["families"], **text),
            pl.DataFrame(header["labelled"]),
        )
    except (KeyError, TypeError, ValueError):
        raise DataError(NOT_A_MODEL, str(path)) from None
