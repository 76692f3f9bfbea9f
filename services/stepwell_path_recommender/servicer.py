"""The gRPC calls of PathService."""

import asyncio
from collections.abc import Sequence
from functools import partial

from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.convert.questions import feedback_message
from stepwell.course.log import NO_EVIDENCE
from stepwell.errors import InputError
from stepwell.limits import PREVIEW_LENGTH, RECENT, check_range
from stepwell.llm import Llm
from stepwell.measurement.learner_state.mastery import MASTERED
from stepwell.paths.registry import POLICIES, is_trainable
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store
from stepwell.runtime.jobs.training import TrainingJobs
from stepwell.runtime.messaging.topics import RECOMMENDATIONS, RESPONSES
from stepwell.runtime.methods import list_methods
from stepwell.runtime.observability import metrics
from stepwell.runtime.sessions.answers import grade_answer
from stepwell.runtime.sessions.secrecy import (
    ItemSecrecy,
    WithheldItems,
    change_and_check_replay,
    is_teacher,
    may_list_unredacted,
)
from stepwell.runtime.sessions.session_store import SessionChange, SessionStore
from stepwell.runtime.transport.rpc import llm_timeout, wait_timeout
from stepwell.v1 import paths_pb2 as paths
from stepwell_path_recommender.goals import goal_list, review_goals, validate_goals
from stepwell_path_recommender.mastery import MasteryReader
from stepwell_path_recommender.sessions import PathSession, PathSessionLoader, preview_reply
from stepwell_path_recommender.settings import check_threshold, exclude_items, with_defaults
from stepwell_path_recommender.shown_items import close_exercise, hide_feedback, redact, seen_items

_DEFAULT_PREVIEW_LENGTH = 10


