"""Undoing an import: its responses and corrections a page at a time, and then its content and models."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection, exists, select, tuple_

from stepwell.client import CallError
from stepwell.client.convert.messages import content_from
from stepwell.course.content import Content
from stepwell.course.updates.undo import undo_edit
from stepwell.limits import check_id
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.v1.psychometrics_pb2 import UndoImportRequest, UndoImportResponse
from stepwell_psychometrics_inference import tables
from stepwell_psychometrics_inference.courses import catalog, model_store
from stepwell_psychometrics_inference.courses.fit_queue import FitQueue
from stepwell_psychometrics_inference.courses.revision_store import stored_content
from stepwell_psychometrics_inference.learners.states import invalidate_states
from stepwell_psychometrics_inference.response_log import corrections, import_overlaps, import_records, journal
from stepwell_psychometrics_inference.response_log.announcing import announce_change, announce_corrections
from stepwell_psychometrics_inference.tables import MARK, aliases, earlier_items, earlier_marks, responses, revisions

_PAGE = 1_000
_c, _m = responses.c, earlier_marks.c


async def undo_import(store: Store, fits: FitQueue, request: UndoImportRequest) -> UndoImportResponse:
    """Undo an import. If this is cut short, the import takes no more changes, and the next call finishes the job."""
    check_id("import_id", request.import_id)
    if (first := await saved_reply(store, request, UndoImportResponse)) is not None:
        return first
    course, import_id, reply = request.course, request.import_id, UndoImportResponse()
    await store.write(partial(_withdraw, course, import_id))
    while any(counts := await store.write(partial(_restore_marks, course, import_id))):
        reply.restored += counts[0]
        reply.handed_on += counts[1]
    place = "", 0
    while rows := await store.database.read(partial(_stored_after, course, import_id, place), apart=True):
        removed, handed_on = await store.write(partial(_remove_page, course, import_id, rows))
        reply.removed += removed
        reply.handed_on += handed_on
        place = rows[-1].learner, rows[-1].number
    return await apply_once(store, request, UndoImportResponse, partial(_finish, fits, request, reply))


def _withdraw(course: str, import_id: str, transaction: Transaction) -> None:
    lock_courses(transaction, [course], alone=True)
    catalog.get_course(transaction.connection, course)
    if import_records.lock_import(transaction.connection, course, import_id).undone:
        raise CallError(StatusCode.FAILED_PRECONDITION, f"The import {import_id!r} has been undone already.")
    import_records.update_import(transaction, course, import_id, withdrawn=True)


def _restore_marks(course: str, import_id: str, transaction: Transaction) -> tuple[int, int]:
    """Take back a batch of the import's corrections. A later import's correction, or a later regrade, stays.

    Return how many were taken back, and how many were handed on to a later import that had the same mark.
    """
    connection = transaction.connection
    lock_courses(transaction, [course], alone=True)
    theirs = select(earlier_marks).filter_by(course=course, import_id=import_id).order_by(_m.until.desc())
    marks = connection.execute(theirs.limit(_PAGE // 10)).all()
    invalidate_states(connection, course, {mark.learner for mark in marks})
    announce_change(transaction, course)
    holders = import_overlaps.next_holders(connection, import_records.lock_import(connection, course, import_id), marks)
    handed_on: Counter[str] = Counter()
    for mark in marks:
        response, values = {"course": course, "id": mark.id}, {name: getattr(mark, name) for name in MARK}
        later = select(_m.until, _m.import_id).filter_by(**response).where(_m.until > mark.until).order_by(_m.until)
        following, holder = connection.execute(later).first(), holders.get(mark.id)
        connection.execute(earlier_marks.delete().filter_by(**response, until=mark.until))
        if holder and not (following and (following.import_id == holder.id or following.until < holder.time)):
            connection.execute(earlier_marks.insert().values(mark._asdict() | {"import_id": holder.id}))
            handed_on[holder.id] += 1
            values = {}
        elif following:
            connection.execute(earlier_marks.update().filter_by(**response, until=following.until).values(values))
            values = {}
        elif (regraded := connection.scalar(select(_c.regraded).filter_by(**response))) is not None:
            values["regraded"] = regraded
        changed = corrections.next_changed_time(transaction)
        connection.execute(responses.update().filter_by(**response).values(**values, changed=changed))
    journal.publish_stored(transaction, course, {mark.id for mark in marks})
    announce_corrections(transaction, course, (mark.id for mark in marks))
    for heir, count in sorted(handed_on.items()):
        import_records.update_import(transaction, course, heir, corrected=tables.imports.c.corrected + count)
    return len(marks) - handed_on.total(), handed_on.total()


def _stored_after(course: str, import_id: str, place: tuple[str, int], connection: Connection) -> Sequence[AnyRow]:
    theirs = select(_c.id, _c.learner, _c.number).filter_by(course=course, import_id=import_id)
    following = theirs.where(tuple_(_c.learner, _c.number) > place).order_by(_c.learner, _c.number)
    return connection.execute(following.limit(_PAGE)).all()


def _remove_page(course: str, import_id: str, found: Sequence[AnyRow], transaction: Transaction) -> tuple[int, int]:
    """Delete the responses, or hand them on to a later import that had them too. Return the number of each."""
    connection = transaction.connection
    # Alone, so that no import is told meanwhile that these are stored.
    lock_courses(transaction, [course], alone=True)
    # Since they were found, a platform may have sent some of them, or a learner been erased.
    still = select(_c.course, _c.id, _c.learner, _c.import_id).filter_by(course=course, import_id=import_id)
    rows = connection.execute(still.where(_c.id.in_([row.id for row in found]))).all()
    holders = import_overlaps.next_holders(connection, import_records.lock_import(connection, course, import_id), rows)
    for heir in dict.fromkeys(holders.values()):
        theirs = [row for row in rows if holders.get(row.id) == heir]
        corrections.update_responses(transaction, course, theirs, {"import_id": heir.id, "received": heir.time})
        import_records.update_import(transaction, course, heir.id, stored=tables.imports.c.stored + len(theirs))
    gone = [row for row in rows if row.id not in holders]
    delete_responses(connection, course, gone)
    announce_change(transaction, course)
    journal.publish(transaction, "removals", (row._asdict() for row in gone))
    return len(gone), len(holders)


def delete_responses(connection: Connection, course: str, rows: Sequence[AnyRow]) -> None:
    """Delete responses, which the rows name by `id` and `learner`, and have their learners rebuilt."""
    if not rows:
        return
    ids, counts = [row.id for row in rows], Counter(row.learner for row in rows)
    for table in (responses, earlier_marks):
        connection.execute(table.delete().filter_by(course=course).where(table.c.id.in_(ids)))
    theirs = aliases.delete().filter_by(course=course).where(aliases.c.learner.in_(counts))
    connection.execute(theirs.where(aliases.c.id.in_(ids)))
    by_count: defaultdict[int, list[str]] = defaultdict(list)
    for learner, count in counts.items():
        by_count[count].append(learner)
    for count, learners in by_count.items():
        invalidate_states(connection, course, learners, removed=count)


def _finish(
    fits: FitQueue, request: UndoImportRequest, reply: UndoImportResponse, transaction: Transaction
) -> UndoImportResponse:
    """Revert the import's content and model, and mark it as undone."""
    connection, course = transaction.connection, request.course
    catalog.lock_existing_course(transaction, course)
    lock_courses(transaction, [course], alone=True)
    undone = import_records.lock_import(connection, course, request.import_id)
    if not undone.undone:
        if undone.revision:
            reply.kept_items.extend(_revert_content(transaction, course, undone.revision))
        row = catalog.lock_existing_course(transaction, course)
        if row.model != undone.model_before:
            catalog.promote_model(transaction, row, model_store.load_model(connection, course, undone.model_before))
            reply.needs_fit = connection.scalars(select(exists().where(_c.course == course))).one()
        # The models that later imports would go back to were fitted with this one.
        later = tables.imports.update().filter_by(course=course).where(tables.imports.c.time > undone.time)
        connection.execute(later.values(model_before=undone.model_before))
        fits.mark_outdated(transaction, course)
        import_overlaps.delete_overlaps(connection, course, request.import_id)
        import_records.update_import(transaction, course, request.import_id, undone=transaction.now)
    reply.course.CopyFrom(catalog.get_course(connection, course))
    return reply


