"""The explorer's addresses, and the page that each failure gets."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from urlyard.api import Yard
from urlyard.errors import (
    BusyError,
    HugeSumError,
    NoSourceError,
    NoStoreError,
    TimeLimitError,
    UrlyardError,
    UsageError,
)
from urlyard.query.filters.lists import files_refused
from urlyard.web import downloads, notices, search, typed
from urlyard.web.catalogue import Catalogue, holding
from urlyard.web.fields import FIELDS
from urlyard.web.guard import RequestGuard
from urlyard.web.pages import (
    hosts,
    overview,
    patterns,
    questions,
    rank,
    records,
    sources,
    url,
    urls,
)
from urlyard.web.templating import render, static_text, stylesheet
from urlyard.web.view import IGNORING, View

_TABLE = (*FIELDS, "fields", "sort", "reverse", "skip")
# Each page's function, which names its template, and what its address may hold.
_PAGES: dict[str, tuple[Callable[[Yard, View, Catalogue], dict[str, Any]], Sequence[str]]] = {
    "/": (overview.overview, (*FIELDS,)),
    "/urls": (urls.urls, (*_TABLE, "after", "back", *IGNORING)),
    "/url": (url.url, (*FIELDS, "digest", "skip")),
    "/records": (records.records, _TABLE),
    "/rank": (rank.rank, questions.known_names("top")),
    "/patterns": (patterns.patterns, (*FIELDS, *patterns.SETTINGS, "skip")),
    "/hosts": (hosts.hosts, (*FIELDS, "skip")),
    "/host": (hosts.host, (*FIELDS, "name")),
    "/addresses": (hosts.addresses, (*FIELDS, "skip")),
    "/address": (hosts.address, (*FIELDS, "skip")),
    "/sources": (sources.sources, (*FIELDS,)),
    "/diff": (sources.diff, (*FIELDS, *sources.DIFF_SETTINGS, "skip")),
    "/redirects": (sources.redirects, (*FIELDS, *sources.REDIRECT_SETTINGS, "skip")),
    "/rejects": (sources.rejects, (*sources.REJECT_FILTERS, "reason", "skip")),
    "/ask": (questions.questions, (*FIELDS,)),
    **{path: (questions.answer, questions.known_names(n)) for path, n in questions.PATHS.items()},
}
_STATIC = {"/static/style.css": "text/css", "/static/icon.svg": "image/svg+xml"}
_DOWNLOADS = {f"/download/{name}": name for name in downloads.DOWNLOADS}
ROUTES: tuple[str, ...] = (*_PAGES, *_DOWNLOADS, *_STATIC)
_RETRY_SECONDS = "5"


def explorer(
    yard: Yard,
    patient_yard: Yard,
    token: str | None = None,
    ticket: str | None = None,
    input_words: Sequence[str] = (),
) -> ASGIApp:
    """`patient_yard` is the same store with a longer time limit, for downloads and maps.

    `input_words` are the -i and its options, where those stand for --db in the commands shown.
    """

    def page(request: Request) -> Response:
        view = search.searched(yard, _view(request))
        if view != View(request.scope["path"], tuple(request.query_params.multi_items())):
            return RedirectResponse(str(view), 303)
        question, known = _PAGES[view.path]
        with notices.collected() as warnings, ExitStack() as held:
            request.state.catalogue = held.enter_context(holding(yard))
            view.check((*known, "download"))
            # A map takes long, and is matched on a copy so that it keeps no load waiting.
            if is_slow := view.path == "/redirects":
                held.close()
            values = question(patient_yard if is_slow else yard, view, request.state.catalogue)
        if values.get("found", True) is None:
            return problem(request, "absent", 404)
        # A bookmark may outlast the rows that it paged through.
        if "page" in values and not values["page"].rows and values["page"].first:
            values["instead"] = view.to()
        if values.get("instead"):
            return RedirectResponse(str(values["instead"]), 303)
        # A download has the columns that the page shows, though the address may name none.
        as_shown = values.setdefault("as_shown", view)
        files = downloads.offered(view.path) if "asked" in values else {}
        html = shown(request, question.__name__, view, warnings=warnings, files=files, **values)
        if (name := view.get("download")) in files:
            return HTMLResponse(
                html, headers={"Refresh": f"0; url={as_shown.at(f'/download/{name}')}"}
            )
        return HTMLResponse(html, values.get("status", 200))

    def file(request: Request) -> Response:
        view = _view(request)
        view.check(_PAGES[downloads.page_of(_DOWNLOADS[view.path])][1])
        with notices.collected():
            return downloads.download(patient_yard, view, _DOWNLOADS[view.path])

    def problem(request: Request, kind: str, status: int, message: str = "") -> Response:
        view, refresh = _view(request), _RETRY_SECONDS
        if name := _DOWNLOADS.get(view.path):
            view = view.at(downloads.page_of(name))
            # By way of its page, or this one would stay on show after the file had come.
            refresh += f"; url={view.to(download=name)}"
        view = view if view.path in _PAGES else View("")
        html = shown(request, "problem", view, problem=kind, message=message)
        again = {"Retry-After": _RETRY_SECONDS, "Refresh": refresh}
        return HTMLResponse(html, status, again if kind == "busy" else None)

    def shown(request: Request, template: str, view: View, **values: Any) -> str:
        catalogue = getattr(request.state, "catalogue", Catalogue())
        values["store_words"] = input_words or ["--db", yard.name]
        return render(template, db=yard.name, view=view, catalogue=catalogue, **values)

    def failure(request: Request, error: Exception) -> Response:
        return problem(request, *_classify(error, _view(request)), str(error))

    routes = [
        Route(path, page if path in _PAGES else file if path in _DOWNLOADS else _static)
        for path in ROUTES
    ]
    app = Starlette(routes=routes, exception_handlers={UrlyardError: failure, 404: failure})

    async def for_a_visitor(scope: Scope, receive: Receive, send: Send) -> None:
        with files_refused():
            await app(scope, receive, send)

    return RequestGuard(for_a_visitor, token, ticket)


def _view(request: Request) -> View:
    return typed.tidied(request.scope["path"], request.query_params.multi_items())


def _classify(error: Exception, view: View) -> tuple[str, int]:
    match error:
        case HTTPException():
            return "lost", 404
        case NoStoreError():
            return "empty", 404 if view.path in _DOWNLOADS else 200
        case BusyError():
            return "busy", 503
        case TimeLimitError():
            return "slow", 504
        case HugeSumError():
            return "sum", 400
        case UsageError() | NoSourceError():
            return "filter", 400
    return "store", 500


def _static(request: Request) -> Response:
    path = request.scope["path"]
    text = stylesheet() if path.endswith(".css") else static_text(path.removeprefix("/static/"))
    return Response(text, media_type=_STATIC[path])
