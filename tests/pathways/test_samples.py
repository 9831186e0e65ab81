import pytest

from biocurate.errors import DataError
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
