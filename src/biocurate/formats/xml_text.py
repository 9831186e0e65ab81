"""XML read as text: records become strings in one plain form, which simple patterns then search exactly.

Building a tree costs several times more than finding the few elements that we want. In plain form a
record has no comments, CDATA, processing instructions or prefixes on element names; its attributes are
written name="value", in any order; "<" and ">" occur only around tags; and its only references are
&amp; &lt; &gt; and &quot;. Nearly all records arrive so. The rest are rewritten by expat, which also
reports their faults. Nothing is fetched, and documents that declare entities are refused.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from xml.parsers import expat

import numpy as np
import polars as pl

from biocurate.formats.blocks import Block
from biocurate.formats.columns import as_text

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPE = str.maketrans(_ESCAPES)
_BLANK = r"[ \t\r\n]"
_ATTRIBUTE = rf'{_BLANK}+[^ \t\r\n=>]+="[^"]*"'
_PREFIX = rb"(?:[\w.-]+:)?"
_ASIDE = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)
_ROOT = re.compile(
    rb"(?>\s+|<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>)*+<" + _PREFIX + rb"([\w.-]+)", re.S
)
_UNUSUAL = f"""<!|='|{_BLANK}=["']|={_BLANK}+["']|{_BLANK}={_BLANK}+["']"""
_REFERENCE = "&(?:#[0-9]{1,7};|#x[0-9A-Fa-f]{1,6};|[a-z]{2,4};)?"


def root_name(head: bytes) -> str | None:
    """The name of the document's root element, or None if this is not XML."""
    found = _ROOT.match(head)
    return found[1].decode() if found else None


def cut_records(*tags: str) -> Callable[[bytes], int]:
    """A `Format.cut` for records that are elements named by one of `tags`."""
    end_tag = _end_tag(tags)

    def cut(data: bytes) -> int:
        asides = [aside.span() for aside in _asides(data)]
        window = 2**12
        while True:  # look near the end first: nearly always, that is enough
            for found in reversed(list(end_tag.finditer(data, max(0, len(data) - window)))):
                while asides and asides[-1][0] > found.start():
                    asides.pop()
                if not asides or asides[-1][1] <= found.start():
                    return found.end()
            if window >= len(data):
                return 0
            asides, window = [aside.span() for aside in _asides(data)], window * 8

    return cut


def records(block: Block, root: str, *tags: str) -> pl.Series:
    """The block's elements named by one of `tags`, in plain form. Checks that the document is whole."""
    block = _without_asides(block)
    names = "|".join(tags).encode()
    start_tag = re.compile(rb"<%b(?:%b)(?:\s[^<]*?)??(?<!/)>" % (_PREFIX, names))
    whole = as_text(block)
    spans = list(_spans(block, whole, start_tag, tags))
    _check_outside(block, spans, root, start_tag)
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    everything = whole.cast(pl.Binary).new_from_index(0, len(spans))
    found = everything.bin.slice(pl.Series(starts), pl.Series(ends - starts)).cast(pl.String)

    unusual = found.str.contains(_UNUSUAL).to_numpy(writable=True)
    if spans and not _balanced(block.data, starts[0], ends[-1]):
        unusual |= [not _balanced(block.data, start, end) for start, end in spans]
    references = found.str.extract_all(_REFERENCE).explode().drop_nulls().unique().to_list()
    meanings = {name: _meaning(name) for name in references if name not in _ESCAPES.values()}
    if None in meanings.values():
        unusual |= found.str.contains("&").to_numpy()
    if known := {name: meaning for name, meaning in meanings.items() if meaning}:
        found = found.str.replace_many(known)
    if rows := np.flatnonzero(unusual).tolist():
        found.scatter(rows, [_rewrite(block, *spans[row]) for row in rows])
    prefixed = found.str.contains(r"\A<[^ \t\r\n>]*:|xmlns:[^=]*=").any()
    return found.str.replace_all(r"<(/?)[A-Za-z_][A-Za-z0-9_.-]*:", "<${1}") if prefixed else found


def start_tag(name: str, **attribute: str) -> str:
    """A pattern for a start tag or an empty element, with at most one `attribute=pattern` to match."""
    wanted = "".join(f'(?:{_ATTRIBUTE})*?{_BLANK}+{key}="(?:{value})"' for key, value in attribute.items())
    return f"<(?:{name}){wanted}[^>]*>" if wanted else f"<(?:{name})(?:[ \t\r\n/][^>]*)?>"


def element(name: str, **attribute: str) -> str:
    """A pattern for a whole element, which must not have one of the same name inside it."""
    start = start_tag(name, **attribute).removesuffix(">")
    start = start.removesuffix("[^>]*") if attribute else f"<(?:{name})"
    attributes = f"(?:{_ATTRIBUTE})*{_BLANK}*"
    return f"{start}{attributes}(?:/>|>(?s:.*?)</(?:{name}){_BLANK}*>)"


def attribute(tags: pl.Expr, name: str) -> pl.Expr:
    """The value of an attribute of the tag that each string starts with, or null."""
    before = rf'\A<[^ \t\r\n>]+(?:{_ATTRIBUTE})*?{_BLANK}+{name}="'
    value = tags.str.extract(f'{before}[^"]*', 0).str.split('"').list.last()
    return unescape(value.str.replace_all(r"\r\n|[\t\r\n]", " "))


def text(markup: pl.Expr) -> pl.Expr:
    """The text without its tags, on one line."""
    bare = markup.str.replace_all("<[^>]*>", "").str.strip_chars(" \t\r\n")
    return unescape(bare.str.replace_all(rf"[\t\r\n]{_BLANK}*| {_BLANK}+", " "))


def unescape(escaped: pl.Expr) -> pl.Expr:
    return escaped.str.replace_many(list(_ESCAPES.values()), list(_ESCAPES))


def _end_tag(tags: tuple[str, ...]) -> re.Pattern[bytes]:
    return re.compile(rb"</%b(?:%b)\s*>" % (_PREFIX, "|".join(tags).encode()))


def _asides(data: bytes) -> Iterator[re.Match[bytes]]:
    """Comments, CDATA and processing instructions, found by their second character, which is rare."""
    places = []
    for mark in b"!?":
        place = 0
        while (place := data.find(mark, place + 1)) > 0:
            if data[place - 1] == ord("<"):
                places.append(place - 1)
    end = 0
    for place in sorted(places):
        if place >= end and (aside := _ASIDE.match(data, place)):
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


def _spans(
    block: Block, whole: pl.Series, start_tag: re.Pattern[bytes], tags: tuple[str, ...]
) -> Iterator[tuple[int, int]]:
    data, end_tag = block.data, _end_tag(tags)
    first = start_tag.search(data)
    if first and b":" in first[0].split()[0]:
        closings = list(end_tag.finditer(data))
    else:
        places = whole.str.find_many([f"</{tag}" for tag in tags]).explode().drop_nulls()
        closings = [closing for place in places if (closing := end_tag.match(data, place))]
    end = 0
    for closing in closings:
        opening = start_tag.search(data, end, closing.start())
        if opening is None:
            raise block.error(f"{closing[0].decode()} has no start; download the file again", closing.start())
        end = closing.end()
        yield opening.start(), end


def _check_outside(
    block: Block, spans: list[tuple[int, int]], root: str, start_tag: re.Pattern[bytes]
) -> None:
    """Check what lies around the records: one whole document, or several end to end."""
    marks = re.compile(
        rb"(?P<entity><!ENTITY)|(?P<error><(?i:error)>[^<]*)|(?P<record>%b)|<(?P<end>/?)%b%b(?:\s[^<]*?)??(?P<empty>/?)>"
        % (start_tag.pattern, _PREFIX, root.encode())
    )
    cut_short = f"the document is cut short: </{root}> is missing; download it again"
    inside, end = not block.first, 0
    for (_, start), (stop, _) in pairwise([(0, 0), *spans, (len(block.data), 0)]):
        for mark in marks.finditer(block.data, start, stop):
            if mark["entity"]:
                raise block.error("declares its own entities, which biocurate does not expand", mark.start())
            if mark["error"]:
                said = " ".join(mark["error"][7:].decode().split())[:200]
                raise block.error(f"the server failed ({said}); download it again", mark.start())
            if mark["record"] or inside != bool(mark["end"]):
                raise block.error(cut_short, mark.start())
            inside, end = not inside and not mark["empty"], mark.end()
    if block.last and inside:
        raise block.error(cut_short, len(block.data.rstrip()))
    if block.last and (rest := block.data[end:].lstrip()):
        raise block.error(
            f"found {rest[:60]!r} after </{root}>; download it again", len(block.data) - len(rest)
        )


def _balanced(data: bytes, start: int, end: int) -> bool:
    """Whether as many elements end as start, and each "<" has its ">"."""
    text = np.frombuffer(data, np.uint8)[start:end]
    opens, closes, slashes = text == ord("<"), text == ord(">"), text == ord("/")
    ends, empties = np.count_nonzero(opens[:-1] & slashes[1:]), np.count_nonzero(slashes[:-1] & closes[1:])
    return bool(np.count_nonzero(opens) == np.count_nonzero(closes) == 2 * ends + empties)


def _meaning(reference: str) -> str | None:
    """What a reference stands for, in plain form; None if XML does not allow it."""
    if not reference.startswith("&#"):
        return "'" if reference == "&apos;" else None
    code = int(reference[3:-1], 16) if reference[2] == "x" else int(reference[2:-1])
    allowed = code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF
    return chr(code).translate(_ESCAPE) if allowed else None


def _rewrite(block: Block, start: int, end: int) -> str:
    parts: list[str] = []

    def open_element(name: str, attributes: dict[str, str]) -> None:
        pairs = "".join(f' {key}="{value.translate(_ESCAPE)}"' for key, value in attributes.items())
        parts.append(f"<{name}{pairs}>")

    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = open_element
    parser.EndElementHandler = lambda name: parts.append(f"</{name}>")
    parser.CharacterDataHandler = lambda data: parts.append(data.translate(_ESCAPE))
    try:
        parser.Parse(block.data[start:end], True)
    except expat.ExpatError as error:
        problem = f"damaged XML ({expat.errors.messages[error.code]}); download the file again"
        raise block.error(problem, start + parser.ErrorByteIndex) from None
    return "".join(parts)
