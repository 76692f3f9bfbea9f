"""The calls about visits and sign-ins."""

from grpc import StatusCode
from sqlalchemy import select

from stepwell.client import CallError
from stepwell.runtime.db.formats import decode_message
from stepwell.runtime.db.sql import AnyRow, insert_missing
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.transport.api_keys import hash_secret
from stepwell.v1 import visits_pb2 as messages
from stepwell_classroom.visits.tables import ended_sign_ins, visits

_COME_AGAIN = "Open Stepwell again from your course, or by your personal link."


class VisitServicer:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def get_visit(self, request: messages.GetVisitRequest) -> messages.GetVisitResponse:
        is_named = visits.c.digest == hash_secret(request.token)
        browser, query = request.browser and hash_secret(request.browser), select(visits).where(is_named)

        def tie_to_browser(transaction: Transaction) -> AnyRow | None:
            tying = visits.update().where(is_named, visits.c.browser.is_(None)).values(browser=browser)
            transaction.connection.execute(tying)
            return transaction.connection.execute(query).first()

        row: AnyRow | None = await self._store.read(lambda connection: connection.execute(query).first())
        if row and row.browser is None:
            row = await self._store.write(tie_to_browser)
        if not row or (visit := decode_message(messages.Visit, row.format, row.visit)).expires.seconds < now():
            raise CallError(StatusCode.NOT_FOUND, f"This visit has ended. {_COME_AGAIN}")
        if row.browser not in ("", browser):
            raise CallError(StatusCode.NOT_FOUND, f"This address works only where it was first opened. {_COME_AGAIN}")
        return messages.GetVisitResponse(visit=visit)

    async def end_visit(self, request: messages.EndVisitRequest) -> messages.EndVisitResponse:
        ending = visits.delete().filter_by(digest=hash_secret(request.token))
        await self._store.write(lambda transaction: transaction.connection.execute(ending).rowcount)
        return messages.EndVisitResponse()

    async def end_sign_in(self, request: messages.EndSignInRequest) -> messages.EndSignInResponse:
        row = {"digest": hash_secret(request.token), "created": now()}
        await self._store.write(lambda transaction: insert_missing(transaction.connection, ended_sign_ins, [row]))
        return messages.EndSignInResponse()

    async def check_sign_in(self, request: messages.CheckSignInRequest) -> messages.CheckSignInResponse:
        query = select(ended_sign_ins).filter_by(digest=hash_secret(request.token))
        row = await self._store.read(lambda connection: connection.execute(query).first())
        return messages.CheckSignInResponse(ended=row is not None)
