"""Storing new responses, and updating their learners' states for the live ones."""

from collections.abc import Sequence
from operator import attrgetter

from stepwell.runtime.db.sql import Values, insert_columns
from stepwell.runtime.db.store import Transaction
from stepwell_psychometrics_inference.ingestion import early_voidings
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.ingestion.origins import ArrivalRoute
from stepwell_psychometrics_inference.ingestion.tracing import trace_and_publish
from stepwell_psychometrics_inference.learners.states import LearnerStates, moves_mastery
from stepwell_psychometrics_inference.response_log import journal
from stepwell_psychometrics_inference.response_log.announcing import announce_change, announce_corrections
from stepwell_psychometrics_inference.response_log.ordering import order_key
from stepwell_psychometrics_inference.tables import responses

_COLUMNS = (
    *("id", "learner", "number", "item", "score", "outcome", "origin", "reply", "step", "revision", "time", "received"),
    *("assisted", "trial", "stamped", "rekeyed"),
)
_values_of = attrgetter(*_COLUMNS)


def store_responses(
    transaction: Transaction, learners: LearnerStates, new: list[Incoming], route: ArrivalRoute, import_id: str = ""
) -> None:
    """Store responses of locked learners, and publish mastery for live ones."""
    connection, records, history = transaction.connection, learners.records, route is ArrivalRoute.HISTORY
    course, key_corrections = learners.measured.course.name, learners.measured.key_corrections
    void = early_voidings.pop_matching(connection, course, new, history=history)
    for one in new if key_corrections.earlier else ():
        # A test in progress grades with the keys that it started with.
        one.rekeyed = key_corrections.score(one)
    new = sorted(new, key=order_key)
    counted = [one for one in new if one.id not in void] if void else new
    evidence = [] if history else list(filter(moves_mastery, counted))
    late = {one.learner for one in evidence if (one.time or 0.0) <= records[one.learner].latest}
    for one in new:
        one.number = records[one.learner].count_response(one.time)

    shared: dict[str, object] = {"course": course, "history": history, "import_id": import_id or None}
    # What came by a topic comes again by it after a restore.
    _insert(transaction, counted, shared, is_journaled=route is not ArrivalRoute.TOPIC)
    if void:
        voided = [one for one in new if one.id in void]
        _insert(transaction, voided, shared | {"voided": True, "changed": transaction.now}, is_journaled=True)
    if key_corrections.earlier:
        announce_corrections(transaction, course, (one.id for one in new if one.rekeyed not in (None, one.score)))

    changed = {one.learner for one in new}
    learners.forget_states(changed if history else late)
    if not history:
        trace_and_publish(transaction, learners, counted, evidence, late)
    elif changed:
        announce_change(transaction, course)
    learners.save(connection, changed)


def _insert(transaction: Transaction, new: Sequence[Incoming], shared: Values, *, is_journaled: bool) -> None:
    rows = list(map(_values_of, new))
    columns, same = dict(zip(_COLUMNS, zip(*rows, strict=True), strict=False)), {}
    # These rarely vary in a batch, and a shared value costs nothing for each row.
    usual = "step", "revision", "assisted", "trial", "stamped", "rekeyed"
    if rows and all(columns[name].count(columns[name][0]) == len(rows) for name in usual):
        same = {name: columns.pop(name)[0] for name in usual}
    insert_columns(transaction.connection, responses, columns, {**shared, **same})
    if is_journaled:
        journal.publish(transaction, "responses", (dict(zip(_COLUMNS, row, strict=True), **shared) for row in rows))
