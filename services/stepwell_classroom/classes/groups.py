"""Renaming a group. It is only a name, which its members and its assignments hold."""

from collections.abc import Iterable

from grpc import StatusCode

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.runtime.db.store import Transaction
from stepwell_classroom.assignments.grading import lock_assignment
from stepwell_classroom.assignments.store import find_assignments, read_assignments, set_groups
from stepwell_classroom.classes.member_rows import lock_term
from stepwell_classroom.classes.members import read_members, save_members, tidy_member


def rename_group(transaction: Transaction, course: str, term_id: str, old: str, new: str) -> None:
    """Rename a group. A name in use is refused, as it would change who is set which assignments."""
    connection = transaction.connection

    def renamed(groups: Iterable[str]) -> list[str]:
        return [new if group == old else group for group in groups]

    # Whatever needs both locks takes an assignment's before its term's.
    keys = sorted((course, one.id) for one in read_assignments(connection, course, term_id))
    for key in keys:
        lock_assignment(transaction, *key)
    lock_term(transaction, course, term_id)
    assignments, members = find_assignments(connection, keys), read_members(connection, course, term_id)
    if not (theirs := [member for member in members if old in member.groups]):
        raise CallError(StatusCode.NOT_FOUND, f"The class has no group {old!r}.")
    if new == old:
        return
    if any(new in groups for groups in [one.groups for one in members] + [one.groups for one in assignments]):
        raise InputError(f"There is already a group named {new!r}. Choose another name.")
    for assignment in assignments:
        if old in assignment.groups:
            set_groups(connection, assignment, renamed(assignment.groups))
    changed = [tidy_member(one.learner, one.name, renamed(one.groups), one.left) for one in theirs]
    save_members(transaction, course, term_id, changed)
