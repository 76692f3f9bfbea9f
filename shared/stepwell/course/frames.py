"""Results as data frames. pandas is optional, and pyarrow is never needed."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    import pandas as pd


class Tabular(ABC):
    """Something that can be had as a table."""

    @abstractmethod
    def to_polars(self) -> pl.DataFrame: ...

    def to_pandas(self) -> "pd.DataFrame":
        """Return what `to_polars` does, as a pandas frame."""
        return pandas_frame(self.to_polars())


def pandas_frame(frame: pl.DataFrame) -> "pd.DataFrame":
    """Return a pandas copy of a frame whose times are in UTC."""
    import pandas as pd

    def converted(column: pl.Series) -> "pd.Series":
        if column.dtype == pl.List:
            return pd.Series(column.to_list(), dtype=object)
        values = pd.Series(column.to_numpy(writable=True))
        return values.dt.tz_localize("UTC") if column.dtype == pl.Datetime else values

    return pd.DataFrame({column.name: converted(column) for column in frame})
