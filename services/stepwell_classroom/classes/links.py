"""Personal links, by which learners come in with no key and no platform.

A link's secret is a keyed hash of its course, its member and a stored salt, so it can be shown again although it is not
stored. The key is in no archive or export. The stored digest covers the course's name: a link goes on working when its
course moves to another Stepwell, and never opens a copy under another name.
"""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Sequence
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.runtime.db import tables as runtime_tables
from stepwell.runtime.db.sql import fetch_in_course, insert_missing, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell.v1.visits_pb2 import Visit
from stepwell_classroom.classes.member_rows import lock_term
from stepwell_classroom.classes.members import present_members, read_member, require_members
from stepwell_classroom.classes.tables import links
from stepwell_classroom.classes.terms import resolve_term
from stepwell_classroom.context import Context
from stepwell_classroom.visits.store import end_visits, open_visit

_KEY_NAME = "personal links"
_LINKS = keyed_query(select(links), links.c.learner)


class LinkCalls:
    """The saved replies are empty, so that no secret is stored. A retry reads the links again."""

    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._client = context.client

    async def create_links(self, request: classes.CreateLinksRequest) -> classes.CreateLinksResponse:
        def chosen(connection: Connection, term_id: str) -> list[classes.Member]:
            if request.HasField("learner"):
                return [_present_member(connection, request.course, term_id, request.learner)]
            return present_members(connection, request.course, term_id, request.group)

        def create(transaction: Transaction) -> classes.CreateLinksResponse:
            term_id = resolve_term(transaction.connection, request.course, request.term_id)
            lock_term(transaction, request.course, term_id)
            _create(transaction, request.course, term_id, chosen(transaction.connection, term_id))
            return classes.CreateLinksResponse()

        def read(connection: Connection) -> list[classes.PersonalLink]:
            term_id = resolve_term(connection, request.course, request.term_id)
            return read_links(connection, request.course, term_id, chosen(connection, term_id))

        await self._client.get_course(GetCourseRequest(course=request.course))
        await apply_once(self._store, request, classes.CreateLinksResponse, create, request.learner)
        return classes.CreateLinksResponse(links=await self._store.read(read))

    async def replace_link(self, request: classes.ReplaceLinkRequest) -> classes.ReplaceLinkResponse:
        course, learner = request.course, request.learner

        def replace(transaction: Transaction) -> classes.ReplaceLinkResponse:
            term_id = resolve_term(transaction.connection, course, request.term_id)
            lock_term(transaction, course, term_id)
            member = _present_member(transaction.connection, course, term_id, learner)
            transaction.connection.execute(links.delete().filter_by(course=course, learner=learner, term=term_id))
            end_visits(transaction, course, learner)
            _create(transaction, course, term_id, [member])
            return classes.ReplaceLinkResponse()

        def read(connection: Connection) -> list[classes.PersonalLink]:
            term_id = resolve_term(connection, course, request.term_id)
            return read_links(connection, course, term_id, require_members(connection, course, term_id, [learner]))

        await apply_once(self._store, request, classes.ReplaceLinkResponse, replace, learner)
        return classes.ReplaceLinkResponse(link=next(iter(await self._store.read(read)), None))

    async def open_link(self, request: classes.OpenLinkRequest) -> classes.OpenLinkResponse:
        visit = await self._store.read(partial(_visit_of, request.secret))
        if request.check_only:
            return classes.OpenLinkResponse(course=visit.course)

        def enter(transaction: Transaction) -> str:
            # Under this lock, the link is neither replaced nor its learner removed before the visit is stored.
            lock_term(transaction, visit.course, visit.term_id, shared=True)
            return open_visit(transaction, _visit_of(request.secret, transaction.connection))

        return classes.OpenLinkResponse(token=await self._store.write(enter), course=visit.course)


def read_links(
    connection: Connection, course: str, term_id: str, members: Sequence[classes.Member]
) -> list[classes.PersonalLink]:
    """Return the links of those of the members who have one that this Stepwell made for this course."""
    key, paths = _key(connection), {}
    for row in fetch_in_course(connection, _LINKS, course, [member.learner for member in members]):
        secret = _secret(key, course, term_id, row.learner, row.salt)
        if row.term == term_id and row.digest == _digest(secret, course, term_id, row.learner):
            paths[row.learner] = f"/link/{secret}"
    return [classes.PersonalLink(member=one, path=paths[one.learner]) for one in members if one.learner in paths]


def _create(transaction: Transaction, course: str, term_id: str, members: Sequence[classes.Member]) -> None:
    """Make a link for each of the members who has none to show."""
    connection = transaction.connection
    insert_missing(connection, runtime_tables.secrets, [{"name": _KEY_NAME, "value": secrets.token_bytes(32)}])
    key, rows = _key(connection), []
    have = {link.member.learner for link in read_links(connection, course, term_id, members)}
    for learner in (member.learner for member in members if member.learner not in have):
        secret = _secret(key, course, term_id, learner, salt := secrets.token_hex(16))
        hashes = {"digest": _digest(secret, course, term_id, learner), "finder": _digest(secret), "salt": salt}
        rows.append({"course": course, "learner": learner, "term": term_id, "created": transaction.now, **hashes})
    insert_missing(connection, links, rows)


def _visit_of(secret: str, connection: Connection) -> Visit:
    """Return the visit that a link opens. Raise NOT_FOUND if it opens none."""
    for row in connection.execute(select(links).filter_by(finder=_digest(secret))).all():
        member = read_member(connection, row.course, row.term, row.learner)
        if member and row.digest == _digest(secret, row.course, row.term, row.learner):
            if member.left:
                raise CallError(StatusCode.NOT_FOUND, "You are no longer in this class. Ask your teacher.")
            return Visit(course=row.course, term_id=row.term, learner=row.learner, name=member.name or row.learner)
    problem = "This link is incomplete, or has been replaced. Copy all of it, or ask your teacher for a new one."
    raise CallError(StatusCode.NOT_FOUND, problem)


def _present_member(connection: Connection, course: str, term_id: str, learner: str) -> classes.Member:
    (member,) = require_members(connection, course, term_id, [learner])
    if member.left:
        raise CallError(StatusCode.FAILED_PRECONDITION, f"{learner!r} has left the class. Bring them back first.")
    return member


def _key(connection: Connection) -> bytes:
    return connection.scalar(select(runtime_tables.secrets.c.value).filter_by(name=_KEY_NAME)) or b""


def _secret(key: bytes, *about: str) -> str:
    """Return 160 bits in small letters and digits, which no mail program takes for punctuation."""
    return base64.b32encode(hmac.digest(key, "\0".join(about).encode(), "sha256")[:20]).decode().lower()


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
