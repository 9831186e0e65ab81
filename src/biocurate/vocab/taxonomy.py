"""Where an organism stands in NCBI's taxonomy, whether it is given by id, old name or new name."""

import logging
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.taxdump import MERGED
from biocurate.vocab.suggestions import did_you_mean
from biocurate.vocab.taxon_table import SHIPPED_TABLE, TaxonTable, name_key

log = logging.getLogger(__name__)

PROKARYOTES = ("2", "2157")
REALMS = {"prokaryotes": PROKARYOTES, "eukaryotes": ("2759",), "viruses": ("10239",)}
DOMAINS = tuple(id for ids in REALMS.values() for id in ids)
PLACE_COLUMNS = ("taxon_id", "lineage_ids", "lineage", "organism")
_MAX_DEPTH = 200
_MAX_PLACED = 200_000  # organisms remembered
_ID = re.compile(
    r"(?:(?:ncbi_?)?(?:taxon|taxid|txid|ox)[:=_ ]*)?(\d{1,10})(?:\.0)?", re.IGNORECASE | re.ASCII
)
_RANK_LABEL = re.compile(r"^[a-z]{1,2}__|\s\((?:[a-z]*(?:kingdom|phylum|class|order|family)|domain|genus)\)$")
_GTDB_SUFFIX = re.compile(r"_[A-Z]{1,2}\b")


