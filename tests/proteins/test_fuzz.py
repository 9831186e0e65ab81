"""Whatever happens to a file, reading it gives proteins with ids, or a DataError."""

import os
from random import Random

import pytest

from biocurate.errors import DataError
from tests.proteins import invented, invented_xml, scans
from tests.proteins.reading import read_bytes

ROUNDS = int(os.environ.get("BIOCURATE_FUZZ_ROUNDS", "15"))
SAMPLES = {name: text for name, text in vars(scans).items() if name[0].isupper() and len(text) > 100} | {
    write.__name__: write([invented.Entry(), invented.Entry(id="P00002")])
    for write in (invented.flat, invented_xml.xml, invented.json_page, invented.tsv)
}
PIECES = [
    b"",
    b"\n",
    b"\t",
    b"\r",
    b"\0",
    b"\xff",
    b'"',
    b"'",
    b"\\",
    b"&",
    b"&#0;",
    b"<",
    b">",
    b"/",
    b"<!--",
    b"%ff",
]
PIECES += [
    b"<![CDATA[",
    b"{",
    b"}",
    b"[",
    b"]",
    b"null",
    b"\\ud800",
    b";",
    b"=",
    b"\n//\n",
    "é".encode(),
    b"#",
]


def damage(data, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data) + 1)
        end = start + random.choice([0, 0, 1, 8, 60, len(data)])
        data = data[:start] + random.choice([*PIECES, data[random.randrange(start + 1) :][:200]]) + data[end:]
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name):
    random = Random(name)
    for _ in range(ROUNDS):
        data = damage(SAMPLES[name].encode(), random)
        try:
            frame = read_bytes(data, random.choice([None, None, 1000]))
        except DataError as error:
            assert "\n" not in str(error), data
        else:
            assert "" not in frame["id"], data
