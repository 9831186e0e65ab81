import polars as pl
import pytest

from biocurate.errors import DataError
from biocurate.formats.reading import source_names
from biocurate.formats.samples import read_samples


@pytest.fixture
def sheets(tmp_path):
    def read(*texts):
        paths = [tmp_path / f"sheet{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        return read_samples(paths).rows()

    return read


def test_gtdb_and_checkm_sheets_merge_by_genome(sheets):
    gtdb = "user_genome\tclassification\nbin.1\td__Archaea;p__\nbin.2\tUnclassified Bacteria\nbin.3\tN/A\n"
    checkm = "Name\tCompleteness\tContamination\nbin.2\t81.5\t140.2\nbin.3\t99\t0\n"
    assert sheets(gtdb, checkm) == [
        ("bin.1", "d__Archaea;p__", None, None),
        ("bin.2", "Bacteria", 81.5, 140.2),
        ("bin.3", None, 99.0, 0.0),
    ]


def test_a_sheet_as_a_spreadsheet_saves_it(sheets):
    text = (
        "\ufeffMy isolates;;\r\n\r\nGenome ;Tax ID;Completeness (%)\r\nGénome.tsv.gz;562.0;97,5 %\r\n;;\r\n"
    )
    assert sheets(text) == [("Génome", "562", 97.5, None)]


@pytest.mark.parametrize(
    ("rows", "inputs", "expected"),
    [
        (["a/scan.tsv", "b/scan.tsv"], ["b/scan.tsv"], [1]),
        (["a/scan.tsv"], ["x/a/scan.tsv", "x/b/scan.tsv"], [0, None]),
        ([r"C:\runs\a\scan.tsv", r"C:\runs\b\scan.tsv"], ["b/scan.tsv", "a/scan.tsv"], [1, 0]),
        (["bin.1.fa", "bin.2.fa"], ["bin.2/ipr/scan.tsv", "bin.1/ipr/scan.tsv"], [None, None]),
        (["bin.1.fa", "bin.2.fa"], ["bin.2/scan.tsv", "bin.1/scan.tsv"], [1, 0]),
        (["assemblies/bin.1.fa"], ["scans/bin.1.tsv.gz"], [0]),
        (["G\u00e9nome"], ["ge\u0301nome.tsv"], [0]),
        (["a", "b"], ["a/b.tsv"], [1]),
        (["scan"], ["a/scan.tsv", "b/scan.tsv"], [None, None]),
        (["a/scan", "b/scan"], ["c/scan.tsv"], [None]),
        (["bins"], ["bins/a.tsv", "bins/b.tsv"], [None, None]),
    ],
)
def test_a_row_names_an_input_by_path_or_folder_unless_that_is_ambiguous(rows, inputs, expected):
    sheet = pl.DataFrame({"genome": rows, "taxon": range(len(rows))})
    taxa = dict(read_samples(sheet, inputs).select("source", pl.col("taxon").cast(int)).rows())
    assert list(map(taxa.get, source_names(inputs))) == expected


def test_an_id_wins_over_a_name_and_a_name_fills_its_gaps(sheets):
    rows = sheets("sample,organism,taxid\na,Escherichia coli,83333\nb,Bacillus subtilis,NA\n")
    assert [taxon for _, taxon, *_ in rows] == ["83333", "Bacillus subtilis"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("genome,taxon\na,562\na,1423\n", "line 3: a has the taxon 1423 here, but 562 earlier"),
        ("genome,completeness\na,high\n", "line 2: the completeness of a is 'high'"),
        ("genome,completeness\na,250\n", "give a percentage"),
        ("genome,completeness\na,0.97\nb,0.5\n", "give percentages"),
        ("genome,site\na,lake\n", "needs the columns"),
    ],
)
def test_an_unusable_sheet_is_refused_with_its_cause(sheets, text, message):
    with pytest.raises(DataError, match=message):
        sheets(text)
