"""Correcting a question's key from the reply that a teacher says is right."""

from dataclasses import replace

from stepwell.course.grading.keys import marking_fault, rekeyed
from stepwell.course.grading.marking import FULL_FROM, expected_reply, mark, with_key
from stepwell.course.grading.pieces import picked, restate, split_pieces
from stepwell.course.items import OR, Interaction, ScoredAnswer, Step
from stepwell.course.updates.corrections import is_rekeyed
from stepwell.errors import InputError


def with_new_key(question: Step, reply: str, *, keep_old: bool = False) -> Step:
    """Return the question with this reply as its key, and no doubt. With `keep_old`, what was right stays right.

    A part whose piece of the reply is right already keeps all that it accepts. Raise InputError if the reply cannot be
    a key.
    """
    corrected = replace(_corrected(question, reply.strip(), keep_old), doubt="")
    if fault := marking_fault(corrected):
        raise InputError(f"That cannot be the key. {fault}")
    return corrected


def _corrected(question: Step, reply: str, keep_old: bool) -> Step:
    if parts := question.marking.parts:
        pieces = split_pieces(reply, len(parts))
        if not (pieces and all(pieces)):
            raise InputError("Give the right answer for every part.")
        parts = tuple(
            part if mark(part, piece, "").score == 1 else _corrected(part, piece, keep_old)
            for part, piece in zip(parts, pieces, strict=True)
        )
        return with_key(replace(question, answer="", marking=replace(question.marking, parts=parts)))

    key = restate(reply, question, question)
    if key == question.answer or (keep_old and mark(question, key, "").score == 1):
        return question
    now = rekeyed(replace(question, answer=""), key)
    is_single = question.marking.interaction is Interaction.SINGLE
    if not key or mark(now, key, "").score != 1 or (is_single and now.choices and picked(key, now.choices) is None):
        raise InputError(f"That could not be read as an answer. Give {expected_reply(question)}.")
    if is_single and now.marking.answers:
        now = _with_scored_answers(now, question, keep_old)
    if keep_old and question.answer:
        now = replace(now, answer=f"{question.answer}{OR}{key}")
    return now if is_rekeyed(question, now) or not question.answer else question


def _with_scored_answers(now: Step, was: Step, keep_old: bool) -> Step:
    """Return the rekeyed question without the lesser score that its key had, and with the old key if that is kept."""
    key, *others = now.marking.answers
    place = picked(key.text, now.choices)
    others = [
        one for one in others if one.text != key.text and (place is None or picked(one.text, now.choices) != place)
    ]
    right = [one for one in was.marking.answers if one.score >= FULL_FROM] or [ScoredAnswer(was.answer)]
    kept = right if keep_old and was.answer else []
    return replace(now, marking=replace(now.marking, answers=(*kept, key, *others)))
