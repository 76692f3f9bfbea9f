"""The reader of a table in any format. The content decides the format, since a file's suffix is often wrong."""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from stepwell.course.files.limits import check_cells, decode_json
from stepwell.course.files.tabular.decoding import (
    check_surrogates,
    decode_text,
    explain_os_errors,
    is_plain_utf8,
    strip_fence,
)
from stepwell.course.files.tabular.delimited import read_delimited
from stepwell.course.files.tabular.header import apply_header
from stepwell.course.files.tabular.markup_tables import is_markup
from stepwell.course.files.tabular.table import TextTable
from stepwell.course.files.tabular.trial import Unreadable, try_reading
from stepwell.course.files.tabular.workbooks import XLS, ZIP, read_markup, read_workbook
from stepwell.errors import InputError

_PARQUET = b"PAR1"
_WORKBOOK = (ZIP, XLS)
_JSON_AS_TEXT = json.JSONDecoder(parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=str)


@dataclass(frozen=True)
class FileContent:
    """A file's content: its path, or its bytes if it came by a pipe or had to be converted to UTF-8."""

    path: Path
    content: Path | bytes

    @classmethod
    def of(cls, path: Path, notes: list[str]) -> "FileContent":
        with explain_os_errors(path):
            # A pipe can be read only once.
            source = cls(path, path if path.is_file() else path.read_bytes())
            if source.head(2) == b"\x1f\x8b":
                raise InputError(f"{path} is compressed. Unpack it first.")
            if not source.is_text or (isinstance(source.content, Path) and is_plain_utf8(path)):
                return source
            text = decode_text(path.read_bytes() if isinstance(source.content, Path) else source.content, path, notes)
        # Line ends become \n, but a quoted cell keeps what it holds.
        return cls(path, re.sub(r'("[^"]*")|\r+\n?', lambda match: match[1] or "\n", text).encode())

    @property
    def is_text(self) -> bool:
        return not self.head(4).startswith((_PARQUET, *_WORKBOOK))

    def head(self, size: int | None) -> bytes:
        """Return the first `size` bytes, or all for None, less any byte-order mark."""
        if isinstance(self.content, bytes):
            return self.content[:size].removeprefix(codecs.BOM_UTF8)
        with explain_os_errors(self.path), self.content.open("rb") as file:
            return file.read(size).removeprefix(codecs.BOM_UTF8)

    def read_table(self, known: Collection[str], notes: list[str]) -> TextTable:
        path, start = self.path, self.head(1024)
        with explain_os_errors(path):
            if start.startswith(_PARQUET):
                return _read_parquet(path, self.content, notes)
            if start.startswith(_WORKBOOK):
                return apply_header(read_workbook(path, self.head(None), known, notes), known)
            if is_markup(start):
                return apply_header(read_markup(path, self.head(None), known, notes), known)
            if path.suffix.lower() in (".jsonl", ".ndjson") or re.match(rb'(```\w*)?\s*(\[\s*)?\{\s*"', start):
                return _read_json(path, strip_fence(self.head(None).decode()).rstrip(), notes)
            return apply_header(read_delimited(path, self.content, known, notes), known)


def read_table(path: Path, known: Collection[str], notes: list[str]) -> TextTable:
    """Read a table. `known` has the `heading_key` of each expected heading, to help find the header and the sheet."""
    return FileContent.of(path, notes).read_table(known, notes)


def _read_parquet(path: Path, source: Path | bytes, notes: list[str]) -> TextTable:
    try:
        try_reading(path, source, "Split it, or save it as CSV.")
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        schema = scan.collect_schema().items()
        columns = [as_text(pl.nth(n), dtype).alias(name) for n, (name, dtype) in enumerate(schema)]
        cells = scan.select(columns).collect(engine="streaming")
        return TextTable(path, cells, np.arange(1, cells.height + 1, dtype=np.int32), notes)
    except (Unreadable, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path} is not a readable Parquet file. Export it again. ({error})") from error


def as_text(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Return a typed column as the text that a file would have."""
    if dtype.is_nested():
        # The JSON of a struct with one field, less its wrapping.
        text = pl.struct(column.alias("v")).struct.json_encode().str.slice(5).str.strip_suffix("}")
        return pl.when(column.is_not_null()).then(text)
    if dtype.is_float():
        # pandas turns whole-number ids into floats as soon as one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype.is_decimal():
        # A database's NUMERIC pads whole-number ids with its scale.
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    if dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True).cast(pl.String)
    return column.cast(pl.String).replace("", None)


def _read_json(path: Path, text: str, notes: list[str]) -> TextTable:
    """Read an array of objects, or an object on each line."""
    if not text:
        raise InputError(f"{path}: the file is empty. Export it again.")
    check_surrogates(path, text)
    if text.lstrip().startswith("["):
        return _from_objects(path, enumerate(_parse_json(path, text, 1), start=1), len(text), notes)
    lines = enumerate(text.split("\n"), start=1)
    objects = ((row, _parse_json(path, line, row)) for row, line in lines if line.strip())
    return _from_objects(path, objects, len(text), notes)


def _parse_json(path: Path, text: str, row: int) -> Any:
    try:
        return decode_json(_JSON_AS_TEXT, text, f"{path}, row {row}")
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, row {row + error.lineno - 1}: this is not JSON ({error.msg}). Write one object on each line."
        ) from None


def _from_objects(path: Path, objects: Iterator[tuple[int, Any]], size: int, notes: list[str]) -> TextTable:
    """Tabulate numbered objects. They are taken in batches, since they need far more memory than their cells."""

    def text(value: object) -> str | None:
        return value or None if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    parts, rows, seen = [], list[int](), set[str]()
    while batch := dict(islice(objects, 20_000)):
        if row := next((row for row, entry in batch.items() if not isinstance(entry, dict)), None):
            raise InputError(f'{path}, row {row}: this is not an object. Write it as {{"name": value, ...}}.')
        names = dict.fromkeys((name for entry in batch.values() for name in entry), pl.String)
        seen.update(names)
        check_cells(path, len(rows) + len(batch), len(seen), size)
        cells = {name: [text(entry.get(name)) for entry in batch.values()] for name in names}
        parts.append(pl.DataFrame(cells, names) if cells else pl.DataFrame(height=len(batch)))
        rows += batch
    if not any(part.width for part in parts):
        raise InputError(f"{path}: the file has no values. Export it again.")
    return TextTable(path, pl.concat(parts, how="diagonal", rechunk=True), np.array(rows, dtype=np.int32), notes)
