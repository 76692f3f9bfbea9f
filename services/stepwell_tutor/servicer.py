"""The gRPC calls of TutorService."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.client.convert.mastery import mastery_from
from stepwell.limits import check_reply
from stepwell.llm import Llm, LlmCaller
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store
from stepwell.runtime.messaging.topics import RESPONSES, TURNS
from stepwell.runtime.observability import metrics
from stepwell.runtime.sessions.secrecy import (
    ItemSecrecy,
    WithheldItems,
    change_and_check_replay,
    is_teacher,
    may_list_unredacted,
)
from stepwell.runtime.sessions.session_store import Publication, SessionChange, SessionStore
from stepwell.runtime.transport.rpc import llm_timeout, wait_timeout
from stepwell.tutoring.marking import earns_mastery
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.course_pb2 import Question
from stepwell.v1.events_pb2 import TurnTaken
from stepwell.v1.response_pb2 import Response
from stepwell_tutor import tables
from stepwell_tutor.mastery import read_learner
from stepwell_tutor.problems import problem_list
from stepwell_tutor.responses import end_early, helped_with, responses_of
from stepwell_tutor.serialization import MEMORY
from stepwell_tutor.sessions import DialogueSession, dialogue_setup, without_memory
from stepwell_tutor.settings import with_defaults
from stepwell_tutor.shown_items import items_shown, redact, seen_items
from stepwell_tutor.step_cache import StepCache


class TutorServicer:
    def __init__(
        self,
        store: Store,
        courses: CourseCache,
        client: Client,
        secrecy: ItemSecrecy[tutor.Dialogue],
        step_cache: StepCache,
        llm: Llm,
    ) -> None:
        self._store = store
        self._courses = courses
        self._client = client
        self._secrecy = secrecy
        self._step_cache = step_cache
        self._llm = llm
        self._stale_replies = metrics.STALE_REPLIES.labels(store.service)
        self._dialogues = SessionStore(store, tables.dialogues, tutor.Dialogue, _count_end, hidden=["memory"])
        self.cleanup_jobs = self._dialogues.expiry_job(_expire), self._dialogues.delete_old

    async def list_problems(self, request: tutor.ListProblemsRequest) -> tutor.ListProblemsResponse:
        course = await self._courses.current(request.course)
        who = request.course, request.learner
        learner, withheld = await asyncio.gather(read_learner(self._client, *who, wait_timeout()), self._withheld(*who))
        # A list has no answers, and is not counted as seen: asking for one would then drop a concept from a test.
        return problem_list(course, learner, request, withheld)

    async def start_dialogue(self, request: tutor.StartDialogueRequest) -> tutor.StartDialogueResponse:
        async def step() -> SessionChange[tutor.StartDialogueResponse]:
            course = await self._courses.current(request.course)
            settings = with_defaults(request.settings, course.model.content)
            item, who = course.item(request.item), (request.course, request.learner)
            if item.retired:
                raise CallError(StatusCode.FAILED_PRECONDITION, f"The item {item.id!r} is retired. Choose another.")
            withheld = await self._withheld(*who)
            withheld.check([item.id])
            learner, others, split = await asyncio.gather(
                read_learner(self._client, *who, wait_timeout(), request.after),
                self._dialogues.of_learner(*who),
                self._step_cache.get(request.course, course.model.content, item, llm_timeout(), no_llm=settings.no_llm),
            )
            dialogue = tutor.Dialogue(
                id=self._dialogues.new_id(),
                course=request.course,
                learner=request.learner,
                problem=Question(item=item.id),
                settings=settings,
                revision=course.revision,
                model=course.fit.number,
                helped_before=item.id in helped_with(others),
            )
            setup = dialogue_setup(course, item, split.steps, [given.item for given in learner.recent], others)
            session = DialogueSession(self._store, course, dialogue, setup, withheld)
            caller = self._caller(dialogue)
            await session.begin(mastery_from(learner.mastery, course.model), caller)
            dialogue.turns[0].falsehood_stopped |= split.untrue
            await self._recheck_withheld(dialogue, withheld, caller)
            self._stale_replies.inc(learner.stale)
            reply = tutor.StartDialogueResponse(stale=learner.stale)
            return SessionChange(reply, dialogue, [], partial(_count_falsehood, dialogue))

        return await change_and_check_replay(
            self._dialogues, request, tutor.StartDialogueResponse, step, self._check_replay
        )

    async def reply_to_dialogue(self, request: tutor.ReplyToDialogueRequest) -> tutor.ReplyToDialogueResponse:
        async def step() -> SessionChange[tutor.ReplyToDialogueResponse]:
            check_reply(request.reply)
            dialogue = await self._dialogues.at_version(request.course, request.dialogue_id, request.version)
            if dialogue.end:
                raise CallError(StatusCode.FAILED_PRECONDITION, "The dialogue has finished. Start another.")
            withheld = await self._refuse_if_withheld(dialogue)
            course = await self._courses.at(dialogue.course, dialogue.revision, dialogue.model)
            memory, caller = MEMORY.validate_json(dialogue.memory), self._caller(dialogue)
            session = DialogueSession(self._store, course, dialogue, memory.setup, withheld)
            state, turn = await session.tutor.respond(memory.walk, request.reply, caller)
            session.add_turn(request.reply, state, turn, caller)
            await self._recheck_withheld(dialogue, withheld, caller)
            # A dialogue that is open beside this one may have helped since the start.
            helped = await self._helped_elsewhere(dialogue) if any(map(earns_mastery, turn.marks)) else set()
            dialogue.helped_before |= dialogue.problem.item in helped
            responses = responses_of(dialogue, turn.marks, helped)
            ids = [response.id for response in responses]
            reply = tutor.ReplyToDialogueResponse(response_ids=ids)
            counting = partial(_count_turn, dialogue, state.revealed - memory.walk.revealed)
            return SessionChange(reply, dialogue, [*_publications(responses), (TURNS, _turn_event(dialogue))], counting)

        return await change_and_check_replay(
            self._dialogues, request, tutor.ReplyToDialogueResponse, step, self._check_replay
        )

    async def get_dialogue(self, request: tutor.GetDialogueRequest) -> tutor.GetDialogueResponse:
        dialogue = await self._dialogues.get(request.course, request.dialogue_id)
        if not is_teacher():
            await self._refuse_if_withheld(dialogue)
        return tutor.GetDialogueResponse(dialogue=without_memory(dialogue))

    async def list_dialogues(self, request: tutor.ListDialoguesRequest) -> tutor.ListDialoguesResponse:
        dialogues, token = await self._dialogues.page(request)
        if not dialogues:
            await self._courses.current(request.course)
        reply = tutor.ListDialoguesResponse(dialogues=map(without_memory, dialogues), next_page_token=token)
        if dialogues and not may_list_unredacted(request):
            await self._redact(reply.dialogues)
        return reply

    async def end_dialogue(self, request: tutor.EndDialogueRequest) -> tutor.EndDialogueResponse:
        async def step() -> SessionChange[tutor.EndDialogueResponse]:
            dialogue = await self._dialogues.get(request.course, request.dialogue_id)
            if dialogue.end:
                return SessionChange(tutor.EndDialogueResponse(dialogue=without_memory(dialogue)))
            dialogue.version += 1
            responses = end_early(dialogue, tutor.DIALOGUE_END_ENDED)
            reply = tutor.EndDialogueResponse(response_ids=[r.id for r in responses])
            return SessionChange(reply, dialogue, _publications(responses))

        reply = await self._dialogues.change(request, tutor.EndDialogueResponse, step)
        await self._redact([reply.dialogue])
        return reply

    async def guard_dialogues(self, request: tutor.GuardDialoguesRequest) -> tutor.GuardDialoguesResponse:
        theirs = await self._secrecy.notices.record(request.course, request.notice)
        return tutor.GuardDialoguesResponse(seen=seen_items(theirs))

    async def _withheld(self, course: str, learner: str, showing: Collection[str] = ()) -> WithheldItems:
        latest = await self._courses.latest(course)
        return await self._secrecy.withheld(course, latest, learner, wait_timeout(), showing)

    async def _refuse_if_withheld(self, dialogue: tutor.Dialogue) -> WithheldItems:
        """Refuse a dialogue that shows a withheld item."""
        withheld = await self._withheld(dialogue.course, dialogue.learner, items_shown(dialogue))
        withheld.check(items_shown(dialogue))
        return withheld

    async def _check_replay(self, reply: tutor.StartDialogueResponse | tutor.ReplyToDialogueResponse) -> None:
        await self._refuse_if_withheld(reply.dialogue)

    async def _recheck_withheld(self, dialogue: tutor.Dialogue, before: WithheldItems, caller: LlmCaller) -> None:
        """Check again after a turn: an open test must hear of a new question, and one can start while an LLM thinks."""
        if before.for_now or caller.enabled:
            await self._refuse_if_withheld(dialogue)

    async def _redact(self, replies: Sequence[tutor.Dialogue]) -> None:
        """Redact those of one learner's dialogues that show a withheld item."""
        showing = {item for dialogue in replies for item in items_shown(dialogue)}
        withheld = await self._withheld(replies[0].course, replies[0].learner, showing)
        for dialogue in replies:
            redact(dialogue, withheld)

    def _caller(self, dialogue: tutor.Dialogue) -> LlmCaller:
        return self._llm.caller(dialogue.course, llm_timeout(), off=dialogue.settings.no_llm)

    async def _helped_elsewhere(self, dialogue: tutor.Dialogue) -> set[str]:
        theirs = await self._dialogues.of_learner(dialogue.course, dialogue.learner)
        return helped_with(other for other in theirs if other.id != dialogue.id)


