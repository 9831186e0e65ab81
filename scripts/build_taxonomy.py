"""Build the shipped table of taxonomy facts from an old NCBI taxdump and recent lineages.

    python scripts/build_taxonomy.py VOCAB_DIR

The recent lineages decide the tree. The old dump adds its names, its retired ids and the prokaryotes
that the lineages lack. NCBI Taxonomy is in the public domain.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from biocurate.formats.taxdump import MERGED, read_names, read_nodes
from biocurate.vocab.taxon_table import SHIPPED

BACTERIA, ARCHAEA = 2, 2157
# The kingdoms that NCBI inserted in 2025, after the lineages were made: id -> name, domain, members.
NEW_KINGDOMS = {
    3379134: (
        "Pseudomonadati",
        BACTERIA,
        (
            *(1224, 29547, 40117, 57723, 74152, 200783, 200930, 200938, 200940),
            *(203691, 1783257, 1783270, 1802340, 2818505, 3018035, 68525),
        ),
    ),
    3384189: ("Fusobacteriati", BACTERIA, (32066,)),
    3384194: ("Thermotogati", BACTERIA, (200918, 508458)),
    3366610: ("Methanobacteriati", ARCHAEA, (28890, 2283796)),
}
# Clades that were renamed at the same time: id -> name, rank.
RENAMED = {
    1783272: ("Bacillati", "kingdom"),
    1783275: ("Thermoproteati", "kingdom"),
    1783276: ("Nanobdellati", "kingdom"),
    1935183: ("Promethearchaeati", "kingdom"),
    28890: ("Methanobacteriota", "phylum"),
}
# Of other organisms, the old dump adds only what is needed to recognise the large groups.
LARGE_GROUPS = {"kingdom", "phylum", "class", "order"}
# Most prokaryotic taxa are unnamed isolates. Their ids are kept; nobody types their names.
BINOMIAL = re.compile(r"(Candidatus )?\[?[A-Z][a-z]+\]? (?!bacterium|archaeon|\w*symbiont)[a-z]{3,}( |$)")
LEVEL = re.compile(r"(.+?) \(([a-z ]+)\)(?:, |$)")


class Taxon(NamedTuple):
    parent: int
    rank: str
    name: str


Tree = dict[int, Taxon]


def path_of(tree: Tree, taxon: int) -> list[int]:
    """The taxon and its ancestors, the root last."""
    path = [taxon]
    while path[-1] != 1:
        path.append(tree[path[-1]].parent)
    return path


def recent_tree(lineages: Path) -> Tree:
    tree = {1: Taxon(1, "no rank", "root")}
    table = pl.read_csv(lineages, separator="\t", quote_char=None).drop_nulls()
    for _, _, names, ids in table.iter_rows():
        parent = 1
        for taxon, rank in LEVEL.findall(ids):
            name, _, names = names.partition(f" ({rank})")  # names may hold commas and brackets
            tree[int(taxon)] = Taxon(parent, rank.replace("superkingdom", "domain"), name.removeprefix(", "))
            parent = int(taxon)
    for kingdom, (name, domain, members) in NEW_KINGDOMS.items():
        tree[kingdom] = Taxon(domain, "kingdom", name)
        tree.update({member: tree[member]._replace(parent=kingdom) for member in members})
    return tree


def graft(old: Tree, recent: Tree, wanted: set[int]) -> Iterator[tuple[int, Taxon]]:
    """Yield the `wanted` taxa of the old tree that the recent one lacks, with parents that suit it."""
    same_name = {(taxon.name, taxon.rank): id for id, taxon in recent.items() if id not in old}
    # For each old taxon, how many of its genera the recent tree has, and under which taxa they now are.
    genera: Counter[int] = Counter()
    now_under: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for genus in sorted(old.keys() & recent.keys()):
        if recent[genus].rank == "genus":
            for ancestor in path_of(old, genus)[1:]:
                genera[ancestor] += 1
                now_under[ancestor].update(path_of(recent, genus)[1:])

    def home(taxon: int) -> int:
        """The deepest recent taxon with most of the genera of an old one."""
        most = [id for id, count in now_under[taxon].items() if 2 * count > genera[taxon]]
        return taxon if taxon in most else max(most, key=lambda id: len(path_of(recent, id)))

    for id in sorted(wanted - recent.keys()):
        taxon = old[id]
        twin = same_name.get((taxon.name, taxon.rank))
        if twin and taxon.rank != "no rank" and path_of(recent, twin)[-3:] == path_of(old, id)[-3:]:
            yield id, Taxon(twin, MERGED, "")
        elif genera[id]:  # a group that has since been dissolved goes where its members went
            yield id, taxon._replace(parent=home(id))
        elif genera[taxon.parent] and taxon.parent in recent:  # its siblings may have moved out
            yield id, taxon._replace(parent=home(taxon.parent))
        else:
            yield id, taxon


def build(vocab: Path) -> pl.DataFrame:
    dump = vocab / "taxdump_2013"
    nodes = read_nodes(dump / "nodes.dmp.gz", dump / "merged.dmp.gz")
    names = read_names(dump / "names.dmp.gz")
    living = nodes.join(names.filter("scientific"), on="id").select("id", "parent", "rank", "name")
    old = {id: Taxon(*facts) for id, *facts in living.iter_rows()}
    recent = recent_tree(vocab / "lineages_ncbi_2024-09.tsv.gz")

    wanted = set()
    for id, taxon in old.items():
        path = path_of(old, id)
        if taxon.rank in LARGE_GROUPS or BACTERIA in path or ARCHAEA in path:
            wanted.update(path)
    tree = recent | dict(graft(old, recent, wanted))
    for id, parent, _ in nodes.filter(rank=MERGED).iter_rows():
        if parent in tree:
            tree.setdefault(id, Taxon(parent, MERGED, ""))

    other_names = defaultdict(set)
    for id, name, _ in names.filter(pl.col("id").is_in(list(tree))).iter_rows():
        other_names[tree[id].parent if tree[id].rank == MERGED else id].add(name)
    for id, (name, rank) in RENAMED.items():
        other_names[id].add(tree[id].name)
        tree[id] = tree[id]._replace(name=name, rank=rank)

    rows = []
    for id, (parent, rank, name) in sorted(tree.items()):
        is_group = " sp. " not in name and name.endswith((" group", " complex"))
        named = id in recent or rank not in ("species", "no rank") or is_group or BINOMIAL.match(name)
        others = sorted(other_names[id] - {name}) if named else []
        rows.append((id, parent, rank, name if named else "", others))
    schema = {"id": pl.Int32, "parent": pl.Int32, "rank": pl.String, "name": pl.String}
    return pl.DataFrame(rows, schema | {"other_names": pl.List(pl.String)}, orient="row")


if __name__ == "__main__":
    facts = build(Path(sys.argv[1]))
    facts.write_parquet(SHIPPED, compression_level=22, row_group_size=facts.height, statistics=False)
    print(f"{facts.height:,} taxa, {SHIPPED.stat().st_size:,} bytes")
