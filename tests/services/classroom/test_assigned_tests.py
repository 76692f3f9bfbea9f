import asyncio
import dataclasses
import time

import pytest

from stepwell.client import Client
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.tables import gaps
from stepwell.runtime.messaging.topics import CORRECTIONS, TESTS
from stepwell.v1 import assignments_pb2 as pb
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_classroom.assignments import following, grading, lifecycle
from tests.support.assignments import (
    ONLY_SUMS,
    assign,
    attempt_at,
    change,
    enrol,
    from_now,
    grade_when,
    grades_of,
    of,
    right_reply,
    sit,
    start,
    started_test,
)
from tests.support.calls import (
    ARITHMETIC,
    SUMS,
    answer,
    connected,
    edit,
    eventually,
    learner_in,
    refused,
    start_test,
    tables_holding,
    unique,
)

AT_ONCE = dict.fromkeys(("score", "marks", "keys"), "REVIEW_TIME_AT_ONCE")


@pytest.fixture
async def course(client):
    name = (await edit(client, ARITHMETIC)).name
    await enrol(client, name, "ann", "bob")
    return name


async def test_a_name_is_enough_for_a_grade(client):
    course = (await edit(client, Content((*SUMS[:4], Item("blank"))))).name
    await enrol(client, course, "ann")
    quiz = (
        await client.create_assignment(pb.CreateAssignmentRequest(course=course, assignment={"name": "Q"}))
    ).assignment
    test = await sit(client, quiz)
    assert sorted(asked.item for asked in test.asked) == [item.id for item in SUMS[:4]]
    grade = await grade_when(client, quiz)
    assert (grade.score.percent, grade.attempts, grade.late) == (100, 1, False)
    with refused("FAILED_PRECONDITION", "have been used"):
        await start(client, quiz)
    seen = await attempt_at(client, quiz)
    assert ([one.mark for one in seen.questions], seen.shows_keys) == ([1] * 4, False)
    await change(client, quiz, closes=from_now(600))
    assert not (await attempt_at(client, quiz)).questions


async def test_a_review_has_the_choices_as_they_were_shown_and_no_list_has_them_as_authored(client):
    right_first = Item("pick", text="Pick the first.", choices=tuple(f"word {n}" for n in range(12)), answer="word 0")
    course = (await edit(client, Content((right_first,)))).name
    await enrol(client, course, "ann")
    quiz, homework = await assign(client, course, test={}), await assign(client, course, problems={"items": ["pick"]})
    test = await started_test(client, quiz)
    await answer(client, test, reply="word 5")
    await start(client, homework)
    (reviewed,), listed = (await attempt_at(client, quiz)).questions, (await attempt_at(client, homework)).problems
    assert (reviewed.question.choices, reviewed.key) == (test.question.choices, "")
    assert right_first.choices not in (tuple(reviewed.question.choices), tuple(listed["pick"].choices))


async def test_settings_are_checked_when_they_are_saved(client, course):
    for fields, words in [
        ({"name": " "}, "name is missing"),
        ({"test": {"max_items": 23}}, "only 22 to draw on"),
        ({"test": {"targets": [{"concept": "ad", "share": 1}]}}, "no concept 'ad'"),
        ({"test": {"exclude": ["nothing"]}}, "no item 'nothing'"),
        ({"test": {"seed": 1}}, "Leave out the test's seed"),
        ({"practice": {"goals": ["divide"]}}, "no concept 'divide'"),
        ({"problems": {}}, "at least one problem"),
        ({"problems": {"items": ["nothing"]}}, "no item 'nothing'"),
        ({"due": from_now(60), "closes": from_now(30)}, "closes before it is due"),
        ({"due": {"seconds": 2**60}}, "in the years"),
        ({"accommodations": [{"learner": "anne"}]}, "no learner 'anne'"),
        ({"accommodations": [{"learner": "ann"}] * 2}, "2 accommodations"),
        ({"counting": 9}, "not one that this release knows"),
    ]:
        with refused("INVALID_ARGUMENT", words):
            await assign(client, course, **fields)
    assert not (await client.list_assignments(pb.ListAssignmentsRequest(course=course))).assignments


