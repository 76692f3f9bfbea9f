"""The administrator's pages, which register platforms and tie their courses."""

import json
from collections.abc import Mapping

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.lti.addresses import is_local
from stepwell.lti.tool import Tool
from stepwell.v1 import platforms_pb2 as pb
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import PageContext, SignedIn, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.console.tie_form import term_choice, tie_choices
from stepwell_gateway.console.urls import url

router = APIRouter(prefix="/platforms")

_TEXTS = "name", "issuer", "client_id", "authorization_url", "token_url", "keys_url", "audience"
_LISTS = "deployments", "sites"


@router.get("")
async def platforms(ctx: SignedIn) -> Response:
    return await _list_page(ctx)


@router.post("")
async def make_registration_url(ctx: SignedIn) -> Response:
    try:
        made = await ctx.client.create_registration_url(pb.CreateRegistrationUrlRequest(public_url=_tool(ctx).base))
    except CallError as error:
        return await _list_page(ctx, error=form_error_message(error))
    return await _list_page(ctx, made)


async def _list_page(
    ctx: PageContext, made: pb.CreateRegistrationUrlResponse | None = None, error: str = ""
) -> Response:
    found, base = await ctx.client.list_platforms(pb.ListPlatformsRequest()), _tool(ctx).base
    shown = {"platforms": found.platforms, "made": made, "base": base, "is_local": is_local(base), "error": error}
    return await ctx.page("platforms/list.html", 400 if error else 200, **shown)


@router.get("/new")
async def new(ctx: SignedIn) -> Response:
    return await _form_page(ctx, None, {})


@router.post("/new")
async def create(ctx: SignedIn) -> Response:
    fields = await ctx.form()
    try:
        made = await ctx.client.create_platform(pb.CreatePlatformRequest(platform=_platform_from(fields)))
    except CallError as error:
        return await _form_page(ctx, None, fields, _problem(error))
    return redirect(url("platforms", made.platform.id))


@router.get("/{platform_id:id}")
async def platform(ctx: SignedIn, platform_id: str, q: str = "", after: str = "") -> Response:
    request = pb.ListPlatformCoursesRequest(platform_id=platform_id, search=q, page_size=PAGE_SIZE, page_token=after)
    one, found = await _platform(ctx, platform_id), await ctx.client.list_platform_courses(request)
    return await ctx.page("platforms/one.html", one=one, found=found, q=q, after=after)


@router.get("/{platform_id:id}/edit")
async def edit(ctx: SignedIn, platform_id: str) -> Response:
    one = await _platform(ctx, platform_id)
    form = {name: getattr(one, name) for name in _TEXTS} | {name: "\n".join(getattr(one, name)) for name in _LISTS}
    return await _form_page(ctx, one, form)


@router.post("/{platform_id:id}/edit")
async def update(ctx: SignedIn, platform_id: str) -> Response:
    fields = await ctx.form()
    try:
        request = pb.UpdatePlatformRequest(platform_id=platform_id, platform=_platform_from(fields))
        await ctx.client.update_platform(request)
    except CallError as error:
        return await _form_page(ctx, await _platform(ctx, platform_id), fields, _problem(error))
    return redirect(url("platforms", platform_id))


@router.post("/{platform_id:id}/allow")
async def allow(ctx: SignedIn, platform_id: str) -> Response:
    """Add the deployment or the site for which a launch was refused."""
    fields, one = await ctx.form(), await _platform(ctx, platform_id)
    for name in _LISTS:
        getattr(one, name).extend([fields[name]] if name in fields else [])
    await ctx.client.update_platform(pb.UpdatePlatformRequest(platform_id=platform_id, platform=one))
    return redirect(url("platforms", platform_id))


@router.get("/{platform_id:id}/delete")
async def confirm_delete(ctx: SignedIn, platform_id: str) -> Response:
    return await ctx.page("platforms/delete.html", one=await _platform(ctx, platform_id))


@router.post("/{platform_id:id}/delete")
async def delete(ctx: SignedIn, platform_id: str) -> Response:
    await ctx.client.delete_platform(pb.DeletePlatformRequest(platform_id=platform_id))
    return redirect(url("platforms"))


@router.api_route("/{platform_id:id}/courses/{their_id:id}", methods=["GET", "POST"])
async def tie(ctx: SignedIn, platform_id: str, their_id: str) -> Response:
    request = pb.GetPlatformCourseRequest(platform_course_id=their_id)
    theirs, fields, error = (await ctx.client.get_platform_course(request)).platform_course, await ctx.form(), ""
    if theirs.course:
        return redirect(url("courses", theirs.course, "platform"))
    if "term" in fields and "back" not in fields:
        tying = pb.TiePlatformCourseRequest(
            course=fields.get("course", ""),
            request_id=fields.get("request_id", ""),
            platform_course_id=their_id,
            term=term_choice(fields),
        )
        try:
            await ctx.client.tie_platform_course(tying)
            return redirect(url("platforms", platform_id))
        except CallError as problem:
            error = form_error_message(problem)
    choices = await tie_choices(ctx.client, theirs, fields)
    return await ctx.page("platforms/tie.html", 400 if error else 200, choices=choices, error=error)


async def _form_page(ctx: PageContext, one: pb.Platform | None, form: Mapping[str, str], error: str = "") -> Response:
    tool, key = _tool(ctx), (await ctx.client.list_platforms(pb.ListPlatformsRequest())).public_key
    shown = {"tool": tool, "public_key": key, "canvas": json.dumps(tool.canvas_configuration(), indent=2)}
    return await ctx.page("platforms/form.html", 400 if error else 200, one=one, form=form, error=error, **shown)


def _tool(ctx: PageContext) -> Tool:
    return Tool(ctx.backend.public_url(ctx.request))


def _platform_from(fields: Mapping[str, str]) -> pb.Platform:
    made = pb.Platform()
    for name in _TEXTS:
        setattr(made, name, fields.get(name, "").strip())
    for name in _LISTS:
        getattr(made, name).extend(filter(None, map(str.strip, fields.get(name, "").splitlines())))
    return made


def _problem(error: CallError) -> str:
    return str(error) if error.code is StatusCode.ALREADY_EXISTS else form_error_message(error)


async def _platform(ctx: PageContext, platform_id: str) -> pb.Platform:
    for one in (await ctx.client.list_platforms(pb.ListPlatformsRequest())).platforms:
        if one.id == platform_id:
            return one
    raise CallError(StatusCode.NOT_FOUND, "No such platform is registered.")
