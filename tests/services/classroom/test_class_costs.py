"""A page's work in the database, counted in the steps of SQLite's machine."""

import pytest
import sqlalchemy as sa

from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Assignment
from stepwell.v1.classes_pb2 import GetGradebookRequest, ListGroupsRequest, Member
from stepwell_classroom.assignments.store import write_assignment
from stepwell_classroom.classes.gradebook import gradebook_page
from stepwell_classroom.classes.listing import list_groups
from stepwell_classroom.classes.members import enrol
from stepwell_classroom.context import metadata


@pytest.fixture(scope="module")
def classes():
    """Classes of 20 and 1,000, in each of which the group "few" has 20 members."""
    with sa.create_engine("sqlite://").connect() as small, sa.create_engine("sqlite://").connect() as large:
        for connection, size in ((small, 20), (large, 1000)):
            metadata.create_all(connection)
            write_assignment(connection, Assignment(course="c", id="quiz", term_id="1"), 0, None)
            members = [Member(learner=f"s{n}", groups=["rest" if n % (size // 20) else "few"]) for n in range(size)]
            enrol(Transaction(connection, "classroom"), "c", "1", members)
        yield small, large


def steps(connection, call, request):
    counted = []
    connection.connection.set_progress_handler(lambda: counted.append(1), 1)
    call(request, connection)
    connection.connection.set_progress_handler(None, 1)
    return len(counted)


@pytest.mark.parametrize("sort", ["name", "mean", "quiz"])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("group", "skipped"), [("", 0), ("", 980), ("few", 0)])
def test_a_page_of_a_large_class_takes_no_more_work(classes, sort, descending, group, skipped):
    small, large = classes
    request = GetGradebookRequest(course="c", sort=sort, descending=descending, group=group, page_size=20)
    usual = steps(small, gradebook_page, request)
    if skipped:
        request.page_size = skipped
        request.page_token, request.page_size = gradebook_page(request, large).next_page_token, 20
    assert len(gradebook_page(request, large).rows) == 20
    assert steps(large, gradebook_page, request) < 1.2 * usual


@pytest.mark.parametrize("state", ["WORK_STATE_LATE", "WORK_STATE_MISSING"])
def test_a_filter_that_finds_nobody_looks_once_at_each_member(classes, state):
    assert steps(classes[1], gradebook_page, GetGradebookRequest(course="c", state=state)) < 25 * 1000


def test_the_groups_are_found_without_reading_their_members(classes):
    small, large = (steps(connection, list_groups, ListGroupsRequest(course="c")) for connection in classes)
    assert large < 2 * small
