import pytest

from biocurate.errors import DataError
from biocurate.files import refuse_overwrite, replace_whole
from biocurate.parallel import map_shards


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path, failure):
    target = tmp_path / "calls.tsv"
    target.write_text("old")
    with pytest.raises(type(failure)), replace_whole(target) as draft:
        draft.write_text("half")
        raise failure
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_writing_through_a_link_keeps_the_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    link.symlink_to(real)
    with replace_whole(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert real.read_text() == "new"


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "in").write_text("x")
    (tmp_path / "out").hardlink_to(tmp_path / "in")
    with pytest.raises(DataError, match="also an input"):
        refuse_overwrite(tmp_path / "out", [tmp_path / "in"])


def test_shards_come_back_in_order_and_are_not_read_far_ahead():
    taken = []
    shards = (taken.append(number) or number for number in range(100))
    results = map_shards(lambda number: -number, shards, ahead=3)
    assert next(results) == 0
    assert len(taken) == 4
    assert list(results) == [-number for number in range(1, 100)]
