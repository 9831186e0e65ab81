import tarfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from biocurate.errors import DataError
from biocurate.formats.id_lists import read_ids
from biocurate.formats.reading import read
from tests.papers import samples


@pytest.mark.parametrize("name", samples.PAPERS)
def test_every_format_gives_the_same_papers(saved, name):
    article, book = read(saved(samples.PAPERS[name])).to_dicts()
    assert (book["id"], book["title"], book["year"], book["abstract"]) == (
        "90000002",
        "Invented Porins",
        1999,
        "",
    )
    expected = {
        "id": "90000001",
        "title": "An invented Ca2+ pump",
        "abstract": "AIM: Invented: pmpA moves <5 ions. RESULT: It does.",
        "journal": "Invented Letters",
        "year": 2013,
        "doi": "10.5555/Pump",
        "pmcid": "PMC900",
        "authors": ["Müller AB", "Pump Group"],
    }
    if name in ("xml", "medline", "europepmc"):
        expected |= {
            "mesh": ["Biological Transport, Active"],
            "chemicals": ["Calcium (ion)"],
            "publication_types": ["Journal Article"],
            "retracted": True,
        }
    assert {key: article[key] for key in expected} == expected


@pytest.mark.parametrize("name", ["medline", "ris", "csv", "jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(saved, name, encoding, newline):
    text = samples.PAPERS[name]
    assert_frame_equal(read(saved(text)), read(saved(text.replace("\n", newline).encode(encoding))))


@pytest.mark.parametrize("name", ["xml", "medline", "ris", "jsonl"])
@pytest.mark.parametrize("size", [1, 97, 700])
def test_files_joined_end_to_end_read_alike_in_any_blocks(saved, block_size, name, size):
    once = read(saved(samples.PAPERS[name]))
    block_size(size)
    assert_frame_equal(read(saved(samples.PAPERS[name] * 3)), pl.concat([once] * 3))


@pytest.mark.parametrize(
    ("fields", "pmid"),
    [
        ("AN  - 123456\nDB  - PubMed", "123456"),
        ("C5  - 123456\nDB  - Embase\nDB  - Medline\nAN  - 777777", "123456"),
        ("ID  - 123456\nDB  - Ovid MEDLINE(R)", "123456"),
        ("UR  - https://x.invalid/1; https://pubmed.ncbi.nlm.nih.gov/123456/", "123456"),
        ("N1  - PMID: 123456", "123456"),
        ("AN  - 123456\nDB  - ProQuest Central", ""),
        ("AN  - WOS:000444\nID  - 123456", ""),
        ("C2  - 123456\nDP  - NLM", ""),
    ],
)
def test_ris_takes_a_pmid_only_from_where_its_exporter_keeps_one(saved, fields, pmid):
    assert read(saved(f"TY  - JOUR\nTI  - Invented\n{fields}\nER  - \n"))["pmid"].item() == pmid


def test_ris_keywords_and_verdicts(saved):
    text = samples.RIS.replace("DB  - Scopus", "N1  - <p>ASReview_irrelevant</p>")
    assert read(saved(text)).select("keywords", "label").rows() == [(["ions", "pumps"], ""), ([], "0")]


def test_web_of_science_text(saved):
    text = (
        "FN Invented\nVR 1.0\nPT J\nAU Roe, A\n   Doe, B\nTI Two\n   lines\nDE a; b\n   c\nPM 12\nER\n\nEF\n"
    )
    assert read(saved(text)).select("id", "title", "authors", "keywords").row(0) == (
        "12",
        "Two lines",
        ["Roe, A", "Doe, B"],
        ["a", "b c"],
    )


def test_pubmed_central_puts_its_id_first(saved, block_size):
    block_size(10, head=60)
    text = "".join(f"PMC - PMC{n}\nPMID- {n}0\nTI  - Invented\n\n" for n in range(1, 5))
    assert read(saved(text)).select("pmcid", "id").rows() == [(f"PMC{n}", f"{n}0") for n in range(1, 5)]


def test_europe_pmc_numbers_of_other_sources_are_not_pmids(saved):
    results = '{"id": "PPR1", "source": "PPR", "title": "A"}, {"id": "123", "source": "ETH", "title": "B"}'
    papers = read(saved(f'{{"resultList": {{"result": [{results}]}}}}'))
    assert papers.select("id", "pmid").rows() == [("PPR1", ""), ("ETH:123", "")]


def test_a_search_reply_is_an_id_list(saved):
    reply = saved("<eSearchResult><Count>2</Count><IdList><Id>7</Id><Id>8</Id></IdList></eSearchResult>")
    assert read_ids(reply)["id"].to_list() == ["7", "8"]
    with pytest.raises(DataError, match="fetch pubmed"):
        read(reply)


def test_medline_samples_agree_with_biopython(data):
    from Bio import Medline

    for path in (data / "literature/samples/medline").iterdir():
        with path.open(encoding="utf-8-sig") as file:
            theirs = list(Medline.parse(file))
        for ours, record in zip(read(path).to_dicts(), theirs, strict=True):
            assert ours["id"] == record["PMID"]
            assert ours["title"].split() == record["TI"].split()
            assert ours["abstract"].split() == record.get("AB", "").split()
            assert set(ours["authors"]) == {*record.get("AU", []), *record.get("CN", [])}
            assert ours["mesh"] == [term.split("/")[0].strip("*") for term in record.get("MH", [])]


def test_ris_samples_agree_with_rispy(data):
    import rispy

    for path in (data / "literature/samples/ris").iterdir():
        parser = rispy.WokParser if "example_wos" in path.name else rispy.RisParser
        theirs = rispy.loads(path.read_text(encoding="utf-8-sig"), implementation=parser)
        for ours, record in zip(read(path).to_dicts(), theirs, strict=True):
            title = record.get("title") or record.get("primary_title") or record.get("document_title")
            assert not title or ours["title"].split() == title.split(), path.name
            abstract = record.get("abstract") or record.get("notes_abstract") or ""
            assert ours["abstract"].split()[: len(abstract.split())] == abstract.split(), path.name


def test_pubmed_samples_agree_with_biopython_and_a_plain_parse(data, tmp_path):
    from Bio import Entrez

    from tests.papers import plain_pubmed

    folder = data / "literature/samples/eutils"
    with tarfile.open(folder / "metapub_pmid_xml.tar.gz") as archive:
        files = [archive.extractfile(member).read() for member in archive if member.isfile()]
    files += [path.read_bytes() for path in [*folder.glob("*pubmed*.xml"), *folder.glob("*book*")]]
    joined = tmp_path / "all.xml"
    joined.write_bytes(b"\n".join(files))
    expected = [row for file in files for row in plain_pubmed.parse(file)]
    assert len(expected) > 170
    assert read(joined, columns=plain_pubmed.COLUMNS).to_dicts() == expected
    for name in ("biopython_pubmed1.xml", "biopython_pubmed2.xml", "biopython_pubmed4.xml"):
        with (folder / name).open("rb") as file:
            citations = [each["MedlineCitation"] for each in Entrez.read(file)["PubmedArticle"]]
        assert read(folder / name).select("id", "mesh").rows() == [
            (each["PMID"], [term["DescriptorName"] for term in each.get("MeshHeadingList", [])])
            for each in citations
        ]


def test_europe_pmc_samples_agree_as_json_and_xml(data):
    folder = data / "literature/samples/europepmc"
    assert_frame_equal(read(folder / "search_cancer.json"), read(folder / "search_cancer.xml"))
    core = read(folder / "search_cancer_core.json")
    assert core["id"].to_list() == read_ids(folder / "search_cancer_idlist.json")["id"].to_list()
    assert not core["abstract"].str.contains("</").any()
    assert read(folder / "search_no_results.json").is_empty()


def test_csv_samples_are_read_whole(data):
    import csv

    for path in (data / "literature/samples/csv").iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = max(",;\t", key=file.readline().count)
            rows = [row for row in csv.reader(file, delimiter=delimiter) if any(row)]
        assert read(path).height == len(rows), path.name
