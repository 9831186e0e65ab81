import gzip
import pickle

import pytest

from biocurate.errors import DataError
from biocurate.vocab.store import Vocabularies, cache_dir
from tests.vocab.examples import GO, KEYWORDS, vocab  # noqa: F401

# ruff: noqa: F811


def test_go_follows_is_a_and_part_of_only(vocab):
    go = Vocabularies(vocab).go
    assert go.release == "2020-01-01"
    assert go.ancestors("GO:0006903") == ("GO:0006810", "GO:0008150")
    assert go.ancestors("GO:0051049") == ()
    below = {"GO:0006811", "GO:0006903", "GO:0015457", "GO:0099131", "GO:0006812"}  # with former ids
    assert go.below(["GO:0006810"]) == dict.fromkeys(below, ("GO:0006810",))


def test_go_terms_are_found_by_name_former_id_and_replacement(vocab):
    go = Vocabularies(vocab).go
    assert {go.resolve(each) for each in ("Ion Transport", "go:0099131", "GO:0006812")} == {"GO:0006811"}
    with pytest.raises(DataError, match="obsolete"):
        go.resolve("GO:0006813")
    with pytest.raises(DataError, match="did you mean 'transport'"):
        go.resolve("transprot")


def test_keywords_have_ancestors_accessions_and_former_names(vocab):
    keywords = Vocabularies(vocab).keywords
    assert keywords.ancestors("Ion channel") == ("Ion transport", "Transport")
    assert keywords.resolve("KW-0407") == keywords.resolve("ionic channel") == "Ion channel"


def test_the_keyword_map_is_the_lists_own_unless_it_has_none(vocab):
    line = "UniProtKB-KW:KW-0813 Stale name > GO:transport ; GO:0006810"
    (vocab / "uniprotkb_kw2go").write_text(f"!version date: 2012/09/15 08:45\n{line}\n", encoding="utf-8")
    assert Vocabularies(vocab).keyword_map == ("keywlist 2020_01", [("Ion transport", "GO:0006811")])
    (vocab / "keywlist.txt").write_text(KEYWORDS.replace("GO   GO:", "WW   "), encoding="utf-8")
    assert Vocabularies(vocab).keyword_map == ("uniprotkb_kw2go 2012/09/15", [("Transport", "GO:0006810")])


def test_a_fetched_interpro_list_updates_the_shipped_one(tmp_path):
    entries = "ENTRY_AC\tENTRY_TYPE\tENTRY_NAME\nIPR000001\tDomain\tRenamed\nIPR900002\tDomain\tNew\n"
    (tmp_path / "entry.list").write_text(entries, encoding="utf-8")
    (tmp_path / "ParentChildTreeFile.txt").write_text("IPR000001::a::\n--IPR900002::b::\n", encoding="utf-8")
    shipped, updated = Vocabularies().interpro, Vocabularies(tmp_path).interpro
    assert shipped.row(0) == ("IPR000001", "Domain", "Kringle", None)
    assert (updated["name"][0], updated.row(-1)) == ("Renamed", ("IPR900002", "Domain", "New", "IPR000001"))
    assert updated.height == shipped.height + 1


def test_the_option_comes_before_the_environment_and_the_cache(vocab, tmp_path, monkeypatch):
    (cache_dir() / "go-basic_2019-01-01.obo.gz").write_bytes(
        gzip.compress(GO.replace("2020", "2019").encode())
    )
    (cache_dir() / "go-basic_2018-01-01.obo").write_text("an older release", encoding="utf-8")
    assert Vocabularies().go.release == "2019-01-01"
    monkeypatch.setenv("BIOCURATE_VOCAB", str(vocab))
    assert pickle.loads(pickle.dumps(Vocabularies())).go.release == "2020-01-01"
    assert Vocabularies(tmp_path).go.release == "2019-01-01"


def test_a_missing_vocabulary_names_its_fetch(tmp_path):
    with pytest.raises(DataError, match="biocurate fetch keywords"):
        _ = Vocabularies().keywords
    with pytest.raises(DataError, match="no such folder"):
        Vocabularies(tmp_path / "absent")


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("go-basic.obo", "<html>Service unavailable</html>", "go"),
        ("go-basic.obo", GO.replace("id: GO:0008150", "id: GO:0000001"), "go"),
        ("keywlist.txt", KEYWORDS.removesuffix("//\n"), "keywords"),
    ],
)
def test_a_damaged_vocabulary_is_refused_by_name(vocab, file, text, name):
    (vocab / file).write_text(text, encoding="utf-8")
    with pytest.raises(DataError, match=file):
        getattr(Vocabularies(vocab), name)


def test_the_real_vocabularies_are_read_whole(data):
    real = Vocabularies(data / "vocab")
    assert "GO:0005215" in real.go.ancestors("GO:0005216")
    assert len(real.keywords.terms) == 1191
    assert sum(not term.go for term in real.keywords.terms.values()) == 396
    assert {"L-tryptophan from chorismate: step 1/5", "L-tryptophan biosynthesis"} < set(real.pathways)
