import asyncio
import random

from stepwell.client import Client
from stepwell.client.archive import load_course, save_course
from stepwell.v1 import classes_pb2 as pb
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.assignments_pb2 import DeleteAssignmentRequest, ListAssignmentsRequest
from stepwell.v1.visits_pb2 import GetVisitRequest
from tests.support.assignments import assign, change, enrol, from_now, grade_when, sit
from tests.support.calls import ARITHMETIC, edit, eventually, record, refused, response, tables_holding, unique

MISSING, LATE = pb.WORK_STATE_MISSING, pb.WORK_STATE_LATE


async def listed(client, course, **filters):
    return [one.learner for one in (await client.list_members(pb.ListMembersRequest(course=course, **filters))).members]


async def in_gradebook(client, course, **filters):
    """The learners of all pages, which are short."""
    request, learners = pb.GetGradebookRequest(course=course, page_size=3, **filters), []
    while True:
        page = await client.get_gradebook(request)
        learners += [row.member.learner for row in page.rows]
        if not page.next_page_token:
            return " ".join(learners)
        request.page_token = page.next_page_token


async def grid_becomes(client, course, expected, **filters):
    async def check():
        page = await client.get_grid(pb.GetGridRequest(course=course, **filters))
        return " ".join(one.learner for one in page.members) == expected and not page.reordering and page

    return await eventually(check, 45)


async def edit_members(client, course, *learners, **what):
    return await client.edit_members(pb.EditMembersRequest(course=course, learners=learners, **what))


async def link_of(client, course, learner="ann"):
    return (await client.create_links(pb.CreateLinksRequest(course=course, learner=learner))).links[0].path


async def visit_by(client, path):
    opened = await client.open_link(pb.OpenLinkRequest(secret=path.removeprefix("/link/")))
    return opened.token, (await client.get_visit(GetVisitRequest(token=opened.token))).visit


async def test_a_new_term_has_an_empty_class_and_the_old_one_stays(client, course):
    await enrol(client, course, "ann")
    quiz = await assign(client, course, due=from_now(600))
    await sit(client, quiz)
    await grade_when(client, quiz)
    await client.rename_term(pb.RenameTermRequest(course=course, term_id="1", name="Spring"))
    request = pb.CreateTermRequest(course=course, request_id="once", name=" Autumn  ", copy_from="1")
    assert await client.create_term(request) == await client.create_term(request)
    with refused("INVALID_ARGUMENT", "already a term named 'Spring'"):
        await client.create_term(pb.CreateTermRequest(course=course, name="Spring"))
    terms = (await client.list_terms(pb.ListTermsRequest(course=course))).terms
    assert [(term.id, term.name) for term in terms] == [("2", "Autumn"), ("1", "Spring")]
    (copy,) = (await client.list_assignments(ListAssignmentsRequest(course=course))).assignments
    assert (copy.name, copy.HasField("due"), await listed(client, course)) == ("Quiz", False, [])

    await record(client, course, response(learner="new"))
    await client.add_members(pb.AddMembersRequest(course=course, from_log=True, only_newcomers=True))
    assert await in_gradebook(client, course, sort=copy.id) == "new"
    await enrol(client, course, "ann")
    now, before = [await client.get_gradebook(pb.GetGradebookRequest(course=course, term_id=term)) for term in "21"]
    assert not now.rows[0].HasField("mean")
    assert before.rows[0].mean == before.rows[0].cells[0].grade.score.percent > 50
    with refused("NOT_FOUND", "no term '3'"):
        await listed(client, course, term_id="3")
    with refused("NOT_FOUND", "no course"):
        await enrol(client, unique(), "ann")


