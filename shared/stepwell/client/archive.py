"""A whole course as one file: saving it from one Stepwell, and loading it into another.

The file is a zip of `manifest.json` and a part for each service, which only that service reads and writes.
"""

import asyncio
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from grpc import StatusCode
from pydantic import BaseModel, ValidationError

from stepwell.client.addresses import SERVICES
from stepwell.client.calls import CallError
from stepwell.client.client import Client
from stepwell.course.atomic_write import atomic_write
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.v1 import archive_pb2 as archive
from stepwell.v1.psychometrics_pb2 import GetCourseRequest

FORMAT = 1
"""Adding a table, a column or a key of the manifest keeps the format."""

_MANIFEST = "manifest.json"
_OWNER = "psychometrics-inference"
# A service is saved after those whose events it applies, so it has all that they had told it.
_UPSTREAM = ("learner-simulator", "cat-selector", "path-recommender", "tutor")
_SAVING_ORDER = (*_UPSTREAM, _OWNER, "evaluator", "classroom")
_MAX_ATTEMPTS = 3
_CHUNK_BYTES = 2**20
_MANIFEST_BYTES = 2**16
# Real courses shrink about tenfold.
_MAX_EXPANSION, _ANY_SIZE_BYTES = 100, 32 * 2**20


class _Versioned(BaseModel):
    format: int


class ArchiveManifest(_Versioned):
    """The archive's `manifest.json`. `id` is unique to it, and `release` is that of the command which saved it."""

    id: str
    course: str
    saved: datetime
    release: str


@dataclass(frozen=True)
class SavedArchive:
    """The result of a save. `dead_letters` counts the course's dead letters, which no archive holds."""

    manifest: ArchiveManifest
    dead_letters: int


@dataclass(frozen=True)
class LoadedArchive:
    """The result of a load. `erased` counts the learners who were left out, as they have been erased here."""

    manifest: ArchiveManifest
    course: str
    erased: int


async def save_course(client: Client, course: str, path: Path) -> SavedArchive:
    """Write the course's archive, whole or not at all. It has all that was acknowledged before this began."""
    compression = ZIP_DEFLATED
    with atomic_write(path) as draft:
        # It holds answer keys and learners' data.
        draft.touch(mode=0o600)
        for _ in range(_MAX_ATTEMPTS):
            before = await _catch_up(client, _OWNER, course)
            await client.get_course(GetCourseRequest(course=course))
            await _check_loaded(client, course, before.archive)
            with ZipFile(draft, "w", compression) as file:
                saved = await _write_archive(client, course, file)
                if _expands_too_much(file):
                    compression = ZIP_STORED
                    continue
            # A learner who was erased meanwhile may be in the parts that were saved first.
            if (await _catch_up(client, _OWNER, course)).last_erasure == before.last_erasure:
                return saved
        raise CallError(StatusCode.FAILED_PRECONDITION, f"Learners of {course!r} are being erased. Try again later.")


async def _check_loaded(client: Client, course: str, archive_id: str) -> None:
    """Let the services catch up with each other, and refuse a course whose own load has yet to be finished."""
    for service in _SAVING_ORDER:
        if (await _catch_up(client, service, course)).archive != archive_id:
            problem = f"{course!r} is only partly loaded. Load its archive again, to finish it."
            raise CallError(StatusCode.FAILED_PRECONDITION, problem)


async def _write_archive(client: Client, course: str, file: ZipFile) -> SavedArchive:
    manifest = ArchiveManifest(
        format=FORMAT, id=uuid.uuid4().hex, course=course, saved=datetime.now(UTC), release=version("stepwell")
    )
    file.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    dead_letters = 0
    for service in _SAVING_ORDER:
        await _catch_up(client, service, course)
        with file.open(_part_name(service), "w", force_zip64=True) as part:
            request = archive.SaveCourseRequest(service=service, course=course)
            async for chunk in client.archive(service).save_course(request):
                part.write(chunk.data)
        # The events of what was just saved must reach the topics before the next service catches up with those.
        dead_letters += (await _catch_up(client, service, course)).dead_letters
    return SavedArchive(manifest, dead_letters)


