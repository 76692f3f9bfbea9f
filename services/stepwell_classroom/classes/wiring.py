"""The calls, consumers and tasks of this package."""

from stepwell.runtime.service import ServiceParts
from stepwell.v1 import classes_pb2 as classes
from stepwell_classroom.classes.terms import read_terms
from stepwell_classroom.context import Context


class TermCalls:
    def __init__(self, context: Context) -> None:
        self._store = context.store

    async def list_terms(self, request: classes.ListTermsRequest) -> classes.ListTermsResponse:
        return classes.ListTermsResponse(terms=await self._store.read(lambda c: read_terms(c, request.course)))


async def build(context: Context) -> ServiceParts:
    return ServiceParts(TermCalls(context))
