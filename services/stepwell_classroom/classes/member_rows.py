"""Reading and locking the rows of a class's members."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, select

from stepwell.runtime.db.sql import AnyRow, acquire_locks, fetch_in_course, keyed_query, lock_number
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.v1.classes_pb2 import Member
from stepwell_classroom.classes.tables import members, rankings

NAME, MEAN, MASTERY = "name", "mean", "mastery"
"""The orders of a class, beside that by each assignment."""

_READ = keyed_query(select(members), members.c.learner)
_LOCK = keyed_query(select(members).order_by(members.c.learner, members.c.term).with_for_update(), members.c.learner)
_EVERYBODY = select(rankings.c.learner).filter_by(
    course=bindparam("course"), term=bindparam("term"), sort=NAME, group_name=""
)


def lock_term(transaction: Transaction, course: str, term_id: str, *, shared: bool = False) -> None:
    """Keep others from changing the term's members and assignments until the commit. Changes of grades share this."""
    lock_courses(transaction, [course])
    acquire_locks(transaction.connection, [lock_number("class", course, term_id)], shared=shared)


def member_rows(
    connection: Connection, course: str, term_id: str | None, learners: Collection[str] | None, *, lock: bool = False
) -> Sequence[AnyRow]:
    """Return the rows of these learners, or of all of a term's. With no term, return their rows in every term."""
    if learners is None:
        learners = connection.scalars(_EVERYBODY, {"course": course, "term": term_id}).all()
    rows = fetch_in_course(connection, _LOCK if lock else _READ, course, learners)
    return [row for row in rows if term_id in (None, row.term)]


def latest_names(connection: Connection, course: str, learners: Collection[str]) -> dict[str, str]:
    """Return the name of each of these learners who is a member of any term: that of the latest to name them, or ""."""
    rows = sorted(member_rows(connection, course, None, learners), key=lambda row: (bool(row.name), int(row.term)))
    return {row.learner: row.name for row in rows}


def member_from(row: AnyRow) -> Member:
    return Member(learner=row.learner, name=row.name, groups=row.group_names.splitlines(), left=row.has_left)