class Taxonomy:
    """The shipped table of taxa. An `extension` is read only for ids and names that the table lacks."""

    def __init__(self, extension: TaxonTable | None = None) -> None:
        self._extension = extension
        self._lineages: dict[str, tuple[str, ...]] = {"1": ()}
        self._named: dict[str, list[tuple[int, bool]]] = {}
        self._placed: dict[tuple[object, ...], str] = {}

    def __reduce__(self) -> tuple[type["Taxonomy"], tuple[TaxonTable | None]]:
        return Taxonomy, (self._extension,)

    def lineage(self, id: str) -> tuple[str, ...]:
        """Ids from the top down to the taxon, or to the one it was merged into; empty if unknown."""
        if id not in self._lineages:
            path: list[str] = []
            above = id
            while above not in self._lineages and (node := self._node(above)) and len(path) < _MAX_DEPTH:
                path.append(above)
                above = str(node[0])
            lineage = self._lineages.get(above, ())
            for taxon in reversed(path):
                lineage = self._lineages[taxon] = lineage + (() if self.rank(taxon) == MERGED else (taxon,))
        return self._lineages.get(id, ())

    def rank(self, id: str) -> str:
        """The rank, such as "genus"; empty for an unknown taxon."""
        node = self._node(id)
        return node[1] if node else ""

    def name(self, id: str) -> str:
        """The scientific name; an unnamed isolate is described by its nearest named ancestor."""
        for taxon in reversed(self.lineage(id)):
            table = SHIPPED_TABLE if SHIPPED_TABLE.node(int(taxon)) else self._extension
            if table and (name := table.name(int(taxon))):
                return name if taxon == self.lineage(id)[-1] else f"{name} (taxon {id})"
        return id

    def resolve(self, given: str | int, *, exact: bool = False) -> str:
        """The id for an id, a name, or a lineage of names separated by semicolons, as GTDB writes them.

        An unknown strain or species stands for its species or genus. With `exact`, only an id or a known
        name will do.
        """
        text = str(given).strip()
        if number := _ID.fullmatch(text):
            if lineage := self.lineage(str(int(number[1]))):
                return lineage[-1]
            raise DataError(
                f"taxon id {number[1]} cannot be placed; give the name of its genus or a higher taxon, "
                "such as 'Escherichia' or 'Bacteria', or run: biocurate fetch taxonomy"
            )
        names = [name for part in text.split(";") if (name := _RANK_LABEL.sub("", part.strip(" .")))]
        if exact:
            return self._resolve_name(text, exact)
        if len(names) > 1 or text.startswith("d__"):
            if found := self._deepest(names):
                return found
            raise self._unknown(names[-1] if names else text)
        return self._resolve_name(names[0] if names else text, exact)

    def place(self, proteins: pl.DataFrame, *, fill_gaps: bool = True) -> pl.DataFrame:
        """Complete `lineage_ids`: from those given, else from `taxon_id`, else from the deepest known name.

        Given ids are always kept. With `fill_gaps`, levels that they skip, such as the kingdoms of 2025,
        are added. An organism of which nothing is known keeps an empty lineage.
        """
        present = [name for name in PLACE_COLUMNS if name in proteins.columns]
        if not present:
            return proteins.with_columns(lineage_ids=pl.lit([], pl.List(pl.String)))
        organisms, rows = _distinct(proteins.select(present))
        if len(self._placed) > _MAX_PLACED:
            self._placed = {}
        # Each block of a large file has much the same organisms, and placing one is slow.
        placed, keys = self._placed, [(fill_gaps, *present, key) for key in organisms.hash_rows()]
        new = [row for row, key in enumerate(keys) if key not in placed]
        for row, organism in zip(new, organisms[new].iter_rows(named=True), strict=True):
            placed[keys[row]] = "\n".join(self._place(fill_gaps, **organism))
        lineages = pl.Series([placed[key] for key in keys], dtype=pl.String).str.extract_all(".+")
        return proteins.with_columns(lineage_ids=lineages.gather(rows))

    def genus(self, proteins: pl.DataFrame) -> pl.Series:
        """Each protein's genus id; where it has no genus, the organism's id; "" if it has neither."""
        organisms, rows = _distinct(
            proteins.select(name for name in PLACE_COLUMNS if name in proteins.columns)
        )
        genera = [self._genus(**organism) for organism in organisms.iter_rows(named=True)]
        return pl.Series("genus", genera, pl.String).gather(rows)

    def _node(self, id: str) -> tuple[int, str] | None:
        if not _is_id(id):
            return None
        return SHIPPED_TABLE.node(int(id)) or (self._extension.node(int(id)) if self._extension else None)

    def _place(
        self,
        fill_gaps: bool,
        taxon_id: str | None = None,
        lineage_ids: Sequence[str] = (),
        lineage: Sequence[str] = (),
        organism: str = "",
    ) -> list[str]:
        if lineage_ids:
            # Some releases of UniProt stop the lineage just above the organism.
            given = list(dict.fromkeys([*lineage_ids, taxon_id or lineage_ids[-1]]))
            return self._fill_gaps(given) if fill_gaps else given
        if known := self.lineage(taxon_id or ""):
            return list(known)
        found = self._deepest([*lineage, organism.partition(" (")[0]])
        return [*self.lineage(found), *([taxon_id] if taxon_id else [])] if found else []

    def _fill_gaps(self, given: list[str]) -> list[str]:
        """Weave in our lineage as far down as it agrees with the given one."""
        ours: tuple[str, ...] = ()
        filled: list[str] = []
        for id in given:
            # A lineage that reaches its domain needs nothing from the slow extension.
            known = not ours or (_is_id(id) and SHIPPED_TABLE.node(int(id)))
            deeper = self.lineage(id) if known else ()
            if len(deeper) > len(ours) and deeper[: len(ours)] == ours:
                filled += deeper[len(ours) :]
                ours = deeper
            filled.append(id)
        return list(dict.fromkeys(filled))

    def _genus(
        self,
        taxon_id: str | None = None,
        lineage_ids: Sequence[str] = (),
        lineage: Sequence[str] = (),
        organism: str = "",
    ) -> str:
        placed = self._place(True, taxon_id, lineage_ids, lineage, organism)
        for id in reversed(placed):
            if self.rank(id) == "genus":
                return id
        # A genus newer than the table shows itself as the first word of its species' name.
        for id, name, below in zip(lineage_ids, lineage, [*lineage[1:], organism], strict=False):
            if not self.rank(id) and below.startswith(f"{name} ") and " " not in name_key(name):
                return id
        return taxon_id or (placed[-1] if placed else "")

    def _deepest(self, names: Sequence[str]) -> str | None:
        """The taxon of the last name of a lineage that is known, and that fits the names before it."""
        above: list[str] = []
        for name in names:
            plain = _GTDB_SUFFIX.sub("", name)
            found = next(filter(None, (self._choose(short, above) for short in _shortened(plain))), None)
            lineage = self.lineage(found) if found else ()
            # GTDB's Clostridium_Q is a group split from Clostridium, which may lie far from it.
            strays = plain != name and above and above[-1] not in lineage
            if found and not strays and not (above and found in self.lineage(above[-1])):
                above.append(found)
        return above[-1] if above else None

    def _choose(self, name: str, above: Sequence[str] = ()) -> str | None:
        """The taxon of this name that best fits the taxa `above` it; among equals, the prokaryote."""
        key = name_key(name)
        if key not in self._named:
            found = SHIPPED_TABLE.named(key)
            # Names with digits are mostly GTDB's placeholders, not worth reading the extension for.
            if not found and key and self._extension and not re.search(r"\d", key):
                found = self._extension.named(key)
            self._named[key] = found
        domain = {id for taxon in above[-1:] for id in self.lineage(taxon) if id in DOMAINS}
        fits = {
            lineage: (
                sum(id in lineage for id in above),
                any(id in lineage for id in PROKARYOTES),
                scientific,
            )
            for taxon, scientific in sorted(self._named[key])
            if (lineage := self.lineage(str(taxon))) and domain.issubset(lineage)
        }
        best = [lineage for lineage, fit in fits.items() if fit == max(fits.values())]
        # An ambiguous name says only what its taxa have in common.
        shared = [level[0] for level in zip(*best, strict=False) if len(set(level)) == 1]
        return shared[-1] if shared else None

    def _resolve_name(self, name: str, exact: bool) -> str:
        plain = _GTDB_SUFFIX.sub("", name).replace("_", " ")
        if found := self._choose(name) or self._choose(plain):
            return found
        for short in () if exact else _shortened(plain):
            if found := self._choose(short):
                if self.rank(found) == "genus" and self._misspelt_species(plain):
                    raise self._unknown(name, f"if it is a new species, give its genus, {short!r}")
                log.info("%r is not in the taxonomy; placed as %s", name, self.name(found))
                return found
        raise self._unknown(name)

    def _misspelt_species(self, name: str) -> bool:
        genus, epithet, *_ = name_key(name).split()
        keys = SHIPPED_TABLE.keys["key"]
        epithets = keys.filter(keys.str.starts_with(f"{genus} ")).str.split(" ").list.get(1).unique()
        return epithet.isalpha() and epithet != "sp" and bool(get_close_matches(epithet, epithets, 1, 0.75))

    def _unknown(
        self, name: str, advice: str = "give an NCBI taxon id or the name of a higher taxon"
    ) -> DataError:
        key, known = name_key(name), pl.col("key")
        if short := re.fullmatch(r"(\w)\. ?(\w+)", key):  # E. coli
            near = known.str.starts_with(short[1]) & known.str.ends_with(f" {short[2]}")
            meant = SHIPPED_TABLE.keys.filter(near, "scientific")["name"]
            advice += f"; names that end so: {', '.join(meant.head(6))}" if len(meant) else ""
        else:
            near = known.str.starts_with(key[:2]) | known.str.ends_with(key[-5:])
            advice += did_you_mean(name, SHIPPED_TABLE.keys.filter(near).sort("scientific")["name"])
        return DataError(f"unknown taxon {name!r}: {advice}")


def _shortened(name: str) -> Iterator[str]:
    """A name, then the species and the genus that it starts with."""
    words = name.split()[:12]
    for end in range(len(words), 0, -1):
        yield " ".join(words[:end])
        if words[end - 1].lower().endswith(("phage", "virus")):  # Bacillus phage X is no Bacillus
            yield "Viruses"
            return


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) <= 10


def _distinct(organisms: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct rows, and for each row of `organisms` its position among them."""
    hashes = organisms.hash_rows()
    first = hashes.arg_unique()
    return organisms[first], hashes.replace_strict(
        hashes.gather(first), range(len(first)), return_dtype=pl.UInt32
    )
