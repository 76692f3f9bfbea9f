"""A learner's mastery without the tests whose marks they may not know yet."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import Connection

from stepwell.measurement.learner_state.mastery import Mastery
from stepwell.v1.response_pb2 import ORIGIN_TEST
from stepwell_psychometrics_inference.courses.catalog import MeasuredCourse
from stepwell_psychometrics_inference.ingestion.origins import session_of
from stepwell_psychometrics_inference.learners.states import moves_mastery
from stepwell_psychometrics_inference.response_log.queries import COUNTED_RESPONSES
from stepwell_psychometrics_inference.tables import responses

_r = responses.c


def released_mastery(
    connection: Connection, measured: MeasuredCourse, learner: str, tests: Collection[str], time: float
) -> Mastery:
    """Return the mastery at `time`, traced from all of the learner's responses but those in tests other than these."""
    items, tracker = measured.model.content.item_index, measured.tracker
    theirs = COUNTED_RESPONSES.add_columns(_r.id, _r.origin).where(
        _r.course == measured.course.name, _r.learner == learner
    )
    rows = [
        row
        for row in connection.execute(theirs)
        if moves_mastery(row) and row.item in items and (row.origin != ORIGIN_TEST or session_of(row.id) in tests)
    ]
    traced = tracker.update(
        tracker.start(1),
        np.zeros(len(rows), np.int32),
        np.array([items[row.item] for row in rows], np.int32),
        np.array([row.score for row in rows], np.float64),
        np.array([row.time for row in rows], np.float64),
    )
    return tracker.mastery(traced.states, time)[0]
