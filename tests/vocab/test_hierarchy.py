import pytest

from biocurate.vocab.hierarchy import ancestors, split_pathway


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("A; B; C from D (route II): step 1/12", ("A; B", "A; B; C from D (route II)", 1, 12, False)),
        ("A; B; C from D", ("A; B", "A; B; C from D", None, None, False)),
        ("A; B [regulation]", ("A; B", "A; B", None, None, True)),
        ("A", ("A", "A", None, None, False)),
    ],
)
def test_a_pathway_is_split(text, parts):
    assert split_pathway(text) == parts


@pytest.mark.parametrize(
    ("kind", "value", "above"),
    [
        ("pathway", "A; B; C from D: step 1/5", ("A; B; C from D", "A; B", "A")),
        ("pathway", "A; B", ("A",)),
        ("pathway", "A; B [regulation]", ("A",)),
        ("pathway", "A", ()),
        ("ec", "1.2.3.n4", ("1.2.3.-", "1.2.-.-", "1.-.-.-")),
        ("ec", "1.2.-.-", ("1.-.-.-",)),
        ("keyword", "Sodium; potassium", ()),
    ],
)
def test_ancestors_come_nearest_first(kind, value, above):
    assert ancestors(kind, value) == above
