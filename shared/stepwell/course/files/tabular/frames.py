"""The reader of a pandas or polars frame, as the table of text that a file would give."""

import json
import os
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from stepwell.course.files.tabular.formats import as_text, read_table
from stepwell.course.files.tabular.table import TextTable
from stepwell.course.wording import quote_text
from stepwell.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Frame: TypeAlias = "pl.DataFrame | pl.LazyFrame | pd.DataFrame"
_INDEX = "index"


@dataclass(frozen=True)
class FrameContent:
    """A frame's cells as text. Notes and errors call it by its `name`, and count its rows from 0.

    The columns of its `index` name the rows, as a file's first column with no heading does. `labels` is as in a table.
    """

    name: str
    cells: pl.DataFrame
    index: frozenset[str] = frozenset()
    labels: pl.Series | None = None

    def __str__(self) -> str:
        return self.name

    def read_table(self, _: Collection[str], notes: list[str]) -> TextTable:
        rows = np.arange(self.cells.height, dtype=np.int32)
        return TextTable(Path(self.name), self.cells, rows, notes, self.index, labels=self.labels)


Source: TypeAlias = Path | FrameContent


def source_of(given: "Path | str | Frame", what: str) -> Source:
    """Return a file's path, or a frame's content. `what` it holds names a frame. Raise InputError for anything else."""
    name = f"the {what} frame"
    if isinstance(given, str | os.PathLike):
        return Path(given)
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        frame = given.lazy().collect()
        return FrameContent(name, _joined(name, [(column.name, _polars_text(column)) for column in frame]))
    # Whoever has a pandas frame has imported pandas.
    if (pandas := sys.modules.get("pandas")) and isinstance(given, pandas.DataFrame):
        try:
            return _from_pandas(name, given)
        except UnicodeEncodeError as error:
            raise InputError(f"{name.capitalize()} holds {error.object[:40]!a}, which is not valid Unicode.") from None
    raise InputError(f"The {what} is a {type(given).__name__}. Give a file's path, or a pandas or polars DataFrame.")


def table_of(source: Source, known: Collection[str], notes: list[str]) -> TextTable:
    """Read a file or a frame as `read_table` does."""
    return read_table(source, known, notes) if isinstance(source, Path) else source.read_table(known, notes)


def _from_pandas(name: str, frame: "pd.DataFrame") -> FrameContent:
    """Return the frame with its index as the first columns. An unnamed index of numbers only labels the rows."""
    headings = _headings(name, frame.columns)
    columns = [(heading, _pandas_text(frame.iloc[:, place])) for place, heading in enumerate(headings)]
    levels = [frame.index.get_level_values(place).to_series() for place in range(frame.index.nlevels)]
    named = [(_cell_text(level.name) or "", _pandas_text(level)) for level in levels if level.name is not None]
    named = [level for level in named if level[0] not in headings]
    is_anonymous = len(levels) == 1 and levels[0].name is None
    if not is_anonymous or _INDEX in headings:
        return FrameContent(name, _joined(name, [*named, *columns]), frozenset(heading for heading, _ in named))
    labels = _pandas_text(levels[0])
    if levels[0].dtype.kind in "iuf":
        # Frames that were stacked repeat their row numbers, which then are nobody's.
        are_ids = frame.index.is_unique and not labels.has_nulls()
        return FrameContent(name, _joined(name, columns), labels=labels if are_ids else None)
    return FrameContent(name, _joined(name, [(_INDEX, labels), *columns]), frozenset([_INDEX]))


def _headings(name: str, columns: "pd.Index[Any]") -> list[str]:
    """Return the headings as text. Of several levels, as a pivot leaves, only one may vary."""
    levels = [columns.get_level_values(place) for place in range(columns.nlevels)]
    if len(varying := [level for level in levels if level.nunique() > 1]) > 1:
        raise InputError(f"{name}: its columns have several levels of headings. Keep one, as with frame['score'].")
    return [_cell_text(heading) or "" for heading in (varying or levels)[-1]]


def _joined(name: str, columns: Sequence[tuple[str, pl.Series]]) -> pl.DataFrame:
    if not columns:
        raise InputError(f"{name}: it has no columns.")
    heading, count = Counter(heading for heading, _ in columns).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name}: two columns are named {quote_text(heading)}. Rename or remove one.")
    return pl.DataFrame(dict(columns))


def _polars_text(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Object, pl.Binary):
        return pl.Series([_cell_text(value) for value in column], dtype=pl.String)
    return column.to_frame("cells").select(as_text(pl.first(), column.dtype)).to_series()


def _pandas_text(column: "pd.Series[Any]") -> pl.Series:
    missing, kind = column.isna().to_numpy(), column.dtype.kind
    if kind == "M":
        moments = column.dt.tz_convert(None) if column.dt.tz else column
        return _polars_text(pl.Series(moments.to_numpy("datetime64[us]")))
    if kind in "biuf":
        # A nullable column of integers would otherwise become floats, which round long ids.
        # Not by `na_value`, which pandas writes into the caller's own frame.
        present = column[~missing].to_numpy(getattr(column.dtype, "numpy_dtype", None))
        values = np.zeros(len(column), present.dtype)
        values[~missing] = present
        return _polars_text(pl.Series(values).set(pl.Series(missing), None))
    cells = zip(column.astype(object).tolist(), missing.tolist(), strict=True)
    return pl.Series([None if is_missing else _cell_text(value) for value, is_missing in cells], dtype=pl.String)


def _cell_text(value: object) -> str | None:
    match value:
        case str() | None:
            return value or None
        case float() | np.floating():
            return None if np.isnan(value) else str(value).removesuffix(".0")
        case bytes():
            return value.decode(errors="backslashreplace")
        case timedelta():
            return str(value.total_seconds())
        case list() | tuple() | np.ndarray():
            return json.dumps([_cell_text(entry) or "" for entry in value], ensure_ascii=False)
        case set() | frozenset():
            return _cell_text(sorted(value, key=str))
    return str(value)
