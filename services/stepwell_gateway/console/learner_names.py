"""Learners' names, for the pages of the services that know only their ids."""

from stepwell.v1.classes_pb2 import FindNamesRequest
from stepwell_gateway.console.page_context import PageContext


class Names(dict[str, str]):
    """`names` in templates: what to call each member, by id. Anybody else is called by their id."""

    def __missing__(self, learner: str) -> str:
        return learner


async def names_of(ctx: PageContext, *learners: str) -> Names:
    return await _find(ctx, FindNamesRequest(learners=sorted(set(learners) - {""})))


async def search_names(ctx: PageContext, words: str) -> Names:
    """Return the members of any term whom a search for these words finds."""
    return await _find(ctx, FindNamesRequest(search=words))


async def _find(ctx: PageContext, request: FindNamesRequest) -> Names:
    if not ((request.learners or request.search) and ctx.may("FindNames")):
        return Names()
    request.course = ctx.course.name
    return Names({learner: name or learner for learner, name in (await ctx.client.find_names(request)).names.items()})
