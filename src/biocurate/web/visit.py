"""One request's curator, and the pages and redirects that answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import unquote, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from biocurate.api.review import Review
from biocurate.errors import UsageError
from biocurate.web import wording

NAME_COOKIE = "biocurate_curator"

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(wording.GLOBALS)
_TEMPLATES.filters.update(wording.FILTERS)


@dataclass(frozen=True)
class Site:
    review: Review
    default_curator: str | None
    notices: dict[str, str] = field(default_factory=dict)  # for each curator's next page


@dataclass(frozen=True)
class _Visit:
    site: Site
    name: str | None

    @property
    def review(self) -> Review:
        return self.site.review

    @property
    def curator(self) -> str:
        if not self.name:
            raise UsageError("give your name first; reload the page")
        return self.name

    def page(self, view: str, kind: str, **values: object) -> Response:
        template = _TEMPLATES.get_template(f"{view if self.name else 'name'}.html")
        return HTMLResponse(
            template.render(
                view=view,
                kind=kind,
                curator=self.name or "",
                config=self.review.config,
                standing=self.review.standing(kind, self.name or ""),
                notice=self.site.notices.pop(self.name or "", ""),
                **values,
            )
        )

    def go(self, path: str, notice: str = "", query: Mapping[str, object] | None = None) -> Response:
        if notice:
            self.site.notices[self.curator] = notice
        given = urlencode({name: value for name, value in (query or {}).items() if value})
        return RedirectResponse(f"{path}?{given}" if given else path, 303)


async def _visit(request: Request) -> _Visit:
    site: Site = request.app.state.site
    return _Visit(site, unquote(request.cookies.get(NAME_COOKIE, "")) or site.default_curator)


Visit = Annotated[_Visit, Depends(_visit)]


def failure_page(problem: str, status: int) -> Response:
    return HTMLResponse(_TEMPLATES.get_template("failure.html").render(problem=problem), status)
