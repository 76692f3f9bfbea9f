"""Keeps a term's class in step with the learners of the platforms' courses that are tied to it."""

from collections.abc import Sequence

from sqlalchemy import select

from stepwell.lti.people import Person, learner_id
from stepwell.runtime.db.sql import AnyRow, fetch_in_course, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import erased_at
from stepwell.v1.classes_pb2 import Member
from stepwell_classroom.classes.members import enrol, read_members
from stepwell_classroom.platforms.scores import queue_earlier_scores
from stepwell_classroom.platforms.tables import subjects, ties
from stepwell_classroom.platforms.ties import platform_in

_SUBJECTS = keyed_query(select(subjects), subjects.c.learner)


def admit(transaction: Transaction, tied: AnyRow, people: Sequence[Person], *, in_person: bool) -> list[Member]:
    """Put a platform's learners in the class, and return them.

    Somebody whom a teacher has marked as having left stays so. Somebody who was erased returns only `in_person`.
    """
    connection, issuer = transaction.connection, platform_in(tied).issuer
    named = {learner_id(issuer, person.subject): person for person in people}
    rows = fetch_in_course(connection, _SUBJECTS, tied.course, named)
    if not in_person:
        strangers = named.keys() - {row.learner for row in rows}
        for _, learner in erased_at(transaction, [(tied.course, learner) for learner in strangers]):
            del named[learner]
    present = {row.learner for row in rows if row.platform_course == tied.id and row.seen}
    known = {member.learner: member for member in read_members(connection, tied.course, tied.term, named)}
    left = {learner for learner in present & known.keys() if known[learner].left}
    members = [Member(learner=learner, name=one.full_name, left=learner in left) for learner, one in named.items()]
    enrol(transaction, tied.course, tied.term, members)
    ours = {"course": tied.course, "platform_course": tied.id, "seen": transaction.now, "created": transaction.now}
    upsert(connection, subjects, [ours | {"learner": one, "subject": named[one].subject} for one in sorted(named)])
    if returning := known.keys() - present:
        queue_earlier_scores(transaction, tied.course, tied.id, learners=returning)
    return members


def dismiss_unseen(transaction: Transaction, tied: AnyRow, since: float) -> None:
    """Mark as having left those whom the platform has not shown since then, unless another tied course has them."""
    connection = transaction.connection
    unseen = subjects.update().filter_by(course=tied.course, platform_course=tied.id).where(subjects.c.seen < since)
    gone = connection.scalars(unseen.values(seen=None).returning(subjects.c.learner)).all()
    others = set(connection.scalars(select(ties.c.platform_course).filter_by(course=tied.course, term=tied.term)))
    rows = fetch_in_course(connection, _SUBJECTS, tied.course, gone)
    leaving = set(gone) - {row.learner for row in rows if row.seen and row.platform_course in others}
    members = read_members(connection, tied.course, tied.term, leaving)
    enrol(transaction, tied.course, tied.term, [Member(learner=member.learner, left=True) for member in members])
