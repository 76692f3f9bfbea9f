"""The reader of items in a table: a row for each item, a Q-matrix, or a row for each item and concept."""

import re
from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import polars as pl

from stepwell.arrays import Mask
from stepwell.course.files.banks.parameters import PARAMETER_HEADINGS, table_parameters
from stepwell.course.files.banks.q_matrix import is_q_matrix, parse_ticks, q_matrix_items
from stepwell.course.files.banks.table_marking import with_markings
from stepwell.course.files.logs.column_roles import CONCEPT_HEADINGS, ITEM_HEADINGS
from stepwell.course.files.logs.log_file import note_lookalikes
from stepwell.course.files.tabular import values
from stepwell.course.files.tabular.header import summary_rows
from stepwell.course.files.tabular.table import TextTable, heading_key
from stepwell.course.items import Item
from stepwell.course.wording import did_you_mean, quote_text

_EXAM_ONLY = tuple(
    heading.format(noun)
    for noun in ("exam", "exams", "test", "tests", "assessment", "assessments")
    for heading in ("{}only", "is{}only", "for{}only", "{}useonly", "only{}", "onlyfor{}", "onlyin{}", "reservedfor{}")
)
_STATUS_HEADINGS = {"retired": ("retired",), "exam_only": _EXAM_ONLY}
"""The headings for each of an item's two status fields."""
_EXAM_ONLY_IF_TICKED = ("reserved", "secure")
_EXAM_CELLS = frozenset((*_EXAM_ONLY, *_EXAM_ONLY_IF_TICKED, "exam"))
_ID_HEADINGS = (
    *(name for name in ITEM_HEADINGS if name.startswith("item") or name.endswith("id")),
    "id",
    *ITEM_HEADINGS,
    "name",
)
_FIELDS = {
    "concepts": (*CONCEPT_HEADINGS, "contentarea", "area", "group", "domain"),
    "text": ("text", "stem", "prompt", "questiontext", "itemtext", "question", "problem"),
    "choices": ("choices", "options"),
    "answer": ("answer", "key", "answerkey", "correctanswer", "correct"),
    "solution": ("solution", "explanation"),
    "hints": ("hints", "hint"),
}
BANK_HEADINGS = frozenset(chain(_ID_HEADINGS, PARAMETER_HEADINGS, *_FIELDS.values(), *_STATUS_HEADINGS.values()))
_POINTS_HEADINGS = ("max", "maxscore", "maxpoints", "fullmarks", "points")
_CALIBRATION = re.compile(r"se[ac]|seb\d*|responses|flags|max")


def table_items(table: TextTable, *, q_matrix: bool = True) -> tuple[Item, ...]:
    table = table.skip_rows(summary_rows(table) & _possible_summaries(table), "of totals or averages")
    if not len(table):
        raise table.error("there are no items below the header. Add a row for each item.")
    id_column = _id_column(table)
    statuses = _status_columns(table)
    rest = table.without([id_column, *statuses.values()])
    ids = _item_ids(table, id_column)
    items = q_matrix_items(rest, ids) if q_matrix and is_q_matrix(rest, BANK_HEADINGS) else _row_items(rest, ids)
    retired, exam_only = (_read_status(table, field, statuses.get(field)) for field in ("retired", "exam_only"))
    items = [replace(item, retired=retired[n], exam_only=exam_only[n]) for n, item in enumerate(items)]
    note_lookalikes(table, "concepts", tuple(sorted({concept for item in items for concept in item.concepts})))
    return _merge_rows(table, items)


def _possible_summaries(table: TextTable) -> Mask:
    """Return a mask of the last rows that may be summaries, by their gaps or label. An item may be called `mean`."""
    found = np.zeros(len(table), dtype=np.bool_)
    for index in range(len(table))[-3:]:
        label, *cells = table.cells.row(index)
        found[index] = None in cells or label is None or heading_key(label).endswith(("total", "totals"))
    return found


def _id_column(table: TextTable) -> str | None:
    first = table.columns[0]
    if column := table.find_column(*_ID_HEADINGS):
        return column
    is_text = _has_text(table[first]) and values.parse_booleans(table[first]).has_nulls()
    if first in table.unnamed or (heading_key(first) not in BANK_HEADINGS and is_text):
        table.note(f"Took {quote_text(first)} as the item's id.")
        return first
    return None


def _item_ids(table: TextTable, column: str | None) -> list[str]:
    if column is None:
        return table.row_ids("item").to_list()
    if (blank := table.is_blank(column)).any():
        raise table.error("the item has no id. Give it one, or remove the row.", blank.argmax(), column)
    return table[column].to_list()


def table_full_marks(table: TextTable) -> dict[str, float]:
    if (column := table.find_column("max")) is None:
        return {}
    table = table.skip_rows(table.is_blank(column), "with no max")
    most = values.number_column(table, column)
    if (most <= 0).any():
        raise table.error("an item's full marks must be above 0. Correct or clear it.", (most <= 0).argmax(), column)
    return dict(zip(_item_ids(table, _id_column(table)), most.tolist(), strict=True))


