"""An attempt at a set of problems: a dialogue with the tutor for each, scored by the share that are solved."""

import asyncio
import hashlib
from collections.abc import Collection
from functools import partial

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.client.convert.messages import set_time
from stepwell.course.items import Item
from stepwell.course.updates.corrections import is_rekeyed, is_same_question
from stepwell.errors import InputError
from stepwell.limits import ASSIGNED_PROBLEMS, DIAGNOSIS_LENGTH, PAGE_SIZE, check_range
from stepwell.measurement.course_model import CourseModel
from stepwell.runtime.courses.cache import CourseCache, CourseSnapshot
from stepwell.runtime.db.store import now
from stepwell.runtime.transport.rpc import wait_timeout
from stepwell.tutoring.diagnosis import ORDERS
from stepwell.tutoring.problems import problems_by_concept
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord, ProblemProgress
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.work.kind import Update, begin, no_update, start_request_id

_TO_DO, _IN_PROGRESS = messages.PROBLEM_STATE_TO_DO, messages.PROBLEM_STATE_IN_PROGRESS
_SOLVED, _UNSOLVED = messages.PROBLEM_STATE_SOLVED, messages.PROBLEM_STATE_UNSOLVED


class ProblemWork:
    def __init__(self, client: Client, courses: CourseCache) -> None:
        self._client = client
        self._courses = courses

    async def check(self, assignment: Assignment, bank: CourseSnapshot) -> None:
        problems, settings = assignment.problems, assignment.problems.settings
        problems.items[:] = list(dict.fromkeys(problems.items))
        if not problems.items:
            raise InputError("Choose at least one problem.")
        check_range("number of problems", len(problems.items), 1, ASSIGNED_PROBLEMS)
        for item in problems.items:
            if bank.item(item).id not in offered_problems(bank):
                raise InputError(
                    f"The tutor cannot take the item {item!r}: it is retired, kept for exams or in doubt, or it lacks "
                    "a text or a key. Choose another."
                )
        check_range("number of diagnostic questions", settings.max_questions, 0, DIAGNOSIS_LENGTH)
        if settings.diagnosis and settings.diagnosis not in ORDERS:
            raise InputError(
                f"There is no diagnosis named {settings.diagnosis[:100]!r}. Use one of: {', '.join(ORDERS)}."
            )

    def prepare(self, record: AttemptRecord, assignment: Assignment, bank: CourseSnapshot) -> None:
        record.problems.settings.CopyFrom(assignment.problems.settings)
        items = (item for item in assignment.problems.items if item in offered_problems(bank))
        record.attempt.problems.extend(ProblemProgress(item=item, state=_TO_DO) for item in items)

    async def start(self, course: str, record: AttemptRecord, item: str) -> Update:
        problem = chosen_problem(record, item)
        if problem.state != _TO_DO:
            return no_update
        request = tutor.StartDialogueRequest(
            course=course,
            request_id=start_request_id(record, hashlib.sha256(problem.item.encode()).hexdigest(), problem.dialogue_id),
            learner=record.attempt.learner,
            item=problem.item,
            settings=record.problems.settings,
        )
        dialogue = (await self._client.start_dialogue(request, within=wait_timeout())).dialogue
        return partial(_apply_start, problem.dialogue_id, dialogue)

    async def observe(self, assignment: Assignment, record: AttemptRecord, *, ending: bool) -> Update:
        course, closes = assignment.course, rules.conditions_of(assignment, record.attempt.learner).closes
        if not (rules.has_begun(record) and rules.is_open(record)):
            return no_update
        going = [one.dialogue_id for one in record.attempt.problems if one.state == _IN_PROGRESS]
        found = await asyncio.gather(*(self._dialogue(course, one, ending=ending) for one in going))
        dialogues = {one.id: one for one in found if one and one.end}
        shown = {one.id for one in dialogues.values() if await self._was_shown_before(one)}
        offered = offered_problems(await self._courses.latest(course))

        def update(stored: AttemptRecord) -> None:
            if not rules.is_open(stored):
                return
            for problem in stored.attempt.problems:
                if problem.state == _IN_PROGRESS and (dialogue := dialogues.get(problem.dialogue_id)):
                    problem.shown_before = dialogue.id in shown
                    _apply_end(stored, problem, dialogue, closes)
            _apply_score(stored, offered)
            if ending or all(one.state in (_SOLVED, _UNSOLVED) for one in stored.attempt.problems):
                set_time(stored.attempt.finished, min(now(), closes))

        return update

    async def _was_shown_before(self, solved: tutor.Dialogue) -> bool:
        """Return whether a dialogue solved its problem after another had shown an answer, under the same keys."""
        if not (solved.end == tutor.DIALOGUE_END_SOLVED and solved.helped_before):
            return False
        item, revisions = solved.problem.item, set()
        request = tutor.ListDialoguesRequest(course=solved.course, learner=solved.learner, page_size=PAGE_SIZE)
        while True:
            page = await self._client.list_dialogues(request)
            revisions |= {one.revision for one in page.dialogues if one.problem.item == item and one.revealed}
            if not page.next_page_token:
                break
            request.page_token = page.next_page_token
        banks = [await self._courses.at(solved.course, one, solved.model) for one in (solved.revision, *revisions)]
        asked, *shown = (bank.item(item) for bank in banks)
        return any(_has_same_answers(one, asked) for one in shown)

    async def _dialogue(self, course: str, dialogue_id: str, *, ending: bool) -> tutor.Dialogue | None:
        """Return a dialogue, or None while it is withheld. One that has been deleted counts as expired."""
        try:
            if ending:
                request = tutor.EndDialogueRequest(course=course, dialogue_id=dialogue_id)
                return (await self._client.end_dialogue(request)).dialogue
            return (
                await self._client.get_dialogue(tutor.GetDialogueRequest(course=course, dialogue_id=dialogue_id))
            ).dialogue
        except CallError as error:
            if error.code is StatusCode.NOT_FOUND:
                return tutor.Dialogue(id=dialogue_id, end=tutor.DIALOGUE_END_EXPIRED)
            if error.code is StatusCode.FAILED_PRECONDITION:
                return None
            raise


