"""Item parameters in a table, converted to `a`, `b`, `c` and thresholds on the logistic metric."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from stepwell.arrays import Floats, Mask
from stepwell.course.files.banks.foreign_parameters import check_supported_model, with_usual_headings
from stepwell.course.files.tabular.table import TextTable, heading_key
from stepwell.course.files.tabular.values import number_column
from stepwell.course.items import Item, Parameters, Threshold
from stepwell.course.log import RIGHT_FROM
from stepwell.course.points import even_levels
from stepwell.course.wording import pluralize, quote_list, quote_text

_NAMES = {
    "a": ("a", "a1", "discrimination", "slope", "dscrmn"),
    "b": ("b", "difficulty", "location", "dffclt"),
    "c": ("c", "g", "guessing", "lowerasymptote", "gussng"),
    "d": ("d", "intercept"),
    "u": ("u", "upper", "upperasymptote"),
    "metric": ("metric", "scale", "scaling", "scalingconstant"),
}
PARAMETER_HEADINGS = frozenset(name for names in _NAMES.values() for name in names)
_NORMAL = 1.702
"""The factor that brings a slope from the normal-ogive metric to the logistic one."""
_ROUNDING = 0.006
"""How far apart two cells may be that hold one number."""


def table_parameters(table: TextTable) -> tuple[list[Parameters | None], set[str]]:
    """Return each row's parameters, or None where they are blank; and the columns that held them."""
    table, converted = with_usual_headings(table, _NAMES)
    found = {role: column for role, names in _NAMES.items() if (column := table.find_column(*names))}
    check_supported_model(table, has_parameters=bool(found.keys() & {"a", "b", "d"} or table.find_columns("[bd]1")))
    series = {name: _numbered_columns(table, name) for name in ("b", "d", "score")}
    form = "b" if series["b"] else "d"
    # Without a column of its own, the first threshold stands in for the item's place until the rest are read.
    stands_in = bool(series[form]) and form not in found and "b" not in found
    if stands_in:
        found[form] = series[form][0]
    _resolve_column_d(table, found)
    if "b" not in found and "d" not in found:
        return [None] * len(table), set()

    def values(role: str, default: float) -> Floats:
        return number_column(table, found[role]) if role in found else np.full(len(table), float(default))

    def refuse(bad: Mask, role: str, problem: str) -> None:
        if bad.any():
            raise table.error(problem, bad.argmax(), found[role])

    place = "b" if "b" in found else "d"
    a, b, c = values("a", 1), values(place, np.nan), np.nan_to_num(values("c", 0))
    steps = _threshold_matrix(table, series[form])
    placed = ~np.isnan(b) | ~np.isnan(steps).all(axis=1)
    if "a" not in found:
        if intercept := found.get("d") or (form == "d" and next(iter(series["d"]), None)):
            raise table.error(f"the intercept {quote_text(intercept)} has no slope. Add a column a1, or give a and b.")
        table.note("There is no column a, so every item has a = 1.")
    else:
        refuse(np.isnan(a) & placed, "a", "the slope is blank. Fill it in, or clear the item's other parameters.")
        refuse(~np.isnan(a) & ~placed, place, "this is blank. Fill it in, or clear the item's other parameters.")
    refuse((c < 0) | (c >= 1), "c", "the probability of guessing must be at least 0 and below 1. Write 25% as 0.25.")
    upper = np.nan_to_num(values("u", 1), nan=1)
    refuse(upper != 1, "u", "an upper asymptote other than 1 (4PL) is not supported. Give 3PL parameters: a, b and c.")
    if place == "d":
        refuse(a == 0, "a", "a slope of 0 gives no difficulty. Remove the item.")
        b = -b / a
        slope, intercept = quote_text(found["a"]), quote_text(found["d"])
        table.note(f"Converted the slope {slope} and the intercept {intercept}: b = -d / a.")
    if form == "d" and series["d"]:
        refuse(a == 0, "a", "a slope of 0 gives no difficulty. Remove the item.")
        steps = -steps / a[:, None]
    if "metric" in found:
        a = a * _metric_factors(table, found["metric"])
    elif re.search(r"\b1[.,]7(02)?\b|ogive|probit|normal metric", table.titles, re.IGNORECASE):
        raise table.error("the title speaks of the 1.702 metric. Add a column D that holds 1.702, or 1 if it is wrong.")
    credit = series["score"] if series[form] else []
    b = np.full(len(table), np.nan) if stands_in else b
    rows = zip(a.tolist(), b.tolist(), c.tolist(), steps, _threshold_matrix(table, credit), strict=True)
    read = [_row_parameters(table, index, *row) if placed[index] else None for index, row in enumerate(rows)]
    if not credit and any(item and item.thresholds for item in read):
        table.note("There is no column score1, so each item's thresholds are at evenly spaced scores up to 1.")
    return read, {*found.values(), *series[form], *credit, *converted}


