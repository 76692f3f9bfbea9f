"""Erasing a learner, and deleting a course."""

from collections.abc import Sequence

from sqlalchemy import exists, func, select

from stepwell.limits import BATCH
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import erase_rows, erase_runtime_rows, lock_courses, write_tombstones
from stepwell.runtime.messaging.topics import ERASURES, Event
from stepwell.v1.events_pb2 import Erased
from stepwell_psychometrics_inference.courses import catalog
from stepwell_psychometrics_inference.response_log import journal
from stepwell_psychometrics_inference.response_log.import_undo import delete_responses
from stepwell_psychometrics_inference.tables import (
    accounts,
    aliases,
    held,
    learners,
    metadata,
    overlaps,
    responses,
    summaries,
)


def erase_learner(transaction: Transaction, course: str, learner: str) -> int:
    """Erase a learner here, and tell the other services to. Return the number of responses that they had."""
    lock_courses(transaction, [course], alone=True)
    catalog.get_course(transaction.connection, course)
    ids = transaction.connection.scalars(select(responses.c.id).filter_by(course=course, learner=learner)).all()
    others = transaction.connection.scalars(select(aliases.c.alias).filter_by(course=course, learner=learner)).all()
    waiting = transaction.connection.scalars(select(held.c.id).filter_by(course=course, learner=learner)).all()
    # Ids get tombstones too, as an old response may be sent again with no time, or with one in the future.
    names = ((course, learner, id_) for id_ in (*ids, *others, *waiting))
    written = write_tombstones(transaction, names, transaction.now)
    journal.publish(transaction, "tombstones", ({"course": course, **row} for row in written))
    erase_rows(transaction, metadata, course, learner, transaction.now)
    transaction.publish(ERASURES, course, learner, Erased(course=course, learner=learner))
    return len(ids)


def delete_course(transaction: Transaction, course: str) -> None:
    """Delete a course here, and tell the other services to. The rows of a large one go in the background."""
    # The course's row first, as an edit takes it.
    catalog.lock_existing_course(transaction, course)
    lock_courses(transaction, [course], alone=True)
    catalog.mark_deleted(transaction, course)
    erase_rows(transaction, metadata, course, "", transaction.now)
    transaction.publish(ERASURES, course, "", Erased(course=course))


def reapply_erasures(transaction: Transaction, events: Sequence[Event[Erased]]) -> None:
    """Apply erasures that have no tombstone here, as they were made after the backup that was restored."""
    connection = transaction.connection
    for event in events:
        course, learner, time = event.message.course, event.message.learner, event.record.began
        if not learner:
            catalog.mark_deleted(transaction, course)
            erase_rows(transaction, metadata, course, "", time)
            continue
        # What the learner did after the erasure may have been taken up first.
        earlier = (func.coalesce(responses.c.time, 0) <= time) | (responses.c.received <= time)
        theirs = select(responses.c.id, responses.c.learner).filter_by(course=course, learner=learner)
        old = connection.execute(theirs.where(earlier)).all()
        write_tombstones(transaction, [(course, learner, row.id) for row in old], time)
        for start in range(0, len(old), BATCH):
            delete_responses(connection, course, old[start : start + BATCH])
        connection.execute(held.delete().filter_by(course=course, learner=learner).where(held.c.created <= time))
        any_left = exists().where(responses.c.course == course, responses.c.learner == learner)
        for table in (learners, accounts, overlaps, summaries):
            connection.execute(table.delete().filter_by(course=course, learner=learner).where(~any_left))
        erase_runtime_rows(transaction, course, learner, time)
