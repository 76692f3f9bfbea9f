"""The mastery of someone who has no record: the answers of a dry run, traced and not stored."""

import numpy as np
from sqlalchemy import Connection

from stepwell.client.convert.mastery import mastery_messages
from stepwell.limits import BATCH, check_range
from stepwell.runtime.db.store import now
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog


def trace_answers(
    catalog: CourseCatalog, request: psy.TraceAnswersRequest, connection: Connection
) -> psy.TraceAnswersResponse:
    """Return the mastery of a new learner who has just given these answers. Those to unknown items are left out."""
    check_range("number of answers", len(request.answers), 0, BATCH)
    measured, present = catalog.current(connection, request.course), now()
    content, tracker = measured.model.content, measured.tracker
    answers = [one for one in request.answers if one.item in content.item_index]
    item = np.array([content.item_index[one.item] for one in answers], np.int32)
    score = np.array([one.score for one in answers], np.float64)
    states = tracker.update(tracker.start(1), np.zeros_like(item), item, score, np.full(len(item), present)).states
    mastery = mastery_messages(tracker.mastery(states, present)[0], content.concepts, present)
    return psy.TraceAnswersResponse(mastery=mastery, model=measured.course.model)
