"""Deciding what becomes of each response that arrives, whatever route it came by."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Reversible, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple, TypeAlias

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.limits import FUTURE_SECONDS
from stepwell.runtime.db.sql import AnyRow, insert_missing
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import erased_at
from stepwell.runtime.messaging.dead_letters import RejectedEvent
from stepwell.runtime.messaging.topics import Event
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.response_pb2 import ORIGIN_PLATFORM, Response
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, MeasuredCourse
from stepwell_psychometrics_inference.ingestion import duplicates, early_voidings, site_accounts
from stepwell_psychometrics_inference.ingestion.duplicates import has_mark, is_same_answer
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.ingestion.origins import ArrivalRoute, session_origin
from stepwell_psychometrics_inference.ingestion.storing import store_responses
from stepwell_psychometrics_inference.learners.states import LearnerStates
from stepwell_psychometrics_inference.response_log import corrections, journal
from stepwell_psychometrics_inference.tables import aliases


class Acceptance(Enum):
    STORED = auto()
    CORRECTED = auto()
    DUPLICATE = auto()


class ResponseRefusal(NamedTuple):
    cause: psy.RefusalCause.ValueType
    reason: str


Delivery: TypeAlias = tuple[Response, str, float]
"""A response, with the trace and the start time of the call or the event that brought it. The time may be 0."""


@dataclass(frozen=True)
class BatchArrival:
    """How a batch of responses arrived.

    Only an import corrects stored responses. A dry run stores none, but its transaction must still be rolled back.
    """

    route: ArrivalRoute
    import_id: str = ""
    dry_run: bool = False


_STORED, _CORRECTED, _DUPLICATE = Acceptance.STORED, Acceptance.CORRECTED, Acceptance.DUPLICATE
_ERASED = ResponseRefusal(
    psy.REFUSAL_CAUSE_LEARNER_ERASED, "The learner was erased, and this response is from before that."
)
ID_TAKEN = ResponseRefusal(
    psy.REFUSAL_CAUSE_ID_TAKEN, "Another response has this id. To change a score, correct that response."
)
_SESSION_ID_USED = ResponseRefusal(
    psy.REFUSAL_CAUSE_INVALID, "Ids of this form are reserved for tests, paths and dialogues. Use your own id."
)
_IN_THE_FUTURE = ResponseRefusal(
    psy.REFUSAL_CAUSE_FUTURE_TIME, "The time is more than a day in the future. Check its unit, and the sender's clock."
)


def record_batch(
    transaction: Transaction, measured: MeasuredCourse, batch: Sequence[Delivery], arrival: BatchArrival
) -> list[Acceptance | ResponseRefusal]:
    """Store, correct or refuse each of one course's responses, and return what became of each."""
    course, revision, route, now = measured.course.name, measured.course.revision, arrival.route, transaction.now
    outcomes: list[Acceptance | ResponseRefusal] = [_STORED] * len(batch)
    valid: dict[int, Incoming] = {}
    for place, (message, trace, began) in enumerate(batch):
        try:
            valid[place] = Incoming(message, course, revision, route, now, trace, began)
        except InputError as error:
            outcomes[place] = ResponseRefusal(psy.REFUSAL_CAUSE_INVALID, str(error))
    _stamp_times(valid.values(), route)
    on_sites = [response for response in valid.values() if response.site]
    names = sorted({response.learner for response in on_sites})
    if on_sites:
        for response, learner in zip(
            on_sites, site_accounts.resolve_learners(transaction, course, on_sites), strict=True
        ):
            response.learner = learner
    for place in _erased_indices(transaction, course, valid):
        outcomes[place] = _ERASED
        del valid[place]

    stored = duplicates.find_by_ids(transaction.connection, course, [response.id for response in valid.values()])
    items, is_live = measured.model.content.item_index, route is not ArrivalRoute.HISTORY
    seen: dict[str, Incoming] = {}
    for place, response in valid.items():
        outcome: Acceptance | ResponseRefusal
        if response.id in seen:
            is_repeat = is_same_answer(response, seen[response.id]) and has_mark(response, seen[response.id])
            outcome = _DUPLICATE if is_repeat else ID_TAKEN
        elif response.id in stored:
            outcome = _outcome_of_resend(transaction, course, response, stored[response.id], arrival)
        else:
            outcome = _refusal(response, items, now, is_live) or _STORED
        if outcome is _STORED or outcome is _CORRECTED:
            seen[response.id] = response
        outcomes[place] = outcome
    _apply_outcomes(transaction, measured, valid, stored, outcomes, arrival)
    if names:
        site_accounts.release_unused(transaction, course, names)
        journal.publish_accounts(transaction, course, names)
    return outcomes