async def test_only_those_for_whom_it_is_set_and_open_can_start(client, course):
    await enrol(client, course, "bob", groups=["Blue"])
    extension = {"learner": "bob", "closes": from_now(600)}
    for learner, fields, words in [
        ("eve", {}, "not in this term's class"),
        ("ann", {"groups": ["Blue"]}, "other groups"),
        ("ann", {"opens": from_now(600)}, "not opened"),
        ("ann", {"closes": from_now(-1), "accommodations": [extension]}, "has closed"),
    ]:
        quiz = await assign(client, course, **fields)
        with refused("FAILED_PRECONDITION", words):
            await start(client, quiz, learner)
    assert (await started_test(client, quiz, "bob")).deadline.ToDatetime() == extension["closes"].replace(tzinfo=None)
    listed = await client.list_learner_assignments(pb.ListLearnerAssignmentsRequest(course=course, learner="ann"))
    assert [pb.AssignmentState.Name(one.state)[17:] for one in listed.assignments] == ["CLOSED", "OPEN", "UPCOMING"]
    assert "bob" not in str(listed)


async def test_extra_time_is_the_named_learners_alone(client, course):
    extra = {"learner": "ann", "extra_time": {"percent": 50}}
    quiz = await assign(client, course, test={"time_limit_seconds": 600}, accommodations=[extra])
    await client.set_extra_time(cat.SetExtraTimeRequest(course=course, learner="ann", extra_time={"seconds": 60}))
    for learner, seconds in [("ann", 960), ("bob", 600)]:
        test = await started_test(client, quiz, learner)
        told = (await attempt_at(client, quiz, learner)).assignment.time_limit_seconds
        assert test.deadline.seconds - test.started.seconds == told == seconds


async def test_new_dates_and_more_time_reach_an_open_test_and_cost_it_no_answer(client, course):
    soon, sooner, late = ({"seconds": int(time.time()) + ahead} for ahead in (500, 400, 9_000))
    quiz = await assign(client, course, test=ONLY_SUMS | {"time_limit_seconds": 600}, closes=soon)
    test, untimed = await started_test(client, quiz), await assign(client, course)
    started = test.started.seconds

    async def ends_at(which, seconds):
        async def check():
            request = cat.GetTestRequest(course=course, test_id=which.id)
            return (await client.get_test(request)).test.deadline.seconds == seconds

        await eventually(check)

    for fields, deadline in [
        ({"closes": sooner}, sooner["seconds"]),
        ({"closes": late}, started + 600),
        ({"accommodations": [{"learner": "ann", "extra_time": {"percent": 50}}]}, started + 900),
        ({"test": ONLY_SUMS | {"time_limit_seconds": 60}}, started + 600),
        ({"test": ONLY_SUMS, "closes": None}, 0),
    ]:
        quiz = await change(client, quiz, **fields)
        await ends_at(test, deadline)
    await client.move_deadline(cat.MoveDeadlineRequest(course=course, test_id=test.id, ends_by=soon, number=2))
    test = await answer(client, test, reply=right_reply(test.question))
    assert (len(test.asked), test.HasField("deadline")) == (1, False)

    bobs = await started_test(client, untimed, "bob")
    await change(client, untimed, closes=soon)
    await ends_at(bobs, soon["seconds"])
    await client.delete_assignment(pb.DeleteAssignmentRequest(course=course, assignment_id=untimed.id))
    assert not (await client.list_open_items(cat.ListOpenItemsRequest(course=course, learner="bob"))).items


async def test_starts_at_once_make_one_attempt_and_a_retry_makes_no_other(client, course):
    quiz = await assign(client, course, max_attempts=0)
    replies = await asyncio.gather(*(start(client, quiz, request_id=f"start-{n}") for n in range(4)))
    assert len({(reply.attempt.number, reply.attempt.test_id) for reply in replies}) == 1
    await sit(client, quiz)
    assert await start(client, quiz, request_id="start-0") == replies[0]
    assert len((await client.list_tests(cat.ListTestsRequest(course=course))).tests) == 1


async def test_a_test_that_was_started_directly_never_counts(client, course):
    quiz = await assign(client, course)
    await answer(client, await start_test(client, course, "ann", exam=f"assignment:{quiz.id}", max_items=1), score=1)
    other = await start_test(client, course, "ann", exam=f"assignment:{quiz.id}", max_items=1)
    test = await sit(client, quiz, well=False)
    grade = await grade_when(client, quiz)
    assert (test.id != other.id, len(test.asked)) == (True, 3)
    assert (grade.attempts, grade.score.percent) == (1, test.result.percent)


