"""The text of a class list that comes as a file."""

from pathlib import Path

from stepwell.course.files.class_lists.columns import HEADINGS
from stepwell.course.files.tabular.decoding import decode_text
from stepwell.course.files.tabular.workbooks import XLS, ZIP, read_workbook


def class_list_text(name: str, data: bytes, notes: list[str]) -> str:
    """Return a text file's text, or a workbook's likeliest sheet as it would be pasted. `name` is only for messages."""
    if not data.startswith((ZIP, XLS)):
        return decode_text(data, Path(name), notes)
    return read_workbook(Path(name), data, HEADINGS, notes).cells.write_csv(separator="\t", include_header=False)
