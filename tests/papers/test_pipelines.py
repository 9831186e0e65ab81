"""What a pipeline relies on: the right value or a refusal, and output that is what its name says."""

import json

import pytest

from biocurate.errors import DataError
from biocurate.formats.id_lists import read_ids
from biocurate.formats.reading import read
from tests.papers import samples

MEDLINE = "PMID- 12\nTI  - Invented\n\n"
PAGE = "<!DOCTYPE html>\n<html><body>Bad gateway</body></html>\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MEDLINE + PAGE, "line 4: the server failed"),
        (MEDLINE + '{"error":"API rate limit exceeded"}', "line 4: the server failed"),
        ("pmid,title\n12,Invented\n" + PAGE, "line 3: the server failed"),
        (MEDLINE + "TI  - Another\n", "line 4: this title's record has no PMID"),
        ("TY  - JOUR\nTI  - One\nER  -\nTI  - Two\nER  -\n", "line 4: this record has no TY"),
        ("pmid,title,Title\n12,One,Two\n", "line 2: two columns are named 'Title'"),
        ('{"id":1,"title":"One"},{"id":2,"title":"Two"}\n', "line 1: not valid JSON"),
        ('{"id":1,"title":{"text":"One"}}\n', "holds an object"),
    ],
)
def test_what_would_be_misread_is_refused(saved, content, cause):
    with pytest.raises(DataError, match=cause):
        read(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "<PubmedArticleSet><PubmedArticle><PMID>12</PMID>"
        "<PublicationType>Retracted Publication</PublicationType></PubmedArticle></PubmedArticleSet>",
        "pmid,title,publication_types\n12,Invented,Letter; Retracted Publication\n",
        '{"id":12,"title":"Invented","publication_types":["retracted publication"]}\n',
    ],
)
def test_the_publication_type_alone_marks_a_retraction(saved, content):
    assert read(saved(content), columns=["retracted"]).item() is True


def test_a_journal_and_authors_may_be_objects_with_names(saved):
    line = '{"id":1,"title":"Invented","journal":{"name":"J","pages":"1"},"authors":[{"name":"Ng A"}]}\n'
    assert read(saved(line), columns=["journal", "authors"]).row(0) == ("J", ["Ng A"])


def test_text_taken_for_windows_1252_is_shown(saved, caplog):
    assert read(saved("pmid,title\n12,Größe\n".encode("cp1252")))["title"].item() == "Größe"
    assert "read as Windows-1252, as in 'Größe'" in caplog.text


def test_json_output_is_one_array_that_reads_back(cli, saved, tmp_path, block_size):
    given, output = saved(samples.PUBMED_XML), tmp_path / "papers.json"
    expected = read(given)
    block_size(500)
    assert cli("convert", given, "-o", output).code == 0
    assert json.loads(output.read_bytes()) == expected.to_dicts()
    block_size(2**20, 2**18)
    assert read(output).equals(expected)


def test_json_output_of_no_records_is_an_empty_array(cli, saved, tmp_path):
    assert cli("convert", saved("pmid,title\n"), "-o", tmp_path / "none.json").code == 0
    assert json.loads((tmp_path / "none.json").read_bytes()) == []


def test_an_extension_of_another_format_is_refused(cli, saved, tmp_path):
    outcome = cli("convert", saved(MEDLINE), "-o", tmp_path / "papers.ris")
    assert (outcome.code, (tmp_path / "papers.ris").exists()) == (2, False)
    assert "cannot write a .ris table" in outcome.err


@pytest.mark.parametrize("separator", ["\n", " ", "\t"])
def test_a_long_list_of_bare_pmids_is_read(saved, separator):
    pmids = [str(90_000_000 + number) for number in range(2000)]
    assert read_ids(saved(separator.join(pmids)))["id"].to_list() == pmids
