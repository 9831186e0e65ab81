"""Which format a file is in, told from its first bytes and never from its name."""

import re
from importlib import import_module

from biocurate.errors import DataError
from biocurate.formats.blocks import FAILURE, Format

# Modules with a `detect(head)`, most distinctive first. They are imported one by one, as needed.
_MODULES: tuple[str, ...] = (
    "tcdb",
    "uniprot_flat",
    "interproscan_tsv",
    "uniprot_xml",
    "pubmed_xml",
    "interproscan_xml",
    "unifire_facts",
    "uniprot_json",
    "interproscan_json",
    "interproscan_gff",
    "uniprot_tsv",
    "annotators",
    "fasta",
    "europepmc",
    "service_replies",
    "medline",
    "ris",
    # tables in any layout
    "json_tables",
    "svmlight",
    "delimited",
    "id_lists",
)

# Files that users bring by mistake, by how they start.
_REFUSALS = {
    rb"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|pre)\b": (
        "is a web page, not data: probably a server's error or login page; download it again"
    ),
    rb"\s*" + FAILURE: "is a server's error message, not data; download it again",
    rb"(?s).{257}ustar *\0": "is a tar archive; unpack it and name the files in it",
    rb"%PDF-": "is a PDF; give the paper's PMID or DOI, or a reference manager's export",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "is compressed twice; decompress it once",
    rb"version https://git-lfs": "is a Git LFS pointer; run git lfs pull",
    rb"[^\0]{0,4096}\0": "is binary, and not a format that biocurate reads",
}


def detect(head: bytes, file: str) -> Format:
    if not head.strip():
        raise DataError("the file is empty", file)
    for start, problem in _REFUSALS.items():
        if re.match(start, head):
            raise DataError(problem, file)
    for name in _MODULES:
        try:
            found: Format | None = import_module(f"biocurate.formats.{name}").detect(head)
        except DataError as error:
            raise DataError(error.problem, file, error.line) from None
        if found:
            return found
    first_line = head.strip()[:200].decode(errors="replace").splitlines()[0]
    raise DataError(
        f"not a format that biocurate reads; it starts with {first_line[:60]!r}. "
        "A table needs a header with a title or abstract (papers), or an id and annotations (proteins)",
        file,
        1,
    )
