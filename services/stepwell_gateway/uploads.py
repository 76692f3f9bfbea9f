"""Reads a course's files, or one other, from a multipart form."""

import asyncio
import os
import re
import shutil
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from fastapi import Request
from starlette.datastructures import FormData, UploadFile

from stepwell.client.convert.messages import content_from, log_from
from stepwell.client.course_import.importer import ImportResult, import_course
from stepwell.course.files import Course
from stepwell.course.files.banks.flaws import Flaw
from stepwell.course.files.banks.published.bundles import ARCHIVES
from stepwell.course.updates.response_matching import Repeats
from stepwell.course.wording import did_you_mean, quote_text
from stepwell.errors import InputError
from stepwell.v1.course_pb2 import Content
from stepwell_gateway import upload_reader as reader
from stepwell_gateway.backend import Backend
from stepwell_gateway.errors import HttpError

FILES = ("log", "bank", "prerequisites")
_FIELDS = ("bank_course", "column", "model", "regrade", "repeats", "sample")
_MAX_FIELDS, _FIELD_BYTES = 1_000, 4_096
_SUFFIX = re.compile(r"(\.tar)?\.[a-z]{1,8}\Z")
# Each thread's stack and arena would count against the reader's memory.
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_OUT_OF_MEMORY = re.compile(rb"MemoryError|memory allocation|bad_alloc|allocate memory|out of memory", re.IGNORECASE)
# The system sends these at the limit on CPU time, or when it runs out of memory.
_STOPPED_AT_LIMIT = () if sys.platform == "win32" else (-signal.SIGXCPU, -signal.SIGKILL)


@dataclass(frozen=True)
class Upload:
    """A course read from a form. `columns` has the log's column for each role, and `fields` the route's own.

    `import_into(name, dry_run=...)` imports it with the options that the form chose.
    """

    course: Course
    columns: dict[str, str]
    headings: tuple[str, ...]
    fields: dict[str, str]
    import_into: Callable[..., Awaitable[ImportResult]]


class UnreadableUpload(HttpError):
    """The files arrived, and could not be read as a course. `headings` are the log's, if they were asked for."""

    def __init__(self, detail: str, headings: tuple[str, ...]) -> None:
        super().__init__(400, detail)
        self.headings = headings


@asynccontextmanager
async def read_upload(
    request: Request, backend: Backend, own_fields: Collection[str] = (), *, headings: bool = False
) -> AsyncIterator[Upload]:
    """Yield the form's course. Its fields are the flags of `stepwell import`. Only a few uploads are held at a time."""
    backend.require("EditCourse")
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HttpError(415, "Send the files as multipart/form-data, as with: curl -F log=@answers.csv")
    if backend.uploads_held.locked():
        raise HttpError(429, "The gateway is busy with other uploads. Send this one again.")
    async with backend.uploads_held:
        async with request.form(max_files=len(FILES), max_fields=_MAX_FIELDS, max_part_size=_FIELD_BYTES) as form:
            files = _files(form, own_fields)
            is_sample, model = _is_sample(form, files), str(form.get("model", ""))
            repeats = Repeats.parse(str(form.get("repeats", "")))
            to_read = reader.ReadRequest(files=_safe_names(files), columns=_roles(form), model=model, headings=headings)
            to_read.bank_course = _bank_course(form, to_read.files.get("bank", ""))
            async with backend.uploads_read:
                course, found = await _read_in_subprocess(to_read, files)
        regrade = tuple(str(item) for item in form.getlist("regrade") if item)
        fields = {name: str(form[name]) for name in own_fields if name in form}
        names = tuple(_display_name(files[role].filename or role) for role in FILES if role in files)
        importer = partial(import_course, backend.client, given=course, files=names, is_sample=is_sample)
        import_into = partial(importer, model=model, regrade=regrade, repeats=repeats)
        yield Upload(course, found.columns, found.headings, fields, import_into)


async def read_one_file(request: Request, limit: int) -> tuple[str, bytes]:
    """Return the name and the content of a form's field `file`. Raise InputError if there is none, or it is too big."""
    async with request.form(max_files=1, max_fields=_MAX_FIELDS, max_part_size=_FIELD_BYTES) as form:
        if not (isinstance(file := form.get("file"), UploadFile) and file.filename):
            raise InputError("Choose a file first.")
        name, data = _display_name(file.filename) or "The file", await file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name} is larger than {limit >> 20} MiB. Split it, or remove columns that are not needed.")
    return name, data


def _files(form: FormData, own_fields: Collection[str]) -> dict[str, UploadFile]:
    files, known = {}, (*FILES, *_FIELDS, *own_fields)
    for name, value in form.multi_items():
        if name not in known:
            hint = did_you_mean(name, known)
            raise HttpError(400, f"The form has no field {quote_text(name)}.{hint} It takes: {', '.join(known)}.")
        if isinstance(value, str):
            if name in FILES and value:
                raise HttpError(400, f"{name} must be a file. With curl, put @ before its name: -F {name}=@FILE")
        elif name not in FILES:
            raise HttpError(400, f"{name} must be text, and not a file.")
        elif name in files:
            raise HttpError(400, f"The form has two files for {name}. Send one at a time.")
        # A browser sends a nameless, empty file where none was chosen.
        elif value.filename or value.size:
            files[name] = value
    return files


