"""Opening a model, in whichever format it is."""

from functools import cache
from pathlib import Path

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.model_json import is_model, parse_model
from biocurate.formats.streams import open_bytes
from biocurate.rules import Model

MAX_MODEL_BYTES = 2**30
_DATA = Path(__file__).parents[1] / "data"
_SHIPPED_RULES: dict[PathLike, Path] = {name: _DATA / f"{name}.rules" for name in ("rule1", "rule2")}


def load_model(model: PathLike | Model | None = None, vocab: PathLike | None = None) -> Model:
    """Open a learned model, a rule file, URML or ARBA JSON.

    None or "starter" is the starter model; "rule1" and "rule2" are the TCDB paper's rules.
    """
    if isinstance(model, Model):
        return model
    if model is None or model == "starter":
        return _starter()
    with open_bytes(_SHIPPED_RULES.get(model, model)) as stream:
        data = stream.read(MAX_MODEL_BYTES + 1)
    if len(data) > MAX_MODEL_BYTES:
        raise DataError(f"over the limit of {MAX_MODEL_BYTES >> 30} GB for a model", str(model))
    if is_model(data):
        return parse_model(data, str(model))
    from biocurate.api.rule_files import read_rule_file  # slow to import, and seldom needed

    return read_rule_file(data, str(model), vocab, _starter)


@cache
def _starter() -> Model:
    return load_model(_DATA / "starter.json.gz")
