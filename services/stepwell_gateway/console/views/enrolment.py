"""The page that adds learners to a class, from a pasted list or from the course's log."""

import asyncio
import hashlib

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.course.files.class_lists.reader import read_class_list
from stepwell.errors import InputError
from stepwell.limits import BATCH
from stepwell.v1.classes_pb2 import AddMembersRequest, Member
from stepwell.v1.psychometrics_pb2 import ListLearnersRequest
from stepwell_gateway.console.class_context import ClassContext, InClass
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import redirect
from stepwell_gateway.request_reading import BULK_BODY_BYTES, read_form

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
        else:
            notes: list[str] = []
            listed = await asyncio.to_thread(read_class_list, text, notes)
            if len(listed) > BATCH:
                raise InputError(f"The list has {len(listed):,} learners. Add at most {BATCH:,} at a time.")
            digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()
            if fields.get("do") != "add" or fields.get("checked") != digest:
                return await _page(cls, text, listed=listed, notes=notes, digest=digest)
            request.members.extend(Member(learner=one.id, name=one.name, groups=one.groups) for one in listed)
        reply = await cls.ctx.client.add_members(request)
    except (InputError, CallError) as error:
        return await _page(cls, text, form_error_message(error))
    return redirect(cls.url("class", added=reply.added, changed=reply.changed))


async def _page(cls: ClassContext, text: str = "", error: str = "", **preview: object) -> Response:
    cls.ctx.backend.require("AddMembers")
    log = await cls.ctx.client.list_learners(ListLearnersRequest(course=cls.term.course, page_size=1))
    shown = {"text": text, "error": error, "has_log": bool(log.learners), "listed": (), **preview}
    return await cls.page("classes/add.html", 400 if error else 200, **shown)
