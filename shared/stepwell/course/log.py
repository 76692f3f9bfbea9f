"""The response log: responses in time order, held as columns."""

from collections.abc import Container
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from stepwell.arrays import Codes, Floats, Indices, Mask
from stepwell.course.frames import pandas_frame
from stepwell.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

RIGHT_FROM = 0.5
"""A score of this much or more counts as right."""
_SCALE_ADVICE = "A score runs from 0 to 1. Divide points by the item's full marks, or turn 1 to 5 into (score - 1) / 4."


class Outcome(IntEnum):
    """What became of a question. An item never shown has no response.

    A skip counts as a wrong answer, and so does a time-out that its test scored as wrong. Any other time-out, and a
    lost connection, are kept but are no evidence.
    """

    ANSWERED = 1
    SKIPPED = 2
    TIMED_OUT = 3
    TIMED_OUT_WRONG = 4
    CONNECTION_LOST = 5


NO_EVIDENCE = (Outcome.TIMED_OUT, Outcome.CONNECTION_LOST)
"""The outcomes that say nothing of what a learner knows."""
WRONG_UNANSWERED = (Outcome.SKIPPED, Outcome.TIMED_OUT_WRONG)
"""The outcomes that count as a wrong answer, though none was given."""


@dataclass(frozen=True, eq=False)
class Log:
    """Responses in time order, with one entry each in every column. `learner` and `item` index the lists of ids.

    `time` is in seconds since 1970 (or in the source's own units), and NaN where unknown. What was not answered has
    the score 0. `details` has one row a response, and any of the columns `id`, `reply` and `origin` (text), `step`
    (an integer, 0 for the whole item) and `trial` (a boolean) that the source had. The column `keyed` marks a
    score that the source did not give, and that the bank's key gave to the reply. `site` is where the learner's
    account is, if the source said.
    """

    learner_ids: tuple[str, ...]
    item_ids: tuple[str, ...]
    learner: Indices
    item: Indices
    score: Floats
    time: Floats
    outcome: Codes
    assisted: Mask
    details: pl.DataFrame | None = None

    @classmethod
    def of(
        cls,
        learners: list[str] | pl.Series,
        items: list[str] | pl.Series,
        scores: ArrayLike,
        *,
        time: ArrayLike = np.nan,
        outcome: ArrayLike = Outcome.ANSWERED,
        assisted: ArrayLike = False,
        details: pl.DataFrame | None = None,
    ) -> "Log":
        """Build a log from columns that are already in time order. A single value stands for a whole column.

        Scores run from 0 to 1. A column that cannot be right raises `InputError`.
        """
        learner_ids, learner = _factorize_ids("learners", learners)
        item_ids, item = _factorize_ids("items", items)
        size = len(learner)
        _check_length("items", len(item), size)
        if details is not None and details.width:
            _check_length("details", len(details), size)
        score, times, outcomes, helped = (
            _numeric_column(name, values, size)
            for name, values in {"scores": scores, "time": time, "outcome": outcome, "assisted": assisted}.items()
        )
        _check_values("scores", score, ~np.isnan(score), "Leave out the responses that have no score.")
        _check_values("scores", score, (score >= 0) & (score <= 1), _SCALE_ADVICE)
        _check_values("time", times, ~np.isinf(times), "Give seconds since 1970, or NaN where the time is unknown.")
        known = (outcomes >= min(Outcome)) & (outcomes <= max(Outcome)) & (outcomes == np.floor(outcomes))
        _check_values("outcome", outcomes, known, f"Use one of: {', '.join(f'{one} ({one.name})' for one in Outcome)}.")
        _check_values("assisted", helped, (helped == 0) | (helped == 1), "Use True or False.")
        return cls(
            learner_ids,
            item_ids,
            learner,
            item,
            score=np.broadcast_to(score, size).astype(np.float64),
            time=np.broadcast_to(times, size).astype(np.float64),
            outcome=np.broadcast_to(outcomes, size).astype(np.int8),
            assisted=np.broadcast_to(helped, size).astype(np.bool_),
            details=details,
        )

    def __len__(self) -> int:
        return len(self.score)

    def to_polars(self, *, wide: bool = False) -> pl.DataFrame:
        """Return a row for each response, or if `wide`, a row for each learner with their first attempts' scores."""
        from stepwell.course.files.result_tables import log_table, wide_table

        return wide_table(self) if wide else log_table(self)

    def to_pandas(self, *, wide: bool = False) -> "pd.DataFrame":
        """Return what `to_polars` does, as a pandas frame."""
        return pandas_frame(self.to_polars(wide=wide))

    def where(self, keep: Mask) -> "Log":
        """Return the responses where `keep` is true. The lists of ids stay whole, so indices keep their meaning."""
        return self._at(keep, None if self.details is None else self.details.filter(pl.Series(keep)))

    def take(self, rows: NDArray[np.intp]) -> "Log":
        """Return the responses at these indices, which must keep each learner's in order."""
        return self._at(rows, None if self.details is None else self.details[rows])

    def _at(self, rows: Mask | NDArray[np.intp], details: pl.DataFrame | None) -> "Log":
        return replace(
            self,
            learner=self.learner[rows],
            item=self.item[rows],
            score=self.score[rows],
            time=self.time[rows],
            outcome=self.outcome[rows],
            assisted=self.assisted[rows],
            details=details,
        )

    def on_items(self, items: Container[str]) -> "Log":
        """Return the responses to these items. The other items leave `item_ids` too."""
        known = np.array([item in items for item in self.item_ids], dtype=np.bool_)
        kept, numbers = self.where(known[self.item]), (known.cumsum() - 1).astype(np.int32)
        return replace(kept, item_ids=tuple(compress(self.item_ids, known)), item=numbers[kept.item])

    def first_attempts(self) -> "Log":
        """Return the responses for calibration: each learner's first to an item, if it is unassisted evidence."""
        keep = self.is_first_attempt()
        return self if keep.all() else self.where(keep)

    def is_first_attempt(self) -> Mask:
        """Return a mask of the `first_attempts`."""
        keep = _is_first(self.learner.astype(np.int64) * len(self.item_ids) + self.item)
        keep &= self._unassisted_evidence()
        if self.details is not None and "step" in self.details.columns:
            keep &= self.details["step"].fill_null(0).to_numpy() == 0
        return keep

    def mastery_evidence(self) -> "Log":
        """Return the responses that move mastery: unassisted answers to whole items that were not on trial."""
        keep = self._unassisted_evidence()
        for mark in ("step", "trial"):
            if self.details is not None and mark in self.details.columns:
                keep &= self.details[mark].cast(pl.Int64).fill_null(0).to_numpy() == 0
        return self if keep.all() else self.where(keep)

    def _unassisted_evidence(self) -> Mask:
        keep = ~self.assisted
        for outcome in NO_EVIDENCE:
            keep &= self.outcome != outcome.value
        return keep


