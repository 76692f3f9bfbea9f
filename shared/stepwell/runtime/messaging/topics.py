"""The topics, and the events on them."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.runtime.db.formats import M, decode_message
from stepwell.v1 import cat_pb2, events_pb2, journal_pb2, response_pb2

PROTOBUF = "application/protobuf"
_PROTOBUF_NAMES = frozenset({PROTOBUF, "application/x-protobuf", "application/octet-stream"})


@dataclass(slots=True)
class EventRecord:
    """An event as a bus carries it, not yet decoded. `learner` is empty for an event about a whole course.

    `began` is the Unix time at which the session behind it started, or else its own time. An erasure covers all that
    began before it.
    """

    position: int
    course: str
    learner: str
    id: str
    began: float
    trace: str
    format: int
    payload: bytes
    partition: int = 0
    content_type: str = PROTOBUF


@dataclass(slots=True)
class Event(Generic[M]):
    """A decoded event, as a consumer gets it."""

    record: EventRecord
    message: M


@dataclass(frozen=True)
class Topic(Generic[M]):
    """A named stream of one type of message. Platforms may publish to one that is `public`.

    `subject_of` returns a message's course and learner. Bulk work publishes to one that `is_bulk`, so its readers take
    turns with that work, which would otherwise give way to them as it does to calls.
    """

    name: str
    message: type[M]
    subject_of: Callable[[M], tuple[str, str]] = attrgetter("course", "learner")
    public: bool = False
    is_bulk: bool = False

    def decode(self, record: EventRecord) -> Event[M]:
        """Decode a record, and set its course and learner from the message. Raise InputError if it is malformed."""
        message = self._parse(record)
        if self.public:
            message.DiscardUnknownFields()
        course, learner = self.subject_of(message)
        check_id("course", course)
        if learner:
            check_id("learner", learner)
        # A key only chooses the partition. The message says whom it is about.
        record.course, record.learner = course, learner
        return Event(record, message)

    def _parse(self, record: EventRecord) -> M:
        kind = self.message.DESCRIPTOR.full_name
        if record.content_type in _PROTOBUF_NAMES:
            try:
                return decode_message(self.message, record.format, record.payload)
            except DecodeError:
                raise InputError(f"The value is not a {kind} in protobuf.") from None
        if self.public and record.content_type == "application/json":
            try:
                return json_format.Parse(record.payload.decode("utf-8-sig"), self.message())
            except (json_format.ParseError, UnicodeError) as error:
                problem = str(error).partition("\n")[0][:300]
                raise InputError(f"The value is not a {kind} in JSON: {problem}") from None
        wanted = f"{PROTOBUF} or application/json" if self.public else PROTOBUF
        raise InputError(f"The content-type is {record.content_type!r}. It must be {wanted}.")


RESPONSES = Topic("responses", response_pb2.Response, public=True)
MASTERY = Topic("mastery", events_pb2.ResponseTraced, attrgetter("response.course", "response.learner"))
JOURNAL = Topic("journal", journal_pb2.RecordChanged)
CORRECTIONS = Topic("corrections", events_pb2.MarksCorrected, is_bulk=True)
COURSES = Topic("courses", events_pb2.CourseChanged, lambda change: (change.course, ""))
ERASURES = Topic("erasures", events_pb2.Erased)
TESTS = Topic("tests", cat_pb2.Test)
SITTINGS = Topic("sittings", cat_pb2.TestNotice)
RECOMMENDATIONS = Topic("recommendations", events_pb2.ExerciseRecommended)
TURNS = Topic("turns", events_pb2.TurnTaken)
RATINGS = Topic("ratings", events_pb2.LearnerSimulated)
COHORT_SHARDS = Topic("cohort-shards", events_pb2.CohortShard, lambda shard: (shard.course, f"shard-{shard.first}"))
FINDINGS = Topic("findings", events_pb2.Finding, lambda finding: (finding.course, ""))
DEAD_LETTERS = Topic("dead-letters", events_pb2.DeadLetter)

TOPICS: dict[str, Topic[Any]] = {
    topic.name: topic
    for topic in (
        *(RESPONSES, MASTERY, COURSES, ERASURES, TESTS, SITTINGS, RECOMMENDATIONS, TURNS),
        *(JOURNAL, CORRECTIONS, COHORT_SHARDS, RATINGS, FINDINGS, DEAD_LETTERS),
    )
}
