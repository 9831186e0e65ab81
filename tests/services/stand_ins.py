"""UniProt, PubMed, Europe PMC, TCDB and the download sites, as their documentation describes them."""

import re
from datetime import date
from urllib.parse import urlencode

from biocurate.sources.settings import DEFAULT_URLS, url_variable
from tests.services.queries import evaluate, with_word
from tests.services.records import Paper, Protein
from tests.services.server import Response, Server

CHANGED = "Wed, 15 Oct 2025 08:00:00 GMT"


class Services(Server):
    def __init__(self):
        super().__init__(self._route)
        self.papers, self.proteins = {}, {}
        self.deleted = set()  # accessions
        self.release = "2026_01"
        self.page_size = 500  # the most that UniProt and Europe PMC send at once
        self.tcdb = []  # accession and TC number
        self.files = {}  # by name, on any download site

    @property
    def environment(self):
        return {url_variable(name): f"{self.url}/{name}" for name in DEFAULT_URLS}

    def add(self, *records):
        self.papers |= {paper.pmid: paper for paper in records if isinstance(paper, Paper)}
        self.proteins |= {entry.accession: entry for entry in records if isinstance(entry, Protein)}

    def _route(self, request):
        _, service, path = request.path.split("/", 2)
        handler = {
            "ncbi/esearch.fcgi": self._esearch,
            "ncbi/efetch.fcgi": self._efetch,
            "europepmc/search": self._europepmc,
            "uniprot/uniprotkb/search": self._uniprot_search,
            "uniprot/uniprotkb/accessions": self._uniprot_accessions,
        }.get(f"{service}/{path}")
        if handler:
            return handler(request.params)
        name = path.rpartition("/")[2]
        if service == "uniprot":
            return self._uniprot_entry(name)
        if name == "acc2tcid.py":
            return Response("".join(f"{accession}\t{number}\n" for accession, number in self.tcdb))
        if name == "families.py":
            return Response("2.A.1\tThe Invented Facilitator Family \n")
        return self._file(name, request.headers)

    def _file(self, name, headers):
        if name not in self.files:
            return Response("Not found", 404)
        data, changed = Response(self.files[name]).data, {"Last-Modified": CHANGED}
        if "Range" not in headers or headers.get("If-Range") != CHANGED:
            return Response(data, headers=changed)
        start = int(re.fullmatch(r"bytes=(\d+)-", headers["Range"])[1])
        return Response(data[start:], 206 if start < len(data) else 416, changed)

    def _esearch(self, params):
        papers = {pmid: paper for pmid, paper in self.papers.items() if not paper.preprint}
        unknown = []

        def find(term):
            text, name = re.fullmatch(r'"?(.*?)"?(?:\[(\w+)\])?', term).groups("tiab")
            if name.lower() == "uid":
                low, _, high = text.partition(":")
                return (
                    {p for p in papers if int(low) <= int(p) <= int(high)} if high else {low} & papers.keys()
                )
            if name in ("doi", "pmcid"):
                return {
                    pmid for pmid, paper in papers.items() if getattr(paper, name).lower() == text.lower()
                }
            found = set(papers) if text == "all" else with_word(papers, text)
            unknown.extend([] if found else [text])
            return found

        found = evaluate(params["term"], find)
        if params.get("datetype") == "crdt":
            first, last = (
                date.fromisoformat(params[end].replace("/", "-")) for end in ("mindate", "maxdate")
            )
            found = {pmid for pmid in found if first <= papers[pmid].created <= last}
        listed = sorted(found, reverse=True)[: min(int(params.get("retmax", 20)), 9_999)]
        result = {"count": str(len(found)), "retmax": str(len(listed)), "idlist": listed}
        return Response({"esearchresult": result | {"errorlist": {"phrasesnotfound": unknown}}})

    def _efetch(self, params):
        records = "".join(self.papers[pmid].xml() for pmid in params["id"].split(",") if pmid in self.papers)
        return Response(f'<?xml version="1.0" ?>\n<PubmedArticleSet>\n{records}</PubmedArticleSet>\n')

    def _europepmc(self, params):
        def find(term):
            name, _, text = term.partition(":")
            tests = {
                "FIRST_IDATE": lambda paper: _within(paper.created, text),
                "DOI": lambda paper: paper.doi.lower() == text.strip('"'),
                "PMCID": lambda paper: paper.pmcid == text,
                "EXT_ID": lambda paper: paper.pmid == text,
                "SRC": lambda paper: paper.preprint == (text == "PPR"),
            }
            return _where(self.papers, tests[name]) if text else with_word(self.papers, term)

        found = sorted(evaluate(params["query"], find))
        start = int(params["cursorMark"].strip("*+/=") or 0)
        page = found[start : start + min(int(params["pageSize"]), self.page_size)]
        results = {"result": [self.papers[key].json() for key in page]}
        return Response(
            {"hitCount": len(found), "nextCursorMark": f"+{start + len(page)}/=", "resultList": results}
        )

    def _uniprot_search(self, params):
        def find(term):
            name, _, text = term.partition(":")
            tests = {
                "reviewed": lambda entry: entry.reviewed == (text == "true"),
                "taxonomy_id": lambda entry: text == "2",
                "database": lambda entry: entry.tcdb,
                "date_created": lambda entry: _within(entry.created, text),
                "xref": lambda entry: text == f"refseq-{entry.refseq}",
            }
            return _where(self.proteins, tests[name] if text else lambda entry: term in entry.name)

        try:
            if params["query"].count(" OR ") >= 50:
                return Response({"messages": ["Too many OR conditions in query."]}, 400)
            found = sorted(evaluate(params["query"], find))
        except KeyError as error:
            return Response({"url": self.url, "messages": [f"{error} is not a valid search field"]}, 400)
        start = int(params.get("cursor", 0))
        end = start + min(int(params.get("size", 25)), self.page_size)
        headers = {"X-Total-Results": str(len(found)), "X-UniProt-Release": self.release}
        if end < len(found):
            following = urlencode(params | {"cursor": end}, safe=",")
            headers["Link"] = f'<{self.url}/uniprot/uniprotkb/search?{following}>; rel="next"'
        return Response(self._uniprot_text(found[start:end], params), headers=headers)

    def _uniprot_accessions(self, params):
        active = [accession for accession in params["accessions"].split(",") if accession in self.proteins]
        return Response(self._uniprot_text(active[: int(params.get("size", 25))], params))

    def _uniprot_text(self, accessions, params):
        entries = [self.proteins[accession] for accession in accessions]
        if params["format"] != "tsv":
            return "".join(e.flat() if params["format"] == "txt" else f"{e.accession}\n" for e in entries)
        fields = params["fields"].split(",")
        rows = [[Protein("").cells()[name][0] for name in fields]]
        rows += [[entry.cells()[name][1] for name in fields] for entry in entries]
        return "".join("\t".join(row) + "\n" for row in rows)

    def _uniprot_entry(self, accession):
        successors = sorted(_where(self.proteins, lambda entry: accession in entry.secondary))
        if accession in self.proteins:
            return Response({"primaryAccession": accession})
        if len(successors) == 1:
            return Response("", 303, {"Location": f"/uniprot/uniprotkb/{successors[0]}?from={accession}"})
        if successors or accession in self.deleted:
            reason = {"inactiveReasonType": "DEMERGED", "mergeDemergeTo": successors}
            reason = reason if successors else {"inactiveReasonType": "DELETED"}
            return Response(
                {"entryType": "Inactive", "primaryAccession": accession, "inactiveReason": reason}
            )
        return Response({"messages": ["Resource not found"]}, 404)


def _where(records, test):
    return {key for key, record in records.items() if test(record)}


def _within(day, days):
    first, last = days.strip("[]").split(" TO ")
    return first <= str(day) <= last
