"""Shows an error as a page, or redirects to the sign-in page."""

from fastapi import Request, Response

from stepwell_gateway.backend import Backend
from stepwell_gateway.console.page_context import PageContext, redirect
from stepwell_gateway.console.rendering.environment import render
from stepwell_gateway.console.urls import url
from stepwell_gateway.errors import BadParameter, HttpError

_TITLES = {
    403: "Not allowed",
    404: "Not found",
    405: "Not found",
    409: "That cannot be done now",
    410: "You are signed out",
    413: "Too large",
    429: "Stepwell is busy",
    500: "Something went wrong",
    503: "Not available just now",
    504: "That took too long",
}
_BAD_ADDRESS = "This address has a part that Stepwell cannot read. Go back, and follow the link again."
_NO_ROUTE = ("Not Found", "Method Not Allowed")


def error_page(backend: Backend, request: Request, failure: HttpError) -> Response:
    status, is_get = failure.status_code, request.method == "GET"
    here = f"{request.scope['path']}?{request.scope['query_string'].decode('latin-1')}".removesuffix("?")
    if status == 401:
        return redirect(url("sign-in", then=here if is_get and here != "/" else None))
    ctx = getattr(request.state, "ctx", None) or PageContext(request, backend)
    detail = "There is no page at this address." if failure.detail in _NO_ROUTE else failure.detail
    context = {
        "ctx": ctx,
        "course": ctx.course,
        "status": status,
        "title": _TITLES.get(status, "The request is not valid"),
        "detail": _BAD_ADDRESS if isinstance(failure, BadParameter) else detail,
        "again": is_get and (status == 429 or status >= 500),
    }
    return render("failure.html", status, context)
