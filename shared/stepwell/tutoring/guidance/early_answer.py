"""A reply that answers the whole problem while an earlier step is open."""

import re

from stepwell.course.grading.grader import Verdict, grade
from stepwell.course.grading.pieces import picked
from stepwell.course.items import Comparison, Step
from stepwell.tutoring.fact_check.facts import numbers_in
from stepwell.tutoring.guidance.side_questions import LETTERS
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.reply_types import ClassifiedReply, classify_reply

_ALGEBRA = re.compile(r"\d[a-z]\b|[a-z] ?[-+^]")
_MEANT_AS_FINAL = re.compile(r"\b(?:final|whole|overall)\b", re.IGNORECASE)


def is_final_answer(lesson: Lesson, place: int, asked: Step, reply: str, classified: ClassifiedReply) -> bool:
    """Return whether a reply that earns nothing on the question `asked`, at the step at `place`, solves the problem.

    An item with no answer of its own has none to give: its steps are separate questions. A letter, or one of the
    choices on show, is meant for the open question.
    """
    last = lesson.steps[-1]
    if place + 1 == len(lesson.steps) or not lesson.item.answer.strip() or last.doubt or classified.score:
        return False
    if (asked.choices and picked(reply, asked.choices) is not None) or (last.choices and LETTERS.fullmatch(reply)):
        return False
    return classify_reply(last, reply, lesson.task_text(len(lesson.steps) - 1)).score == 1


def may_be_chance(lesson: Lesson, place: int, reply: str) -> bool:
    """Return whether the final answer is also a likely mistake on this step: a number on show, or a foreseen one."""
    if _MEANT_AS_FINAL.search(reply):
        return False
    step, numbers = lesson.steps[place], numbers_in(reply)
    foreseen = (one.text for one in step.marking.answers if one.comparison is Comparison.MEANING and one.text.strip())
    is_copied = len(numbers) == 1 and numbers <= numbers_in(lesson.shown_text(place)) and not _ALGEBRA.search(reply)
    return is_copied or any(grade(text, reply) is Verdict.RIGHT for text in foreseen)
