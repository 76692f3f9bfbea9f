"""The calls about what a class has mastered. The figures come from psychometrics-inference as they are now."""

import asyncio
from collections.abc import Sequence
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection

from stepwell.client import CallError
from stepwell.client.convert.mastery import mastery_from_rows
from stepwell.errors import InputError
from stepwell.limits import PAGE_SIZE
from stepwell.measurement.learner_state.class_mastery import concept_standings, learner_gaps, learners_lacking
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.course_pb2 import Mastery
from stepwell.v1.psychometrics_pb2 import GetMasteryRequest, GetMasteryResponse
from stepwell_classroom.classes.listing import member_page
from stepwell_classroom.classes.mastery_order import MasteryOrder, has_outdated
from stepwell_classroom.classes.member_rows import MASTERY, NAME
from stepwell_classroom.classes.members import present_members
from stepwell_classroom.classes.terms import resolve_term
from stepwell_classroom.context import Context

_REORDERED_AT_ONCE = 50
"""A page waits while so many members are put in their places. The rest is left to the background."""


class GridCalls:
    def __init__(self, context: Context, order: MasteryOrder) -> None:
        self._store, self._client, self._courses = context.store, context.client, context.courses
        self._order = order

    async def get_grid(self, request: classes.GetGridRequest) -> classes.GetGridResponse:
        if (sort := request.sort or MASTERY) not in (MASTERY, NAME):
            raise InputError(f"The grid cannot be sorted by {sort[:200]!r}. Sort it by mastery or name.")
        page = await self._store.read(partial(_page, request, sort))
        if page.reordering:
            await self._order.refresh(request.course, _REORDERED_AT_ONCE)
            page = await self._store.read(partial(_page, request, sort))
        found = await self._mastery(request.course, page.members)
        page.concepts.extend(found.concepts)
        page.rows.extend(found.rows)
        return page

    async def get_class_mastery(self, request: classes.GetClassMasteryRequest) -> classes.GetClassMasteryResponse:
        members = await self._store.read(lambda c: present_members(c, request.course, request.term_id, request.group))
        found = await self._mastery(request.course, members)

        def summarize() -> list[classes.GetClassMasteryResponse.Concept]:
            return [
                classes.GetClassMasteryResponse.Concept(
                    concept=found.concepts[one.concept],
                    assessed=one.assessed,
                    mastered=one.mastered,
                    mean=one.mean,
                    weakest=[members[learner] for learner in one.weakest],
                )
                for one in concept_standings(mastery_from_rows(found.rows, len(found.concepts)))
            ]

        return classes.GetClassMasteryResponse(concepts=await asyncio.to_thread(summarize), members=len(members))

    async def get_concept_gaps(self, request: classes.GetConceptGapsRequest) -> classes.GetConceptGapsResponse:
        members = await self._store.read(lambda c: present_members(c, request.course, request.term_id, request.group))
        found = await self._mastery(request.course, members)
        if request.concept not in found.concepts:
            raise CallError(StatusCode.NOT_FOUND, f"No item of the course has the concept {request.concept[:200]!r}.")

        def rank() -> list[classes.GetConceptGapsResponse.Gap]:
            mastery = mastery_from_rows(found.rows, len(found.concepts))[:, list(found.concepts).index(request.concept)]
            values, answers = mastery.value.tolist(), mastery.answers.astype(int).tolist()
            return [
                classes.GetConceptGapsResponse.Gap(member=members[n], mastery=values[n], answers=answers[n])
                for n in learners_lacking(mastery)
            ]

        gaps = await asyncio.to_thread(rank)
        return classes.GetConceptGapsResponse(gaps=gaps, mastered=len(members) - len(gaps))

    async def get_learner_gaps(self, request: classes.GetLearnerGapsRequest) -> classes.GetLearnerGapsResponse:
        snapshot = await self._courses.current(request.course)
        found = await self._mastery(request.course, [classes.Member(learner=request.learner)])
        mastery, concepts = mastery_from_rows(found.rows, len(found.concepts))[0], list(found.concepts)
        figures = zip(concepts, found.rows[0].values, found.rows[0].answers, mastery.mastered().tolist(), strict=True)
        shown = {name: Mastery(concept=name, value=value, answers=n, mastered=done) for name, value, n, done in figures}
        gaps = [
            classes.GetLearnerGapsResponse.Gap(
                mastery=shown[gap.concept], unmet=[shown[name] for name in gap.unmet], start_with=gap.start_with
            )
            for gap in learner_gaps(snapshot.model.content.graph, concepts, mastery)
        ]
        return classes.GetLearnerGapsResponse(gaps=gaps, mastered=[one for one in shown.values() if one.mastered])

    async def _mastery(self, course: str, members: Sequence[classes.Member]) -> GetMasteryResponse:
        """Return the members' rows, all with the same concepts even if the course is edited meanwhile."""
        learners, whole, start = [member.learner for member in members], GetMasteryResponse(), 0
        while True:
            asked = GetMasteryRequest(course=course, learners=learners[start : start + PAGE_SIZE])
            part = await self._client.get_mastery(asked)
            if not start:
                whole = part
            elif part.concepts == whole.concepts:
                whole.rows.extend(part.rows)
            else:
                whole.Clear()
            if (start := len(whole.rows)) == len(learners):
                return whole


def _page(request: classes.GetGridRequest, sort: str, connection: Connection) -> classes.GetGridResponse:
    members, token = member_page(connection, request, resolve_term(connection, request.course, request.term_id), sort)
    reordering = sort == MASTERY and has_outdated(connection, request.course)
    return classes.GetGridResponse(members=members, next_page_token=token, reordering=reordering)
