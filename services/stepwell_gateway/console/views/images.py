"""The pictures that questions show."""

from fastapi import APIRouter, Response

from stepwell.v1.psychometrics_pb2 import GetImageRequest
from stepwell_gateway.console.page_context import Anybody
from stepwell_gateway.image_response import image_response

router = APIRouter()


@router.get("/courses/{course:id}/images/{name}")
async def image(ctx: Anybody, course: str, name: str) -> Response:
    return image_response(await ctx.client.get_image(GetImageRequest(course=course, name=name)))
