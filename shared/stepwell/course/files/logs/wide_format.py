"""The reader of a wide log, with a row for each learner and a column for each item."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from stepwell.arrays import Floats, Indices, Mask
from stepwell.course.files.logs import reply_scoring
from stepwell.course.files.logs.column_roles import ColumnRoles, missing_column_error
from stepwell.course.files.logs.duplicates import repeated_rows
from stepwell.course.files.logs.item_columns import find_item_columns, first_column_is_learner, is_no_item
from stepwell.course.files.logs.key_row import take_key_row
from stepwell.course.files.logs.log_file import LogFile, response_times, with_row_numbers
from stepwell.course.files.logs.reply_scoring import CellScores, ResponseCells, has_key
from stepwell.course.files.logs.scores import MAXIMUM, ParsedScores, ScoreCells, scale_scores, stated_maximum
from stepwell.course.files.tabular.formula_escaping import unescape_formulas
from stepwell.course.files.tabular.header import summary_rows
from stepwell.course.files.tabular.table import TextTable, factorize, heading_key
from stepwell.course.files.tabular.values import parse_numbers
from stepwell.course.items import Item
from stepwell.course.log import Log
from stepwell.course.wording import column_flag, pluralize, quote_text
from stepwell.errors import InputError

_MAXIMUM_ROW = re.compile("max(imum)?(score|points|marks?)|pointspossible|outof")


def read_wide_log(table: TextTable, roles: ColumnRoles, bank: Mapping[str, Item]) -> LogFile:
    """Read a wide log. The ids of `bank` are items whatever their names suggest, and its keys score any replies."""
    if "score" in roles.given and "score" in roles.columns:
        raise missing_column_error(table, "item")
    columns = {role: name for role, name in roles.columns.items() if role in {"learner", "time", "date"}}
    columns = {
        role: name for role, name in columns.items() if role in roles.given or not _is_item(table, name, role, bank)
    }
    if "learner" not in columns and "learner" not in roles.given and first_column_is_learner(table, bank):
        columns["learner"] = table.columns[0]
        table.note_guess(table.columns[0], "learner")
    table, maxima = _without_summaries(table)
    _check_spelling(table, bank)
    table, key = take_key_row(table, columns.get("learner"))
    keys = _keys_to_use(table, roles, key, columns.values(), bank)
    items = find_item_columns(table, roles, columns.values(), bank, keys)
    if keys:
        bank = {**bank, **{name: replace(bank.get(name) or Item(name), answer=keys[name]) for name in keys}}
        roles = replace(roles, cells="numbered" if roles.cells == "numbered" else "replies")
    if "learner" in columns:
        table = _drop_blank_learners(table, columns["learner"])
        learner_ids, learner = table.factorize(columns["learner"])
    else:
        learner_ids, learner = factorize(table.row_ids("learner"))

    text, by_column = factorize(pl.concat([table.raw(column).cast(pl.String) for column in items]))
    item_ids, most = _maxima(items, maxima)
    item = np.tile(np.arange(len(items), dtype=np.int32), len(table))
    cells = ResponseCells(
        reply_scoring.bank_items(bank, item_ids),
        item,
        unescape_formulas(text),
        by_column.reshape(len(items), -1).T.ravel(),
    )
    marks = _score_cells(table, roles, items, cells, most, bank)
    score = marks.score
    time = response_times(table, replace(roles, columns=columns))
    answered = ~np.isnan(score).reshape(-1, len(items))
    if blanks := int(np.sum(~answered)):
        kind = "blank or unseen cell" if roles.unseen else "blank cell"
        codes = ",".join(roles.unseen) if marks.details is None else "blank"
        offer = f" If they were omitted, give {column_flag('omitted', codes)} instead." if codes else ""
        table.note(f"Read {pluralize(blanks, kind)} as no response, not as wrong.{offer}")
    table.note_rows(answered.sum(axis=1) == 0, "Skipped", "with no response")
    answered &= ~duplicate_rows(table, learner, time)[:, None]
    log = Log(
        tuple(learner_ids[:-1]),
        tuple(item_ids),
        learner.repeat(len(items)),
        item,
        score,
        time.repeat(len(items)),
        marks.outcome,
        np.zeros(len(score), dtype=np.bool_),
        marks.details,
    )
    log = with_row_numbers(log, table)
    shown = columns | {"items": column_range(items)}
    concepts: dict[str, tuple[str, ...]] = dict.fromkeys(item_ids, ())
    return LogFile(log.where(answered.ravel()), concepts, shown, numbered="learner" not in columns, keys=keys)


def column_range(columns: list[str]) -> str:
    return f"{pluralize(len(columns), 'column')}, {columns[0]} to {columns[-1]}"


def _score_cells(
    table: TextTable,
    roles: ColumnRoles,
    columns: list[str],
    cells: ResponseCells,
    most: Floats | None,
    bank: Collection[str],
) -> CellScores:
    def refuse(problem: str, index: np.intp) -> InputError:
        return table.error(problem, index // len(columns), columns[index % len(columns)])

    if (most is None or roles.cells) and reply_scoring.are_replies(table, roles, cells):
        return reply_scoring.score_replies(table, roles, cells, refuse)
    parsed = ParsedScores.of(cells.text).with_codes(roles.omitted, roles.unseen)
    advice = (
        "If they are chosen options, give their key with --bank FILE. "
        f"If they are levels of credit, give {column_flag('lowest', '1')}."
    )
    if any(item.id in bank for item in cells.items):
        advice = "If they are chosen options, the bank needs a column answer, with each item's key."
    if keyed := [item for item in cells.items if has_key(item)]:
        kind = "replies" if all(item.answer.isdigit() and not item.choices for item in keyed) else "numbered"
        advice = f"If they are chosen options, give {column_flag('cells', kind)}."
    ids, most = [item.id for item in cells.items], None if most is None else np.tile(most, len(table))
    score = scale_scores(table, roles, ScoreCells(parsed, cells.codes, ids, cells.item, most, refuse), advice)
    return CellScores(score, parsed.outcome[cells.codes], None)


def _keys_to_use(
    table: TextTable, roles: ColumnRoles, row: Mapping[str, str], taken: Collection[str], bank: Mapping[str, Item]
) -> dict[str, str]:
    """Return the keys in the sheet's own row, by item. The bank's come first, and a sheet of scores needs none."""
    keys = {
        name: key
        for name, key in row.items()
        if name not in taken and name not in roles.ignored and (name in bank or not is_no_item(name))
    }
    if not keys:
        return {}
    if any(name in bank and has_key(bank[name]) for name in keys):
        table.note("Skipped the row that holds a key, since the bank's is used.")
        return {}
    if roles.cells is None and set(keys.values()) == {"0", "1"}:
        raise table.error(
            "the key has only 0 and 1, so the cells could be scores or replies. "
            f"Give {column_flag('cells', 'scores')} or {column_flag('cells', 'replies')}."
        )
    if roles.cells in ("scores", "points") or (roles.cells is None and set(keys.values()) == {"1"}):
        table.note("Skipped the row that holds a key, since the cells are scores.")
        return {}
    table.note(f"Took the key of {pluralize(len(keys), 'item')} from the row that is named as the key.")
    return keys


def _check_spelling(table: TextTable, bank: Collection[str]) -> None:
    """Raise if no heading is an id of the bank, and several differ from one only in case, spaces or punctuation."""
    if any(column in bank or MAXIMUM.search(column) for column in table.columns):
        return
    spelt = {heading_key(name): name for name in bank}
    if len(near := [column for column in table.columns if heading_key(column) in spelt]) > 1:
        problem = f"the bank spells this item {quote_text(spelt[heading_key(near[0])])}. Use the same ids in both."
        raise table.error(problem, column=near[0])


def _is_item(table: TextTable, column: str, role: str, bank: Collection[str]) -> bool:
    """Whether a column with a role's heading is an item after all. A question about time may be called `time`."""
    return column in bank or (role == "time" and table[column].drop_nulls().is_in(["0", "1"]).all())


