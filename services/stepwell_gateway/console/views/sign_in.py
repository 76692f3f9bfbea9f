"""Signing in with an API key, which the browser then holds in an encrypted cookie."""

import secrets
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.runtime.transport.access_control import AccessDenied
from stepwell.v1.visits_pb2 import EndSignInRequest, EndVisitRequest
from stepwell_gateway.console.page_context import COOKIE, PageContext, redirect, sign_in_cookie
from stepwell_gateway.console.urls import local_path, url, visit_token
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.request_reading import read_form

router = APIRouter()


@router.get("/sign-in")
async def form(request: Request, backend: BackendParam, then: str = "/") -> Response:
    if backend.is_open:
        return redirect(local_path(then))
    return await PageContext(request, backend).page("sign_in.html", then=local_path(then), error="")


@router.post("/sign-in")
async def sign_in(request: Request, backend: BackendParam) -> Response:
    fields = await read_form(request)
    secret, then = fields.get("key", "").strip(), local_path(fields.get("then", "/"))
    try:
        key = backend.authenticate(secret)
    except AccessDenied:
        error = "That key is unknown, revoked or replaced. Copy it again, from stw_ to its end."
        return await PageContext(request, backend).page("sign_in.html", 403, then=then, error=error)
    reply = redirect(then)
    if key:
        is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        token = backend.cipher.encrypt(COOKIE, {"key": secret, "token": secrets.token_urlsafe()})
        reply.set_cookie(COOKIE, token, SIGNED_IN_SECONDS, secure=is_secure, httponly=True, samesite="lax")
    return reply


@router.post("/sign-out")
async def sign_out(request: Request, backend: BackendParam) -> Response:
    if token := visit_token.get():
        backend.act_as_gateway()
        await backend.client.end_visit(EndVisitRequest(token=token))
        return redirect(url())
    if held := sign_in_cookie(request, backend):
        # A key that is refused has ended its sign-ins.
        with suppress(AccessDenied):
            backend.authenticate(held["key"])
            await backend.client.end_sign_in(EndSignInRequest(token=held["token"]))
    reply = redirect("/sign-in")
    reply.delete_cookie(COOKIE, httponly=True)
    return reply
