"""TCDB's FASTA download, read as the list of accessions in its headers."""

from biocurate.formats.blocks import Format


def detect(head: bytes) -> Format | None:
    if not head.lstrip().lower().startswith(b">gnl|tc-db|"):
        return None
    from biocurate.formats.id_lists import FORMAT

    return FORMAT
