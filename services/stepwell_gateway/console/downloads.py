"""Sends a table as a file."""

import asyncio
import codecs
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeAlias
from urllib.parse import quote

import polars as pl
from fastapi import Response

from stepwell.course.files.writer import write_table

TableFormat: TypeAlias = Literal["csv", "xlsx"]

_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


async def table_download(table: pl.DataFrame, suffix: TableFormat, *name: str) -> Response:
    """Return the table as an attachment, which is named by these words."""
    stem = re.sub(r"\W+", "-", " ".join(word[:60] for word in name)).strip("-")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(stem)}.{suffix}"}
    return Response(await asyncio.to_thread(_encode, table, suffix), headers=headers, media_type=_MEDIA_TYPES[suffix])


def _encode(table: pl.DataFrame, suffix: TableFormat) -> bytes:
    with TemporaryDirectory() as folder:
        write_table(table, path := Path(folder, f"table.{suffix}"))
        # Without the mark, Excel misreads the accents of names.
        return (codecs.BOM_UTF8 if suffix == "csv" else b"") + path.read_bytes()
