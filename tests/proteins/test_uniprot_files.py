"""UniProtKB's older layouts, files as people save them, and downloads that went wrong."""

import csv
import io
import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from biocurate.errors import DataError
from biocurate.formats.reading import read
from tests.proteins import invented, invented_xml
from tests.proteins.invented import Entry
from tests.proteins.reading import read_bytes, rows

ENTRIES = [Entry(), Entry(id="P00002", function=["Makes café, or C"])]
FLAT, XML, JSON, TSV = (
    write(ENTRIES) for write in (invented.flat, invented_xml.xml, invented.json_page, invented.tsv)
)
SENTENCE = "Error encountered when streaming data. Please try again later."
SECOND_ENTRY = XML.rindex("<entry")
LAUGHS = '<!DOCTYPE uniprot [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'

BROKEN = {
    "flat file without its last //": (FLAT.removesuffix("//\n"), "last entry is cut short"),
    "flat file cut in its first line": (FLAT + "ID   IN", "last entry is cut short"),
    "flat file cut, then joined to another": (FLAT[:900] + FLAT, "cut short"),
    "flat file without a //": (FLAT.replace("//\n", "", 1), "line 1: the entry that starts here"),
    "flat file without AC": (FLAT.replace("AC   P00002;\n", ""), "has no AC line"),
    "flat file with an empty AC": (FLAT.replace("AC   P00002;", "AC   "), "accession"),
    "flat file with the server's error": (f"{FLAT}\n\n{SENTENCE}\n", "server failed"),
    "flat file with text after it": (FLAT + "<html>", "expected an ID line, found '<html>'"),
    "flat file in Latin-1": (FLAT.encode("latin-1"), "not UTF-8"),
    "flat file with a foreign line": (FLAT.replace("\nOX ", "\n<p>502\nOX ", 1), "found '<p>502'"),
    "XML without its end": (XML[:SECOND_ENTRY], "</uniprot> is missing"),
    "XML cut in an entry": (XML[: SECOND_ENTRY + 500], "has no end tag"),
    "XML cut between entries, then joined to another": (XML[:SECOND_ENTRY] + XML, "</uniprot> is missing"),
    "XML cut in an entry, then joined to another": (XML[:900] + XML, "damaged XML"),
    "XML that lost a tag": (XML.replace("</protein>", "", 1), "damaged XML"),
    "XML that lost an entry's start": (XML[:SECOND_ENTRY] + XML[SECOND_ENTRY + 9 :], "outside any record"),
    "XML with the server's error": (XML.replace("<copy", f"<error>{SENTENCE}</error><copy"), "server failed"),
    "XML with text after it": (XML + SENTENCE, "outside any record"),
    "XML with a misspelt end tag": (XML.replace("</fullName>", "</fulName>", 1), "mismatched tag"),
    "XML with a bare attribute": (XML.replace('"InterPro"', "InterPro", 1), "damaged XML"),
    "XML nested without end": (XML.replace("Makes", "<a>" * 9999 + "</a>" * 9999), "limit of 255 levels"),
    "XML with an unknown record": (XML.replace("<copy", "<Entry></Entry><copy"), "found '<Entry>'"),
    "XML cut in a start tag": (XML[: SECOND_ENTRY + 12] + "</uniprot>", "outside any record"),
    "XML with an unknown entity": (XML.replace("Makes", "&nbsp;"), "undefined entity"),
    "XML with a bare ampersand": (XML.replace("Makes", "A & B"), "damaged XML"),
    "XML that declares entities": (LAUGHS + XML.replace("Makes", "&b;"), "declares its own entities"),
    "XML without an accession": (XML.replace("<accession>P00002</accession>", ""), "accession"),
    "UniRef XML": ('<UniRef50 xmlns="http://uniprot.org/uniref"><entry/></UniRef50>', "UniRef50 XML"),
    "UniParc XML": ('<?xml version="1.0"?>\n<uniparc><entry/></uniparc>', "uniparc XML"),
    "JSON cut in an entry": (JSON[:-300], "cut short"),
    "JSON without its end": (JSON[:-2], "cut short"),
    "JSON with the server's error": (f'{JSON[:-1]}, "error": "{SENTENCE}"}}', "server failed"),
    "JSON with the server's error as text": (f"{JSON}\n{SENTENCE}", "Error encountered"),
    "JSON of a refusal": ('{"url":"x","messages":["The query is invalid"]}', "The query is invalid"),
    "JSON of another shape": (JSON.replace('"P00002"', "[2]", 1), "not laid out"),
    "JSON nested without end": (JSON[:-2] + "," + "[" * 100_000, "nested"),
    "table with the server's error": (f"{TSV}\n{SENTENCE}\n", "line 5: the server failed"),
    "table with the server's error alone": (f"Entry\tPathway\n\n{SENTENCE}", "server failed"),
    "the server's error for a table": (SENTENCE, "server's error message"),
    "plain table with the server's error": (f"id\tec\nP1\t1.1.1.1\n{SENTENCE}", "line 3: the server failed"),
    "table with two columns of one name": ("Entry\tInterPro\tinterpro\nP1\tIPR1\tIPR2\n", "two columns"),
    "table cut in a row": (TSV[:-200], "line 3"),
    "table cut in its last cell": (TSV[:-4], "line 3: the last row is cut short"),
    "table with a short row inside": (TSV.replace("\tIPR000001;", "", 1), "line 2: this row has 20 cells"),
    "table without an accession": (TSV.replace("P00002\t", "\t"), "line 3: this row has no accession"),
}  # fmt: skip


