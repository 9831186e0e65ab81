"""The application: routes, static files, the guard, and failures as pages."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from biocurate.api.review import Review
from biocurate.errors import BiocurateError
from biocurate.web import reviewing, sources
from biocurate.web.guard import Guard
from biocurate.web.visit import Site, failure_page


def create_app(
    review: Review, *, token: str | None = None, curator: str | None = None, port: int = 0
) -> FastAPI:
    """The page of one project. Visitors are asked their names unless `curator` gives a default."""
    app = FastAPI(openapi_url=None)
    app.state.site = Site(review, curator)
    app.add_middleware(Guard, token=token, port=port)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(sources.router)
    app.include_router(reviewing.router)
    for failure in (BiocurateError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return failure_page(error.detail, error.status_code)
    if isinstance(error, RequestValidationError):
        problems = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
        return failure_page("; ".join(problems), 400)
    return failure_page(str(error), 400)