def _revert_content(transaction: Transaction, course: str, revision: int) -> list[str]:
    """Take back the edit that made a revision. Return the items that stay as it made them, or as they became since."""
    connection, row = transaction.connection, catalog.lock_existing_course(transaction, course)

    def content(number: int) -> Content:
        is_stored = connection.scalar(select(revisions.c.number).filter_by(course=course, number=number))
        return content_from(stored_content(connection, course, number)) if is_stored else Content()

    before, after, now = content(revision - 1), content(revision), content(row.revision)
    rewordings = earlier_items.c.course == course, earlier_items.c.until == revision, ~earlier_items.c.same
    reworded = set(connection.scalars(select(earlier_items.c.item).where(*rewordings)))
    answered_since = select(_c.item).filter_by(course=course).where(_c.revision >= revision).distinct()
    answered = set(connection.scalars(answered_since))
    # A response keeps the question that it answered.
    in_use = {item for item in answered if item in reworded or item not in before.item_index}
    back, kept = undo_edit(before, after, now, in_use)
    if back != now:
        # The responses from before a rewording are to the item's question again.
        restored, gone = reworded - set(kept), now.item_index.keys() - back.item_index.keys()
        connection.execute(earlier_items.delete().where(*rewordings, earlier_items.c.item.in_(restored)))
        connection.execute(earlier_items.delete().filter_by(course=course).where(earlier_items.c.item.in_(gone)))
        since = [(back if item.id in restored else now) for item in back.items]
        was = Content(tuple(one.items[one.item_index[item.id]] for one, item in zip(since, back.items, strict=True)))
        catalog.revise_content(transaction, row, now, back, asked=was)
    return kept
