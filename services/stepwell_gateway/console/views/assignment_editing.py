"""The pages that make, change and delete an assignment."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.v1 import assignments_pb2 as pb
from stepwell_gateway.console.assignment_form import fields as form_fields
from stepwell_gateway.console.assignment_form.choices import class_choices, concept_sizes, problem_choices
from stepwell_gateway.console.assignment_form.local_times import zone_names
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.urls import local_path
from stepwell_gateway.console.views.assignments import chosen_term, read_assignment
from stepwell_gateway.request_reading import BULK_BODY_BYTES, read_form

_MOST_FIELDS = 30_000
"""A thousand accommodations have seven each, and every concept of a large bank may be ticked."""
_CONFLICTS = {
    StatusCode.ABORTED: (
        "Somebody changed this assignment while you had it open, so nothing was saved. Save again to replace their "
        "changes with what you see here."
    ),
    StatusCode.ALREADY_EXISTS: "This form was saved once already, with other entries. Save again to use these.",
}

router = APIRouter(prefix="/courses/{course:id}/assignments")


@dataclass(frozen=True)
class _Form:
    """The form of a `stored` assignment, or of one that has only its term. `then` is where to go after saving."""

    ctx: PageContext
    kind: str
    stored: pb.Assignment
    then: str
    started: int = 0

    async def page(self, fields: Mapping[str, str], error: str = "", *, is_fresh: bool = False) -> Response:
        ctx = self.ctx
        bank, people = await asyncio.gather(bank_cache(ctx).bank(ctx), class_choices(ctx, self.stored.term_id))
        chosen = {group: form_fields.ticked(fields, group) for group in ("concept", "problem", "group")}
        if self.kind == "problems":
            offered: object = await asyncio.to_thread(
                problem_choices, bank.model, chosen["problem"], fields.get("q", "")
            )
        else:
            offered = await asyncio.to_thread(concept_sizes, bank.model, self.kind)
        return await ctx.page(
            "assignments/form.html",
            400 if error else 200,
            kind=self.kind,
            stored=self.stored,
            started=self.started,
            then=self.then and local_path(self.then),
            form=fields,
            chosen=chosen,
            offered=offered,
            people=people,
            bands=form_fields.rows(fields, "band"),
            extras=[row for row in form_fields.rows(fields, "extra") if "remove" not in row],
            has_questions=any(item.has_content for item in bank.content.items),
            zones=zone_names(),
            is_fresh=is_fresh,
            error=error,
        )

    async def submit(self) -> Response:
        """Save the assignment, unless the button only asks for a search or for another row."""
        fields = await read_form(self.ctx.request, BULK_BODY_BYTES, _MOST_FIELDS)
        if fields.get("do", "save") != "save":
            return await self.page(fields)
        try:
            saved = await self._save(fields)
        except (InputError, CallError) as error:
            if isinstance(error, CallError) and error.code in _CONFLICTS:
                return await self.page({**fields, "version": str(self.stored.version)}, _CONFLICTS[error.code])
            is_passing = isinstance(error, CallError) and error.is_passing
            return await self.page(fields, str(error) if is_passing else form_error_message(error))
        if not self.then:
            return redirect(self.ctx.url("assignments", saved.id, saved="true"))
        back = urlsplit(local_path(self.then))
        query = "&".join(filter(None, [back.query, urlencode({"assignment": saved.id})]))
        return redirect(back._replace(query=query).geturl())

    async def _save(self, fields: Mapping[str, str]) -> pb.Assignment:
        ctx = self.ctx
        sizes = concept_sizes((await bank_cache(ctx).bank(ctx)).model, "test") if self.kind == "test" else {}
        assignment = form_fields.assignment_from(fields, self.kind, self.stored, sizes)
        given = {**ctx.request_fields(fields), "assignment": assignment}
        if self.stored.id:
            request = pb.UpdateAssignmentRequest(**given, assignment_id=self.stored.id)
            return (await ctx.client.update_assignment(request)).assignment
        return (await ctx.client.create_assignment(pb.CreateAssignmentRequest(**given))).assignment


async def _new_form(ctx: PageContext, kind: str, term: str, then: str) -> _Form:
    ctx.backend.require("CreateAssignment")
    _, chosen = await chosen_term(ctx, term)
    return _Form(ctx, kind, pb.Assignment(term_id=chosen.id), then)


async def _form_of(ctx: PageContext, assignment_id: str, then: str) -> _Form:
    found = await read_assignment(ctx, assignment_id)
    return _Form(ctx, found.assignment.WhichOneof("work") or "test", found.assignment, then, found.summary.started)


@router.get("/new")
async def new(
    ctx: InCourse,
    kind: Literal["test", "practice", "problems"] = "test",
    term: str = "",
    then: str = "",
    goal: str = "",
) -> Response:
    fields = form_fields.NEW | ({"concept.0": goal} if goal else {})
    return await (await _new_form(ctx, kind, term, then)).page(fields, is_fresh=True)


@router.post("/new")
async def create(
    ctx: InCourse, kind: Literal["test", "practice", "problems"] = "test", term: str = "", then: str = ""
) -> Response:
    return await (await _new_form(ctx, kind, term, then)).submit()


@router.get("/{assignment_id:id}/edit")
async def edit(ctx: InCourse, assignment_id: str, then: str = "") -> Response:
    form = await _form_of(ctx, assignment_id, then)
    return await form.page(form_fields.fields_of(form.stored), is_fresh=True)


@router.post("/{assignment_id:id}/edit")
async def update(ctx: InCourse, assignment_id: str, then: str = "") -> Response:
    return await (await _form_of(ctx, assignment_id, then)).submit()


@router.get("/{assignment_id:id}/delete")
async def confirm_deletion(ctx: InCourse, assignment_id: str) -> Response:
    return await ctx.page("assignments/delete.html", found=await read_assignment(ctx, assignment_id), error="")


@router.post("/{assignment_id:id}/delete")
async def delete(ctx: InCourse, assignment_id: str, term: str = "") -> Response:
    fields = await ctx.form()
    if fields.get("sure") != "yes":
        found, error = await read_assignment(ctx, assignment_id), "Tick the box to delete the assignment."
        return await ctx.page("assignments/delete.html", 400, found=found, error=error)
    request = pb.DeleteAssignmentRequest(**ctx.request_fields(fields), assignment_id=assignment_id)
    await ctx.client.delete_assignment(request)
    return redirect(ctx.url("assignments", term=term, deleted="true"))
