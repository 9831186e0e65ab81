"""What InterPro says of the items that rules are made of. Of others, such as EC numbers, it is silent."""

import re
from collections.abc import Iterable

import polars as pl
from scipy.sparse import csr_array

from biocurate.mining.corpus import Corpus
from biocurate.mining.sparse import flags, incidence

_COMMON_WORDS = {
    *("binding", "biosynthesis", "biosynthetic", "conserved", "degradation", "domain", "family", "metabolic"),
    *("metabolism", "pathway", "process", "protein", "subunit", "superfamily", "terminal"),
}
_VAGUE = r"(?i)-like|/|class|family|fold|predicted|probable|putative|related|uncharacteri"


class ItemFacts:
    """Arrays and matrices over the items of a corpus."""

    def __init__(self, corpus: Corpus, interpro: pl.DataFrame) -> None:
        entries = (
            pl.DataFrame({"id": corpus.items}, schema={"id": pl.String})
            .join(interpro, on="id", how="left", maintain_order="left")
            .join(
                interpro.group_by(id="parent").agg(children="id"), on="id", how="left", maintain_order="left"
            )
            .with_columns(pl.col("type", "name", "parent", "processes").fill_null(""))
        )
        self.is_family = (entries["type"] == "Family").to_numpy()
        self.is_domain = (entries["type"] == "Domain").to_numpy()
        self.is_superfamily = (entries["type"] == "Homologous_superfamily").to_numpy()
        # Superfamilies and sites are what scans and releases most often differ in.
        self.is_stable = ~entries["type"].str.contains("superfamily|site|PTM|Repeat").to_numpy()
        self.is_leaf = entries["children"].is_null().to_numpy()
        self.is_child = (entries["parent"] != "").to_numpy()
        self.is_vague = entries["name"].str.contains(_VAGUE).to_numpy()
        self.ec_numbers = incidence(entries["ec"], corpus.ec_numbers)

        self.children = incidence(entries["children"], corpus.items)
        self.ancestors = csr_array(self.children.T)
        while (wider := flags(self.ancestors + self.ancestors @ self.ancestors)).nnz > self.ancestors.nnz:
            self.ancestors = wider

        # By label and item: how much their wording shares, as "Tryptophan synthase" does with its pathway.
        label_stems = _stems(corpus.names)
        stems = label_stems.explode().drop_nulls().unique().to_list()
        self.name_likeness, self.process_likeness = (
            incidence(label_stems, stems) @ incidence(_stems(entries[text]), stems).T
            for text in ("name", "processes")
        )


def _stems(names: Iterable[str]) -> pl.Series:
    """Each name's runs of five letters, which chemical names share where whole words differ."""
    words = ({*re.findall("[a-z]{5,}", name.lower())} - _COMMON_WORDS for name in names)
    stems = (" ".join(word[at : at + 5] for word in each for at in range(len(word) - 4)) for each in words)
    return pl.Series(stems, dtype=pl.String).str.extract_all("[a-z]+")
