"""The reader of a pasted class list: ids alone, or ids with names and groups, with or without a header."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from stepwell.course.files.class_lists.columns import Columns, Row, by_content, by_headings, is_header, is_like_id
from stepwell.course.files.tabular.decoding import strip_fence
from stepwell.course.files.tabular.delimited import read_delimited
from stepwell.course.files.tabular.formula_escaping import unescape_formulas
from stepwell.course.files.tabular.header import is_summary
from stepwell.course.files.tabular.values import split_cell
from stepwell.course.wording import pluralize, quote_list, quote_text
from stepwell.errors import InputError

_SEPARATORS = "\t;,|"
_ROWS_ABOVE_HEADER = 20
_BULLET = re.compile(r"^ *(?:[-*•]|\d+[.)]) +", re.MULTILINE)
_ADDRESS = re.compile(r"<[^<>\s]+@[^<>\s]+>")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_RULE = re.compile(r"[-:=+ ]*")
# What Moodle writes in place of a group, and Canvas in place of a learner.
_NO_GROUP, _NO_LEARNER = "no groups", "Points Possible"


@dataclass
class ListedLearner:
    id: str
    name: str = ""
    groups: list[str] = field(default_factory=list)


def read_class_list(text: str, notes: list[str]) -> list[ListedLearner]:
    """Return each learner once, in the list's order. `notes` gains what was skipped or assumed."""
    text = re.sub(r"\r+\n?", "\n", strip_fence(text.replace("\0", "").lstrip("\ufeff")))
    lines = [line for line in text.split("\n") if line.strip()]
    if lines and all(map(_BULLET.match, lines)):
        text = _BULLET.sub("", text)
    rows = _addresses(text) if lines and all(map(_ADDRESS.search, lines)) else _rows(text)
    if start := _header_number(rows):
        header = rows[start]
        _note_skipped(notes, [row for number, row in rows.items() if number < start], "above the header")
        rows = _without_totals({n: row for n, row in rows.items() if n > start and row != header}, notes)
    else:
        header, rows = None, _without_titles(_spread(_without_totals(rows, notes)), notes)
    if not rows:
        raise InputError("The list has no learner. Give one id on each line, and after it any name and groups.")
    body = list(rows.values())
    return _learners(rows, _named_columns(header, body, notes) if header else _guessed_columns(body, notes), notes)


def _rows(text: str) -> dict[int, Row]:
    """Return the rows that hold anything, by their numbers. All have one length, and a blank cell is empty text."""
    hint = re.match(r'"?sep=(.)"?[ ,;\t]*\n', text, re.IGNORECASE)
    # Told its separator, the table reader does not split at spaces, or take a short first row for a header.
    hinted = text if hint else f"sep={_separator(text)}\n{text}"
    try:
        table = read_delimited(Path("list"), hinted.encode(), (), [])
    except InputError as error:
        if "never closes" not in str(error):
            raise
        raise InputError('A quote (") in the list opens and never closes. Close it or remove it.') from None
    columns = (unescape_formulas(column.cast(str)).fill_null("").to_list() for column in table.cells)
    numbered = zip((table.rows - (not hint)).tolist(), zip(*columns, strict=True), strict=True)
    return {n: [" ".join(cell.split()) for cell in row] for n, row in numbered if not _RULE.fullmatch("".join(row))}


def _separator(text: str) -> str:
    """Return a spreadsheet's tab, or what divides a header, or else what most often follows a line's first cell."""
    lines = [re.sub(r'"[^"]*[,;|][^"]*"', "", line) for line in text.split("\n", 200)[:200]]
    if 2 * sum("\t" in line for line in lines) >= sum(map(bool, lines)):
        return "\t"
    for line in lines[:_ROWS_ABOVE_HEADER]:
        if (best := max(_SEPARATORS, key=line.count)) in line and is_header(line.split(best)):
            return best
    firsts = Counter(found[0] for line in lines if (found := re.search(f"[{_SEPARATORS}]", line)))
    return max(firsts, key=firsts.__getitem__, default=",")


def _addresses(text: str) -> dict[int, Row]:
    """Return the rows of a list from a mail program, such as `Ada Lovelace <ada@example.edu>; ...`."""
    entries = re.findall(rf"[\s,;]*(.*?)({_ADDRESS.pattern})", text)
    return {n: [address[1:-1], name.strip(' \t",;')] for n, (name, address) in enumerate(entries, 1)}


def _header_number(rows: dict[int, Row]) -> int:
    """Return the number of the header's row, or 0 if the learners begin without one."""
    top = list(rows.items())[:_ROWS_ABOVE_HEADER]
    width = min(Counter(_filled(row) for _, row in top).most_common(1)[0][0], 2) if top else 0
    for number, row in top:
        if _filled(row) >= width and is_header(row):
            return number
        if _filled(row) >= width and is_like_id(_first(row)):
            break
    return 0


