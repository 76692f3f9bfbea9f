"""The login, the launch, and Stepwell's public keys.

A login leaves a partitioned cookie, so that nobody can plant their own launch in another's browser. A launch without
that cookie is accepted only once a page of ours has found that the browser keeps no such cookies in this place.
"""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.limits import LOGIN_SECONDS
from stepwell.v1 import platforms_pb2 as pb
from stepwell_gateway.console.page_context import redirect
from stepwell_gateway.console.urls import url
from stepwell_gateway.console.visits import enter
from stepwell_gateway.errors import HttpError
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.lti.pages import GatewayClient, allow_any_frame, page
from stepwell_gateway.middleware import is_cross_site
from stepwell_gateway.request_reading import query_pairs, read_form

router = APIRouter(prefix="/lti")

_LOGIN_COOKIE, _PROBE_COOKIE = "stepwell-login-", "stepwell-probe"


@router.get("/jwks")
async def keys(client: GatewayClient) -> Response:
    found = await client.get_tool_keys(pb.GetToolKeysRequest())
    return Response(found.key_set, media_type="application/json", headers={"Cache-Control": "max-age=300"})


@router.api_route("/login", methods=["GET", "POST"])
async def login(request: Request, backend: BackendParam, client: GatewayClient) -> Response:
    given = dict(query_pairs(request)) | await read_form(request)
    started = await client.start_login(
        pb.StartLoginRequest(
            issuer=given.get("iss", ""),
            client=given.get("client_id", ""),
            deployment=given.get("lti_deployment_id", ""),
            login_hint=given.get("login_hint", ""),
            message_hint=given.get("lti_message_hint", ""),
            public_url=backend.public_url(request),
        )
    )
    return _with_cookie(
        RedirectResponse(started.authorization_url, 302), _LOGIN_COOKIE + started.state, started.browser
    )


@router.post("/launch")
async def launch(request: Request, client: GatewayClient) -> Response:
    fields = await read_form(request)
    if "error" in fields:
        said = " ".join(fields.get("error_description", "").split()) or fields["error"]
        raise HttpError(403, f"The platform did not sign you in. Open Stepwell from your course. It said: {said[:200]}")
    sent = {"state": fields.get("state", ""), "id_token": fields.get("id_token", "")}
    cookie = _LOGIN_COOKIE + sent["state"]
    asking = pb.AcceptLaunchRequest(
        state=sent["state"], id_token=sent["id_token"], browser=request.cookies.get(cookie, "")
    )
    if not is_cross_site(request):
        asking.keeps_cookies = _PROBE_COOKIE in request.cookies
    try:
        accepted = await client.accept_launch(asking)
    except CallError as error:
        if error.code is StatusCode.INVALID_ARGUMENT:
            raise HttpError(403, str(error)) from None
        raise
    if not accepted.HasField("arrival"):
        allow_any_frame()
        again = await page("forward.html", title="Opening Stepwell", address=url("lti", "launch"), fields=sent)
        return _with_cookie(again, _PROBE_COOKIE, "1")
    return _with_cookie(go_to(accepted.arrival), cookie, "")


def go_to(arrival: pb.Arrival) -> Response:
    """Redirect to where a launch leads."""
    if not arrival.visit_token:
        return redirect(url("lti", "tie", arrival.launch_token))
    assignment = ("assignments", arrival.assignment_id) if arrival.assignment_id else ()
    if not arrival.launch_token:
        return enter(arrival.visit_token, "learn", *assignment)
    if arrival.chooses:
        return enter(arrival.visit_token, "courses", arrival.course, "platform", "link", arrival.launch_token)
    return enter(arrival.visit_token, "courses", arrival.course, *assignment or ["assignments"], term=arrival.term_id)


def _with_cookie(reply: Response, name: str, value: str) -> Response:
    """Set a cookie for the launch, or with no value, remove it."""
    lasting = f"Path=/lti/launch; Max-Age={LOGIN_SECONDS if value else 0}"
    reply.headers.append("Set-Cookie", f"{name}={value}; {lasting}; HttpOnly; Secure; SameSite=None; Partitioned")
    return reply
