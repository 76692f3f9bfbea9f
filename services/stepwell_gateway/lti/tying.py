"""The page on which a teacher ties their platform's course to one of Stepwell's, with a key that may manage that.

A frame may keep no cookies, so the key goes from step to step in the form, encrypted.
"""

from collections.abc import Mapping

from fastapi import APIRouter, Request, Response

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.runtime.transport.access_control import AccessDenied
from stepwell.v1 import platforms_pb2 as pb
from stepwell_gateway.backend import Backend
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.tie_form import term_choice, tie_choices
from stepwell_gateway.console.visits import allow_framing
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.lti.launches import go_to
from stepwell_gateway.lti.pages import GatewayClient, page
from stepwell_gateway.request_reading import read_form

router = APIRouter(prefix="/lti/tie")

_HELD_SECONDS = 1800


@router.api_route("/{token}", methods=["GET", "POST"])
async def tie(request: Request, backend: BackendParam, client: GatewayClient, token: str) -> Response:
    launch = (await client.get_launch(pb.GetLaunchRequest(launch_token=token))).launch
    allow_framing(launch.frame_origins)
    fields, error, theirs = await read_form(request), "", launch.platform_course
    if theirs.course and not fields:
        return await page("notice.html", title="Stepwell is set up", detail="Open it again from your course.")
    backend.forget_caller()
    try:
        held = _use_key(backend, fields, token)
    except InputError as problem:
        error = str(problem) if fields else ""
        return await page("key.html", 403 if error else 200, theirs=theirs, error=error)
    if "term" in fields and "back" not in fields:
        asking = pb.TieLaunchRequest(course=fields.get("course", ""), launch_token=token, term=term_choice(fields))
        try:
            return go_to((await client.tie_launch(asking)).arrival)
        except CallError as problem:
            error = form_error_message(problem)
    choices = await tie_choices(client, theirs, fields)
    return await page("tie_launch.html", 400 if error else 200, choices=choices, held=held, error=error)


def _use_key(backend: Backend, fields: Mapping[str, str], token: str) -> str:
    """Make the request's calls with the form's key, and return that encrypted. Raise InputError if it will not do."""
    purpose = f"tie {token}"
    earlier = backend.cipher.decrypt(purpose, fields.get("held", ""), _HELD_SECONDS) or {}
    secret = fields.get("key", "").strip() or earlier.get("key")
    if not (secret or backend.is_open):
        raise InputError("Enter the key again.")
    try:
        backend.authenticate(secret)
    except AccessDenied:
        raise InputError("That key is unknown, revoked or replaced. Copy it again, from stw_ to its end.") from None
    if not backend.may("TieLaunch"):
        raise InputError("That key cannot manage a course. Ask for one with the role manage.")
    return backend.cipher.encrypt(purpose, {"key": secret})
