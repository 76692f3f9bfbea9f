"""Writers of tables, logs and banks. Each file is written whole or not at all."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from pathlib import Path
from stat import S_ISDIR
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
import yaml

from stepwell.course.atomic_write import atomic_write
from stepwell.course.content import Content
from stepwell.course.files.banks.html_items import to_html
from stepwell.course.files.banks.moodle.xml_writer import write_moodle_xml
from stepwell.course.files.banks.question_entry import marking_keys
from stepwell.course.files.banks.schema import FORMAT
from stepwell.course.files.result_tables import log_table
from stepwell.course.files.tabular.formula_escaping import escape_formulas
from stepwell.course.items import Item, Step
from stepwell.course.log import Log
from stepwell.errors import InputError

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%.fZ"


def check_table_path(path: Path) -> None:
    """Raise for a path that `write_table` would refuse, before the work that fills it."""
    try:
        folder = S_ISDIR(path.stat().st_mode)
    except FileNotFoundError:
        folder = False
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}. Choose another place.") from error
    if folder:
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'result.csv'}.")
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path} does not say which format to write. End its name in one of: {', '.join(_WRITERS)}.")


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write CSV, TSV, xlsx, Parquet or JSON Lines, as the suffix says."""
    check_table_path(path)
    suffix = path.suffix.lower()
    frame = frame.with_columns((pl.selectors.categorical() | pl.selectors.enum()).cast(pl.String))
    if suffix == ".xlsx" and not _fits_worksheet(frame):
        raise InputError(f"{path}: the table is too large for a worksheet. Write it as .csv or .parquet.")
    with atomic_write(path) as draft:
        _WRITERS[suffix](frame, draft)


def write_parts(parts: Iterable[pl.DataFrame], path: Path) -> None:
    """Write a table that comes in parts, with only one of them in memory at a time. A worksheet is held whole."""
    check_table_path(path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        held: list[pl.DataFrame] = []
        for part in parts:
            held.append(part)
            if sum(map(len, held)) > _SHEET_ROWS:
                break
        return write_table(pl.concat(held), path)
    with atomic_write(path) as draft, TemporaryDirectory(dir=draft.parent, prefix=".") as folder:
        pieces = []
        for number, part in enumerate(parts):
            if suffix == ".parquet":
                pieces.append(Path(folder, f"{number}.parquet"))
                part.write_parquet(pieces[-1])
                continue
            with draft.open("ab") as file:
                if suffix in _SEPARATORS:
                    safe = _escape_frame(part, formulas=True)
                    safe.write_csv(file, separator=_SEPARATORS[suffix], include_header=not number)
                else:
                    part.write_ndjson(file)
        if pieces:
            pl.scan_parquet(pieces, glob=False).sink_parquet(draft)


def write_log(log: Log, path: Path, content: Content | None = None) -> None:
    """Write a row a response. A column that would say nothing is left out."""
    write_table(log_table(log, content).with_columns(pl.selectors.datetime().dt.to_string(_TIME_FORMAT)), path)


def write_bank(content: Content, path: Path, notes: list[str] | None = None) -> None:
    """Write a bank as JSON, YAML or Moodle XML, as the suffix says. `notes` gains what Moodle will not use."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return write_moodle_xml(content, path, [] if notes is None else notes)
    if suffix not in (".json", ".yaml", ".yml"):
        raise InputError(f"{path} does not say which format to write. End a bank's name in .json, .yaml or .xml.")
    bank = {
        "format": FORMAT,
        "items": [_item_entry(item, content.images) for item in content.items],
        "prerequisites": [{"prerequisite": before, "concept": after} for before, after in content.prerequisites],
    }
    if suffix == ".json":
        text = json.dumps(bank, indent=2, ensure_ascii=False) + "\n"
    else:
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        text = yaml.dump(bank, Dumper=dumper, sort_keys=False, allow_unicode=True)
    with atomic_write(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def _item_entry(item: Item, images: Mapping[str, bytes]) -> Any:
    return _to_builtins(to_html(item, images)) | {"html": True} if item.html else _to_builtins(item)


def _to_builtins(value: Any) -> Any:
    """Return the value in built-in types, without the fields that are empty."""
    if is_dataclass(value):
        given = {field.name: getattr(value, field.name) for field in fields(value)}
        entry = {key: inner for key, inner in given.items() if (inner or key in ("a", "b")) and key != "marking"}
        if isinstance(value, Item | Step) and value.marking:
            entry.pop("answer", None)
            entry |= marking_keys(value.question if isinstance(value, Item) else value)
        return {key: _to_builtins(inner) for key, inner in entry.items()}
    if isinstance(value, tuple):
        return [_to_builtins(inner) for inner in value]
    return value.item() if isinstance(value, np.generic) else value


def _escape_frame(frame: pl.DataFrame, *, formulas: bool) -> pl.DataFrame:
    names = escape_formulas(pl.Series(frame.columns, dtype=pl.String), formulas=formulas)
    columns = (escape_formulas(column, formulas=formulas) for column in frame.fill_nan(None))
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def _fits_worksheet(frame: pl.DataFrame) -> bool:
    longest = frame.select(pl.selectors.string().str.len_chars().max())
    cells_fit = all((column.item() or 0) <= _CELL_CHARACTERS - 2 for column in longest)
    return cells_fit and frame.height <= _SHEET_ROWS and frame.width <= _SHEET_COLUMNS


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter  # Slow to import, and seldom needed.

    frame = _escape_frame(frame, formulas=False)
    options = {"nan_inf_to_errors": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet = book.add_worksheet()
        # Left to itself, the library turns some text into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), start=1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    path.write_bytes(buffer.getvalue())


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    ".csv": lambda frame, path: _escape_frame(frame, formulas=True).write_csv(path),
    ".tsv": lambda frame, path: _escape_frame(frame, formulas=True).write_csv(path, separator="\t"),
    ".xlsx": _write_workbook,
    ".parquet": pl.DataFrame.write_parquet,
    ".jsonl": pl.DataFrame.write_ndjson,
    ".ndjson": pl.DataFrame.write_ndjson,
}
