"""Invented UniProtKB entries, and how the flat file, JSON and tables write them."""

import json
import re
from dataclasses import dataclass, field

from hypothesis import strategies as st

RULE, PAPER, INFERRED = "ECO:0000255|HAMAP-Rule:MF_00001", "ECO:0000269|PubMed:11", "ECO:0000305"
GO_CODES = {"IEA": "ECO:0007669", "IDA": "ECO:0000314"}


@dataclass
class Entry:
    id: str = "P00001"
    secondary_ids: list = field(default_factory=list)
    reviewed: bool = True
    fragment: bool = False
    names: list = field(default_factory=lambda: ["Invented synthase", "Its other name"])
    genes: list = field(default_factory=lambda: ["invA", "b0001"])
    pathways: dict = field(default_factory=lambda: {"Invented biosynthesis; B from A: step 1/2": [RULE]})
    ec: dict = field(default_factory=lambda: {"1.1.1.1": [PAPER, INFERRED]})
    keywords: dict = field(default_factory=lambda: {"Transport": []})
    go: dict = field(default_factory=lambda: {"GO:0005215": "IEA"})
    references: list = field(default_factory=lambda: [("11", "An invented title", False)])
    function: list = field(default_factory=lambda: ["Makes B"])
    interpro: list = field(default_factory=lambda: ["IPR000001"])
    tcdb: list = field(default_factory=list)

    @property
    def entry_name(self):
        return f"{'INV' if self.reviewed else self.id}_ECOLI"

    def row(self):
        tagged = {"pathway": self.pathways, "ec": self.ec, "keyword": self.keywords}
        evidence = [
            dict(
                zip(
                    ["kind", "annotation", "code", "source"], [kind, value, *tag.split("|"), ""], strict=False
                )
            )
            for kind, values in tagged.items()
            for value, tags in values.items()
            for tag in tags
        ]
        evidence += [
            {"kind": "go", "annotation": term, "code": GO_CODES[code], "source": "InterPro"}
            for term, code in self.go.items()
        ]
        others = [*self.names[1:], "A + H(+) = B", *(title for _, title, _ in self.references)]
        same = ("id", "secondary_ids", "entry_name", "reviewed", "fragment", "genes", "interpro", "tcdb")
        return {
            **{name: getattr(self, name) for name in same},
            **{name: list(getattr(self, name)) for name in ("pathways", "ec", "keywords", "go")},
            "name": self.names[0],
            "taxon_id": "562",
            "organism": "Escherichia coli (Colibacillus)",
            "lineage": ["Bacteria", "Pseudomonadota"],
            "signatures": ["3.40.50.720", "PF00001"],
            "xrefs": ["AAA00001", "WP_000000001"],
            "evidence": evidence,
            "pmids": [pmid for pmid, _, _ in self.references],
            "large_scale_pmids": [pmid for pmid, _, large in self.references if large],
            "function": " ".join(f"{text}." for text in self.function),
            "location": "Cell membrane; Multi-pass membrane protein. Cytoplasm. Mostly at the poles.",
            "family": "invented family, Made-up subfamily",
            "other_text": " ".join(f"{text}." for text in others),
            "origin": "uniprot",
        }


_WORDS = [
    "L-lysine",
    "N- and C-terminal",
    "5'-phosphate",
    "Ca(2+)",
    "(1->4)-glucan",
    "A & B",
    "pH < 7",
    "café",
]
_WORDS += [
    "beta-D-glucose-1,6-bisphosphate",
    'so-called "gate"',
    "of",
    "x='y'",
    "ratio 1:2",
    "αβ barrel",
    "why?!",
]
_phrases = st.lists(st.sampled_from(_WORDS), min_size=1, max_size=12).map(
    lambda words: f"A {' '.join(words)} b"
)
_tags = st.lists(st.sampled_from([RULE, PAPER, INFERRED, "ECO:0000303|Ref.2"]), max_size=3, unique=True)


def _some(values, least=0):
    return st.lists(st.sampled_from(values), min_size=least, max_size=3, unique=True)


entries = st.lists(
    st.builds(
        Entry,
        id=st.sampled_from(["P00001", "Q9ZZZ9", "A0A000ZZZ1"]),
        secondary_ids=st.integers(0, 14).map(lambda count: [f"Q{number:05}" for number in range(count)]),
        reviewed=st.booleans(),
        fragment=st.booleans(),
        names=st.lists(_phrases, min_size=1, max_size=3),
        genes=_some(["invA", "b0001", "inv-1"]),
        pathways=st.dictionaries(_phrases.map("Metabolism; {}: step 1/2".format), _tags, max_size=3),
        ec=st.dictionaries(st.sampled_from(["1.1.1.1", "3.6.5.n1", "2.-.-.-"]), _tags, max_size=2),
        keywords=st.dictionaries(st.sampled_from(["ATP-binding", "Ion transport", "4Fe-4S"]), _tags),
        go=st.dictionaries(st.sampled_from(["GO:0005215", "GO:0016020"]), st.sampled_from(list(GO_CODES))),
        references=st.lists(
            st.tuples(st.integers(1, 10**8).map(str), _phrases, st.booleans()),
            max_size=3,
            unique_by=lambda r: r[0],
        ),
        function=st.lists(_phrases, max_size=2),
        interpro=_some(["IPR000001", "IPR000002"]),
        tcdb=_some(["2.A.1.1.1"]),
    ),
    min_size=1,
    max_size=3,
)


