"""The vocabularies' files, downloaded and checked before they replace the ones in use."""

import re
import shutil
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

import orjson
from filelock import FileLock

from biocurate.errors import DataError
from biocurate.files import replace_whole
from biocurate.formats import taxdump, vocabularies
from biocurate.sources.client import MAX_DOWNLOAD_BYTES, Client
from biocurate.sources.patience import Service

RELEASES_FILE = "releases.json"
_GO = Service("go", "The Gene Ontology's site")
_UNIPROT = Service("uniprot_ftp", "UniProt's download site")
_EBI = Service("ebi_ftp", "EBI's download site")
_NCBI = Service("ncbi_ftp", "NCBI's download site")
_UNIPROT_DOCS = "current_release/knowledgebase/complete/docs"
_TAXDUMP_FILES = ("nodes.dmp", "names.dmp", "merged.dmp")


@dataclass(frozen=True)
class Release:
    """A vocabulary as it was fetched. `release` is its own version, else the time that it last changed."""

    name: str
    release: str
    fetched: str
    files: list[str]


# Each leaves a vocabulary's files in a folder, and returns their release and names.
Download = Callable[[Client, Path], tuple[str, list[str]]]


def _go(client: Client, drafts: Path) -> tuple[str, list[str]]:
    name = "go-basic.obo"
    (release, _), _ = client.download(_GO, client.url(_GO, name), drafts / name, vocabularies.read_obo)
    return release, [name]


def _keywords(client: Client, drafts: Path) -> tuple[str, list[str]]:
    name, mapping = "keywlist.txt", "uniprotkb_kw2go"
    url = client.url(_UNIPROT, f"{_UNIPROT_DOCS}/{name}")
    (release, keywords), _ = client.download(_UNIPROT, url, drafts / name, vocabularies.read_keywords)
    if any(keyword.go for keyword in keywords):  # GO's own map is only needed for a list without one
        return release, [name]
    url = client.url(_GO, f"external2go/{mapping}")
    client.download(_GO, url, drafts / mapping, vocabularies.read_keyword_map)
    return release, [name, mapping]


def _pathways(client: Client, drafts: Path) -> tuple[str, list[str]]:
    name = "pathlist.txt"
    url = client.url(_UNIPROT, f"{_UNIPROT_DOCS}/{name}")
    _, changed = client.download(_UNIPROT, url, drafts / name, vocabularies.read_pathway_names)
    stated = re.search(rb"^Release: +(\w+)", (drafts / name).read_bytes(), re.MULTILINE)
    return stated[1].decode() if stated else changed, [name]


def _interpro(client: Client, drafts: Path) -> tuple[str, list[str]]:
    entries, tree = drafts / "entry.list", drafts / "ParentChildTreeFile.txt"
    folder = client.url(_EBI, "interpro/current_release")
    _, changed = client.download(_EBI, f"{folder}/{entries.name}", entries, vocabularies.read_interpro)
    client.download(
        _EBI, f"{folder}/{tree.name}", tree, lambda path: vocabularies.read_interpro(entries, path)
    )
    return changed, [entries.name, tree.name]


def _taxonomy(client: Client, drafts: Path) -> tuple[str, list[str]]:
    url = client.url(_NCBI, "taxonomy/taxdump.tar.gz")
    _, changed = client.download(_NCBI, url, drafts / "taxdump.tar.gz", _unpack_taxdump)
    return changed, [f"taxdump/{name}" for name in _TAXDUMP_FILES]


def _unpack_taxdump(archive: Path) -> None:
    nodes, names, merged = targets = [archive.with_name("taxdump") / name for name in _TAXDUMP_FILES]
    nodes.parent.mkdir(exist_ok=True)
    try:
        with tarfile.open(archive) as tar:
            for target in targets:
                member = tar.getmember(target.name)
                content = tar.extractfile(member)
                if content is None or member.size > MAX_DOWNLOAD_BYTES:
                    raise KeyError(target.name)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error, KeyError) as error:
        raise DataError(f"not a whole taxdump: {error}".splitlines()[0], str(archive)) from None
    taxdump.read_nodes(nodes, merged)
    taxdump.read_names(names)


DOWNLOADS: dict[str, Download] = {
    "go": _go,
    "keywords": _keywords,
    "interpro": _interpro,
    "pathways": _pathways,
    "taxonomy": _taxonomy,
}


def install(client: Client, name: str, folder: Path) -> Release:
    """Fetch the vocabulary `name` into `folder`. A download that breaks off is resumed by the next call."""
    drafts = folder / ".downloads" / name
    drafts.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(drafts.parent / "lock"):
        drafts.mkdir(exist_ok=True)
        version, files = DOWNLOADS[name](client, drafts)
        for file in files:
            (folder / file).parent.mkdir(exist_ok=True)
            with replace_whole(folder / file) as draft:
                (drafts / file).replace(draft)
        shutil.rmtree(drafts)
        release = Release(name, version or "unknown", date.today().isoformat(), files)
        record = folder / RELEASES_FILE
        releases = orjson.loads(record.read_bytes()) if record.exists() else {}
        with replace_whole(record) as draft:
            draft.write_bytes(orjson.dumps(releases | {name: asdict(release)}, option=orjson.OPT_INDENT_2))
    return release
