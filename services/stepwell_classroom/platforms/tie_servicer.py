"""The calls about tied courses, and the columns that get their scores."""

from collections.abc import Callable
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection, func, select

from stepwell.client import CallError
from stepwell.course.names import searchable
from stepwell.limits import check_id
from stepwell.lti import advantage
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.jobs.signals import Signal
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import deliveries_pb2
from stepwell.v1 import platforms_pb2 as messages
from stepwell.v1.assignments_pb2 import Assignment
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell_classroom.assignments.store import find_assignments
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.tables import deliveries
from stepwell_classroom.platforms import links, tables, ties
from stepwell_classroom.platforms.calls import PlatformServices
from stepwell_classroom.platforms.registry import read_platform, registration_of
from stepwell_classroom.platforms.scores import resend_scores
from stepwell_classroom.platforms.tables import line_items, platform_courses, resource_links

_COUNTS = {
    deliveries_pb2.DELIVERY_STATE_DELIVERED: "sent",
    deliveries_pb2.DELIVERY_STATE_PENDING: "waiting",
    deliveries_pb2.DELIVERY_STATE_FAILED: "failed",
}


class TieServicer:
    def __init__(self, context: Context, services: PlatformServices, sync_wanted: Signal) -> None:
        self._store, self._client = context.store, context.client
        self._services = services
        self._sync_wanted = sync_wanted

    async def list_platform_courses(
        self, request: messages.ListPlatformCoursesRequest
    ) -> messages.ListPlatformCoursesResponse:
        c = platform_courses.c
        query = ties.PLATFORM_COURSES.where(c.platform_id == request.platform_id)
        if request.search:
            check_id("search", request.search)
            query = query.where(c.words.contains(searchable(request.search), autoescape=True))

        def read(connection: Connection) -> messages.ListPlatformCoursesResponse:
            read_platform(connection, request.platform_id)
            found, token = fetch_page(connection, request, query, [c.words, c.id], ties.platform_course_message)
            return messages.ListPlatformCoursesResponse(platform_courses=found, next_page_token=token)

        return await self._store.read(read)

    async def get_platform_course(
        self, request: messages.GetPlatformCourseRequest
    ) -> messages.GetPlatformCourseResponse:
        row = await self._store.read(partial(ties.read_platform_course, platform_course_id=request.platform_course_id))
        return messages.GetPlatformCourseResponse(platform_course=ties.platform_course_message(row))

    async def list_ties(self, request: messages.ListTiesRequest) -> messages.ListTiesResponse:
        c = tables.ties.c
        query = ties.PLATFORM_COURSES.where(c.course == request.course).order_by(c.created.desc())

        def read(connection: Connection) -> messages.ListTiesResponse:
            tied = map(ties.platform_course_message, connection.execute(query).all())
            return messages.ListTiesResponse(platform_courses=tied, line_items=_line_items(connection, request.course))

        return await self._store.read(read)

    async def tie_platform_course(
        self, request: messages.TiePlatformCourseRequest
    ) -> messages.TiePlatformCourseResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))

        def tie(transaction: Transaction) -> messages.TiePlatformCourseResponse:
            tied = ties.tie(transaction, request.platform_course_id, request.course, request.term)
            transaction.after_commit.append(self._sync_wanted.fire)
            return messages.TiePlatformCourseResponse(platform_course=ties.platform_course_message(tied))

        return await apply_once(self._store, request, messages.TiePlatformCourseResponse, tie)

    async def untie_platform_course(
        self, request: messages.UntiePlatformCourseRequest
    ) -> messages.UntiePlatformCourseResponse:
        def untie(transaction: Transaction) -> messages.UntiePlatformCourseResponse:
            ties.read_platform_course(transaction.connection, request.platform_course_id, request.course)
            ties.untie(transaction, request.course, request.platform_course_id)
            return messages.UntiePlatformCourseResponse()

        return await apply_once(self._store, request, messages.UntiePlatformCourseResponse, untie)

    async def sync_platform_course(
        self, request: messages.SyncPlatformCourseRequest
    ) -> messages.SyncPlatformCourseResponse:
        def ask(transaction: Transaction) -> None:
            ties.read_platform_course(transaction.connection, request.platform_course_id, request.course)
            ties.request_sync(transaction, request.platform_course_id)

        await self._store.write(ask)
        self._sync_wanted.fire()
        return messages.SyncPlatformCourseResponse()

    async def create_line_item(self, request: messages.CreateLineItemRequest) -> messages.CreateLineItemResponse:
        ours = {"course": request.course, "platform_course": request.platform_course_id}
        earlier = select(line_items.c.id).filter_by(**ours, assignment=request.assignment_id).limit(1)

        def read(connection: Connection) -> tuple[AnyRow, Assignment, str | None]:
            tied = ties.read_platform_course(connection, request.platform_course_id, request.course)
            return tied, links.read_tied_assignment(connection, tied, request.assignment_id), connection.scalar(earlier)

        def adopt(url: str, transaction: Transaction) -> None:
            links.send_scores_to(transaction, read(transaction.connection)[0], url, request.assignment_id)

        tied, assignment, column = await self._store.read(read)
        if column is None:
            await self._store.write(partial(adopt, await self._post_line_item(tied, assignment)))
        return messages.CreateLineItemResponse()

    async def delete_line_item(self, request: messages.DeleteLineItemRequest) -> messages.DeleteLineItemResponse:
        def delete(transaction: Transaction, column: AnyRow) -> None:
            ties.stop_sending(transaction, column.course, column.id)
            transaction.connection.execute(resource_links.delete().filter_by(course=column.course, line_item=column.id))

        await self._change_line_item(request.course, request.line_item_id, delete)
        return messages.DeleteLineItemResponse()

    async def resend_scores(self, request: messages.ResendScoresRequest) -> messages.ResendScoresResponse:
        await self._change_line_item(request.course, request.line_item_id, resend_scores)
        return messages.ResendScoresResponse()

    async def _change_line_item(self, course: str, key: str, change: Callable[[Transaction, AnyRow], None]) -> None:
        def work(transaction: Transaction) -> None:
            column = transaction.connection.execute(select(line_items).filter_by(course=course, id=key)).first()
            if column is None:
                raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} sends no scores to that column.")
            change(transaction, column)

        await self._store.write(work)

    async def _post_line_item(self, tied: AnyRow, assignment: Assignment) -> str:
        """Have the platform add a column, and return its address."""
        if not tied.line_items_url:
            raise CallError(StatusCode.FAILED_PRECONDITION, "The platform does not offer its gradebook to Stepwell.")
        platform, body = registration_of(ties.platform_in(tied)), advantage.line_item(assignment.id, assignment.name)
        try:
            return await self._services.add_line_item(platform, tied.line_items_url, body)
        except DeliveryFailed as failure:
            raise CallError(StatusCode.FAILED_PRECONDITION, f"The platform added no column. {failure}") from None


def _line_items(connection: Connection, course: str) -> list[messages.LineItem]:
    """Return the columns of the course's assignments, with how their scores stand."""
    rows = connection.execute(select(line_items).filter_by(course=course).order_by(line_items.c.created)).all()
    existing = {one.id for one in find_assignments(connection, [(course, row.assignment) for row in rows])}
    found = {
        row.id: messages.LineItem(id=row.id, platform_course_id=row.platform_course, assignment_id=row.assignment)
        for row in rows
        if row.assignment in existing
    }
    c = deliveries.c
    counts = select(c.target, c.state, func.count(), func.max(c.problem)).filter_by(course=course, kind=ties.SCORE)
    for target, state, count, problem in connection.execute(counts.group_by(c.target, c.state)):
        if target in found:
            setattr(found[target], _COUNTS[state], count)
            if problem and state != deliveries_pb2.DELIVERY_STATE_DELIVERED:
                found[target].problem = problem
    return list(found.values())