def _braces(tags, before=" "):
    return f"{before}{{{', '.join(tags)}}}" if tags else ""


def _comments(entry):
    return {
        "FUNCTION": [f"{text} (PubMed:11, PubMed:12).{_braces([PAPER])}." for text in entry.function],
        "CATALYTIC ACTIVITY": [f"Reaction=A + H(+) = B; Xref=Rhea:RHEA:1; EC=9.9.9.9; Evidence={{{RULE}}};"],
        "PATHWAY": [f"{text}{_braces(tags, '. ')}." for text, tags in entry.pathways.items()],
        "SUBCELLULAR LOCATION": [
            f"[Isoform 2]: Cell membrane {{{RULE}}}; Multi-pass membrane protein. Cytoplasm. "
            f"Note=Mostly at the poles. {{{INFERRED}}}."
        ],
        "SIMILARITY": [f"Belongs to the invented family. Made-up subfamily. {{{INFERRED}}}."],
    }


def _wrap(text, first, later, width):
    """As UniProt does: at blanks, and after hyphens."""
    lines = [first]
    for word in re.findall(r"[^ -]*(?:-+ ?| |$)", text):
        if len(lines[-1] + word) > width and lines[-1] not in (first, later) and not word.startswith(">"):
            lines.append(later)
        lines[-1] += word
    return [line.rstrip() for line in lines]


def flat(entries, width=80):
    lines = []

    def add(code, text):
        if text.strip(".;"):
            lines.extend(_wrap(text, f"{code}   ", f"{code}   ", width))

    for entry in entries:
        lines.append(f"ID   {entry.entry_name}   {'Reviewed' if entry.reviewed else 'Unreviewed'};   4 AA.")
        add("AC", "; ".join([entry.id, *entry.secondary_ids]) + ";")
        lines.append(f"DE   RecName: Full={entry.names[0]}{_braces([RULE])};")
        lines += [f"DE            EC={number}{_braces(tags)};" for number, tags in entry.ec.items()]
        lines += [f"DE   AltName: Full={name};" for name in entry.names[1:]]
        lines += ["DE   Flags: Precursor; Fragment;"] * entry.fragment
        if entry.genes:
            others = f" Synonyms={', '.join(entry.genes[1:])};" * (len(entry.genes) > 1)
            add("GN", f"Name={entry.genes[0]}{_braces([RULE, PAPER])};{others}")
        add("OS", "Escherichia coli (Colibacillus).")
        add("OC", "Bacteria; Pseudomonadota.")
        lines += [f"OX   NCBI_TaxID=562{_braces([PAPER])};", "OH   NCBI_TaxID=9606; Homo sapiens (Human)."]
        for number, (pmid, title, large) in enumerate(entry.references, 1):
            lines.append(f"RN   [{number}]{_braces([PAPER])}")
            add("RP", "NUCLEOTIDE SEQUENCE" + " [LARGE SCALE GENOMIC DNA]" * large + ".")
            lines += ["RC   STRAIN=K12;", f"RX   MEDLINE=1; PubMed={pmid}; DOI=10.1/x;", "RA   Nobody A.;"]
            add("RT", f'"{title}.";')
            lines.append("RL   J. Invent. 1:1-2(2000).")
        for topic, texts in _comments(entry).items():
            for text in texts:
                lines += _wrap(text, f"CC   -!- {topic}: ", "CC       ", width)
        lines += ["CC   ---------", "CC   A licence.", "CC   ---------"]
        lines += ["DR   EMBL; X00001; AAA00001.1; -; mRNA.", "DR   EMBL; X00002; -; NOT_ANNOTATED_CDS; mRNA."]
        lines += ["DR   RefSeq; WP_000000001.1; NZ_1.1. [P00001-2]"]
        lines += [f"DR   TCDB; {number}; a family." for number in entry.tcdb]
        lines += [f"DR   GO; {term}; F:a term; {code}:InterPro." for term, code in entry.go.items()]
        lines += ["DR   Gene3D; 3.40.50.720; -; 1.", *(f"DR   InterPro; {id}; CDD." for id in entry.interpro)]
        lines += ["DR   Pfam; PF00001; SMART; 1."]
        add("KW", "; ".join(word + _braces(tags) for word, tags in entry.keywords.items()) + ".")
        lines += [
            "FT   LIPID           1",
            'FT                   /note="ID   x"',
            "SQ   SEQUENCE   4 AA;",
            "     MKTA",
            "//",
        ]
    return "\n".join([*lines, ""])


