"""Routes for what goes in and out: updates, queries, uploads and downloads."""

import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends, Form, Request, UploadFile
from fastapi.responses import Response

from biocurate.errors import DataError, UsageError
from biocurate.formats.id_lists import parse_ids
from biocurate.formats.writing import write_table
from biocurate.project.config import SOURCES
from biocurate.project.schema import Kind, Role
from biocurate.web.guard import UPLOAD_PATH
from biocurate.web.visit import Visit

router = APIRouter()


@router.get("/sources")
def sources(visit: Visit, kind: Kind | None = None) -> Response:
    review = visit.review
    return visit.page("sources", kind or review.first_kind(), status=review.status(), update=review.update)


async def _edited_queries(request: Request) -> dict[str, str]:
    """Only those that differ from what the page showed: an update or a colleague may have set the others."""
    form = await request.form()
    typed, shown = (
        {f"{source}_query": " ".join(str(form.get(f"{source}_{field}", "")).split()) for source in SOURCES}
        for field in ("query", "shown")
    )
    return {name: query for name, query in typed.items() if query != shown[name]}


Queries = Annotated[dict[str, str], Depends(_edited_queries)]


@router.post("/sources/update")
def update(visit: Visit, queries: Queries) -> Response:
    visit.review.set_queries(**queries)
    visit.review.update.start()
    return visit.go("/sources")


@router.get("/sources/update")
def update_state(visit: Visit) -> dict[str, bool]:
    return {"running": visit.review.update.running}


@router.post("/sources/queries")
def edit_queries(visit: Visit, queries: Queries) -> Response:
    visit.review.set_queries(**queries)
    return visit.go("/sources", "Saved. The next update uses these queries.")


@router.post(UPLOAD_PATH)
def add(
    visit: Visit,
    role: Annotated[Role, Form()] = "candidate",
    ids: Annotated[str, Form()] = "",
    files: list[UploadFile] | None = None,
) -> Response:
    with TemporaryDirectory() as folder:
        pasted = parse_ids(ids)
        if ids.strip() and pasted.is_empty():
            raise UsageError("the pasted text has no PMID, DOI, PMCID or accession")
        items: list[Path | pl.DataFrame] = [pasted] if pasted.height else []
        items += [_save(upload, Path(folder)) for upload in files or () if upload.filename]
        if not items:
            raise UsageError("paste some ids, or choose a file")
        try:
            outcome = visit.review.add(items, role)
        except DataError as error:  # the curator knows the file by its name, not by where it was put
            raise DataError(str(error).replace(folder + os.sep, "")) from None
    return visit.go("/sources", outcome)


@router.get("/accepted.xlsx")
def accepted(visit: Visit) -> Response:
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return _download(visit.review.accepted(), "accepted.xlsx", media_type)


@router.get("/vetoes.tsv")
def vetoes(visit: Visit) -> Response:
    return _download(visit.review.vetoes(), "vetoes.tsv", "text/tab-separated-values")


def _save(upload: UploadFile, folder: Path) -> Path:
    path = folder / (re.sub(r"[^\w. -]", "_", upload.filename or "")[-60:].strip(". ") or "upload")
    if path.exists():
        raise UsageError(f"two files are named {path.name}; add them one at a time")
    with path.open("wb") as saved:
        shutil.copyfileobj(upload.file, saved)
    return path


def _download(table: pl.DataFrame, name: str, media_type: str) -> Response:
    with TemporaryDirectory() as folder:
        write_table(table, path := Path(folder, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type=media_type, headers=headers)