async def test_members_are_grouped_searched_and_removed(client, course):
    members = [
        {"learner": "s10", "groups": ["B"]},
        {"learner": "s9", "groups": ["A"]},
        {"learner": "s9", "groups": ["B"]},
    ]
    members += [{"learner": "100%", "name": "José  Núñez"}]
    assert (await client.add_members(pb.AddMembersRequest(course=course, members=members))).added == 3
    assert await listed(client, course) == ["100%", "s9", "s10"]
    for search, found in {"NUNEZ, jos": ["100%"], "%": ["100%"], "S1": ["s10"], "_": []}.items():
        assert await listed(client, course, search=search) == found
    await enrol(client, course, "100%", "s9")
    await edit_members(client, course, "100%", join_group="A")
    await edit_members(client, course, "s9", leave_group="A")
    assert await listed(client, course, group="A", search="josé") == ["100%"]
    assert await listed(client, course, group="B") == ["s9", "s10"]

    await record(client, course, response(learner="s10"), response(learner="logged"))
    await edit_members(client, course, "s10", "100%", left=True)
    assert (await client.add_members(pb.AddMembersRequest(course=course, from_log=True))).added == 1
    groups = await client.list_groups(pb.ListGroupsRequest(course=course, count=True))
    assert groups == pb.ListGroupsResponse(groups=["B"], sizes=[1], members=2, left=2)
    assert await listed(client, course, left=True) == ["100%", "s10"]
    with refused("NOT_FOUND", "no learner 'typo'"):
        await edit_members(client, course, "s9", "typo", left=True)
    with refused("INVALID_ARGUMENT", "The limit is 100"):
        await enrol(client, course, "late", groups=["g" * 101])
    assert await listed(client, course) == ["logged", "s9"]


async def test_the_gradebook_sorts_and_filters_as_marks_and_dates_change(client, course):
    await enrol(client, course, "ann", "dee")
    await enrol(client, course, "bob", "cy", groups=["A"])
    first, second = await assign(client, course), await assign(client, course, groups=["A"], due=from_now(-5))
    for assignment, learner, well in ((first, "dee", True), (first, "cy", False), (second, "cy", False)):
        await sit(client, assignment, learner, well=well)
        await grade_when(client, assignment, learner=learner)
    await enrol(client, course, "eve", groups=["A"])

    assert await in_gradebook(client, course, descending=True) == "eve dee cy bob ann"
    for sort in (first.id, "mean"):
        assert await in_gradebook(client, course, sort=sort) == "cy dee ann bob eve"
        assert await in_gradebook(client, course, sort=sort, descending=True) == "dee cy ann bob eve"
    assert await in_gradebook(client, course, sort="mean", group="A") == "cy bob eve"
    assert await in_gradebook(client, course, state=MISSING) == "bob eve"
    assert await in_gradebook(client, course, state=MISSING, assignment_id=first.id) == ""
    assert await in_gradebook(client, course, state=LATE) == "cy"
    ann, bob, cy, *_ = (await client.get_gradebook(pb.GetGradebookRequest(course=course))).rows
    assert [(row.cells[1].not_set, row.cells[1].missing) for row in (ann, bob)] == [(True, False), (False, True)]
    assert cy.mean == sum(cell.grade.score.percent for cell in cy.cells) / 2

    await change(client, second, accommodations=[{"learner": one, "due": from_now(600)} for one in ("bob", "cy")])
    await edit_members(client, course, "ann", join_group="A")
    assert await in_gradebook(client, course, state=MISSING) == "ann eve"
    assert await in_gradebook(client, course, state=LATE) == ""
    await edit_members(client, course, "dee", left=True)
    assert (await client.get_gradebook(pb.GetGradebookRequest(course=course, left=True))).rows[0].mean > 50
    await edit_members(client, course, "dee", left=False)
    await client.delete_assignment(DeleteAssignmentRequest(course=course, assignment_id=first.id))
    assert await in_gradebook(client, course, sort="mean", descending=True) == "cy ann bob dee eve"
    with refused("INVALID_ARGUMENT", "has no column"):
        await in_gradebook(client, course, sort=first.id)


