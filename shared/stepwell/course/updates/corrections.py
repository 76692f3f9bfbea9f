"""Corrected keys: how they differ from new questions, and what becomes of earlier replies and parameters."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from math import isclose
from operator import eq

from stepwell.course.grading.choices import answer_text
from stepwell.course.grading.marking import mark
from stepwell.course.grading.pieces import picked_several, restate
from stepwell.course.items import PLAIN, Interaction, Item, Parameters, Step, accepted_answers

MIN_SLOPE, MAX_DIFFICULTY = 0.3, 4.0
"""The limits of sound parameters. An item that was calibrated under a wrong key is mostly outside them."""
_TYPO_LENGTH = 2
"""In letters and spaces."""
_MAX_TYPOS = 3
_CLOSING_MARKS = ".?: \n"


def is_rekeyed(was: Step, now: Step) -> bool:
    """Whether some reply may earn another score now."""
    if not was.answer.strip():
        return False
    return _scoring_rules(was, was) != _scoring_rules(now, was)


def is_same_question(was: Step, now: Step) -> bool:
    """Whether both ask the same question, with at most reordered choices or a typo corrected.

    A typo corrected along with the key may well be a new question, and counts as one.
    """
    ours, theirs = was.marking, now.marking
    if was.text and (ours.interaction, len(ours.parts)) != (theirs.interaction, len(theirs.parts)):
        return False
    if not all(map(is_same_question, ours.parts, theirs.parts)):
        return False
    texts = [(was.text, now.text)] if was.text else []
    if was.choices and sorted(was.choices) != sorted(now.choices):
        if len(was.choices) != len(now.choices):
            return False
        texts += zip(was.choices, now.choices, strict=True)
    return all(one == other or (differ_by_typos(one, other) and not is_rekeyed(was, now)) for one, other in texts)


def differ_by_typos(one: str, other: str) -> bool:
    """Whether two texts are alike but for their spacing, their closing punctuation and a few mistyped letters."""
    words = [text.rstrip(_CLOSING_MARKS).split() for text in (one, other)]
    if _is_typo(*map(" ".join, words)):
        return True
    if len(words[0]) != len(words[1]):
        return False
    changed = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    # Several short words that change, such as variables or units, are no slips.
    are_typos = all(_is_typo(*pair) and max(map(len, pair)) > _TYPO_LENGTH for pair in changed)
    return are_typos and len(changed) <= _MAX_TYPOS


def drop_stale_parameters(item: Item, earlier: Sequence[Item], *, is_same: bool) -> Item:
    """Return the item without authored parameters that belong to another question, which `earlier` had under its id.

    A bank that is edited and sent again still has those in its columns. With `is_same`, the author says that the
    question never changed, so an item with no parameters gets the latest back.
    """
    if is_same:
        latest = next((one.parameters for one in (item, *earlier[::-1]) if one.parameters), None)
        return replace(item, parameters=latest)
    others = [one.parameters for one in earlier if not is_same_question(one.question, item.question)]
    return replace(item, parameters=None) if item.parameters in others else item


def is_sound(parameters: Parameters) -> bool:
    return parameters.a >= MIN_SLOPE and abs(parameters.b) <= MAX_DIFFICULTY


def drop_miskeyed_parameters(item: Item, earlier: Sequence[Item]) -> Item:
    """Return the item without unsound authored parameters that one of its `earlier` versions had under another key."""
    if item.parameters is None or is_sound(item.parameters):
        return item
    is_miskeyed = any(one.parameters == item.parameters and is_rekeyed(one.question, item.question) for one in earlier)
    return replace(item, parameters=None) if is_miskeyed else item


def regrade(was: Step, now: Step, reply: str, score: float) -> float | None:
    """Return the reply's score under the corrected key, or None to keep `score`.

    A score that the earlier key did not give is someone's own judgement, and stands. A key in doubt regrades nothing.
    """
    if now.doubt or not (was.answer.strip() and now.answer.strip()):
        return None
    if not isclose(score, mark(was, reply).score or 0, abs_tol=1e-4):
        return None
    return mark(now, restate(reply, was, now), was.text).score or 0.0


def _scoring_rules(question: Step, seen: Step) -> object:
    """Return all that decides a score, with each choice named as it stands in `seen`."""
    marking = question.marking
    if marking.parts:
        parts = map(_scoring_rules, marking.parts, seen.marking.parts)
        return marking.scoring, len(marking.parts), list(parts), [part.marking.weight for part in marking.parts]
    single = replace(question, marking=PLAIN)
    answers = [
        (restate(one.text, single, seen), one.score, one.tolerance, one.comparison)
        for one in marking.answers
        if one.score or not question.choices
    ]
    keys = [_restate_key(key, question, seen) for key in accepted_answers(question.answer)]
    if marking.interaction is Interaction.MULTIPLE:
        return marking.scoring, [set(picked_several(key, seen.choices) or ()) for key in keys], set(answers)
    return marking.scoring, keys, set(answers) if seen.choices else answers


def _restate_key(key: str, question: Step, seen: Step) -> str:
    return restate(key, question, seen) if seen.choices else answer_text(key, question.choices)


def _is_typo(one: str, other: str) -> bool:
    changed = [one, other]
    for _ in ("start", "end"):
        alike = sum(takewhile(bool, map(eq, *changed)))
        changed = [part[alike:][::-1] for part in changed]
    return all(len(part) <= _TYPO_LENGTH and all(c.isalpha() or c.isspace() for c in part) for part in changed)
