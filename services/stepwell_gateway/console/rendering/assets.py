"""The stylesheets, the script and the icon. An address holds its file's hash, so browsers keep the file for good."""

import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response

from stepwell_gateway.errors import HttpError

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter()


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    folder = files("stepwell_gateway.console") / "static"
    contents = {file.name: file.read_bytes() for file in folder.iterdir() if file.name.rpartition(".")[2] in _TYPES}
    return {name: (content, hashlib.sha256(content).hexdigest()[:12]) for name, content in contents.items()}


def static_url(name: str) -> str:
    return f"/static/{name}?v={_files()[name][1]}"


@router.get("/static/{name}")
async def asset(name: str, v: str = "") -> Response:
    if name not in _files():
        raise HttpError(404, "There is no such file.")
    content, digest = _files()[name]
    # During an upgrade, the page may have come from a replica of another release.
    caching = "public, max-age=31536000, immutable" if v == digest else "no-cache"
    return Response(content, media_type=_TYPES[name.rpartition(".")[2]], headers={"Cache-Control": caching})
