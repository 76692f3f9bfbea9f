"""Renders a template, under a content policy that lets a page load and run only the console's own files."""

from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache

from fastapi.responses import HTMLResponse, Response
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors "
)
frame_ancestors: ContextVar[str] = ContextVar("frame_ancestors", default="'none'")
"""The sites that may show the current request's page in a frame."""


def render(template: str, status: int, context: Mapping[str, object]) -> HTMLResponse:
    headers = {"Content-Security-Policy": _POLICY + frame_ancestors.get(), "Referrer-Policy": "same-origin"}
    return HTMLResponse(fill(template, context), status, headers)


def allow_posting(page: Response, origin: str) -> Response:
    """Return the page, whose forms may now be sent to another site too."""
    policy = page.headers["Content-Security-Policy"]
    page.headers["Content-Security-Policy"] = policy.replace("form-action 'self'", f"form-action 'self' {origin}")
    return page


def fill(template: str, context: Mapping[str, object]) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    from stepwell_gateway.console.rendering.template_globals import FILTERS, GLOBALS

    others = {"report": PackageLoader("stepwell.studies.report"), "learn": PackageLoader("stepwell_gateway.learn")}
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("stepwell_gateway.console"), PrefixLoader(others)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(GLOBALS)
    return environment
