import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, norm

from biocurate.mining.statistics import Counts


@pytest.mark.parametrize(
    ("body", "head", "support", "lift", "p_value"),
    [
        (31, 1054, "3.24709e-04", "90.5787", "6.47155e-63"),
        (32, 32, "3.35184e-04", "2983.44", "2.72224e-127"),
        (77, 1009, "8.06536e-04", "94.6184", "1.07237e-155"),
    ],
)
def test_table_5_of_the_paper(body, head, support, lift, p_value):
    counts = Counts(95_470, body, head, body)
    assert f"{counts.body / counts.total:.5e}" == support
    assert f"{counts.lift:.6g}" == lift
    assert f"{10**counts.log10_p:.5e}" == p_value


@pytest.mark.parametrize(
    ("body", "head", "distance"),
    [
        (32, 33, 1.3927122854520324),
        (224, 224, 1.4094125301401756),
        (61, 224, 1.4106114385935296),
        (42, 224, 1.4107512543237724),
    ],
)
def test_table_6_of_the_paper(body, head, distance):
    assert Counts(96_280, body, head, body).distance == pytest.approx(distance, abs=1e-7)


@given(st.lists(st.integers(1, 3000), min_size=4, max_size=4))
def test_the_p_value_is_that_of_a_g_test_even_where_it_underflows(cells):
    both, body_only, head_only, _ = cells
    g = chi2_contingency([cells[:2], cells[2:]], correction=False, lambda_="log-likelihood").statistic
    expected = (math.log(2) + norm.logsf(math.sqrt(max(g, 0)))) / math.log(10)
    found = Counts(sum(cells), both + body_only, both + head_only, both).log10_p
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-5)


def test_a_strong_rule_keeps_a_finite_p_value():
    assert -700 < Counts(96_280, 224, 224, 224).log10_p < -680
