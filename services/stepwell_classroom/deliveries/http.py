"""The one way to make an outgoing call: within a `Reach`, with no redirects, and bounded in time and size."""

import asyncio
import socket
import ssl
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache

import httpcore2
import httpx2

from stepwell.errors import InputError
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.reach import Reach

_SECONDS = 15
_CONNECT_SECONDS = 5
_MAX_BYTES = 8 * 2**20
_URL_LENGTH = 2_000
_HEADERS = {"User-Agent": "Stepwell", "Accept-Encoding": "identity", "Connection": "close"}
# Moodle and Canvas answer so for a learner who is not enrolled, and for a score that is out of date.
_ABOUT_THE_MESSAGE = 400, 409, 422
_FAULTS = OSError, httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.TimeoutException


class OutOfReach(DeliveryFailed):
    """The host has no address that the call may connect to."""

    def __init__(self, scheme: str) -> None:
        problem = "leads to a private network" if scheme == "https" else "must start with https://"
        super().__init__(f"The address {problem}, unless whoever runs Stepwell allows its host.", retry=True)


def parse_url(text: str) -> httpx2.URL:
    """Return an absolute http or https address. Raise InputError for anything else."""
    if len(text) > _URL_LENGTH:
        raise InputError(f"The address has {len(text):,} characters. The limit is {_URL_LENGTH:,}.")
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text)
        if url.userinfo:
            raise InputError("The address holds a user's name or a password. Remove those.")
        is_whole = url.scheme in ("http", "https") and url.host and b"%" not in url.raw_host
        if is_whole and url.raw_host.decode().encode("idna") and (url.port is None or 0 < url.port < 2**16):
            return url
    raise InputError("The address must be a whole one, such as https://lms.example.edu/stepwell.")


async def permitted_addresses(url: httpx2.URL, reach: Reach) -> list[str]:
    """Return the addresses of the URL's host that are in reach. Raise DeliveryFailed if there are none."""
    host = url.raw_host.decode()
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise DeliveryFailed(f"The name {host} was not found.", retry=True) from None
    addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
    if permitted := [address for address in addresses if reach.permits(url.scheme, host, address)]:
        return permitted
    raise OutOfReach(url.scheme)


async def request(
    method: str,
    url: str,
    reach: Reach,
    *,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    data: Mapping[str, str] | None = None,
    read_body: bool = True,
) -> httpx2.Response:
    """Make one call, with `content` or the form `data`, and return its reply whatever the status.

    Raise DeliveryFailed if there is no reply.
    """
    try:
        ours = httpx2.Request(
            method, parse_url(url), headers={**_HEADERS, **(headers or {})}, content=content, data=data
        )
        async with asyncio.timeout(_SECONDS):
            return await _exchange(ours, await permitted_addresses(ours.url, reach), read_body)
    except InputError as error:
        raise DeliveryFailed(str(error), retry=False) from None
    except (TimeoutError, httpcore2.TimeoutException):
        raise DeliveryFailed("The server did not answer in time.", retry=True) from None
    except _FAULTS as error:
        is_tls = "CERTIFICATE_VERIFY_FAILED" in str(error)
        problem = "The server's certificate is not trusted." if is_tls else "The connection to the server failed."
        raise DeliveryFailed(problem, retry=True) from None


def check_status(response: httpx2.Response) -> None:
    """Raise DeliveryFailed unless the status is 2xx. Only 410 Gone ends the tries, as a receiver can be mended."""
    if not response.is_success:
        redirect = " Stepwell follows no redirect." if response.is_redirect else ""
        status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
        reason, code = f"The server answered {status}.{redirect}", response.status_code
        raise DeliveryFailed(reason, code != 410, retry_after(response), only_this=code in _ABOUT_THE_MESSAGE)


def retry_after(response: httpx2.Response) -> float:
    """Return the seconds that the reply's Retry-After asks for, or 0."""
    text = response.headers.get("retry-after", "").strip()
    if text.isascii() and text.isdigit():
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0


class _CheckedAddresses(httpcore2.AsyncNetworkBackend):
    """Connects to addresses that were checked, so that a second look-up of the name cannot lead elsewhere."""

    def __init__(self, addresses: list[str]) -> None:
        self._addresses = addresses

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        network = httpcore2.AnyIOBackend()
        for address in self._addresses[:-1]:
            with suppress(*_FAULTS):
                return await network.connect_tcp(address, port, _CONNECT_SECONDS)
        return await network.connect_tcp(self._addresses[-1], port)


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _exchange(ours: httpx2.Request, addresses: list[str], read_body: bool) -> httpx2.Response:
    url, body = ours.url, bytearray()
    target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    tls = _ssl_context() if url.scheme == "https" else None
    async with (
        httpcore2.AsyncConnectionPool(tls, network_backend=_CheckedAddresses(addresses)) as pool,
        pool.stream(ours.method, target, headers=ours.headers.raw, content=ours.read()) as reply,
    ):
        if read_body:
            async for chunk in reply.aiter_stream():
                body += chunk
                if len(body) > _MAX_BYTES:
                    raise DeliveryFailed("The server's reply is too large.", retry=True)
    # A body that is packed against our wish stays so, since it could unpack to any size.
    kept = [(name, value) for name, value in reply.headers if name.lower() != b"content-encoding"]
    return httpx2.Response(reply.status, headers=kept, content=bytes(body), request=ours)