def _row_items(table: TextTable, ids: list[str]) -> list[Item]:
    if not table.columns:
        return [Item(name) for name in ids]
    found = {field: column for field, names in _FIELDS.items() if (column := table.find_column(*names))}
    choices = table.find_columns(r"(choice|option)(\d+|[a-j])")
    if not choices and "choices" not in found and "answer" in found:
        choices = _lettered_choices(table, found["answer"])
    hints = table.find_columns(r"hint\d+")
    # Authors often rate difficulty in words, or from 1 to 5. Only beside a slope is it surely the parameter b.
    rating = [] if "text" not in found or table.find_column("a", "a1", "slope", "discrimination") else ["difficulty"]
    numeric = table.without([column for column in table.columns if column in choices or heading_key(column) in rating])
    parameters, used = table_parameters(numeric)

    def cells(field: str) -> list[str]:
        return table[found[field]].fill_null("").to_list() if field in found else [""] * len(table)

    def lists(field: str, separators: tuple[str, ...], spread: list[str]) -> list[tuple[str, ...]]:
        rows = zip(cells(field), *(table[column] for column in spread), strict=True)
        return [(*values.split_cell(cell, separators), *filter(None, more)) for cell, *more in rows]

    items = map(
        Item,
        ids,
        values.concept_lists(table, found.get("concepts", ""), cells("concepts")),
        cells("text"),
        lists("choices", ("|", "\n", ";"), choices),
        cells("answer"),
        cells("solution"),
        repeat(()),
        lists("hints", ("|", "\n"), hints),
        parameters,
    )
    if "concepts" in found and heading_key(found["concepts"]) not in CONCEPT_HEADINGS:
        table.note(f"Took {quote_text(found['concepts'])} as the concept.")
    marked, marking_columns = with_markings(table, list(items)) if "text" in found else (list(items), [])
    taken = {*found.values(), *choices, *hints, *used, *marking_columns}
    if (column := table.find_column(*_POINTS_HEADINGS)) and column not in taken and not _has_text(table[column]):
        points = values.parse_numbers(table[column]).fill_null(0).clip(0)
        marked = [replace(item, points=most) for item, most in zip(marked, points, strict=True)]
        taken.add(column)
    unused = [name for name in table.columns if name not in taken and not _CALIBRATION.fullmatch(heading_key(name))]
    lacking = _FIELDS.keys() - found.keys() | _STATUS_HEADINGS.keys()
    table.note_unused(unused, 8, next(filter(None, (did_you_mean(column.lower(), lacking) for column in unused)), ""))
    return marked


def _lettered_choices(table: TextTable, answer: str) -> list[str]:
    """Return the columns A, B, C if the answers point to them, which makes them choices and not parameters."""
    letters = [column for column in table.columns if re.fullmatch("[A-Ja-j]", column)]
    if len(letters) < 2:
        return []
    given = table[answer].str.to_lowercase()
    hits = given.is_in([letter.lower() for letter in letters]).fill_null(False)
    for letter in letters:
        hits |= (given == table[letter].str.to_lowercase()).fill_null(False)
    are_parameters = set(letters) <= set("abcd") and not any(_has_text(table[letter]) for letter in letters)
    return letters if hits.sum() > given.count() / 2 and not are_parameters else []


def _has_text(cells: pl.Series) -> bool:
    return values.is_unparsed(cells, values.parse_numbers(cells)).any()


def _merge_rows(table: TextTable, rows: list[Item]) -> tuple[Item, ...]:
    """Merge the rows of each item. Raise if they differ in anything but their concepts."""
    items: dict[str, Item] = {}
    again = np.zeros(len(rows), dtype=np.bool_)
    for index, row in enumerate(rows):
        if (earlier := items.setdefault(row.id, row)) is row:
            continue
        if replace(row, concepts=earlier.concepts) != earlier:
            first = table.place([other.id for other in rows].index(row.id))
            problem = f"the item {quote_text(row.id)} is also in {first}, and differs. Rename or remove one."
            raise table.error(problem, index)
        items[row.id] = replace(earlier, concepts=tuple(dict.fromkeys(earlier.concepts + row.concepts)))
        again[index] = True
    table.note_rows(again, "Merged", "into an earlier one for the same item")
    return tuple(items.values())


def _status_columns(table: TextTable) -> dict[str, str]:
    """Return the columns for `retired` and `exam_only`. A heading with other meanings counts only if it holds ticks."""
    found = {field: column for field, names in _STATUS_HEADINGS.items() if (column := table.find_column(*names))}
    column = None if "exam_only" in found else table.find_column(*_EXAM_ONLY_IF_TICKED)
    if column and not values.is_unparsed(table[column], _status_ticks(table, "exam_only", column)).any():
        table.note(f"Took {column!r} as the mark for exams only.")
        found["exam_only"] = column
    return found


def _read_status(table: TextTable, field: str, column: str | None) -> list[bool]:
    """Return whether each row has the status. Raise for a cell that says neither yes nor no."""
    if column is None:
        return [False] * len(table)
    ticks = _status_ticks(table, field, column)
    if (wrong := values.is_unparsed(table[column], ticks)).any():
        raise table.error("this is neither true nor false. Write yes or no.", wrong.arg_true()[0], column)
    return ticks.fill_null(False).to_list()


def _status_ticks(table: TextTable, field: str, column: str) -> pl.Series:
    """Parse a column of ticks, in which a cell may also repeat the status's name."""
    names = _EXAM_CELLS if field == "exam_only" else _STATUS_HEADINGS[field]
    return parse_ticks(table, column).set(pl.Series([heading_key(cell or "") in names for cell in table[column]]), True)
