"""Where a call may go. Other addresses than the test's own servers meet only pure functions."""

import asyncio
import socket
import ssl
import time
from email.utils import formatdate

import httpx2
import pytest

from stepwell.errors import InputError
from stepwell_classroom.deliveries import http
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.reach import ANYWHERE, Reach
from tests.support.receiver import Receiver, receiver  # noqa: F401

LOOPBACK = Reach().with_loopback()
PRIVATE = (
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200"),
    *("168.63.129.16", "192.0.0.192", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00:ec2::254"),
    *("fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"),
)


def test_by_default_only_public_addresses_are_permitted_and_only_by_https():
    assert [address for address in PRIVATE if Reach().permits("https", "host", address)] == []
    for address in ("93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"):
        assert [Reach().permits(scheme, "host", address) for scheme in ("https", "http")] == [True, False]
    assert all(ANYWHERE.permits("http", "host", address) for address in PRIVATE)


def test_an_operator_adds_names_and_networks():
    reach = Reach.parse("LMS.internal., 10.2.0.0/16,fd00::1")
    assert reach.permits("http", "lms.internal", "10.9.9.9")
    assert reach.permits("http", "any", "::ffff:10.2.3.4")
    assert reach.permits("https", "any", "fd00::1")
    assert not reach.permits("https", "not.lms.internal", "10.9.9.9")
    for wrong in ("https://lms.internal", "lms.internal:80", "10.0.0.0/33", "10.0.0", "*"):
        with pytest.raises(InputError, match="is not a host's name"):
            Reach.parse(wrong)


@pytest.mark.parametrize(
    "text",
    ["", "host/path", "ftp://host", "https://", "https://a b", "https://h:0", "https://h:70000", "https://[::1",
     "https://a..b", "https://h/\0", "https://user:word@host", f"https://h/{'x' * 2000}"],
    ids=lambda text: text[:25],
)  # fmt: skip
def test_an_address_must_be_whole(text):
    with pytest.raises(InputError, match="The address"):
        http.parse_url(text)


async def test_loopback_is_refused_however_it_is_spelt(receiver):  # noqa: F811
    for scheme in ("http", "https"):
        for host in ("127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"):
            with pytest.raises(http.OutOfReach):
                await http.request("POST", f"{scheme}://{host}:{receiver.server_port}/", Reach(), content=b"x")
    assert receiver.requests == []


async def test_a_name_is_looked_up_once_and_its_certificate_is_checked(authority, monkeypatch):
    ours, theirs = ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(ours)
    authority.issue_cert("lms.test").configure_cert(theirs)
    asked = []

    async def look_up(host, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", look_up)
    monkeypatch.setattr(http, "_ssl_context", lambda: ours)
    with Receiver(theirs) as server:
        url = f"https://lms.test:{server.server_port}/"
        assert (await http.request("POST", url, LOOPBACK, content=b"x")).is_success
        assert (asked, server.requests[0][0]["host"]) == (["lms.test"], f"lms.test:{server.server_port}")
        with pytest.raises(DeliveryFailed, match="certificate is not trusted"):
            await http.request("POST", url.replace("lms", "other"), LOOPBACK, content=b"x")
        with pytest.raises(http.OutOfReach, match="private network"):
            await http.request("POST", url, Reach(), content=b"x")
        assert len(server.requests) == 1


async def test_a_redirect_is_not_followed_and_a_reply_is_bounded(receiver, monkeypatch):  # noqa: F811
    receiver.status, receiver.headers = 307, {"Location": receiver.url}
    with pytest.raises(DeliveryFailed, match="follows no redirect"):
        http.check_status(await http.request("POST", receiver.url, LOOPBACK, content=b"x"))
    assert len(receiver.requests) == 1
    receiver.body = b"x" * 2000
    monkeypatch.setattr(http, "_MAX_BYTES", 1000)
    with pytest.raises(DeliveryFailed, match="too large"):
        await http.request("POST", receiver.url, LOOPBACK, content=b"x")
    monkeypatch.setattr(http, "_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DeliveryFailed, match="in time"):
        await http.request("POST", f"http://127.0.0.1:{silent.getsockname()[1]}", LOOPBACK, content=b"x")


def test_retry_after_is_seconds_or_a_date():
    def asked(text):
        return http.retry_after(httpx2.Response(503, headers={"Retry-After": text}))

    assert [asked(text) for text in ("120", "soon", "-5", "", formatdate(0, usegmt=True))] == [120, 0, 0, 0, 0]
    assert asked(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