async def test_marks_that_arrive_with_new_members_and_assignments_leave_nobody_out(client, course):
    await enrol(client, course, "ann")
    quizzes = await asyncio.gather(*(assign(client, course) for _ in range(2)))
    work = [*(sit(client, quiz) for quiz in quizzes), *(enrol(client, course, f"s{n}") for n in range(4))]
    *_, last = await asyncio.gather(*work, assign(client, course))
    for quiz in quizzes:
        await grade_when(client, quiz)
    for sort in (last.id, "mean"):
        assert await in_gradebook(client, course, sort=sort) == "ann s0 s1 s2 s3"


async def test_the_grid_follows_answers_corrections_and_imports(client, course):
    def answers(learner, concept, *scores):
        return [response(f"{concept}-{n}", score, learner) for n, score in enumerate(scores)]

    await record(client, course, *answers("dee", "add", 1, 1, 1, 1), history=True)
    await enrol(client, course, "ann", "bob")
    await enrol(client, course, "cy", "dee", groups=["A"])
    await grid_becomes(client, course, "dee ann bob cy")
    live = await record(client, course, *answers("cy", "add", 0), *answers("bob", "add", 1, 0, 1))
    await grid_becomes(client, course, "cy bob dee ann")
    await grid_becomes(client, course, "dee bob cy ann", descending=True)
    await client.correct_response(
        psy.CorrectResponseRequest(course=course, response_id=live.response_ids[0], voided=True)
    )
    await grid_becomes(client, course, "dee cy", group="A")
    await record(client, course, *answers("ann", "multiply", 0, 0), history=True, part_of={"id": "file"})
    page = await grid_becomes(client, course, "ann bob dee cy")
    assert (page.concepts, [row.answers for row in page.rows]) == (
        ["add", "multiply"],
        [[0, 2], [3, 0], [4, 0], [0, 0]],
    )

    concepts = (await client.get_class_mastery(pb.GetClassMasteryRequest(course=course))).concepts
    summary = [(one.concept, one.assessed, one.mastered, [m.learner for m in one.weakest]) for one in concepts]
    assert summary == [("multiply", 1, 0, ["ann"]), ("add", 2, 1, ["bob"])]
    gaps = (await client.get_learner_gaps(pb.GetLearnerGapsRequest(course=course, learner="bob"))).gaps
    assert [(gap.mastery.concept, gap.start_with) for gap in gaps] == [("add", "add"), ("multiply", "add")]
    assert gaps[0].mastery.value == page.rows[1].values[0]
    await client.undo_import(psy.UndoImportRequest(course=course, import_id="file"))
    await grid_becomes(client, course, "bob dee ann cy")


async def test_the_grid_follows_a_refit(running):
    async def grid():
        page = await client.get_grid(pb.GetGridRequest(course=course, page_size=200))
        means = [row.values[0] for row in page.rows]
        is_sorted = means == sorted(means) and not page.reordering
        return is_sorted and [one.learner for one in page.members]

    rng = random.Random(1)
    log = [
        response(f"add-{n}", float(rng.random() < 0.3 + who / 200), f"l{who}") for who in range(120) for n in range(8)
    ]
    async with Client(running.server) as client:
        course = (await edit(client, ARITHMETIC)).name
        await record(client, course, *log, history=True)
        await client.add_members(pb.AddMembersRequest(course=course, from_log=True))
        before = await eventually(grid, 45)
        # Guessing is the one parameter on which mastery depends.
        await client.start_fit(
            psy.StartFitRequest(course=course, settings=psy.FitSettings(force=True, tracer="elo", kind="3pl"))
        )
        fit = (await client.get_fit(psy.GetFitRequest(course=course, wait=True), within=120)).fit
        assert fit.status == psy.FIT_STATUS_PROMOTED, fit.outcome
        assert await eventually(grid, 45) != before


