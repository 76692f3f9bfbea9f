"""The events of webhooks: what each holds, and queueing it for the webhooks that want it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import starmap
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Connection, select

from stepwell.client.convert.json_values import message_to_dict
from stepwell.client.webhook_events import EventType
from stepwell.runtime.db.sql import fetch_by_keys, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.messaging.topics import FINDINGS, MASTERY, TESTS, Event
from stepwell.runtime.service import EventConsumer
from stepwell.v1.assignments_pb2 import Assignment, Grade
from stepwell.v1.cat_pb2 import Test
from stepwell.v1.events_pb2 import Finding, ResponseTraced
from stepwell_classroom.deliveries.outbox import Delivery, enqueue_once
from stepwell_classroom.deliveries.tables import mastered, webhooks

KIND = "webhook"
TEST_EVENT = "webhook.test"

_LINGER_SECONDS = 0.5
_MASTERED = keyed_query(select(mastered), mastered.c.learner)
_TEST_FIELDS = "version", "section_id", "attempt", "started", "stop_reason", "ability", "model", "revision"
_ASKED_FIELDS = "item", "response_id", "score", "outcome", "unscored", "voided"


@dataclass(frozen=True)
class WebhookEvent:
    """`key` is the same whenever this is told again. `began` is the time by which an erasure covers it."""

    type: str
    course: str
    learner: str
    key: str
    began: float
    data: Mapping[str, object]

    def deliveries(self, targets: Iterable[str], now: float) -> Iterator[tuple[Delivery, float]]:
        """Yield its delivery to each of these webhooks, as `enqueue_once` takes them."""
        whose = {"course": self.course} | ({"learner": self.learner} if self.learner else {})
        time = datetime.fromtimestamp(now, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        body = json.dumps({"type": self.type, "timestamp": time, "data": {**whose, **self.data}}).encode()
        for target in targets:
            yield Delivery.of(KIND, self.course, self.learner, target, self.type, body, self.key), self.began


class _Subscriptions:
    """The webhooks of some courses."""

    def __init__(self, connection: Connection, courses: Iterable[str]) -> None:
        c = webhooks.c
        self._targets: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for row in connection.execute(select(c.course, c.id, c.events).where(c.course.in_(set(courses)))):
            for name in row.events.split():
                self._targets[row.course, name].append(row.id)

    def want(self, course: str, event_type: EventType) -> bool:
        return (course, event_type) in self._targets

    def queue(self, transaction: Transaction, events: Iterable[WebhookEvent]) -> None:
        batches = (one.deliveries(self._targets[one.course, one.type], transaction.now) for one in events)
        enqueue_once(transaction, (delivery for batch in batches for delivery in batch))


def queue_grade_events(transaction: Transaction, assignment: Assignment, grades: Sequence[tuple[Grade, float]]) -> None:
    """Tell the course's webhooks of grades whose scores have changed. With each comes when its first attempt began."""
    course, about = assignment.course, {"assignment_name": assignment.name, "term_id": assignment.term_id}

    def event(grade: Grade, began: float) -> WebhookEvent:
        key = f"{assignment.id} {transaction.now} {grade.score.percent}"
        return WebhookEvent(EventType.GRADE, course, grade.learner, key, began, about | message_to_dict(grade))

    if grades and (subscriptions := _Subscriptions(transaction.connection, [course])).want(course, EventType.GRADE):
        subscriptions.queue(transaction, starmap(event, grades))


def _on_tests(transaction: Transaction, events: Sequence[Event[Test]]) -> None:
    subscriptions = _Subscriptions(transaction.connection, (event.record.course for event in events))
    typed = ((event, _type_of(event.message)) for event in events)
    wanted = (_test_event(event, name) for event, name in typed if subscriptions.want(event.record.course, name))
    subscriptions.queue(transaction, wanted)


def _type_of(test: Test) -> EventType:
    # A key that was corrected while the test was open rescores it as it finishes.
    is_later = test.rescorings and test.rescorings[-1].time != test.finished
    return EventType.RESCORED if is_later else EventType.FINISHED


def _test_event(event: Event[Test], event_type: EventType) -> WebhookEvent:
    test = event.message
    data = {"test_id": test.id, "exam": test.settings.exam, **_fields(test, (*_TEST_FIELDS, "result"))}
    data["asked"] = [_fields(asked, _ASKED_FIELDS) for asked in test.asked]
    if test.rescorings:
        data["rescoring"] = message_to_dict(test.rescorings[-1])
    key = f"{test.id} {len(test.rescorings)}"
    return WebhookEvent(event_type, test.course, test.learner, key, event.record.began, data)


def _fields(message: Message, names: Iterable[str]) -> dict[str, Any]:
    whole = message_to_dict(message)
    return {name: whole[name] for name in names if name in whole}


def _on_mastery(transaction: Transaction, events: Sequence[Event[ResponseTraced]]) -> None:
    """Queue an event where a concept is mastered, and was not at the learner's answer before."""
    connection = transaction.connection
    subscriptions = _Subscriptions(connection, (event.record.course for event in events))
    if not (events := [event for event in events if subscriptions.want(event.record.course, EventType.MASTERED)]):
        return
    stored = fetch_by_keys(connection, _MASTERED, ((event.record.course, event.record.learner) for event in events))
    known = {(row.course, row.learner, row.concept): (row.number, row.mastered) for row in stored}
    rows, told = {}, []
    for event in sorted(events, key=lambda one: one.message.number):
        course, learner, traced, began = event.record.course, event.record.learner, event.message, event.record.began
        for now in traced.mastery:
            number, was_mastered = known.get(key := (course, learner, now.concept), (0, False))
            if traced.number <= number:
                continue
            known[key] = traced.number, now.mastered
            rows[key] = dict(zip(mastered.c.keys(), (*key, *known[key], began), strict=True))
            if now.mastered and not was_mastered:
                data = _fields(now, ("concept", "value", "answers", "review_time"))
                data |= {"response_id": traced.response.id, "version": traced.number}
                change = json.dumps([now.concept, traced.response.id])
                told.append(WebhookEvent(EventType.MASTERED, course, learner, change, began, data))
    upsert(connection, mastered, list(rows.values()), if_greater="number")
    subscriptions.queue(transaction, told)


def _on_findings(transaction: Transaction, events: Sequence[Event[Finding]]) -> None:
    told = [
        WebhookEvent(EventType.FINDING, one.course, "", f"{one.model} {one.item}", began, message_to_dict(one))
        for one, began in ((event.message, event.record.began) for event in events)
    ]
    _Subscriptions(transaction.connection, (event.course for event in told)).queue(transaction, told)


CONSUMERS = (
    EventConsumer(TESTS, _on_tests, _LINGER_SECONDS),
    EventConsumer(MASTERY, _on_mastery, _LINGER_SECONDS),
    EventConsumer(FINDINGS, _on_findings, _LINGER_SECONDS),
)
