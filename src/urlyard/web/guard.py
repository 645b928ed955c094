"""Who may ask, and what a browser may do with the answer."""

import hashlib
import hmac
import re
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from urlyard.web.view import View

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_HOST_HEADER = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::[0-9]+)?")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._instead(Request(scope)) or self.app
        await answer(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        """The answer to a request that goes no further."""
        headers = request.headers
        # Another site's page could learn what is stored by timing searches.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign and headers.get("sec-fetch-dest") != "document":
            return PlainTextResponse("The explorer answers no other site's pages.", 403)
        if self.token is not None:
            return _ask_for_token(request, self.token)
        # Another site could point its own name at 127.0.0.1, and read the pages as its own.
        if not _names_loopback(headers.get("host", "")):
            return PlainTextResponse(
                "The explorer answers only as localhost. To use another name, give it a --token.",
                403,
            )
        return None


def _names_loopback(header: str) -> bool:
    found = _HOST_HEADER.fullmatch(header.lower())
    name = (found[1] or found[2]) if found else ""
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _ask_for_token(request: Request, token: str) -> Response | None:
    # Cookies ignore ports, so each explorer on a machine needs a name of its own.
    cookie, proof = f"urlyard-{request.scope['server'][1]}", _digest(token)
    if hmac.compare_digest(_digest(request.query_params.get("token", "")), proof):
        # Onwards at once, so that the token is not in the address that people copy.
        rest = tuple(pair for pair in request.query_params.multi_items() if pair[0] != "token")
        path = request.scope["path"]
        response = RedirectResponse(str(View(path if path[1:].isalpha() else "/", rest)), 303)
        response.set_cookie(cookie, proof, httponly=True, samesite="lax")
        return response
    bearer = _digest(request.headers.get("authorization", "").removeprefix("Bearer "))
    offered = (bearer, request.cookies.get(cookie, ""))
    if any(hmac.compare_digest(each.encode(), proof.encode()) for each in offered):
        return None
    return PlainTextResponse(
        "This explorer needs its token. Add ?token=TOKEN to the address.",
        401,
        {"WWW-Authenticate": "Bearer"},
    )


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()