def credit_levels(items: Iterable[Item]) -> dict[str, int]:
    """Return the points that each calibrated item is out of, if its scores are evenly spaced and any item is graded."""
    levels = {item.id: count for item in items if (count := even_levels(item))}
    return levels if max(levels.values(), default=1) > 1 else {}


def graded_parameters(a: float, b: float | None, c: float, thresholds: Sequence[Threshold]) -> Parameters:
    """Return a graded item's parameters; `b` is optional. Raise a `ValueError` with no final stop if invalid."""
    scores = [0.0, *(level.score for level in thresholds)]
    if not (all(one < then for one, then in pairwise(scores)) and RIGHT_FROM <= scores[-1] <= 1):
        raise ValueError("the thresholds' scores must rise from above 0, and end from 0.5 to 1. Correct them")
    if not all(a * (then.b - one.b) > 0 for one, then in pairwise(thresholds)):
        raise ValueError(
            "each threshold must be harder than the one before. Give those of the graded response model, and not "
            "the steps of a partial credit model"
        )
    if c:
        raise ValueError("an item with thresholds cannot be guessed. Make c 0")
    right = next(level.b for level in thresholds if level.score >= RIGHT_FROM)
    if b is not None and abs(b - right) > _ROUNDING:
        raise ValueError(f"b must be the first threshold with a score of 0.5 or more, {right:g}. Correct or remove it")
    return Parameters(a, right, 0.0, tuple(thresholds))


def _row_parameters(
    table: TextTable, index: int, a: float, b: float, c: float, steps: Floats, scores: Floats
) -> Parameters:
    steps, scores = steps[~np.isnan(steps)], scores[~np.isnan(scores)]
    if len(scores) not in (0, len(steps)):
        given = f"{pluralize(len(steps), 'threshold')} and {pluralize(len(scores), 'score')}"
        raise table.error(f"the item has {given}. Give a score for each threshold, or for none.", index)
    if not len(scores) and len(steps) < 2:
        if abs(b - steps).max(initial=0) > _ROUNDING:
            raise table.error("b differs from the item's only threshold. Correct or remove one.", index)
        return Parameters(a, float(steps[0]) if len(steps) else b, c)
    scores = scores if len(scores) else np.arange(1, len(steps) + 1) / len(steps)
    try:
        return graded_parameters(a, None if np.isnan(b) else b, c, [*map(Threshold, scores.tolist(), steps.tolist())])
    except ValueError as error:
        raise table.error(f"{error}.", index) from None


def _numbered_columns(table: TextTable, name: str) -> list[str]:
    """Return the columns `name1`, `name2` and so on, in order."""
    found = sorted((int(heading_key(column)[len(name) :]), column) for column in table.find_columns(rf"{name}\d\d?"))
    columns = [column for _, column in found]
    if name != "score" and [number for number, _ in found] != list(range(1, len(found) + 1)):
        named = quote_list(columns)
        raise table.error(f"the thresholds {named} must be numbered from 1, with none missing. Rename them.")
    return columns


def _threshold_matrix(table: TextTable, columns: Sequence[str]) -> Floats:
    values = np.array([number_column(table, column) for column in columns]).reshape(len(columns), len(table)).T
    if (gaps := np.isnan(values[:, :-1]) & ~np.isnan(values[:, 1:])).any():
        index, place = np.argwhere(gaps)[0]
        raise table.error("this is blank, and a later one is not. Fill it in.", index, columns[place])
    return values


def _resolve_column_d(table: TextTable, found: dict[str, str]) -> None:
    """Decide, in `found`, whether a column `d` is an intercept, an upper asymptote or the scaling constant."""
    columns = table.find_columns("d")
    if "b" not in found:
        if {"d", "D"} <= set(columns):
            found |= {"d": "d", "metric": "D"}
        return
    found.pop("d", None)
    slope = number_column(table, found["a"]) if "a" in found else 1
    for column in columns:
        values = number_column(table, column)
        if not np.allclose(values, -slope * number_column(table, found["b"]), atol=0.02, equal_nan=True):
            found["metric" if np.nanmax(values, initial=0) > 1 else "u"] = column


def _metric_factors(table: TextTable, column: str) -> Floats:
    factors = np.ones(len(table))
    for index, cell in enumerate(table[column]):
        word = (cell or "1").lower().replace(",", ".")
        if re.fullmatch(r"1\.70*2?0*", word):
            factors[index] = float(word)
        elif re.fullmatch(r"normal([\s_-]?ogive)?|probit", word):
            factors[index] = _NORMAL
        elif heading_key(column) != "scale" and not re.fullmatch(r"1(\.0*)?|logistic|logit", word):
            problem = f"{quote_text(word)} is not a metric. Write logistic (1) or normal (1.702)."
            raise table.error(problem, index, column)
    if converted := int(np.sum(factors != 1)):
        items = pluralize(converted, "item")
        table.note(f"Multiplied a by {factors.max():g} for {items}, as {quote_text(column)} says.")
    return factors