def _apply_outcomes(
    transaction: Transaction,
    measured: MeasuredCourse,
    valid: Mapping[int, Incoming],
    stored: Mapping[str, AnyRow],
    outcomes: list[Acceptance | ResponseRefusal],
    arrival: BatchArrival,
) -> None:
    """Store and correct as `outcomes` say. A new response that repeats another under a new id becomes a duplicate."""
    connection, course = transaction.connection, measured.course.name
    new = {place: one for place, one in valid.items() if outcomes[place] is _STORED}
    corrected = [one for place, one in valid.items() if outcomes[place] is _CORRECTED]
    repeated = [stored[one.id] for place, one in valid.items() if outcomes[place] is _DUPLICATE and one.id in stored]
    is_live = arrival.route is not ArrivalRoute.HISTORY
    # All who may change are locked at once, in one order.
    changing = [one.learner for one in (*new.values(), *corrected)]
    changing += [row.learner for row in repeated if is_live and row.import_id]
    if not changing:
        return
    learners = LearnerStates.read(connection, measured, changing, lock=True)
    timed_by_sender = {place: one for place, one in new.items() if one.time is not None and not one.stamped}
    same = duplicates.find_duplicates(connection, learners, timed_by_sender)
    for place in same:
        outcomes[place] = _DUPLICATE
    if arrival.dry_run:
        return
    if fresh := [one for place, one in new.items() if place not in same]:
        store_responses(transaction, learners, fresh, arrival.route, arrival.import_id)
    if same:
        pairs = [(new[place], original.id) for place, original in same.items()]
        _add_aliases(transaction, course, pairs, arrival.route)
    if corrected:
        for response in corrected:
            response.id = stored[response.id].id
        corrections.replace_marks(transaction, course, corrected, arrival.import_id)
    repeated += [original for original in same.values() if not isinstance(original, Incoming)]
    if is_live and (imported := [row for row in repeated if row.import_id]):
        # The platform was told that these are stored, so undoing the import must not take them away.
        corrections.update_responses(transaction, course, imported, {"import_id": None})


def _add_aliases(
    transaction: Transaction, course: str, pairs: Sequence[tuple[Incoming, str]], route: ArrivalRoute
) -> None:
    """Store each response's id as an alias of the stored id that it is paired with."""
    rows = [{"course": course, "alias": one.id, "id": id_, "learner": one.learner} for one, id_ in pairs]
    insert_missing(transaction.connection, aliases, rows)
    journal.publish(transaction, "aliases", rows)
    sent = [one for one, _ in pairs]
    if void := early_voidings.pop_matching(transaction.connection, course, sent, history=route is ArrivalRoute.HISTORY):
        corrections.void_responses(transaction, course, void, live_only=True)


def _outcome_of_resend(
    transaction: Transaction, course: str, response: Incoming, stored: AnyRow, arrival: BatchArrival
) -> Acceptance | ResponseRefusal:
    """Return what becomes of a response whose id is already stored."""
    if not is_same_answer(response, stored):
        return ID_TAKEN
    if not arrival.import_id:
        is_known = has_mark(response, stored) or duplicates.had_mark(transaction.connection, course, response, stored)
        return _DUPLICATE if is_known else ID_TAKEN
    # A file need not know of the help that a live response had.
    if has_mark(response, stored) and (response.assisted == stored.assisted or not stored.history):
        return _DUPLICATE
    time = response.time
    # At another time it is another attempt, such as one whose id is only its row's number.
    return _CORRECTED if time is None or stored.time is None or abs(time - stored.time) < 1 else ID_TAKEN


def _refusal(response: Incoming, items: Container[str], now: float, is_live: bool) -> ResponseRefusal | None:
    """Return why a response with a new id cannot be stored, or None if it can."""
    # Stored first, a platform's response with a session's id would displace the real answer.
    if is_live and response.origin == ORIGIN_PLATFORM and session_origin(response.id):
        return _SESSION_ID_USED
    if response.time is not None and response.time > now + FUTURE_SECONDS:
        return _IN_THE_FUTURE
    if response.item not in items:
        reason = f"The course has no item {response.item[:50]!r}. Add the item first."
        return ResponseRefusal(psy.REFUSAL_CAUSE_UNKNOWN_ITEM, reason)
    return None


def _erased_indices(transaction: Transaction, course: str, given: Mapping[int, Incoming]) -> list[int]:
    """Return the indices of the responses that were erased with their learners, or are not dated after that."""
    if not (erased := erased_at(transaction, ((course, response.learner) for response in given.values()))):
        return []
    theirs = [(course, one.learner, one.id) for one in given.values() if (course, one.learner) in erased]
    erased_ids = erased_at(transaction, theirs)
    return [
        place
        for place, one in given.items()
        if (when := erased.get((course, one.learner)))
        and ((one.time or 0.0) <= when or (course, one.learner, one.id) in erased_ids)
    ]


def record_events(
    catalog: CourseCatalog, transaction: Transaction, events: Sequence[Event[Response]]
) -> Iterator[RejectedEvent]:
    """Record events of the `responses` topic, and yield those that become dead letters."""
    by_course: defaultdict[str, list[Event[Response]]] = defaultdict(list)
    for event in events:
        # A platform may leave a response's id to its record.
        if not event.message.id:
            event.message.id = event.record.id
        by_course[event.record.course].append(event)
    for course, ours in sorted(by_course.items()):
        try:
            measured = catalog.current(transaction.connection, course)
        except CallError as error:
            yield from (RejectedEvent(event.record, str(error)) for event in ours)
            continue
        transaction.after_commit.append(partial(catalog.new_responses.update, {course: len(ours)}))
        batch = [(event.message, event.record.trace, event.record.began) for event in ours]
        outcomes = record_batch(transaction, measured, batch, BatchArrival(ArrivalRoute.TOPIC))
        for event, outcome in zip(ours, outcomes, strict=True):
            # A dead letter would store an erased learner again.
            if isinstance(outcome, ResponseRefusal) and outcome != _ERASED:
                yield RejectedEvent(event.record, outcome.reason)


def _stamp_times(given: Reversible[Incoming], route: ArrivalRoute) -> None:
    """Give untimed live responses their time of arrival.

    In a call, one learner's get a microsecond each, so that their times keep their order in an export.
    """
    if route is ArrivalRoute.HISTORY:
        return
    later: dict[str, int] = {}
    step = int(route is ArrivalRoute.CALL)
    for response in reversed(given):
        if response.time is None:
            back = later.get(response.learner, 0)
            response.time = (round(response.received * 1e6) - back) / 1e6 if back else response.received
            later[response.learner] = back + step
