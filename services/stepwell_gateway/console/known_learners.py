"""Telling whether a course knows a learner, and whom a teacher means by an id or a name."""

import asyncio
from typing import Any

from stepwell.course.names import searchable
from stepwell.errors import InputError
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.cat_pb2 import GetExtraTimeRequest, ListTestsRequest
from stepwell.v1.paths_pb2 import ListPathsRequest
from stepwell.v1.tutor_pb2 import ListDialoguesRequest
from stepwell_gateway.console.forms import if_valid
from stepwell_gateway.console.learner_names import names_of, search_names
from stepwell_gateway.console.page_context import PageContext


async def latest_sessions(ctx: PageContext, learner: str, count: int) -> dict[str, Any]:
    """Return up to `count` of the learner's latest sessions of each kind."""
    client, course = ctx.client, ctx.course.name
    tests, paths, dialogues = await asyncio.gather(
        client.list_tests(ListTestsRequest(course=course, learner=learner, page_size=count)),
        client.list_paths(ListPathsRequest(course=course, learner=learner, page_size=count)),
        client.list_dialogues(ListDialoguesRequest(course=course, learner=learner, page_size=count)),
    )
    return {"tests": tests.tests, "paths": paths.paths, "dialogues": dialogues.dialogues}


async def is_known_learner(ctx: PageContext, learner: str) -> bool:
    """Return whether the learner has a response, a session, a class or extra time that the key may see."""
    client, course = ctx.client, ctx.course.name
    request = psy.GetLearnerRequest(course=course, learner=learner, mastery_only=True, tell_erasure=True)
    if (state := await client.get_learner(request)).responses:
        return True
    # The other services may have yet to hear of an erasure.
    starts = [session.started for kind in (await latest_sessions(ctx, learner, 1)).values() for session in kind]
    if any(start.ToMicroseconds() > state.erased.ToMicroseconds() for start in starts):
        return True
    if not ctx.may("GetExtraTime"):
        return False
    extra = (await client.get_extra_time(GetExtraTimeRequest(course=course, learner=learner))).extra_time
    return bool(extra.percent or extra.seconds) or learner in await names_of(ctx, learner)


async def learner_meant(ctx: PageContext, typed: str) -> str:
    """Return the id of the member who has the typed name, or else what was typed. A known id comes before a name.

    Raise InputError if several members have the name.
    """
    found = await search_names(ctx, if_valid(typed := typed.strip()))
    named = [learner for learner, name in found.items() if searchable(name).split() == searchable(typed).split()]
    if not named or await is_known_learner(ctx, typed):
        return typed
    if len(named) > 1:
        raise InputError(f"Several learners are called {typed!r}. Give the id, which their page under Learners shows.")
    return named[0]