def _spread(rows: dict[int, Row]) -> dict[int, Row]:
    """Give each id a row where they all share a line, and split off ids that only a space parts from a name."""
    cells = [cell for row in rows.values() for cell in row if cell]
    words = [word for cell in cells for word in cell.split()]
    if len(rows) == 1 and all(map(is_like_id, words)):
        return {number: [word] for number, word in enumerate(words, 1)}
    if len(cells) == len(rows) < len(words) and all(re.match(r"\S*[\d@]\S*( \D+)?$", cell) for cell in cells):
        return {number: list(cell.partition(" ")[::2]) for number, cell in zip(rows, cells, strict=True)}
    return rows


def _without_titles(rows: dict[int, Row], notes: list[str]) -> dict[int, Row]:
    """Drop the first rows if they start with words or a heading, and at least three follow that all start with ids."""
    firsts = [_first(row) for row in rows.values()]
    start = next((place for place, cell in enumerate(firsts) if is_like_id(cell)), 0)
    titles, ids = firsts[:start], firsts[start:]
    if len(ids) < 3 or not all(map(is_like_id, ids)):
        return rows
    # Among ids such as "bob", a first "Ann" is one more.
    if not (all(" " in title for title in titles) or all(re.search(r"[\d@]", cell) for cell in ids)):
        return rows
    _note_skipped(notes, list(rows.values())[:start], "above the first id")
    return dict(list(rows.items())[start:])


def _without_totals(rows: dict[int, Row], notes: list[str]) -> dict[int, Row]:
    """Drop a last row of totals, and a gradebook's row of points. In small letters, "sum" is somebody's id."""
    labels, last = {number: _first(row) for number, row in rows.items()}, max(rows, default=0)
    totals = [number for number, label in labels.items() if label == _NO_LEARNER]
    if rows and is_summary(labels[last]) and not labels[last].islower():
        totals.append(last)
    _note_skipped(notes, [rows[number] for number in totals], "with no learner")
    return {number: row for number, row in rows.items() if number not in totals}


def _named_columns(header: Row, rows: list[Row], notes: list[str]) -> Columns:
    columns, last = by_headings(header, rows), max(number for number, heading in enumerate(header) if heading)
    if columns.learner < 0:
        raise InputError("The list has no column of ids. Add one, with the heading “id”, “username” or “email”.")
    beyond = range(last + 1, len(header))
    if last in columns.groups:
        columns.groups += beyond
    elif extra := next((row[column] for row in rows for column in beyond if row[column]), None):
        advice = "Give its column a heading, or put quotes around a value that holds a comma."
        raise InputError(f"{quote_text(extra)} lies beyond the last heading. {advice}")
    notes.append(f"Took the ids from the column {quote_text(header[columns.learner] or 'with no heading')}.")
    used = {columns.learner, *columns.name, *columns.groups}
    if unused := [heading for number, heading in enumerate(header) if heading and number not in used]:
        notes.append(f"Did not use {pluralize(len(unused), 'column')}: {quote_list(unused)}.")
    return columns


def _guessed_columns(rows: list[Row], notes: list[str]) -> Columns:
    columns = by_content(rows)
    if max(map(_filled, rows)) > 1:
        notes.append("The list has no header. If a column is misread, put a first line such as “id, name, groups”.")
    return columns


def _learners(rows: dict[int, Row], columns: Columns, notes: list[str]) -> list[ListedLearner]:
    found: dict[str, ListedLearner] = {}
    for number, row in rows.items():
        learner, name = row[columns.learner], " ".join(filter(None, (row[column] for column in columns.name)))
        if not learner:
            raise InputError(f"Row {number} ({quote_text(_first(row))}) has no id. Give it one, or remove the row.")
        if _ROUNDED.fullmatch(learner):
            problem = f"Row {number} has the id {learner}, which a spreadsheet has rounded."
            raise InputError(f"{problem} Format that column as text, and copy it again.")
        listed = found.setdefault(learner, ListedLearner(learner))
        if name and listed.name not in ("", name):
            problem = f"Row {number} gives the id {quote_text(learner)} to {quote_text(name)}"
            raise InputError(f"{problem}, and an earlier row to {quote_text(listed.name)}. Give each their own.")
        listed.name = listed.name or name
        groups = (group for column in columns.groups for group in split_cell(row[column], ";|,"))
        listed.groups = list(dict.fromkeys([*listed.groups, *(one for one in groups if one.lower() != _NO_GROUP)]))
    if repeats := len(rows) - len(found):
        notes.append(f"Merged {pluralize(repeats, 'row')} with an earlier one of the same id.")
    return list(found.values())


def _note_skipped(notes: list[str], rows: list[Row], why: str) -> None:
    if rows:
        notes.append(f"Skipped {pluralize(len(rows), 'row')} {why}, starting with {quote_text(_first(rows[0]))}.")


def _first(row: Row) -> str:
    return next(filter(None, row))


def _filled(row: Row) -> int:
    return sum(map(bool, row))
