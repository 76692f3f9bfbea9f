"""The page on which a teacher who has come from a platform chooses the assignment of a link."""

from fastapi import APIRouter, Response

from stepwell.lti.addresses import origin_of
from stepwell.v1 import platforms_pb2 as pb
from stepwell.v1.assignments_pb2 import ListAssignmentsRequest
from stepwell_gateway.console.page_context import InCourse, redirect
from stepwell_gateway.console.rendering.environment import allow_posting

router = APIRouter(prefix="/courses/{course:id}/platform/link/{token}")


@router.get("")
async def choose(ctx: InCourse, token: str, assignment: str = "") -> Response:
    """Offer the tied term's assignments. `assignment` is one that has just been made."""
    launch = (await ctx.client.get_link(pb.GetLinkRequest(course=ctx.course.name, launch_token=token))).launch
    request = ListAssignmentsRequest(course=ctx.course.name, term_id=launch.platform_course.term_id)
    found = (await ctx.client.list_assignments(request)).assignments
    here = ctx.url("platform", "link", token)
    return await ctx.page("platforms/link.html", launch=launch, assignments=found[::-1], chosen=assignment, here=here)


@router.post("")
async def link(ctx: InCourse, token: str) -> Response:
    chosen, public_url = (await ctx.form()).get("assignment") or None, ctx.backend.public_url(ctx.request)
    linked = await ctx.client.link_assignment(
        pb.LinkAssignmentRequest(
            course=ctx.course.name, launch_token=token, assignment_id=chosen, public_url=public_url
        )
    )
    if not linked.return_url:
        return redirect(ctx.url("assignments", chosen) if chosen else ctx.url("assignments", term=ctx.visit.term_id))
    shown = {"title": "Back to your course", "address": linked.return_url, "fields": {"JWT": linked.token}}
    return allow_posting(await ctx.page("platforms/forward.html", **shown), origin_of(linked.return_url))
