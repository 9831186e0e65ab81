"""XML read as text: records become strings in one plain form, which simple patterns then search exactly.

Building a tree costs several times more than finding the few elements that we want. In plain form a
record has no comments, CDATA or processing instructions; its elements have no namespace prefix; its
attributes are written name="value", in any order; and its only references are &amp; &lt; &gt; and &quot;.
Nearly all records arrive so. The rest, and any whose tags may not match, are rewritten by expat, which
reports their faults. Nothing is fetched, and documents that declare entities are refused.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache
from heapq import merge
from itertools import pairwise
from xml.parsers import expat

import numpy as np
import polars as pl

from biocurate.formats.blocks import HEAD_BYTES, Block
from biocurate.formats.columns import as_text, places, slices
from biocurate.formats.xml_nesting import MAX_DEPTH, doubtful

_NEAR_END = 2**16  # a record nearly always ends this close to the end of a block
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPE = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_BLANK = r"[ \t\r\n]"
_ATTRIBUTE = rf'{_BLANK}+[^ \t\r\n=>]+="[^"]*"'
_PREFIX = rb"(?:[\w.-]+:)?"
_TAG_END = re.compile(rb"\s*>")
_ASIDE = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)
_ROOT = re.compile(
    rb"(?>\s+|<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>)*+<" + _PREFIX + rb"([\w.-]+)", re.S
)
# Declarations, and attributes in single quotes or with blanks around "=".
_UNUSUAL = f"""<!|='|{_BLANK}=["']|={_BLANK}+["']|{_BLANK}={_BLANK}+["']"""
_REFERENCE = "&(?:#[0-9]{1,7};|#x[0-9A-Fa-f]{1,6};|[a-z]{2,4};)?"
# What it means to find each kind of thing outside the records.
_OUTSIDE = {
    "entity": "declares its own entities, which biocurate does not expand",
    "error": "the server failed ({found}); download it again",
    "start": "the record that starts here has no end tag, so the file is cut short; download it again",
    "end": "a record ends that never started; download the file again",
    "other": "found {found!r} outside any record, so the file is cut short or damaged; download it again",
}


def root_name(head: bytes) -> str | None:
    """The name of the document's root element, or None if this is not XML."""
    found = _ROOT.match(head)
    return found[1].decode() if found else None


def cut_records(*tags: str) -> Callable[[bytes], int]:
    """A `Format.cut` for records that are elements named by one of `tags`."""
    end_tag = re.compile(rb"</%b(?:%b)\s*>" % (_PREFIX, "|".join(tags).encode()))

    def cut(data: bytes) -> int:
        asides = [aside.span() for aside in _asides(data)]
        for start in (len(data) - _NEAR_END, 0):
            for found in reversed(list(end_tag.finditer(data, max(0, start)))):
                before = bisect(asides, found.span())
                if not before or asides[before - 1][1] <= found.start():
                    return found.end()
        return 0

    return cut


def records(block: Block, root: str, *tags: str, beside: str = "(?!)") -> pl.Series:
    """The block's elements named by one of `tags`, in plain form.

    Checks that the document is whole, and has nothing else in it but what the pattern `beside` matches.
    """
    block = _without_asides(block)
    names = b"(%b)(%b)" % (_PREFIX, "|".join(tags).encode())
    opening = re.compile(rb"<%b(?:\s[^<]*?)??(?<!/)>" % names)
    prefix = first[1] if (first := opening.search(block.data)) else b""
    spans = list(_spans(block.data, opening, prefix))
    _check_outside(block, spans, root, names, beside.encode())
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    found = slices(as_text(block), starts, ends)

    unusual = found.str.contains(_UNUSUAL).to_numpy() | doubtful(block.data, starts, ends)
    references = found.str.extract_all(_REFERENCE).explode().drop_nulls().unique().to_list()
    meanings = {name: _meaning(name) for name in references if name not in _ESCAPES.values()}
    if None in meanings.values():
        unusual |= found.str.contains("&").to_numpy()
    if known := {name: meaning for name, meaning in meanings.items() if meaning}:
        found = found.str.replace_many(known)
    if block.first:  # a program that misspells attributes, say, does so from its first records
        for row in np.flatnonzero((starts < HEAD_BYTES) & ~unusual):
            _parse(expat.ParserCreate("utf-8"), block, *spans[row])
    if rows := np.flatnonzero(unusual).tolist():
        found.scatter(rows, [_rewrite(block, *spans[row]) for row in rows])
    return found.str.replace_all(r"<(/?)[A-Za-z_][A-Za-z0-9_.-]*:", "<${1}") if prefix else found


def start_tag(name: str, **attribute: str) -> str:
    """A pattern for a start tag or an empty element, with at most one `attribute=pattern` to match."""
    return f"{_open_tag(name, attribute)}/?>"


def element(names: str, **attribute: str) -> str:
    """A pattern for a whole element of one of `names` ("a|b"), which has none of its own name inside it."""
    return "(?:{})".format(
        "|".join(
            f"{_open_tag(name, attribute)}(?:/>|>{_markup_without(name)}</{name}{_BLANK}*>)"
            for name in names.split("|")
        )
    )


def _markup_without(name: str) -> str:
    """Not ".*?": to find where a match starts, the engine would run back through the whole record."""
    others = "|".join(f"{name[:size]}[^{name[size]}]" for size in range(len(name)))
    return rf"(?:[^<]|<(?:{others}|{name}[^ \t\r\n/>]))*?"


def _open_tag(name: str, attribute: dict[str, str]) -> str:
    wanted = "".join(f'(?:{_ATTRIBUTE})*?{_BLANK}+{key}="(?:{value})"' for key, value in attribute.items())
    return f"<(?:{name}){wanted}(?:{_ATTRIBUTE})*{_BLANK}*"


def attribute(tags: pl.Expr, name: str) -> pl.Expr:
    """The value of an attribute of the tag that each string starts with, or null."""
    before = rf'\A<[^ \t\r\n>]+(?:{_ATTRIBUTE})*?{_BLANK}+{name}="'
    value = tags.str.extract(f'{before}[^"]*', 0).str.split('"').list.last()
    return value.str.replace_many(dict.fromkeys(["\r\n", *"\t\r\n"], " ") | _UNESCAPES, leftmost=True)


def text(markup: pl.Expr) -> pl.Expr:
    """The text without its tags, on one line."""
    bare = markup.str.replace_all('<(?:[^>"]|"[^"]*")*>', "").str.strip_chars(" \t\r\n")
    return bare.str.replace_all(rf"[\t\r\n]{_BLANK}*| {_BLANK}+", " ").str.replace_many(_UNESCAPES)


def _find_all(data: bytes, part: bytes) -> Iterator[int]:
    place = -1
    while (place := data.find(part, place + 1)) >= 0:
        yield place


def _asides(data: bytes) -> Iterator[re.Match[bytes]]:
    """Comments, CDATA and processing instructions, found by their second character, which is rare."""
    end = 0
    for place in merge(_find_all(data, b"!"), _find_all(data, b"?")):
        if place > end and (aside := _ASIDE.match(data, place - 1)):
            end = aside.end()
            yield aside


def _without_asides(block: Block) -> Block:
    parts: list[bytes | memoryview] = []
    end = 0
    for aside in _asides(block.data):
        if aside[0].startswith(b"<![CDATA["):
            instead = aside[0][9:-3].decode("latin-1").translate(_ESCAPE).encode("latin-1")
        else:  # keep the line numbers, where more blanks change nothing
            following = block.data[aside.end() : aside.end() + 1]
            instead = b"\n" * aside[0].count(b"\n") if following.isspace() else b""
        parts += [memoryview(block.data)[end : aside.start()], instead]
        end = aside.end()
    if not parts:
        return block
    data = b"".join([*parts, memoryview(block.data)[end:]])
    return Block(data, block.file, block.first_line, block.first, block.last)


def _spans(data: bytes, opening: re.Pattern[bytes], prefix: bytes) -> Iterator[tuple[int, int]]:
    @cache
    def end_tags(name: bytes) -> list[int]:
        closing = b"</" + prefix + name
        found = (_TAG_END.match(data, at) for at in (places(data, closing) + len(closing)).tolist())
        return [tag.end() for tag in found if tag]

    end = 0
    while start := opening.search(data, end):
        ends = end_tags(start[2])
        if (following := bisect(ends, start.end())) == len(ends):
            return
        end = ends[following]
        yield start.start(), end


def _check_outside(
    block: Block, spans: list[tuple[int, int]], root: str, names: bytes, beside: bytes
) -> None:
    """Check what lies around the records: one whole document, or several end to end."""
    kinds = {
        "entity": rb"<!ENTITY",
        "error": rb"<(?i:error)>[^<]*",
        "start": rb"<%b(?:\s[^<]*?)??(?<!/)>" % names,
        "end": rb"</%b\s*>" % names,
        "root": rb"</?%b%b(?:\s[^<]*?)??/?>" % (_PREFIX, root.encode()),
        "allowed": rb"<![A-Z][^<>]*>?|\]\s*>|\xef\xbb\xbf|" + beside,
        "other": rb"\S[^<\n]{0,60}",
    }
    marks = re.compile(b"|".join(b"(?P<%b>%b)" % (kind.encode(), part) for kind, part in kinds.items()))
    cut_short = f"the document is cut short: </{root}> is missing; download it again"
    inside, end = not block.first, 0
    for (_, start), (stop, _) in pairwise([(0, 0), *spans, (len(block.data), 0)]):
        for mark in marks.finditer(block.data, start, stop):
            if mark["root"] and inside == mark[0].startswith(b"</"):
                inside, end = not inside and not mark[0].endswith(b"/>"), mark.end()
            elif not mark["allowed"]:
                found = " ".join(mark[0].decode(errors="replace").split())[:200]
                problem = _OUTSIDE.get(mark.lastgroup or "", cut_short).format(found=found)
                raise block.error(problem, mark.start())
    if block.last and inside:
        raise block.error(cut_short, len(block.data.rstrip()))
    if block.last and (rest := block.data[end:].lstrip()):
        found = rest[:60].decode(errors="replace")
        raise block.error(f"found {found!r} after </{root}>; download it again", len(block.data) - len(rest))


def _meaning(reference: str) -> str | None:
    """What a reference stands for, in plain form; None if XML does not allow it."""
    if not reference.startswith("&#"):
        return "'" if reference == "&apos;" else None
    code = int(reference[3:-1], 16) if reference[2] == "x" else int(reference[2:-1])
    allowed = code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF
    return chr(code).translate(_ESCAPE) if allowed else None


def _rewrite(block: Block, start: int, end: int) -> str:
    parts: list[str] = []
    inside: list[str] = []

    def open_element(name: str, attributes: dict[str, str]) -> None:
        if len(inside) == MAX_DEPTH:
            raise block.error(f"a record is nested deeper than the limit of {MAX_DEPTH} levels", start)
        inside.append(name)
        pairs = "".join(f' {key}="{value.translate(_ESCAPE)}"' for key, value in attributes.items())
        parts.append(f"<{name}{pairs}>")

    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = open_element
    parser.EndElementHandler = lambda _: parts.append(f"</{inside.pop()}>")
    parser.CharacterDataHandler = lambda data: parts.append(data.translate(_ESCAPE))
    _parse(parser, block, start, end)
    return "".join(parts)


def _parse(parser: expat.XMLParserType, block: Block, start: int, end: int) -> None:
    try:
        parser.Parse(block.data[start:end], True)
    except expat.ExpatError as error:
        problem = f"damaged XML ({expat.errors.messages[error.code]}); download the file again"
        raise block.error(problem, start + parser.ErrorByteIndex) from None
