"""A project's `biocurate.toml`: read strictly, written with comments, edited without losing any."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from tomlkit.exceptions import TOMLKitError

from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, replace_whole
from biocurate.sources.settings import DEFAULT_URLS

CONFIG_FILE = "biocurate.toml"
FORMAT = 1
SOURCES = ("pubmed", "europepmc", "uniprot")

Value = TypeVar("Value")


def _setting(default: Value, section: str, comment: str, bounds: tuple[float, float] | None = None) -> Value:
    return field(default=default, metadata={"section": section, "comment": comment, "bounds": bounds})


@dataclass(frozen=True)
class Config:
    """A project's settings. Each is the key of its name, in its section of the file."""

    name: str = _setting("", "project", "Shown on the review page.")
    pubmed_query: str = _setting(
        "",
        "sources",
        "New papers, as you would search at pubmed.ncbi.nlm.nih.gov. Be generous: the ranking does the"
        " sifting. With no query, `project update` proposes one.",
    )
    europepmc_query: str = _setting(
        "", "sources", "New papers from Europe PMC, in its own syntax. Add AND SRC:PPR for preprints only."
    )
    uniprot_query: str = _setting("", "sources", "New protein records, as you would search at uniprot.org.")
    first_days: int = _setting(30, "sources", "How far back a new literature query looks.", (1, 36_500))
    first_protein_days: int = _setting(
        365, "sources", "How far back a new UniProt query looks. Its releases are months apart.", (1, 36_500)
    )
    overlap_days: int = _setting(
        7, "sources", "Each fetch starts this long before the last good one, for late arrivals.", (1, 365)
    )
    max_records: int = _setting(
        100_000, "sources", "A query that finds more than this in one update is refused.", (1, 10_000_000)
    )
    holdings_file: str = _setting(
        "",
        "holdings",
        "A list of what your database holds now, read again at each update: ids or records, in any format"
        " that --positives takes. A relative path starts at this folder.",
    )
    holdings_query: str = _setting("", "holdings", "A UniProt query for its proteins, such as database:tcdb.")
    tcdb: bool = _setting(False, "holdings", "Count the proteins in TCDB's current list as held.")
    cited_papers: bool = _setting(
        False,
        "holdings",
        "If you give no list of papers, count those that the held proteins' UniProt entries cite, except"
        " genome-scale studies.",
    )
    method: str = _setting("default", "review", "How to rank: default, document, record or asreview.")
    audit_share: float = _setting(
        0.1, "review", "The share of cards drawn at random, which keeps the estimates honest.", (0, 1)
    )
    expire_days: int = _setting(
        60, "review", "Unread low scorers leave the queue after this long, and stay searchable.", (1, 36_500)
    )
    urls: Mapping[str, str] = field(default_factory=dict)

    @property
    def queries(self) -> dict[str, str]:
        """The searches for new items that are set, by source."""
        return {source: query for source in SOURCES if (query := getattr(self, f"{source}_query"))}

    @property
    def has_sources(self) -> bool:
        return bool(self.queries or self.holdings_query or self.tcdb)


_SETTINGS = {setting.name: setting for setting in fields(Config) if setting.metadata}

TEMPLATES = {
    # The workflow of Sehgal et al. (2011), without their limit to 108 journals.
    "tcdb": Config(pubmed_query="protein[tiab]", uniprot_query="reviewed:true", tcdb=True, cited_papers=True),
}


def load_config(folder: PathLike) -> Config:
    """The settings of the project in `folder`."""
    path = Path(folder, CONFIG_FILE)
    content = _read(path).unwrap()
    version = content.pop("format", None)
    if version != FORMAT:
        newer = isinstance(version, int) and version > FORMAT
        advice = "is from a newer biocurate; upgrade" if newer else f"must start with: format = {FORMAT}"
        raise DataError(advice, str(path))
    values: dict[str, Any] = {}
    urls: dict[str, str] = {}
    try:
        for section, entries in content.items():
            if not isinstance(entries, dict):
                raise UsageError(_misplaced(section))
            for key, value in entries.items():
                if section == "urls":
                    urls[key] = _checked_url(key, value)
                elif key in _SETTINGS and _SETTINGS[key].metadata["section"] == section:
                    values[key] = _checked(key, value)
                else:
                    raise UsageError(_misplaced(key))
    except UsageError as error:
        raise DataError(str(error), str(path)) from None
    return Config(**values, urls=urls)


