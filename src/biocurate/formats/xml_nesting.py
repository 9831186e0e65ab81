"""Whether XML records' end tags match their start tags, told without a parser."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from biocurate.formats.blocks import WINDOW_BYTES
from biocurate.formats.columns import Offsets

MAX_DEPTH = 255
_WORD = 8  # names are compared this many bytes at a time, as numbers
_LONGEST_NAME = 64


def doubtful(data: bytes, starts: Offsets, ends: Offsets) -> NDArray[np.bool_]:
    """Which of the records between `starts` and `ends` are not surely well nested, so need a parser."""
    found = np.zeros(len(starts), dtype=bool)
    firsts = np.flatnonzero(np.diff(starts // WINDOW_BYTES, prepend=-1)).tolist()
    for first, stop in pairwise([*firsts, len(starts)]):
        if not _is_nested(data, starts[first], ends[stop - 1]):
            found[first:stop] = [not _is_nested(data, starts[row], ends[row]) for row in range(first, stop)]
    return found


def _is_nested(data: bytes, start: int, end: int) -> bool:
    padded = b"".join([memoryview(data)[start:end], bytes(_LONGEST_NAME)])
    text = np.frombuffer(padded, np.uint8)
    brackets = np.flatnonzero(text | 2 == ord(">"))  # "<" differs from it in that bit
    is_open = text.take(brackets) == ord("<")
    if (is_open[1:] & is_open[:-1]).any():
        return False
    tags = np.flatnonzero(is_open)
    # An empty element ends at the last ">" before the next tag: its attributes may hold others.
    last_brackets = brackets.take(np.append(tags[1:], len(brackets)) - 1)
    tags = tags.compress(text.take(last_brackets - 1) != ord("/"))
    opens = brackets.take(tags)
    is_end = text.take(opens + 1) == ord("/")
    depths = np.cumsum(1 - 2 * is_end.view(np.int8), dtype=np.int32)
    if not len(depths) or depths[-1] or depths.min() < 0 or depths.max() > MAX_DEPTH:
        return False
    # Among the tags of one depth, each start tag is followed by its end tag.
    starting, ending = (depths + is_end).astype(np.uint8).argsort(kind="stable").reshape(-1, 2).T
    names, end_names = opens.take(starting) + 1, opens.take(ending) + 2
    lengths = brackets.take(tags.take(ending) + 1) - end_names
    if lengths.max() > _LONGEST_NAME:
        return False
    after = text.take(names + lengths)
    return bool(((after == ord(">")) | (after <= ord(" "))).all()) and _same(
        padded, names, end_names, lengths
    )


def _same(padded: bytes, ones: Offsets, others: Offsets, lengths: Offsets) -> bool:
    words: NDArray[np.int64] = np.ndarray(len(padded) - _WORD, "<i8", padded, strides=1)
    while len(lengths):
        beyond_name = 8 * (_WORD - lengths.clip(1, _WORD))
        if ((words[ones] ^ words[others]) << beyond_name).any():
            return False
        longer = np.flatnonzero(lengths > _WORD)
        ones, others, lengths = ones[longer] + _WORD, others[longer] + _WORD, lengths[longer] - _WORD
    return True
