"""A table of text cells that knows where each row lies in the file, for notes and errors."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from stepwell.arrays import Floats, Indices, Mask
from stepwell.course.files.tabular.formula_escaping import unescape_formulas
from stepwell.course.wording import column_flag, pluralize, quote_list, quote_text
from stepwell.errors import InputError


def heading_key(name: str) -> str:
    """Return a heading without case, spaces or punctuation: `User ID`, `user_id` and `userId` have the same key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def count_known(cells: Iterable[str | None], known: Collection[str]) -> int:
    """Return how many of the `known` heading keys occur among the cells."""
    return len({heading_key(cell) for cell in cells if cell}.intersection(known))


def factorize(cells: pl.Series) -> tuple[pl.Series, Indices]:
    """Return the distinct texts in order of first use followed by a null, and each cell's index among them."""
    if cells.dtype != pl.Categorical:
        cells = cells.cast(pl.Categorical(pl.Categories.random()))
    distinct = cells.unique(maintain_order=True).drop_nulls()
    used = distinct.to_physical().to_numpy()
    null = int(used.max(initial=0)) + 1
    places = np.full(null + 1, len(used), dtype=np.int32)
    places[used] = np.arange(len(used))
    return distinct.cast(pl.String).extend_constant(None, 1), places[cells.to_physical().fill_null(null).to_numpy()]


@dataclass(frozen=True, eq=False)
class TextTable:
    """A file's cells as strings or categories, null where blank, and the notes made in reading it."""

    path: Path
    cells: pl.DataFrame
    rows: Indices
    """Each row's number in the file, counted from 1."""
    notes: list[str] = field(default_factory=list)
    unnamed: frozenset[str] = frozenset()
    """Columns with no heading, which are called `column 1` and so on."""
    repeated: frozenset[str] = frozenset()
    """Headings that occur more than once."""
    by_position: tuple[tuple[str, pl.Series], ...] = ()
    """If a heading is repeated: every column with its heading, in the file's order and before any row is dropped."""
    titles: str = ""
    """The text above the header."""
    is_escaped: bool = False
    """Whether the format is one in which `formula_escaping` protects text."""
    line_breaks: Indices | None = None
    """For a text file, the number of a row once for each line break within its cells."""
    unit: str = "row"
    """What `rows` numbers in the file."""
    noun: str = "row"
    """What a row of the table is called in a count."""
    labels: pl.Series | None = None
    """For a frame whose rows have numbers of their own: those, by `rows`."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> list[str]:
        return self.cells.columns

    def raw(self, column: str) -> pl.Series:
        """Return a column as it is held, still escaped. Raise if its heading is repeated."""
        if column in self.repeated:
            raise self.error(f"two columns are named {quote_text(column)}. Rename or remove one.")
        # Polars takes some names, such as ^x$, for patterns.
        return self.cells[column].alias("cells")

    def __getitem__(self, column: str) -> pl.Series:
        return self._unescape(self.raw(column).cast(pl.String))

    def factorize(self, column: str) -> tuple[pl.Series, Indices]:
        distinct, codes = factorize(self.raw(column))
        return self._unescape(distinct), codes

    def _unescape(self, text: pl.Series) -> pl.Series:
        return unescape_formulas(text) if self.is_escaped else text

    def is_blank(self, column: str) -> Mask:
        return self.raw(column).is_null().to_numpy()

    def find_column(self, *keys: str) -> str | None:
        """Return the column whose heading has the earliest of these keys, or None."""
        found = {heading_key(column): column for column in reversed(self.columns)}
        return next((found[wanted] for wanted in keys if wanted in found), None)

    def find_columns(self, pattern: str) -> list[str]:
        """Return the columns whose heading's key matches the regular expression in full."""
        return [column for column in self.columns if re.fullmatch(pattern, heading_key(column))]

    def where(self, keep: Mask) -> "TextTable":
        return self if keep.all() else replace(self, cells=self.cells.filter(pl.Series(keep)), rows=self.rows[keep])

    def sorted_by(self, values: Floats) -> "TextTable":
        order = np.argsort(values, kind="stable")
        return replace(self, cells=self.cells[order], rows=self.rows[order])

    def without(self, columns: Collection[str | None]) -> "TextTable":
        return replace(self, cells=pl.DataFrame([cells for cells in self.cells if cells.name not in columns]))

    def skip_rows(self, skip: Mask, what: str) -> "TextTable":
        """Return the table without the masked rows, and note how many were skipped."""
        self.note_rows(skip, "Skipped", what)
        return self.where(~skip)

    def place(self, index: int) -> str:
        """Name the row as a spreadsheet numbers it, and as a text editor does where that differs."""
        row = int(self.rows[index])
        extra = 0 if self.line_breaks is None else int(np.sum(self.line_breaks < row))
        return f"row {row} (line {row + extra})" if extra else f"{self.unit} {row}"

    def row_ids(self, what: str) -> pl.Series:
        """Return an id for each row of a table with no column for `what` it is: its label, or its number from 1."""
        if self.labels is not None:
            self.note(f"There is no {what} column, so the index gives the {what}s.")
            return self.labels.gather(self.rows)
        self.note(f"There is no {what} column, so the rows are {what}s 1 to {len(self):,}.")
        return pl.int_range(1, len(self) + 1, eager=True).cast(pl.String)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.path.name}: {text}")

    def note_rows(self, chosen: Mask, verb: str, what: str) -> None:
        if count := int(chosen.sum()):
            first = self.place(int(chosen.argmax()))
            self.note(f"{verb} {pluralize(count, self.noun)} {what} ({first if count == 1 else f'first: {first}'}).")

    def note_unused(self, columns: Collection[str], most: int = 5, advice: str = "") -> None:
        if columns:
            self.note(f"Did not use {pluralize(len(columns), 'column')}: {quote_list(columns, most)}.{advice}")

    def note_guess(self, column: str, role: str) -> None:
        self.note(f"Took {quote_text(column)} as the {role}. For another column, give {column_flag(role)}.")

    def error(self, text: str, index: int | np.integer | None = None, column: str | None = None) -> InputError:
        """Return an error that names the file, and the row and column if given."""
        place = "" if index is None else f", {self.place(int(index))}"
        return InputError(f"{self.path}{place}{'' if column is None else f', column {quote_text(column)}'}: {text}")
