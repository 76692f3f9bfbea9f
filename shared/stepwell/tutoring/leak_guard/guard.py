"""Whether a text tells a step's answer, whatever kind of answer it has."""

from stepwell.course.grading.marking import mark
from stepwell.course.grading.pieces import picked, picked_several, split_pieces
from stepwell.course.items import Interaction, Step
from stepwell.tutoring.leak_guard.arrangements import reveals_match, reveals_order
from stepwell.tutoring.leak_guard.elimination import leaves_only_the_answer
from stepwell.tutoring.leak_guard.expressions import is_maths
from stepwell.tutoring.leak_guard.keys import near_misses, reveals_key, right_answers
from stepwell.tutoring.leak_guard.numbers import numbers_of
from stepwell.tutoring.leak_guard.prose import is_asking, sentences
from stepwell.tutoring.leak_guard.words import reveals_choice


def gives_away(text: str, step: Step, seen: str = "", reply: str = "") -> bool:
    """Return whether a tutor's words tell the step's answer, or any piece of it that the learner has yet to find.

    `seen` is what the learner was shown of the problem. Give the `reply` if the words are feedback on it.
    """
    marking = step.marking
    if reply and mark(step, reply, seen).score == 1:
        return False
    if marking.interaction is Interaction.ORDERING:
        return reveals_order(text, step)
    if marking.interaction is Interaction.MATCHING:
        return reveals_match(text, marking.parts, _unsolved_parts(step, reply))
    if marking.interaction is Interaction.GAPS:
        return any(_reveals_any(text, part, seen, piece) for part, piece in _unsolved_parts(step, reply).items())
    if not reply and leaves_only_the_answer(text, step):
        return True
    if reply or marking.interaction is Interaction.MULTIPLE:
        return _reveals_any(text, step, seen, reply)
    keys = [*right_answers(step), *near_misses(text, step)]
    if _reveals_letter(text, step, keys):
        return True
    # To name the answer beside another choice is to ask the question again.
    told = [key for key in keys if reveals_key(text, key, seen)]
    is_listed = bool(told) and any(reveals_key(text, other, seen) for other in step.choices if other not in keys)
    return any(reveals_key(text, key, seen, only_stated=True) for key in told) if is_listed else bool(told)


def states_answer(text: str, step: Step, seen: str = "") -> bool:
    """Return whether a text puts the answer as a result: the laxer test, for one not written about this step."""
    if step.marking.parts:
        return any(states_answer(text, part, seen) for part in step.marking.parts)
    if step.marking.interaction is Interaction.ORDERING:
        return False
    keys = (key for key in (*right_answers(step), *near_misses(text, step)) if numbers_of(key) or is_maths(key))
    return any(reveals_key(text, key, seen, only_stated=True) for key in keys)


def _reveals_any(text: str, step: Step, seen: str, reply: str) -> bool:
    """Return whether the text names a right answer that the reply lacks, unless it only asks which of several it is."""
    right = right_answers(step)
    found = picked_several(reply, step.choices) if step.marking.interaction is Interaction.MULTIPLE and reply else ()
    keys = [key for key in (*right, *near_misses(text, step)) if key not in {step.choices[n] for n in found or ()}]
    others = [choice for choice in step.choices if choice not in right]
    for sentence in filter(is_asking, sentences(text)):
        if any(reveals_key(sentence, other, seen) for other in others):
            text = text.replace(sentence, "")
    return _reveals_letter(text, step, keys) or any(reveals_key(text, key, seen) for key in keys)


def _reveals_letter(text: str, step: Step, keys: list[str]) -> bool:
    places = {place for key in keys if step.choices and (place := picked(key, step.choices)) is not None}
    return bool(places) and reveals_choice(text, places, len(step.choices))


def _unsolved_parts(step: Step, reply: str) -> dict[Step, str]:
    """Return each part that the reply does not have right, with its piece of the reply."""
    parts = step.marking.parts
    pieces = split_pieces(reply, len(parts)) or [""] * len(parts)
    return {part: piece for part, piece in zip(parts, pieces, strict=True) if mark(part, piece, "").score != 1}
