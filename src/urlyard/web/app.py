"""The explorer's addresses, and the page that each failure gets."""

from collections.abc import Callable, Sequence
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from urlyard.api import Yard
from urlyard.errors import BusyError, NoStoreError, TimeLimitError, UrlyardError, UsageError
from urlyard.web import downloads
from urlyard.web.guard import Guard
from urlyard.web.pages import hosts, overview, sources, urls
from urlyard.web.templating import render, static_text
from urlyard.web.view import View

Question = Callable[[Yard, View], dict[str, Any]]

# Each page's function, which names its template, and what its address holds besides filters.
_PAGES: dict[str, tuple[Question, Sequence[str]]] = {
    "/": (overview.overview, ()),
    "/urls": (urls.urls, ("after", "back", "skip")),
    "/url": (urls.url, ("skip",)),
    "/hosts": (hosts.hosts, ("skip",)),
    "/host": (hosts.host, ("name",)),
    "/addresses": (hosts.addresses, ("skip",)),
    "/address": (hosts.address, ("skip",)),
    "/sources": (sources.sources, ()),
    "/diff": (sources.diff, (*sources.DIFF_SETTINGS, "skip")),
    "/rejects": (sources.rejects, ("reason", "skip")),
}
_STATIC = {"/static/style.css": "text/css", "/static/icon.svg": "image/svg+xml"}
_DOWNLOADS = {f"/download/{name}": name for name in downloads.NAMES}
ROUTES: tuple[str, ...] = (*_PAGES, *_DOWNLOADS, *_STATIC)
_RETRY_SECONDS = "5"
_NAME_SOURCES = ("source", "not_source", "left", "right")


def explorer(yard: Yard, patient_yard: Yard, token: str | None = None) -> ASGIApp:
    """`patient_yard` is the same store with a longer time limit, for downloads."""

    def page(request: Request) -> Response:
        view = _view(request)
        if len(view.pairs) < len(request.query_params.multi_items()):
            return RedirectResponse(str(view), 303)
        question, settings = _PAGES[view.path]
        view.check(settings)
        values = question(yard, view)
        if values.get("found", True) is None:
            return problem(request, "absent", 404)
        return HTMLResponse(render(question.__name__, db=yard.name, view=view, **values))

    def file(request: Request) -> Response:
        view = _view(request)
        view.check((*sources.DIFF_SETTINGS, "reason"))
        return downloads.download(patient_yard, view, _DOWNLOADS[view.path])

    def problem(request: Request, kind: str, status: int, message: str = "") -> Response:
        view = _view(request)
        if view.path not in _PAGES:
            view = view.to("/urls")
        html = render("problem", db=yard.name, view=view, problem=kind, message=message)
        again = {"Retry-After": _RETRY_SECONDS, "Refresh": _RETRY_SECONDS}
        return HTMLResponse(html, status, again if kind == "busy" else None)

    def failure(request: Request, error: Exception) -> Response:
        return problem(request, *_classify(error, _view(request)), str(error))

    routes = [
        Route(path, page if path in _PAGES else file if path in _DOWNLOADS else _static)
        for path in ROUTES
    ]
    app = Starlette(routes=routes, exception_handlers={UrlyardError: failure, 404: failure})
    return Guard(app, token)


def _view(request: Request) -> View:
    """Without the blank fields that a form sends."""
    pairs = request.query_params.multi_items()
    return View(request.scope["path"], tuple(dict.fromkeys(pair for pair in pairs if pair[1])))


def _classify(error: Exception, view: View) -> tuple[str, int]:
    match error:
        case HTTPException():
            return "lost", 404
        case NoStoreError():
            return "empty", 404 if view.path.startswith("/download/") else 200
        case BusyError():
            return "busy", 503
        case TimeLimitError():
            return "slow", 504
        case UsageError():
            return "filter", 400
    # An unknown source is the store's error, but the address's fault.
    named = (value for name, value in view.pairs if name in _NAME_SOURCES)
    return ("filter", 400) if any(repr(name) in str(error) for name in named) else ("store", 500)


def _static(request: Request) -> Response:
    path = request.scope["path"]
    return Response(static_text(path.removeprefix("/static/")), media_type=_STATIC[path])
