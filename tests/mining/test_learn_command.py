import subprocess
import sys

import pytest

from biocurate.api.models import load_model
from tests.mining.entries import GLYCOLYSIS, STEP_1, A, B, family, table

ENTRIES = table(family([A], [STEP_1], ec=["4.1.3.27"]), family([B], [GLYCOLYSIS]))


@pytest.fixture
def entries(tmp_path):
    ENTRIES.write_parquet(tmp_path / "entries.parquet")
    return tmp_path / "entries.parquet"


def test_a_model_is_reproducible_and_says_what_it_was_learned_from(cli, entries, tmp_path):
    first, second = tmp_path / "first.json.gz", tmp_path / "second.json.gz"
    for model in (first, second):
        assert (
            cli("rules", "learn", entries, "--target", "pathway,ec", "--min-score", 0.6, "-o", model).code
            == 0
        )
    assert first.read_bytes() == second.read_bytes()
    model = load_model(first)
    assert {rule.annotations[0].kind for rule in model.rules} == {"pathway", "ec"}
    assert (model.domains, model.seen_signatures, model.min_score) == (("2",), (A, B), 0.6)
    assert model.about["training"]["inputs"] == ["entries.parquet"]
    assert model.about["coverage"][STEP_1] == [6, 6, 6]
    assert "UniProt" in model.about["credit"]


@pytest.mark.parametrize(
    ("rows", "words", "code", "cause"),
    [
        (table(family([A], [STEP_1], reviewed=False)), [], 1, "--unreviewed"),
        (table(family([A], [STEP_1], reviewed=None, origin="interproscan")), [], 1, "reviewed"),
        (table(family([], [STEP_1])), [], 1, "InterPro"),
        (table(family([A])), [], 1, "pathway"),
        (table(family([A], go=["GO:0006810"])), ["--target", "go"], 1, "biocurate fetch go"),
        (ENTRIES, ["--target", "colour"], 2, "pathway, ec"),
        (ENTRIES, ["--method", "magic"], 2, "default, arba"),
        (ENTRIES, ["--method", "default,arba"], 2, "one method"),
        (ENTRIES, ["--evidence", "good"], 2, "ECO:0000269"),
    ],
)
def test_what_cannot_be_learned_from_gets_one_line_and_no_model(cli, tmp_path, rows, words, code, cause):
    rows.write_parquet(tmp_path / "entries.parquet")
    result = cli("rules", "learn", tmp_path / "entries.parquet", *words, "-o", tmp_path / "model.json")
    assert (result.code, len(result.err.splitlines())) == (code, 1)
    assert cause in result.err
    assert not (tmp_path / "model.json").exists()


def test_the_papers_method_imports_no_heavy_library(entries):
    script = (
        "import sys, biocurate; biocurate.learn_rules(sys.argv[1], method='arba', min_support=2);"
        "sys.exit(bool({'scipy', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, entries], check=False).returncode == 0
