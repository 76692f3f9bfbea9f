"""Pages of a class in any order, and its groups. What a page costs does not depend on the size of the class."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, and_, exists, func, select, true

from stepwell.course.names import searchable, sort_key
from stepwell.limits import BATCH, check_id, check_range
from stepwell.runtime.db.sql import is_postgresql
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import classes_pb2 as classes
from stepwell_classroom.classes.member_rows import NAME, latest_names, member_from, member_rows
from stepwell_classroom.classes.tables import members, rankings
from stepwell_classroom.classes.terms import resolve_term

_r = rankings.c


def member_page(
    connection: Connection,
    request: classes.ListMembersRequest | classes.GetGradebookRequest | classes.GetGridRequest,
    term_id: str,
    sort: str = NAME,
    conditions: Sequence[ColumnElement[bool]] = (),
) -> tuple[list[classes.Member], str]:
    """Return the requested page of members in the order `sort`, and the next page's token.

    A search, like other `conditions`, is tried on one member after another until the page is full.
    """
    course, descending = request.course, getattr(request, "descending", False)
    for name in ("group", "search"):
        check_id(name, getattr(request, name) or "all")
    order = [_r.falling if descending and sort != NAME else _r.rising, _r.sort_name, _r.learner]
    query = select(*order).filter_by(course=course, term=term_id, sort=sort, group_name=request.group)
    query = query.where(_r.has_left == getattr(request, "left", False), *conditions)
    if request.search.strip():
        theirs = exists().where(members.c.course == course, members.c.learner == _r.learner, members.c.term == term_id)
        query = query.where(theirs.where(_is_found(request.search)))
    if is_postgresql(connection):
        # Shown a class that its statistics lack, the planner would expect few rows, and sort them all.
        connection.exec_driver_sql("SET LOCAL enable_sort = off")
    page, token = fetch_page(
        connection,
        request,
        query,
        order,
        lambda row: classes.Member(learner=row.learner),
        descending=descending and sort == NAME,
    )
    rows = {row.learner: row for row in member_rows(connection, course, term_id, [one.learner for one in page])}
    return [member_from(rows[one.learner]) for one in page], token


def _is_found(search: str) -> ColumnElement[bool]:
    """Return the condition that a row of `members` has each word of the search, or has it as its id."""
    words = searchable(search).replace(",", " ").split()
    has_all = and_(true(), *(members.c.words.contains(word, autoescape=True) for word in words))
    return has_all | (members.c.learner == search.strip())


def find_names(request: classes.FindNamesRequest, connection: Connection) -> classes.FindNamesResponse:
    check_range("number of learners", len(request.learners), 0, BATCH)
    learners: Sequence[str] = request.learners
    for learner in learners:
        check_id("learner", learner)
    if request.search:
        check_id("search", request.search)
        found = select(members.c.learner).distinct().filter_by(course=request.course).where(_is_found(request.search))
        learners = connection.scalars(found.order_by(members.c.learner).limit(BATCH)).all()
    return classes.FindNamesResponse(names=latest_names(connection, request.course, learners))


def list_members(request: classes.ListMembersRequest, connection: Connection) -> classes.ListMembersResponse:
    found, token = member_page(connection, request, resolve_term(connection, request.course, request.term_id))
    return classes.ListMembersResponse(members=found, next_page_token=token)


def list_groups(request: classes.ListGroupsRequest, connection: Connection) -> classes.ListGroupsResponse:
    term_id = resolve_term(connection, request.course, request.term_id)
    ours = [_r.course == request.course, _r.term == term_id, _r.sort == NAME]
    # Each step jumps in the index to the next group, past all the members of one.
    following = select(_r.group_name).where(*ours, _r.has_left == False).order_by(_r.group_name).limit(1)  # noqa: E712
    seen = select(following.where(_r.group_name > "").scalar_subquery().label("name")).cte(recursive=True)
    step = select(following.where(_r.group_name > seen.c.name).scalar_subquery()).where(seen.c.name.is_not(None))
    seen = seen.union_all(step)
    groups = sorted(filter(None, connection.scalars(select(seen.c.name))), key=sort_key)
    if not request.count:
        return classes.ListGroupsResponse(groups=groups)
    counted = select(_r.has_left, _r.group_name, func.count()).where(*ours).group_by(_r.has_left, _r.group_name)
    sizes = {(left, group): size for left, group, size in connection.execute(counted)}
    return classes.ListGroupsResponse(
        groups=groups,
        sizes=[sizes[False, group] for group in groups],
        members=sizes.get((False, ""), 0),
        left=sizes.get((True, ""), 0),
    )