def offered_problems(bank: CourseSnapshot) -> frozenset[str]:
    def collect(model: CourseModel) -> frozenset[str]:
        return frozenset(item.id for items in problems_by_concept(model).values() for item in items)

    return bank.cached("problem ids", collect)


def chosen_problem(record: AttemptRecord, item: str) -> ProblemProgress:
    """Return the attempt's problem of this item, or with none, the first that is not done."""
    for problem in record.attempt.problems:
        if problem.item == item if item else problem.state in (_TO_DO, _IN_PROGRESS):
            return problem
    if item:
        raise InputError(f"The item {item!r} is not one of this assignment's problems.")
    raise CallError(StatusCode.FAILED_PRECONDITION, "This assignment has no problems left. Tell your teacher.")


def _has_same_answers(was: Item, now: Item) -> bool:
    pairs = zip((was.question, *was.steps), (now.question, *now.steps), strict=False)
    return all(is_same_question(*pair) and not is_rekeyed(*pair) for pair in pairs)


def _apply_start(replaced: str, dialogue: tutor.Dialogue, record: AttemptRecord) -> None:
    for problem in record.attempt.problems:
        if (problem.item, problem.dialogue_id) == (dialogue.problem.item, replaced) and rules.is_open(record):
            problem.dialogue_id, problem.state = dialogue.id, _IN_PROGRESS
            record.attempt.score.SetInParent()
            begin(record, rules.time_of(dialogue, "started", 0))


def _apply_end(record: AttemptRecord, problem: ProblemProgress, dialogue: tutor.Dialogue, closes: float) -> None:
    """Note how a problem's dialogue ended. One that was left may be started again, unless it had shown an answer."""
    finished = rules.time_of(dialogue, "finished", 0)
    if dialogue.end == tutor.DIALOGUE_END_SOLVED and finished < closes and not problem.shown_before:
        problem.state = _SOLVED
        set_time(record.worked, max(finished, rules.time_of(record, "worked", 0)))
    else:
        is_lost = dialogue.end == tutor.DIALOGUE_END_UNSOLVED or dialogue.revealed or problem.shown_before
        problem.state = _UNSOLVED if is_lost else _TO_DO


def _apply_score(record: AttemptRecord, offered: Collection[str]) -> None:
    """Set the share solved. A problem that can no longer be started is dropped, so that it is held against nobody."""
    problems = record.attempt.problems
    for place in reversed(range(len(problems))):
        if problems[place].state == _TO_DO and problems[place].item not in offered:
            del problems[place]
    record.attempt.score.percent = 100 * sum(one.state == _SOLVED for one in problems) / max(len(problems), 1)
