"""The gradebook, as a page and as a file."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response

from stepwell.client.class_tables import cell_states, fetch_gradebook, gradebook_table
from stepwell.v1.classes_pb2 import GetGradebookRequest, WorkState
from stepwell_gateway.console.class_context import InClass
from stepwell_gateway.console.downloads import TableFormat, table_download
from stepwell_gateway.console.paging import PAGE_SIZE

_STATES = {"missing": WorkState.WORK_STATE_MISSING, "late": WorkState.WORK_STATE_LATE}

router = APIRouter()


async def _request(
    cls: InClass,
    q: str = "",
    group: str = "",
    state: Literal["", "missing", "late", "left"] = "",
    assignment: str = "",
    sort: str = "name",
    down: bool = False,
) -> GetGradebookRequest:
    request = GetGradebookRequest(search=q, group=group, sort=sort, descending=down, left=state == "left", **cls.where)
    if state in _STATES:
        request.state = _STATES[state]
        if assignment:
            request.assignment_id = assignment
    return request


Asked = Annotated[GetGradebookRequest, Depends(_request)]


@router.get("/courses/{course:id}/gradebook")
async def gradebook(cls: InClass, request: Asked, state: str = "", after: str = "") -> Response:
    request.page_size, request.page_token = PAGE_SIZE, after
    filters = {"q": request.search, "group": request.group, "state": state, "assignment": request.assignment_id}
    order = {"sort": request.sort or "name", "down": "true" if request.descending else None}
    book = await cls.ctx.client.get_gradebook(request)
    shown = {"filters": filters, "order": order, "after": after, "cell_states": cell_states}
    return await cls.page("classes/gradebook.html", book=book, **shown)


@router.get("/courses/{course:id}/gradebook/download")
async def download(cls: InClass, request: Asked, format: TableFormat = "csv") -> Response:
    table = await asyncio.to_thread(gradebook_table, await fetch_gradebook(cls.ctx.client, request))
    return await table_download(table, format, cls.term.course, cls.term.name, request.group, "gradebook")
