"""The tests whose answers were corrected and that have yet to be rescored, and the list of those that have been."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, exists, literal, select, tuple_

from stepwell.runtime.db.sql import AnyRow, fetch_by_keys, insert_missing, keyed_query, upsert
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.messaging.topics import Event
from stepwell.runtime.sessions.step_log import StepLog
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.events_pb2 import MarksCorrected
from stepwell_cat_selector.tables import corrected, rescorings, tests

_BATCH = 32
_CLAIM_SECONDS = 20
"""After this, another replica takes the tests that one has claimed and not rescored."""
_c, _r = corrected.c, rescorings.c
_TESTS = StepLog(tests, cat.Test)
_OF_LEARNERS = keyed_query(select(tests.c.course, tests.c.learner, tests.c.id), tests.c.learner)
_IS_READY = ~exists().where(tests.c.course == _c.course, tests.c.id == _c.test, ~tests.c.finished)
"""An open test waits, as a new version would refuse its learner's next answer."""


def note_corrections(transaction: Transaction, events: Sequence[Event[MarksCorrected]]) -> None:
    """Queue the tests that the corrected responses belong to. A response's id starts with its test's."""
    ids: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for message in (event.message for event in events if event.message.response_ids):
        ids[message.course, message.learner] += message.response_ids
    new = {"created": transaction.now, "due": transaction.now, "token": uuid.uuid4().hex}
    rows = [
        {"course": course, "test": test, "learner": learner, **new}
        for course, learner, test in sorted(map(tuple, fetch_by_keys(transaction.connection, _OF_LEARNERS, ids)))
        if any(response.startswith(f"{test}-") for response in ids[course, learner])
    ]
    upsert(transaction.connection, corrected, rows)


def note_all_tests(transaction: Transaction) -> None:
    """Queue every test, since corrections were lost. One whose marks are up to date stays as it is."""
    t, time = tests.c, literal(transaction.now)
    is_queued = exists().where(_c.course == t.course, _c.test == t.id)
    found = select(t.course, t.id, t.learner, t.created, time, literal(uuid.uuid4().hex))
    columns = ["course", "test", "learner", "created", "due", "token"]
    transaction.connection.execute(corrected.insert().from_select(columns, found.where(t.learner != "", ~is_queued)))


def has_due(connection: Connection) -> bool:
    return connection.scalars(select(exists().where(_c.due <= now(), _IS_READY))).one()


def claim_due(transaction: Transaction) -> Sequence[AnyRow]:
    """Return some of the queued tests that have finished, and keep other replicas off them for a while."""
    due = select(corrected).where(_c.due <= transaction.now, _IS_READY).order_by(_c.due).limit(_BATCH)
    rows = transaction.connection.execute(due.with_for_update(skip_locked=True)).all()
    postpone(rows, _CLAIM_SECONDS, transaction)
    return rows


def postpone(rows: Sequence[AnyRow], seconds: float, transaction: Transaction) -> None:
    theirs = tuple_(_c.course, _c.test, _c.token).in_([(row.course, row.test, row.token) for row in rows])
    transaction.connection.execute(corrected.update().where(theirs).values(due=transaction.now + seconds))


def settle(row: AnyRow, test: cat.Test | None, transaction: Transaction) -> bool:
    """Take a test off the queue, and list its rescorings. Return False, having done neither, after a new correction."""
    done = corrected.delete().filter_by(course=row.course, test=row.test, token=row.token)
    if not transaction.connection.execute(done).rowcount:
        return False
    # Dated like the test, so that an erasure of the one covers the other.
    started = test.started.ToMicroseconds() / 1e6 if test else 0
    about = {"course": row.course, "test": row.test, "learner": row.learner, "created": started}
    listed = [
        {**about, "item": change.item, "number": number, "time": rescoring.time.ToMicroseconds() / 1e6}
        for number, rescoring in enumerate(test.rescorings if test else ())
        for change in rescoring.marks
    ]
    insert_missing(transaction.connection, rescorings, listed)
    return True


def rescorings_page(request: cat.ListRescoringsRequest, connection: Connection) -> cat.ListRescoringsResponse:
    def entry(row: AnyRow) -> cat.RescoredTest:
        test = _TESTS.by_ids(connection, [(request.course, row.test)])[0].session
        return cat.RescoredTest(
            test_id=test.id, learner=test.learner, exam=test.settings.exam, rescoring=test.rescorings[row.number]
        )

    order = _r.time, _r.test, _r.number
    is_kept = exists().where(tests.c.course == _r.course, tests.c.id == _r.test)
    query = select(*order).where(_r.course == request.course, _r.item == request.item, is_kept)
    found, token = fetch_page(connection, request, query, order, entry, descending=True)
    pending = connection.scalars(select(exists().where(_c.course == request.course, _IS_READY))).one()
    return cat.ListRescoringsResponse(tests=found, next_page_token=token, pending=pending)
