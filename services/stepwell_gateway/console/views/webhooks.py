"""The pages that list a course's webhooks, and add, test, rotate and delete one."""

from collections.abc import Mapping

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.webhook_events import EventType
from stepwell.errors import InputError
from stepwell.v1 import deliveries_pb2 as pb
from stepwell_gateway.console.forms import form_error_message, integer_field
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter(prefix="/courses/{course:id}/webhooks")

EVENTS = {
    EventType.FINISHED: "A learner has finished a test",
    EventType.RESCORED: "A correction has changed a finished test",
    EventType.GRADE: "A grade in an assignment is new or has changed",
    EventType.MASTERED: "A learner has mastered a concept",
    EventType.FINDING: "An item has become easier or harder than the model says",
}
_RECENT = 10


@router.get("")
async def webhooks(ctx: InCourse) -> Response:
    return await _list_page(ctx, dict.fromkeys(EVENTS, "on"), "")


async def _list_page(ctx: PageContext, form: Mapping[str, str], error: str) -> Response:
    found = await ctx.client.list_webhooks(pb.ListWebhooksRequest(course=ctx.course.name))
    rows = [(one, await _deliveries(ctx, one.id, 1)) for one in found.webhooks]
    return await ctx.page("webhooks/list.html", 400 if error else 200, rows=rows, events=EVENTS, form=form, error=error)


@router.post("")
async def create(ctx: InCourse) -> Response:
    fields = await ctx.form()
    try:
        if not (events := [name for name in EVENTS if name in fields]):
            raise InputError("Choose at least one event.")
        given = {name: fields.get(name, "") for name in ("url", "description")}
        made = await ctx.client.create_webhook(
            pb.CreateWebhookRequest(**ctx.request_fields(fields) | given, events=events)
        )
    except (InputError, CallError) as error:
        return await _list_page(ctx, fields, form_error_message(error))
    return await _one_page(ctx, made.webhook, secret=made.secret)


@router.get("/{webhook_id:id}")
async def webhook(ctx: InCourse, webhook_id: str, tested: str = "") -> Response:
    return await _one_page(ctx, await _webhook(ctx, webhook_id), tested=tested)


async def _one_page(ctx: PageContext, one: pb.Webhook, *, secret: str = "", tested: str = "") -> Response:
    found = await _deliveries(ctx, one.id, _RECENT)
    test = next((delivery for delivery in found.deliveries if delivery.id == tested), None)
    return await ctx.page("webhooks/one.html", one=one, found=found, secret=secret, test=test)


@router.post("/{webhook_id:id}/ping")
async def ping(ctx: InCourse, webhook_id: str) -> Response:
    request = pb.PingWebhookRequest(**ctx.request_fields(await ctx.form()), webhook_id=webhook_id)
    return redirect(ctx.url("webhooks", webhook_id, tested=(await ctx.client.ping_webhook(request)).delivery.id))


@router.post("/{webhook_id:id}/rotate")
async def rotate(ctx: InCourse, webhook_id: str) -> Response:
    fields = await ctx.form()
    request = pb.RotateWebhookSecretRequest(**ctx.request_fields(fields), webhook_id=webhook_id)
    request.overlap_seconds = integer_field(fields, "overlap")
    rotated = await ctx.client.rotate_webhook_secret(request)
    return await _one_page(ctx, rotated.webhook, secret=rotated.secret)


@router.get("/{webhook_id:id}/delete")
async def confirm_delete(ctx: InCourse, webhook_id: str) -> Response:
    one = await _webhook(ctx, webhook_id)
    return await ctx.page("webhooks/delete.html", one=one, found=await _deliveries(ctx, one.id, 1))


@router.post("/{webhook_id:id}/delete")
async def delete(ctx: InCourse, webhook_id: str) -> Response:
    await ctx.client.delete_webhook(
        pb.DeleteWebhookRequest(**ctx.request_fields(await ctx.form()), webhook_id=webhook_id)
    )
    return redirect(ctx.url("webhooks"))


async def _webhook(ctx: PageContext, webhook_id: str) -> pb.Webhook:
    for one in (await ctx.client.list_webhooks(pb.ListWebhooksRequest(course=ctx.course.name))).webhooks:
        if one.id == webhook_id:
            return one
    raise CallError(StatusCode.NOT_FOUND, "The course has no such webhook.")


async def _deliveries(ctx: PageContext, webhook_id: str, most: int) -> pb.ListDeliveriesResponse:
    request = pb.ListDeliveriesRequest(course=ctx.course.name, target=webhook_id, page_size=most)
    return await ctx.client.list_deliveries(request)
