import pytest

from stepwell.client import Client
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.v1 import assignments_pb2 as pb
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1 import tutor_pb2 as tutor
from stepwell_classroom.assignments import following
from tests.support import dialogues
from tests.support.assignments import assign, attempt_at, change, enrol, from_now, grade_when, of, right_reply, start
from tests.support.calls import ARITHMETIC, edit, eventually, learner_in, record, refused, response

TWO_PROBLEMS = {"items": ["add-1", "stepped"], "settings": {"max_questions": 0, "no_llm": True}}


@pytest.fixture
async def course(client):
    name = (await edit(client, ARITHMETIC)).name
    await enrol(client, name, "ann")
    return name


async def practise(client, course, path_id, *, well=True):
    """Answer one exercise. Return whether there was one."""
    path = (await client.next_exercise(paths.NextExerciseRequest(course=course, path_id=path_id))).path
    if not path.end:
        reply = {"reply": right_reply(path.exercise) if well else "0"}
        request = paths.AnswerExerciseRequest(course=course, path_id=path_id, version=path.version, answer=reply)
        given = (await client.answer_exercise(request)).path.last_response_id
        await learner_in(client, course, "ann", after=[given], within=60)
    return not path.end


async def master_adding(client, course):
    await record(client, course, *(response(f"add-{n}", learner="ann") for n in range(10)))


async def dialogue_on(client, assignment, item=None):
    started = await start(client, assignment, item=item)
    return await dialogues.stored(client, tutor.Dialogue(course=assignment.course, id=started.dialogue_id))


def states(attempt):
    return [pb.ProblemState.Name(one.state).removeprefix("PROBLEM_STATE_") for one in attempt.problems]


async def test_practice_never_falls_outlives_its_path_and_finishes_at_mastery(client, course):
    homework = await assign(client, course, practice={"goals": ["add"], "no_llm": True})
    first = (await start(client, homework)).attempt
    scores = [first.score.percent]
    for well in (True, False):
        await practise(client, course, first.path_id, well=well)
        scores.append((await attempt_at(client, homework)).attempt.score.percent)
    assert 0 == scores[0] < scores[1] <= scores[2] < 100
    await client.end_path(paths.EndPathRequest(course=course, path_id=first.path_id))
    again = await start(client, homework)
    assert (again.resumed, again.attempt.number, again.attempt.path_id != first.path_id) == (True, 1, True)
    while await practise(client, course, again.attempt.path_id):
        pass
    assert (await grade_when(client, homework)).score.percent == 100


async def test_a_corrected_key_raises_practice_that_goes_on(client, course):
    homework = await assign(client, course, practice={"goals": ["add"], "no_llm": True})
    path_id = (await start(client, homework)).attempt.path_id
    await practise(client, course, path_id, well=False)
    before = (await attempt_at(client, homework)).attempt.score.percent
    (done,) = (await client.get_path(paths.GetPathRequest(course=course, path_id=path_id))).path.done
    await edit(client, Content((Item(done.item, answer="0"),)), course)

    async def has_risen():
        return (await attempt_at(client, homework)).attempt.score.percent > before

    await eventually(has_risen)


async def test_goals_that_are_mastered_already_count_in_full(client, course):
    await master_adding(client, course)
    done = (await start(client, await assign(client, course, practice={"goals": ["add"]}))).attempt
    assert (done.score.percent, done.HasField("finished")) == (100, True)
    everything = await assign(client, course, practice={})
    assert (await start(client, everything)).attempt.score.percent == 50
    ended = (await client.end_attempt(pb.EndAttemptRequest(**of(everything)))).attempt
    assert (ended.score.percent, ended.HasField("finished")) == (50, True)


