"""Invented papers and proteins, and how each service would spell them."""

import random
from dataclasses import dataclass, field
from datetime import date
from html import escape


@dataclass
class Paper:
    pmid: str
    title: str = "An invented paper"
    abstract: str = "An invented abstract."
    doi: str = ""
    pmcid: str = ""
    created: date = field(default_factory=date.today)
    retracted: bool = False
    preprint: bool = False  # only in Europe PMC, where `pmid` is its PPR id

    def xml(self):
        ids = {"pubmed": self.pmid, "doi": self.doi, "pmc": self.pmcid}
        kind = 'UI="D016441">Retracted Publication' if self.retracted else 'UI="D016428">Journal Article'
        return (
            f'<PubmedArticle><MedlineCitation Status="MEDLINE"><PMID Version="1">{self.pmid}</PMID>'
            "<Article><Journal><Title>Invented Letters</Title></Journal>"
            f"<ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract>"
            f"<PublicationTypeList><PublicationType {kind}</PublicationType></PublicationTypeList>"
            "</Article></MedlineCitation><PubmedData><ArticleIdList>"
            + "".join(f'<ArticleId IdType="{k}">{escape(v)}</ArticleId>' for k, v in ids.items() if v)
            + "</ArticleIdList></PubmedData></PubmedArticle>\n"
        )

    def json(self):
        origin = {"source": "PPR"} if self.preprint else {"source": "MED", "pmid": self.pmid}
        return {
            "id": self.pmid,
            **origin,
            "doi": self.doi,
            "pmcid": self.pmcid,
            "title": self.title,
            "abstractText": self.abstract,
        }


@dataclass
class Protein:
    accession: str
    name: str = "Invented protein"
    interpro: tuple = ("IPR000001",)
    pathway: str = ""
    secondary: tuple = ()
    refseq: str = ""
    pmids: tuple = ()
    genome_pmids: tuple = ()
    reviewed: bool = True
    tcdb: bool = False
    created: date = field(default_factory=date.today)

    def flat(self):
        lines = [
            f"ID   {self.accession}_ECOLI   {'Reviewed' if self.reviewed else 'Unreviewed'};   4 AA.",
            f"AC   {'; '.join([self.accession, *self.secondary])};",
            f"DE   RecName: Full={self.name};",
            "OS   Escherichia coli.",
            "OC   Bacteria; Pseudomonadota.",
            "OX   NCBI_TaxID=562;",
        ]
        for number, pmid in enumerate([*self.pmids, *self.genome_pmids], 1):
            scope = (
                "NUCLEOTIDE SEQUENCE [LARGE SCALE GENOMIC DNA]" if pmid in self.genome_pmids else "FUNCTION"
            )
            lines += [f"RN   [{number}]", f"RP   {scope}.", f"RX   PubMed={pmid};"]
        lines += [f"CC   -!- PATHWAY: {self.pathway}."] * bool(self.pathway)
        lines += [f"DR   RefSeq; {self.refseq}.1; -."] * bool(self.refseq)
        lines += [f"DR   InterPro; {entry}; Invented." for entry in self.interpro]
        return "\n".join([*lines, "SQ   SEQUENCE   4 AA;  400 MW;  0 CRC64;", "     MKTA", "//\n"])

    def cells(self):
        """Each of UniProt's field names with its header and this protein's cell."""
        return {
            "accession": ("Entry", self.accession),
            "reviewed": ("Reviewed", "reviewed" if self.reviewed else "unreviewed"),
            "protein_name": ("Protein names", self.name),
            "fragment": ("Fragment", ""),
            "organism_name": ("Organism", "Escherichia coli"),
            "organism_id": ("Organism (ID)", "562"),
            "lineage": ("Taxonomic lineage", "Bacteria (domain), Pseudomonadota (phylum)"),
            "lineage_ids": ("Taxonomic lineage (Ids)", "2 (domain), 1224 (phylum)"),
            "xref_interpro": ("InterPro", "".join(f"{entry};" for entry in self.interpro)),
            "cc_pathway": ("Pathway", self.pathway and f"PATHWAY: {self.pathway}."),
            "ec": ("EC number", ""),
            "keyword": ("Keywords", ""),
            "go_id": ("Gene Ontology IDs", ""),
        }


_WORDS = {
    True: "transporter symporter uptake efflux channel membrane permease sodium gradient antiporter",
    False: "kinase ribosome promoter chromatin splicing cohort tumour helicase mitosis ligase",
}


def _text(seed, relevant, words):
    return " ".join(random.Random(seed).choices(_WORDS[relevant].split(), k=words))


def papers(first, count, *, relevant, **fields):
    """Papers on transport, or on other things, with consecutive PMIDs and DOIs made from them."""
    return [
        Paper(
            str(pmid),
            f"Study of {_text(pmid, relevant, 3)}",
            f"Invented study of a protein: {_text(-pmid, relevant, 12)}.",
            doi=f"10.5555/invented.{pmid}",
            **fields,
        )
        for pmid in range(first, first + count)
    ]


def proteins(first, count, *, relevant, **fields):
    """Transporters, or other proteins, with consecutive accessions: P00001 for 1."""
    return [
        Protein(f"P{n:05}", _text(n, relevant, 3), (f"IPR{(1 if relevant else 100) + n % 3:06}",), **fields)
        for n in range(first, first + count)
    ]
