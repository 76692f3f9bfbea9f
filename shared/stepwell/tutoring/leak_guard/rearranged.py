"""Whether a text tells an answer in another form: as a calculation, in other units, or with its symbols spelt out."""

import re
from fractions import Fraction

from stepwell.course.grading.algebra import read_maths
from stepwell.course.grading.algebra.values import evaluate
from stepwell.course.grading.quantities import read_quantity
from stepwell.course.grading.replies import normalize_text
from stepwell.course.grading.units import convert, is_measure, read_unit
from stepwell.tutoring.leak_guard import prose
from stepwell.tutoring.leak_guard.expressions import MAX_PIECES, is_maths, reveals_expression
from stepwell.tutoring.leak_guard.numbers import numbers_of
from stepwell.tutoring.leak_guard.spoken import MINUS, in_symbols

_CALCULATION = re.compile(r"(?<![\w.])(?:sqrt|abs|-?[\d(])(?:sqrt|abs|[\d()%^*/+ -]|\.\d){2,120}(?<=[\d)%])(?![a-z\d])")
_NAMED = re.compile(r"(?:^|[a-z,:] )[a-z] (?:=|is) $|\b(?:end up with|should get) $")
_AMOUNT = re.compile(r"(?<![\w./])(\d{1,15}(?:\.\d{1,15})?(?:/[1-9]\d{0,8})?) ?([a-z]+)\b")
_DIGIT_BY_DIGIT = re.compile(r"(?<![\d./])\d(?:[ -]\d){1,8}(?![\d/]|\.\d)")
_SIGNS = {">": "greater than", "<": "less than", "=": "equals? sign"}


def reveals_rearranged(text: str, key: str, seen: str) -> bool:
    """Return whether the text tells the key in one of these forms. A calculation must be put as the answer."""
    if key in _SIGNS:
        words = prose.normalize(text)
        found = (prose.sentence_around(words, *one.span()) for one in re.finditer(_SIGNS[key], words))
        return any(
            prose.is_called_the_answer(before, after) or before.endswith(("use ", "use the "))
            for before, after in found
        )
    if not (len(values := numbers_of(key)) == 1 or (not values and is_maths(key))):
        return False
    plain = in_symbols(text).replace(MINUS, "-").replace("\n", " ; ")
    if not values:
        plain = re.sub(r"\b([b-z]) is (?=-?\d)", r"\1 = ", plain)
        return reveals_expression(plain, key, f"{seen}\n{in_symbols(seen)}", only_stated=False)
    return _states_value(plain, values[0], seen) or _has_in_other_unit(plain, key, seen)


def _states_value(plain: str, value: Fraction, seen: str) -> bool:
    found = list(_CALCULATION.finditer(plain))
    for one in found[:MAX_PIECES]:
        before, after = prose.sentence_around(plain, *one.span())
        is_told = prose.is_called_the_answer(before, after) or _NAMED.search(before)
        is_quotient = re.fullmatch(r"\d+/\d+", one[0]) and value.denominator > 1
        if (
            after.endswith("?")
            or not (is_told or is_quotient)
            or one[0].replace(" ", "") in in_symbols(seen).replace(" ", "")
        ):
            continue
        spelt = [one[0], *([re.sub(r"\D", "", one[0])] if _DIGIT_BY_DIGIT.fullmatch(one[0]) else [])]
        results = (evaluate(node) for text in spelt if (node := read_maths(text)))
        if any(
            result and result.is_finite() and abs(Fraction(result) - value) * 10**12 <= abs(value) for result in results
        ):
            return True
    return False


def _has_in_other_unit(plain: str, key: str, seen: str) -> bool:
    wanted = read_quantity(normalize_text(key))
    if wanted is None or not is_measure(wanted.unit):
        return False
    given = set(_AMOUNT.findall(in_symbols(seen)))
    for number, word in [amount for amount in _AMOUNT.findall(plain) if amount not in given][:MAX_PIECES]:
        unit, (above, _, below) = read_unit(f" {word}", counts=False), number.partition("/")
        if (
            unit
            and unit != wanted.unit
            and convert(Fraction(above) / int(below or 1), unit, wanted.unit) == wanted.value
        ):
            return True
    return False
