"""Vocabulary files: GO's OBO, UniProt's keyword and pathway lists, and InterPro's entries and tree."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.streams import open_bytes

# fastobo is not used because it refuses whole releases of GO for one malformed xref.
_OBO_LINE = re.compile(
    r"^(\[\w+\]|(?:id|name|alt_id|is_a|is_obsolete|replaced_by):|relationship: +part_of) *(.*)", re.MULTILINE
)
_OBO_ESCAPE = re.compile(r"\\(.)")


class Term(NamedTuple):
    id: str
    name: str
    parents: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # other ids that mean this term
    obsolete: bool = False
    replaced_by: tuple[str, ...] = ()
    go: tuple[str, ...] = ()  # the GO terms that a keyword maps to


def read_obo(path: Path) -> tuple[str, list[Term]]:
    """The release and the terms, whose parents are those by `is_a` and `part_of`."""
    text = _text(path, "format-version:", "an OBO file")
    stanzas: list[defaultdict[str, list[str]]] = []
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for tag, value in _OBO_LINE.findall(text):
        if tag.startswith("["):
            tags = defaultdict(list)
            stanzas += [tags] if tag == "[Term]" else []
        elif tag == "name:":
            tags["name"].append(_OBO_ESCAPE.sub(r"\1", value.partition(" !")[0].strip()))
        else:
            tags[tag.partition(":")[0]] += value.split(maxsplit=1)[:1]
    terms = [
        Term(
            tags["id"][0],
            "".join(tags["name"]),
            (*tags["is_a"], *tags["relationship"]),
            tuple(tags["alt_id"]),
            tags["is_obsolete"] == ["true"],
            tuple(tags["replaced_by"]),
        )
        for tags in stanzas
        if tags["id"]
    ]
    if not terms or {parent for term in terms for parent in term.parents} - {term.id for term in terms}:
        raise DataError("some of its terms are missing; download it again", str(path))
    return _release(r"data-version: *(?:releases/)?(\S+)", text), terms


def read_keywords(path: Path) -> tuple[str, list[Term]]:
    """The release and the keywords of keywlist.txt. Records spell keywords by name, so that is their id."""
    text = _text(path, "AC   KW-", "UniProt's keyword list")
    terms = []
    for entry in _entries(text, path):
        if entry["ID"]:
            name = " ".join(entry["ID"]).removesuffix(".")
            paths = re.findall(r"[^:]+: (.+?)\.(?: |$)", " ".join(entry["HI"]))
            parents = dict.fromkeys(step for path in paths for step in path.split("; ")[-2:-1])
            go = tuple(line.partition(";")[0] for line in entry["GO"] if line.startswith("GO:"))
            terms.append(Term(name, name, tuple(parents), tuple(entry["AC"]), go=go))
    return _release(r"Release: +(\S+)", text), terms


def read_keyword_map(path: Path) -> tuple[str, list[tuple[str, str]]]:
    """The version and the pairs of keyword accession and GO id of uniprotkb_kw2go."""
    text = _text(path, "UniProtKB-KW:", "GO's keyword map")
    pairs = re.findall(r"^UniProtKB-KW:(KW-\d+) .*; (GO:\d{7})", text, re.MULTILINE)
    return _release(r"!version date: *(\S+)", text), pairs


def read_pathway_names(path: Path) -> list[str]:
    """The names in pathlist.txt: of pathways, routes, and steps such as "L-serine from glycine: step 1/1"."""
    entries = _entries(_text(path, "AC   UPA", "UniProt's pathway list"), path)
    return [html.unescape(" ".join(entry["ID"]).removesuffix(".")) for entry in entries]


def read_interpro(entry_list: Path, tree: Path | None = None) -> pl.DataFrame:
    """InterPro's entries, sorted: `id`, `type`, `name`, and `parent`, which is null at the top of a tree."""
    text = _text(entry_list, "ENTRY_AC\t", "InterPro's entry list")
    entries = re.findall(r"^(IPR\d{6})\t(\w+)\t([^\r\n]*)", text, re.MULTILINE)
    parents = {}
    above: list[str] = []
    for dashes, id in re.findall(
        r"^(-*)(IPR\d{6})::", _text(tree, "::", "InterPro's tree") if tree else "", re.M
    ):
        above[len(dashes) // 2 :] = [id]
        parents[id] = above[-2] if len(above) > 1 else None
    rows = sorted((*entry, parents.get(entry[0])) for entry in entries)
    return pl.DataFrame(rows, dict.fromkeys(("id", "type", "name", "parent"), pl.String), orient="row")


def _text(path: Path, marker: str, what: str) -> str:
    with open_bytes(path) as stream:
        text = stream.read().decode(errors="replace")
    if marker not in text:
        raise DataError(f"not {what}; it starts with {text[:40]!r}", str(path))
    return text


def _release(pattern: str, text: str) -> str:
    found = re.search(pattern, text[:5000])
    return found[1] if found else "of unknown date"


def _entries(text: str, path: Path) -> Iterator[defaultdict[str, list[str]]]:
    """The lines of each entry of one of UniProt's lists, by their two-letter code."""
    entry: defaultdict[str, list[str]] = defaultdict(list)
    for code, value in re.findall(r"^([A-Z]{2}(?=   )|//)(.*)", text, re.MULTILINE):
        if code != "//":
            entry[code].append(value.strip())
        elif entry["AC"]:
            yield entry
            entry = defaultdict(list)
    if entry["ID"]:
        raise DataError("cut short in the middle of an entry; download it again", str(path))
