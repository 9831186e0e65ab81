"""A vocabulary whose terms have ancestors: GO, or UniProt's keywords."""

from collections.abc import Iterable
from functools import cached_property

from biocurate.errors import DataError
from biocurate.formats.vocabularies import Term
from biocurate.vocab.suggestions import did_you_mean


class Terms:
    """A GO term's id is its accession. A keyword's is its name, as in protein records."""

    def __init__(self, noun: str, release: str, terms: Iterable[Term]) -> None:
        self.noun = noun
        self.release = release
        self.terms = {term.id: term for term in terms}
        self._ancestors: dict[str, tuple[str, ...]] = {}

    def resolve(self, given: str) -> str:
        """The id of the term with this id, former id or name; an error with suggestions if there is none."""
        term = self._find(given)
        if term is None:
            names = (term.name for term in self.terms.values() if not term.obsolete)
            known = self.terms if given[:3].upper() == "GO:" else names
            raise DataError(f"unknown {self.noun} {given!r}{did_you_mean(given, known)}")
        if term.obsolete and len(term.replaced_by) != 1:
            advice = " or ".join(term.replaced_by) or "a current term"
            raise DataError(f"the {self.noun} {given!r} is obsolete in release {self.release}; use {advice}")
        return term.replaced_by[0] if term.obsolete else term.id

    def name(self, id: str) -> str:
        term = self._find(id)
        return term.name if term else id

    def ancestors(self, id: str) -> tuple[str, ...]:
        """All broader terms, sorted. Those of a former id include the term that it now stands for."""
        if id not in self._ancestors:
            found: set[str] = set()
            waiting = [id]
            while waiting:
                if term := self._find(waiting.pop()):
                    new = {term.id, *term.parents, *term.replaced_by} - found
                    found |= new
                    for each in new:
                        if each in self._ancestors:
                            found.update(self._ancestors[each])
                        else:
                            waiting.append(each)
            self._ancestors[id] = tuple(sorted(found - {id}))
        return self._ancestors[id]

    def below(self, ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """For each spelling of a descendant of any of `ids`, those of `ids` that are above it."""
        above: dict[str, list[str]] = {}
        for top in sorted(set(ids)):
            found, waiting = {top}, [top]
            while waiting:
                new = set(self._children.get(waiting.pop(), ())) - found
                found |= new
                waiting += new
            for id in found - {top}:
                above.setdefault(id, []).append(top)
        return {id: tuple(above[id]) for id in sorted(above)}

    def _find(self, given: str) -> Term | None:
        return self.terms.get(given) or self._spellings.get(given.lower())

    @cached_property
    def _spellings(self) -> dict[str, Term]:
        current_last = sorted(self.terms.values(), key=lambda term: not term.obsolete)
        return {each.lower(): term for term in current_last for each in (term.id, term.name, *term.aliases)}

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for term in self.terms.values():
            children.setdefault(term.id, []).extend(term.aliases)
            for parent in (*term.parents, *term.replaced_by):
                children.setdefault(parent, []).append(term.id)
        return children
