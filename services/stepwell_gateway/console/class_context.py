"""The context of a page about one term's class."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Response

from stepwell.v1.classes_pb2 import ListGroupsRequest, ListTermsRequest, Term
from stepwell_gateway.console.page_context import InCourse, PageContext


@dataclass(frozen=True)
class ClassContext:
    """`cls` in views and templates. `terms` has the newest first."""

    ctx: PageContext
    term: Term
    terms: Sequence[Term]
    groups: Sequence[str]

    @property
    def where(self) -> dict[str, Any]:
        """The fields by which a request names this class."""
        return {"course": self.term.course, "term_id": self.term.id}

    def request_fields(self, form: Mapping[str, str]) -> dict[str, Any]:
        return self.ctx.request_fields(form) | self.where

    def url(self, *parts: object, **query: object) -> str:
        """Return an address within the course, which names the term if there are several."""
        return self.ctx.url(*parts, term=self.term.id if len(self.terms) > 1 else None, **query)

    async def page(self, template: str, status: int = 200, /, **context: object) -> Response:
        return await self.ctx.page(template, status, cls=self, **context)


async def _in_class(ctx: InCourse, term: str = "") -> ClassContext:
    course, term_id = ctx.course.name, term or ctx.visit.term_id or None
    listed, groups = await asyncio.gather(
        ctx.client.list_terms(ListTermsRequest(course=course)),
        ctx.client.list_groups(ListGroupsRequest(course=course, term_id=term_id)),
    )
    chosen = next((one for one in listed.terms if one.id == term_id), listed.terms[0])
    return ClassContext(ctx, chosen, listed.terms, groups.groups)


InClass: TypeAlias = Annotated[ClassContext, Depends(_in_class)]
"""The term is the one in the parameter `term`, or else that of the teacher's launch, or else the current one."""
