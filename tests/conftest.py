import os
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, settings

from biocurate.cli.main import main
from biocurate.sources.settings import DEFAULT_URLS, url_variable

pytest_plugins = ["tests.services.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

DATA = Path(os.environ.get("BIOCURATE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    if not DATA.is_dir():
        pytest.skip("real data is absent: set BIOCURATE_DATA")
    return DATA


@pytest.fixture(autouse=True)
def _isolated_user(monkeypatch, tmp_path_factory):
    for variable in ("BIOCURATE_VOCAB", "NCBI_API_KEY", "NCBI_EMAIL"):
        monkeypatch.delenv(variable, raising=False)
    for service in DEFAULT_URLS:  # nothing listens on port 0, so no test can reach a real service
        monkeypatch.setenv(url_variable(service), "http://127.0.0.1:0")
    monkeypatch.setenv("BIOCURATE_CACHE", str(tmp_path_factory.mktemp("cache")))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pl.read_csv(StringIO(self.out), separator="\t", infer_schema=False)


@pytest.fixture
def cli(capfd):
    """Run a command as a user would type it."""

    def run(*words):
        capfd.readouterr()
        code = main([str(word) for word in words])
        return Outcome(code, *capfd.readouterr())

    return run
