"""Where the vocabularies are, and each of them loaded when it is first needed."""

import os
import re
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl
from platformdirs import user_cache_path

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats import taxdump, vocabularies
from biocurate.vocab.taxon_table import TaxonTable
from biocurate.vocab.taxonomy import Taxonomy
from biocurate.vocab.terms import Terms

SHIPPED_INTERPRO = Path(__file__).parents[1] / "data" / "interpro.parquet"

# Each file's pattern, which allows for a release in its name and for compression, and what fetches it.
_FILES = {
    "go": ("go[-._]*obo*", "go"),
    "keywords": ("keywlist*", "keywords"),
    "kw2go": ("uniprotkb_kw2go*", "keywords"),
    "interpro": ("entry*.list*", "interpro"),
    "interpro_tree": ("ParentChildTreeFile*", "interpro"),
    "pathways": ("pathlist*", "pathways"),
    "taxonomy": ("taxdump*/nodes.dmp*", "taxonomy"),
}
_YEAR = re.compile(r"\d{4}")
# Names that older records and papers use, and that UniProt's list does not keep.
_FORMER_KEYWORDS = {"Ion channel": ("Ionic channel",)}


def cache_dir() -> Path:
    """The folder in which `fetch` keeps vocabularies."""
    return Path(os.environ.get("BIOCURATE_CACHE") or user_cache_path("biocurate"))


class Vocabularies:
    """The vocabularies of `folder` (default: $BIOCURATE_VOCAB), and of the cache where it lacks one."""

    def __init__(self, folder: PathLike | None = None) -> None:
        folder = folder or os.environ.get("BIOCURATE_VOCAB")
        if folder and not Path(folder).is_dir():
            raise DataError("no such folder of vocabularies", str(folder))
        self._folders = [*([Path(folder).resolve()] if folder else []), cache_dir()]

    def __getstate__(self) -> dict[str, Any]:
        return {"_folders": self._folders}

    def find(self, name: str) -> Path | None:
        """The file of a vocabulary. Of several, an undated one, as `fetch` writes; else the latest."""
        pattern, _ = _FILES[name]
        for folder in self._folders:
            if found := [path for path in folder.glob(pattern) if path.is_file()]:
                return max(found, key=lambda path: (not _YEAR.search(str(path.relative_to(folder))), path))
        return None

    def path(self, name: str) -> Path:
        if found := self.find(name):
            return found
        _, fetched_as = _FILES[name]
        raise DataError(
            f"this needs the vocabulary {name!r}, which is not in {self._folders[0]}; "
            f"run: biocurate fetch {fetched_as} (or give its folder with --vocab)"
        )

    @cached_property
    def taxonomy(self) -> Taxonomy:
        nodes = self.find("taxonomy")
        if nodes is None:
            return Taxonomy()
        merged = next(nodes.parent.glob("merged.dmp*"), None)
        names = next(nodes.parent.glob("names.dmp*"), nodes.with_name("names.dmp"))
        return Taxonomy(
            TaxonTable(partial(taxdump.read_nodes, nodes, merged), partial(taxdump.read_names, names))
        )

    @cached_property
    def go(self) -> Terms:
        return Terms("GO term", *vocabularies.read_obo(self.path("go")))

    @cached_property
    def keywords(self) -> Terms:
        release, terms = vocabularies.read_keywords(self.path("keywords"))
        renamed = (term._replace(aliases=term.aliases + _FORMER_KEYWORDS.get(term.id, ())) for term in terms)
        return Terms("keyword", release, renamed)

    @cached_property
    def keyword_map(self) -> tuple[str, list[tuple[str, str]]]:
        """Pairs of keyword and GO id, after their source: the keyword list, unless it has no GO lines."""
        terms = self.keywords.terms.values()
        if pairs := [(term.id, go) for term in terms for go in term.go]:
            return f"keywlist {self.keywords.release}", pairs
        version, pairs = vocabularies.read_keyword_map(self.path("kw2go"))
        return f"uniprotkb_kw2go {version}", [(self.keywords.name(keyword), go) for keyword, go in pairs]

    @cached_property
    def interpro(self) -> pl.DataFrame:
        """`id`, `type`, `name` and `parent`: the shipped entries, updated by a fetched list."""
        shipped = pl.read_parquet(SHIPPED_INTERPRO)
        if not (entries := self.find("interpro")):
            return shipped
        fetched = vocabularies.read_interpro(entries, self.path("interpro_tree"))
        return pl.concat([fetched, shipped]).unique("id", keep="first").sort("id")

    @cached_property
    def pathways(self) -> list[str]:
        """The names of UniProt's pathways, routes and steps."""
        return vocabularies.read_pathway_names(self.path("pathways"))
