"""Logs, banks and parameters as tables, with the columns that the readers know."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from stepwell.arrays import Floats
from stepwell.course.content import Content
from stepwell.course.files.logs.response_ids import response_ids
from stepwell.course.files.tabular.values import join_concepts
from stepwell.course.items import Parameters
from stepwell.course.log import Log, Outcome
from stepwell.errors import InputError

_CALENDAR = (1e8, 2.5e11)
"""Seconds from 1973 to the year 9892. Times outside this span are in their source's own units."""


def parameter_table(items: Mapping[str, Parameters], *, graded: bool = False) -> pl.DataFrame:
    """Return the columns `item,a,b,c`; if `graded`, or any item has thresholds, also `b1,...` and `score1,...`.

    A right/wrong item then repeats its `b` as `b1`, and has no scores.
    """
    rows = items.values()
    columns: dict[str, list[float | None]] = {name: [getattr(row, name) for row in rows] for name in "abc"}
    most = max((len(row.thresholds) for row in rows), default=0) or int(graded)
    steps = [[level.b for level in row.thresholds] or [row.b] for row in rows]
    scores = [[level.score for level in row.thresholds] for row in rows]
    for name, values in (("b", steps), ("score", scores)):
        columns |= {f"{name}{n + 1}": [row[n] if n < len(row) else None for row in values] for n in range(most)}
    schema = {"item": pl.String, **dict.fromkeys(columns, pl.Float64)}
    return pl.DataFrame({"item": list(items), **columns}, schema=schema)


def log_table(log: Log, content: Content | None = None) -> pl.DataFrame:
    """Return a row a response. A column that would say nothing is left out."""
    details = log.details if log.details is not None else pl.DataFrame()
    columns = {
        "learner": pl.Series(log.learner_ids, dtype=pl.String).gather(log.learner),
        "item": pl.Series(log.item_ids, dtype=pl.String).gather(log.item),
        "score": pl.Series(log.score),
    }
    if content is not None and any(item.concepts for item in content.items):
        concepts = {item.id: join_concepts(item.concepts) for item in content.items if item.concepts}
        columns["concept"] = pl.Series([concepts.get(item) for item in log.item_ids], dtype=pl.String).gather(log.item)
    if not np.isnan(log.time).all():
        columns["time"] = _time_column(log.time)
    if _has_identical_responses(log):
        # Without ids, the reader would take these for one response exported twice.
        columns["id"] = pl.Series(response_ids(log))
    elif "id" in details.columns:
        columns["id"] = details["id"]
    if (log.outcome != Outcome.ANSWERED).any():
        words = {outcome.value: outcome.name.lower().replace("_", " ") for outcome in Outcome}
        columns["outcome"] = pl.Series(log.outcome).replace_strict(words)
    if log.assisted.any():
        columns["assisted"] = pl.Series(log.assisted)
    columns |= {name: details[name] for name in ("reply", "origin", "step", "trial") if name in details.columns}
    return pl.DataFrame(columns)


def wide_table(log: Log) -> pl.DataFrame:
    """Return a row for each learner and a column for each item, with the scores of first attempts."""
    if "learner" in log.item_ids:
        raise InputError("An item is named 'learner', as the first column is. Take the log in its long form.")
    first = log.first_attempts()
    scores = np.full((len(log.item_ids), len(log.learner_ids)), np.nan)
    scores[first.item, first.learner] = first.score
    columns = (pl.Series(item, column, nan_to_null=True) for item, column in zip(log.item_ids, scores, strict=True))
    return pl.DataFrame([pl.Series("learner", log.learner_ids, pl.String), *columns])


def item_table(content: Content) -> pl.DataFrame:
    """Return a row for each item, with those of a bank's columns that say something."""
    items, texts = content.items, pl.List(pl.String)
    kinds = {"concepts": texts, "text": pl.String(), "choices": texts, "answer": pl.String(), "solution": pl.String()}
    columns = [pl.Series(name, [getattr(item, name) or None for item in items], kind) for name, kind in kinds.items()]
    hints = [[hint for hint in item.hints if isinstance(hint, str)] or None for item in items]
    columns += [
        pl.Series("hints", hints, texts),
        pl.Series("points", [one.points or None for one in items], pl.Float64),
    ]
    marks = (pl.Series(name, [getattr(item, name) for item in items], pl.Boolean) for name in ("retired", "exam_only"))
    ids = pl.Series("item", [item.id for item in items], pl.String)
    table = pl.DataFrame([ids, *(one for one in columns if one.count()), *(one for one in marks if one.any())])
    if known := {item.id: item.parameters for item in items if item.parameters}:
        return table.join(parameter_table(known), on="item", how="left", maintain_order="left")
    return table


def _time_column(seconds: Floats) -> pl.Series:
    if _CALENDAR[0] <= np.nanmin(seconds) and np.nanmax(seconds) < _CALENDAR[1]:
        return pl.Series(np.rint(seconds * 1e6), nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    return pl.Series(seconds, nan_to_null=True)


def _has_identical_responses(log: Log) -> bool:
    frame = pl.DataFrame({"learner": log.learner, "item": log.item, "time": log.time.round(6), "score": log.score})
    return bool(frame.filter(pl.col("time").is_not_nan()).is_duplicated().any())
