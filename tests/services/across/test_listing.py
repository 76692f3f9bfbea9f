import base64
import json

import pytest

from stepwell.client import Client
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1 import tutor_pb2 as tutor
from tests.support import dialogues
from tests.support.calls import ARITHMETIC, edit, record, refused, response, start_test, unique


async def pages(call, request, field):
    found = []
    while True:
        reply = await call(request)
        found.append(list(getattr(reply, field)))
        request.page_token = reply.next_page_token
        if not request.page_token:
            return found


async def learners_in(client, course, **asking):
    found = await pages(client.list_learners, psy.ListLearnersRequest(course=course, **asking), "learners")
    return [[learner.id for learner in page] for page in found]


async def test_courses_are_listed_with_their_sizes_and_forks_apart(client, course):
    await record(client, course, response(), response(), response(learner="other"))
    for name in ("b", "a", "gone"):
        await client.fork_course(psy.ForkCourseRequest(course=f"{course}-{name}", source=course))
    await client.delete_course(psy.DeleteCourseRequest(course=f"{course}-gone"))

    async def listed(**asking):
        found = await pages(client.list_courses, psy.ListCoursesRequest(page_size=1, **asking), "courses")
        return [(c.course.name, c.items, c.concepts, c.learners, c.responses) for page in found for c in page]

    forks = [(f"{course}-a", 22, 2, 0, 0), (f"{course}-b", 22, 2, 0, 0)]
    assert await listed(prefix=course) == [(course, 22, 2, 2, 3), *forks]
    assert await listed(forked_from=course) == forks
    assert await listed(prefix=course, forked_from="") == [(course, 22, 2, 2, 3)]


async def test_learners_come_in_pages_by_id_and_no_character_of_a_prefix_is_special(client, course):
    ids = ["7", "007", "a%", "a_b", "ab", "aé", "a😀", "B"]
    await record(client, course, *(response(learner=id_) for id_ in ids))
    assert await learners_in(client, course, page_size=4) == [["007", "7", "B", "a%"], ["a_b", "ab", "aé", "a😀"]]
    assert await learners_in(client, course, prefix="a") == [["a%", "a_b", "ab", "aé", "a😀"]]
    assert [await learners_in(client, course, prefix=prefix) for prefix in ("a%", "b")] == [[["a%"]], [[]]]


async def test_a_learners_summary_has_the_time_of_their_last_response(client, course):
    times = [response(time={"seconds": 10}), response(time={"seconds": 20}), response(learner="undated")]
    await record(client, course, *times, history=True)
    assert list((await client.list_learners(psy.ListLearnersRequest(course=course))).learners) == [
        psy.LearnerSummary(id="007", responses=2, last_response_time={"seconds": 20}, last_log_time=20),
        psy.LearnerSummary(id="undated", responses=1),
    ]


async def test_entries_that_come_and_go_shift_no_page(client, course):
    await record(client, course, *(response(learner=id_) for id_ in "bcde"))
    token = (await client.list_learners(psy.ListLearnersRequest(course=course, page_size=2))).next_page_token
    for id_ in "bc":
        await client.erase_learner(psy.EraseLearnerRequest(course=course, learner=id_))
    await record(client, course, response(learner="a"))
    assert await learners_in(client, course, page_token=token) == [["d", "e"]]


async def test_responses_are_listed_with_their_corrections(client, course):
    await record(client, course, response(id="z"), response(id="y"), response(id="x", learner="006"))
    await client.correct_response(psy.CorrectResponseRequest(course=course, response_id="z", voided=True))
    await client.correct_response(psy.CorrectResponseRequest(course=course, response_id="y", score=0.25))

    async def listed(**asking):
        request = psy.ListResponsesRequest(course=course, page_size=1, **asking)
        return [
            (s.response.id, s.number, s.voided, s.response.score, s.HasField("original_score") and s.original_score)
            for (s,) in await pages(client.list_responses, request, "responses")
        ]

    theirs = [("z", 1, True, 1, False), ("y", 2, False, 0.25, 1)]
    assert await listed() == [("x", 1, False, 1, False), *theirs]
    assert await listed(learner="007") == theirs


