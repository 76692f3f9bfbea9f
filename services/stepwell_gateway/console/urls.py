"""Builds the console's addresses, for ids with any characters."""

from contextvars import ContextVar
from urllib.parse import quote, urlencode

# A browser takes `.` and `..` out of a path, however they are encoded. So an id of dots alone is given two more.
_PADDING = ".."

visit_token: ContextVar[str] = ContextVar("visit_token", default="")
"""That of the current request's visit, under which all its addresses are."""


def url(*parts: object, **query: object) -> str:
    """Return an address: `url("courses", "a/b", page=2)` is `/courses/a%2Fb?page=2`. Empty parameters are left out."""
    if token := visit_token.get():
        parts = "at", token, *parts
    path = "/".join(quote(part if part.strip(".") else part + _PADDING, safe="") for part in map(str, parts))
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
    return f"/{path}?{given}" if given else f"/{path}"


def unpad_id(part: str) -> str:
    return part if part.strip(".") else part.removesuffix(_PADDING)


def local_path(address: str) -> str:
    """Return the address if it is a path of this site, and otherwise the first page's, so no redirect leaves it."""
    is_plain = address.isascii() and address.isprintable() and "\\" not in address
    return address if is_plain and address.startswith("/") and not address.startswith("//") else url()
