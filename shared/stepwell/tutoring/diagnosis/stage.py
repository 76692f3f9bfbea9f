"""The first stage of a dialogue: a few questions, to find what the learner lacks."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from stepwell.course.grading.grader import MAX_GRADED_LENGTH
from stepwell.course.grading.replies import normalize_text
from stepwell.course.grading.shuffling import shuffled
from stepwell.course.question_view import count_replies
from stepwell.llm import LlmCaller
from stepwell.tutoring import phrases
from stepwell.tutoring.diagnosis import ConceptEvidence, KnowledgeState, QuestionOrder, SlipGuess
from stepwell.tutoring.diagnosis.questions import BankQuestions, Examiner, as_question, choose_question
from stepwell.tutoring.dialogue import DialogueMark, DialogueState, Move, ReplyType, SideQuestion, Strategy, Turn
from stepwell.tutoring.fact_check import find_false_question
from stepwell.tutoring.leak_guard import gives_away, states_answer
from stepwell.tutoring.lesson import Lesson, as_shown
from stepwell.tutoring.reply_types import classify_reply

MAX_TRIES = 3
"""After this many replies that are no answer, a question is dropped."""
_SKIP = re.compile(
    r"(?:please |just |can (?:i|we) )*(?:(?:skip|stop)(?: \w+){0,3}|no (?:more )?questions|no,? thanks"
    r"|(?:\w+ ){0,3}(?:the|my) problem)(?:,? please)?[!?]*",
    re.IGNORECASE,
)
_HINT = re.compile(r"\b(?:hints?|clue|help)\b(?<!no clue)", re.IGNORECASE)


@dataclass(frozen=True)
class DiagnosisStage:
    """Asks at most `max_questions`, and none of the items to `avoid`."""

    lesson: Lesson
    bank: BankQuestions
    order: QuestionOrder
    noise: SlipGuess
    max_questions: int
    avoid: Collection[str]
    examiner: Examiner | None
    caller: LlmCaller | None

    async def begin(self, state: DialogueState) -> tuple[DialogueState, Turn]:
        return await self._ask_next(state, Turn(Move.DIAGNOSE, ""))

    async def respond(self, state: DialogueState, question: SideQuestion, reply: str) -> tuple[DialogueState, Turn]:
        step = question.step
        classified = classify_reply(step, reply, step.text)
        kind, verdict, score = classified.reply_type, classified.verdict, classified.score
        if kind is not ReplyType.RIGHT and _SKIP.fullmatch(normalize_text(reply[:MAX_GRADED_LENGTH])):
            turn = Turn(Move.ASK, phrases.acknowledgement(ReplyType.OTHER), reply_type=ReplyType.OTHER)
            return self._finish(state, turn)
        if kind is ReplyType.STUCK and _HINT.search(reply):
            kind = ReplyType.CONFUSED
        # A bank item's key is never told, as it may come in a test.
        feedback = [
            one for one in classified.feedback if self._is_safe(one) and not gives_away(one, step, step.text, reply)
        ]
        text = phrases.paragraphs(phrases.acknowledgement(kind, score), *feedback)
        turn = Turn(Move.DIAGNOSE, text, reply_type=kind, verdict=verdict, score=score)
        if kind in (ReplyType.CONFUSED, ReplyType.OTHER):
            if state.tries + 1 == MAX_TRIES:
                return await self._ask_next(state, turn)
            text = phrases.paragraphs(phrases.not_a_diagnostic_answer(step, kind), step.text)
            turn = Turn(Move.CLARIFY, text, step.choices, kind, verdict, Strategy.OTHER, "Get an answer.")
            return replace(state, tries=state.tries + 1), turn
        right = kind is ReplyType.RIGHT
        # "I don't know" is evidence here, and is no attempt for the record.
        marks = (DialogueMark(question.item, 0, score, reply=reply),) if question.item and verdict else ()
        evidence = ConceptEvidence((question.place,), right, count_replies(step))
        missed = state.missed if right else (*state.missed, question)
        state = replace(state, evidence=(*state.evidence, evidence), missed=missed)
        return await self._ask_next(state, replace(turn, marks=marks))

    async def _ask_next(self, state: DialogueState, turn: Turn) -> tuple[DialogueState, Turn]:
        lesson, knowledge = self.lesson, state.knowledge(self.lesson.tree, self.noise)
        may_ask = len(state.used) < self.max_questions
        question, untrue = await self._next_question(state, knowledge) if may_ask else (None, False)
        turn = replace(turn, untrue=untrue)
        if question is None:
            return self._finish(state, turn)
        concept = lesson.tree.concepts[question.place]
        text = phrases.diagnostic_question(question.step, len(state.used), self.max_questions)
        turn = replace(
            turn,
            text=phrases.paragraphs(turn.text, text),
            choices=question.step.choices,
            strategy=Strategy.CLOSED_QUESTION,
            purpose=f"Find out whether the learner has {phrases.quoted(concept)}.",
            concept=concept,
            written=() if question.item else (question.step.text,),
        )
        return replace(state, question=question, tries=0, used=(*state.used, question.step.text)), turn

    def _finish(self, state: DialogueState, turn: Turn) -> tuple[DialogueState, Turn]:
        """Go on to the problem. A gap is named only after a missed question, and no assumed prerequisite is."""
        lesson, lacking = self.lesson, ~self.order.known(state.knowledge(self.lesson.tree, self.noise))
        gaps = sorted({question.place for question in state.missed if lacking[question.place]})
        if lesson.links_are_assumed:
            gaps = [place for place in gaps if any(place in lesson.places(step) for step in range(len(lesson.steps)))]
        found = phrases.findings([lesson.tree.concepts[place] for place in gaps]) if state.used else ""
        turn = replace(
            turn,
            move=Move.ASK,
            text=phrases.paragraphs(phrases.run_on(turn.text, found), phrases.opening(lesson)),
            choices=lesson.steps[0].choices,
            strategy=Strategy.OPEN_QUESTION,
            purpose="Let the learner try alone.",
        )
        return replace(state, diagnosing=False, question=None, tries=0), turn

    async def _next_question(self, state: DialogueState, knowledge: KnowledgeState) -> tuple[SideQuestion | None, bool]:
        """Return the next question, if any, and whether one of the examiner's failed the fact check on the way."""
        askable, untrue = set(range(len(self.lesson.tree.concepts))), False
        while (place := self.order.next(knowledge, askable)) is not None:
            if question := self._from_bank(state, place) or await self._from_examiner(state, place):
                if question.item or not find_false_question(question.step):
                    return question, untrue
                untrue = True
            askable.remove(place)
        return None, untrue

    def _from_bank(self, state: DialogueState, place: int) -> SideQuestion | None:
        lesson, rng = self.lesson, np.random.default_rng([state.seed, len(state.used)])
        texts = {lesson.item.text, *(step.text for step in lesson.steps), *state.used}
        stock = self.bank.unused(lesson.tree.concepts[place], {lesson.item.id, *self.avoid}, texts)
        while stock:
            item = choose_question(stock, rng)
            if self._is_safe(item.text):
                question = as_shown(as_question(item), item, state.seed, keep_order=state.keeps_order)
                return SideQuestion(question, place, item.id)
            stock.remove(item)
        return None

    async def _from_examiner(self, state: DialogueState, place: int) -> SideQuestion | None:
        if not (self.examiner and self.caller):
            return None
        step = await self.examiner.question(self.lesson, self.lesson.tree.concepts[place], state.used, self.caller)
        if not (step and step.answer.strip() and self._is_safe(step.text)):
            return None
        return SideQuestion(shuffled(step, state.seed, keep_order=state.keeps_order), place)

    def _is_safe(self, text: str) -> bool:
        return not any(states_answer(text, step, self.lesson.shown_text(0)) for step in self.lesson.steps)
