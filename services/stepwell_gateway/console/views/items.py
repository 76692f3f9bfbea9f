"""The pages that list, show, retire and reserve items."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from fastapi import APIRouter, Response

from stepwell.v1.psychometrics_pb2 import EditCourseRequest
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.key_form import KeyForm, keyed_steps
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import page_of
from stepwell_gateway.errors import HttpError

if TYPE_CHECKING:
    from stepwell_gateway.console.bank_view import BankItem, BankView

SortColumn: TypeAlias = Literal["flags", "place", "responses", "score", "b", "a"]

_EDITS = ("retire", "reinstate", "reserve", "release")
_CHECKBOX_PREFIX = "item:"

router = APIRouter()


@router.get("/courses/{course:id}/items")
async def items(ctx: InCourse, q: str = "", sort: SortColumn = "flags", down: bool = False, page: int = 1) -> Response:
    bank = await bank_cache(ctx).bank(ctx)
    rows = await asyncio.to_thread(_search_and_sort, bank, q.strip().casefold(), sort, down)
    return await ctx.page("items/list.html", bank=bank, page=page_of(rows, page), q=q, sort=sort, down=down)


@router.post("/courses/{course:id}/items")
async def edit_many(
    ctx: InCourse, q: str = "", sort: SortColumn = "flags", down: bool = False, page: int = 1
) -> Response:
    """Edit the items that are ticked, or all that the search finds, and go back to the same page of the list."""
    fields = await ctx.form()
    bank = await bank_cache(ctx).bank(ctx)
    rows = await asyncio.to_thread(_search_and_sort, bank, q.strip().casefold(), sort, down)
    ticked = [name.removeprefix(_CHECKBOX_PREFIX) for name in fields if name.startswith(_CHECKBOX_PREFIX)]
    if not (ids := [row.item.id for row in rows] if "all" in fields else ticked):
        shown = {"bank": bank, "page": page_of(rows, page), "q": q, "sort": sort, "down": down}
        return await ctx.page("items/list.html", 400, **shown, problem="Nothing was changed. Tick some items first.")
    await _edit(ctx, fields, ids)
    return redirect(ctx.url("items", q=q, sort=sort, down="true" if down else None, page=page))


def _search_and_sort(bank: "BankView", words: str, sort: SortColumn, down: bool) -> list["BankItem"]:
    """Return the items that match `words`. Those with no value in the sort column come last, in either direction."""
    if sort == "flags":
        rows = [*bank.flagged, *(row for row in bank.items.values() if not row.needs_a_look)][:: -1 if down else 1]
    else:
        known = (row for row in bank.items.values() if getattr(row, sort) is not None)
        rows = sorted(known, key=lambda row: getattr(row, sort), reverse=down)
        rows += (row for row in bank.items.values() if getattr(row, sort) is None)
    return [row for row in rows if not words or _matches(row, words)]


def _matches(row: "BankItem", words: str) -> bool:
    texts = (row.item.id, row.item.text, *row.concepts, *row.flags, *["exam only"] * row.item.exam_only)
    return any(words.replace("_", " ") in text.casefold().replace("_", " ") for text in texts)


@router.get("/courses/{course:id}/items/{item:id}")
async def item(ctx: InCourse, item: str, step: int | None = None) -> Response:
    return await item_page(ctx, item, step, {}, "")


def bank_item(bank: "BankView", item: str) -> "BankItem":
    if (row := bank.items.get(item)) is None:
        raise HttpError(404, f"The course has no item {item[:200]!r}.")
    return row


async def item_page(ctx: PageContext, item: str, step: int | None, sent: Mapping[str, str], error: str) -> Response:
    """Return an item's page, with the form for this step's key. `sent` has the fields of one that was refused."""
    bank = await bank_cache(ctx).bank(ctx)
    row = bank_item(bank, item)
    evidence = await bank_cache(ctx).item_evidence(ctx, bank) if row.responses else {}
    form = KeyForm.of(row.item, step) if ctx.may("EditCourse") and keyed_steps(row.item) else None
    shown = {"bank": bank, "row": row, "seen": (evidence or {}).get(item), "is_reading": evidence is None}
    typed = sent or (form.fields() if form else {})
    return await ctx.page("items/one.html", 400 if error else 200, key_form=form, typed=typed, error=error, **shown)


@router.post("/courses/{course:id}/items/{item:id}")
async def edit_one(ctx: InCourse, item: str) -> Response:
    await _edit(ctx, await ctx.form(), [item])
    return redirect(ctx.url("items", item))


async def _edit(ctx: InCourse, fields: dict[str, str], ids: list[str]) -> None:
    request = EditCourseRequest(**ctx.request_fields(fields))
    if fields.get("do") not in _EDITS:
        raise HttpError(400, "The form must say whether to retire, reinstate, reserve or release.")
    getattr(request, fields["do"]).extend(ids)
    await ctx.client.edit_course(request)
