import gzip
from dataclasses import replace

import orjson
import polars as pl
import pytest

from biocurate.api.annotate import annotate
from biocurate.api.explain import explain
from biocurate.api.models import load_model
from biocurate.errors import DataError
from biocurate.formats.model_json import write_model
from biocurate.rules import Annotation, Clause, Condition, Model, Rule

PATHWAY = "Amino-acid biosynthesis; L-tryptophan biosynthesis"
STEP_1, STEP_2 = (f"{PATHWAY}; L-tryptophan from chorismate: step {n}/5" for n in (1, 2))


def has(*signatures):
    return tuple(Condition("signature", (signature,)) for signature in signatures)


def rule(id, value, *clauses, kind="pathway"):
    return Rule(id, clauses, (Annotation(kind, value),))


MODEL = Model(
    rules=(
        rule(
            "R1",
            STEP_1,
            Clause(has("IPR000001"), 0.9, 4, 1.0, examples=("P00001",), shared=("IPR000009",)),
            Clause(has("IPR000002", "IPR000003"), 0.99, 7, 0.875, counter_examples=("P00002",)),
            Clause(has("IPR000004"), 0.3, 1),
        ),
        rule("R2", STEP_2, Clause((*has("IPR000005"), Condition("taxon", ("1224",))), 0.95, 3)),
        rule("R3", PATHWAY, Clause(has("IPR000002"), 0.97, 9)),
        rule("R4", "4.1.3.27", Clause(has("IPR000001"), 0.8, 4), kind="ec"),
        rule("R6", "A; B", Clause((*has("IPR000006"), Condition("taxon", ("1224",), negated=True)))),
    ),
    ec_rules=(rule("R5", STEP_1, Clause((Condition("ec", ("4.1.3.27",)),), 0.85, 5)),),
    domains=("2", "2157"),
    min_score=0.5,
    names={"IPR000001": "First family"},
    seen_signatures=tuple(f"IPR00000{n}" for n in range(1, 10)),
    about={"method": "written by hand"},
)


def proteins(**signatures):
    return pl.DataFrame({"id": list(signatures), "interpro": [each.split() for each in signatures.values()]})


def calls(frame, *columns, **options):
    return annotate(frame, model=MODEL, **options).select("protein", *columns).rows()


