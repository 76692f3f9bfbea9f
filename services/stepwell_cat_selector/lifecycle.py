"""The life of a test: starting or resuming it, taking an answer, and ending it."""

import asyncio
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from grpc import StatusCode

from stepwell.cat import StopReason
from stepwell.client import CallError, Client
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.erasure import erase_rows
from stepwell.runtime.messaging.topics import RESPONSES, SITTINGS, TESTS
from stepwell.runtime.observability import metrics
from stepwell.runtime.sessions.answers import grade_answer
from stepwell.runtime.sessions.session_store import Publication, SessionChange, SessionStore
from stepwell.runtime.transport.rpc import wait_timeout
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest
from stepwell.v1.response_pb2 import OUTCOME_TIMED_OUT, OUTCOME_TIMED_OUT_WRONG, Response
from stepwell_cat_selector import tables, time_limits
from stepwell_cat_selector.attempts import ExamAttempts, exam_key, read_attempts
from stepwell_cat_selector.exposure_counts import ExposureCounts
from stepwell_cat_selector.full_marks import score_points
from stepwell_cat_selector.lacat_deliberations import LacatDeliberations
from stepwell_cat_selector.next_questions import WaitingTest, open_next_questions
from stepwell_cat_selector.rescoring.marks import marks_under_latest_keys, rescore
from stepwell_cat_selector.results import complete_result, has_percent, set_result
from stepwell_cat_selector.seen_items import SeenItems, open_notice, record_shown
from stepwell_cat_selector.session import CatSession, public_view, reveal_reason
from stepwell_cat_selector.session_loader import CatSessionLoader
from stepwell_cat_selector.settings import apply_unanswered_policy

_POLL_SECONDS = 2
_BUSY_FROM, _START_EVERY_SECONDS = 24, 0.2
"""A start costs as much as several answers. With so many answers under way, starts wait to share their batches."""


