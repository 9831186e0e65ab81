"""Self-contained HTML pages from the templates beside this module."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from biocurate import __version__
from biocurate.files import PathLike, replace_whole


def write_page(template: str, path: PathLike, **values: Any) -> None:
    """Fill `template` in, with every value escaped, and write it whole or not at all."""
    loader = PackageLoader("biocurate.report")
    pages = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters |= {"whole": _whole, "ratio": _ratio, "percent": _percent}
    pages.globals |= {"version": __version__, "embed": lambda name: Markup(loader.get_source(pages, name)[0])}
    html = pages.get_template(template).render(values)
    with replace_whole(path) as draft:
        draft.write_text(html, encoding="utf-8", newline="\n")


def _whole(number: float | None) -> str:
    return "" if number is None else f"{number:,.0f}"


def _ratio(number: float | None) -> str:
    return "" if number is None else f"{number:.3f}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
