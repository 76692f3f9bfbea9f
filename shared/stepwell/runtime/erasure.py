"""Erasing a learner or a course from a service, and the tombstones that keep a replay or a retry from undoing that.

A tombstone is a keyed hash of the erased name, with the time. An erasure covers all that began before that time, so the
clocks of a cluster must be in step.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from sqlalchemy import BindParameter, Connection, MetaData, Table, bindparam, exists, select

from stepwell.runtime.db import tables
from stepwell.runtime.db.sql import Values, acquire_locks, fetch, insert_missing, lock_number, upsert
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.db.tables import course_origins, letters, loaded_tombstones, loads, replies, tombstones
from stepwell.runtime.deletion import EMPTIED_REPLY, created_by, start_deletion
from stepwell.runtime.messaging.outbox import erase_events
from stepwell.runtime.messaging.topics import Event
from stepwell.v1.events_pb2 import Erased

Name = TypeVar("Name", bound=tuple[str, ...])
"""`(course, learner)`, or that and the id of something of theirs. The learner "" stands for the whole course."""

_IN_LIST = 5_000
_SERVICE: BindParameter[str] = bindparam("service")
_COURSES: BindParameter[Sequence[str]] = bindparam("courses", expanding=True)
_HAS_TOMBSTONES = select(
    exists().where(tombstones.c.service == _SERVICE).label("own"),
    exists().where(loaded_tombstones.c.service == _SERVICE).label("loaded"),
)
_LOADED = select(loads.c.course).where(loads.c.service == _SERVICE, loads.c.course.in_(_COURSES))
_ORIGINS = select(course_origins).where(
    course_origins.c.service == _SERVICE, course_origins.c.course.in_(_COURSES), course_origins.c.secret.is_not(None)
)


def make_tombstone_key(connection: Connection) -> None:
    insert_missing(connection, tables.secrets, [{"name": "tombstones", "value": os.urandom(32)}])


def lock_courses(transaction: Transaction, courses: Iterable[str], *, alone: bool = False) -> None:
    """Lock courses until the commit. Writers share the lock, unless they take it `alone`, as an erasure does."""
    locks = (lock_number("course", transaction.service, course) for course in set(courses))
    acquire_locks(transaction.connection, locks, shared=not alone)
    if alone:
        # The erasure must be later than all that was stored while it waited.
        transaction.now = now()


def tombstone_key(connection: Connection) -> bytes:
    """Return the secret with which this database hashes erased names."""
    key: bytes = connection.scalars(select(tables.secrets.c.value).where(tables.secrets.c.name == "tombstones")).one()
    return key


def tombstone_digest(key: bytes, *name: str) -> bytes:
    return hashlib.blake2b("\0".join(name).encode(), key=key, digest_size=16).digest()


def erased_at(transaction: Transaction, names: Iterable[Name]) -> dict[Name, float]:
    """Return when each name was last erased, here or where its course was moved from. The others are left out.

    The deletion of a course says nothing of one that has since been loaded under its name, whose sessions may be older.
    """
    connection, service = transaction.connection, transaction.service
    (kept,) = fetch(connection, _HAS_TOMBSTONES, service=service)
    if not (kept.own or kept.loaded):
        return {}
    wanted = set(names)
    times = erased_here_at(transaction, wanted) if kept.own else {}
    if deleted := {name[0] for name in times if not name[1]}:
        replaced = set(connection.scalars(_LOADED, {"service": service, "courses": sorted(deleted)}))
        times = {name: time for name, time in times.items() if name[1] or name[0] not in replaced}
    if kept.loaded:
        courses = sorted({name[0] for name in wanted})
        for origin in connection.execute(_ORIGINS, {"service": service, "courses": courses}).all():
            theirs = (name for name in wanted if name[0] == origin.course and name[1])
            digests = {tombstone_digest(origin.secret, origin.name, *name[1:]): name for name in theirs}
            loaded = _tombstone_times(connection, loaded_tombstones, digests, service=service, course=origin.course)
            for name, time in loaded:
                times[name] = max(time, times.get(name, time))
    return times


def erased_here_at(transaction: Transaction, names: Iterable[Name]) -> dict[Name, float]:
    """Return when each name was last erased by this service in this database. The others are left out."""
    key = tombstone_key(transaction.connection)
    digests = {tombstone_digest(key, *name): name for name in names}
    return dict(_tombstone_times(transaction.connection, tombstones, digests, service=transaction.service))


def _tombstone_times(
    connection: Connection, table: Table, digests: Mapping[bytes, Name], **ours: str
) -> Iterator[tuple[Name, float]]:
    query, keys = select(table.c.digest, table.c.time).filter_by(**ours), list(digests)
    for start in range(0, len(keys), _IN_LIST):
        for row in connection.execute(query.where(table.c.digest.in_(keys[start : start + _IN_LIST]))).all():
            yield digests[row.digest], row.time


def erase_rows(transaction: Transaction, own: MetaData, course: str, learner: str, time: float) -> None:
    """Delete the service's rows about a learner, or with no learner, start to delete those about the course.

    By the time that a service hears of an erasure, the name may be in use again. So rows `created` later stay.
    """
    if learner:
        for table in own.sorted_tables:
            # Rows that refer to another table go with the rows there.
            if "course" in table.c and "learner" in table.c and not table.foreign_keys:
                earlier = created_by(table, time)
                transaction.connection.execute(table.delete().filter_by(course=course, learner=learner).where(*earlier))
    else:
        start_deletion(transaction, own, course, time)
    erase_runtime_rows(transaction, course, learner, time)


def erase_runtime_rows(transaction: Transaction, course: str, learner: str, time: float) -> None:
    """Delete the events and dead letters about a learner or a course, and a learner's replies. Write a tombstone."""
    connection = transaction.connection
    ours = {"service": transaction.service, "course": course} | ({"learner": learner} if learner else {})
    erase_events(connection, transaction.service, course, learner, time)
    connection.execute(letters.delete().filter_by(**ours).where((letters.c.began <= time) | (letters.c.since <= time)))
    if learner:
        # Their later replies go too, as they can show an earlier test.
        connection.execute(replies.update().filter_by(**ours).values(EMPTIED_REPLY))
    else:
        for table in (tables.course_copies, tables.llm_tokens, loads):
            connection.execute(table.delete().filter_by(**ours))
    write_tombstones(transaction, [(course, learner)], time)


def write_tombstones(transaction: Transaction, names: Iterable[Name], time: float) -> Sequence[Values]:
    """Record that the names were erased at this time. Return the rows written to `tombstones`."""
    key, ours = tombstone_key(transaction.connection), {"service": transaction.service, "time": time}
    rows = [
        ours | {"digest": tombstone_digest(key, *name), "scope": tombstone_digest(key, name[0], "")}
        for name in set(names)
    ]
    upsert(transaction.connection, tombstones, rows, if_greater="time")
    return rows


def apply_erasures(own: MetaData, transaction: Transaction, events: Sequence[Event[Erased]]) -> None:
    """Erase what each event names. This is the default consumer of the `erasures` topic."""
    for event in events:
        erase_rows(transaction, own, event.message.course, event.message.learner, event.record.began)
