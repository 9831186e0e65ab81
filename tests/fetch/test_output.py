import pytest

from biocurate import DataError, fetch_pubmed


def test_the_records_cannot_overwrite_their_list_of_ids(tmp_path):
    (ids := tmp_path / "ids.tsv").write_text("20001\n")
    with pytest.raises(DataError, match="also an input"):
        fetch_pubmed(ids, output=ids)
    assert ids.read_text() == "20001\n"