@pytest.mark.parametrize("name", BROKEN)
def test_broken_files_are_refused_in_one_line(cli, tmp_path, name):
    content, said = BROKEN[name]
    given, output = tmp_path / "given", tmp_path / "out.tsv"
    given.write_bytes(content.encode() if isinstance(content, str) else content)
    outcome = cli("convert", given, "-o", output)
    assert (outcome.code, outcome.err.count("\n"), output.exists()) == (1, 1, False)
    assert str(given) in outcome.err
    assert said in outcome.err


@pytest.mark.parametrize("size", [300, None])
def test_a_fault_is_reported_at_its_line_in_any_block(size):
    def line_of_fault(text):
        with pytest.raises(DataError) as caught:
            read_bytes(text, size, ["id"])
        return caught.value.line

    assert line_of_fault(FLAT * 2 + "stray\n" + FLAT) == FLAT.count("\n") * 2 + 1
    xml = "<!-- two\nlines -->\n" + XML.replace("><", ">\n<").replace("café", "&bad;")
    assert line_of_fault(xml) == xml[: xml.index("&bad;")].count("\n") + 1
    page = invented.json_page(ENTRIES, indent=1).replace('"P00002"', "P00002")
    assert line_of_fault(page) == page[: page.index("P00002")].count("\n") + 1


