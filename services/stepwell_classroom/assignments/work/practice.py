"""An attempt at practice: paths towards its goals, scored by the best mastery that the learner has reached."""

from collections.abc import Mapping
from functools import partial
from statistics import fmean

from grpc import StatusCode

from stepwell.assignments.scoring import goal_percent
from stepwell.client import CallError, Client
from stepwell.client.convert.mastery import mastery_from
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.limits import TEST_LENGTH, check_range
from stepwell.measurement.learner_state.mastery import MASTERED
from stepwell.paths import POLICIES
from stepwell.paths.goals import teachable_concepts, validate_goals
from stepwell.runtime.courses.cache import CourseCache, CourseSnapshot
from stepwell.runtime.db.store import now
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.work.kind import Update, begin, no_update, start_request_id

_LAST_ANSWER_SECONDS = 600
"""How long after the close an attempt waits for its last answer to reach the learner's record."""
_READ_SECONDS = 3


class PracticeWork:
    def __init__(self, client: Client, courses: CourseCache) -> None:
        self._client = client
        self._courses = courses

    async def check(self, assignment: Assignment, bank: CourseSnapshot) -> None:
        settings, teachable = assignment.practice, _teachable(bank)
        if settings.review or settings.HasField("only_tests"):
            raise InputError("Assigned practice has the same goals for everybody. Leave out review and only_tests.")
        if not teachable:
            raise InputError("The course has no items to practise. Add some that are not kept for exams.")
        settings.goals[:] = validate_goals(settings.goals or list(teachable), bank.model.content, teachable)
        if settings.policy:
            POLICIES.check(settings.policy)
        if settings.HasField("threshold") and not 0 < settings.threshold < 1:
            raise InputError(f"The threshold is {settings.threshold}. It must lie between 0 and 1.")
        if settings.HasField("planned"):
            check_range("number of planned exercises", settings.planned, 1, TEST_LENGTH)
        settings.exclude[:] = [bank.item(item).id for item in dict.fromkeys(settings.exclude)]

    def prepare(self, record: AttemptRecord, assignment: Assignment, bank: CourseSnapshot) -> None:
        record.practice.CopyFrom(assignment.practice)

    async def start(self, course: str, record: AttemptRecord, item: str) -> Update:
        last = record.attempt.path_id
        if last and not (await self._path(course, record)).end:
            return no_update
        bank, settings = await self._courses.current(course), rules.copy_of(record.practice)
        settings.goals[:] = [goal for goal in settings.goals if goal in _teachable(bank)]
        settings.exclude[:] = [one for one in settings.exclude if one in bank.model.content.item_index]
        if not settings.goals:
            raise CallError(StatusCode.FAILED_PRECONDITION, "This assignment has no exercises left. Tell your teacher.")
        request = paths.StartPathRequest(course=course, learner=record.attempt.learner, settings=settings)
        request.request_id = start_request_id(record, last, str(bank.revision))
        return partial(_apply_path, last, (await self._client.start_path(request)).path)

    async def observe(self, assignment: Assignment, record: AttemptRecord, *, ending: bool) -> Update:
        course, closes = assignment.course, rules.conditions_of(assignment, record.attempt.learner).closes
        if not (record.attempt.path_id and rules.is_open(record)):
            return no_update
        if ending:
            path = (
                await self._client.end_path(paths.EndPathRequest(course=course, path_id=record.attempt.path_id))
            ).path
        else:
            path = await self._path(course, record)
        request = GetLearnerRequest(course=course, learner=path.learner, mastery_only=True, list_seen=True)
        request.after.extend(filter(None, [path.last_response_id]))
        learner, bank = (
            await self._client.get_learner(request, within=_READ_SECONDS),
            await self._courses.latest(course),
        )
        if ending and learner.stale and now() < closes + _LAST_ANSWER_SECONDS:
            raise CallError(StatusCode.UNAVAILABLE, "The last answer has yet to be counted. Try again.")
        mastery, index = mastery_from(learner.mastery, bank.model), bank.model.content.concept_index
        threshold = record.practice.threshold or MASTERED
        percents = {
            goal: goal_percent(float(mastery.value[index[goal]]), int(mastery.answers[index[goal]]), threshold)
            for goal in record.practice.goals
            if goal in _teachable(bank)
        }
        answered = min(max((rules.time_of(one, "time", 0) for one in learner.seen), default=0), now())

        def update(stored: AttemptRecord) -> None:
            if not rules.is_open(stored):
                return
            # Only a new answer moves the score, and no refit. With an answer since the close, the last score stands.
            if answered < closes and (not stored.HasField("version") or learner.version > stored.version):
                stored.version = learner.version
                _apply_progress(stored, percents, answered)
            if ending or stored.attempt.score.percent == 100:
                set_time(stored.attempt.finished, min(now(), closes))

        return update

    async def _path(self, course: str, record: AttemptRecord) -> paths.Path:
        return (await self._client.get_path(paths.GetPathRequest(course=course, path_id=record.attempt.path_id))).path


def _teachable(bank: CourseSnapshot) -> dict[str, int]:
    return bank.cached("teachable concepts", teachable_concepts)


def _apply_path(replaced: str, path: paths.Path, record: AttemptRecord) -> None:
    if record.attempt.path_id == replaced:
        record.attempt.path_id = path.id
        record.attempt.score.SetInParent()
        begin(record, rules.time_of(path, "started", 0))


def _apply_progress(record: AttemptRecord, percents: Mapping[str, float], answered: float) -> None:
    """Keep each goal's best progress. A goal that has lost its items no longer counts, unless all have."""
    attempt = record.attempt
    if not percents:
        return
    best = {goal.concept: goal.percent for goal in attempt.goals}
    del attempt.goals[:]
    for concept, percent in percents.items():
        attempt.goals.add(concept=concept, percent=max(percent, best.get(concept, 0)))
    if (score := fmean(goal.percent for goal in attempt.goals)) > attempt.score.percent:
        attempt.score.percent = score
        set_time(record.worked, max(answered, rules.time_of(record, "worked", 0)))
