"""Every format gives the same row, and the fast readers give what a plain parse gives."""

import json
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from biocurate.tables import PROTEINS
from tests.proteins import invented, invented_xml, plain
from tests.proteins.reading import read_bytes

block_sizes = st.sampled_from([700, 2500, None])
NOT_IN_TABLES = {"secondary_ids", "xrefs", "large_scale_pmids", "evidence", "other_text"}


def assert_rows(frame, entries, but=()):
    expected = [{key: value for key, value in entry.row().items() if key not in but} for entry in entries]
    assert frame.select(list(expected[0])).to_dicts() == expected


@given(invented.entries, st.integers(30, 80), st.sampled_from(["\n", "\r\n", "  \n"]), block_sizes)
def test_flat_file_however_it_is_wrapped_and_cut(entries, width, newline, size):
    text = invented.flat(entries, width)
    frame = read_bytes(text.replace("\n", newline), size)
    assert_frame_equal(frame, plain.parse_flat(text))
    assert_rows(frame, entries)


def spell(element, random, prefix):
    """The element in one of the many ways that XML allows."""

    def rarely(*choices):
        return random.choice(choices) if random.random() < 0.04 else ""

    def aside():
        return rarely("<!-- </entry> <accession>X</accession>\n -->", "<?note </entry> ?>", "<!---->")

    def characters(text):
        if random.random() < 0.1:
            return f"<![CDATA[{text}]]>"
        plain_ones = (escape(c, {"'": rarely("&apos;") or "'"}) if c != ">" else c for c in text)
        return "".join(
            (rarely(f"&#{ord(c)};", f"&#x{ord(c):X};") or written) + rarely(aside())
            for c, written in zip(text, plain_ones, strict=True)
        )

    def attribute(name, value):
        quote = rarely("'") or '"'
        value = value.replace("<", "&lt;").replace(">", random.choice([">", "&gt;"]))
        name = f"xmlns:{prefix[:-1]}" if name == "xmlns" and prefix else name
        return (
            f"{rarely(chr(10), '  ') or ' '}{name}{rarely(' =', '= ', '  =  ') or '='}{quote}{value}{quote}"
        )

    pairs = random.sample(list(element.attrib.items()), len(element.attrib))
    start = f"<{prefix}{element.tag}{''.join(attribute(*pair) for pair in pairs)}{rarely(' ')}"
    indent = random.choice(["", "\n  ", "\r\n"])
    inside = "".join(indent + aside() + spell(child, random, prefix) for child in element)
    inside += characters(element.text) if element.text else ""
    if not inside and random.random() < 0.8:
        return f"{start}/>"
    return f"{start}>{inside}</{prefix}{element.tag}{rarely(' ', chr(10))}>"


@given(invented.entries, st.randoms(use_true_random=True), st.sampled_from(["", "", "ns0:"]), block_sizes)
def test_xml_however_it_is_spelled_and_cut(entries, random, prefix, size):
    document = ('<?xml version="1.0"?>\n' + spell(invented_xml.xml_tree(entries), random, prefix)).encode()
    frame = read_bytes(document, size)
    assert_frame_equal(frame, plain.parse_xml(document))
    assert_rows(frame, entries)


@settings(max_examples=20)
@given(invented.entries)
def test_xml_as_a_library_writes_it(entries):
    assert_rows(read_bytes(invented_xml.xml(entries)), entries)


JSON_LAYOUTS = [
    invented.json_page,
    lambda entries: invented.json_page(entries, indent=1, sort_keys=True, ensure_ascii=False),
    lambda entries: "".join(invented.json_page([entry]) for entry in entries) + '{"results":[]}',
    lambda entries: "".join(json.dumps(invented.json_entry(entry)) + "\n" for entry in entries),
    lambda entries: json.dumps([invented.json_entry(entry) for entry in entries]),
    lambda entries: json.dumps(
        {
            "facets": [{"label": 'a "}]" \\', "values": [{}]}] * 30,
            "results": [{"from": "x", "to": invented.json_entry(entry)} for entry in entries],
            "suggestions": [{"query": "y"}] * 60,
        }
    ),
]


@given(invented.entries, st.sampled_from(JSON_LAYOUTS), block_sizes)
def test_json_however_it_is_laid_out_and_cut(entries, layout, size):
    assert_rows(read_bytes(layout(entries), size), entries)


@given(invented.entries, block_sizes)
def test_table(entries, size):
    assert_rows(read_bytes(invented.tsv(entries), size), entries, but=NOT_IN_TABLES)


def test_each_column_can_be_read_alone():
    entries = [invented.Entry()]
    for write in (invented.flat, invented_xml.xml, invented.json_page, invented.tsv):
        whole = read_bytes(write(entries))
        for column in PROTEINS.schema:
            assert_frame_equal(read_bytes(write(entries), columns=[column]), whole.select(column))