def test_an_external_entity_or_dtd_is_never_read(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden", encoding="utf-8")
    with pytest.raises(DataError, match="entities"):
        read_bytes(
            f'<!DOCTYPE uniprot [<!ENTITY a SYSTEM "{secret.as_uri()}">]>' + XML.replace("Makes", "&a;")
        )
    assert rows(f'<!DOCTYPE uniprot SYSTEM "{secret.as_uri()}">{XML}', "id") == [("P00001",), ("P00002",)]


@pytest.mark.parametrize("text", [FLAT, XML, JSON, TSV])
def test_windows_files_and_joined_downloads(tmp_path, text):
    path = tmp_path / "saved"
    path.write_bytes((text * 2).replace("\n", "\r\n").encode("utf-8-sig"))
    assert_frame_equal(read(path).drop("source"), pl.concat([read_bytes(text).drop("source")] * 2))


@pytest.mark.parametrize(
    "text", ['<uniprot xmlns="x"/>', "<uniprot>\n</uniprot>", '{"results":[]}', "Entry\tPathway\n"]
)
def test_a_search_without_hits_has_no_rows(text):
    assert read_bytes(text).is_empty()


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_table_saved_from_a_spreadsheet(tmp_path, separator, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(
        [["My proteins"], [], *(line.split("\t") for line in TSV.splitlines())]
    )
    path = tmp_path / "saved.csv"
    path.write_bytes(saved.getvalue().encode(encoding))
    assert_frame_equal(read(path).drop("source"), read_bytes(TSV).drop("source"))


def test_a_table_saved_as_a_workbook(tmp_path):
    path = tmp_path / "saved.xlsx"
    pl.read_csv(TSV.encode(), separator="\t").write_excel(path)
    assert_frame_equal(read(path).drop("source"), read_bytes(TSV).drop("source"))


def test_headers_before_2022_and_a_column_for_each_rank():
    table = (
        "Entry\tEntry name\tOrganism ID\tTaxonomic lineage (GENUS)\tTaxonomic lineage (SUPERKINGDOM)\t"
        "Taxonomic lineage (PHYLUM)\tCross-reference (InterPro)\tCross-reference (TCDB)\tGene ontology IDs\n"
        "A0A000\tA0A000_METFO\t2162\tMethanobacterium\tArchaea\t\tIPR000001;IPR000002;\t2.A.1.1.1;\tGO:0000001\n"
    )
    assert rows(table, "reviewed", "taxon_id", "lineage", "interpro", "tcdb", "go", "signatures") == [
        (
            False,
            "2162",
            ["Archaea", "Methanobacterium"],
            ["IPR000001", "IPR000002"],
            ["2.A.1.1.1"],
            ["GO:0000001"],
            [],
        )
    ]


def test_a_table_says_only_what_it_knows():
    table = "Entry\tTaxonomic lineage (Ids)\tPfam\n"
    table += 'P00001\t2 (domain), 561 (genus)\t"PF00001; a; 1.";"PF00002; b; 2.";'
    assert rows(table, "reviewed", "taxon_id", "lineage_ids", "signatures") == [
        (None, None, ["2", "561"], ["PF00001", "PF00002"])
    ]


def test_names_in_a_table():
    names = "NAD(P)H (quinone) reductase (EC 1.6.5.2) (Foo (NAD(+)))"
    names += " [Includes: Kinase (K); Lyase] [Cleaved into: A]"
    assert rows(f"Entry\tProtein names\nP00001\t{names}\n", "name", "ec", "other_text") == [
        ("NAD(P)H (quinone) reductase", ["1.6.5.2"], "Foo (NAD(+)). Kinase. K. Lyase. A.")
    ]


def test_withdrawn_accessions_are_marked():
    table = "Entry\tEntry Name\tProtein names\tPathway\n"
    table += "P00001\tX_Y\tdeleted\nP00002\t\tmerged\t\nP00003\t\tKinase\t\n"
    assert rows(table, "deleted", "name") == [(True, ""), (True, ""), (False, "Kinase")]
    stub = {
        "entryType": "Inactive",
        "primaryAccession": "P00001",
        "inactiveReason": {"inactiveReasonType": "DELETED"},
    }
    assert rows(json.dumps(stub), "id", "deleted", "reviewed") == [("P00001", True, None)]


def test_a_flat_file_from_before_2008():
    entry = (
        "ID   INV_ECOLI      STANDARD;      PRT;   4 AA.\nAC   P00001;\n"
        "DE   Invented kinase (EC\nDE   2.7.1.1) (Other name) (Fragment).\nGN   INVA OR B0001.\n"
        "CC   -!- PATHWAY: Porphyrin biosynthesis; second step (By similarity).\n;\n//\n"
    )
    assert rows(entry, "name", "reviewed", "fragment", "ec", "genes", "pathways") == [
        (
            "Invented kinase",
            True,
            True,
            ["2.7.1.1"],
            ["INVA", "B0001"],
            ["Porphyrin biosynthesis; second step"],
        )
    ]


def test_a_regulator_keeps_its_mark_and_a_chain_loses_its_name():
    entry = Entry(pathways={"[Chain B]: Invented biosynthesis; B biosynthesis [regulation]": []})
    for write in (invented.flat, invented.tsv):
        assert rows(write([entry]), "pathways") == [(["Invented biosynthesis; B biosynthesis [regulation]"],)]


def test_tcdb_references_reach_no_other_column():
    for write in (invented.flat, invented_xml.xml, invented.json_page, invented.tsv):
        listed, unlisted = (read_bytes(write([Entry(tcdb=tcdb)])) for tcdb in (["2.A.1.1.1"], []))
        assert listed["tcdb"].to_list() == [["2.A.1.1.1"]]
        assert_frame_equal(listed.drop("tcdb"), unlisted.drop("tcdb"))


def test_a_paper_that_mentions_an_entry_is_not_a_table():
    ris = "TY  - JOUR\nTI  - Binding, entry, and exit\nER  - \n"
    assert rows(ris, "title") == [("Binding, entry, and exit",)]


def test_keywords_given_only_as_ids_are_not_dropped_in_silence(caplog):
    assert rows("Entry\tKeyword ID\nP00001\tKW-0813\n", "keywords") == [([],)]
    assert "add the Keywords column" in caplog.text


def test_endless_lines_or_brackets_are_refused_early():
    with pytest.raises(DataError, match="millions of lines"):
        read_bytes(FLAT[:100] + "\n" * 11_000_000)
    with pytest.raises(DataError, match="nested"):
        read_bytes(JSON[:-2] + "," + "[" * 1_000_000, size=200_000)
