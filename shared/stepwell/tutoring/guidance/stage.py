"""The second stage of a dialogue: through the problem, a step at a time."""

from dataclasses import dataclass, replace

from stepwell.course.grading.grader import Verdict
from stepwell.tutoring import phrases
from stepwell.tutoring.diagnosis import SlipGuess
from stepwell.tutoring.dialogue import DialogueState, Move, ReplyType, SideQuestion, StepEffort, Strategy, Turn
from stepwell.tutoring.guidance import side_questions
from stepwell.tutoring.guidance.early_answer import is_final_answer, may_be_chance
from stepwell.tutoring.guidance.help import HelpContext
from stepwell.tutoring.guidance.help_turn import HelpGiver
from stepwell.tutoring.guidance.reveal_rule import attempts_left, is_repeated
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.marking import mark_final_answer, mark_step, whole_item_marks
from stepwell.tutoring.reply_types import ClassifiedReply, classify_reply

MAX_MISSES = 4
"""After so many misses on side questions, a step has no more of them, so they are no place to try answers out."""


@dataclass(frozen=True)
class GuidanceStage:
    lesson: Lesson
    noise: SlipGuess
    helper: HelpGiver

    async def respond(self, state: DialogueState, reply: str) -> tuple[DialogueState, Turn]:
        """Return the state and the tutor's turn after a reply to the open step or side question."""
        state = replace(state, rounds=state.rounds + 1, effort=state.effort.after(state.text, reply))
        state, turn = await (
            self._on_side_question(state, state.question, reply) if state.question else self._on_step(state, reply)
        )
        if not state.finished and state.rounds >= self.lesson.max_rounds:
            state, turn = _stop_at_round_limit(state, turn)
        return state, replace(turn, marks=(*turn.marks, *whole_item_marks(self.lesson, state)))

    async def _on_step(self, state: DialogueState, reply: str) -> tuple[DialogueState, Turn]:
        step = self.lesson.steps[state.step]
        classified = classify_reply(step, reply, self.lesson.task_text(state.step))
        if is_final_answer(self.lesson, state.step, step, reply, classified):
            if not may_be_chance(self.lesson, state.step, reply):
                return self._complete_problem(state, reply, classified)
            text = phrases.paragraphs(phrases.FINAL_ANSWER_TOO_SOON, step.text)
            turn = Turn(Move.HINT, text, step.choices, ReplyType.OTHER, None, Strategy.CONFIRMATION, "Get the working.")
            return replace(state, told_final=True), turn
        if classified.verdict not in (Verdict.RIGHT, Verdict.WRONG):
            return await self._give_help(state, reply, classified, phrases.reassurance(classified.reply_type))
        if step.doubt:
            turn = Turn(Move.ASK, phrases.IN_DOUBT, (), ReplyType.OTHER, None, Strategy.OTHER, "Pass a doubtful key.")
            return self._advance(state, turn)
        if classified.verdict is Verdict.RIGHT:
            return self._complete_step(state, reply, classified)
        if is_repeated(step, reply, state.effort.wrong):
            return await self._give_help(state, reply, classified, phrases.TRIED_ALREADY)
        state, marks = mark_step(self.lesson, state, reply, classified.score)
        left = attempts_left(self._context(state, reply, classified))
        if left is None or left > 0:
            verdict = phrases.not_yet(len(state.effort.wrong), classified.score)
            state, turn = await self._give_help(state, reply, classified, verdict)
            return state, replace(turn, marks=marks)
        text = self._closing_words(state, reply, classified, phrases.reveal(step, classified.score))
        turn = classified.turn(Move.REVEAL, text, (), Strategy.EXPLANATION, "Unblock the step.")
        return self._advance(replace(state, revealed=state.revealed + 1), replace(turn, marks=marks))

    async def _on_side_question(
        self, state: DialogueState, side_question: SideQuestion, reply: str
    ) -> tuple[DialogueState, Turn]:
        classified = classify_reply(side_question.step, reply, side_question.step.text)
        context = self._context(state, reply, classified)
        if side_questions.answers_the_step(context, side_question, classified):
            # The learner is answering the step here, so their earlier guess was its first attempt.
            guessed = state.effort.guess and not state.effort.wrong and classified.verdict is not Verdict.RIGHT
            state, marks = mark_step(self.lesson, state, state.effort.guess, 0.0) if guessed else (state, ())
            classified = classify_reply(context.step, reply, self.lesson.task_text(state.step))
            state, turn = self._complete_step(side_questions.close(state), reply, classified)
            return state, replace(turn, marks=(*marks, *turn.marks))
        is_final = is_final_answer(self.lesson, state.step, side_question.step, reply, classified)
        if is_final and not side_question.item and not may_be_chance(self.lesson, state.step, reply):
            return self._complete_problem(side_questions.close(state), reply, classified)
        if side_question.step.answer:
            return side_questions.respond(context, side_question, classified)
        state = side_questions.close(side_questions.count_miss(state))
        context = replace(context, state=state, may_ask_side_question=False, asked=side_question.step.text)
        return await self.helper.give(context, ClassifiedReply(classified.reply_type, None), "")

    async def _give_help(
        self, state: DialogueState, reply: str, classified: ClassifiedReply, feedback: str
    ) -> tuple[DialogueState, Turn]:
        context = self._context(state, reply, classified)
        safe = tuple(one for one in classified.feedback if context.may_show(one, reply))
        return await self.helper.give(context, replace(classified, feedback=safe), feedback)

    def _complete_step(
        self, state: DialogueState, reply: str, classified: ClassifiedReply
    ) -> tuple[DialogueState, Turn]:
        praise = phrases.praise(state.step, struggled=bool(state.effort.wrong))
        text = self._closing_words(state, reply, classified, praise)
        state, marks = mark_step(self.lesson, state, reply, 1.0)
        turn = classified.turn(Move.ASK, text, (), Strategy.CONFIRMATION, "Move on.")
        return self._advance(state, replace(turn, marks=marks))

    def _complete_problem(
        self, state: DialogueState, reply: str, classified: ClassifiedReply
    ) -> tuple[DialogueState, Turn]:
        """End on the problem's own answer, which the open question has `classified` as wrong or as no answer."""
        had_free_tries = classified.verdict is not Verdict.WRONG and state.effort.rounds > 1
        state, marks = mark_final_answer(self.lesson, state, reply, had_free_tries=had_free_tries)
        right = classify_reply(self.lesson.steps[-1], reply, self.lesson.task_text(state.step))
        turn = right.turn(
            Move.ASK, phrases.with_feedback(phrases.FINAL_ANSWER, right), (), Strategy.CONFIRMATION, "Finish."
        )
        return self._advance(state, replace(turn, marks=marks))

    def _closing_words(self, state: DialogueState, reply: str, classified: ClassifiedReply, words: str) -> str:
        """Return the words that close a step, then the author's feedback, which may now tell that step's answer."""
        if not classified.feedback:
            return words
        context = self._context(state, reply, classified)
        return phrases.paragraphs(words, *(one for one in classified.feedback if not context.tells_later_answer(one)))

    def _advance(self, state: DialogueState, turn: Turn) -> tuple[DialogueState, Turn]:
        lesson = self.lesson
        if state.step + 1 == len(lesson.steps):
            text = phrases.closing(lesson, turn.text, solved=not state.revealed)
            return replace(state, finished=True, solved=not state.revealed), replace(turn, move=Move.FINISH, text=text)
        state = replace(state, step=state.step + 1, effort=StepEffort())
        text = phrases.paragraphs(turn.text, phrases.step_question(lesson, state.step))
        return state, replace(turn, text=text, choices=lesson.steps[state.step].choices)

    def _context(self, state: DialogueState, reply: str, classified: ClassifiedReply) -> HelpContext:
        knowledge = state.knowledge(self.lesson.tree, self.noise)
        context = HelpContext(self.lesson, state, knowledge, reply, classified.reply_type)
        may_ask = state.effort.misses < MAX_MISSES and not context.is_short_of_rounds
        return replace(context, may_ask_side_question=may_ask)


def _stop_at_round_limit(state: DialogueState, turn: Turn) -> tuple[DialogueState, Turn]:
    """End the dialogue with the verdict on its last reply. It tells no answer that the reveal rule has not."""
    verdict = phrases.short_feedback(turn.verdict, turn.score)
    text = phrases.farewell(turn.text.partition("\n\n")[0] if turn.move is Move.REVEAL else verdict)
    last = Turn(Move.FINISH, text, (), turn.reply_type, turn.verdict, Strategy.OTHER, "Stop here.", score=turn.score)
    last = replace(last, marks=turn.marks, leaked=turn.leaked, untrue=turn.untrue)
    return replace(side_questions.close(state), finished=True), last
