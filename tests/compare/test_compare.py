import json
from collections import Counter

import polars as pl
import pytest

from biocurate.annotation.comparison import relation
from biocurate.api.annotate import annotate
from biocurate.api.compare import compare_rules
from biocurate.errors import DataError
from biocurate.formats.reading import read

STEP, OTHER_STEP = "A; B; C from D: step 1/2", "A; B; C from D: step 2/2"
RULES = f"""biocurate rules 1
domains Bacteria
rule step
  if signature: IPR000001 then pathway: {STEP}
rule general
  if signature: IPR000003 then pathway: A; B
"""


def comment(text, *systems):
    return f"PATHWAY: {text}. {{{', '.join(f'ECO:0000256|{system}:X1' for system in systems)}}}."


ENTRIES = [
    ("new", "unreviewed", 562, "IPR000001;", "", "Reference proteome"),
    ("same", "unreviewed", 562, "IPR000001;", comment(STEP, "HAMAP-Rule", "ARBA"), "Reference proteome"),
    ("specific", "unreviewed", 562, "IPR000001;", comment("A; B", "RuleBase"), ""),
    ("general", "unreviewed", 562, "IPR000003;", comment(STEP, "SAAS"), ""),
    ("mixed", "unreviewed", 562, "IPR000001;", f"{comment(STEP, 'ARBA')}; {comment('E; F', 'PIRNR')}", ""),
    ("conflict", "unreviewed", 562, "IPR000001;", comment(OTHER_STEP, "HAMAP-Rule"), ""),
    ("missed", "unreviewed", 562, "", "PATHWAY: E; F.", ""),
    ("neither", "unreviewed", 562, "IPR000006;", "", ""),
    ("curated", "reviewed", 562, "IPR000001;", "PATHWAY: E; F.", ""),
    ("human", "unreviewed", 9606, "IPR000001;", "", ""),
]


def write(path, entries):
    header = ("Entry", "Reviewed", "Organism (ID)", "InterPro", "Pathway", "Keywords")
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [header, *entries]), encoding="utf-8")
    return path


@pytest.fixture
def model(tmp_path):
    (tmp_path / "m.rules").write_text(RULES, encoding="utf-8")
    return tmp_path / "m.rules"


@pytest.fixture
def entries(tmp_path):
    return write(tmp_path / "entries.tsv", ENTRIES)


def test_the_counts_of_the_papers_tables_and_figures(entries, model, caplog):
    result = compare_rules(entries, model=model)
    assert result.status.select("entries_of", "entries", "with_pathway", "with_interpro").rows() == [
        ("Swiss-Prot", 1, 1, 1),
        ("TrEMBL", 8, 6, 7),
        ("TrEMBL reference proteomes", 2, 1, 2),
    ]
    assert result.coverage == {
        "entries": 8,
        "newly_covered": 1,
        "already_covered": 5,
        "missed": 1,
        "covered": 6,
    }
    assert list(result.calls.values()) == [6, 1, 2, 1, 1, 1]
    assert result.systems.rows() == [
        ("HAMAP-Rule", 2, 2, 0, 1, 0, 0, 1),
        ("RuleBase", 1, 1, 0, 0, 1, 0, 0),
        ("SAAS", 1, 1, 0, 0, 0, 1, 0),
        ("PIRNR", 1, 1, 0, 0, 0, 0, 1),
        ("ARBA", 2, 2, 0, 2, 0, 0, 0),
        ("untagged", 1, 0, 1, 0, 0, 0, 0),
    ]
    assert result.conflicts.select("protein", "annotation", "existing", "systems", "conflict").rows() == [
        ("conflict", STEP, OTHER_STEP, "HAMAP-Rule", "other step")
    ]
    assert "skipped 1 " in caplog.text


def test_a_prefix_that_ends_inside_a_level_is_no_parent():
    assert relation("A; B", "A; B via C") == relation("A; B", "A; B [regulation]") == "different"
    assert relation("Carbohydrate Metabolism", "Carbohydrate metabolism") == "identical"


def test_reference_proteomes_or_reviewed_entries_alone(entries, model):
    assert compare_rules(entries, model=model, reference_proteomes=True).coverage["entries"] == 2
    curated = compare_rules(entries, model=model, reviewed=True)
    assert curated.conflicts.select("protein", "systems").rows() == [("curated", "curators")]


def test_the_result_does_not_depend_on_how_the_input_is_cut(entries, model, tmp_path):
    parts = [write(tmp_path / f"{entry[0]}.tsv", [entry]) for entry in ENTRIES]
    whole, cut = (compare_rules(inputs, model=model).to_dict() for inputs in (entries, parts))
    assert cut["conflicts"][0].pop("source") != whole["conflicts"][0].pop("source")
    assert cut == whole


def test_the_command_gives_text_json_and_a_table_of_conflicts(cli, entries, model, tmp_path):
    words = ("rules", "compare", entries, "--model", model)
    assert f"  call   {STEP}\n         from step: IPR000001\n  entry  {OTHER_STEP}" in cli(*words).out
    assert json.loads(cli(*words, "--json").out)["coverage"]["missed"] == 1
    assert cli(*words, "-o", "-").table["protein"].to_list() == ["conflict"]
    assert "Conflicts: 1" in cli(*words, "-o", tmp_path / "c.csv", "--report", tmp_path / "r.html").out
    assert pl.read_csv(tmp_path / "c.csv")["existing"].to_list() == [OTHER_STEP]
    assert "HAMAP-Rule" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_input_with_nothing_to_compare_is_refused(cli, model, tmp_path):
    entries = write(tmp_path / "entries.tsv", ENTRIES[2:])
    run = cli("rules", "compare", entries, "--model", model, "--reference-proteomes")
    assert (run.code, run.out) == (1, "")
    assert "no entries with the keyword 'Reference proteome'" in run.err


@pytest.mark.parametrize("file", ["shigella_2015.xml.gz", "methanobacterium_trembl.tsv.gz"])
def test_real_counts_equal_a_plain_count(data, file):
    proteins = read(data / "proteins" / file).filter(~pl.col("reviewed"))
    existing = dict(proteins.select("id", "pathways").rows())
    expected = Counter()
    for protein, call in annotate(proteins).select("protein", "annotation").rows():
        found = {relation(call, each) for each in existing[protein]}
        expected[
            next(
                (r for r in ("identical", "more_specific", "more_general", "different") if r in found), "new"
            )
        ] += 1
    result = compare_rules(data / "proteins" / file)
    assert Counter(result.calls) == expected + Counter(total=expected.total())
    assert result.conflicts.height == expected["different"] < 0.1 * expected["identical"]


def test_a_scan_has_no_pathways_to_compare():
    scan = pl.DataFrame({"id": ["p1"], "interpro": [["IPR000652"]], "origin": ["interproscan"]})
    with pytest.raises(DataError, match="give UniProtKB entries"):
        compare_rules(scan)
