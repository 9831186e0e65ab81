"""Small files as a person types them, with less in them than any program writes."""

import pytest

from tests.proteins.reading import read_bytes


def only(text, *columns):
    return read_bytes(text.encode()).select(columns).row(0)


def test_a_flat_file_needs_only_id_and_ac():
    text = "ID   INV_TEST\nAC   P00001;\nDR   InterPro; IPR000001.\nDR   Pfam; PF00001; Name; 1.\n//\n"
    assert only(text, "id", "interpro", "signatures") == ("P00001", ["IPR000001"], ["PF00001"])


@pytest.mark.parametrize(
    "cell", ["IPR000001;IPR000002;", "IPR000001, IPR000002", "ipr000001 ipr000002", "IPR000001|IPR000002"]
)
def test_ids_in_a_cell_may_be_separated_in_any_usual_way(cell):
    assert only(f"Entry\tInterPro\nP00001\t{cell}\n", "interpro") == (["IPR000001", "IPR000002"],)


def test_a_table_saved_by_r_has_no_annotation_called_na():
    text = "Entry\tReviewed\tInterPro\tPathway\tKeywords\tGene Names\nP00001\tTRUE\tNA\tNA\tNA\tNA\n"
    assert only(text, "reviewed", "interpro", "pathways", "keywords", "genes") == (True, [], [], [], ["NA"])


def test_a_lineage_may_have_the_flat_file_s_semicolons():
    text = "Entry\tTaxonomic lineage\nP00001\tBacteria; Bacillota\n"
    assert only(text, "lineage") == (["Bacteria", "Bacillota"],)


def test_a_column_that_is_repeated_unchanged_is_read():
    assert only("Entry\tInterPro\tInterPro\nP00001\tIPR000001\tIPR000001\n", "interpro") == (["IPR000001"],)


@pytest.mark.parametrize("blank", ["-", "md5"])
def test_a_scan_needs_no_real_checksum_or_date(blank):
    row = f"p1\t{blank}\t99\tPfam\tPF00001\tName\t1\t50\t1e-5\tT\t{blank}\tIPR000001\tName\n"
    assert only(row, "id", "interpro", "origin") == ("p1", ["IPR000001"], "interproscan")
