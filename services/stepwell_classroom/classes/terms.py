"""A course's terms. They are numbered from 1, and the newest is the current one."""

from grpc import StatusCode
from sqlalchemy import Connection, func, select

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.runtime.db.sql import acquire_locks, lock_number, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.classes_pb2 import Term
from stepwell_classroom.classes.tables import terms

_FIRST_NAME = "First term"


def resolve_term(connection: Connection, course: str, term_id: str | None) -> str:
    """Return the id of this term, or with none, of the current one. Raise NOT_FOUND."""
    newest = connection.scalar(select(func.max(terms.c.number)).filter_by(course=course)) or 1
    if not term_id:
        return str(newest)
    if term_id not in map(str, range(1, newest + 1)):
        raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no term {term_id!r}.")
    return term_id


def read_terms(connection: Connection, course: str) -> list[Term]:
    """Return the course's terms, the newest first."""
    found = {1: Term(id="1", course=course, name=_FIRST_NAME)}
    for row in connection.execute(select(terms).filter_by(course=course)):
        found[row.number] = Term(id=str(row.number), course=course, name=row.name)
        if row.number > 1:
            set_time(found[row.number].created, row.created)
    return [found[number] for number in sorted(found, reverse=True)]


def create_term(transaction: Transaction, course: str, name: str) -> Term:
    """Start a term with an empty class. It becomes the current one."""
    _lock_terms(transaction, course)
    return _save(transaction, course, int(resolve_term(transaction.connection, course, None)) + 1, name)


def rename_term(transaction: Transaction, course: str, term_id: str, name: str) -> Term:
    _lock_terms(transaction, course)
    return _save(transaction, course, int(resolve_term(transaction.connection, course, term_id)), name)


def check_name_is_free(transaction: Transaction, course: str, name: str, term_id: str = "") -> None:
    """Raise InputError if a term other than `term_id` has this name."""
    _lock_terms(transaction, course)
    wanted = " ".join(name.split())
    if any(term.name == wanted and term.id != term_id for term in read_terms(transaction.connection, course)):
        raise InputError(f"There is already a term named {wanted!r}. Choose another name.")


def _lock_terms(transaction: Transaction, course: str) -> None:
    acquire_locks(transaction.connection, [lock_number("terms", course)])


def _save(transaction: Transaction, course: str, number: int, name: str) -> Term:
    check_id("term's name", name := " ".join(name.split()))
    row = {"course": course, "number": number, "name": name, "created": transaction.now}
    upsert(transaction.connection, terms, [row])
    return next(term for term in read_terms(transaction.connection, course) if term.id == str(number))
