"""A login lasts from the platform's first request to the launch that answers it, and serves one launch."""

import secrets

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.limits import LOGIN_SECONDS, check_id, check_range
from stepwell.lti.launches import authorization_request
from stepwell.lti.tool import Tool
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.transport.api_keys import hash_secret
from stepwell.v1.platforms_pb2 import StartLoginRequest, StartLoginResponse
from stepwell_classroom.platforms.registry import find_platforms, registration_of
from stepwell_classroom.platforms.tables import logins

_HINTS_LENGTH = 16_000
_AGAIN = "Open Stepwell again from your course."
_USED = f"This launch has been used already. {_AGAIN}"


def start_login(transaction: Transaction, request: StartLoginRequest) -> StartLoginResponse:
    """Store a new login. Raise InputError unless the request names one registered platform."""
    check_id("issuer (iss)", request.issuer)
    if not request.login_hint:
        raise InputError("The login_hint is missing.")
    check_range("length of the hints", len(request.login_hint + request.message_hint), 1, _HINTS_LENGTH)
    found = find_platforms(transaction.connection, issuer=request.issuer)
    found = [one for one in found if request.client in ("", one.client_id)]
    found = [one for one in found if request.deployment in one.deployments] or found
    if not found:
        client = f" with the client id {request.client[:200]!r}" if request.client else ""
        raise InputError(f"The platform {request.issuer}{client} is not registered with this Stepwell.")
    if len(found) > 1:
        raise InputError(f"The platform {request.issuer} is registered more than once, and sent no client_id.")
    state, nonce, browser = (secrets.token_urlsafe(24) for _ in range(3))
    row = {"state": state, "platform_id": found[0].id, "nonce": nonce, "browser": hash_secret(browser), "used": False}
    transaction.connection.execute(logins.insert().values(**row, created=transaction.now))
    launch_url, hints = Tool(request.public_url).launch_url, (request.login_hint, request.message_hint)
    address = authorization_request(registration_of(found[0]), launch_url, *hints, state, nonce)
    return StartLoginResponse(authorization_url=address, state=state, browser=browser)


def read_open_login(connection: Connection, state: str) -> AnyRow:
    """Return the login with this state. Raise InputError if there is none, or it is used or too old."""
    check_id("launch's state", state)
    if (login := connection.execute(select(logins).filter_by(state=state)).first()) is None:
        raise InputError(f"This launch answers no recent login at Stepwell: its state is unknown. {_AGAIN}")
    if login.used:
        raise InputError(_USED)
    if login.created < now() - LOGIN_SECONDS:
        raise InputError(f"This launch has expired. {_AGAIN}")
    return login


def use_login(transaction: Transaction, state: str) -> None:
    """Mark a login as used. Raise InputError if another launch has done so first."""
    using = logins.update().filter_by(state=state, used=False).values(used=True)
    if not transaction.connection.execute(using).rowcount:
        raise InputError(_USED)