@pytest.fixture
def model(tmp_path):
    write_model(MODEL, tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.fixture
def genome(tmp_path):
    proteins(a="IPR000001", b="IPR000005").write_ndjson(tmp_path / "strain 1.jsonl")
    return tmp_path / "strain 1.jsonl"


def test_one_call_per_annotation_from_the_best_rule_and_never_beside_its_parent():
    found = calls(
        proteins(a="IPR000001 IPR000002 IPR000003", b="IPR000002"), "annotation", "matched", "partial"
    )
    assert found == [("a", STEP_1, "IPR000002 IPR000003", False), ("b", PATHWAY, "IPR000002", True)]


def test_a_step_below_the_threshold_leaves_its_pathway_called():
    frame = proteins(a="IPR000002 IPR000004")
    assert calls(frame, "annotation") == [("a", PATHWAY)]
    assert calls(frame, "annotation", min_score=0.2) == [("a", STEP_1)]


def test_a_lazy_frame_and_none_for_no_sheets_are_understood():
    assert calls(proteins(a="IPR000001").lazy(), samples=None) == [("a",)]


def test_ec_numbers_are_called_only_when_asked():
    assert calls(proteins(a="IPR000001"), "kind") == [("a", "pathway")]
    assert calls(proteins(a="IPR000001"), "kind", kinds=["ec", "pathway"]) == [("a", "pathway"), ("a", "ec")]
    assert len(calls(proteins(a="IPR000001"), kinds="EC, Pathway")) == 2
    with pytest.raises(DataError, match="no rules for 'go'; it has ec, pathway"):
        calls(proteins(a="IPR000001"), kinds="go")


def test_ec_rules_serve_only_proteins_without_signatures():
    frame = proteins(a="IPR000009", b="").with_columns(ec=["4.1.3.27"])
    assert calls(frame, "rule", "basis") == [("b", "R5", "ec")]


@pytest.mark.parametrize("taxon", [562, "1224", "Proteobacteria", "Pseudomonadota", "escherichia coli"])
def test_ids_and_old_and_new_names_give_the_same_calls(taxon):
    assert calls(proteins(a="IPR000005"), "matched", taxon=taxon) == [("a", "IPR000005 taxon:1224")]


@pytest.mark.parametrize(("taxon", "called"), [(None, 0), ("Bacteria", 0), (562, 0), (1423, 1), (2157, 1)])
def test_a_negated_taxon_needs_an_organism_known_to_be_outside_it(taxon, called):
    assert len(calls(proteins(a="IPR000006"), taxon=taxon)) == called


def test_a_proteins_own_organism_comes_before_the_option(caplog):
    frame = proteins(a="IPR000005", b="IPR000005").with_columns(taxon_id=pl.Series(["1423", None]))
    assert calls(frame, taxon=562) == [("b",)]
    assert "1 proteins name an organism outside the taxon" in caplog.text


@pytest.mark.parametrize("taxon", [2, 562, 83333])
def test_a_taxon_above_or_below_a_proteins_own_is_no_clash(taxon, caplog):
    calls(proteins(a="IPR000005").with_columns(taxon_id=pl.lit("562")), taxon=taxon)
    assert "outside" not in caplog.text


def test_a_repeated_file_or_protein_gives_its_calls_once(genome):
    assert calls([genome, str(genome)]) == [("a",)]
    assert calls(pl.concat([proteins(a="IPR000001")] * 2)) == [("a",)]


def test_frames_are_told_apart_and_a_sample_sheet_may_be_one():
    frame = proteins(a="IPR000005")
    sheet = pl.DataFrame({"Genome": ["table 1", "table 2"], "Taxon ID": [1423, 562]})
    assert calls([frame, frame], "source", samples=sheet) == [("a", "table 2")]


def test_a_misspelt_taxon_in_a_sheet_is_an_error_only_for_its_genome(genome):
    sheet = pl.DataFrame({"genome": ["strain 1", "strain 2"], "taxon": ["Salmonella", "Salmonela"]})
    assert calls(genome, samples=sheet) == [("a",), ("b",)]
    with pytest.raises(DataError, match=r"strain 2 in the sample sheet: .* did you mean 'Salmonella'"):
        calls(genome.rename(genome.with_stem("strain 2")), samples=sheet)


def test_a_refusal_names_what_the_rules_need():
    enzymes = proteins(a="").with_columns(ec=["4.1.3.27"])
    with pytest.raises(DataError, match="need an InterPro id, which no protein has"):
        calls(enzymes, kinds="ec")
    with pytest.raises(DataError, match="need a member database's signature"):
        annotate(proteins(a="IPR000001"), model=Model((rule("R", STEP_1, Clause(has("PF00001"))),)))


def test_eukaryotes_in_a_mixed_file_are_skipped_and_counted(caplog):
    frame = proteins(a="IPR000001", b="IPR000001").with_columns(taxon_id=pl.Series(["9606", "562"]))
    assert calls(frame) == [("b",)]
    assert "skipped 1 proteins" in caplog.text


def test_mostly_unknown_signatures_are_reported(caplog):
    calls(proteins(a="IPR000001 IPR777777 IPR888888"))
    assert "never seen 67%" in caplog.text


def test_without_a_taxon_the_other_rules_apply_and_the_rest_are_counted(cli, model, genome):
    outcome = cli("annotate", genome, "--model", model)
    assert outcome.table.select("protein", "source", "evidence_code").rows() == [
        ("a", "strain 1", "ECO:0000256")
    ]
    assert "2 rules that need one were skipped" in outcome.err


def test_a_sample_sheet_places_each_genome(cli, model, genome, tmp_path):
    (tmp_path / "samples.csv").write_text("genome,taxon\nstrain 1,Salmonella\n")
    outcome = cli("annotate", genome, "--model", model, "--samples", tmp_path / "samples.csv")
    assert outcome.table["protein"].to_list() == ["a", "b"]
    assert "strain 1 is placed in Salmonella" in outcome.err


@pytest.mark.parametrize(
    ("taxon", "said"),
    [("9606", "prokaryotes"), ("10239", "prokaryotes"), ("Proteobacterai", "Proteobacteria")],
)
def test_a_wrong_taxon_is_refused_in_one_line_with_no_output(cli, model, genome, tmp_path, taxon, said):
    outcome = cli("annotate", genome, "--model", model, "--taxon", taxon, "-o", tmp_path / "out.tsv")
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert said in outcome.err
    assert not (tmp_path / "out.tsv").exists()


def test_a_table_with_nothing_to_match_is_refused(cli, model, tmp_path):
    (tmp_path / "bare.tsv").write_text("Entry\tProtein names\nP00001\tAn enzyme\n")
    outcome = cli("annotate", tmp_path / "bare.tsv", "--model", model, "-o", tmp_path / "out.tsv")
    assert outcome.code == 1
    assert "InterPro" in outcome.err
    assert not (tmp_path / "out.tsv").exists()


def test_the_model_cannot_be_overwritten_by_the_calls(cli, model, genome):
    assert cli("annotate", genome, "--model", model, "-o", model).code == 1
    assert load_model(model) == MODEL


def test_a_model_is_the_same_after_saving_and_its_bytes_repeat(tmp_path):
    first, second = tmp_path / "one.json.gz", tmp_path / "two.json.gz"
    write_model(MODEL, first)
    write_model(MODEL, second)
    assert load_model(first) == MODEL
    assert first.read_bytes() == second.read_bytes()
    assert gzip.decompress(first.read_bytes()).startswith(b'{"format"')


@pytest.mark.parametrize(
    ("change", "said"),
    [({"version": 99}, "newer biocurate"), ({"rules": [{"id": "R"}]}, "damaged"), ({"names": []}, "damaged")],
)
def test_a_newer_or_damaged_model_is_refused(model, change, said):
    model.write_bytes(orjson.dumps(orjson.loads(model.read_bytes()) | change))
    with pytest.raises(DataError, match=said):
        load_model(model)


def test_a_model_in_format_1_opens_whole(request):
    assert load_model(request.config.rootpath / "tests/stored/model_v1.json") == MODEL


def test_explain_tells_fired_from_nearly_fired():
    frame = proteins(a="IPR000001 IPR000005", b="IPR000002 IPR000004", c="IPR000009")
    explanation = explain(frame, ["A", "b", "c"], model=MODEL, taxon=1423)
    assert explanation.table.filter(kind="pathway").select("protein", "status", "rule", "unmet").rows() == [
        ("a", "called", "R1", None),
        ("a", "near", "R2", "taxon:1224"),
        ("b", "called", "R3", None),
        ("b", "low_score", "R1", None),
        ("b", "near", "R1", "IPR000003"),
    ]
    for said in ("First family", "learned from: P00001", "counter-examples: P00002", "also have: IPR000009"):
        assert said in str(explanation)
    assert str(explanation).endswith("no rule rests on what this protein has.")


def test_explain_names_a_protein_that_is_not_there(cli, model, genome):
    outcome = cli("explain", genome, "a", "zz", "--model", model)
    assert (outcome.code, outcome.out) == (1, "")
    assert "zz: no such protein" in outcome.err


def test_a_vetoed_call_is_withheld_from_its_protein_alone_and_explained(tmp_path):
    file = tmp_path / "vetoed.json"
    write_model(replace(MODEL, vetoed={"a": (STEP_1,)}), file)
    frame = proteins(a="IPR000002 IPR000003", b="IPR000002 IPR000003")
    assert annotate(frame, model=file).select("protein", "annotation").rows() == [
        ("a", PATHWAY),
        ("b", STEP_1),
    ]
    assert explain(frame, "a", model=file).table["status"].to_list() == ["called", "vetoed"]


def test_explain_lists_member_signatures_beside_entries():
    frame = proteins(a="IPR000001").with_columns(signatures=["MF_00001"])
    assert "Signatures: IPR000001 MF_00001" in str(explain(frame, "a", model=MODEL))


def test_explain_needs_a_name(cli, model, genome):
    assert cli("explain", genome, "", "--model", model).code == 2


def test_the_starter_model_annotates_a_real_genome(cli, data):
    found = cli("annotate", data / "interproscan/C_luteolum_DSM_273.tsv.gz", "--taxon", 319225).table
    assert found["protein"].n_unique() >= 150
    assert found["annotation"].str.contains("L-tryptophan biosynthesis").any()
    assert found.select("protein", "annotation").is_unique().all()
