from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.api.models import load_model
from biocurate.api.rule_files import read_rule_file
from biocurate.api.triage_rules import rule_hits
from biocurate.errors import DataError
from biocurate.formats.reading import read
from tests.vocab.examples import vocab  # noqa: F401

# ruff: noqa: F811

STORED = Path(__file__).parents[1] / "stored" / "rules-v1.rules"
HEADER = "biocurate rules 1\n"


def ands(body, vocab=None):
    (rule,) = read_rule_file(f"{HEADER}rule mine\n{body}\nthen relevant\n".encode(), "f", vocab).rules
    return list(map(str, rule.clauses))


def test_the_stored_example_opens():
    model = load_model(STORED)
    first, second = model.rules[0].clauses
    assert (str(first), first.score, first.support) == ("IPR002028|PF00290 !fragment", 0.98, 40)
    assert str(second) == "IPR006654 !taxon:2157"
    assert [each.kind for each in model.rules[0].annotations] == ["pathway", "ec"]
    assert (model.domains, model.min_score, len(model.ec_rules)) == (("2", "2157"), 0.5, 1)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# Règles de Zoë\n{text}".encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n\n").replace("  ", "\t").rstrip().encode(),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        lambda text: text.replace("  if signature", "IF Signature ").replace("0.98", "0,98").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(save):
    assert read_rule_file(save(STORED.read_text(encoding="utf-8")), "f") == load_model(STORED)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if keyword: membrane | KW-0813", ["keyword:Membrane|keyword:Transport"]),
        ("if keyword: Membrane |\n  Transport", ["keyword:Membrane|keyword:Transport"]),
        ("if keyword: Membrane\n# a note\n | Transport", ["keyword:Membrane|keyword:Transport"]),
        ("if go: transport and not fragment or ec: EC 7", ["GO:0006810 !fragment", "ec:7.-.-.-"]),
        ('if signature: "IPR999999" | "Kringle"', ["IPR999999|IPR000001"]),
        ("if GO:0015457", ["GO:0006810"]),
        ("if keyword with go: transport", ['keyword:"Ion transport"']),
        ("if taxon: Proteobacteria\nand signature: kringle | ipr000003", ["taxon:1224 IPR000001|IPR000003"]),
    ],
)
def test_conditions_as_curators_type_them(body, expected, vocab):
    assert ands(body, vocab) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("if keyword: Membrain", "line 3: unknown keyword 'Membrain'; did you mean 'Membrane'?"),
        ("if go: ion transprt", "did you mean 'ion transport'?"),
        ("if taxon: Bacterai", "did you mean 'Bacteria'"),
        ("if taxon: Escherichia novaspecies", "unknown taxon"),  # a rule is not widened to the genus
        ("if taxon: Bacteria; Archaea", "(put | between values)"),
        ("if keyword: Membrane, Transport", "(put | between values)"),
        ("if signature: IPR123", "neither an accession"),
        ("if signature: IPR999999", "InterPro has no entry IPR999999"),
        ("if fragment\nthen pathway: A; B; C: step 6/5", "a step is written as"),
        ("if fragment\nthen pathway: A; B; C step 1 of 5", "a step is written as"),
        ("if ec: 1.2.x", "not an EC number"),
        ("if keywords: Membrane", "a condition is 'fragment' or starts with"),
        ("if keyword:", "needs at least one value"),
        ("if fragment\nif fragment", "line 4: a second 'if'"),
        ("and fragment", "before the rule's 'if'"),
        ("if fragment\nscore 98", "from 0 to 1"),
        ("if fragment\nthen pathwy: A", "then KIND: VALUE"),
        ("if fragment\nthen relevant\nand fragment", "after 'then'"),
        ("if fragment\nrule second\nif fragment", "line 2: rule mine has no 'then'"),
        ("when fragment", "a line starts with rule, if"),
    ],
)
def test_mistakes_are_named_with_their_line(body, message, vocab):
    with pytest.raises(DataError) as error:
        ands(body, vocab)
    assert message in str(error.value)
    assert error.value.line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("biocurate rules 2\n", "newer biocurate"),
        ("rule a\nif fragment\nthen relevant", "starts with 'biocurate rules 1'"),
        (HEADER, "holds no rule"),
        (" \n", "empty"),
        (f"{HEADER}rule a\nif go: transport\nthen relevant", "biocurate fetch go"),
    ],
)
def test_files_that_cannot_be_used(text, message):
    with pytest.raises(DataError, match=message):
        read_rule_file(text.encode(), "f")


