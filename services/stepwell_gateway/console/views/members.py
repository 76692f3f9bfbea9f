"""The pages that list a class, change its members, and give out their personal links."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response

from stepwell.client import CallError
from stepwell.client.class_tables import links_table
from stepwell.errors import InputError
from stepwell.v1 import classes_pb2 as classes
from stepwell_gateway.console.class_context import ClassContext, InClass
from stepwell_gateway.console.downloads import table_download
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import redirect
from stepwell_gateway.console.paging import PAGE_SIZE

_CHECKBOX_PREFIX = "learner:"

router = APIRouter()


async def _filters(q: str = "", group: str = "", left: bool = False, after: str = "") -> dict[str, Any]:
    return {"q": q, "group": group, "left": "true" if left else None, "after": after}


Filters = Annotated[dict[str, Any], Depends(_filters)]


@router.get("/courses/{course:id}/class")
async def members(
    cls: InClass, filters: Filters, added: int | None = None, changed: int | None = None, renamed: bool = False
) -> Response:
    return await _list_page(cls, filters, added=added, changed=changed, renamed=renamed)


async def _list_page(cls: ClassContext, filters: Mapping[str, Any], error: str = "", **shown: object) -> Response:
    request = classes.ListMembersRequest(search=filters["q"], group=filters["group"], **cls.where)
    request.left, request.page_size, request.page_token = bool(filters["left"]), PAGE_SIZE, filters["after"]
    found, sizes = await asyncio.gather(
        cls.ctx.client.list_members(request),
        cls.ctx.client.list_groups(classes.ListGroupsRequest(count=True, **cls.where)),
    )
    shown = {"added": None, "changed": None, "renamed": False, "sent": {}, **shown}
    shown |= {"found": found, "sizes": sizes, "filters": filters}
    return await cls.page("classes/list.html", 400 if error else 200, error=error, **shown)


@router.post("/courses/{course:id}/class")
async def edit_many(cls: InClass, filters: Filters) -> Response:
    """Change the members who are ticked, and go back to the same page of the list."""
    fields = await cls.ctx.form()
    ticked = [name.removeprefix(_CHECKBOX_PREFIX) for name in fields if name.startswith(_CHECKBOX_PREFIX)]
    request = classes.EditMembersRequest(learners=ticked, **cls.request_fields(fields))
    try:
        if not ticked:
            raise InputError("Nothing was changed. Tick some learners first.")
        match fields.get("do"), fields.get("group", "").strip():
            case ("remove" | "restore") as action, _:
                request.left = action == "remove"
            case _, "":
                raise InputError("Nothing was changed. Type the name of a group first.")
            case "leave", group:
                request.leave_group = group
            case _, group:
                request.join_group = group
        reply = await cls.ctx.client.edit_members(request)
    except (InputError, CallError) as error:
        return await _list_page(cls, filters, form_error_message(error), sent=fields)
    return redirect(cls.url("class", **filters, changed=reply.changed))


@router.post("/courses/{course:id}/class/group")
async def rename_group(cls: InClass, filters: Filters) -> Response:
    fields = await cls.ctx.form()
    name = fields.get("name", "")
    try:
        request = classes.RenameGroupRequest(group=filters["group"], name=name, **cls.request_fields(fields))
        reply = await cls.ctx.client.rename_group(request)
    except CallError as error:
        return await _list_page(cls, filters, form_error_message(error), sent={"name": name})
    return redirect(cls.url("class", group=reply.name, renamed="true"))


@router.post("/courses/{course:id}/class/links")
async def download_links(cls: InClass, group: str = "") -> Response:
    # A download leaves its page open, so the form comes again unchanged. Each time is a new request.
    made = await cls.ctx.client.create_links(classes.CreateLinksRequest(group=group, **cls.where))
    table = links_table(made.links, cls.ctx.backend.public_url(cls.ctx.request))
    return await table_download(table, "csv", cls.term.course, cls.term.name, group, "links")


@router.get("/courses/{course:id}/class/members/{learner:id}")
async def member(cls: InClass, done: str = "") -> Response:
    return await _member_page(cls, done=done)


async def _member_page(cls: ClassContext, done: str = "", error: str = "", **sent: str) -> Response:
    ctx = cls.ctx
    found = await ctx.client.get_member(
        classes.GetMemberRequest(learner=ctx.request.path_params["learner"], **cls.where)
    )
    link = found.link and ctx.backend.public_url(ctx.request) + found.link
    shown = {"member": found.member, "link": link, "done": done, "error": error, "sent": sent}
    return await cls.page("classes/member.html", 400 if error else 200, **shown)


@router.post("/courses/{course:id}/class/members/{learner:id}")
async def edit_one(cls: InClass, learner: str) -> Response:
    client, fields = cls.ctx.client, await cls.ctx.form()
    change, name, groups = cls.request_fields(fields), fields.get("name", ""), fields.get("groups", "")
    try:
        match action := fields.get("do", "save"):
            case "link":
                await client.create_links(classes.CreateLinksRequest(learner=learner, **change))
            case "replace":
                await client.replace_link(classes.ReplaceLinkRequest(learner=learner, **change))
            case "remove" | "restore":
                left = action == "remove"
                await client.edit_members(classes.EditMembersRequest(learners=[learner], left=left, **change))
            case _:
                edited = classes.UpdateMemberRequest(learner=learner, name=name, groups=groups.splitlines(), **change)
                await client.update_member(edited)
    except CallError as error:
        typed = {"name": name, "groups": groups} if action == "save" else {}
        return await _member_page(cls, "", form_error_message(error), **typed)
    return redirect(cls.url("class", "members", learner, done=action))
