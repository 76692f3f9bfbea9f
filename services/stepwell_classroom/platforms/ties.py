"""The courses of platforms, and the course and term that each is tied to."""

import hashlib
import json

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.course.names import searchable
from stepwell.lti.launches import Launch
from stepwell.runtime.db.formats import decode_message
from stepwell.runtime.db.sql import AnyRow, acquire_locks, lock_number, upsert
from stepwell.runtime.db.store import Transaction, now
from stepwell.v1.platforms_pb2 import Platform, PlatformCourse, TermChoice
from stepwell_classroom.assignments.store import copy_assignments
from stepwell_classroom.classes.terms import check_name_is_free, create_term, resolve_term
from stepwell_classroom.deliveries.outbox import drop_deliveries
from stepwell_classroom.platforms.tables import (
    line_items,
    platform_courses,
    platforms,
    resource_links,
    scores,
    subjects,
    ties,
)
from stepwell_classroom.visits.store import end_visits

SCORE = "score"
"""The kind of a score's delivery."""
PLATFORM_COURSES = select(
    platform_courses,
    *(platforms.c[name] for name in ("format", "platform")),
    *(ties.c[name] for name in ("course", "term", "sync_due", "synced", "sync_problem")),
).select_from(
    platform_courses.join(platforms, platforms.c.id == platform_courses.c.platform_id).outerjoin(
        ties, ties.c.platform_course == platform_courses.c.id
    )
)
"""The query for platforms' courses, each with its platform and its tie. `course` is null while it waits."""

_HOUR = 3600


def platform_in(row: AnyRow) -> Platform:
    return decode_message(Platform, row.format, row.platform)


def platform_course_message(row: AnyRow) -> PlatformCourse:
    message = PlatformCourse(
        id=row.id,
        platform_id=row.platform_id,
        platform_name=platform_in(row).name,
        deployment=row.deployment,
        title=row.title,
        course=row.course,
        term_id=row.term,
        has_class_list=bool(row.members_url),
        has_gradebook=bool(row.line_items_url),
        syncing=row.sync_due is not None and row.sync_due <= now(),
        sync_problem=row.sync_problem,
    )
    set_time(message.last_launch, row.launched)
    if row.synced:
        set_time(message.synced, row.synced)
    return message


def read_platform_course(connection: Connection, platform_course_id: str, tied_to: str | None = None) -> AnyRow:
    """Return a row of `PLATFORM_COURSES`. Raise NOT_FOUND if there is none, or it is not `tied_to` that course."""
    row = connection.execute(PLATFORM_COURSES.where(platform_courses.c.id == platform_course_id)).first()
    if row is None or tied_to not in (None, row.course):
        where = "known" if tied_to is None else f"tied to {tied_to!r}"
        raise CallError(StatusCode.NOT_FOUND, f"That course of a platform is not {where}.")
    return row


def note_launch(transaction: Transaction, platform: Platform, launch: Launch) -> AnyRow:
    """Store what a launch says of its course, and return that as a row of `PLATFORM_COURSES`."""
    key = hashlib.sha256(json.dumps([platform.id, launch.deployment, launch.context.id]).encode()).hexdigest()[:20]
    lock_tie(transaction, key, shared=True)
    known = transaction.connection.execute(PLATFORM_COURSES.where(platform_courses.c.id == key)).first()
    # A request for deep linking may leave out the services.
    said = {
        "title": launch.course_title,
        "members_url": launch.class_list.context_memberships_url or (known.members_url if known else ""),
        "line_items_url": launch.gradebook.lineitems or (known.line_items_url if known else ""),
    }
    # A whole class launches at once, so the row is written only now and then.
    if known and known.launched > transaction.now - _HOUR and all(getattr(known, n) == said[n] for n in said):
        return known
    fixed = {"id": key, "platform_id": platform.id, "deployment": launch.deployment, "launched": transaction.now}
    upsert(transaction.connection, platform_courses, [fixed | said | {"words": searchable(launch.course_title)}])
    if known and (known.sync_due is None or (said["members_url"] and not known.members_url)):
        request_sync(transaction, key)
    return read_platform_course(transaction.connection, key)


def request_sync(transaction: Transaction, platform_course_id: str, due: float = 0) -> None:
    """Have a tied course's class list and columns fetched at the time `due`, or now."""
    transaction.connection.execute(
        ties.update().filter_by(platform_course=platform_course_id).values(sync_due=due or transaction.now)
    )


def tie(transaction: Transaction, platform_course_id: str, course: str, choice: TermChoice) -> AnyRow:
    """Tie a platform's course to a term, and return its row. Raise ALREADY_EXISTS if it is tied."""
    connection = transaction.connection
    lock_tie(transaction, platform_course_id)
    if (found := read_platform_course(connection, platform_course_id)).course is not None:
        raise CallError(StatusCode.ALREADY_EXISTS, f"{found.title} is tied to a course already. Untie it first.")
    if choice.WhichOneof("term") == "new_term":
        source = choice.copy_from_term_id and resolve_term(connection, course, choice.copy_from_term_id)
        check_name_is_free(transaction, course, choice.new_term)
        term_id = create_term(transaction, course, choice.new_term).id
        if source:
            copy_assignments(transaction, course, source, term_id)
    else:
        term_id = resolve_term(connection, course, choice.term_id)
    row = {"platform_course": platform_course_id, "course": course, "term": term_id, "sync_problem": ""}
    connection.execute(ties.insert().values(**row, sync_due=transaction.now, created=transaction.now))
    return read_platform_course(connection, platform_course_id)


def lock_tie(transaction: Transaction, platform_course_id: str, *, shared: bool = False) -> None:
    """Keep a tie as it is until the commit. Launches share the lock, so that none opens a visit behind an untying."""
    acquire_locks(transaction.connection, [lock_number("tie", platform_course_id)], shared=shared)


def untie(transaction: Transaction, course: str, platform_course_id: str) -> None:
    """End a tie, the visits that it may have opened, and the sending of its scores. The class and its marks stay."""
    connection, ours = transaction.connection, {"course": course, "platform_course": platform_course_id}
    lock_tie(transaction, platform_course_id)
    for line_item in connection.scalars(select(line_items.c.id).filter_by(**ours)).all():
        stop_sending(transaction, course, line_item)
    for learner in ["", *connection.scalars(select(subjects.c.learner).filter_by(**ours))]:
        end_visits(transaction, course, learner)
    for table in (resource_links, subjects, ties):
        connection.execute(table.delete().filter_by(**ours))


def stop_sending(transaction: Transaction, course: str, line_item: str) -> None:
    """Stop sending to a line item, and forget what was sent."""
    transaction.connection.execute(line_items.delete().filter_by(course=course, id=line_item))
    transaction.connection.execute(scores.delete().filter_by(course=course, line_item=line_item))
    drop_deliveries(transaction, course, SCORE, target=line_item)