class CatLifecycle:
    def __init__(
        self,
        store: Store,
        client: Client,
        loader: CatSessionLoader,
        counts: ExposureCounts,
        deliberations: LacatDeliberations,
    ) -> None:
        self._store = store
        self._client = client
        self._loader = loader
        self._counts = counts
        self._deliberations = deliberations
        self._answering = 0
        self._next_question: Batcher[WaitingTest, StopReason] = Batcher(open_next_questions, gathers=False)
        self._read_attempts: Batcher[tuple[str, str, str], ExamAttempts] = Batcher(
            lambda exams: store.read(partial(read_attempts, self.tests, exams)),
            spacing=lambda: _START_EVERY_SECONDS if self._answering >= _BUSY_FROM else 0,
        )
        self.tests = SessionStore(store, tables.tests, cat.Test, _record_metrics, hidden=["memory"])
        self.time_limits = time_limits.TimeLimits(store)
        self._seen = SeenItems(store, client, self.tests)

    async def start(self, test: cat.Test) -> SessionChange[cat.StartTestResponse]:
        """Start a test that has its course, learner, section and settings, or resume the learner's open attempt."""
        attempts = await self._attempts(test)
        if attempts.open:
            return SessionChange(cat.StartTestResponse(test=public_view(attempts.open[0]), resumed=True))
        test.id, test.attempt = self.tests.new_id(), attempts.next_number(test.settings.max_attempts)
        session = await self._loader.create(test)
        await check_settings(session)
        session = await self._seen.load_at_start(session, attempts.tests)
        if test.seen:
            await check_settings(session)
        test.started.GetCurrentTime()
        if await self.time_limits.is_overdue(test):
            raise CallError(StatusCode.FAILED_PRECONDITION, "The time by which this test must end has passed.")
        await self._advance(session)

        def with_save(transaction: Transaction) -> None:
            _register_attempt(session, attempts, transaction)
            time_limits.store_deadline(transaction, test)

        events = _finish_events(test) or [(SITTINGS, open_notice(session))]
        return SessionChange(cat.StartTestResponse(), test, events, self._prefetcher(session), with_save)

    async def answer(self, request: cat.AnswerTestRequest) -> cat.AnswerTestResponse:
        """Take an answer, and choose the next question or finish. A late answer gets the finished test."""
        self._answering += 1
        try:
            return await self.tests.change(request, cat.AnswerTestResponse, partial(self._answer, request))
        except CallError as error:
            if error.code is StatusCode.ABORTED:
                test = await self.tests.get(request.course, request.test_id)
                # Its time ran out while the learner was on this question.
                if test.stop_reason == cat.STOP_REASON_TIME_LIMIT and request.version == len(test.asked) + 1:
                    return cat.AnswerTestResponse(test=public_view(test))
            raise
        finally:
            self._answering -= 1

    async def end(self, request: cat.EndTestRequest, *, only_if_late: bool = False) -> cat.EndTestResponse:
        """End an open test. With `only_if_late`, raise `CallError` unless its time is up."""

        async def step() -> SessionChange[cat.EndTestResponse]:
            test = await self.tests.get(request.course, request.test_id)
            is_late = await self.time_limits.is_overdue(test)
            if test.stop_reason:
                return SessionChange(cat.EndTestResponse(test=public_view(await self.current(test))))
            if only_if_late and not is_late:
                raise CallError(StatusCode.ABORTED, "The learner has just been given more time. Try again.")
            reason = cat.STOP_REASON_TIME_LIMIT if is_late else cat.STOP_REASON_ENDED
            events = await self._close(await self._loader.load(test), reason)
            return SessionChange(cat.EndTestResponse(), test, events)

        return await self.tests.change(request, cat.EndTestResponse, step)

    async def expire(self, course: str, test_id: str, version: int) -> None:
        """End a test that was left idle at this version. Raise `CallError` if it has moved on since."""

        async def step() -> SessionChange[cat.EndTestResponse]:
            test = await self.tests.at_version(course, test_id, version)
            events = await self._close(await self._loader.load_to_score(test), cat.STOP_REASON_EXPIRED)
            return SessionChange(cat.EndTestResponse(), test, events)

        await self.tests.change(_end_request(cat.Test(course=course, id=test_id)), cat.EndTestResponse, step)

    async def current(self, test: cat.Test) -> cat.Test:
        """Return the stored test as it is by now: finished if its time is up, and with a result if it is finished."""
        if await self.time_limits.is_overdue(test):
            return (await self.end(_end_request(test), only_if_late=True)).test
        if test.stop_reason and not has_percent(test):
            try:
                await asyncio.to_thread(complete_result, await self._loader.load_to_score(test))
            except CallError as error:
                if not (error.is_passing and test.HasField("result")):
                    raise
        return test

    async def end_overdue_tests(self) -> None:
        """Keep ending the timed tests to which nobody comes back."""
        while True:
            for row in (due := await self.time_limits.due()):
                try:
                    test = await self.current(await self.tests.get(row.course, row.test))
                except CallError as error:
                    if error.is_passing or error.code is StatusCode.ABORTED:
                        due = []
                        continue
                    test = None
                await self.time_limits.reschedule(row, test)
            await asyncio.sleep(0 if due else _POLL_SECONDS)

    async def _attempts(self, test: cat.Test) -> ExamAttempts:
        exam = exam_key(test.settings, test.section_id)
        if not test.learner:
            return ExamAttempts(test.course, "", exam, 0, [])
        attempts = await self._read_attempts((test.course, test.learner, exam))
        if (attempts.open or test.settings.max_attempts) and await self._apply_pending_erasure(attempts):
            attempts = await self._read_attempts((test.course, test.learner, exam))
        return replace(attempts, tests=[one if one.stop_reason else await self.current(one) for one in attempts.tests])

    async def _apply_pending_erasure(self, attempts: ExamAttempts) -> bool:
        """Apply an erasure whose event has yet to come, or answers would be lost. Return whether there was one."""
        if not attempts.tests:
            return False
        who = attempts.course, attempts.learner
        asking = GetLearnerRequest(course=who[0], learner=who[1], mastery_only=True, tell_erasure=True)
        try:
            erased = (await self._client.get_learner(asking, within=wait_timeout() / 4)).erased.ToMicroseconds()
        except CallError as error:
            if not error.is_passing:
                raise
            return False
        if all(test.started.ToMicroseconds() > erased for test in attempts.tests):
            return False
        await self._store.write(lambda transaction: erase_rows(transaction, tables.metadata, *who, erased / 1e6))
        return True

    async def _answer(self, request: cat.AnswerTestRequest) -> SessionChange[cat.AnswerTestResponse]:
        test = await self.tests.at_version(request.course, request.test_id, request.version)
        if test.stop_reason:
            raise CallError(StatusCode.FAILED_PRECONDITION, "The test has finished. Start another.")
        session, with_save = await self._loader.load(test), None
        content = session.engine.model.content
        item = content.items[content.item_index[test.question.item]]
        response, _ = grade_answer(test, len(test.asked) + 1, item, test.question, request.answer)
        if _is_handed_over(test, request):
            session, with_save = await self._hand_over(session, request.for_learner)
            response.learner = test.learner
        if await self.time_limits.is_overdue(test):
            events = await self._close(session, cat.STOP_REASON_TIME_LIMIT)
            return SessionChange(cat.AnswerTestResponse(), test, events, with_save=with_save)
        if request.HasField("points") and request.answer.HasField("score"):
            await score_points(self._store, session, item, response, request.points)
        session = await self._seen.refresh(session)
        asked = _record_answer(test, response)
        await self._advance(session)
        asked.ability.CopyFrom(test.ability)
        reply = cat.AnswerTestResponse(response_id=response.id)
        events = _finish_events(test) or ([(SITTINGS, open_notice(session))] if with_save else [])
        return SessionChange(reply, test, [(RESPONSES, response), *events], self._prefetcher(session), with_save)

    async def _hand_over(self, session: CatSession, learner: str) -> tuple[CatSession, Callable[[Transaction], None]]:
        """Make the test this learner's next attempt. One that they had open cannot be resumed by now, and is ended."""
        test, former = session.test, session.test.learner
        test.learner = learner
        attempts = await self._attempts(test)
        test.attempt = attempts.next_number(test.settings.max_attempts)
        ended = [(await self.end(_end_request(earlier))).test for earlier in attempts.open]
        others = {other.id: other for other in (*attempts.tests, *ended)}
        session = await self._seen.load_at_start(session, list(others.values()))
        test.audit.repeat = session.engine.model.content.item_index[test.question.item] in test.memory.met

        def with_save(transaction: Transaction) -> None:
            _register_attempt(session, attempts, transaction)
            attempts.release(transaction, former)
            # Erasing the former learner would not find these, which name them.
            transaction.connection.execute(tables.steps.delete().filter_by(course=test.course, id=test.id))

        return session, with_save

    async def _advance(self, session: CatSession) -> None:
        """Estimate the ability from the answers so far, and either choose the next question or stop."""
        await self._counts.refresh(session.count)
        test = session.test
        if deliberation := await self._deliberations.for_next_question(session):
            await self._counts.refresh(session.count)
        stop = await self._next_question(WaitingTest(session, deliberation))
        self._counts.mark_unsaved(session.count)
        test.version += 1
        if stop:
            _stop(session, cat.StopReason.Value(f"STOP_REASON_{stop.name}"))

    async def _close(self, session: CatSession, reason: cat.StopReason.ValueType) -> list[Publication]:
        """End a test that has a question open."""
        self._deliberations.cancel_prefetch(session.test)
        await asyncio.to_thread(_stop, replace(session, count=None), reason)
        session.test.version += 1
        return _finish_events(session.test)

    def _prefetcher(self, session: CatSession) -> Callable[[], None]:
        return partial(self._deliberations.prefetch, session)


