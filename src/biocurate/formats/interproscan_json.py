"""InterProScan 5 and 6 JSON, and version 6's JSON Lines."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from biocurate.formats import interproscan
from biocurate.formats.blocks import Block, Format
from biocurate.formats.json_stream import Record, stream_format

_IDS = {"row": pl.UInt32, "id": pl.String, "header": pl.String}
_MATCHES = {"row": pl.UInt32, **dict.fromkeys(["analysis", "signature", "interpro", "go"], pl.String)}


def detect(head: bytes) -> Format | None:
    if re.match(rb'\s*[{[].*?"(?:interproscan-version|signatureLibraryRelease)"\s*:', head, re.DOTALL):
        return stream_format("InterProScan JSON", head, _read)
    return None


def _read(records: list[Record], block: Block, columns: Sequence[str]) -> pl.DataFrame:
    proteins = list(enumerate(_proteins(records)))
    # Identical sequences share one result, with an xref each.
    ids = [(row, xref["id"], xref.get("name")) for row, protein in proteins for xref in protein["xref"]]
    matches = [(row, *match) for row, protein in proteins for match in _matches(protein)]
    return interproscan.from_results(
        pl.DataFrame(ids, _IDS, orient="row"), pl.DataFrame(matches, _MATCHES, orient="row"), columns, block
    )


def _proteins(records: list[Record]) -> Iterator[Record]:
    for record in records:
        frames = record.get("openReadingFrames")
        yield from [record] if frames is None else (frame["protein"] for frame in frames)


def _matches(protein: Record) -> Iterator[tuple[str, str, str | None, str]]:
    for match in protein.get("matches") or ():
        signature = match["signature"]
        analysis, entry = signature["signatureLibraryRelease"]["library"], signature.get("entry") or {}
        terms = " ".join(term["id"] for holder in (entry, match) for term in holder.get("goXRefs") or ())
        yield analysis, signature["accession"], entry.get("accession"), terms
        if re.match(interproscan.SUBFAMILY, model := match.get("model-ac") or ""):
            yield analysis, model, None, ""
