"""The mastery of many learners at once, as the rows of a grid."""

import networkx as nx
import numpy as np
from sqlalchemy import Connection

from stepwell.v1.course_pb2 import MasteryRow
from stepwell.v1.psychometrics_pb2 import GetMasteryRequest, GetMasteryResponse
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog
from stepwell_psychometrics_inference.learners.states import LearnerStates


def mastery_rows(catalog: CourseCatalog, request: GetMasteryRequest, connection: Connection) -> GetMasteryResponse:
    """Return the learners' mastery of the concepts that have an item, with each concept after its prerequisites."""
    measured = catalog.current(connection, request.course)
    content, has_items = measured.model.content, measured.model.item_concepts.sum(axis=0) > 0
    in_order = nx.lexicographical_topological_sort(content.graph, key=content.concept_index.__getitem__)
    concepts = [concept for concept in in_order if has_items[content.concept_index[concept]]]
    columns = [content.concept_index[concept] for concept in concepts]
    found, rows = LearnerStates.read(connection, measured, request.learners), {}
    for group in found.groups(request.learners):
        mastery = measured.tracker.mastery(found.states(connection, group))[:, columns]
        for learner, values, answers in zip(group, mastery.value, mastery.answers.astype(np.int32), strict=True):
            rows[learner] = MasteryRow(values=values.tolist(), answers=answers.tolist())
    return GetMasteryResponse(concepts=concepts, rows=[rows[learner] for learner in request.learners])
