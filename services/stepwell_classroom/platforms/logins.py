"""Starting a login, and letting it serve only one launch."""

import secrets

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.limits import check_id, check_range
from stepwell.lti.logins import COME_AGAIN, Login
from stepwell.lti.tool import Tool
from stepwell.runtime.db.sql import insert_new
from stepwell.runtime.db.store import Transaction, now
from stepwell.v1.platforms_pb2 import StartLoginRequest, StartLoginResponse
from stepwell_classroom.platforms.registry import find_platforms, registration_of
from stepwell_classroom.platforms.tables import used_logins

_HINTS_LENGTH = 16_000
_USED = f"This launch has been used already. {COME_AGAIN}"


def start_login(connection: Connection, request: StartLoginRequest) -> StartLoginResponse:
    """Return a new login. Raise InputError unless the request names one registered platform."""
    check_id("issuer (iss)", request.issuer)
    if not request.login_hint:
        raise InputError("The login_hint is missing.")
    check_range("length of the hints", len(request.login_hint + request.message_hint), 1, _HINTS_LENGTH)
    found = find_platforms(connection, issuer=request.issuer)
    found = [one for one in found if request.client in ("", one.client_id)]
    found = [one for one in found if request.deployment in one.deployments] or found
    if not found:
        client = f" with the client id {request.client[:200]!r}" if request.client else ""
        raise InputError(f"The platform {request.issuer}{client} is not registered with this Stepwell.")
    if len(found) > 1:
        raise InputError(f"The platform {request.issuer} is registered more than once, and sent no client_id.")
    login = Login.begin(found[0].id, secret := secrets.token_urlsafe(24), now())
    launch_url, hints = Tool(request.public_url).launch_url, (request.login_hint, request.message_hint)
    address = login.authorization_request(registration_of(found[0]), launch_url, *hints)
    return StartLoginResponse(authorization_url=address, state=login.state, browser=secret)


def require_unused(connection: Connection, login: Login) -> None:
    """Raise InputError if a launch has used the login."""
    if connection.execute(select(used_logins).filter_by(state=login.state)).first():
        raise InputError(_USED)


def use_login(transaction: Transaction, login: Login) -> None:
    """Mark a login as used. Raise InputError if another launch has done so first."""
    if not insert_new(transaction.connection, used_logins, [{"state": login.state, "created": transaction.now}]):
        raise InputError(_USED)
