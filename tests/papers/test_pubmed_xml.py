import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biocurate.errors import DataError
from biocurate.formats.reading import read
from tests.papers import plain_pubmed
from tests.papers.samples import PUBMED_XML

PIECES = [
    *("K+", "naïve", "日本", " ", "\n  ", "\r\n", ">", '"', "'", "x='1'", "D016441", "RetractionIn", "1984"),
    *("&amp;", "&lt;i&gt;", "&amp;lt;", "&apos;", "&#946;", "&#x3C;", "&#38;amp;", "&#10;", "&#xa0;"),
    *("<![CDATA[<PMID>5</PMID> & </PubmedArticle>]]>", "<!-- </PubmedArticle><Keyword>no</Keyword> -->"),
    *("<?note <Abstract>?>", "<i>in <b>vivo</b></i>", "<sup/>"),
    '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:mi a="1>0">y</mml:mi></mml:math>',
]


def document(random):
    """A valid file of invented records, spelled in any way that XML allows."""

    def maybe(*parts):
        return "".join(part for part in parts if random.random() < 0.7)

    def some(make):
        return "".join(make() for _ in range(random.randrange(4)))

    def words():
        return "".join(random.choices(PIECES, k=random.randrange(5)))

    def tag(name, *content, **attributes):
        quote, equals = random.choices([('"', "="), ("'", "="), ('"', " = ")], [40, 1, 1])[0]
        pairs = [f" {key}{equals}{quote}{value}{quote}" for key, value in attributes.items() if value]
        start = name + "".join(random.sample(pairs, len(pairs))) + random.choice(["", "", " ", "\n"])
        inside = "".join(content)
        ending = (
            f">{inside}</{name}{random.choice(['', '', ' '])}>" if inside or random.random() < 0.5 else "/>"
        )
        return f"<{start}{ending}" + random.choice(["", "\n  "])

    def pmid():
        return tag("PMID", str(random.randrange(1, 99)), Version=random.choice(["1", "2", ""]))

    def ids():
        kinds = random.sample(["doi", "pmc", "pii"], random.randrange(3))
        return tag(
            "ArticleIdList", *(tag("ArticleId", f"id{random.random()}", IdType=kind) for kind in kinds)
        )

    def references():
        return maybe(tag("ReferenceList", tag("Title", "Cited"), some(lambda: tag("Reference", ids()))))

    def author():
        person = tag("LastName", "O'Ré") + maybe(
            tag("ForeName", "Al B"), tag("Initials", "AB"), tag("Suffix", "Jr")
        )
        name = random.choice([person, tag("CollectiveName", words())])
        return tag("Author", name, tag("AffiliationInfo", tag("Affiliation", words())), ValidYN="Y")

    def section():
        label = random.choice(["", "AIM", "A &amp; B", "UNLABELLED", "p > q", "A\nB"])
        return tag("AbstractText", words(), Label=label, NlmCategory=random.choice(["", "METHODS"]))

    def location():
        kind, valid = random.choice(["doi", "pii"]), random.choice(["Y", "N", ""])
        return tag("ELocationID", f"10.5555/{random.random()}", EIdType=kind, ValidYN=valid)

    def kind():
        return tag("PublicationType", words(), UI=random.choice(["D016428", "D016440", "D016441"]))

    def body():
        return maybe(
            tag("ArticleTitle", words()),
            tag("Abstract", some(section), tag("CopyrightInformation", words())),
            tag("AuthorList", some(author), CompleteYN="Y"),
            tag("VernacularTitle", words()),
        )

    def date():
        return tag(
            "PubDate", random.choice([tag("Year", "2001"), tag("MedlineDate", "Winter 1998-1999"), ""])
        )

    def keywords():
        return some(lambda: tag("KeywordList", some(lambda: tag("Keyword", words(), MajorTopicYN="N"))))

    def article():
        journal = tag("JournalIssue", date()) + maybe(tag("Title", words()), tag("ISOAbbreviation", "J"))
        link = tag("CommentsCorrections", pmid(), RefType=random.choice(["RetractionIn", "RetractionOf"]))
        citation = maybe(
            tag("MedlineJournalInfo", tag("MedlineTA", words())),
            tag("ChemicalList", some(lambda: tag("Chemical", tag("NameOfSubstance", words(), UI="C1")))),
            tag("CommentsCorrectionsList", maybe(link)),
            tag("MeshHeadingList", some(lambda: tag("MeshHeading", tag("DescriptorName", words())))),
            tag("OtherAbstract", section()),
            keywords(),
            tag("InvestigatorList", tag("Investigator", tag("LastName", "Other"))),
        )
        own = tag(
            "Article", tag("Journal", journal), some(location), body(), tag("PublicationTypeList", some(kind))
        )
        data = tag("PubmedData", *random.sample([maybe(ids()), references()], 2))
        return tag("PubmedArticle", tag("MedlineCitation", pmid(), own, citation), data)

    def book():
        people = tag("AuthorList", some(author), Type=random.choice(["authors", "editors"]))
        whole = tag("Book", tag("BookTitle", words()), date(), maybe(people), some(location))
        chapter = tag("BookDocument", pmid(), ids(), whole, body(), some(kind), keywords(), references())
        return tag("PubmedBookArticle", chapter, tag("PubmedBookData", ids()))

    records = [random.choice([article, article, book])() for _ in range(random.randrange(6))]
    return tag("PubmedArticleSet", *records, maybe(tag("DeleteCitation", pmid(), some(pmid))))


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.sampled_from([1, 900, 2**20, 2**20]))
def test_the_fast_reader_equals_a_plain_parse(saved, block_size, random, size):
    data = document(random).encode()
    block_size(size)
    assert read(saved(data), columns=plain_pubmed.COLUMNS).to_dicts() == plain_pubmed.parse(data)


def test_an_update_may_hold_only_deletions(saved):
    pmids = '<PMID Version="1">5</PMID><PMID Version="2">6</PMID>'
    papers = read(saved(f"<PubmedArticleSet><DeleteCitation>{pmids}</DeleteCitation></PubmedArticleSet>"))
    assert papers.select("id", "version", "deleted").rows() == [("5", 1, True), ("6", 2, True)]


def test_a_record_without_a_pmid_is_refused(saved):
    with pytest.raises(DataError, match=r"line 4: a record has no PMID"):
        read(saved(PUBMED_XML.replace('<PMID Version="1">90000001</PMID>', "")))