class PathServicer:
    def __init__(
        self,
        store: Store,
        stored: SessionStore[paths.Path],
        courses: CourseCache,
        mastery_reader: MasteryReader,
        sessions: PathSessionLoader,
        secrecy: ItemSecrecy[paths.Path],
        training: TrainingJobs,
        llm: Llm,
    ) -> None:
        self._courses = courses
        self._mastery = mastery_reader
        self._sessions = sessions
        self._secrecy = secrecy
        self._training = training
        self._llm = llm
        self._stale_replies = metrics.STALE_REPLIES.labels(store.service)
        self._paths = stored

    async def list_goals(self, request: paths.ListGoalsRequest) -> paths.ListGoalsResponse:
        threshold = request.threshold if request.HasField("threshold") else MASTERED
        check_threshold(threshold)
        course = await self._courses.current(request.course)
        settings = paths.PathSettings(only_tests=request.only_tests if request.HasField("only_tests") else None)
        path = paths.Path(course=request.course, learner=request.learner, settings=settings)
        return goal_list(course, await self._mastery.read(path, wait_timeout()), threshold)

    async def start_path(self, request: paths.StartPathRequest) -> paths.StartPathResponse:
        async def step() -> SessionChange[paths.StartPathResponse]:
            course = await self._courses.current(request.course)
            path = paths.Path(
                id=self._paths.new_id(),
                course=request.course,
                learner=request.learner,
                version=1,
                settings=with_defaults(request.settings, course),
            )
            if (settings := path.settings).review:
                learner = await self._mastery.read(path, wait_timeout(), request.after)
                settings.goals[:] = review_goals(settings, course, learner)
            session = await self._sessions.load(path, course, wait_timeout(), request.after)
            self._stale_replies.inc(session.stale)
            _end_if_mastered(session)
            return SessionChange(paths.StartPathResponse(stale=session.stale), path)

        return await self._paths.change(request, paths.StartPathResponse, step)

    async def set_goals(self, request: paths.SetGoalsRequest) -> paths.SetGoalsResponse:
        async def step() -> SessionChange[paths.SetGoalsResponse]:
            path = await self._paths.get(request.course, request.path_id)
            if path.end:
                raise CallError(StatusCode.FAILED_PRECONDITION, "The path has ended. Start another.")
            course = await self._courses.current(path.course)
            if (goals := validate_goals(request.goals, course)) == list(path.settings.goals):
                return SessionChange(paths.SetGoalsResponse(path=path))
            path.settings.goals[:] = goals
            path.version += 1
            close_exercise(path)
            _end_if_mastered(await self._sessions.load(path, course, wait_timeout()))
            return SessionChange(paths.SetGoalsResponse(), path)

        reply = await self._paths.change(request, paths.SetGoalsResponse, step)
        await self._redact([reply.path])
        return reply

    async def next_exercise(self, request: paths.NextExerciseRequest) -> paths.NextExerciseResponse:
        async def step() -> SessionChange[paths.NextExerciseResponse]:
            path = await self._paths.get(request.course, request.path_id)
            if path.end:
                return SessionChange(paths.NextExerciseResponse(path=path))
            leaves_out = not set(request.exclude) <= set(path.settings.exclude)
            course = await (self._courses.current if leaves_out else self._courses.latest)(path.course)
            if leaves_out:
                exclude_items(path.settings, request.exclude, course)
            withheld = await self._withheld([path])
            open_item = course.model.content.item_index.get(path.exercise.item)
            # An item that is missing went with the undoing of an import, unless this replica has yet to hear of it.
            is_retired = course.revision > path.revision if open_item is None else not course.model.active[open_item]
            is_barred = is_retired or path.exercise.item in withheld or path.exercise.item in path.settings.exclude
            if path.HasField("exercise") and not is_barred:
                path.version += leaves_out
                hide_feedback(path, withheld)
                return SessionChange(paths.NextExerciseResponse(path=path), path if leaves_out else None)
            path.version += 1
            close_exercise(path)
            return await self._choose(await self._sessions.load(path, course, wait_timeout(), request.after), withheld)

        return await change_and_check_replay(
            self._paths, request, paths.NextExerciseResponse, step, lambda reply: self._refuse_if_withheld(reply.path)
        )

    async def answer_exercise(self, request: paths.AnswerExerciseRequest) -> paths.AnswerExerciseResponse:
        async def step() -> SessionChange[paths.AnswerExerciseResponse]:
            path = await self._paths.at_version(request.course, request.path_id, request.version)
            if not path.HasField("exercise"):
                advice = "It has ended." if path.end else "Ask for the next one."
                raise CallError(StatusCode.FAILED_PRECONDITION, f"The path has no open exercise. {advice}")
            await self._refuse_if_withheld(path)
            item = (await self._courses.at(path.course, path.revision)).item(path.exercise.item)
            response, feedback = grade_answer(path, len(path.done) + 1, item, path.exercise, request.answer)
            score = None if int(response.outcome) in NO_EVIDENCE else response.score
            path.version += 1
            path.done.add(item=item.id, score=score, probability=path.choice.probability)
            path.last_response_id, path.memory.notes = response.id, path.memory.open_notes
            close_exercise(path)
            path.ClearField("feedback")
            if feedback:
                path.feedback.CopyFrom(feedback_message(feedback, item))
            reply = paths.AnswerExerciseResponse(response_id=response.id, score=response.score)
            return SessionChange(reply, path, [(RESPONSES, response)])

        return await self._paths.change(request, paths.AnswerExerciseResponse, step)

    async def preview_path(self, request: paths.PreviewPathRequest) -> paths.PreviewPathResponse:
        length = request.length if request.HasField("length") else _DEFAULT_PREVIEW_LENGTH
        check_range("length", length, 1, PREVIEW_LENGTH)
        path = await self._paths.get(request.course, request.path_id)
        if path.end:
            return paths.PreviewPathResponse(end=path.end, note=path.end_reason)
        course = await self._courses.latest(path.course)
        session = await self._sessions.load(path, course, wait_timeout(), recent=RECENT)
        return await asyncio.to_thread(preview_reply, session, await self._withheld([path]), length)

    async def get_path(self, request: paths.GetPathRequest) -> paths.GetPathResponse:
        reply = paths.GetPathResponse(path=await self._paths.get(request.course, request.path_id))
        if not is_teacher():
            await self._redact([reply.path])
        return reply

    async def list_paths(self, request: paths.ListPathsRequest) -> paths.ListPathsResponse:
        found, token = await self._paths.page(request)
        if not found:
            await self._courses.current(request.course)
        reply = paths.ListPathsResponse(paths=found, next_page_token=token)
        if not may_list_unredacted(request):
            await self._redact(reply.paths)
        return reply

    async def end_path(self, request: paths.EndPathRequest) -> paths.EndPathResponse:
        async def step() -> SessionChange[paths.EndPathResponse]:
            path = await self._paths.get(request.course, request.path_id)
            if path.end:
                return SessionChange(paths.EndPathResponse(path=path))
            await self._sessions.load(path, await self._courses.latest(path.course), wait_timeout())
            path.version += 1
            path.end, path.end_reason = paths.PATH_END_ENDED, "The path was ended early."
            close_exercise(path)
            return SessionChange(paths.EndPathResponse(), path)

        return await self._paths.change(request, paths.EndPathResponse, step)

    async def list_policies(self, _: paths.ListPoliciesRequest) -> paths.ListPoliciesResponse:
        return paths.ListPoliciesResponse(policies=await list_methods(POLICIES))

    async def train_policy(self, request: paths.TrainPolicyRequest) -> paths.TrainPolicyResponse:
        if not is_trainable(request.policy):
            raise InputError(f"The policy {request.policy!r} learns nothing, and is ready as it is.")
        return await self._training.train_and_wait(request, request.policy, paths.TrainPolicyResponse)

    async def guard_paths(self, request: paths.GuardPathsRequest) -> paths.GuardPathsResponse:
        theirs = await self._secrecy.notices.record(request.course, request.notice)
        return paths.GuardPathsResponse(seen=seen_items(theirs))

    async def _withheld(self, theirs: Sequence[paths.Path]) -> WithheldItems:
        """Return what is withheld from the one learner of these paths, who is about to see their open exercises."""
        course, learner = theirs[0].course, theirs[0].learner
        showing = {path.exercise.item for path in theirs if path.HasField("exercise")}
        latest = await self._courses.latest(course)
        return await self._secrecy.withheld(course, latest, learner, wait_timeout(), showing)

    async def _refuse_if_withheld(self, path: paths.Path) -> None:
        """Refuse a path whose open exercise is withheld."""
        if path.HasField("exercise"):
            (await self._withheld([path])).check([path.exercise.item])

    async def _redact(self, replies: Sequence[paths.Path]) -> None:
        if any(path.HasField("exercise") or path.HasField("feedback") for path in replies):
            withheld = await self._withheld(replies)
            for path in replies:
                redact(path, withheld)

    async def _choose(self, session: PathSession, withheld: WithheldItems) -> SessionChange[paths.NextExerciseResponse]:
        path = session.path
        self._stale_replies.inc(session.stale)
        caller = self._llm.caller(path.course, llm_timeout(), off=path.settings.no_llm)
        if (chosen := await session.recommender(withheld).deliberate(session.state, caller)) is None:
            why = "The only exercise that could come next is open in a test of this learner's."
            raise withheld.blocked_by_test(why)
        session.apply(chosen)
        hide_feedback(path, withheld)
        # An open test must hear of the new exercise. And while a language model thinks, a test has time to start.
        if withheld.for_now or chosen.by_model or chosen.fallbacks:
            await self._refuse_if_withheld(path)
        reply = paths.NextExerciseResponse(stale=session.stale)
        if path.end:
            return SessionChange(reply, path)
        event = session.event(chosen, opened=True)
        return SessionChange(reply, path, [(RECOMMENDATIONS, event)], partial(_count_choice, path))


def _end_if_mastered(session: PathSession) -> None:
    """End the path if no goal is open, unless the mastery may lack some responses."""
    if not (session.state.open_goals or session.stale) and (end := session.recommender().recommend(session.state)):
        session.apply(end)


def _count_choice(path: paths.Path) -> None:
    metrics.RECOMMENDATIONS.labels(path.course, "asked").inc()
    metrics.PATH_FALLBACKS.labels(path.course, "weights").inc(path.choice.untrained)
    metrics.PATH_FALLBACKS.labels(path.course, "llm").inc(bool(path.choice.fallbacks))


def count_end(path: paths.Path) -> None:
    metrics.PATHS_FINISHED.labels(path.course, metrics.enum_label(paths.PathEnd.Name(path.end), "PATH_END_")).inc()
