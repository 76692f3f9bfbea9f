"""The calls that list deliveries, and have them sent again."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, select

from stepwell.errors import InputError
from stepwell.limits import PAGE_SIZE, check_id, check_range
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import deliveries_pb2 as pb
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell_classroom.classes.member_rows import latest_names
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries import outbox
from stepwell_classroom.deliveries.tables import deliveries

_c = deliveries.c


class DeliveryCalls:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._client = context.client

    async def list_deliveries(self, request: pb.ListDeliveriesRequest) -> pb.ListDeliveriesResponse:
        chosen = _filters(request)
        await self._client.get_course(GetCourseRequest(course=request.course))
        query = outbox.REPORTS.where(*chosen, *([_c.state == request.state] if request.state else []))

        def read(connection: Connection) -> pb.ListDeliveriesResponse:
            page, token = fetch_page(connection, request, query, [_c.queued, _c.id], outbox.report_of, descending=True)
            _add_names(connection, request.course, page)
            count = select(func.count()).where(*chosen)
            pending, failed = (connection.scalars(count.where(_c.state == one)).one() for one in outbox.UNDELIVERED)
            return pb.ListDeliveriesResponse(deliveries=page, next_page_token=token, pending=pending, failed=failed)

        return await self._store.read(read)

    async def retry_deliveries(self, request: pb.RetryDeliveriesRequest) -> pb.RetryDeliveriesResponse:
        _check_ids("id", request.ids)
        undelivered = _c.state.in_(outbox.UNDELIVERED) & _c.lease.is_(None)
        change = deliveries.update().where(*_filters(request), _c.id.in_(request.ids) if request.ids else undelivered)
        await self._client.get_course(GetCourseRequest(course=request.course))

        def retry(transaction: Transaction) -> pb.RetryDeliveriesResponse:
            changed = transaction.connection.execute(change.values(outbox.requeued(transaction.now)))
            return pb.RetryDeliveriesResponse(queued=changed.rowcount)

        return await apply_once(self._store, request, pb.RetryDeliveriesResponse, retry)


def _add_names(connection: Connection, course: str, reports: Sequence[pb.DeliveryReport]) -> None:
    names = latest_names(connection, course, {one.learner for one in reports})
    for report in reports:
        report.learner_name = names.get(report.learner, "")


def _filters(request: pb.ListDeliveriesRequest | pb.RetryDeliveriesRequest) -> list[ColumnElement[bool]]:
    """Return the conditions of the request's filters. Raise InputError for one that nothing could match."""
    given = {field.name: value for field, value in request.ListFields() if field.name in ("kind", "target", "subject")}
    for name, value in given.items():
        check_id(name, value)
    if request.HasField("kind") and request.kind not in outbox.KINDS:
        raise InputError(f"The kind must be one of: {', '.join(outbox.KINDS)}.")
    _check_ids("learner", request.learners)
    learners = list(request.learners) or None
    return outbox.matching(request.course, given.get("kind"), given.get("target"), given.get("subject"), learners)


def _check_ids(name: str, ids: Sequence[str]) -> None:
    check_range(f"number of {name}s", len(ids), 0, PAGE_SIZE)
    for one in ids:
        check_id(name, one)