def test_a_misspelt_pathway_is_an_error_but_a_new_or_quoted_one_is_not(tmp_path):
    def called(text):
        file = tmp_path / "mine.rules"
        file.write_text(f"{HEADER}rule a\nif fragment\nthen pathway: {text}", encoding="utf-8")
        return load_model(file).rules[0].annotations[0].value

    slip = "Amino-acid biosynthesis; L-tryptophane biosynthesis"
    with pytest.raises(DataError, match=r"line 4: .* did you mean 'L-tryptophan biosynthesis'"):
        called(slip)
    assert called(f'"{slip}"') == slip
    for new in ("Amino-acid biosynthesis; D-tryptophan biosynthesis", "Toy metabolism; treacle biosynthesis"):
        assert called(new) == new


WORDS = [
    "rule a",
    "if ",
    "and ",
    "or ",
    "not ",
    "then ",
    "ec:",
    "1.1",
    "fragment",
    "|",
    "\n",
    "#",
    '"',
    "a.b:",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=20))
def test_any_text_is_read_or_refused(words):
    try:
        model = read_rule_file((HEADER + "".join(words)).encode(), "f")
    except DataError:
        return
    assert all(rule.clauses and rule.annotations for rule in model.rules)


def test_rule_1_takes_descendants_and_former_ids_but_not_regulators(vocab):
    terms = ["GO:0005215", "GO:0006903", "GO:0099131", "GO:0051049", "GO:0008150"]
    hits = rule_hits(pl.DataFrame({"id": terms, "go": [[term] for term in terms]}), "rule1", vocab)
    assert hits["hit"].to_list() == [True, True, True, False, False]
    assert hits["id"].to_list() == terms


def test_a_curators_own_rule_file(vocab, tmp_path):
    rules = tmp_path / "mine.rules"
    rules.write_text(
        f"{HEADER}rule a\nif keyword: transport and taxon: Bacteria then relevant", encoding="utf-8"
    )
    proteins = pl.DataFrame(
        {
            "id": [*"abc"],
            "keywords": [["Ionic channel"], ["Transport"], []],
            "taxon_id": ["562", "9606", "562"],
        }
    )
    assert rule_hits(proteins, rules, vocab).rows() == [
        ("a", True, "keyword:Transport taxon:2"),
        ("b", False, ""),
        ("c", False, ""),
    ]
    with pytest.raises(DataError, match="these are papers"):
        rule_hits(pl.DataFrame({"id": ["1"], "title": ["A paper"]}), rules, vocab)


def test_rule_2_is_table_i_and_reports_its_map(data, caplog):
    cases = {
        "Symport": True,
        "Transport": False,
        "Transport;Heme": True,
        "Heme": False,
        "Electron transport": False,
        "Electron transport;Transmembrane": True,
        "Exocytosis": True,  # by its GO term alone
    }
    proteins = pl.DataFrame({"id": list(cases), "keywords": [case.split(";") for case in cases]})
    with caplog.at_level("INFO", "biocurate"):
        hits = rule_hits(proteins, "rule2", data / "vocab")
    assert dict(hits.select("id", "hit").rows()) == cases
    assert "keyword-to-GO map: keywlist 2022_03" in caplog.text


@pytest.mark.parametrize("rules", ["rule1", "rule2"])
def test_the_papers_rules_find_tcdbs_proteins(data, rules):
    proteins = read(data / "proteins/ecoli.dat.gz")
    hit, in_tcdb = rule_hits(proteins, rules, data / "vocab")["hit"], proteins["tcdb"].list.len() > 0
    assert hit.filter(in_tcdb).mean() > 0.7  # the paper's recalls are 0.735 and 0.715
    assert in_tcdb.filter(hit).mean() > 0.7
