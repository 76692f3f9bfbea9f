"""Listing courses and responses, a page at a time."""

from collections import Counter

from sqlalchemy import Connection, and_, func, or_, select, tuple_

from stepwell.limits import check_id
from stepwell.measurement.learner_state.times import log_time
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.transport.api_keys import ApiKey
from stepwell.runtime.transport.pagination import fetch_page, has_prefix
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_psychometrics_inference.courses import catalog
from stepwell_psychometrics_inference.response_log import queries
from stepwell_psychometrics_inference.response_log.ordering import IN_ORDER
from stepwell_psychometrics_inference.tables import RESPONSE_COUNT, courses, learners, responses, revisions


def course_page(request: psy.ListCoursesRequest, key: ApiKey | None, connection: Connection) -> psy.ListCoursesResponse:
    """Return a page of the courses that the key covers, with their sizes."""
    name = courses.c.name
    current = and_(revisions.c.course == name, revisions.c.number == courses.c.revision)
    query = select(courses, revisions.c["items"], revisions.c.concepts).join(revisions, current)
    query = query.where(~courses.c.deleted, has_prefix(name, request.prefix))
    if request.forked_from:
        check_id("forked_from", request.forked_from)
    if request.HasField("forked_from"):
        query = query.where(courses.c.forked_from == request.forked_from)
    if key is not None:
        starts = [has_prefix(name, prefix) for prefix in key.prefixes]
        query = query.where(or_(name.in_(key.courses), *starts))

    def summary(row: AnyRow) -> psy.CourseSummary:
        sizes = select(func.count(), func.sum(RESPONSE_COUNT)).where(RESPONSE_COUNT > 0)
        people, answers = connection.execute(sizes.where(learners.c.course == row.name)).one()
        return psy.CourseSummary(
            course=catalog.course_message(row),
            items=row.items,
            concepts=row.concepts,
            learners=people,
            responses=int(answers or 0),
        )

    found, token = fetch_page(connection, request, query, [name], summary)
    return psy.ListCoursesResponse(courses=found, next_page_token=token)


def response_page(request: psy.ListResponsesRequest, connection: Connection) -> psy.ListResponsesResponse:
    catalog.get_course(connection, request.course)
    c = responses.c
    regraded = func.coalesce(c.regraded, c.rekeyed).is_not(None)
    query = queries.ALL_RESPONSES.add_columns(c.voided, c.score.label("original"), regraded.label("is_regraded"))
    query = query.where(c.course == request.course, *([c.learner == request.learner] if request.learner else []))

    places: Counter[str] = Counter()

    def stored(row: AnyRow) -> psy.StoredResponse:
        if request.page_token and not places:
            earlier = select(func.count()).where(c.course == request.course, c.learner == row.learner)
            earlier = earlier.where(tuple_(*IN_ORDER) < queries.sort_position(row))
            places[row.learner] = connection.scalars(earlier).one()
        places[row.learner] += 1
        return psy.StoredResponse(
            response=queries.response_message(row),
            number=places[row.learner],
            log_time=log_time(row.time),
            voided=row.voided,
            original_score=row.original if row.is_regraded else None,
        )

    found, token = fetch_page(connection, request, query, [c.learner, *IN_ORDER], stored)
    return psy.ListResponsesResponse(responses=found, next_page_token=token)