def config_text(title: str, template: str | None = None, **values: object) -> str:
    """A commented file with every setting: `values`, else the template's, else the default."""
    if template is not None and template not in TEMPLATES:
        raise UsageError(f"there is no template {template!r}; choose from: {', '.join(TEMPLATES)}")
    config = replace(TEMPLATES[template] if template else Config(), name=title)
    lines = ["# A biocurate project. Edit freely: changes apply from the next update.", f"format = {FORMAT}"]
    for name, setting in _SETTINGS.items():
        if (header := f"[{setting.metadata['section']}]") not in lines:
            lines += ["", header]
        lines += [f"# {line}" for line in textwrap.wrap(setting.metadata["comment"], 96)]
        lines.append(f"{name} = {_toml(_checked(name, values.get(name, getattr(config, name)))).as_string()}")
    lines += ["", "[urls]", "# To use a mirror, remove the # and change the address. API keys never go here."]
    lines += [f'# {service} = "{url}"' for service, url in DEFAULT_URLS.items()]
    return "\n".join(lines) + "\n"


def write_config(folder: PathLike, text: str) -> None:
    with replace_whole(Path(folder, CONFIG_FILE)) as draft:
        draft.write_text(text, encoding="utf-8")


def edit_config(folder: PathLike, **values: object) -> Config:
    """Change some settings, keeping the rest of the file as it is, and return them all."""
    load_config(folder)
    document = _read(Path(folder, CONFIG_FILE))
    for name, value in values.items():
        section = document.setdefault(_SETTINGS[name].metadata["section"], tomlkit.table())
        section[name] = _toml(_checked(name, value))
    write_config(folder, document.as_string())
    return load_config(folder)


def _read(path: Path) -> tomlkit.TOMLDocument:
    if not path.is_file():
        folder = str(path.parent)
        raise DataError(f"is not a project; start one with: biocurate project init {folder}", folder)
    try:
        return tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    except (TOMLKitError, UnicodeDecodeError) as error:
        advice = "put a query that has \"double quotes\" inside 'single quotes'"
        raise DataError(f"is not valid UTF-8 TOML ({error}); {advice}", str(path)) from None


def _toml(value: Any) -> tomlkit.items.Item:
    """Queries are full of double quotes, which read best unescaped."""
    if isinstance(value, str):
        return tomlkit.string(value, literal='"' in value and "'" not in value and value.isprintable())
    item: tomlkit.items.Item = tomlkit.item(value)
    return item


def _checked(name: str, value: Any) -> Any:
    setting = _SETTINGS[name]
    expected = type(setting.default)
    if type(value) is not expected and (type(value), expected) != (int, float):
        wanted = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
        raise UsageError(f"{name} is {value!r}, but must be {wanted[expected]}")
    if (bounds := setting.metadata["bounds"]) and not bounds[0] <= value <= bounds[1]:
        raise UsageError(f"{name} is {value}, but must be from {bounds[0]} to {bounds[1]}")
    return value.strip() if isinstance(value, str) else value


def _checked_url(service: str, url: object) -> str:
    if service not in DEFAULT_URLS or not isinstance(url, str):
        raise UsageError(f"[urls] takes addresses in quotes for {', '.join(DEFAULT_URLS)}; check {service}")
    return url


def _misplaced(key: str) -> str:
    if "key" in key.lower():
        return f"remove {key}: API keys are read only from the environment (NCBI_API_KEY)"
    for name in get_close_matches(key, _SETTINGS, n=1):
        return f"unknown setting {key}; did you mean {name}, under [{_SETTINGS[name].metadata['section']}]?"
    return f"unknown setting {key}; remove it"
