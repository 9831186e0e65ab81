"""The same two invented papers in each format."""

PUBMED_XML = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "https://dtd.invalid/pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">90000001</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2013 Dec-2014 Jan</MedlineDate></PubDate></JournalIssue>
<Title>Invented Letters</Title></Journal>
<ArticleTitle>An invented Ca<sup>2+</sup> pump</ArticleTitle>
<ELocationID EIdType="pii">S1</ELocationID><ELocationID EIdType="doi" ValidYN="Y">10.5555/Pump</ELocationID>
<Abstract><AbstractText Label="AIM">Invented: <i>pmpA</i> moves &lt;5 ions.</AbstractText>
<AbstractText Label="RESULT">It does.</AbstractText>
<CopyrightInformation>Ours</CopyrightInformation></Abstract>
<AuthorList><Author><LastName>M&#xfc;ller</LastName><ForeName>Ann B</ForeName><Initials>AB</Initials></Author>
<Author><CollectiveName>Pump Group</CollectiveName></Author></AuthorList>
<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType></PublicationTypeList>
</Article>
<ChemicalList><Chemical><NameOfSubstance>Calcium (ion)</NameOfSubstance></Chemical></ChemicalList>
<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn">
<PMID>90000009</PMID></CommentsCorrections>
</CommentsCorrectionsList>
<MeshHeadingList><MeshHeading><DescriptorName>Biological Transport, Active</DescriptorName>
<QualifierName>physiology</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="pmc">PMC900</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList>
</Reference></ReferenceList></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID Version="1">90000002</PMID>
<Book><BookTitle>Invented Porins</BookTitle><PubDate><Year>1999</Year></PubDate></Book>
</BookDocument></PubmedBookArticle>
</PubmedArticleSet>
"""

MEDLINE = """
PMID- 90000001
DP  - 2013 Dec-2014 Jan
TI  - An invented Ca2+
      pump
LID - S1 [pii]
LID - 10.5555/Pump [doi]
AB  - AIM: Invented: pmpA moves <5 ions.
{blank}
      RESULT: It does.
FAU - Müller, Ann B
AU  - Müller AB
CN  - Pump Group
PT  - Journal Article
JT  - Invented Letters
RN  - 0 (Calcium (ion))
RIN - Invented Letters. PMID: 90000009
MH  - *Biological Transport,
      Active/physiology
PMC - PMC900
SO  - Invented Letters. 2013.

PMID- 90000002
DP  - 1999
BTI - Invented Porins
""".format(blank=" " * 6)

RIS = """Provider: an invented exporter

1.
TY  - JOUR
T1  - An invented Ca2+
pump
A1  - Müller AB
A1  - Pump Group
JF  - Invented Letters
Y1  - 2013/12//undefined
N2  - AIM: Invented: pmpA moves <5 ions. RESULT: It does.
DO  - https://doi.org/10.5555/Pump
AN  - 90000001
DP  - NLM
C2  - PMC900
KW  - ions
pumps
ER  -
TI  - between records

2.
TY  - BOOK
TI  - Invented Porins
PY  - 1999///
AB  -
DB  - Scopus
C2  - 90000002
ER  -
"""

EUROPEPMC = """{"version": "6.9", "resultList": {"result": [
{"id": "90000001", "source": "MED", "pmid": "90000001", "pmcid": "PMC900", "doi": "10.5555/Pump",
 "title": "An invented Ca&lt;sup&gt;2+&lt;/sup&gt; pump", "pubYear": "2013",
 "abstractText": "<h4>AIM</h4>Invented: <i>pmpA</i> moves <5 ions.<h4>RESULT</h4>It does.",
 "authorString": "Müller AB, Pump Group.", "journalInfo": {"journal": {"title": "Invented Letters"}},
 "pubTypeList": {"pubType": ["Journal Article"]}, "chemicalList": {"chemical": [{"name": "Calcium (ion)"}]},
 "meshHeadingList": {"meshHeading": [{"descriptorName": "Biological Transport, Active"}]},
 "commentCorrectionList": {"commentCorrection": [{"id": "90000009", "type": "Retraction in"}]}},
{"id": "90000002", "source": "MED", "pmid": "90000002", "title": "Invented Porins", "pubYear": "1999"}]}}
"""

CSV = """PMID,Title,Abstract,Authors,Journal/Book,Publication Year,PMCID,DOI
90000001,An invented Ca2+ pump,AIM: Invented: pmpA moves <5 ions. RESULT: It does.,\
"Müller AB, Pump Group.",Invented Letters,2013,PMC900,10.5555/Pump
90000002,Invented Porins,,,,1999,,
"""

JSONL = """{"pmid": 90000001, "title": "An invented Ca2+ pump", "authors": ["Müller AB", "Pump Group"], \
"abstract": ["AIM: Invented: pmpA moves <5 ions.", "RESULT: It does."], "journal": "Invented Letters", \
"year": "2013-12-01", "pmcid": "PMC900", "doi": "doi:10.5555/Pump"}

{"pmid": "90000002", "title": "Invented Porins", "year": 1999, "authors": null, "doi": NaN}
"""

PAPERS = {
    "xml": PUBMED_XML,
    "medline": MEDLINE,
    "ris": RIS,
    "europepmc": EUROPEPMC,
    "csv": CSV,
    "jsonl": JSONL,
}
