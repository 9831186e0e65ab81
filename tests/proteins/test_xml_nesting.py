from itertools import chain
from unittest.mock import patch
from xml.parsers import expat

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from biocurate.formats import columns
from biocurate.formats.xml_nesting import doubtful

# Alike at the start, at the end, or but for the middle, and around the lengths that are compared at once.
NAMES = st.sampled_from(["a", "ab", "abcdefgh", "abcdefghi", "abcdefgh_x_abcdefgh", "abcdefgh_y_abcdefgh"])
LEAVES = st.sampled_from(["", "text", "<a>1 > 0</a>", "<a/>", '<a b="1 > 0"/>'])


def elements(inner):
    parts = st.tuples(NAMES, st.sampled_from(["", ' b="c"']), st.lists(inner, max_size=3))
    return parts.map(lambda part: [f"<{part[0]}{part[1]}>", *chain(*part[2]), f"</{part[0]}>"])


TAGS = elements(st.recursive(LEAVES.map(lambda leaf: [leaf]), elements, max_leaves=8))


def is_well_formed(text):
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError:
        return False
    return True


@given(st.lists(TAGS, min_size=1, max_size=3), st.data())
def test_exactly_the_records_that_expat_refuses_are_doubted(records, data):
    damaged = data.draw(st.sampled_from(records))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(
        NAMES.map("</{}>".format) | NAMES.map("<{}>".format) | st.just("")
    )
    texts = [f"<record>{''.join(tags)}</record>" for tags in records]
    ends = np.cumsum([len(text) for text in texts])
    found = doubtful("".join(texts).encode(), np.append(0, ends[:-1]), ends)
    assert found.tolist() == [not is_well_formed(text) for text in texts]


@given(st.text("</ab", max_size=60), st.sampled_from(["</", "</a", "</ab"]), st.integers(1, 9))
def test_end_tags_are_found_across_windows(text, part, window):
    with patch.object(columns, "WINDOW_BYTES", window):
        found = columns.places(text.encode(), part.encode())
    assert found.tolist() == [at for at in range(len(text)) if text.startswith(part, at)]
