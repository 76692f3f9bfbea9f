"""Replies to a side question: a scaffold, a detour, or an LLM's own, asked in place of the step. None is marked."""

import re
from dataclasses import replace

from stepwell.course.grading.grader import Verdict
from stepwell.course.grading.marking import mark
from stepwell.course.question_view import has_choices
from stepwell.tutoring import phrases
from stepwell.tutoring.diagnosis import ConceptEvidence
from stepwell.tutoring.dialogue import DialogueState, Move, ReplyType, SideQuestion, Strategy, Turn
from stepwell.tutoring.guidance.help import HelpContext
from stepwell.tutoring.leak_guard import gives_away
from stepwell.tutoring.reply_types import ClassifiedReply

LETTERS = re.compile(r"(?:\W|\b(?:option|choice|letter|and|[a-z])\b)+", re.IGNORECASE)


def answers_the_step(context: HelpContext, side_question: SideQuestion, classified: ClassifiedReply) -> bool:
    """Return whether the reply is the step's own answer, and was not meant for the side question."""
    step, is_right = context.step, classified.verdict is Verdict.RIGHT
    is_lettered = has_choices(step) and LETTERS.fullmatch(context.reply)
    is_choice = has_choices(side_question.step) and (is_right or classified.verdict is Verdict.WRONG or is_lettered)
    if step.doubt or is_choice or (is_right and (side_question.item or has_choices(step))):
        return False
    return mark(step, context.reply, context.lesson.task_text(context.state.step)).score == 1


def close(state: DialogueState) -> DialogueState:
    return replace(state, question=None, tries=0)


def count_miss(state: DialogueState, guess: str = "") -> DialogueState:
    effort = state.effort
    return replace(state, effort=replace(effort, misses=effort.misses + 1, guess=effort.guess or guess))


def respond(
    context: HelpContext, side_question: SideQuestion, classified: ClassifiedReply
) -> tuple[DialogueState, Turn]:
    """Give one more try if there is a hint or the reply was unreadable. Otherwise go back to the step."""
    state, step = context.state, side_question.step
    safe = (one for one in classified.feedback if context.may_show(one))
    classified = replace(
        classified, feedback=tuple(one for one in safe if not gives_away(one, step, step.text, context.reply))
    )
    if classified.verdict is Verdict.RIGHT:
        if side_question.item:
            state = replace(state, evidence=(*state.evidence, ConceptEvidence((side_question.place,), None)))
        text, purpose = phrases.with_feedback(phrases.PART_DONE, classified), "Carry the part into the step."
        return _back_to_step(context, state, text, classified, Strategy.CONFIRMATION, purpose)
    state = count_miss(state, context.reply if classified.verdict is Verdict.WRONG else "")
    feedback = phrases.with_feedback(phrases.short_feedback(classified.verdict, classified.score), classified)
    if not state.tries and not context.is_short_of_rounds and (turn := _second_try(context, side_question, classified)):
        text = phrases.paragraphs(feedback, turn.text, step.text)
        return replace(state, tries=1), replace(turn, text=text)
    # A bank item's key is never told, as it may come in a test.
    told = phrases.part_answer(step)
    told = told if context.may_show(told) and not side_question.item else phrases.MOVING_ON
    text = phrases.run_on(feedback, told)
    return _back_to_step(context, state, text, classified, Strategy.CORRECTION, "Settle the part.")


def _second_try(context: HelpContext, side_question: SideQuestion, classified: ClassifiedReply) -> Turn | None:
    step = side_question.step
    if classified.reply_type is ReplyType.OTHER:
        text = phrases.clarification(step)
        return classified.turn(Move.CLARIFY, text, step.choices, Strategy.OTHER, "Get an answer.")
    for hint in step.hints:
        if isinstance(hint, str) and context.may_show(hint):
            purpose = "Show how to go about the part."
            return classified.turn(Move.HINT, phrases.hint(hint), step.choices, Strategy.SUGGESTION, purpose)
    return None


def _back_to_step(
    context: HelpContext, state: DialogueState, text: str, classified: ClassifiedReply, how: Strategy, purpose: str
) -> tuple[DialogueState, Turn]:
    text = phrases.paragraphs(text, phrases.back_to_step(context.step))
    return close(state), classified.turn(Move.ASK, text, context.step.choices, how, purpose)
