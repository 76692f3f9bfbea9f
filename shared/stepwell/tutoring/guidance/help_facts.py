"""The facts against which a model's help is checked, at one point of a dialogue."""

import re

from stepwell.course.grading.grader import MAX_GRADED_LENGTH
from stepwell.course.grading.replies import normalize_text
from stepwell.tutoring.dialogue import DialogueState, ReplyType
from stepwell.tutoring.fact_check import Facts
from stepwell.tutoring.fact_check.check import answers_calculation
from stepwell.tutoring.fact_check.facts import numbers_in
from stepwell.tutoring.leak_guard.number_parser import number_mentions
from stepwell.tutoring.leak_guard.prose import normalize
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.reply_types import classify_reply

_SENTENCE_WORDS = 4
_OFFERED = re.compile(
    r"(?:so )?(?:is|was|(?:could|would|might|should)(?= \w+ be)) (?:it|that|the answer)(?: be)? (.+?)\?*", re.IGNORECASE
)


def help_facts(lesson: Lesson, state: DialogueState, reply: str, reply_type: ReplyType, asked: str) -> Facts:
    """Return the facts. `asked` is the model's own question, which has no key, if the reply is to one."""
    place, wrong = state.step, state.effort.wrong
    is_right, is_unsure = None, False
    if reply_type is ReplyType.WRONG:
        is_right = False
    elif asked and reply_type is ReplyType.OTHER:
        is_right = answers_calculation(asked, reply)
        is_unsure = is_right is None and bool(numbers_in(reply))
    elif offered := _OFFERED.fullmatch(normalize_text(reply[:MAX_GRADED_LENGTH])):
        classified = classify_reply(lesson.steps[place], offered[1], lesson.task_text(place))
        # To confirm a right guess that was only asked about would tell the answer.
        is_unsure = classified.reply_type is ReplyType.RIGHT
        is_right = False if classified.reply_type is ReplyType.WRONG else None
    elif reply_type is ReplyType.STUCK:
        is_right = False
    elif reply_type is ReplyType.OTHER:
        is_right, is_unsure = _judge_unreadable(lesson, place, reply)
    return Facts(lesson.task_text(place), lesson.item.solution, lesson.steps, place, is_right, is_unsure, wrong)


def _judge_unreadable(lesson: Lesson, place: int, reply: str) -> tuple[bool | None, bool]:
    """Return `is_right` and `is_unsure` for a reply that could not be marked, by the number that it ends on.

    A sentence about the method, or one that reaches a number of the worked solution, may be agreed with.
    """
    words, keys = normalize(reply[:MAX_GRADED_LENGTH]), numbers_in(lesson.steps[place].answer)
    ending = {value for mention in number_mentions(words)[-1:] for value in mention.values}
    if ending & keys:
        return None, True
    is_working = ending <= numbers_in(lesson.item.solution) and len(words.split()) >= _SENTENCE_WORDS
    return (None if keys and is_working else False), False