async def check_settings(session: CatSession) -> None:
    """Refuse settings that the available items cannot meet."""
    checking, seen = partial(session.engine.check, session.blueprint, session.available), session.test.seen
    try:
        if session.blueprint.enemies:
            await asyncio.to_thread(checking)
        else:
            checking()
    except InputError as error:
        left_out = f" Items left out as seen: {len(seen):,}." if seen else ""
        raise InputError(f"{error}{left_out}") from None


def _is_handed_over(test: cat.Test, request: cat.AnswerTestRequest) -> bool:
    if not request.HasField("for_learner"):
        return False
    check_id("for_learner", request.for_learner)
    if not test.learner:
        raise CallError(StatusCode.FAILED_PRECONDITION, "A dry run cannot be given to a learner.")
    if test.asked:
        raise CallError(StatusCode.FAILED_PRECONDITION, "A test's learner can be named only with its first answer.")
    return request.for_learner != test.learner


def _register_attempt(session: CatSession, attempts: ExamAttempts, transaction: Transaction) -> None:
    """Count the attempt. If the learner has other tests open, each is made to look at the others from now on."""
    test = session.test
    attempts.claim(transaction, test.attempt)
    if session.open_elsewhere:
        record_shown(transaction, test.course, test.learner, session.open_elsewhere)


