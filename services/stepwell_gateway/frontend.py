"""What the gateway's frontends have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeAlias
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.types import ASGIApp

from stepwell_gateway.backend import Backend
from stepwell_gateway.errors import BadParameter, HttpError


@dataclass(frozen=True)
class Frontend:
    """A group of routes. `app` declares whole paths, with ids as `{name:id}`. `error_response` formats any error.

    With `cross_site`, the pages of other sites may post to it.
    """

    app: FastAPI
    error_response: Callable[[Request, HttpError], Response]
    cross_site: bool = False


class _IdConvertor(StringConvertor):
    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("id", _IdConvertor())


class _AppWithoutErrorPages(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        stack = super().build_middleware_stack()
        assert isinstance(stack, ServerErrorMiddleware)
        return stack.app


def new_app(backend: Backend, *routers: APIRouter) -> FastAPI:
    """Return an application with these routers, which leaves every error to the middleware."""
    app = _AppWithoutErrorPages(openapi_url=None, redirect_slashes=False)
    app.state.backend = backend
    for router in routers:
        app.include_router(router)

    async def reraise(_: Request, error: Exception) -> Response:
        if isinstance(error, RequestValidationError):
            problem = error.errors()[0]
            raise BadParameter(400, f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}.".lstrip(": "))
        raise error

    app.add_exception_handler(HTTPException, reraise)
    app.add_exception_handler(RequestValidationError, reraise)
    return app


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendParam: TypeAlias = Annotated[Backend, Depends(_backend)]
"""A route's parameter of this type is given the backend."""
