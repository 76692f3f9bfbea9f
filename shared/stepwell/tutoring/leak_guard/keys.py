"""The texts that would answer a question, and whether words hold one, be it a number, maths or a phrase."""

from fractions import Fraction
from functools import partial

from stepwell.course.grading.choices import answer_text
from stepwell.course.grading.literal import example_of
from stepwell.course.grading.marking import FULL_FROM
from stepwell.course.grading.pieces import picked_several
from stepwell.course.items import Comparison, Interaction, Step, accepted_answers
from stepwell.tutoring.leak_guard.expressions import is_maths, reveals_expression
from stepwell.tutoring.leak_guard.number_parser import number_mentions
from stepwell.tutoring.leak_guard.numbers import numbers_of, reveals_number
from stepwell.tutoring.leak_guard.prose import normalize
from stepwell.tutoring.leak_guard.rearranged import reveals_rearranged
from stepwell.tutoring.leak_guard.spoken import respelt
from stepwell.tutoring.leak_guard.words import reveals_words


def right_answers(step: Step) -> list[str]:
    """Return the text of each answer that earns full marks. For several choices, that is each right one."""
    keys = accepted_answers(step.answer)
    if step.marking.interaction is not Interaction.SINGLE:
        return [step.choices[place] for key in keys for place in picked_several(key, step.choices) or ()]
    for one in step.marking.answers:
        if one.score >= FULL_FROM:
            keys += accepted_answers(one.text) if one.comparison is Comparison.MEANING else [example_of(one.text)]
    return list(dict.fromkeys(answer_text(key, step.choices) for key in keys))


def near_misses(text: str, step: Step) -> list[str]:
    """Return the numbers in the text that are within the tolerance of a right answer, and so would pass for it."""
    ranges = [
        (centre, Fraction(str(one.tolerance)))
        for one in step.marking.answers
        if one.tolerance and one.score >= FULL_FROM
        for centre in numbers_of(one.text)
    ]
    values = (value for mention in number_mentions(normalize(text)) for value in mention.values) if ranges else ()
    return [str(value) for value in values if any(abs(value - centre) <= within for centre, within in ranges)]


def reveals_key(text: str, key: str, seen: str, *, only_stated: bool = False) -> bool:
    """Return whether the text tells this one answer. With `only_stated`, it must be put as a result."""
    if not normalize(key):
        return False
    if not only_stated and reveals_rearranged(text, key, seen):
        return True
    if values := numbers_of(key):
        tells = partial(reveals_number, respelt(normalize(text)), seen=normalize(seen), is_percentage="%" in key)
        is_told = all(tells(value, only_stated=False) for value in values)
        return is_told and (not only_stated or any(tells(value, only_stated=True) for value in values))
    if is_maths(key) and reveals_expression(text, key, seen, only_stated=only_stated):
        return True
    return reveals_words(normalize(text), normalize(key), normalize(seen), only_stated=only_stated)
