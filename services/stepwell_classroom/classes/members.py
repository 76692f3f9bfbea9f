"""Who is in a term's class."""

from collections.abc import Collection, Iterable, Sequence
from unicodedata import normalize

from grpc import StatusCode
from sqlalchemy import Connection

from stepwell.client import CallError
from stepwell.course.names import searchable, sort_key
from stepwell.errors import InputError
from stepwell.limits import GROUP_NAME_LENGTH, GROUPS_OF_MEMBER, ID_LENGTH, check_id
from stepwell.lti.people import is_made_up
from stepwell.runtime.db.sql import upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.classes_pb2 import Member
from stepwell_classroom.classes.mastery_order import mark_outdated
from stepwell_classroom.classes.member_rows import lock_term, member_from, member_rows
from stepwell_classroom.classes.rankings import rank_members
from stepwell_classroom.classes.tables import members as table
from stepwell_classroom.classes.terms import resolve_term
from stepwell_classroom.visits.store import end_visits


def read_member(connection: Connection, course: str, term_id: str, learner: str) -> Member | None:
    """Return a member, who may have left, or None."""
    return next(iter(read_members(connection, course, term_id, [learner])), None)


def read_members(
    connection: Connection, course: str, term_id: str, learners: Collection[str] | None = None
) -> list[Member]:
    """Return the members among these learners, or all, by name. Those who have left are included."""
    rows = member_rows(connection, course, term_id, learners)
    return [member_from(row) for row in sorted(rows, key=lambda row: (row.sort_name, row.learner))]


def present_members(connection: Connection, course: str, term_id: str | None, group: str = "") -> list[Member]:
    """Return a term's class or one of its groups, by name, without those who have left."""
    everybody = read_members(connection, course, resolve_term(connection, course, term_id))
    return [member for member in everybody if not member.left and (not group or group in member.groups)]


def require_members(connection: Connection, course: str, term_id: str, learners: Collection[str]) -> list[Member]:
    """Return these members, by name. Raise NOT_FOUND if any of the learners is not one."""
    found = read_members(connection, course, term_id, learners)
    if unknown := set(learners) - {member.learner for member in found}:
        raise CallError(StatusCode.NOT_FOUND, f"The class has no learner {min(unknown)!r}.")
    return found


def enrol(transaction: Transaction, course: str, term_id: str, members: Iterable[Member]) -> tuple[int, int]:
    """Add members, or update them. They keep their name and their groups unless given others.

    Return how many were added, and how many changed.
    """
    given = {member.learner: member for member in members}

    def changes() -> tuple[dict[str, Member], list[Member]]:
        known = {one.learner: one for one in read_members(transaction.connection, course, term_id, given)}
        merged = (_merged(member, known.get(learner, Member())) for learner, member in given.items())
        return known, [member for member in merged if member != known.get(member.learner)]

    # Most launches change nothing, and need not wait for each other.
    if not changes()[1]:
        return 0, 0
    lock_term(transaction, course, term_id)
    known, changed = changes()
    save_members(transaction, course, term_id, changed)
    new = [member.learner for member in changed if member.learner not in known]
    mark_outdated(transaction, course, new)
    return len(new), len(changed) - len(new)


def save_members(transaction: Transaction, course: str, term_id: str, members: Sequence[Member]) -> None:
    """Store members as they are given, and end the visits of those who leave. The term must be locked."""
    gone = [member.learner for member in members if member.left]
    for row in member_rows(transaction.connection, course, term_id, gone):
        if not row.has_left:
            end_visits(transaction, course, row.learner)
    rows = [
        {
            "course": course,
            "learner": member.learner,
            "term": term_id,
            "name": member.name,
            "group_names": "\n".join(member.groups),
            "has_left": member.left,
            "words": _search_words(member),
            "sort_name": sort_key(member.name or member.learner),
            "created": transaction.now,
        }
        for member in sorted(members, key=lambda member: member.learner)
    ]
    upsert(transaction.connection, table, rows)
    rank_members(transaction.connection, course, term_id, [member.learner for member in members])


def tidy_member(learner: str, name: str, groups: Iterable[str], left: bool) -> Member:
    """Return a member with each name on one line, and the groups in order. Raise InputError beyond the limits."""
    check_id("learner", learner)
    distinct = sorted(set(filter(None, map(one_line, groups))), key=lambda group: (sort_key(group), group))
    if len(distinct) > GROUPS_OF_MEMBER:
        raise InputError(f"{learner!r} would be in {len(distinct):,} groups. The limit is {GROUPS_OF_MEMBER}.")
    for group in distinct:
        if len(group) > GROUP_NAME_LENGTH:
            problem = f"The name of the group {group[:30]!r}… has {len(group):,} characters."
            raise InputError(f"{problem} The limit is {GROUP_NAME_LENGTH}.")
    return Member(learner=learner, name=one_line(name)[:ID_LENGTH], groups=distinct, left=left)


def one_line(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("\0", "").split())


def _search_words(member: Member) -> str:
    """Return what a search compares. A made-up id is left out, as short names such as "Ed" turn up in it by chance."""
    return searchable(member.name if member.name and is_made_up(member.learner) else f"{member.learner}\n{member.name}")


def _merged(given: Member, known: Member) -> Member:
    return tidy_member(given.learner, one_line(given.name) or known.name, given.groups or known.groups, given.left)
