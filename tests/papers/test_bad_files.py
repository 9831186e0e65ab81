import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biocurate.errors import DataError
from biocurate.formats import blocks
from biocurate.formats.id_lists import parse_ids, read_records_or_ids
from biocurate.formats.reading import read
from biocurate.formats.writing import write_table
from tests.papers import samples

XML = samples.PUBMED_XML.encode()


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("papers.ris", samples.RIS)
    return data.getvalue()


BAD = {
    "empty": (" \n", "is empty"),
    "page": ("\n<!DOCTYPE html><title>502</title>", "web page"),
    "binary": (bytes(range(256)), "binary"),
    "prose": ("Dear colleague,\nhere are the papers.\n", "not a format"),
    "zip": (zipped(), "zip archive"),
    "cut workbook": (zipped()[:40], "not a readable workbook"),
    "cut gzip": (gzip.compress(XML)[:-20], "cut short"),
    "damaged gzip": (gzip.compress(XML)[:-8] + bytes(8), "damaged"),
    "cut bzip2": (bz2.compress(XML)[:-20], "cut short"),
    "damaged xz": (lzma.compress(XML)[:60] + bytes(900), "damaged"),
    "damaged zstd": (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "damaged"),
    "gzip twice": (gzip.compress(gzip.compress(XML)), "compressed twice"),
    "cut parquet": (b"PAR1\x15\x00\x15", "Parquet"),
    "cut xml": (XML[:-30], "cut short"),
    "cut ris": (samples.RIS[:-8], "line 22: the last record has no ER"),
    "cut medline": (samples.MEDLINE[:-24], "middle of a record"),
    "cut json": (samples.JSONL[:-9], "line 3: not valid JSON"),
    "cut csv": ('id,title\n1,a\n2,"An inv', "line 3: the file ends in the middle"),
    "cut tsv": ("id\ttitle\tyear\n1\ta\t2001\n2\tAn inv", "line 3: the file ends in the middle"),
    "unquoted comma": ("id,title\n1,a\n2,b, c\n", "line 3: 3 cells under a header of 2"),
    "svmlight": ("1 1:1\n1 2:\n", "line 2: expected a label"),
    "no id": ("id,interpro\nP1,IPR1\n,IPR2\n", "line 3: a row has nothing under 'id'"),
    "flag": ("id,name,reviewed\nP1,a,maybe\n", "line 2: 'maybe' under 'reviewed'"),
    "json under a comment": ('// mine\n{"a":[1,"title","abstract"]}\n', "starts with '// mine'"),
    "other json": ('{"a": 1}', "has the columns 'a'"),
    "deep json": ('{"title": ' + "[" * 10**5, "not valid JSON"),
    "deep line": ('{"title": "a"}\n{"title": ' + "[" * 10**5 + "]" * 10**5 + "}\n", "line 2: not valid JSON"),
    "json line": ('{"title": "a"}\n\n{"title": a}\n{"title": "b"}\n', "line 3: not valid JSON"),
    "json number": ('{"title": "a"}\n5\n', "line 2: expected an object"),
    "two a line": ('{"title": "a"}\n{"title": "b"}{"title": "c"}\n', "line 2: not valid JSON"),
    "other xml": ("<UniRef></UniRef>", "UniRef"),
    "entities": (b'<!DOCTYPE a [<!ENTITY e "x">]><PubmedArticleSet>&e;</PubmedArticleSet>', "entities"),
    "eutils error": ("<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>", "Backend failed"),
    "rate limit": ('{"error":"API rate limit exceeded","count":"4"}', "rate limit"),
    "europe pmc error": ('{"errCode": 404, "errMsg": "No search criteria"}', "No search criteria"),
    "pmids": ("111111\n222222\n", "biocurate fetch pubmed"),
    "accessions": ("Accession\nP0A877\n", "biocurate fetch uniprot"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_one_line_and_no_output(cli, saved, tmp_path, name):
    content, cause = BAD[name]
    path = saved(content)
    outcome = cli("convert", path, "-o", tmp_path / "out.parquet")
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert str(path) in outcome.err
    assert cause in outcome.err
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_and_mixed_inputs_are_refused(cli, saved, tmp_path):
    assert "is a folder" in cli("convert", tmp_path).err
    assert "holds proteins, but papers" in cli("convert", saved(XML), saved("id,ec\na,1.1.1.1\n", "b")).err


def test_a_record_past_the_limit_is_refused(saved, block_size, monkeypatch):
    block_size(100)
    monkeypatch.setattr(blocks, "MAX_RECORD_BYTES", 2**20)
    with pytest.raises(DataError, match="over the limit of 1 MB"):
        read(saved(gzip.compress(b"TY  - JOUR\nAB  - " + b"x" * 2**23)))


def test_compression_is_told_by_content_not_by_name(saved):
    assert (
        read(saved(XML, "plain.xml.gz")).height == read(saved(gzip.compress(XML), "packed.xml")).height == 2
    )


def test_formats_flow_through_pipes():
    data = gzip.compress(XML)
    for format in ("parquet", "xlsx", "tsv"):
        command = [sys.executable, "-m", "biocurate", "convert", "-", "--format", format]
        data = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    assert [line.split(b"\t")[0] for line in data.splitlines()] == [b"id", b"90000001", b"90000002"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("format", ["tsv", "jsonl", "parquet", "xlsx"])
def test_a_full_disk_is_one_line(cli, large_table, format):
    outcome = cli("convert", large_table, "-o", "/dev/full", "--format", format)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert "No space left" in outcome.err


@pytest.fixture
def large_table(saved):
    """More than any buffer holds, even compressed."""
    return saved("title\n" + "".join(f"Invented {number}\n" for number in range(3000)))


SEEDS = {
    **{name: text.encode() for name, text in samples.PAPERS.items()},
    "svmlight": b"+1 1:2 3:4 # a\n-1 2:1\n",
    "ids": b"PMID: 123456\n10.5555/a\nP0A877\t2.A.1.1.1\n",
    "proteins": b'{"id": "a", "ec": ["1"], "reviewed": true, "evidence": [{"kind": "ec", "code": "c"}]}\n',
    "esearch": b"<eSearchResult><Count>1</Count><IdList><Id>7</Id></IdList></eSearchResult>",
}
JUNK = st.binary(max_size=3) | st.sampled_from(
    [*(bytes([byte]) for byte in b'"\n\r\t,;<>&[]{}#'), b"null", b"[[1]]", b"{}", b"\\ud800", b"9" * 30]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), JUNK), min_size=1, max_size=4)


def mutated(data, edits):
    for place, removed, added in edits:
        start = int(place * len(data))
        data = data[:start] + added + data[start + removed :]
    return data


@pytest.mark.parametrize("name", SEEDS)
@given(edits=EDITS)
def test_any_damage_gives_a_frame_or_a_data_error(saved, name, edits):
    with suppress(DataError):
        assert read_records_or_ids(saved(mutated(SEEDS[name], edits)))["id"].null_count() == 0


@pytest.mark.parametrize("format", ["parquet", "xlsx"])
@given(edits=EDITS)
def test_so_does_damage_to_a_binary_file(saved, format, edits):
    path = saved(samples.CSV)
    write_table(read(path), path, format)
    with suppress(DataError):
        assert read(saved(mutated(path.read_bytes(), edits))).height <= 2


@given(st.text(st.sampled_from(list('1P0A.,;:/ "\n\t>#pmid\0é'))))
def test_any_pasted_text_gives_ids_or_a_data_error(text):
    with suppress(DataError):
        assert (parse_ids(text)["id"] != "").all()
