import pytest

from biocurate.sources import patience
from tests.services.stand_ins import Services


@pytest.fixture
def services(monkeypatch):
    """Stand-ins for every service, which this process and its children use instead of the real ones.

    In this process the client's pauses are skipped, and listed in `services.pauses`.
    """
    stand_ins = Services()
    stand_ins.pauses = []
    monkeypatch.setattr(patience, "sleep", stand_ins.pauses.append)
    for variable, value in (
        stand_ins.environment | {"BIOCURATE_RETRIES": "3", "NO_PROXY": "127.0.0.1"}
    ).items():
        monkeypatch.setenv(variable, value)
    yield stand_ins
    stand_ins.close()
