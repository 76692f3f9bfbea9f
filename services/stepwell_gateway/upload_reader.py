"""The subprocess that reads an upload, under memory and time limits, since a small file can unpack to any size.

It runs in the upload's folder. Its request and its result are files there, in formats that cannot hold code.
"""

import gc
import sys
from pathlib import Path

from pydantic import BaseModel

from stepwell.errors import InputError

MEMORY_BYTES = 2**30
MAX_SECONDS = 120
MAX_RESPONSES = 1_000_000
BANK_BYTES = 16 * 2**20
IMAGE_BYTES = 64 * 2**20
LOG_BYTES = 256 * 2**20
REQUEST_FILE, RESULT_FILE, BANK_FILE, LOG_FILE = "request.json", "result.json", "bank.pb", "log.arrow"
IMAGE_FOLDER = "images"
_RESULT_BYTES = 16 * 2**20
_MAX_HEADINGS = 200
_ADVICE = "Import it in parts, or with `stepwell import`."
OVER_LIMITS = (
    f"Reading the upload takes more than the limit of {MEMORY_BYTES >> 20:,} MiB of memory and {MAX_SECONDS} seconds. "
    f"{_ADVICE}"
)


class ReadRequest(BaseModel):
    """What to read: with no `files`, the sample course. `headings` asks for the log's headings, even on an error."""

    files: dict[str, str]
    columns: dict[str, str]
    model: str
    headings: bool
    bank_course: str = ""


class ReadResult(BaseModel):
    """What was read, less the bank, pictures and log, which have their own files. `error` is empty on success."""

    error: str = ""
    is_too_large: bool = False
    notes: tuple[str, ...] = ()
    columns: dict[str, str] = {}
    headings: tuple[str, ...] = ()
    numbered: bool = False
    flaws: tuple[tuple[str, ...], ...] = ()
    tabled: frozenset[str] = frozenset()


def _read(request: ReadRequest) -> ReadResult:
    # Not imported above, as each reserves memory by the limits and the settings that it finds.
    import polars as pl

    from stepwell.client.convert.messages import content_message
    from stepwell.course.files import Course, read_course_and_columns
    from stepwell.course.images import image_name

    if request.model:
        from stepwell.measurement.calibration import check_model

        check_model(request.model)
    if files := request.files:
        course, columns = read_course_and_columns(
            files.get("log"),
            columns=request.columns,
            bank=f"{files['bank']}#{request.bank_course}" if request.bank_course else files.get("bank"),
            prerequisites=files.get("prerequisites"),
            full_marks={} if request.model == "graded" else None,
        )
    else:
        from stepwell.sample import sample_content, sample_log

        course, columns = Course(sample_content(), sample_log(), ()), {}
    log, bank = course.log, content_message(course.content).SerializeToString()
    if len(log) > MAX_RESPONSES:
        return _too_large(f"The log has {len(log):,} responses, and an upload may have {MAX_RESPONSES:,}.")
    if len(bank) > BANK_BYTES:
        return _too_large(f"The items are over the limit of {BANK_BYTES >> 20} MiB.")
    if sum(map(len, course.content.images.values())) > IMAGE_BYTES:
        return _too_large(f"The pictures are over the limit of {IMAGE_BYTES >> 20} MiB.")
    table = pl.DataFrame(
        {
            "id": pl.repeat(None, len(log), dtype=pl.String, eager=True),
            **({} if log.details is None else log.details.to_dict()),
            "learner": pl.Series(log.learner_ids, dtype=pl.String).gather(log.learner),
            "item": pl.Series(log.item_ids, dtype=pl.String).gather(log.item),
            **{name: getattr(log, name) for name in ("score", "time", "outcome", "assisted")},
        }
    )
    if table.estimated_size() > LOG_BYTES:
        return _too_large(f"The responses are over the limit of {LOG_BYTES >> 20} MiB.")
    Path(BANK_FILE).write_bytes(bank)
    table.write_ipc(LOG_FILE)
    Path(IMAGE_FOLDER).mkdir()
    for image in course.content.images.values():
        Path(IMAGE_FOLDER, image_name(image)).write_bytes(image)
    return ReadResult(
        notes=course.notes, columns=columns, numbered=course.numbered, flaws=course.flaws, tabled=course.tabled
    )


def _headings(log: Path) -> tuple[str, ...]:
    from stepwell.course.files.logs.column_roles import HEADINGS
    from stepwell.course.files.tabular.formats import read_table

    try:
        return tuple(name for name in read_table(log, HEADINGS, []).columns[:_MAX_HEADINGS] if len(name) <= 200)
    except InputError:
        return ()


def _too_large(reason: str) -> ReadResult:
    return ReadResult(error=f"{reason} {_ADVICE}", is_too_large=True)


def _limit_this_process() -> None:
    if sys.platform == "win32":
        return
    import resource

    for kind, most in (
        (resource.RLIMIT_DATA, MEMORY_BYTES),
        (resource.RLIMIT_CPU, MAX_SECONDS),
        (resource.RLIMIT_CORE, 0),
    ):
        if not 0 <= resource.getrlimit(kind)[0] <= most:
            resource.setrlimit(kind, (most, most))


def _main() -> None:
    _limit_this_process()
    # Loading libraries makes objects fast, and the collector's usual pace costs up to a tenth of the start.
    gc.set_threshold(50_000, 10, 10)
    from stepwell.course.files.limits import OverLimit

    request = ReadRequest.model_validate_json(Path(REQUEST_FILE).read_bytes())
    try:
        result = _read(request)
    except InputError as error:
        message = str(error)[:4_000].encode(errors="replace").decode()
        result = ReadResult(error=message, is_too_large=isinstance(error, OverLimit))
    if request.headings and "log" in request.files and not result.is_too_large:
        result.headings = _headings(Path(request.files["log"]))
    if len(result.model_dump_json().encode()) > _RESULT_BYTES:
        result = _too_large(f"The notes on the upload are over the limit of {_RESULT_BYTES >> 20} MiB.")
    Path(RESULT_FILE).write_bytes(result.model_dump_json().encode())


if __name__ == "__main__":
    _main()
