"""Which assignment a platform's link opens, and which a column of its gradebook gets the scores of.

Only an assignment of the tied term can be either. `tied` is a row of `PLATFORM_COURSES`.
"""

import hashlib
import json

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.lti.launches import ALL_ASSIGNMENTS
from stepwell.runtime.db.sql import AnyRow, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Assignment
from stepwell_classroom.assignments.store import find_assignments, read_assignment, read_assignments
from stepwell_classroom.platforms.scores import queue_earlier_scores, withdraw_scores
from stepwell_classroom.platforms.tables import line_items, resource_links
from stepwell_classroom.platforms.ties import request_sync, stop_sending


def follow_link(transaction: Transaction, tied: AnyRow, link: str, named: str, line_item_url: str) -> str | None:
    """Return the id of a link's assignment, ALL_ASSIGNMENTS for the list, or None if a teacher has yet to choose.

    From now on, the link's column gets that assignment's scores.
    """
    connection = transaction.connection
    ours = {"course": tied.course, "platform_course": tied.id, "link": link, "named": named}
    chosen = connection.scalar(select(resource_links.c.assignment).filter_by(**ours))
    found = next((one for one in (named, chosen) if one and _can_open(connection, tied, one)), None)
    if found is None:
        if found := counterpart(connection, tied, named):
            choose(transaction, tied, link, named, found, line_item_url)
    elif line_item_url and found != ALL_ASSIGNMENTS:
        send_scores_to(transaction, tied, line_item_url, found)
    elif found != chosen:
        choose(transaction, tied, link, named, found, line_item_url)
    return found


def read_tied_assignment(connection: Connection, tied: AnyRow, assignment_id: str) -> Assignment:
    """Return an assignment. Raise InputError unless it is of the tied term."""
    if (assignment := read_assignment(connection, tied.course, assignment_id)).term_id != tied.term:
        raise InputError(f"{assignment.name} is of another term than the one that {tied.title} is tied to.")
    return assignment


def counterpart(connection: Connection, tied: AnyRow, named: str) -> str | None:
    """Return the id of the tied term's assignment that an id stands for, or None.

    A course that was copied on the platform names the assignments of an earlier term. Their copies have their names.
    """
    for original in find_assignments(connection, [(tied.course, named)] if named else []):
        if original.term_id == tied.term:
            return original.id
        alike = [one.id for one in read_assignments(connection, tied.course, tied.term) if one.name == original.name]
        if len(alike) == 1:
            return alike[0]
    return None


def choose(transaction: Transaction, tied: AnyRow, link: str, named: str, assignment: str, line_item_url: str) -> None:
    """Have a link open this assignment, for as long as it names what it does now. See to it that it has a column."""
    line_item = line_item_url and line_item_id(tied, line_item_url)
    row = {"course": tied.course, "platform_course": tied.id, "link": link, "named": named, "line_item": line_item}
    upsert(transaction.connection, resource_links, [row | {"assignment": assignment, "created": transaction.now}])
    if assignment == ALL_ASSIGNMENTS:
        stop_sending(transaction, tied.course, line_item)
    elif line_item_url:
        send_scores_to(transaction, tied, line_item_url, assignment)
    else:
        request_sync(transaction, tied.id)


def links_without_column(connection: Connection, tied: AnyRow) -> dict[str, Assignment]:
    """Return a link for each assignment that has one, and no column."""
    ours = {"course": tied.course, "platform_course": tied.id}
    served = select(line_items.c.assignment).filter_by(**ours)
    query = select(resource_links).filter_by(**ours, line_item="").where(resource_links.c.assignment.not_in(served))
    found = {(tied.course, row.assignment): row.link for row in connection.execute(query)}
    return {found[tied.course, one.id]: one for one in find_assignments(connection, found)}


def attach_column(transaction: Transaction, tied: AnyRow, link: str, url: str, assignment: str) -> None:
    """Send scores to a column that Stepwell has added for a link."""
    its = resource_links.update().filter_by(course=tied.course, platform_course=tied.id, link=link)
    transaction.connection.execute(its.values(line_item=line_item_id(tied, url)))
    send_scores_to(transaction, tied, url, assignment)


def line_item_id(tied: AnyRow, url: str) -> str:
    return "column-" + hashlib.sha256(json.dumps([tied.id, url]).encode()).hexdigest()[:20]


def send_scores_to(transaction: Transaction, tied: AnyRow, url: str, assignment: str) -> None:
    """Have a column get an assignment's scores, beginning with those that there are, and lose any other's."""
    ours = {"course": tied.course, "id": line_item_id(tied, url)}
    earlier = transaction.connection.scalar(select(line_items.c.assignment).filter_by(**ours))
    if earlier == assignment:
        return
    row = ours | {"platform_course": tied.id, "url": url, "assignment": assignment, "created": transaction.now}
    upsert(transaction.connection, line_items, [row])
    if earlier:
        withdraw_scores(transaction, transaction.connection.execute(select(line_items).filter_by(**ours)).one())
    queue_earlier_scores(transaction, tied.course, tied.id, line_item=ours["id"])


def _can_open(connection: Connection, tied: AnyRow, assignment: str) -> bool:
    if assignment == ALL_ASSIGNMENTS:
        return True
    return any(one.term_id == tied.term for one in find_assignments(connection, [(tied.course, assignment)]))