def boolean_field(form: Mapping[str, object], name: str) -> bool:
    """Return a field that must be true or false, or False if it is left out."""
    if (value := form.get(name, "false")) not in ("true", "false"):
        raise HttpError(400, f"{name} must be true or false.")
    return value == "true"


def _is_sample(form: FormData, files: Collection[str]) -> bool:
    if (is_sample := boolean_field(form, "sample")) == bool(files):
        raise HttpError(400, "Send either a course's files (log, bank, prerequisites) or sample=true.")
    return is_sample


def _bank_course(form: FormData, bank: str) -> str:
    """Return the words of the course to take from a library. No other character is kept, as it joins a path."""
    words = " ".join(re.findall(r"\w+", str(form.get("bank_course", ""))))[:55]
    if words and not bank.endswith(ARCHIVES):
        raise HttpError(400, "Only an archive of OATutor's library has courses to pick. Leave that field empty.")
    return words


def _roles(form: FormData) -> dict[str, str]:
    roles: dict[str, str] = {}
    for given in map(str, filter(None, form.getlist("column"))):
        role, equals, name = given.partition("=")
        if not equals:
            raise HttpError(400, f"The column {quote_text(given)} lacks '='. Write ROLE=NAME, such as learner=user_id.")
        if roles.setdefault(role.strip().lower(), name) != name:
            raise HttpError(400, f"Two columns are named for the role {quote_text(role)}. Keep one.")
    return roles


def _safe_names(files: dict[str, UploadFile]) -> dict[str, str]:
    """Return each file's name on disk. Of the sender's name only the suffix is kept, as it tells the format."""
    suffixes = {role: _SUFFIX.search((file.filename or "").lower()) for role, file in files.items()}
    return {role: f"uploaded-{role}{suffix[0] if suffix else ''}" for role, suffix in suffixes.items()}


async def _read_in_subprocess(
    to_read: reader.ReadRequest, files: dict[str, UploadFile]
) -> tuple[Course, reader.ReadResult]:
    with TemporaryDirectory(prefix="stepwell-upload-") as place:
        folder = Path(place)
        await asyncio.to_thread(_write_inputs, folder, to_read, files)
        await _run_reader(folder)
        names = {to_read.files[role]: _display_name(file.filename or role) for role, file in files.items()}
        return await asyncio.to_thread(_read_outputs, folder, names)


def _display_name(filename: str) -> str:
    return "".join(filter(str.isprintable, re.split(r"[/\\]", filename)[-1]))[-200:]


def _write_inputs(folder: Path, to_read: reader.ReadRequest, files: dict[str, UploadFile]) -> None:
    (folder / reader.REQUEST_FILE).write_bytes(to_read.model_dump_json().encode())
    for role, file in files.items():
        with (folder / to_read.files[role]).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)


async def _run_reader(folder: Path) -> None:
    """Run the subprocess. Raise 413 if it meets a limit; any other crash is a fault of Stepwell's."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("STEPWELL_")}
    quiet, errors = asyncio.subprocess.DEVNULL, folder / "errors.txt"
    with errors.open("wb") as written:
        # -P: nothing in the folder can be imported.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", reader.__name__),
            cwd=folder,
            env=environment | _ONE_THREAD,
            stdin=quiet,
            stdout=quiet,
            stderr=written,
        )
    try:
        await asyncio.wait_for(process.wait(), reader.MAX_SECONDS)
    except TimeoutError:
        raise HttpError(413, reader.OVER_LIMITS) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        said = errors.read_bytes()
        if process.returncode in _STOPPED_AT_LIMIT or _OUT_OF_MEMORY.search(said):
            raise HttpError(413, reader.OVER_LIMITS)
        raise RuntimeError(f"The reader of an upload ended with {process.returncode}: {said[-2_000:]!r}")


def _read_outputs(folder: Path, names: dict[str, str]) -> tuple[Course, reader.ReadResult]:
    """Return what the subprocess read. `names` maps the names on disk to the sender's, for messages."""

    def renamed(text: str) -> str:
        return re.sub("|".join(map(re.escape, names)), lambda name: names[name[0]], text) if names else text

    result = reader.ReadResult.model_validate_json((folder / reader.RESULT_FILE).read_bytes())
    if result.is_too_large:
        raise HttpError(413, renamed(result.error))
    if result.error:
        raise UnreadableUpload(renamed(result.error), result.headings)
    content = content_from(Content.FromString((folder / reader.BANK_FILE).read_bytes()))
    images = {file.name: file.read_bytes() for file in (folder / reader.IMAGE_FOLDER).iterdir()}
    log = log_from(pl.read_ipc((folder / reader.LOG_FILE).read_bytes()))
    flaws = tuple(Flaw(*flaw) for flaw in result.flaws)
    notes = tuple(map(renamed, result.notes))
    course = Course(replace(content, images=images), log, notes, result.numbered, flaws=flaws, tabled=result.tabled)
    return course, result
