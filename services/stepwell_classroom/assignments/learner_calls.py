"""The calls about one learner's assignments and attempts."""

import asyncio
import math
from collections.abc import Sequence

from grpc import StatusCode
from sqlalchemy import Connection

from stepwell.assignments.conditions import Accommodation, Conditions
from stepwell.client import CallError
from stepwell.runtime.db.store import now
from stepwell.runtime.sessions.secrecy import is_teacher
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.runtime.transport.rpc import caller_key
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.assignments_pb2 import AttemptRecord, GetAttemptResponse, LearnerAssignment
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.grading import learner_records
from stepwell_classroom.assignments.lifecycle import AttemptLifecycle, Standing
from stepwell_classroom.assignments.questions import listed_problem, reviewed_questions
from stepwell_classroom.assignments.store import learner_grades, read_assignments
from stepwell_classroom.assignments.views import check_is_set_for, is_set_for, learner_assignment, shown_attempt
from stepwell_classroom.classes.members import read_member
from stepwell_classroom.classes.terms import resolve_term
from stepwell_classroom.context import Context


class LearnerCalls:
    def __init__(self, context: Context, lifecycle: AttemptLifecycle) -> None:
        self._store = context.store
        self._client = context.client
        self._courses = context.courses
        self._lifecycle = lifecycle

    async def list_learner_assignments(
        self, request: messages.ListLearnerAssignmentsRequest
    ) -> messages.ListLearnerAssignmentsResponse:
        course, learner = request.course, request.learner

        def read(connection: Connection) -> list[Standing]:
            term = resolve_term(connection, course, request.term_id or None)
            member = read_member(connection, course, term, learner)
            theirs = (one for one in read_assignments(connection, course, term) if is_set_for(one, member))
            records = learner_records(connection, course, learner)
            return [Standing(one, learner, records[one.id]) for one in theirs]

        if not (standings := await self._store.read(read)):
            await self._courses.current(course)
        await asyncio.gather(*map(self._lifecycle.refresh_open, standings))
        views = await self._views(course, learner, standings, whole=False)
        views.sort(key=lambda view: rules.time_of(view, "due", rules.time_of(view, "closes", math.inf)))
        return messages.ListLearnerAssignmentsResponse(assignments=views)

    async def get_learner_assignment(
        self, request: messages.GetLearnerAssignmentRequest
    ) -> messages.GetLearnerAssignmentResponse:
        standing = await self._lifecycle.standing(request.course, request.assignment_id, request.learner)
        whole = request.whole and _may_see_all()
        if not (whole or standing.begun):
            await self._store.read(
                lambda connection: check_is_set_for(connection, standing.assignment, request.learner)
            )
        await self._lifecycle.refresh_open(standing)
        (view,) = await self._views(request.course, request.learner, [standing], whole=whole)
        return messages.GetLearnerAssignmentResponse(assignment=view)

    async def start_attempt(self, request: messages.StartAttemptRequest) -> messages.StartAttemptResponse:
        return await self._lifecycle.start(request)

    async def get_attempt(self, request: messages.GetAttemptRequest) -> GetAttemptResponse:
        standing = await self._lifecycle.standing(request.course, request.assignment_id, request.learner)
        record, whole = _numbered(standing, request.number), is_teacher() or (request.whole and _may_see_all())
        await self._lifecycle.try_to_refresh(standing.assignment, record)
        (view,) = await self._views(request.course, request.learner, [standing], whole=whole)
        reply = GetAttemptResponse(attempt=view.attempts[record.attempt.number - 1], assignment=view)
        if record.HasField("test"):
            await self._add_test(reply, standing, record, whole=whole)
        elif items := [problem.item for problem in record.attempt.problems]:
            bank = await self._courses.latest(request.course)
            withheld = set() if whole else await self._open_items(standing, []) | bank.model.exam_items
            for item in items:
                if item in bank.model.content.item_index and item not in withheld:
                    reply.problems[item].CopyFrom(listed_problem(bank.item(item)))
        return reply

    async def end_attempt(self, request: messages.EndAttemptRequest) -> messages.EndAttemptResponse:
        if first := await saved_reply(self._store, request, messages.EndAttemptResponse):
            return first
        standing = await self._lifecycle.standing(request.course, request.assignment_id, request.learner)
        record = await self._lifecycle.refresh(standing.assignment, _numbered(standing, request.number), ending=True)
        reply = messages.EndAttemptResponse(attempt=shown_attempt(record, standing.assignment, now(), whole=False))
        return await apply_once(self._store, request, messages.EndAttemptResponse, lambda _: reply, request.learner)

    async def _views(
        self, course: str, learner: str, standings: Sequence[Standing], *, whole: bool
    ) -> list[LearnerAssignment]:
        """Return one learner's assignments. A time limit includes the extra time that they have in the whole course."""
        grades = await self._store.read(lambda connection: learner_grades(connection, course, learner))
        views = [
            learner_assignment(one.assignment, learner, one.begun, grades.get(one.assignment.id), now(), whole=whole)
            for one in standings
        ]
        if timed := [view for view in views if view.time_limit_seconds]:
            extra = await self._extra_time(course, learner)
            for view in timed:
                view.time_limit_seconds = (
                    Conditions(time_limit=view.time_limit_seconds).with_accommodation(extra).time_limit
                )
        return views

    async def _extra_time(self, course: str, learner: str) -> Accommodation:
        request = cat.GetExtraTimeRequest(course=course, learner=learner)
        try:
            extra = (await self._client.get_extra_time(request)).extra_time
        except CallError as error:
            if not error.is_passing:
                raise
            return Accommodation()
        return Accommodation(extra.percent, extra.seconds)

    async def _add_test(
        self, reply: GetAttemptResponse, standing: Standing, record: AttemptRecord, *, whole: bool
    ) -> None:
        """Add what the caller may see of an attempt's test, unless that has been deleted for its age."""
        if rules.is_open(record) and not whole:
            return
        course = standing.assignment.course
        try:
            test = (await self._client.get_test(cat.GetTestRequest(course=course, test_id=record.attempt.test_id))).test
        except CallError as error:
            if error.code is not StatusCode.NOT_FOUND:
                raise
            return
        review, closes = rules.review_of(standing.assignment), rules.closes_for_all(standing.assignment)
        reply.stop_reason = test.stop_reason
        reply.shows_marks = whole or now() >= review.marks.starts(closes)
        reply.shows_keys = whole or now() >= review.keys.starts(closes)
        if not reply.shows_marks:
            return
        withheld = set() if whole else await self._open_items(standing, [asked.item for asked in test.asked])
        banks = await self._courses.at(course, test.revision, test.model), await self._courses.current(course)
        reply.questions.extend(
            await asyncio.to_thread(reviewed_questions, test, *banks, withheld, with_keys=reply.shows_keys)
        )
        reply.unreached = test.result.unreached
        reply.rescorings.extend(test.rescorings if whole else ())

    async def _open_items(self, standing: Standing, showing: Sequence[str]) -> set[str]:
        """Return the items that the learner's tests are asking now. Those tests count the ones in `showing` as seen."""
        request = cat.ListOpenItemsRequest(course=standing.assignment.course, learner=standing.learner, showing=showing)
        return set((await self._client.list_open_items(request)).items)


def _may_see_all() -> bool:
    return caller_key() is None or is_teacher()


def _numbered(standing: Standing, number: int) -> AttemptRecord:
    """Return the attempt with this number, or for 0 the latest. Raise NOT_FOUND."""
    begun = standing.begun
    if not (begun and 0 <= number <= len(begun)):
        which = f"attempt {number}" if number else "attempt"
        raise CallError(StatusCode.NOT_FOUND, f"The learner {standing.learner!r} has no {which} at this assignment.")
    return begun[number - 1]
