"""A first query for a project that has none, worked out from its positives."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta

import polars as pl
import Stemmer

from biocurate.project.memory import Proposal
from biocurate.sources import pubmed, uniprot
from biocurate.sources.client import Client

_TRIED_TERMS = 60
_MOST_TERMS = 15
_WEEKLY_BUDGET = 3_000  # papers, a tenth of PubMed
_WEEKS_COUNTED = 4
_DOMAINS = {"Bacteria": 2, "Archaea": 2157, "Eukaryota": 2759, "Viruses": 10239}
# Words that titles in every field are full of.
_GENERAL = """
    activity analysis application associated based cell clinical compared comparison control disease effect
    evaluation expression factor function gene human model new novel patient protein response result risk role
    study therapy treatment trial use
"""
_WORD = r"\b[a-z][a-z0-9]{2,}\b"


def propose_for_papers(positives: pl.DataFrame, client: Client | None) -> Proposal | None:
    """A few words that cover most positives and little else. Without a `client`, it is a rougher guess."""
    titles = positives["title"].str.to_lowercase()
    texts = titles + " " + positives["abstract"].str.to_lowercase()
    covers = {term: _rows_with(texts, term) for term in _frequent_terms(titles)}
    if not covers:
        return None
    if client:
        weekly = {term: _papers_a_week(client, _any_of([term])) for term in covers}
    else:  # a word that abstracts use far more often than titles do is common everywhere
        weekly = {
            term: 100 * (len(rows) / len(_rows_with(titles, term))) ** 3 for term, rows in covers.items()
        }
    terms = _cover(covers, weekly)
    query, pmids = _any_of(terms), positives.filter(pl.col("pmid") != "")["pmid"].to_list()
    if client and pmids:
        tested, found = len(pmids), pubmed.count_among(client, query, pmids)
    else:
        tested, found = positives.height, len(set().union(*(covers[term] for term in terms)))
    volume = round(_papers_a_week(client, query)) if client else None
    return Proposal("pubmed_query", query, positives.height, tested, found, volume)


def propose_for_proteins(positives: pl.DataFrame, client: Client | None) -> Proposal | None:
    """All new Swiss-Prot entries of the positives' domains of life: they are few enough to rank."""
    if (positives["word_counts"] != "").all():  # anonymous counts cannot rank UniProt's records
        return None
    domains = positives["lineage"].list.set_intersection(list(_DOMAINS)).list.first()
    taxa = [] if domains.has_nulls() else sorted(_DOMAINS[name] for name in domains.unique())
    query = "reviewed:true"
    if 0 < len(taxa) < len(_DOMAINS):
        query += f" AND ({' OR '.join(f'taxonomy_id:{taxon}' for taxon in taxa)})"
    last_year = uniprot.created(query, (date.today() - timedelta(weeks=52), date.today()))
    weekly = round(uniprot.survey(client, last_year).count / 52) if client else None
    return Proposal(
        "uniprot_query", query, positives.height, positives.height, int(positives["reviewed"].sum()), weekly
    )


def _frequent_terms(titles: pl.Series) -> list[str]:
    """The commonest words of the titles, which name the subject; a * stands for a word's several endings."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stemmer = Stemmer.Stemmer("english")
    general = set(stemmer.stemWords(_GENERAL.split()))
    uses: Counter[str] = Counter()
    forms: defaultdict[str, set[str]] = defaultdict(set)
    for title in titles.str.extract_all(_WORD).to_list():
        stems = {word: stemmer.stemWord(word) for word in title if word not in ENGLISH_STOP_WORDS}
        uses.update(set(stems.values()) - general)
        for word, stem in stems.items():
            forms[stem].add(word)

    def spelled(stem: str) -> str:
        words = sorted(forms[stem])
        start = os.path.commonprefix(words)  # noqa: RUF071
        return f"{start}*" if len(words) > 1 and len(start) >= 4 else words[0]  # PubMed needs four letters

    return [spelled(stem) for stem in sorted(uses, key=lambda stem: (-uses[stem], stem))[:_TRIED_TERMS]]


def _rows_with(texts: pl.Series, term: str) -> set[int]:
    pattern = rf"\b{term[:-1]}" if term.endswith("*") else rf"\b{term}\b"
    return set(texts.str.contains(pattern).arg_true())


def _cover(covers: Mapping[str, set[int]], weekly: Mapping[str, float]) -> list[str]:
    """Take, again and again, the term that adds most positives for the reading that it brings."""
    chosen: list[str] = []
    covered: set[int] = set()
    while len(chosen) < _MOST_TERMS:
        room = _WEEKLY_BUDGET - sum(weekly[term] for term in chosen)
        useful = [term for term in covers if covers[term] - covered]
        affordable = [term for term in useful if weekly[term] <= room] or ([] if chosen else useful)
        if not affordable:
            break
        # The root favours broad terms, which carry over to papers not yet seen, over many rare ones.
        chosen.append(
            max(affordable, key=lambda term: len(covers[term] - covered) / (weekly[term] + 10) ** 0.5)
        )
        covered |= covers[chosen[-1]]
    return chosen


def _any_of(terms: list[str]) -> str:
    return " OR ".join(f"{term}[tiab]" for term in terms)


def _papers_a_week(client: Client, query: str) -> float:
    window = (date.today() - timedelta(weeks=_WEEKS_COUNTED), date.today() - timedelta(1))
    return pubmed.count(client, query, window) / _WEEKS_COUNTED
