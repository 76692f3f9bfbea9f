"""An attempt at a test: one test of cat-selector's, whose result is the score."""

import math
from functools import partial

from grpc import StatusCode

from stepwell.assignments.conditions import Conditions
from stepwell.cat import Blueprint
from stepwell.client import CallError, Client
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.limits import BATCH, TIME_LIMIT_SECONDS
from stepwell.measurement.course_model import CourseModel
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord, Score
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.work.kind import Update, begin, no_update, start_request_id

EXAM_PREFIX = "assignment:"
_SET_FOR_EACH_ATTEMPT = {
    "exam": "The assignment is the exam",
    "max_attempts": "The assignment has its own max_attempts",
    "ends_by": "The assignment has its own closing time",
    "seed": "Each attempt draws its own",
}
_MOST_OTHER_TESTS = 3


class TestWork:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def check(self, assignment: Assignment, bank: CourseSnapshot) -> None:
        settings = assignment.test
        for field, _ in settings.ListFields():
            if why := _SET_FOR_EACH_ATTEMPT.get(field.name):
                raise InputError(f"Leave out the test's {field.name}. {why}.")
        settings.exclude[:] = [bank.item(item).id for item in settings.exclude]
        if not settings.HasField("max_items"):
            shortest = rules.copy_of(settings)
            shortest.max_items = shortest.min_items = 1
            settings.max_items = min(await self._pool_size(assignment.course, shortest, bank), Blueprint().max_items)
        if (pool := await self._pool_size(assignment.course, settings, bank)) < settings.max_items:
            raise InputError(
                f"The test has {settings.max_items:,} questions, and only {pool:,} to draw on. Shorten it."
            )

    def prepare(self, record: AttemptRecord, assignment: Assignment, bank: CourseSnapshot) -> None:
        theirs, settings = rules.conditions_of(assignment, record.attempt.learner), record.test
        settings.CopyFrom(_for_bank(assignment.test, bank))
        # The seed also tells this attempt's test from one that somebody started under the same name.
        settings.exam, settings.seed, settings.count_unreached = EXAM_PREFIX + assignment.id, record.nonce, True
        _set_limits(settings, theirs)

    async def start(self, course: str, record: AttemptRecord, item: str) -> Update:
        if record.attempt.test_id:
            return no_update
        request = cat.StartTestRequest(course=course, learner=record.attempt.learner, settings=record.test)
        request.request_id = start_request_id(record)
        for _ in range(_MOST_OTHER_TESTS):
            test = (await self._client.start_test(request)).test
            if is_test_of(record, test):
                return partial(apply_test, test)
            await self._client.end_test(cat.EndTestRequest(course=course, test_id=test.id))
            request.request_id = start_request_id(record, test.id)
        raise CallError(StatusCode.ABORTED, "This test keeps being started outside the assignment. Try again.")

    async def observe(self, assignment: Assignment, record: AttemptRecord, *, ending: bool) -> Update:
        course, attempt = assignment.course, record.attempt
        if not attempt.test_id:
            listed = await self._client.list_tests(cat.ListTestsRequest(course=course, learner=attempt.learner))
            return next((partial(apply_test, test) for test in listed.tests if is_test_of(record, test)), no_update)
        if ending:
            test = (await self._client.end_test(cat.EndTestRequest(course=course, test_id=attempt.test_id))).test
        else:
            test = (await self._client.get_test(cat.GetTestRequest(course=course, test_id=attempt.test_id))).test
            if not test.stop_reason:
                await self._move_deadline(assignment, record, test)
        return partial(apply_test, test)

    async def _move_deadline(self, assignment: Assignment, record: AttemptRecord, test: cat.Test) -> None:
        """Give an open test the learner's close and time limit as they are now, if they have changed."""
        theirs = rules.conditions_of(assignment, test.learner)
        request = cat.MoveDeadlineRequest(course=test.course, test_id=test.id, number=assignment.version)
        _set_limits(request, theirs.with_at_least(record.test.time_limit_seconds))
        if (request.time_limit_seconds, request.ends_by) != (test.settings.time_limit_seconds, test.settings.ends_by):
            await self._client.move_deadline(request)

    async def _pool_size(self, course: str, settings: cat.TestSettings, bank: CourseSnapshot) -> int:
        request = cat.CheckTestSettingsRequest(course=course, settings=_for_bank(settings, bank))
        return (await self._client.check_test_settings(request)).pool_size


def is_test_of(record: AttemptRecord, test: cat.Test) -> bool:
    return test.id == record.attempt.test_id if record.attempt.test_id else test.settings.seed == record.nonce


def apply_test(test: cat.Test, record: AttemptRecord) -> None:
    """Give an attempt its test, and once that has finished, its result. An older version changes nothing."""
    if not is_test_of(record, test):
        return
    attempt = record.attempt
    attempt.test_id = test.id
    begin(record, rules.time_of(test, "started", 0))
    if not test.HasField("result") or test.version <= record.version:
        return
    record.version = test.version
    attempt.finished.CopyFrom(test.finished)
    record.worked.CopyFrom(test.finished)
    attempt.score.CopyFrom(Score(percent=test.result.percent, margin=test.result.percent_margin))
    attempt.ClearField("first_score")
    if test.rescorings and (first := test.rescorings[0].before).percent != test.result.percent:
        attempt.first_score.CopyFrom(Score(percent=first.percent, margin=first.percent_margin))


def _set_limits(settings: cat.TestSettings | cat.MoveDeadlineRequest, theirs: Conditions) -> None:
    settings.time_limit_seconds = min(theirs.time_limit, TIME_LIMIT_SECONDS)
    if theirs.closes < math.inf:
        set_time(settings.ends_by, theirs.closes)


def _for_bank(settings: cat.TestSettings, bank: CourseSnapshot) -> cat.TestSettings:
    """Return the settings without the items that a learner could not answer, and those that the bank has lost."""
    fitted, known = rules.copy_of(settings), bank.model.content.item_index
    left_out = [*(item for item in settings.exclude if item in known), *bank.cached("blank items", _blank_items)]
    fitted.exclude[:] = list(dict.fromkeys(left_out))[: BATCH - len(settings.targets)]
    return fitted


def _blank_items(model: CourseModel) -> list[str]:
    """Return the items that lack a text or a key, unless all do, as where a platform shows and marks them."""
    asked = [item for item in model.content.items if item.can_be_asked]
    blank = [item.id for item in asked if not item.has_content]
    return blank if len(blank) < len(asked) else []
