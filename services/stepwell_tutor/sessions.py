"""Translates between a stored dialogue and the library's `Tutor`."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stepwell.client.convert.questions import question_message
from stepwell.course.items import Item, Step
from stepwell.llm import LlmCaller
from stepwell.measurement.learner_state.mastery import Mastery
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.runtime.db.store import Store
from stepwell.runtime.sessions.secrecy import WithheldItems
from stepwell.tutoring.diagnosis.priors import priors_from_mastery
from stepwell.tutoring.diagnosis.questions import BankQuestions
from stepwell.tutoring.dialogue import DialogueState, Turn
from stepwell.tutoring.lesson import Lesson, as_shown
from stepwell.tutoring.pelican import PelicanTeacher
from stepwell.tutoring.problems import without_heading
from stepwell.tutoring.turn_html import turn_html
from stepwell.tutoring.tutor import Tutor
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.course_pb2 import Question
from stepwell_tutor.question_cache import CachedExaminer
from stepwell_tutor.serialization import MEMORY, DialogueMemory, DialogueSetup, digest


def dialogue_setup(
    course: CourseSnapshot, item: Item, split: tuple[Step, ...], recent: Iterable[str], others: Sequence[tutor.Dialogue]
) -> DialogueSetup:
    """Return a new dialogue's setup. `recent` are items the learner met elsewhere, and `others` their dialogues."""
    content, concepts = course.model.content, set(_lesson(course, item, split).tree.concepts)
    turns = [turn for other in others for turn in other.turns]
    met = {*recent, *(turn.question.item for turn in turns), *(other.problem.item for other in others)}
    askable = (one.id for one in map(course.item, content.item_index.keys() & met) if concepts & set(one.concepts))
    written = (turn for turn in turns if turn.stage == tutor.STAGE_DIAGNOSIS and turn.by_model)
    return DialogueSetup(split, frozenset(askable), frozenset(digest(turn.question.text) for turn in written))


