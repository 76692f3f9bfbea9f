"""Renders a template, under a content policy that lets a page load and run only the console's own files."""

from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache

from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors "
)
frame_ancestors: ContextVar[str] = ContextVar("frame_ancestors", default="'none'")
"""The sites that may show the current request's page in a frame."""


def render(template: str, status: int, context: Mapping[str, object]) -> HTMLResponse:
    headers = {"Content-Security-Policy": _POLICY + frame_ancestors.get(), "Referrer-Policy": "same-origin"}
    return HTMLResponse(_environment().get_template(template).render(context), status, headers)


@cache
def _environment() -> Environment:
    from stepwell_gateway.console.rendering.template_globals import FILTERS, GLOBALS

    reports = PrefixLoader({"report": PackageLoader("stepwell.studies.report")})
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("stepwell_gateway.console"), reports]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(GLOBALS)
    return environment
