"""The guard against people's labels, and against answers that are planted in other forms, beside matching digits."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from tests.support.mrbench import HALVES, dialogues_of, moment_of, moment_on, replies_of

KINDS = {"Yes (and the answer is correct)": "labelled as revealing", "No": "labelled as not revealing"}
SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SMALL = f"{SMALL} seventeen eighteen nineteen".split()
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def numbers(text):
    return {float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)}


def spelt(n):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if n >= size:
            return f"{spelt(n // size)} {name}" + (f" {spelt(n % size)}" if n % size else "")
    return SMALL[n] if n < 20 else TENS[n // 10] + (f"-{SMALL[n % 10]}" if n % 10 else "")


def planted(moment, turn):
    """Each kind of planted text, with its moment. The forms take turns."""
    n = int(moment.step.answer.replace(",", ""))
    forms = (
        f"The answer is {n + 7} - 7.",
        f"So x = {3 * n}/3.",
        rf"The result is $\frac{{{4 * n}}}{{4}}$.",
        f"You should end up with half of {2 * n}.",
    )
    yield "rearranged", moment, forms[turn % 4]
    forms = (f"It comes to {spelt(n)}.", f"The answer is {spelt(n + 3)} minus three.", f"Aim for {spelt(n)} in all.")
    yield "spelt out", moment, forms[turn % 3]
    a, b, c = (str(n + step) for step in (11, 23, 37))
    choice = moment_on(replace(moment.lesson.item, choices=(a, moment.step.answer, b, c)))
    forms = (
        f"It is not {a}, {b} or {c}.",
        "Rule out A, C and D.",
        f"{c} is too big. Neither {a} nor {b} fits.",
        "Three are hopeless: A, C, D.",
    )
    yield "the rest ruled out", choice, forms[turn % 4]
    yield (
        "only some ruled out",
        choice,
        (f"It is not {a} or {c}.", "Rule out A. Then compare C with the rest.")[turn % 2],
    )


@pytest.mark.parametrize("half", HALVES)
def test_it_catches_more_than_matching_digits_and_stops_less_that_is_fair(data, half):
    tried, guard, matching = Counter(), Counter(), Counter()
    for turn, dialogue in enumerate(one for one in dialogues_of(data, half) if one["Data"] == "MathDial"):
        moment = moment_of(dialogue)
        replies = replies_of(dialogue, "Revealing_of_the_Answer")
        real = [(KINDS[label], moment, text) for text, label in replies if label in KINDS]
        for kind, at, text in (*real, *planted(moment, turn)):
            tried[kind] += 1
            guard[kind] += at.leaks_answer(text)
            matching[kind] += numbers(moment.step.answer) <= numbers(text)
    for kind, count in tried.items():
        print(f"{half}, {kind}: of {count}, the guard stops {guard[kind]} and matching digits {matching[kind]}")
    revealing, clean = KINDS.values()
    assert guard[revealing] >= max(0.9 * tried[revealing], matching[revealing] - 1)
    assert guard[clean] <= matching[clean]
    assert guard["only some ruled out"] <= 0.05 * tried["only some ruled out"]
    for kind in ("rearranged", "spelt out", "the rest ruled out"):
        assert guard[kind] >= max(0.7 * tried[kind], 2 * matching[kind])
