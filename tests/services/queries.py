"""The AND, OR and brackets that all three services' queries share."""

import re

_TOKEN = re.compile(r'[()]|(?:"[^"]*"|\[[^\]]*\]|[^\s()])+')


def evaluate(query, find):
    """The set that a query selects, left to right, where `find(term)` is the set that one term selects."""
    tokens = iter(_TOKEN.findall(query))

    def group():
        found, operator = None, "AND"
        for token in tokens:
            if token == ")":
                break
            if token in ("AND", "OR"):
                operator = token
                continue
            part = group() if token == "(" else find(token)
            found = part if found is None else found & part if operator == "AND" else found | part
            operator = "AND"
        return found or set()

    return group()


def with_word(papers, term):
    pattern = re.compile(rf"\b{re.escape(term.rstrip('*'))}" + ("" if term.endswith("*") else r"\b"), re.I)
    return {key for key, paper in papers.items() if pattern.search(f"{paper.title} {paper.abstract}")}
