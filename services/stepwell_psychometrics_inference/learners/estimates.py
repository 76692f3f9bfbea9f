"""What is known of learners: ability, mastery and predictions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from sqlalchemy import Connection

from stepwell.client import CallError
from stepwell.client.convert.mastery import mastery_messages
from stepwell.client.convert.messages import set_time
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.course.log import Log
from stepwell.errors import InputError
from stepwell.measurement import tracers
from stepwell.measurement.ability import abilities
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.learner_state.mastery import Mastery
from stepwell.measurement.learner_state.packing import pack_states, unpack_states
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.erasure import erased_at
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.course_pb2 import Ability
from stepwell.v1.response_pb2 import Response
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, MeasuredCourse
from stepwell_psychometrics_inference.ingestion.duplicates import find_by_ids
from stepwell_psychometrics_inference.learners.released import released_mastery
from stepwell_psychometrics_inference.learners.states import LearnerStates, moves_mastery
from stepwell_psychometrics_inference.response_log.queries import course_log, items_seen, latest_responses


def warm_up() -> None:
    """Compile the kernels, so that the first learner does not wait for that."""
    model, log = CourseModel.of(Content((Item("item", ("concept",)),)), None), Log.of(["learner"], ["item"], 1)
    tracers.warm_up()
    unpack_states(pack_states(np.ones((1, 1)), np.zeros(1)), np.zeros(1))
    abilities(log, model.parameters)


def stored_ids(connection: Connection, course: str, ids: Sequence[str]) -> set[str]:
    """Return those of the response ids that are stored."""
    return set(find_by_ids(connection, course, ids))


def _time_of(request: psy.GetLearnerRequest | psy.PredictRequest, default: float) -> float:
    return request.at.seconds + request.at.nanos / 1e9 if request.HasField("at") else default


def learner_replies(
    catalog: CourseCatalog, service: str, requests: Sequence[psy.GetLearnerRequest], connection: Connection
) -> list[psy.GetLearnerResponse | Exception]:
    """Return a reply or an error for each of a batch of requests, in order."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, request in enumerate(requests):
        places[request.course].append(place)
    replies: dict[int, psy.GetLearnerResponse | Exception] = {}
    for course, ours in places.items():
        try:
            measured = catalog.current(connection, course)
            found = _course_learner_replies(connection, measured, [requests[place] for place in ours])
            replies |= zip(ours, found, strict=True)
        except CallError as error:
            replies |= dict.fromkeys(ours, error)
    # A deletion of the whole course erased the learner too.
    asking = {n: [(one.course, one.learner), (one.course, "")] for n, one in enumerate(requests) if one.tell_erasure}
    if asking and (erased := erased_at(Transaction(connection, service), chain.from_iterable(asking.values()))):
        for place, names in asking.items():
            reply, last = replies[place], max(erased.get(name, 0.0) for name in names)
            if last and not isinstance(reply, Exception):
                set_time(reply.erased, last)
    return [replies[place] for place in range(len(requests))]


def _course_learner_replies(
    connection: Connection, measured: MeasuredCourse, requests: list[psy.GetLearnerRequest]
) -> list[psy.GetLearnerResponse]:
    course, concepts, present = measured.course.name, measured.model.content.concepts, now()
    here = stored_ids(connection, course, [id_ for request in requests for id_ in request.after])
    found = LearnerStates.read(connection, measured, [request.learner for request in requests])
    listing = {
        one.learner for one in requests if (one.list_items or one.list_seen) and found.records[one.learner].version
    }
    seen = items_seen(connection, course, listing)

    asked = [(request.learner, _time_of(request, present)) for request in requests]
    masteries: dict[tuple[str, float], Mastery] = {}
    for group in found.groups(found.records):
        states = found.states(connection, group)
        by_time: defaultdict[float, list[str]] = defaultdict(list)
        for learner, time in asked:
            if learner in group:
                by_time[time].append(learner)
        for time, some in by_time.items():
            mastery = measured.tracker.mastery(states[[group[learner] for learner in some]], time)
            masteries |= {(learner, time): mastery[row] for row, learner in enumerate(some)}

    def reply(request: psy.GetLearnerRequest, learner: str, time: float) -> psy.GetLearnerResponse:
        record, mastery, theirs = found.records[learner], masteries[learner, time], seen.get(learner, ())
        if request.HasField("only_tests"):
            mastery = released_mastery(connection, measured, learner, set(request.only_tests.ids), time)
        due = sorted(np.flatnonzero(mastery.due(time)), key=mastery.review_time.__getitem__)
        return psy.GetLearnerResponse(
            ability=None if request.mastery_only else _ability(connection, measured, learner),
            mastery=mastery_messages(mastery, concepts, time),
            due=[concepts[concept] for concept in due],
            responses=record.version - record.gaps,
            version=record.version,
            model=measured.course.model,
            stale=not here.issuperset(request.after),
            items=sorted(one.item for one in theirs) if request.list_items else None,
            seen=theirs if request.list_seen else None,
            recent=_recent_responses(connection, request) if request.recent and record.version else None,
        )

    return [reply(request, *who_and_when) for request, who_and_when in zip(requests, asked, strict=True)]


def _recent_responses(connection: Connection, request: psy.GetLearnerRequest) -> list[Response]:
    rows = latest_responses(connection, request.course, request.learner, request.recent)
    return [Response(item=row.item, score=row.score) for row in rows if moves_mastery(row)]


def _ability(connection: Connection, measured: MeasuredCourse, learner: str) -> Ability:
    """Return the posterior mean and standard deviation from the learner's first attempts, without trial items."""
    log = course_log(connection, measured.course.name, learner).first_attempts()
    if not len(log) or log.details is None:
        return Ability(theta=0, se=1, uncalibrated=measured.course.uncalibrated)
    estimate = abilities(log.where(~log.details["trial"].to_numpy()), measured.model.parameters)
    return Ability(theta=estimate.theta[0], se=estimate.se[0], uncalibrated=measured.course.uncalibrated)


def predict_reply(catalog: CourseCatalog, connection: Connection, request: psy.PredictRequest) -> psy.PredictResponse:
    """Return the probability of success for each pair. Raise InputError for an unknown item."""
    measured = catalog.current(connection, request.course)
    items, time = measured.model.content.item_index, _time_of(request, now())
    theirs: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, pair in enumerate(request.pairs):
        if pair.item not in items:
            raise InputError(f"The course has no item {pair.item[:50]!r}.")
        theirs[pair.learner].append((place, items[pair.item]))
    found, probabilities = LearnerStates.read(connection, measured, theirs), np.empty(len(request.pairs))
    for group in found.groups(theirs):
        learner, places, item = np.array([(row, *pair) for who, row in group.items() for pair in theirs[who]]).T
        probabilities[places] = measured.tracker.predict(found.states(connection, group), learner, item, time)
    return psy.PredictResponse(
        probabilities=probabilities.tolist(),
        model=measured.course.model,
        stale=not stored_ids(connection, request.course, request.after).issuperset(request.after),
    )
