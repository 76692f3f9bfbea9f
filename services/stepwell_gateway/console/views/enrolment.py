"""The page that adds learners to a class, from a pasted list, a file or the course's log."""

import asyncio
import hashlib
import re

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.course.files.class_lists.files import class_list_text
from stepwell.course.files.class_lists.reader import ListedLearner, read_class_list
from stepwell.errors import InputError
from stepwell.limits import BATCH
from stepwell.v1.classes_pb2 import AddMembersRequest, Member
from stepwell.v1.psychometrics_pb2 import ListLearnersRequest
from stepwell_gateway.console.class_context import ClassContext, InClass
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import redirect
from stepwell_gateway.request_reading import BULK_BODY_BYTES, read_form
from stepwell_gateway.uploads import read_one_file

_FILE_BYTES = BULK_BODY_BYTES // 4
"""Its text comes back in a form, where a byte may take three."""

router = APIRouter()


@router.get("/courses/{course:id}/class/add")
async def form(cls: InClass) -> Response:
    return await _page(cls)


@router.post("/courses/{course:id}/class/add")
async def add(cls: InClass) -> Response:
    """Add the log's learners, or those of a list. A list is first shown as it was read, and added when sent again."""
    fields = await read_form(cls.ctx.request, BULK_BODY_BYTES)
    text, request = fields.get("list", ""), AddMembersRequest(**cls.request_fields(fields))
    try:
        if fields.get("do") == "log":
            request.from_log, request.only_newcomers = True, "newcomers" in fields
        elif fields.get("do") == "add" and fields.get("checked") == _digest(text):
            listed = await _read(text, [])
            request.members.extend(Member(learner=one.id, name=one.name, groups=one.groups) for one in listed)
        else:
            return await _preview(cls, text, [])
        reply = await cls.ctx.client.add_members(request)
    except (InputError, CallError) as error:
        return await _page(cls, text, form_error_message(error))
    return redirect(cls.url("class", added=reply.added, changed=reply.changed))


@router.post("/courses/{course:id}/class/file")
async def upload(cls: InClass) -> Response:
    """Show a file's list as if it had been pasted."""
    cls.ctx.backend.require("AddMembers")
    text, notes = "", list[str]()
    try:
        name, data = await read_one_file(cls.ctx.request, _FILE_BYTES)
        async with cls.ctx.backend.uploads_read:
            text = await asyncio.to_thread(class_list_text, name, data, notes)
        return await _preview(cls, text, notes)
    except InputError as error:
        return await _page(cls, text, str(error))


async def _preview(cls: ClassContext, text: str, notes: list[str]) -> Response:
    return await _page(cls, text, listed=await _read(text, notes), notes=notes, digest=_digest(text))


async def _read(text: str, notes: list[str]) -> list[ListedLearner]:
    listed = await asyncio.to_thread(read_class_list, text, notes)
    if len(listed) > BATCH:
        raise InputError(f"The list has {len(listed):,} learners. Add at most {BATCH:,} at a time.")
    return listed


def _digest(text: str) -> str:
    """Return a hash that tells whether a list is the one that was shown. A browser changes its line ends."""
    return hashlib.sha256(re.sub(r"[\r\n]+", "\n", text).strip().encode()).hexdigest()


async def _page(cls: ClassContext, text: str = "", error: str = "", **preview: object) -> Response:
    cls.ctx.backend.require("AddMembers")
    log = await cls.ctx.client.list_learners(ListLearnersRequest(course=cls.term.course, page_size=1))
    shown = {"text": text, "error": error, "has_log": bool(log.learners), "listed": (), **preview}
    return await cls.page("classes/add.html", 400 if error else 200, **shown)
