"""The calls about terms."""

from stepwell.runtime.db.store import Transaction
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell_classroom.assignments.store import copy_assignments
from stepwell_classroom.classes import terms
from stepwell_classroom.context import Context


class TermCalls:
    def __init__(self, context: Context) -> None:
        self._store, self._client = context.store, context.client

    async def list_terms(self, request: classes.ListTermsRequest) -> classes.ListTermsResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        return classes.ListTermsResponse(terms=await self._store.read(lambda c: terms.read_terms(c, request.course)))

    async def create_term(self, request: classes.CreateTermRequest) -> classes.CreateTermResponse:
        def create(transaction: Transaction) -> classes.CreateTermResponse:
            terms.check_name_is_free(transaction, request.course, request.name)
            source = request.copy_from and terms.resolve_term(transaction.connection, request.course, request.copy_from)
            term = terms.create_term(transaction, request.course, request.name)
            if source:
                copy_assignments(transaction, request.course, source, term.id)
            return classes.CreateTermResponse(term=term)

        await self._client.get_course(GetCourseRequest(course=request.course))
        return await apply_once(self._store, request, classes.CreateTermResponse, create)

    async def rename_term(self, request: classes.RenameTermRequest) -> classes.RenameTermResponse:
        def rename(transaction: Transaction) -> classes.RenameTermResponse:
            terms.check_name_is_free(transaction, request.course, request.name, request.term_id)
            term = terms.rename_term(transaction, request.course, request.term_id, request.name)
            return classes.RenameTermResponse(term=term)

        await self._client.get_course(GetCourseRequest(course=request.course))
        return await apply_once(self._store, request, classes.RenameTermResponse, rename)