def _is_first(keys: NDArray[np.int64]) -> Mask:
    """Return a mask of each key's first occurrence. Sorting keys packed with their places is faster than hashing."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return pl.Series(keys).is_first_distinct().to_numpy(writable=True)
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    repeats = packed[1:][(packed[1:] ^ packed[:-1]) < (1 << bits)]
    first = np.ones(len(keys), dtype=np.bool_)
    first[repeats & ((1 << bits) - 1)] = False
    return first


def _factorize_ids(name: str, ids: list[str] | pl.Series) -> tuple[tuple[str, ...], Indices]:
    if isinstance(ids, str):
        raise InputError(f"Log.of: {name} is one string. Give a list, with an id for each response.")
    try:
        # polars would need pyarrow for a column of pandas.
        column = pl.Series(ids if isinstance(ids, list | pl.Series | np.ndarray) else list(ids), dtype=pl.String)
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        raise InputError(f"Log.of: {name} holds something other than text. Give each id as a string.") from None
    distinct = column.unique(maintain_order=True)
    if distinct.has_nulls() or (distinct == "").any():
        place = (column.fill_null("") == "").arg_max()
        raise InputError(f"Log.of: {name}[{place}] is missing. Give it an id, or leave that response out.")
    return tuple(distinct), column.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)


def _numeric_column(name: str, values: ArrayLike, size: int) -> NDArray[Any]:
    """Return the values as numbers: a single one, or one for each of `size` responses."""
    try:
        column = np.asarray(values)
        column = column if column.dtype.kind in "biufmM" else column.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Log.of: {name} holds something other than numbers ({str(error)[:100]}).") from None
    if column.dtype.kind in "mM":
        raise InputError(f"Log.of: {name} holds dates or durations. Give numbers, with times in seconds since 1970.")
    if column.ndim > 1:
        raise InputError(f"Log.of: {name} has the shape {column.shape}. Give one value for each response.")
    if column.ndim:
        _check_length(name, len(column), size)
    return column


def _check_length(name: str, length: int, size: int) -> None:
    if length != size:
        raise InputError(
            f"Log.of: {name} has the length {length:,}, and learners has {size:,}. Give one entry for each response."
        )


def _check_values(name: str, values: NDArray[Any], is_valid: Mask, advice: str) -> None:
    if not is_valid.all():
        first, count = int(is_valid.argmin()), is_valid.size - np.count_nonzero(is_valid)
        where = f"{name}[{first}]" if values.ndim else name
        others = f", one of {count:,} such values" if count > 1 else ""
        raise InputError(f"Log.of: {where} is {values.flat[first]}{others}. {advice}")
