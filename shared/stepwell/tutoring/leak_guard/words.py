"""Whether a text tells a choice by its letter or place, or an answer that is words."""

import re
from collections.abc import Set

from stepwell.course.grading.choices import LABELS
from stepwell.course.grading.replies import normalize_text
from stepwell.tutoring.leak_guard.prose import is_asserted, is_called_the_answer, is_put_as_result, sentence_around

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_EVERYDAY = frozenset({"yes", "no", "true", "false", "none", "both", "neither", "all", "right", "correct"})
_OWN_LABEL = re.compile(r"^\(?[a-z][.)] ")
_CHOSEN = re.compile(r"(?:\b(?:option|choice|letter|choose|pick|select|go with|try|type)|选项?) ?[(\[\"']?$", re.I)
_LETTER = re.compile(r"(?<![A-Za-z\d\\_^'])[A-Za-z](?![A-Za-z\d_^'(]| ?[-+*/=<>])")
_CONDITION = re.compile(r"\b(?:if|whether|when|unless|either)\b")


def reveals_choice(text: str, places: Set[int], choices: int) -> bool:
    """Return whether the text points at any of the right choices, which are at `places`, and at no wrong one."""
    text = normalize_text(text.replace("*", "").replace("$", ""))
    named: set[int] = set()
    for letter in _LETTER.finditer(text):
        index = LABELS.index(letter[0].upper())
        before, after = sentence_around(text, *letter.span())
        is_article = letter[0] == "a" and re.match(r" \w", after)
        if index >= choices or is_article:
            continue
        is_stated = is_called_the_answer(before.lower(), after.lower())
        if index in places and (is_stated or (letter[0].isupper() and is_put_as_result(before.lower()))):
            return True
        is_bracketed = letter[0].isupper() and after.startswith(")") and not re.search(r"\w\($", before)
        is_alone = not before.strip() and not after.strip(".!")
        if _CHOSEN.search(before) or is_bracketed or is_alone or (named and letter[0].isupper()):
            named.add(index)
    words = [word for place, word in enumerate(ORDINALS) if place in places]
    ordinals = "|".join([*words, *["last"] * (choices - 1 in places)])
    by_place = ordinals and re.search(rf"\b(?:{ordinals}) (?:option|choice|one is (?:right|correct))", text, re.I)
    return (bool(named) and named <= places) or bool(by_place)


def spelling_pattern(key: str) -> re.Pattern[str]:
    """Return a pattern that finds the normalised key as whole words, in the plural too."""
    spelling = " ?".join(map(re.escape, re.findall(r"\w+|\S", key)))
    return re.compile(rf"(?<![a-z\d^_]){spelling}(?:e?s)?(?![a-z\d^_]|\.\d)")


def reveals_words(text: str, key: str, seen: str, *, only_stated: bool) -> bool:
    """Return whether the text tells the key. Words already seen, or in everyday use, count only where asserted."""
    key = _OWN_LABEL.sub("", key)
    pattern = spelling_pattern(key)
    is_old, is_everyday = pattern.search(seen) is not None, key in _EVERYDAY or len(key) == 1
    for found in pattern.finditer(text):
        before, after = sentence_around(text, *found.span())
        if re.search(r"[-+*/({] ?$", before) or re.match(r" ?[-+*/(]", after) or before.endswith(" or "):
            continue
        if is_called_the_answer(before, after) or not (before or after.strip(".!")):
            return True
        if is_everyday:
            is_told = not after.strip(".!") and is_put_as_result(before) if before else after.startswith(",")
        elif is_old or only_stated:
            is_said = is_put_as_result(before) or is_asserted(before, after) or (" " in key and after in ("", "."))
            is_told = is_said and not (_CONDITION.search(before + after) or after.endswith("?") or " or " in after)
        else:
            is_told = True
        if is_told:
            return True
    return False
