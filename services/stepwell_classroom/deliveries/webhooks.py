"""A course's webhooks: the calls that manage them, and posting an event to one."""

import asyncio
import uuid
from contextlib import suppress
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection, func, select

from stepwell.client import CallError
from stepwell.client.webhook_events import EventType
from stepwell.errors import InputError
from stepwell.limits import check_id, check_range
from stepwell.runtime.db.sql import AnyRow, acquire_locks, lock_number
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.jobs.signals import poll
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.runtime.transport.rpc import caller_key, wait_timeout
from stepwell.v1 import deliveries_pb2 as pb
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries import http, outbox
from stepwell_classroom.deliveries.events import KIND, TEST_EVENT, WebhookEvent
from stepwell_classroom.deliveries.outbox import Delivery, DeliveryFailed, as_time
from stepwell_classroom.deliveries.reach import Reach
from stepwell_classroom.deliveries.signing import new_secret, signed_headers
from stepwell_classroom.deliveries.tables import webhooks

_MOST_WEBHOOKS = 20
_LONGEST_OVERLAP_SECONDS = 30 * DAY


async def post_event(context: Context, reach: Reach, delivery: Delivery) -> None:
    """Sign an event and post it. Raise DeliveryFailed. A test event gets only one try."""
    query = select(webhooks).filter_by(course=delivery.course, id=delivery.target)
    if (row := await context.store.read(lambda connection: connection.execute(query).first())) is None:
        raise DeliveryFailed("The webhook was deleted.", retry=False)
    secrets = [row.secret, row.old_secret] if _has_old_secret(row) else [row.secret]
    headers = {"Content-Type": "application/json", **signed_headers(secrets, delivery.id, now(), delivery.payload)}
    reach = reach.with_loopback() if row.may_reach_loopback else reach
    try:
        reply = await http.request("POST", row.url, reach, headers=headers, content=delivery.payload, read_body=False)
        http.check_status(reply)
    except DeliveryFailed as failure:
        failure.retry &= delivery.subject != TEST_EVENT
        raise


