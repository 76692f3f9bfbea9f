"""Whether a statement about numbers is false on every fair reading of its units, percentages and rounding."""

import math
import re
from collections.abc import Collection, Iterator
from decimal import Context
from fractions import Fraction

from stepwell.course.grading.algebra import Node, read_maths
from stepwell.course.grading.algebra.values import evaluate
from stepwell.course.grading.units import convert, is_measure, is_temperature
from stepwell.tutoring.fact_check.statements import BECOMES, IS, IS_NOT, Side, Statement
from stepwell.tutoring.leak_guard.spoken import MINUS

_BASES = ("second", "meter", "gram", "dollar", "liter")
_UNIT_OR_VARIABLE = ("m", "g", "s", "l", "h")
_EXACT = Fraction(1, 10**12)
_WITHOUT_NOISE = Context(40)
"""Drops the last digits of a result, so that 3 * (1/3) is 1."""
_ROUGH = Fraction(1, 10)
"""How far off an estimate may be, as a share."""
_NEAR = Fraction(1, 200)
"""The same, where pi or a unit's size was rounded along the way."""
_ROUNDED = re.compile(r"\b(?:round\w*|nearest|whole|full|complete|remainder|left over|decimal places?)\b")
_ESTIMATED = re.compile(r"\b(?:estimat\w+|approximately|roughly)\b")
_PLACE_VALUE = re.compile(r"tens?|hundreds|thousands|\w+ths|thirds|halves|quarters|dozens")
_CHANGE = re.compile(r"^([\d.]+) ([-+]) ([\d.]+%)$")


def tree_of(side: Side) -> Node | None:
    """Return a side as the grader's algebra reads it, or None if it cannot."""
    return read_maths(_written(side))


def value_of(side: Side) -> Fraction | None:
    return _value(tree_of(side))


def is_calculation(side: Side) -> bool:
    """Return whether a side has something to work out. A lone fraction has only if it is above 1, as 12/4 is."""
    if any(token.kind in ("operator", "function") for token in side[side[0].text == "-" :]):
        return True
    numbers = [token for token in side if token.kind == "number"]
    return len(numbers) > 1 or (any("/" in token.text for token in numbers) and abs(value_of(side) or Fraction()) >= 1)


def is_false_arithmetic(statement: Statement, wholes: Collection[Fraction]) -> bool:
    """Return whether a statement with no variable is false. "10% is 8" holds if 80 is among the `wholes`."""
    left, right, relation = statement.left, statement.right, statement.relation
    one, other = value_of(left), value_of(right)
    if one is None or other is None or any(_PLACE_VALUE.fullmatch(token.unit) for token in (*left, *right)):
        return False
    if relation == IS and not is_calculation(left) and is_calculation(right) and (_units(left) or _is_share(left)):
        return False  # "1 kg would be 12 / 2" gives a price.
    if not (is_calculation(left) or is_calculation(right)) and not _are_comparable(statement, one, other):
        return False
    lettered = [token for token in (*left, *right) if token.unit in _UNIT_OR_VARIABLE]
    if len(lettered) == 1 and is_calculation(left if lettered[0] in left else right):
        return False
    for share, part, side in ((one, other, left), (other, one, right)):
        if (
            relation in ("=", "≈", IS)
            and _is_share(side)
            and any(abs(share * whole - part) < _EXACT for whole in wholes if whole != 1)
        ):
            return False
    verdicts = [_holds(statement, *reading) for reading in _readings(left, right)]
    return bool(verdicts) and not any(verdicts)


def _are_comparable(statement: Statement, one: Fraction, other: Fraction) -> bool:
    """Return whether two bare amounts are said to be the same size. Those of "1 box = 12 pens" are not."""
    units, is_verb = [_units(side) for side in (statement.left, statement.right)], statement.relation in (IS, IS_NOT)
    if all(units) and units[0] != units[1]:
        return _conversion(statement.left, statement.right) is not None
    if statement.relation in "<>≤≥":
        return not (units[0] and not units[1])
    shares = [_is_share(side) for side in (statement.left, statement.right)]
    if any(shares):
        is_amount = any(unit and not share for unit, share in zip(units, shares, strict=True))
        return all(shares) or not (is_amount or (is_verb and max(one, other) >= 1))
    return not is_verb and not any(units) and not re.search(r"[a-z] $", statement.before)


