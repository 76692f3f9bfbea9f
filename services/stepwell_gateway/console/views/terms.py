"""The page that lists, starts and renames terms."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.v1.classes_pb2 import CreateTermRequest, ListTermsRequest, RenameTermRequest
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter()


@router.get("/courses/{course:id}/terms")
async def terms(ctx: InCourse) -> Response:
    return await _page(ctx, {}, "")


@router.post("/courses/{course:id}/terms")
async def start_or_rename(ctx: InCourse) -> Response:
    fields = await ctx.form()
    given = ctx.request_fields(fields) | {"name": fields.get("name", "")}
    try:
        if term_id := fields.get("rename"):
            await ctx.client.rename_term(RenameTermRequest(term_id=term_id, **given))
            return redirect(ctx.url("terms"))
        started = await ctx.client.create_term(CreateTermRequest(copy_from=fields.get("copy_from", ""), **given))
    except CallError as error:
        return await _page(ctx, fields, form_error_message(error))
    return redirect(ctx.url("class", term=started.term.id))


async def _page(ctx: PageContext, sent: Mapping[str, str], error: str) -> Response:
    ctx.backend.require("CreateTerm")
    found = await ctx.client.list_terms(ListTermsRequest(course=ctx.course.name))
    return await ctx.page("classes/terms.html", 400 if error else 200, terms=found.terms, sent=sent, error=error)