def json_entry(entry):
    def value(text, tags=(), key="value"):
        parts = [re.split("[|:]", tag.replace("|Ref.", "|Reference:Ref.")) for tag in tags]
        evidences = [
            dict(zip(["evidenceCode", "source", "id"], [f"ECO:{code}", *source], strict=False))
            for _, code, *source in parts
        ]
        return {key: text, "evidences": evidences} if tags else {key: text}

    def refer(database, id, **properties):
        return {
            "database": database,
            "id": id,
            "properties": [{"key": k, "value": v} for k, v in properties.items()],
        }

    def comment(topic, text, tags=()):
        return {"commentType": topic, "texts": [value(text, tags)]}

    places = [{"location": value("Cell membrane"), "topology": value("Multi-pass membrane protein")}]
    return {
        "entryType": "UniProtKB reviewed (Swiss-Prot)" if entry.reviewed else "UniProtKB unreviewed (TrEMBL)",
        "primaryAccession": entry.id,
        "secondaryAccessions": entry.secondary_ids,
        "uniProtkbId": entry.entry_name,
        "organism": {
            "scientificName": "Escherichia coli",
            "commonName": "Colibacillus",
            "taxonId": 562,
            "lineage": ["Bacteria", "Pseudomonadota"],
        },
        "proteinDescription": {
            "recommendedName": {
                "fullName": value(entry.names[0], [RULE]),
                "ecNumbers": [value(*item) for item in entry.ec.items()],
            },
            "alternativeNames": [{"fullName": value(name)} for name in entry.names[1:]],
            "flag": "Fragment" if entry.fragment else "Precursor",
        },
        "genes": [{"geneName": value(gene)} for gene in entry.genes],
        "comments": [
            *(comment("FUNCTION", f"{text} (PubMed:11)") for text in entry.function),
            {
                "commentType": "CATALYTIC ACTIVITY",
                "reaction": {"name": "A + H(+) = B", "ecNumber": "9.9.9.9"},
            },
            *(comment("PATHWAY", *item) for item in entry.pathways.items()),
            {
                "commentType": "SUBCELLULAR LOCATION",
                "molecule": "Isoform 2",
                "subcellularLocations": [*places, {"location": value("Cytoplasm")}],
                "note": {"texts": [value("Mostly at the poles")]},
            },
            comment("SIMILARITY", "Belongs to the invented family. Made-up subfamily"),
        ],
        "keywords": [value(*item, key="name") for item in entry.keywords.items()],
        "references": [
            {
                "citation": {"title": f"{title}.", "citationCrossReferences": [refer("PubMed", pmid)]},
                "referencePositions": ["NUCLEOTIDE SEQUENCE" + " [LARGE SCALE GENOMIC DNA]" * large],
            }
            for pmid, title, large in entry.references
        ],
        "uniProtKBCrossReferences": [
            refer("EMBL", "X00001", ProteinId="AAA00001.1"),
            refer("EMBL", "X00002", ProteinId="-"),
            refer("RefSeq", "WP_000000001.1"),
            *(refer("TCDB", number) for number in entry.tcdb),
            *(refer("GO", term, GoEvidenceType=f"{code}:InterPro") for term, code in entry.go.items()),
            refer("Gene3D", "3.40.50.720"),
            *(refer("InterPro", id) for id in entry.interpro),
            refer("Pfam", "PF00001"),
        ],
    }


def json_page(entries, **options):
    return json.dumps({"results": [json_entry(entry) for entry in entries]}, **options)


def tsv(entries):
    def cells(entry):
        comments = {
            topic: "; ".join(f"{topic}: {text}" for text in texts)
            for topic, texts in _comments(entry).items()
        }
        bracketed = [
            *(f"EC {number}" for number in entry.ec),
            *entry.names[1:],
            *["Fragment"] * entry.fragment,
        ]
        return {
            "Entry": entry.id,
            "Entry Name": entry.entry_name,
            "Reviewed": "reviewed" if entry.reviewed else "unreviewed",
            "Protein names": entry.names[0] + "".join(f" ({text})" for text in bracketed),
            "Gene Names": " ".join(entry.genes),
            "Organism": "Escherichia coli (Colibacillus)",
            "Organism (ID)": "562",
            "Taxonomic lineage": "Bacteria (domain), Pseudomonadota (no rank)",
            "EC number": "; ".join(entry.ec),
            "Function [CC]": comments["FUNCTION"],
            "Catalytic activity": comments["CATALYTIC ACTIVITY"],
            "Pathway": comments["PATHWAY"],
            "Subcellular location [CC]": comments["SUBCELLULAR LOCATION"],
            "Protein families": "invented family, Made-up subfamily",
            "Keywords": ";".join(entry.keywords),
            "Gene Ontology (GO)": "; ".join(f"a term [{term}]" for term in entry.go),
            "PubMed ID": "; ".join(pmid for pmid, _, _ in entry.references),
            "TCDB": "".join(f"{number};" for number in entry.tcdb),
            "Pfam": "PF00001;",
            "Gene3D": "3.40.50.720 [P00001-2];",
            "InterPro": "".join(f"{id};" for id in entry.interpro),
        }

    table = [cells(entry) for entry in entries]
    return "".join("\t".join(row) + "\n" for row in [table[0], *(row.values() for row in table)])