async def load_course(client: Client, path: Path, course: str | None = None) -> LoadedArchive:
    """Load an archive, by default under its course's own name. Run again, it finishes a load that was cut short."""
    with _open_archive(path) as (file, manifest):
        name = manifest.course if course is None else course
        check_id("course", name)
        await _check_name_is_free(client, name, manifest)
        others = [service for service in SERVICES if service != _OWNER]

        async def send(service: str, first: archive.LoadCourseRequest) -> archive.LoadCourseResponse:
            first.service, first.course, first.archive_id = service, name, manifest.id
            return await client.archive(service).load_course(partial(_load_requests, first, file))

        # The owner's part is stored whole or not at all, so after these checks a bad archive can leave nothing.
        for service in others:
            await send(service, archive.LoadCourseRequest(dry_run=True))
        reply = await send(_OWNER, archive.LoadCourseRequest())
        rest = (send(service, archive.LoadCourseRequest(first=reply)) for service in others)
        erased = {one.learner for one in reply.erased}
        for outcome in await asyncio.gather(*rest, return_exceptions=True):
            if isinstance(outcome, CallError):
                unfinished = f"{name!r} is only partly loaded. Load the archive again, to finish it."
                raise CallError(outcome.code, f"{outcome} {unfinished}")
            if isinstance(outcome, BaseException):
                raise outcome
            erased |= {one.learner for one in outcome.erased}
        return LoadedArchive(manifest, name, len(erased))


async def _check_name_is_free(client: Client, course: str, manifest: ArchiveManifest) -> None:
    """Raise ALREADY_EXISTS if the course exists, unless it is an unfinished load of this archive.

    This also waits for every service to apply an earlier course's deletion, which would remove the loaded rows.
    """
    loaded = {service: (await _catch_up(client, service, course)).archive for service in SERVICES}
    if loaded[_OWNER] == manifest.id and set(loaded.values()) != {manifest.id}:
        return
    try:
        await client.get_course(GetCourseRequest(course=course))
    except CallError as error:
        if error.code is StatusCode.NOT_FOUND:
            return
        raise
    problem = f"There is already a course named {course!r}. Load the archive under another name, or delete that course."
    raise CallError(StatusCode.ALREADY_EXISTS, problem)


async def _catch_up(client: Client, service: str, course: str) -> archive.CatchUpResponse:
    return await client.archive(service).catch_up(archive.CatchUpRequest(service=service, course=course))


def _part_name(service: str) -> str:
    return f"{service}.jsonl"


def _load_requests(first: archive.LoadCourseRequest, file: ZipFile) -> Iterator[archive.LoadCourseRequest]:
    yield first
    with file.open(_part_name(first.service)) as part:
        while data := part.read(_CHUNK_BYTES):
            yield archive.LoadCourseRequest(data=data)


def _expands_too_much(file: ZipFile) -> bool:
    """Return whether the file looks like a zip bomb."""
    entries = file.infolist()
    packed = sum(entry.compress_size for entry in entries)
    return sum(entry.file_size for entry in entries) > _ANY_SIZE_BYTES + _MAX_EXPANSION * packed


@contextmanager
def _open_archive(path: Path) -> Iterator[tuple[ZipFile, ArchiveManifest]]:
    """Yield the archive and its manifest. Raise InputError unless every entry is whole."""
    with _translate_read_errors(path):
        file = ZipFile(path)
    with file:
        with _translate_read_errors(path):
            manifest = _validate_archive(file, path)
        yield file, manifest


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValidationError, ValueError):
        raise InputError(f"{path} is damaged, or is not an archive. Make one with: stepwell archive save") from None


def _validate_archive(file: ZipFile, path: Path) -> ArchiveManifest:
    entries = file.infolist()
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise BadZipFile
    if sum(entry.compress_size for entry in entries) > path.stat().st_size:
        raise BadZipFile
    with file.open(_MANIFEST) as entry:
        text = entry.read(_MANIFEST_BYTES)
    if (found := _Versioned.model_validate_json(text).format) > FORMAT:
        raise InputError(f"{path} has format {found}, and this release reads up to {FORMAT}. Upgrade Stepwell.")
    if _expands_too_much(file):
        raise InputError(f"{path} expands far more than any archive that Stepwell saves. Save the course again.")
    if sorted(file.namelist()) != sorted([_MANIFEST, *map(_part_name, SERVICES)]) or file.testzip():
        raise BadZipFile
    return ArchiveManifest.model_validate_json(text)
