"""Opening a model, in whichever format it is."""

from functools import cache
from importlib.resources import as_file, files

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.model_json import is_model, parse_model
from biocurate.formats.streams import open_bytes
from biocurate.rules import Model

MAX_MODEL_BYTES = 2**30


def load_model(model: PathLike | Model | None = None, vocab: PathLike | None = None) -> Model:
    """Open a learned model, a rule file, URML or ARBA JSON. None, or "starter", is the starter model."""
    if isinstance(model, Model):
        return model
    if model is None or model == "starter":
        return _starter()
    with open_bytes(model) as stream:
        data = stream.read(MAX_MODEL_BYTES + 1)
    if len(data) > MAX_MODEL_BYTES:
        raise DataError(f"over the limit of {MAX_MODEL_BYTES >> 30} GB for a model", str(model))
    if is_model(data):
        return parse_model(data, str(model))
    from biocurate.api.rule_files import read_rule_file  # slow to import, and seldom needed

    return read_rule_file(data, str(model), vocab)


@cache
def _starter() -> Model:
    with as_file(files("biocurate") / "data" / "starter.json.gz") as path:
        return load_model(path)
