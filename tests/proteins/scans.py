"""One invented InterProScan result in each of its formats, and small files of the annotators."""

import json

MD5 = "0" * 32
HEADER = "sp|P00001|INV_ECOLI Invented kinase (Fragment) OS=Escherichia coli OX=1,2,562 GN=invA"

V5_TSV = (
    f"sp|P00001|INV_ECOLI\t{MD5}\t9\tCoils\tCoil\t\t1\t9\t-\tT\t01-02-2024\n"
    f'twin\t{MD5}\t9\tPfam\tPF00001\t"quoted\t1\t9\t1E-9\tT\t01-02-2024\tIPR000001\tA\tGO:0000001(InterPro)\t-\n'
    f"sp|P00001|INV_ECOLI\t{MD5}\t9\tGene3D\tG3DSA:1.10.10.10\t-\t1\t9\t1E-9\tT\t01-02-2024\t-\t-\n"
    f"twin\t{MD5}\t9\tGene3D\tG3DSA:1.10.10.10\t-\t1\t9\t1E-9\tT\t01-02-2024\t-\t-\n"
    f"twin\t{MD5}\t9\tCoils\tCoil\t\t1\t9\t-\tT\t01-02-2024\n"
    f"sp|P00001|INV_ECOLI\t{MD5}\t9\tPfam\tPF00001\t\t1\t4\t1E-9\tT\t01-02-2024\tIPR000001\tA\tGO:0000001\t\n"
    f"sp|P00001|INV_ECOLI\t{MD5}\t9\tPfam\tPF00001\t\t5\t9\t1E-9\tT\t01-02-2024\tIPR000001\tA\t\t\n"
)
V6_TSV = V5_TSV.replace("Gene3D", "CATH-Gene3D").replace("Coils", "COILS").replace("\tT\t", "\tInterPro-N\t")


def _gff(head, *matches):
    ids = ["sp|P00001|INV_ECOLI", "twin"]
    rows = [
        f"{id}\t{source}\t{kind}\t1\t9\t.\t+\t.\t{pairs}\n" for id in ids for source, kind, pairs in matches
    ]
    return f"##gff-version 3\n{head}{''.join(rows)}##FASTA\n>twin\nMKTAYIAKQ\n"


V5_GFF = _gff(
    "##interproscan-version 5.71-102.0\n",
    (".", "polypeptide", f"ID=x;md5={MD5}"),
    ("Coils", "protein_match", "date=01-02-2024;Name=Coil;status=T"),
    ("Gene3D", "protein_match", "Name=G3DSA:1.10.10.10;status=T"),
    (
        "Pfam",
        "protein_match",
        'Ontology_term="GO:0000001";Name=PF00001;Dbxref="InterPro:IPR000001","Reactome:R-1"',
    ),
)


def _v6_gff(pfam):
    return _gff(
        "",
        ("COILS", "coiled_coil", "Name=Coil;Alias=-;Dbxref=InterPro:-;representative=false"),
        ("CATH-Gene3D", "polypeptide_domain", "Name=G3DSA:1.10.10.10;representative=true"),
        ("Pfam", "polypeptide_region", f"{pfam};Ontology_term=GO:0000001;Dbxref=InterPro:IPR000001"),
    )


V6_GFF, V6_GFF_WITH_ALIAS = _v6_gff("Name=PF00001;Alias=A"), _v6_gff("Name=p450;Alias=PF00001")

_PROTEIN_XML = f"""<protein><sequence md5="{MD5}">MKTAYIAKQ</sequence>
<xref id="sp|P00001|INV_ECOLI" name="{HEADER}"/><xref name="twin &lt;2&gt;" id="twin"/><matches>
<coils-match><signature ac="Coil"><signature-library-release library="COILS"/></signature></coils-match>
<hmmer3-match><signature ac="G3DSA:1.10.10.10"><signature-library-release library="GENE3D"/></signature>
<model-ac>1abcA00</model-ac></hmmer3-match>
<hmmer3-match><signature ac="PF00001"><entry ac="IPR000001"><go-xref id="GO:0000001"/>
<pathway-xref id="R-1"/></entry><signature-library-release library="PFAM"/></signature></hmmer3-match>
</matches></protein>"""
V5_XML = f'<protein-matches xmlns="x">{_PROTEIN_XML}</protein-matches>'
V6_XML = f'<results interproscan-version="6.0.0">{_PROTEIN_XML}</results>'.replace("hmmer3-match", "match")
DNA_XML = (
    '<nucleotide-sequence-matches><nucleotide-sequence><xref id="contig"/>'
    f"<orf>{_PROTEIN_XML}</orf></nucleotide-sequence></nucleotide-sequence-matches>"
)


def _match(accession, library, entry=None):
    return {
        "signature": {"accession": accession, "signatureLibraryRelease": {"library": library}, "entry": entry}
    }


def _result(*xrefs):
    entry = {"accession": "IPR000001", "goXRefs": [{"id": "GO:0000001"}]}
    matches = [
        _match("Coil", "COILS"),
        _match("G3DSA:1.10.10.10", "GENE3D"),
        _match("PF00001", "PFAM", entry),
    ]
    return {"md5": MD5, "matches": matches, "xref": list(xrefs)}