class WebhookCalls:
    def __init__(self, context: Context, reach: Reach) -> None:
        self._store = context.store
        self._client = context.client
        self._reach = reach

    async def create_webhook(self, request: pb.CreateWebhookRequest) -> pb.CreateWebhookResponse:
        course, events, address = request.course, _event_types(request), request.url.strip()
        if description := request.description.strip():
            check_id("description", description)
        # A cluster's services may have no keys although its gateway has.
        is_laptop = caller_key() is None and not self._store.database.is_shared
        await self._client.get_course(GetCourseRequest(course=course))
        await _check_address(address, self._reach.with_loopback() if is_laptop else self._reach)

        def create(transaction: Transaction) -> pb.CreateWebhookResponse:
            connection = transaction.connection
            acquire_locks(connection, [lock_number("webhooks", course)])
            count = select(func.count()).where(webhooks.c.course == course)
            if connection.scalars(count).one() >= _MOST_WEBHOOKS:
                problem = f"A course can have {_MOST_WEBHOOKS} webhooks. Delete one first."
                raise CallError(StatusCode.FAILED_PRECONDITION, problem)
            new = webhooks.insert().values(
                course=course,
                id=uuid.uuid4().hex,
                url=address,
                events=" ".join(events),
                description=description,
                may_reach_loopback=is_laptop,
                secret=new_secret(),
                created=transaction.now,
            )
            row = connection.execute(new.returning(webhooks)).one()
            return pb.CreateWebhookResponse(webhook=_webhook(row), secret=row.secret)

        return await apply_once(self._store, request, pb.CreateWebhookResponse, create)

    async def list_webhooks(self, request: pb.ListWebhooksRequest) -> pb.ListWebhooksResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        query = select(webhooks).filter_by(course=request.course).order_by(webhooks.c.created, webhooks.c.id)
        rows = await self._store.read(lambda connection: connection.execute(query).all())
        return pb.ListWebhooksResponse(webhooks=map(_webhook, rows))

    async def delete_webhook(self, request: pb.DeleteWebhookRequest) -> pb.DeleteWebhookResponse:
        def delete(transaction: Transaction) -> pb.DeleteWebhookResponse:
            row = _lock_webhook(transaction.connection, request.course, request.webhook_id)
            transaction.connection.execute(webhooks.delete().filter_by(course=row.course, id=row.id))
            outbox.drop_deliveries(transaction, row.course, KIND, target=row.id)
            return pb.DeleteWebhookResponse()

        return await apply_once(self._store, request, pb.DeleteWebhookResponse, delete)

    async def rotate_webhook_secret(self, request: pb.RotateWebhookSecretRequest) -> pb.RotateWebhookSecretResponse:
        overlap = request.overlap_seconds if request.HasField("overlap_seconds") else DAY
        check_range("overlap in seconds", overlap, 0, _LONGEST_OVERLAP_SECONDS)

        def rotate(transaction: Transaction) -> pb.RotateWebhookSecretResponse:
            old = _lock_webhook(transaction.connection, request.course, request.webhook_id)
            change = webhooks.update().filter_by(course=old.course, id=old.id)
            change = change.values(
                secret=new_secret(),
                old_secret=old.secret if overlap else None,
                old_secret_expires=transaction.now + overlap,
            )
            row = transaction.connection.execute(change.returning(webhooks)).one()
            return pb.RotateWebhookSecretResponse(webhook=_webhook(row), secret=row.secret)

        return await apply_once(self._store, request, pb.RotateWebhookSecretResponse, rotate)

    async def ping_webhook(self, request: pb.PingWebhookRequest) -> pb.PingWebhookResponse:
        def queue(transaction: Transaction) -> pb.PingWebhookResponse:
            row = _lock_webhook(transaction.connection, request.course, request.webhook_id)
            event = WebhookEvent(TEST_EVENT, row.course, "", uuid.uuid4().hex, transaction.now, {"webhook_id": row.id})
            ((delivery, began),) = event.deliveries([row.id], transaction.now)
            outbox.enqueue_once(transaction, [(delivery, began)])
            return pb.PingWebhookResponse(delivery=pb.DeliveryReport(id=delivery.id))

        queued = await apply_once(self._store, request, pb.PingWebhookResponse, queue)
        query = outbox.REPORTS.filter_by(course=request.course, id=queued.delivery.id)
        read = partial(self._store.read, lambda connection: connection.execute(query).first())
        if (row := await poll(read, lambda found: found is None or found.tries > 0, wait_timeout())) is None:
            raise _unknown_webhook(request.webhook_id)
        return pb.PingWebhookResponse(delivery=outbox.report_of(row))


def _event_types(request: pb.CreateWebhookRequest) -> list[EventType]:
    if unknown := sorted(set(request.events) - set(EventType)):
        raise InputError(f"There is no event {unknown[0][:50]!r}. Choose from: {', '.join(EventType)}.")
    return [one for one in EventType if not request.events or one in request.events]


async def _check_address(address: str, reach: Reach) -> None:
    """Raise InputError for an address that is plainly out of reach. Every try checks again where it connects."""
    url = http.parse_url(address)
    # The receiver's name may not exist yet.
    with suppress(DeliveryFailed, TimeoutError):
        try:
            async with asyncio.timeout(wait_timeout() / 2):
                await http.permitted_addresses(url, reach)
        except http.OutOfReach as refusal:
            raise InputError(refusal.reason) from None


def _lock_webhook(connection: Connection, course: str, webhook_id: str) -> AnyRow:
    row = connection.execute(select(webhooks).filter_by(course=course, id=webhook_id).with_for_update()).first()
    if row is None:
        raise _unknown_webhook(webhook_id)
    return row


def _unknown_webhook(webhook_id: str) -> CallError:
    return CallError(StatusCode.NOT_FOUND, f"The course has no webhook {webhook_id!r}.")


def _has_old_secret(row: AnyRow) -> bool:
    return row.old_secret is not None and row.old_secret_expires > now()


def _webhook(row: AnyRow) -> pb.Webhook:
    return pb.Webhook(
        id=row.id,
        course=row.course,
        url=row.url,
        events=row.events.split(),
        description=row.description,
        created=as_time(row.created),
        old_secret_expires=as_time(row.old_secret_expires) if _has_old_secret(row) else None,
    )
