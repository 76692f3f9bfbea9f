"""Replaying the journal. A restored database makes the changes that it lacks, and any other finds them all made."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.runtime.db.sql import fetch_by_keys, insert_all, insert_missing, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.db.tables import tombstones
from stepwell.runtime.messaging.dead_letters import RejectedEvent
from stepwell.runtime.messaging.topics import Event
from stepwell.v1.journal_pb2 import RecordChanged
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, MeasuredCourse
from stepwell_psychometrics_inference.learners.states import LearnerStates, invalidate_states, lock_learners
from stepwell_psychometrics_inference.response_log import import_overlaps
from stepwell_psychometrics_inference.response_log.announcing import announce_change, announce_corrections
from stepwell_psychometrics_inference.response_log.import_undo import delete_responses
from stepwell_psychometrics_inference.response_log.journal import row_from_message
from stepwell_psychometrics_inference.tables import accounts, aliases, earlier_marks, imports, responses, voidings

_c = responses.c
_STORED = keyed_query(select(_c.id, _c.learner, _c.changed, _c.import_id), _c.id)


def apply_journal(
    catalog: CourseCatalog, transaction: Transaction, events: Sequence[Event[RecordChanged]]
) -> Iterator[RejectedEvent]:
    """Apply events of the `journal` topic, and yield those that become dead letters."""
    by_course: defaultdict[str, list[Event[RecordChanged]]] = defaultdict(list)
    for event in events:
        by_course[event.record.course].append(event)
    for course, ours in sorted(by_course.items()):
        try:
            measured = catalog.current(transaction.connection, course)
        except CallError as error:
            yield from (RejectedEvent(event.record, str(error)) for event in ours)
            continue
        yield from _apply_to_course(transaction, measured, ours)
    erased = {one.digest: row_from_message(one) for event in events for one in event.message.tombstones}
    rows = [{"service": transaction.service, **erased[digest]} for digest in sorted(erased)]
    upsert(transaction.connection, tombstones, rows, if_greater="time")


def _apply_to_course(
    transaction: Transaction, measured: MeasuredCourse, events: Sequence[Event[RecordChanged]]
) -> Iterator[RejectedEvent]:
    connection, course, changes = transaction.connection, measured.course.name, [event.message for event in events]
    lacking = _unapplied_events(connection, course, events)
    lock_learners(connection, course, (event.message.learner for event in lacking))
    for event in lacking:
        if unknown := _restore_learner(connection, measured, event.message):
            yield RejectedEvent(event.record, f"The course has no item {unknown[:50]!r}. Add the item first.")
    announce_corrections(transaction, course, (one.id for event in lacking for one in event.message.responses))
    if lacking:
        announce_change(transaction, course)
    for state in {state.id: state for change in changes for state in change.imports}.values():
        _restore_import(connection, measured, state)
    pairs = [({"course": course, "learner": change.learner}, change) for change in changes]
    new_aliases = [who | row_from_message(one) for who, change in pairs for one in change.aliases]
    insert_missing(connection, aliases, new_aliases)
    insert_missing(connection, accounts, [who | {"site": change.site} for who, change in pairs if change.site])
    waiting = [{"course": course, **row_from_message(one)} for change in changes for one in change.voidings]
    insert_missing(connection, voidings, waiting)
    held: defaultdict[str, defaultdict[str, bytes]] = defaultdict(lambda: defaultdict(bytes))
    for change in changes:
        for one in change.overlaps:
            held[one.import_id][change.learner] += one.digests
    for import_id, digests in sorted(held.items()):
        import_overlaps.add_digests(connection, course, import_id, digests)


def _unapplied_events(
    connection: Connection, course: str, events: Sequence[Event[RecordChanged]]
) -> list[Event[RecordChanged]]:
    """Return the events whose responses or removals may not be in the database. Usually there are none."""
    ids = [(course, one.id) for event in events for one in event.message.responses]
    changed = {row.id: row.changed or 0 for row in fetch_by_keys(connection, _STORED, ids)}
    return [
        event
        for event in events
        if event.message.removals or any(changed.get(one.id, -1) < one.changed for one in event.message.responses)
    ]


def _restore_learner(connection: Connection, measured: MeasuredCourse, change: RecordChanged) -> str:
    """Make one learner's changes. Return an item that the course lacks, whose responses are left out, or ""."""
    course, learner = measured.course.name, change.learner
    ids = [one.id for one in change.responses] + [one.id for one in change.removals]
    stored = {row.id: row for row in fetch_by_keys(connection, _STORED, ((course, id_) for id_ in ids))}
    withdrawn = set(connection.scalars(select(imports.c.id).filter_by(course=course, withdrawn=True)))
    new = [one for one in change.responses if one.id not in stored and one.import_id not in withdrawn]
    known = [one for one in new if one.item in measured.model.content.item_index]
    ours = {id_: row for id_, row in stored.items() if row.learner == learner}
    newer = [one for one in change.responses if one.id in ours and one.changed > (ours[one.id].changed or 0)]
    who = {"course": course, "learner": learner}
    if known:
        learners = LearnerStates.read(connection, measured, [learner], lock=True)
        rows: list[dict[str, Any]] = [who | row_from_message(one) for one in known]
        rows = [row | {"number": learners.records[learner].count_response(row["time"])} for row in rows]
        insert_all(connection, responses, rows)
        learners.forget_states([learner])
        learners.save(connection, [learner])
    if newer:
        invalidate_states(connection, course, [learner])
    for one in newer:
        connection.execute(responses.update().filter_by(course=course, id=one.id).values(row_from_message(one)))
        connection.execute(earlier_marks.delete().filter_by(course=course, id=one.id))
    marks = [who | {"id": one.id} | row_from_message(mark) for one in (*known, *newer) for mark in one.earlier]
    insert_missing(connection, earlier_marks, marks)
    removed = [ours[one.id] for one in change.removals if one.id in ours and ours[one.id].import_id == one.import_id]
    delete_responses(connection, course, removed)
    return next((one.item for one in new if one.item not in measured.model.content.item_index), "")


def _restore_import(connection: Connection, measured: MeasuredCourse, state: RecordChanged.Import) -> None:
    def progress(one: RecordChanged.Import) -> tuple[bool, bool, int]:
        return bool(one.undone), one.withdrawn, one.stored + one.corrected

    course = measured.course
    query = select(imports).filter_by(course=course.name, id=state.id).with_for_update()
    row, values = connection.execute(query).first(), {"course": course.name, **row_from_message(state)}
    if row is None:
        # Content and models do not come back, and their numbers will be used again.
        values |= {"revision": 0, "model_before": min(state.model_before, course.model)}
    elif progress(state) > progress(row):  # type: ignore[arg-type]
        values |= {"revision": row.revision, "model_before": row.model_before}
    else:
        return
    upsert(connection, imports, [values])