async def test_a_page_of_large_entries_fits_the_usual_limit_of_a_grpc_client(client):
    course = (await edit(client, Content((Item("essay"),)))).name
    await record(client, course, *(response("essay", reply="😀" * 4000) for _ in range(300)), history=True)
    found = await pages(client.list_responses, psy.ListResponsesRequest(course=course, page_size=1000), "responses")
    assert [stored.number for page in found for stored in page] == list(range(1, 301))
    assert max(psy.ListResponsesResponse(responses=page).ByteSize() for page in found) < 4 * 2**20


async def start_path(client, course, learner):
    request = paths.StartPathRequest(course=course, learner=learner, settings={"goals": ["add"]})
    return (await client.start_path(request)).path


RUNS = {
    "tests": (lambda client, course, who: start_test(client, course, who, exam=unique()), cat.ListTestsRequest),
    "paths": (start_path, paths.ListPathsRequest),
    "dialogues": (
        lambda client, course, who: dialogues.start(client, course, "choice", who),
        tutor.ListDialoguesRequest,
    ),
}


@pytest.mark.parametrize("kind", RUNS)
async def test_runs_are_listed_newest_first_as_they_were_shown(client, course, kind):
    (start, asking), call = RUNS[kind], getattr(client, f"list_{kind}")
    first, second, third = [await start(client, course, learner) for learner in "aba"]
    assert 0 < first.started.ToMicroseconds() < second.started.ToMicroseconds()
    assert await pages(call, asking(course=course, page_size=2), kind) == [[third, second], [first]]
    assert await pages(call, asking(course=course, learner="a", page_size=1), kind) == [[third], [first]]
    with refused("NOT_FOUND", "no course"):
        await call(asking(course=unique()))
    with refused("INVALID_ARGUMENT", "learner is missing"):
        await call(asking(course=course, learner=""))


async def test_a_bad_size_or_token_is_refused(client, course):
    await record(client, course, response(), response())
    token = (await client.list_responses(psy.ListResponsesRequest(course=course, page_size=1))).next_page_token
    which = json.loads(base64.urlsafe_b64decode(token + "=="))[0]
    altered = [["007"], ["007", "one"], ["007", 2**70], ["\0", 1], ["\ud800", 1]]
    altered = [base64.urlsafe_b64encode(json.dumps([which, *place]).encode()).decode() for place in altered]
    for asking in [{"page_token": token, "learner": "007"}, *({"page_token": t} for t in ["é", "a", "AAAA", *altered])]:
        with refused("INVALID_ARGUMENT", "page_token does not belong to this list"):
            await client.list_responses(psy.ListResponsesRequest(course=course, **asking))
    for size in (-1, 1001):
        with refused("INVALID_ARGUMENT", "from 1 to 1,000"):
            await client.list_responses(psy.ListResponsesRequest(course=course, page_size=size))


async def test_a_key_lists_only_its_courses_and_a_platform_only_one_learners_runs(keyed):
    ours, theirs = unique("a"), unique("b")
    async with Client(keyed.server, key=keyed.keys["all"]) as client:
        for name in (ours, theirs):
            await edit(client, ARITHMETIC, name)
    async with Client(keyed.server, key=keyed.keys["deliver-a"]) as client:
        found = await pages(client.list_courses, psy.ListCoursesRequest(), "courses")
        names = {summary.course.name for page in found for summary in page}
        assert ours in names
        assert all(name.startswith("a-") for name in names)
        test = await start_test(client, ours)
        assert list((await client.list_tests(cat.ListTestsRequest(course=ours, learner="007"))).tests) == [test]
        with refused("PERMISSION_DENIED", "Name a learner"):
            await client.list_tests(cat.ListTestsRequest(course=ours))