def _expire(dialogue: tutor.Dialogue) -> list[Publication]:
    return _publications(end_early(dialogue, tutor.DIALOGUE_END_EXPIRED))


def _publications(responses: Sequence[Response]) -> list[Publication]:
    return [(RESPONSES, response) for response in responses]


def _turn_event(dialogue: tutor.Dialogue) -> TurnTaken:
    asking, turn = dialogue.turns[-2:]
    return TurnTaken(
        course=dialogue.course,
        learner=dialogue.learner,
        dialogue_id=dialogue.id,
        number=len(dialogue.turns) - 1,
        item=dialogue.problem.item,
        solved=dialogue.end == tutor.DIALOGUE_END_SOLVED,
        stage=asking.stage,
        reply_type=turn.reply_type,
        verdict=turn.verdict,
        move=turn.move,
        strategy=turn.strategy,
        by_model=turn.by_model,
    )


def _count_turn(dialogue: tutor.Dialogue, answers_shown: int) -> None:
    course, (asking, turn) = dialogue.course, dialogue.turns[-2:]
    if asking.stage != tutor.STAGE_DIAGNOSIS:
        strategy = metrics.enum_label(tutor.Strategy.Name(turn.strategy or tutor.STRATEGY_OTHER), "STRATEGY_")
        metrics.TUTOR_TURNS.labels(course, strategy).inc()
    metrics.ANSWERS_SHOWN.labels(course).inc(answers_shown)
    metrics.LEAKS_STOPPED.labels(course).inc(turn.leak_stopped)
    metrics.SLOW_TURNS.labels(course).inc(turn.slow)
    _count_falsehood(dialogue)


def _count_falsehood(dialogue: tutor.Dialogue) -> None:
    metrics.FALSEHOODS_STOPPED.labels(dialogue.course).inc(dialogue.turns[-1].falsehood_stopped)


def _count_end(dialogue: tutor.Dialogue) -> None:
    end = metrics.enum_label(tutor.DialogueEnd.Name(dialogue.end), "DIALOGUE_END_")
    metrics.DIALOGUES_FINISHED.labels(dialogue.course, end).inc()