async def test_work_after_the_close_does_not_count_though_the_classroom_is_late_to_end_it(host, monkeypatch):
    monkeypatch.setattr(following, "_find_due", lambda _: ([], []))
    services = "cat-selector", "path-recommender", "tutor", "classroom"
    async with host(*services) as addresses, Client(addresses.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        await enrol(client, course, "ann")
        practice = await assign(client, course, practice={"goals": ["add"]})
        problems = await assign(client, course, problems=TWO_PROBLEMS)
        await start(client, practice)
        await dialogues.say(client, await dialogue_on(client, problems, "stepped"), "12")
        in_time, too_late = [await dialogue_on(client, problems, item) for item in ("stepped", "add-1")]
        await dialogues.say(client, in_time, "17")
        for assignment in (practice, problems):
            await change(client, assignment, closes=from_now(0))
        await dialogues.say(client, too_late, "101")
        await master_adding(client, course)
        ended = [(await attempt_at(client, assignment)).attempt for assignment in (practice, problems)]
        assert [(one.score.percent, one.HasField("finished")) for one in ended] == [(0, True), (50, True)]


async def test_putting_off_the_close_reopens_what_it_ended_and_not_what_was_handed_in(client, course):
    await enrol(client, course, "bob")
    homework = await assign(client, course, problems=TWO_PROBLEMS)
    for learner in ("ann", "bob"):
        await start(client, homework, learner)
    await client.end_attempt(pb.EndAttemptRequest(**of(homework, "bob")))
    homework = await change(client, homework, closes=from_now(0))
    await grade_when(client, homework)
    await change(client, homework, closes=from_now(600))
    await dialogues.say(client, await dialogue_on(client, homework), "101")
    attempt = (await attempt_at(client, homework)).attempt
    assert (attempt.number, attempt.score.percent) == (1, 50)
    with refused("FAILED_PRECONDITION", "have been used"):
        await start(client, homework, "bob")


async def test_problems_are_scored_by_the_share_solved_and_can_be_taken_up_again(client, course):
    homework = await assign(client, course, problems=TWO_PROBLEMS)
    with refused("INVALID_ARGUMENT", "not one of this assignment's"):
        await start(client, homework, item="add-2")
    left = await dialogues.end(client, await dialogue_on(client, homework, "stepped"))
    await dialogues.say(client, await dialogue_on(client, homework), "101")
    assert (await grade_when(client, homework, lambda grade: grade.score.percent)).score.percent == 50
    assert states((await attempt_at(client, homework)).attempt) == ["SOLVED", "TO_DO"]
    again = await dialogue_on(client, homework)
    assert (again.problem.item, again.id != left.id) == ("stepped", True)
    await dialogues.say(client, again, "12", "17")
    grade = await grade_when(client, homework)
    assert (grade.score.percent, grade.attempts) == (100, 1)


async def test_a_shown_answer_is_not_undone_by_leaving_and_a_retired_problem_is_dropped(client, course):
    homework = await assign(client, course, problems=TWO_PROBLEMS)
    dialogue = await dialogue_on(client, homework, "stepped")
    while not dialogue.revealed:
        dialogue = await dialogues.say(client, dialogue, str(900 + len(dialogue.turns)))
    await dialogues.end(client, dialogue)
    assert states((await attempt_at(client, homework)).attempt) == ["TO_DO", "UNSOLVED"]
    await client.edit_course(psy.EditCourseRequest(course=course, retire=["add-1"]))

    async def finished():
        return (attempt := (await attempt_at(client, homework)).attempt).HasField("finished") and attempt

    assert states(await eventually(finished)) == ["UNSOLVED"]


async def test_an_answer_that_was_shown_before_solves_nothing_unless_its_key_was_wrong(client, course):
    await edit(client, Content((Item("add-2", answer="7"),)), course)
    for item in ("add-1", "add-2"):
        dialogue = await dialogues.start(client, course, item, "ann")
        while not dialogue.revealed:
            dialogue = await dialogues.say(client, dialogue, str(900 + len(dialogue.turns)))
    await dialogues.say(client, await dialogues.start(client, course, "add-3", "ann"), "900", "103")
    await edit(client, Content((Item("add-2", answer="102"),)), course)
    homework = await assign(client, course, problems=TWO_PROBLEMS | {"items": ["add-1", "add-2", "add-3"]})
    for reply in ("101", "102", "103"):
        await dialogues.say(client, await dialogue_on(client, homework), reply)
    attempt = (await attempt_at(client, homework)).attempt
    assert states(attempt) == ["UNSOLVED", "SOLVED", "SOLVED"]
    assert [one.shown_before for one in attempt.problems] == [True, False, False]
