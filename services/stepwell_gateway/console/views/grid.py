"""The grid of learners by concept, the class's weakest concepts, who lacks one, and what one learner lacks."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response

from stepwell.v1 import classes_pb2 as classes
from stepwell_gateway.console.class_context import InClass
from stepwell_gateway.console.grid_view import GridView
from stepwell_gateway.console.paging import PAGE_SIZE, page_of

router = APIRouter()


@router.get("/courses/{course:id}/grid")
async def grid(
    cls: InClass,
    q: str = "",
    group: str = "",
    sort: Literal["mastery", "name"] = "mastery",
    down: bool = False,
    after: str = "",
    concept: str = "",
    columns: Literal["", "weakest"] = "",
    part: int = 1,
) -> Response:
    request = classes.GetGridRequest(search=q, group=group, sort=sort, descending=down, **cls.where)
    request.page_size, request.page_token = PAGE_SIZE, after
    found = await cls.ctx.client.get_grid(request)
    view = await asyncio.to_thread(GridView.of, found, concept, part, weakest_first=bool(columns))
    filters = {"q": q, "group": group, "concept": concept, "columns": columns}
    order = {"sort": sort, "down": "true" if down else None}
    return await cls.page("classes/grid.html", found=found, view=view, filters=filters, order=order, after=after)


@router.get("/courses/{course:id}/grid/concepts")
async def concepts(cls: InClass, group: str = "", page: int = 1) -> Response:
    found = await cls.ctx.client.get_class_mastery(classes.GetClassMasteryRequest(group=group, **cls.where))
    shown = {"page": page_of(found.concepts, page), "members": found.members, "group": group}
    return await cls.page("classes/concepts.html", **shown)


@router.get("/courses/{course:id}/grid/concepts/{concept:id}")
async def lacking(cls: InClass, concept: str, group: str = "", page: int = 1) -> Response:
    request = classes.GetConceptGapsRequest(concept=concept, group=group, **cls.where)
    found = await cls.ctx.client.get_concept_gaps(request)
    shown = {"found": found, "page": page_of(found.gaps, page), "concept": concept, "group": group}
    return await cls.page("classes/lacking.html", **shown)


@router.get("/courses/{course:id}/grid/learners/{learner:id}")
async def gaps(cls: InClass, learner: str, concept: str = "") -> Response:
    known, found = await asyncio.gather(
        cls.ctx.client.get_member(classes.GetMemberRequest(learner=learner, **cls.where)),
        cls.ctx.client.get_learner_gaps(classes.GetLearnerGapsRequest(course=cls.term.course, learner=learner)),
    )
    return await cls.page("classes/gaps.html", member=known.member, found=found, concept=concept)