def _readings(left: Side, right: Side) -> Iterator[tuple[Fraction, Fraction, Fraction]]:
    """Yield the two sides' values on each reading, with the share by which they may then differ."""
    tokens = (*left, *right)
    slack = _NEAR if any(token.text in ("pi", "π") for token in tokens) else _EXACT
    measures = {token.unit for token in tokens if is_measure(token.unit)}
    if len(measures) > 1 and not (is_calculation(left) or is_calculation(right)):
        if (converted := _conversion(left, right)) is not None and (other := value_of(right)) is not None:
            yield converted, other, _slack_of(converted)
        return
    is_sum = all(token.unit in measures if token.kind == "number" else token.text not in "*/^" for token in tokens)
    pairs = [] if is_sum and len(measures) > 1 else [(_written(left), _written(right))]
    for ours, theirs in tuple(pairs):
        pairs.append((_CHANGE.sub(r"\1 * (1 \2 \3)", ours), _CHANGE.sub(r"\1 * (1 \2 \3)", theirs)))
        if re.search(r"\b100\b", f"{ours} {theirs}"):
            pairs.append((ours.replace("%", ""), theirs.replace("%", "")))
    if len(measures) > 1:
        pairs.append((_written(left, True), _written(right, True)))
    for pair in dict.fromkeys(pairs):
        for loosely in (False, True) if any(token.kind == "function" for token in tokens) else (False,):
            one, other = (_value(read_maths(text, loosely=loosely)) for text in pair)
            if one is not None and other is not None:
                yield one, other, slack


def _slack_of(converted: Fraction) -> Fraction:
    return _EXACT if (converted * 100).denominator == 1 else _NEAR


def _holds(statement: Statement, one: Fraction, other: Fraction, slack: Fraction) -> bool:
    relation, gap = statement.relation, abs(one - other)
    is_same = gap <= slack * abs(one)
    if relation not in ("=", "≈", IS, BECOMES):
        return {"<": one < other, ">": one > other, "≤": one <= other, "≥": one >= other}.get(relation, not is_same)
    words = f"{statement.before} {statement.after}"
    is_estimate = relation == "≈" or _ESTIMATED.search(words) is not None
    if is_same or (is_estimate and gap <= _ROUGH * abs(one)):
        return True
    is_rounded = is_estimate or _ROUNDED.search(words) is not None
    return _rounds(statement.right, other, one, is_rounded) or _rounds(statement.left, one, other, is_rounded)


def _rounds(side: Side, shown: Fraction, exact: Fraction, is_said_to: bool) -> bool:
    """Return whether the side is the exact value rounded. Unless it `is_said_to` be, it must keep enough decimals."""
    if len(numbers := [token.text for token in side if token.text != "-"]) != 1 or "/" in numbers[0]:
        return False
    digits = numbers[0].removesuffix("%")
    places = len(digits.partition(".")[2]) + 2 * (digits != numbers[0])
    if is_said_to and not places:
        places = len(digits.rstrip("0")) - len(digits) if exact.denominator == 1 else 0
        return abs(shown - exact) < 1 or abs(shown - exact) * 2 <= Fraction(10) ** -places
    gap, goes_on = abs(shown - exact) * 10**places, (exact * 10**9).denominator > 1
    if is_said_to or (goes_on and places > 1):
        return gap * 2 <= 1 or (gap < 1 and abs(shown) < abs(exact))
    return gap * 2 <= 1 and (places > 1 or (goes_on and places == 1))


def _is_share(side: Side) -> bool:
    return not is_calculation(side) and any("/" in token.text or "%" in token.text for token in side)


def _units(side: Side) -> str:
    return next((token.unit for token in side if token.unit), "")


def _conversion(left: Side, right: Side) -> Fraction | None:
    value, units = value_of(left), (_units(left), _units(right))
    return convert(value, *units) if value is not None and all(map(is_measure, units)) else None


def _written(side: Side, in_base_units: bool = False) -> str:
    pieces: list[str] = []
    for token in side:
        text = token.text.replace(MINUS, "-")
        if token.kind == "number":
            is_grouped = " " in text or ("/" in text and pieces[-1:] == ["/"])
            text = f"({text.replace(' ', '+')})" if is_grouped else text
            if in_base_units and is_measure(token.unit):
                text = f"({text}*{_size(token.unit)})"
        pieces.append(text)
    return re.sub(r"(?<=[\d)]) (?=[a-z]{1,3}\b)", "", " ".join(pieces))


def _size(unit: str) -> Fraction:
    sizes = []
    for name, _, power in (factor.partition("^") for factor in unit.split()):
        found = () if is_temperature(name) else (convert(Fraction(1), name, base) for base in _BASES)
        sizes.append(next(filter(None, found), Fraction(1)) ** int(power or 1))
    return math.prod(sizes, start=Fraction(1))


def _value(node: Node | None) -> Fraction | None:
    value = evaluate(node) if node else None
    return Fraction(_WITHOUT_NOISE.plus(value)) if value is not None and value.is_finite() else None