async def test_editing_regrades_and_moves_no_percentage(client, course):
    quiz = await assign(client, course, max_attempts=2)
    good, poor = [(await sit(client, quiz, well=well)).result.percent for well in (True, False)]
    assert (await grade_when(client, quiz)).score.percent == good
    bands = [{"name": "Low"}, {"name": "High", "from_percent": (good + poor) / 2}]
    edited = await change(
        client, quiz, counting="COUNTING_LAST", bands=bands, due=from_now(-600), test={"max_items": 9}
    )
    grade = (await grades_of(client, quiz))["ann"]
    assert (grade.score.percent, grade.score.band, grade.late) == (poor, "Low", True)
    attempts = (await attempt_at(client, quiz)).assignment.attempts
    assert [(one.score.percent, one.score.band) for one in attempts] == [(good, "High"), (poor, "Low")]
    with refused("ABORTED", "at version 2"):
        await change(client, quiz, name="Stale")
    with refused("FAILED_PRECONDITION", "kind of work cannot change"):
        await change(client, edited, practice={})
    await client.delete_assignment(pb.DeleteAssignmentRequest(course=course, assignment_id=quiz.id))
    with refused("NOT_FOUND", "no assignment"):
        await attempt_at(client, quiz)


async def test_a_corrected_key_changes_the_grade_and_keeps_the_first(client, course):
    quiz = await assign(client, course, review=AT_ONCE)
    test = await sit(client, quiz, well=False)
    await edit(client, Content((Item(test.asked[0].item, answer="0"),)), course)
    grade = await grade_when(client, quiz, lambda grade: grade.HasField("before_correction"))
    assert grade.score.percent > grade.before_correction.percent == test.result.percent
    seen = await attempt_at(client, quiz)
    first = seen.questions[0]
    assert (first.reply, first.key, first.mark, first.HasField("first_mark")) == ("0", "0", 1, True)
    assert seen.attempt.first_score.percent == test.result.percent
    assert (len(seen.rescorings), len((await attempt_at(client, quiz, whole=True)).rescorings)) == (0, 1)


async def test_a_review_withholds_what_the_next_attempt_is_asking(client):
    course = (await edit(client, Content(SUMS[:2]))).name
    await enrol(client, course, "ann")
    quiz = await assign(client, course, test={}, max_attempts=2, review=AT_ONCE)
    await sit(client, quiz)
    asking = (await started_test(client, quiz)).question
    questions = (await attempt_at(client, quiz, number=1)).questions
    assert sorted(one.withheld for one in questions) == [False, True]
    assert right_reply(asking) not in str(questions)
    assert not (await attempt_at(client, quiz, number=2)).questions


async def test_closing_ends_an_attempt_to_which_nobody_returns(client, course):
    quiz = await assign(client, course)
    test = await started_test(client, quiz)
    await answer(client, test, reply=right_reply(test.question))
    await change(client, quiz, closes=from_now(0))
    assert (await grade_when(client, quiz)).HasField("score")
    seen = await attempt_at(client, quiz)
    assert ([one.mark for one in seen.questions], seen.unreached, seen.shows_keys) == ([1], 2, False)


async def test_a_learner_sees_each_part_only_when_its_time_has_come(keyed):
    async with (
        Client(keyed.server, key=keyed.keys["manage-a"]) as teacher,
        Client(keyed.server, key=keyed.keys["deliver-a"]) as platform,
    ):
        course = (await edit(teacher, ARITHMETIC, unique("a"))).name
        await enrol(teacher, course, "ann", "bob")
        after_close = dict.fromkeys(AT_ONCE, "REVIEW_TIME_AFTER_CLOSE")
        extension = {"learner": "bob", "closes": from_now(900)}
        quiz = await assign(teacher, course, review=after_close, closes=from_now(600), accommodations=[extension])
        await sit(platform, quiz)
        quiz = await change(teacher, quiz, closes=from_now(0))
        hidden = [
            await attempt_at(platform, quiz, whole=True),
            await platform.end_attempt(pb.EndAttemptRequest(**of(quiz))),
            await platform.get_learner_assignment(pb.GetLearnerAssignmentRequest(**of(quiz), whole=True)),
            await platform.list_learner_assignments(pb.ListLearnerAssignmentsRequest(course=course, learner="ann")),
        ]
        assert not [word for word in ("percent", "mark:", "key:", "seed", "bob", 'reason: "') if word in str(hidden)]
        assert len((await attempt_at(teacher, quiz)).questions) == 3
        with refused("PERMISSION_DENIED", "role manage"):
            await grades_of(platform, quiz)
        await change(teacher, quiz, accommodations=[])
        shown = await attempt_at(platform, quiz)
        assert shown.attempt.score.percent > 50
        assert [one.key for one in shown.questions] == [right_reply(one.question) for one in shown.questions]


