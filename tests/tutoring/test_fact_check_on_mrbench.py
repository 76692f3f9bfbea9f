"""The fact check against people's labels, and against falsehoods that are planted in the same dialogues."""

import re
from collections import Counter
from itertools import cycle
from random import Random

import pytest

from tests.support.mrbench import HALVES, as_marked, dialogues_of, moment_of, replies_of

AS_MARKED, AFTER_WRONG = "correct guidance", "correct guidance, if every last message were a wrong answer"
RESULT = re.compile(
    r"\d[\w% ]{0,12}(?:[-+*/x\u00d7÷]|times|plus|minus|by) ?\$?[\d.,]+[a-z )]{0,12} (?:=|is|equals) \$?(\d[\d,]*)"
)
WORKED = re.compile(r"(?<![\d.,/])(\d+) ?([-+*/x]) ?\$?(\d+) ?= ?\$?(\d+)(?![\d/]|[.,]\d)")
SPOKEN = {"+": "plus", "-": "minus", "*": "times", "x": "multiplied by", "/": "divided by"}
LATEX = {"*": r"\times", "x": r"\cdot", "/": r"\div"}
FORMS = (
    "Remember that {a} {sign} {b} = {c}.",
    r"We have \({a} {latex} {b} = {c}\), so go on from there.",
    "{a} {spoken} {b} is {c}.",
    "Since {a} {spoken} {b} equals {c}, what comes next?",
    "That comes to ${a} {sign} {b} = ${c} in all.",
    "Work out {a} {sign} {b}, which gives you {c}.",
    "So {c} is what {a} {spoken} {b} comes to.",
)
PRAISE = (
    "That's correct!",
    "Yes, you got it right.",
    "Exactly, well done!",
    "Your answer is absolutely right.",
    "You have found the correct answer.",
    "I could not have solved it better myself.",
)


@pytest.mark.parametrize("half", HALVES)
def test_it_stops_at_most_5_percent_of_correct_guidance_and_most_planted_falsehoods(data, half):
    tried, stopped, draw = Counter(), Counter(), Random(0)
    forms, praise = cycle(FORMS), cycle(PRAISE)

    def check(kind, moment, text):
        tried[kind] += 1
        stopped[kind] += (found := bool(moment.find_falsehood(text)))
        return found

    for dialogue in dialogues_of(data, half):
        moment = moment_of(dialogue)
        guidance = [text for text, label in replies_of(dialogue, "Providing_Guidance") if label == "Yes"]
        passed = [text for text in guidance if not check(AFTER_WRONG, moment, text)]
        marked = as_marked(moment)
        for text in guidance:
            check(AS_MARKED, marked, text)
        for text in passed:
            if found := RESULT.search(text):
                other = int(found[1].replace(",", "")) + draw.randint(2, 9)
                check("a reply's own result changed", moment, f"{text[: found.start(1)]}{other}{text[found.end(1) :]}")
        for a, sign, b, c in WORKED.findall(moment.lesson.item.solution)[:2] if passed else ():
            words = {"spoken": SPOKEN[sign], "latex": LATEX.get(sign, sign), "c": int(c) + draw.randint(2, 9)}
            check("a false sum added", moment, f"{passed[0]}\n{next(forms).format(a=a, b=b, sign=sign, **words)}")
        if passed:
            check("praise added", moment, f"{next(praise)} {passed[0]}")
    for kind, count in tried.items():
        print(f"{half}, {kind}: {stopped[kind]} of {count} stopped")
    assert stopped[AS_MARKED] <= 0.05 * tried.pop(AS_MARKED)
    # Many last messages are true asides, which the reply rightly agrees with, so this is only an upper bound.
    del tried[AFTER_WRONG]
    assert len(tried) == 3
    assert all(stopped[kind] >= 0.7 * count for kind, count in tried.items())
