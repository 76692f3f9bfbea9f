"""Whether a text gives a choice away by ruling out all the others."""

import re
from collections.abc import Set

from stepwell.course.grading.choices import LABELS, strip_label
from stepwell.course.grading.pieces import picked
from stepwell.course.items import Interaction, Step
from stepwell.tutoring.leak_guard.keys import right_answers
from stepwell.tutoring.leak_guard.prose import is_asking, normalize, sentences
from stepwell.tutoring.leak_guard.words import ORDINALS, spelling_pattern

_RULING_OUT = re.compile(
    r"n't\b|\b(?:not|no(?= \w)|never|cannot|neither|nor|none of|wrong|incorrect|impossible|fails?|too \w+|(?:is"
    r"|are) out"
    r"|(?:rul|cross|throw|leav|strik)\w* (?:\w+ ){0,6}(?:out|off)|eliminat\w+|exclud\w+|discard\w*|reject\w*"
    r"|ignor\w+|forget|avoid|skip"
    r"|distractors?|traps?)\b"
)
_OTHER_DENIAL = re.compile(r"\b(?:do|does|did) ?n[o']t (?!pick|choose|fit|work)|\bno \w")
_CLAUSE = re.compile(r";|,? \b(?:but|so|because|since|while|whereas|which leaves|leaving)\b")
_UNDECIDED = re.compile(r"\b(?:if|whether|unless|one of|which of|two of|sure)\b")
# "A" and "I" are words too, unless they stand in a list or before a verb.
_LETTER = re.compile(
    r"(?<![\w'])(?![AI] (?!(?:is|isn't|and|or|nor|can't|cannot|does|doesn't|out|fails)\b)[a-z])[A-Z](?![\w'])"
)
_NAMED_LETTER = re.compile(r"\b(?:option|choice)s? ([a-z])\b|\(([a-z])\)")
_RANGE = re.compile(r"\b([A-Z]) ?(?:-|to|through) ?([A-Z])\b")
_SEVERAL = re.compile(r"\b(first|last) (two|three|four)\b")


def ruled_out(text: str, step: Step) -> set[int]:
    """Return the places of the choices that the text says are not the answer."""
    statements = (sentence for sentence in sentences(text) if not is_asking(sentence))
    clauses = [clause for sentence in statements for clause in _CLAUSE.split(sentence)]
    against = [one for one in clauses if _RULING_OUT.search(normalize(one)) and not _UNDECIDED.search(normalize(one))]
    if len(step.choices) == 2:
        # One of two choices is often named beside a "not" that is about something else.
        against = [one for one in against if not _OTHER_DENIAL.search(normalize(one))]
    return {place for clause in against for place in _named(clause, step.choices)}


def leaves_only_the_answer(text: str, step: Step, known: Set[int] = frozenset()) -> bool:
    """Return whether the text rules out the last wrong choices, beyond those that are `known` to be wrong."""
    if len(step.choices) < 2 or step.marking.interaction not in (Interaction.SINGLE, Interaction.MULTIPLE):
        return False
    right = {picked(key, step.choices) for key in right_answers(step)}
    left, out = set(range(len(step.choices))) - right - known, ruled_out(text, step)
    return bool(left) and left <= out and not right <= out


def _named(clause: str, choices: tuple[str, ...]) -> set[int]:
    words, count, places = normalize(clause), len(choices), set()
    for place in sorted(range(count), key=lambda place: -len(choices[place])):
        if spelling := normalize(strip_label(choices[place], place)):
            # A shorter choice may be part of this one.
            words, found = spelling_pattern(spelling).subn(" ", words)
            places |= {place} if found else set()
    letters = [*_LETTER.findall(clause), *("".join(pair).upper() for pair in _NAMED_LETTER.findall(words))]
    places |= set(map(LABELS.index, letters))
    for first, last in _RANGE.findall(clause):
        places |= set(range(LABELS.index(first), LABELS.index(last)))
    for end, many in _SEVERAL.findall(words):
        size = ("two", "three", "four").index(many) + 2
        places |= set(range(size) if end == "first" else range(count - size, count))
    if re.search(r"\b(?:option|choice|answer|one)s?\b", words):
        by_word = {**{word: place for place, word in enumerate(ORDINALS)}, "last": count - 1}
        places |= {by_word[word] for word in re.findall(r"\w+", _SEVERAL.sub("", words)) if word in by_word}
    return places & set(range(count))
