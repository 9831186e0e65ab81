"""What a FASTA header in UniProt's style says: `db|accession|entry name (Fragment) OS=... OX=... GN=...`."""

import polars as pl

_NEXT_FIELD = "(?: [A-Z]{2}=|$)"


def accession(ids: pl.Expr) -> pl.Expr:
    """The id as UniFIRE prints it: the accession of "db|accession|name" or "accession|name"."""
    return pl.coalesce(ids.str.extract(r"^(?:[^|]*\|)?([^|]+)\|[^|]*$"), ids)


def describe(ids: pl.Expr, headers: pl.Expr) -> dict[str, pl.Expr]:
    """Protein columns from whole header lines. `OX` is a taxon, or for UniFIRE a whole lineage."""
    taxa = headers.str.extract(r"\bOX=([0-9]+(?:, ?[0-9]+)*)").str.extract_all("[0-9]+")
    described = headers.str.strip_prefix(ids).str.replace(r"(?: \(Fragments?\))?(?: [A-Z]{2}=.*)?$", "")
    return {
        "name": described.str.strip_chars(),
        "secondary_ids": ids.str.extract(r"^(?:sp|tr)\|([^|]+)\|").str.extract_all(".+"),
        "fragment": headers.str.contains(r"\(Fragments?\)"),
        "organism": headers.str.extract(rf"\bOS=(.*?){_NEXT_FIELD}"),
        "genes": headers.str.extract(rf"\bGN=(.*?){_NEXT_FIELD}").str.extract_all("[^, ]+"),
        "taxon_id": taxa.list.last(),
        "lineage_ids": pl.when(taxa.list.len() > 1).then(taxa),
    }
