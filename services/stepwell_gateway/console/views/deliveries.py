"""The page that lists the scores and events that a course sends, and has them sent again."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.v1 import deliveries_pb2 as pb
from stepwell.v1.assignments_pb2 import GetAssignmentRequest
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE

router = APIRouter(prefix="/courses/{course:id}/deliveries")

_STATES = {
    "waiting": pb.DELIVERY_STATE_PENDING,
    "failed": pb.DELIVERY_STATE_FAILED,
    "delivered": pb.DELIVERY_STATE_DELIVERED,
}
_FILTERS = "state", "kind", "target", "subject", "learner"


@router.get("")
async def deliveries(ctx: InCourse, after: str = "", queued: int | None = None) -> Response:
    chosen = _chosen(ctx)
    request = pb.ListDeliveriesRequest(course=ctx.course.name, page_size=PAGE_SIZE, page_token=after, **_fields(chosen))
    request.state = _STATES.get(chosen["state"], pb.DELIVERY_STATE_UNSPECIFIED)
    found = await ctx.client.list_deliveries(request)
    webhooks = (await ctx.client.list_webhooks(pb.ListWebhooksRequest(course=ctx.course.name))).webhooks
    return await ctx.page(
        "deliveries/list.html",
        found=found,
        chosen=chosen,
        after=after,
        queued=queued,
        webhooks={one.id: one for one in webhooks},
        assignments=await _assignment_names(ctx, {one.subject for one in found.deliveries if one.kind == "score"}),
    )


@router.post("")
async def send_again(ctx: InCourse) -> Response:
    """Retry the delivery whose button was pressed, or else all that the page's filters leave undelivered."""
    fields, chosen = await ctx.form(), _chosen(ctx)
    ids = [fields["id"]] if "id" in fields else []
    request = pb.RetryDeliveriesRequest(**ctx.request_fields(fields), **_fields(chosen), ids=ids)
    return redirect(ctx.url("deliveries", **chosen, queued=(await ctx.client.retry_deliveries(request)).queued))


def _chosen(ctx: PageContext) -> dict[str, str]:
    return {name: ctx.request.query_params.get(name, "").strip() for name in _FILTERS}


def _fields(chosen: dict[str, str]) -> dict[str, Any]:
    """Return the fields of a request for the filters other than the state."""
    given = {name: chosen[name] or None for name in ("kind", "target", "subject")}
    return {**given, "learners": [chosen["learner"]] if chosen["learner"] else []}


async def _assignment_names(ctx: PageContext, ids: Iterable[str]) -> dict[str, str]:
    """Return the names of those of the assignments that still exist."""
    names = {}
    for one in ids:
        try:
            request = GetAssignmentRequest(course=ctx.course.name, assignment_id=one)
            names[one] = (await ctx.client.get_assignment(request)).assignment.name
        except CallError as error:
            if error.code != StatusCode.NOT_FOUND:
                raise
    return names