def _record_answer(test: cat.Test, response: Response) -> cat.AskedItem:
    """Add the answer to the test, and tell the learner's log how the test counted it."""
    asked = test.asked.add(
        item=response.item,
        reason=test.question.reason,
        response_id=response.id,
        score=response.score,
        outcome=response.outcome,
        reply=response.reply,
        audit=test.audit,
    )
    apply_unanswered_policy(test, asked)
    if not test.hides_trials:
        reveal_reason(asked)
    response.trial = test.audit.purpose == cat.PURPOSE_TRIAL
    if response.outcome == OUTCOME_TIMED_OUT and test.settings.time_outs == cat.UNANSWERED_WRONG:
        response.outcome = OUTCOME_TIMED_OUT_WRONG
    return asked


def _end_request(test: cat.Test) -> cat.EndTestRequest:
    return cat.EndTestRequest(course=test.course, test_id=test.id, request_id=uuid.uuid4().hex)


def _finish_events(test: cat.Test) -> list[Publication]:
    if not test.stop_reason:
        return []
    closed = cat.TestNotice(course=test.course, learner=test.learner, test_id=test.id, finished=True)
    return [(TESTS, public_view(test)), (SITTINGS, closed)]


def _stop(session: CatSession, reason: cat.StopReason.ValueType) -> None:
    """Finish a test with its result, under any key that was corrected while it was open."""
    test = session.test
    set_result(session, reason)
    test.stop_reason, test.abandoned = reason, test.question.item
    test.finished.GetCurrentTime()
    if test.HasField("deadline") and test.deadline.ToMicroseconds() < test.finished.ToMicroseconds():
        test.finished.CopyFrom(test.deadline)
    test.ClearField("question")
    test.ClearField("audit")
    del test.memory.met[:], test.memory.recency[:]
    for asked in test.asked:
        reveal_reason(asked)
    if rescore(session, marks_under_latest_keys(session)):
        test.rescorings[-1].time.CopyFrom(test.finished)


def _record_metrics(test: cat.Test) -> None:
    reason = metrics.enum_label(cat.StopReason.Name(test.stop_reason), "STOP_REASON_")
    metrics.TESTS_FINISHED.labels(test.course, reason).inc()
    metrics.TEST_LENGTH.labels(test.course).observe(len(test.asked))
    metrics.TEST_ERROR.labels(test.course).observe(test.ability.se)
