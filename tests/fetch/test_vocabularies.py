import io
import json
import tarfile

import pytest

from biocurate.vocab.store import Vocabularies, cache_dir
from tests.services import server
from tests.services.stand_ins import CHANGED

RULE = "_" * 60


def taxdump(**files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, rows in files.items():
            data = "".join("\t|\t".join(row.split("|")) + "\t|\n" for row in rows).encode()
            member = tarfile.TarInfo(f"{name}.dmp")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


FILES = {
    "go-basic.obo": "format-version: 1.2\ndata-version: releases/2026-01-01\n\n"
    "[Term]\nid: GO:0006810\nname: transport\n\n"
    "[Term]\nid: GO:0006811\nname: ion transport\nis_a: GO:0006810\n",
    "keywlist.txt": f"Release:     2026_01 of 28-Jan-2026\n{RULE}\nID   Transport.\nAC   KW-0813\n//\n",
    "uniprotkb_kw2go": "!version date: 2026/01/01\n"
    "UniProtKB-KW:KW-0813 Transport > GO:transport ; GO:0006810\n",
    "pathlist.txt": f"Release:     2026_01 of 28-Jan-2026\n{RULE}\nID   Invented.\nAC   UPA00001\n//\n",
    "entry.list": "ENTRY_AC\tENTRY_TYPE\tENTRY_NAME\nIPR999998\tFamily\tInvented\nIPR999999\tFamily\tChild\n",
    "ParentChildTreeFile.txt": "IPR999998::Invented::\n--IPR999999::Child::\n",
    "taxdump.tar.gz": taxdump(
        nodes=["1|1|no rank", "2|1|domain", "99999999|2|species"],
        names=["2|Bacteria||scientific name", "99999999|Inventus primus||scientific name"],
        merged=["99999998|99999999"],
    ),
}
RELEASES = {
    "go": "2026-01-01",
    "keywords": "2026_01",
    "pathways": "2026_01",
    "interpro": CHANGED,
    "taxonomy": CHANGED,
}


@pytest.fixture(autouse=True)
def _stocked(services):
    services.files = dict(FILES)


def in_use():
    files = (path for path in cache_dir().rglob("*") if path.is_file() and ".downloads" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_vocabularies_are_cached_with_their_releases_and_found_there(cli):
    for name in RELEASES:
        assert cli("fetch", name).code == 0
    recorded = json.loads((cache_dir() / "releases.json").read_text())
    assert {name: entry["release"] for name, entry in recorded.items()} == RELEASES
    vocabularies = Vocabularies()
    assert "GO:0006810" in vocabularies.go.ancestors("GO:0006811")
    assert vocabularies.keyword_map[1] == [("Transport", "GO:0006810")]
    assert vocabularies.interpro.filter(id="IPR999999")["parent"].item() == "IPR999998"
    assert vocabularies.taxonomy.resolve("Inventus primus") == "99999999"


@pytest.mark.parametrize(
    "fault", [server.maintenance, server.dropped, server.body("Sorry"), server.status(404)]
)
@pytest.mark.parametrize("name", RELEASES)
def test_a_failed_download_replaces_nothing(cli, services, name, fault):
    assert cli("fetch", name).code == 0
    before, last = in_use(), services.requests[-1].path
    services.files["entry.list"] += "IPR999990\tFamily\tNewer\n"
    services.fail(last, fault)
    failed = cli("fetch", name)
    assert (failed.code, failed.err.count("\n")) == (1, 1)
    assert in_use() == before


def test_a_download_resumes_in_the_next_run(cli, services, monkeypatch, tmp_path):
    monkeypatch.setenv("BIOCURATE_RETRIES", "0")
    services.fail("go-basic", server.dropped, times=1)
    assert cli("fetch", "go", "-o", tmp_path).code == 1
    assert cli("fetch", "go", "-o", tmp_path).code == 0
    assert services.requests[-1].headers["Range"] == f"bytes={len(FILES['go-basic.obo']) // 2}-"
    assert (tmp_path / "go-basic.obo").read_text() == FILES["go-basic.obo"]


def test_half_of_an_older_release_is_not_continued(cli, services):
    older = FILES["go-basic.obo"].replace("2026", "2025")
    services.fail(
        "go-basic", lambda _: server.Response(older, 200, {"Last-Modified": "earlier"}, 0.5), times=1
    )
    assert cli("fetch", "go").code == 0
    assert Vocabularies().go.release == "2026-01-01"
