import pytest

from biocurate.api.project import add_to_project, init_project
from biocurate.project.store import Store
from tests.review.projects import invented, served


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "empty") as opened:
        yield opened


@pytest.fixture
def project(tmp_path):
    """A ranked project that holds papers 101-110. Of its candidates, 201-215 are relevant and 301-345 not."""
    folder = tmp_path / "project"
    init_project(folder, positives=invented(101, 10, relevant=True))
    add_to_project(folder, [invented(301, 45, relevant=False), invented(201, 15, relevant=True)])
    return folder


@pytest.fixture
def address(project):
    with served(project) as url:
        yield url
