"""Routes for reading and deciding: the card, the list, the history and the overview."""

from typing import Annotated, Literal
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Form, Query
from fastapi.responses import Response

from biocurate.errors import UsageError
from biocurate.project.decisions import MAX_NAME
from biocurate.project.queue import Mode
from biocurate.project.schema import Kind
from biocurate.web.visit import NAME_COOKIE, Visit

router = APIRouter()

View = Literal["review", "list", "history", "overview"]
PageNumber = Annotated[int, Query(ge=1, le=10**9)]
_YEAR_SECONDS = 365 * 86_400


@router.get("/")
def start(visit: Visit) -> Response:
    return visit.go(f"/{visit.review.first_kind()}/review")


@router.post("/curator")
def change_name(visit: Visit, name: Annotated[str, Form(max_length=MAX_NAME, pattern=r"\S")]) -> Response:
    visit.review.leave(visit.name or "")
    response = visit.go("/")
    response.set_cookie(NAME_COOKIE, quote(name.strip()), _YEAR_SECONDS, httponly=True, samesite="lax")
    return response


@router.get("/{kind}/review")
def card(visit: Visit, kind: Kind, mode: Mode = "queue", id: str = "", audit: bool = False) -> Response:
    shown = None
    if visit.name:
        review = visit.review
        shown = review.card(kind, id, audit=audit) if id else review.next_card(kind, visit.name, mode=mode)
    return visit.page("review", kind, card=shown, mode=mode, picked=bool(id), name_of=visit.review.name_of)


@router.post("/{kind}/decide")
def decide(
    visit: Visit,
    kind: Kind,
    label: Annotated[str, Form()],
    id: Annotated[list[str] | None, Form()] = None,
    note: Annotated[str, Form()] = "",
    audit: Annotated[bool, Form()] = False,
    view: Annotated[View, Form()] = "review",
    query: Annotated[str, Form()] = "",
) -> Response:
    if not id:
        raise UsageError("select at least one item first")
    visit.review.decide(kind, id, label, curator=visit.curator, note=note.strip(), audit=audit)
    return visit.go(f"/{kind}/{view}", query=dict(parse_qsl(query)))


@router.post("/{kind}/undo")
def undo(
    visit: Visit, kind: Kind, view: Annotated[View, Form()] = "review", query: Annotated[str, Form()] = ""
) -> Response:
    undone = visit.review.undo(kind, visit.curator)
    place: dict[str, object] = dict(parse_qsl(query))
    if view == "review" and len(undone) == 1:
        place |= {"id": undone[0]["id"], "audit": undone[0]["audit"]}
    notice = f"Took back {len(undone):,} decision{'s' * (len(undone) > 1)}." if undone else "Nothing to undo."
    return visit.go(f"/{kind}/{view}", notice, query=place)


@router.get("/{kind}/list")
def items(
    visit: Visit,
    kind: Kind,
    q: Annotated[str, Query(max_length=500)] = "",
    show: str = "waiting",
    order: str = "best",
    page: PageNumber = 1,
) -> Response:
    found = visit.review.items(kind, query=q, show=show, order=order, page=page)
    return visit.page("list", kind, page=found, query={"q": q, "show": show, "order": order})


@router.get("/{kind}/history")
def history(visit: Visit, kind: Kind, by: str = "", page: PageNumber = 1) -> Response:
    return visit.page(
        "history", kind, page=visit.review.history(kind, curator=by, page=page), query={"by": by}
    )


@router.get("/{kind}/overview")
def overview(visit: Visit, kind: Kind) -> Response:
    return visit.page("overview", kind, overview=visit.review.overview(kind))