def _page(*results):
    return json.dumps({"interproscan-version": "6.0.0", "results": results})


_XREFS = [{"id": "sp|P00001|INV_ECOLI", "name": HEADER}, {"id": "twin", "name": "twin <2>"}]
JSON = _page(_result(*_XREFS))
JSON_LINES = "".join(_page(_result(xref)) + "\n" for xref in _XREFS)
DNA_JSON = _page(
    {"crossReferences": [{"id": "contig"}], "openReadingFrames": [{"protein": _result(*_XREFS)}]}
)

FACTS = """<facts xmlns="http://uniprot.org/urml/facts" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<fact xsi:type="ProteinSignature"><protein>p1</protein><signature type="InterPro">IPR000001</signature></fact>
<fact xsi:type="Protein" id="p1"><sequence isFragment="true">MK</sequence><organism>o1</organism></fact>
<fact xsi:type="Protein" id="p2"><sequence>MK</sequence><organism>o1</organism>
<gene><names>invA invB</names></gene></fact>
<fact xsi:type="TemplateProtein" id="t1"><sequence>MK</sequence></fact>
<fact xsi:type="PositionalProteinSignature"><protein>p1</protein>
<signature type="PFAM">PF00001</signature></fact>
<fact xsi:type="Organism" id="o1"><scientificName>E. coli</scientificName>
<lineage><ids>2 562</ids></lineage></fact>
</facts>"""

PROKKA_TSV = (
    "locus_tag\tftype\tlength_bp\tgene\tEC_number\tCOG\tproduct\n"
    "A_1\tgene\t9\tinvA\t\t\t\nA_1\tCDS\t9\tinvA\t2.7.1.-\t\tKinase, small\n"
    "\trepeat_region\t9\t\t\t\t\nA_2\tCDS\t9\t\t\t\thypothetical protein\nA_3\ttRNA\t9\t\t\t\ttRNA-Ala\n"
)
_ROW = "c1\tProdigal\t{}\t1\t9\t.\t+\t0\t{}\n".format
PROKKA_GFF = (
    "##gff-version 3\n##sequence-region c1 1 99\n"
    + _ROW("gene", "ID=A_1_gene;locus_tag=A_1")
    + _ROW("CDS", "ID=A_1;eC_number=2.7.1.-;gene=invA;locus_tag=A_1;product=Kinase%2C small")
    + _ROW("CDS", "ID=A_2;locus_tag=A_2;product=hypothetical protein")
    + "##FASTA\n>c1\n"
    + "ACGTACGTAC\n" * 30
)
BAKTA_TSV = (
    "# Annotated with Bakta\n#Sequence Id\tType\tStart\tStop\tStrand\tLocus Tag\tGene\tProduct\tDbXrefs\n"
    "c1\tcds\t1\t9\t+\tA_1\tinvA\tKinase, small\tEC:2.7.1.-, EC:3.6.5.n1, SO:0001217\n"
    "c1\toriV\t1\t9\t?\t\t\torigin of replication\t\n"
    "c1\tsorf\t1\t9\t+\tA_2\t\thypothetical protein\t\n"
    "c1\tcds\t1\t9\t+\tA_3\t\t(pseudo) Lyase\tEC:4.1.1.1\n"
    "c1\tcds\t1\t9\t+\tA_4\t\t(5' truncated) (R)-amidase\t\n"
)
BAKTA_GFF = (
    "##gff-version 3\n# Annotated with Bakta\n"
    + _ROW(
        "CDS",
        "ID=A_1;locus_tag=A_1;product=Kinase%2C small;Dbxref=EC:2.7.1.-,EC:3.6.5.n1,SO:0001217;gene=invA",
    )
    + _ROW("CDS", "ID=A_2;locus_tag=A_2;product=hypothetical protein")
    + _ROW("CDS", "ID=A_3;locus_tag=A_3;product=Lyase;ec_number=4.1.1.1;pseudogene=unitary")
    + _ROW("CDS", "ID=A_4;locus_tag=A_4;product=(R)-amidase;pseudo=True")
)
EGGNOG = (
    "## emapper-2.1.7\n#query\tseed_ortholog\tDescription\tPreferred_name\tGOs\tEC\tKEGG_TC\n"
    "A_1\t1.x\tKinase, small\tinvA\tGO:0000001\t2.7.1.1,3.6.5.1\t2.A.1\nA_2\t1.y\t-\t-\t-\t-\t-\n"
    "## 2 queries scanned\n"
)
EGGNOG_2020 = (
    "# emapper version: emapper-1.0.3\n#query_name\tPreferred_name\tGOs\tEC"
    + "\tx" * 12
    + "\tBiGG_Reaction\n"
    "A_1\tinvA\tGO:0000001\t2.7.1.1,3.6.5.1"
    + "\t" * 18
    + "Kinase, small\nA_2"
    + "\t" * 21
    + "\n# 2 queries scanned\n"
)