async def test_a_learner_is_found_by_the_name_that_any_term_gave_them(client, course):
    for names in ({"a": "Ann Old", "b": "Bo Lind", "c": ""}, {"a": "Ann Lind", "b": ""}):
        await client.create_term(pb.CreateTermRequest(course=course, name=unique()))
        members = [pb.Member(learner=learner, name=name) for learner, name in names.items()]
        await client.add_members(pb.AddMembersRequest(course=course, members=members))
    found = await client.find_names(pb.FindNamesRequest(course=course, learners=["a", "b", "c", "d"]))
    assert found.names == {"a": "Ann Lind", "b": "Bo Lind", "c": ""}
    found = await client.find_names(pb.FindNamesRequest(course=course, search="LIND"))
    await record(client, course, *(response(learner=learner) for learner in ("a", "c", "linda")))
    page = await client.list_learners(psy.ListLearnersRequest(course=course, search="LIND", also_found=found.names))
    assert ([one.id for one in page.learners], sorted(found.names)) == (["a", "linda"], ["a", "b"])


async def test_a_renamed_group_keeps_its_members_and_its_assignments(client, course):
    await enrol(client, course, "ann", groups=["A"])
    await enrol(client, course, "bob", groups=["B"])
    await assign(client, course, groups=["A"], due=from_now(-5))
    for group, name, code in (("A", "B", "INVALID_ARGUMENT"), ("A", " ", "INVALID_ARGUMENT"), ("C", "D", "NOT_FOUND")):
        with refused(code, "group"):
            await client.rename_group(pb.RenameGroupRequest(course=course, group=group, name=name))
    await client.rename_group(pb.RenameGroupRequest(course=course, group="A", name=" Lab  1"))
    assert (await client.list_groups(pb.ListGroupsRequest(course=course))).groups == ["B", "Lab 1"]
    (quiz,) = (await client.list_assignments(ListAssignmentsRequest(course=course))).assignments
    assert (quiz.groups, quiz.version) == (["Lab 1"], 2)
    assert await in_gradebook(client, course, group="Lab 1", state=MISSING) == "ann"


async def test_a_link_is_shown_again_until_it_is_replaced(form, client, course):
    await enrol(client, course, "ann", "bob")
    path = await link_of(client, course)
    everybody = (await client.create_links(pb.CreateLinksRequest(course=course))).links
    assert everybody[0].path == path != everybody[1].path
    token, visit = await visit_by(client, path)
    assert (visit.course, visit.learner, visit.term_id) == (course, "ann", "1")

    request = pb.ReplaceLinkRequest(course=course, learner="ann", request_id="once")
    new = (await client.replace_link(request)).link.path
    assert (await client.replace_link(request)).link.path == new != path
    with refused("NOT_FOUND", "has been replaced"):
        await visit_by(client, path)
    with refused("NOT_FOUND", "."):
        await client.get_visit(GetVisitRequest(token=token))
    token, _ = await visit_by(client, new)
    await edit_members(client, course, "ann", left=True)
    with refused("NOT_FOUND", "."):
        await client.get_visit(GetVisitRequest(token=token))
    with refused("NOT_FOUND", "no longer in this class"):
        await visit_by(client, new)
    assert not tables_holding(form.database_url, new.removeprefix("/link/"))


async def test_a_link_opens_no_copy_of_its_course_and_goes_with_its_learner(client, course, tmp_path):
    await enrol(client, course, "ann", "bob", groups=["A"])
    path, bobs = await link_of(client, course), await link_of(client, course, "bob")
    await save_course(client, course, tmp_path / "course.zip")
    await load_course(client, tmp_path / "course.zip", copy := unique())
    assert await in_gradebook(client, copy, group="A") == "ann bob"
    assert not (await client.get_member(pb.GetMemberRequest(course=copy, learner="ann"))).link
    assert (await visit_by(client, await link_of(client, copy)))[1].course == copy
    assert (await visit_by(client, path))[1].course == course

    async def has_only(*learners):
        return await listed(client, course, group="A") == list(learners)

    await client.erase_learner(psy.EraseLearnerRequest(course=course, learner="bob"))
    await eventually(lambda: has_only("ann"))
    with refused("NOT_FOUND", "incomplete"):
        await visit_by(client, bobs)
