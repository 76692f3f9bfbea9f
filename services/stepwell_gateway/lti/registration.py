"""What a platform's administrator pastes into it: a registration URL, or the address of Canvas's configuration."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from stepwell.errors import InputError
from stepwell.lti.addresses import origin_of
from stepwell.lti.tool import Tool
from stepwell.v1 import platforms_pb2 as pb
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.lti.pages import GatewayClient, allow_any_frame, page

router = APIRouter(prefix="/lti")


@router.get("/canvas.json")
async def canvas_configuration(request: Request, backend: BackendParam) -> Response:
    return JSONResponse(Tool(backend.public_url(request)).canvas_configuration())


@router.get("/register/{token}")
async def register(
    request: Request, client: GatewayClient, token: str, openid_configuration: str = "", registration_token: str = ""
) -> Response:
    allow_any_frame()
    if not openid_configuration:
        await client.check_registration_url(pb.CheckRegistrationUrlRequest(token=token))
        detail = "Paste this address into your platform, where it asks for a tool's registration URL."
        return await page("notice.html", title="This address is for your platform", detail=detail)
    asking = pb.RegisterPlatformRequest(
        token=token, openid_configuration=openid_configuration, registration_token=registration_token
    )
    # Canvas's configuration has the addresses that all its schools share. The page that opened this has the school's.
    with suppress(InputError):
        asking.sites.append(origin_of(request.headers.get("referer", "")))
    return await page("registered.html", platform=(await client.register_platform(asking)).platform)
