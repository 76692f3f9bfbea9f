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

from stepwell.arrays import Floats
from stepwell.course.atomic_write import atomic_write
from stepwell.course.content import Content
from stepwell.course.files.banks.html_items import to_html
from stepwell.course.files.banks.moodle.xml_writer import write_moodle_xml
from stepwell.course.files.banks.question_entry import marking_keys
from stepwell.course.files.banks.schema import FORMAT
from stepwell.course.files.logs.response_ids import response_ids
from stepwell.course.files.tabular.formula_escaping import escape_formulas
from stepwell.course.files.tabular.values import join_concepts
from stepwell.course.items import Item, Parameters, Step
from stepwell.course.log import Log, Outcome
from stepwell.errors import InputError

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_CALENDAR = (631_152_000, 2.5e11)
"""Seconds from 1990 to the year 9892. Times outside this span are in their source's own units."""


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


def write_log(log: Log, path: Path, content: Content | None = None) -> None:
    """Write a row a response. A column that would say nothing is left out."""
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
    write_table(pl.DataFrame(columns), path)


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


def _time_column(seconds: Floats) -> pl.Series:
    if _CALENDAR[0] <= np.nanmin(seconds) and np.nanmax(seconds) < _CALENDAR[1]:
        moments = pl.Series(np.rint(seconds * 1e6), nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us"))
        return moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
    return pl.Series(seconds, nan_to_null=True)


def _has_identical_responses(log: Log) -> bool:
    frame = pl.DataFrame({"learner": log.learner, "item": log.item, "time": log.time.round(6), "score": log.score})
    return bool(frame.filter(pl.col("time").is_not_nan()).is_duplicated().any())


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