def _without_summaries(table: TextTable) -> tuple[TextTable, dict[str, str | None] | None]:
    """Return the learners' rows, and the row of highest possible scores if there is one."""
    maxima = None
    for index in (0, 1, len(table) - 1)[: len(table)]:
        row = table.cells.row(index, named=True)
        if _MAXIMUM_ROW.fullmatch(heading_key(next((cell for cell in row.values() if cell), ""))):
            maxima, table = row, table.where(np.arange(len(table)) != index)
            break
    return table.skip_rows(summary_rows(table), "of totals or averages"), maxima


def _drop_blank_learners(table: TextTable, column: str) -> TextTable:
    blank = table.is_blank(column)
    if blank.sum() > max(1, len(table) / 20):
        raise table.error(
            f"the learner is blank here and in {pluralize(int(blank.sum()) - 1, 'other row')}. "
            f"Fill them in, or give {column_flag('learner', '')} to number the rows.",
            blank.argmax(),
            column,
        )
    return table.skip_rows(blank, "with no learner")


def _maxima(items: list[str], row: dict[str, str | None] | None) -> tuple[list[str], Floats | None]:
    """Return the items' ids and highest possible scores, from a row of them or from every heading."""
    if row is not None:
        return items, parse_numbers(pl.Series([row[item] for item in items], dtype=pl.String)).to_numpy()
    stated = [stated_maximum(item) for item in items]
    bare = [MAXIMUM.sub("", item) for item in items]
    if None in stated or len(set(bare)) < len(bare):
        return items, None
    return bare, np.array(stated, dtype=np.float64)


def duplicate_rows(table: TextTable, learner: Indices, time: Floats) -> Mask:
    """Return a mask of the rows that repeat an earlier one. Note these, and the rows that are another attempt."""
    again = ~pl.Series(learner).is_first_distinct().to_numpy()
    if not again.any():
        return again
    same = repeated_rows(table.without(table.unnamed).cells) & again & ~np.isnan(time)
    table.note_rows(same, "Dropped", "as a duplicate of an earlier one")
    table.note_rows(again & ~same, "Read", "as another attempt by a learner who already has a row")
    return np.asarray(same)