class DialogueSession:
    """A stored dialogue during one turn. It changes the message, and does not save it."""

    def __init__(
        self,
        store: Store,
        course: CourseSnapshot,
        dialogue: tutor.Dialogue,
        setup: DialogueSetup,
        withheld: WithheldItems,
    ) -> None:
        self._course, self._dialogue, self._setup = course, dialogue, setup
        self.tutor = Tutor(
            _lesson(course, course.item(dialogue.problem.item), setup.split),
            course.cached("bank questions", lambda model: BankQuestions(model.content)),
            diagnosis=dialogue.settings.diagnosis,
            questions=dialogue.settings.max_questions,
            avoid=setup.met | withheld.for_exams | withheld.for_now,
            teacher=PelicanTeacher(slow=not dialogue.settings.no_slow_thinking),
            examiner=CachedExaminer(store, dialogue.course, setup.seen),
            keep_choice_order=dialogue.settings.keep_choice_order,
        )

    async def begin(self, mastery: Mastery, caller: LlmCaller) -> None:
        """Add the first turn, for a learner with this mastery of the course's concepts."""
        probabilities = priors_from_mastery(mastery, self._course.model.content.concepts, time.time())
        for concept in self.tutor.lesson.tree.concepts:
            self._dialogue.knowledge.add(concept=concept, unassessed=concept not in probabilities)
        state, turn = await self.tutor.begin(probabilities, self._dialogue.settings.seed, caller)
        self._dialogue.problem.CopyFrom(self._problem(state))
        self.add_turn("", state, turn, caller)

    def add_turn(self, reply: str, state: DialogueState, turn: Turn, caller: LlmCaller) -> None:
        dialogue, lesson = self._dialogue, self.tutor.lesson
        is_written = state.diagnosing and state.question is not None and not state.question.item
        asked = None if state.finished else self._open_question(state)
        text = turn.text
        if asked and asked.text not in asked.html and any(asked.text in earlier.text for earlier in dialogue.turns):
            text = text.replace(asked.text, without_heading(asked.text))
        dialogue.version += 1
        dialogue.turns.add(
            reply=reply,
            reply_type=turn.reply_type and f"REPLY_TYPE_{turn.reply_type.name}",
            verdict=turn.verdict and f"VERDICT_{turn.verdict.name}",
            move=f"MOVE_{turn.move.name}",
            text=text,
            html=self._html(text, turn, asked),
            stage=_stage(state),
            question=asked,
            strategy=turn.strategy and f"STRATEGY_{turn.strategy.name}",
            concept=turn.concept,
            by_model=turn.by_model or is_written,
            slow=turn.slow,
            fallbacks=sorted({role for role, _ in caller.failures}),
            leak_stopped=turn.leaked,
            falsehood_stopped=turn.untrue,
        )
        dialogue.step, dialogue.steps, dialogue.steps_by_model = state.step + 1, len(lesson.steps), not lesson.authored
        dialogue.helps, dialogue.wrong_answers = state.effort.helps, len(state.effort.wrong)
        dialogue.revealed = state.revealed
        knowledge = self.tutor.knowledge(state)
        probabilities, answered = knowledge.probabilities.tolist(), knowledge.answered
        for place, (one, probability) in enumerate(zip(dialogue.knowledge, probabilities, strict=True)):
            one.chance, one.unassessed = min(probability, 1), one.unassessed and place not in answered
        if state.finished:
            dialogue.end = tutor.DIALOGUE_END_SOLVED if state.solved else tutor.DIALOGUE_END_UNSOLVED
            dialogue.finished.GetCurrentTime()
        dialogue.memory = b"" if state.finished else MEMORY.dump_json(DialogueMemory(self._setup, state))

    def _problem(self, state: DialogueState) -> Question:
        """Return the problem, with its choices lettered as they are when the last step asks for one of them."""
        item = self.tutor.lesson.item
        shown = as_shown(item.question, item, state.seed, keep_order=state.keeps_order)
        last = self.tutor.shown_lesson(state).steps[-1]
        is_same = sorted(last.choices) == sorted(item.choices)
        return question_message(item, "", replace(shown, choices=last.choices) if is_same else shown)

    def _open_question(self, state: DialogueState) -> Question:
        item, side_question = self.tutor.lesson.item, state.question
        if side_question and side_question.item:
            item = self._course.item(side_question.item)
        elif state.diagnosing:
            item = Item("")
        else:
            item = Item("" if side_question else item.id, credit=item.credit, html=item.html)
        return question_message(item, "", self.tutor.open_question(state))

    def _html(self, text: str, turn: Turn, asked: Question | None) -> str:
        """Return the HTML of a new turn, which may quote the question just answered, the problem and the next one."""
        answered = [one.question.item for one in self._dialogue.turns[-1:]]
        ids = filter(None, (*answered, self._dialogue.problem.item, asked.item if asked else ""))
        split = (str(words) for step in self._setup.split for words in (step.text, *step.hints))
        return turn_html(text, map(self._course.item, ids), (*turn.written, *split))


def without_memory(dialogue: tutor.Dialogue) -> tutor.Dialogue:
    """Return the dialogue without its memory, which holds answer keys. No other form may go into a reply."""
    copy = tutor.Dialogue()
    copy.CopyFrom(dialogue)
    copy.ClearField("memory")
    return copy


def _lesson(course: CourseSnapshot, item: Item, split: tuple[Step, ...]) -> Lesson:
    return course.cached(("lesson", item.id, split), lambda model: Lesson.of(model.content, item, split))


def _stage(state: DialogueState) -> tutor.Stage.ValueType:
    if state.finished:
        return tutor.STAGE_UNSPECIFIED
    if state.diagnosing:
        return tutor.STAGE_DIAGNOSIS
    return tutor.STAGE_SCAFFOLD if state.question else tutor.STAGE_STEP