async def test_a_crash_a_lost_event_a_held_score_and_an_erasure(host, monkeypatch, tmp_path):
    def deaf(parts):
        return dataclasses.replace(parts, consumers=[one for one in parts.consumers if one.topic is not TESTS])

    async def crash(*_):
        raise DatabaseDown("it has gone")

    def noting(transaction, assignment, grades):
        queued.extend(grade.score.percent for grade in grades)
        queue_scores(transaction, assignment, grades)

    queued, queue_scores = [], grading.queue_scores
    monkeypatch.setitem(lifecycle._POLL_SECONDS, "test", 0.1)
    for module in (grading, following):
        monkeypatch.setattr(module, "queue_scores", noting)
    services = "cat-selector", "path-recommender", "tutor", "classroom"
    async with host(*services, fault=deaf) as addresses, Client(addresses.grpc, retry_for=0) as client:
        course, learner = (await edit(client, ARITHMETIC)).name, unique("learner")
        await enrol(client, course, learner)
        held = {"review": {"score": "REVIEW_TIME_AFTER_CLOSE"}, "closes": from_now(600)}
        quiz = await assign(client, course, **held, accommodations=[{"learner": learner, "extra_attempts": 1}])
        with monkeypatch.context() as patch, refused("UNAVAILABLE", "database"):
            patch.setattr(lifecycle, "apply_once", crash)
            await start(client, quiz, learner)
        (orphan,) = (await client.list_tests(cat.ListTestsRequest(course=course))).tests
        test = await sit(client, quiz, learner)
        grade = await grade_when(client, quiz, learner=learner)
        assert (test.id, grade.attempts, grade.score.percent, queued) == (orphan.id, 1, test.result.percent, [])

        await change(client, quiz, closes=from_now(0.2))
        assert await eventually(lambda: asyncio.sleep(0, queued), 45) == [test.result.percent]

        await client.erase_learner(psy.EraseLearnerRequest(course=course, learner=learner))

        async def is_gone():
            return not await asyncio.to_thread(tables_holding, f"sqlite:///{tmp_path}/stepwell.db", learner)

        await eventually(is_gone, 45)


async def test_a_correction_whose_events_were_lost_reaches_the_grade_once_the_gaps_are_found(host, tmp_path):
    lost = {"cat-selector": CORRECTIONS, "classroom": TESTS}

    def deaf(parts):
        return dataclasses.replace(parts, consumers=[one for one in parts.consumers if one.topic not in lost.values()])

    def find_gap(service):
        gap = {"service": service, "topic": lost[service].name, "reason": "Lost.", "since": 0, "found": time.time()}
        with connected(f"sqlite:///{tmp_path}/stepwell.db") as connection:
            connection.execute(gaps.insert().values(gap))
            connection.commit()

    async with host(*lost, fault=deaf, cohort_wait_seconds=1) as addresses, Client(addresses.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        await enrol(client, course, "ann")
        quiz = await assign(client, course)
        test = await sit(client, quiz, well=False)
        await attempt_at(client, quiz)
        await learner_in(client, course, "ann", after=[test.asked[0].response_id])
        await client.correct_response(
            psy.CorrectResponseRequest(course=course, response_id=test.asked[0].response_id, score=1)
        )

        async def is_rescored():
            return (await client.get_test(cat.GetTestRequest(course=course, test_id=test.id))).test.rescorings

        await asyncio.to_thread(find_gap, "cat-selector")
        (rescoring,) = await eventually(is_rescored)
        assert (await grades_of(client, quiz))["ann"].score.percent == rescoring.before.percent
        await asyncio.to_thread(find_gap, "classroom")
        await grade_when(client, quiz, lambda grade: grade.score.percent == rescoring.after.percent)
