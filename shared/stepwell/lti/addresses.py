"""The rules for a platform's addresses."""

import re
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from stepwell.errors import InputError

_LENGTH = 1_000
# Parsers disagree about credentials, backslashes and other characters before the path, so those are refused.
_ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w.-]+|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?([/?][!-\[\]-~]*)?", re.ASCII | re.I
)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(address: str, what: str = "address") -> str:
    """Return an address's scheme, host and port. Raise InputError unless it is https, or on this machine."""
    found = _ADDRESS.fullmatch(address) if len(address) <= _LENGTH else None
    if not found or int(found["port"] or 0) > 65535:
        raise InputError(f"The {what} must be a web address, such as https://lms.example.edu. It is {address[:200]!r}.")
    scheme, host = found["scheme"].lower(), found["host"].lower()
    port = int(found["port"] or _DEFAULT_PORTS[scheme])
    origin = f"{scheme}://{host}" + ("" if port == _DEFAULT_PORTS[scheme] else f":{port}")
    if scheme != "https" and not is_local(origin):
        raise InputError(f"The {what} must begin with https://, unless it is on this machine. It is {address[:200]!r}.")
    return origin


def is_local(origin: str) -> bool:
    """Return whether an origin is on the loopback network."""
    try:
        host = urlsplit(origin).hostname or ""
        return host == "localhost" or host.endswith(".localhost") or ip_address(host).is_loopback
    except ValueError:
        return False


def with_query(address: str, parameters: Mapping[str, str]) -> str:
    """Return the address with more parameters, after any that it has."""
    parts = urlsplit(address)
    return parts._replace(query="&".join(filter(None, [parts.query, urlencode(parameters)]))).geturl()
