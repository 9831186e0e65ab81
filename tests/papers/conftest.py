import pytest

from biocurate.formats import blocks, reading, sheets


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, under a name that says nothing of the format."""

    def save(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def block_size(monkeypatch):
    """Make blocks so small that a short file has many."""

    def shrink(size, head=400):
        monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
        monkeypatch.setattr(reading, "HEAD_BYTES", head)
        monkeypatch.setattr(sheets, "HEAD_BYTES", head)

    return shrink
