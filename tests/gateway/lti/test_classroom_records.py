"""What the classroom keeps of a course that is tied to a platform: on its pages, in an archive and in an export."""

import asyncio
import json

from stepwell.client import Client
from stepwell.client.archive import load_course, save_course
from stepwell.client.learner_export import export_learner
from stepwell_classroom.context import metadata
from tests.support.archive import parts_of
from tests.support.calls import connected, tables_holding, unique
from tests.support.gateway import ok
from tests.support.learner_pages import Page
from tests.support.platform import sit, until


def call(running, function, *arguments):
    async def run():
        async with Client(running.server) as client:
            return await function(client, *arguments)

    return asyncio.run(run())


def scored_quiz(course, user="ann"):
    """A quiz whose score for this user has reached the platform, and their id in Stepwell."""
    quiz = course.quiz(max_attempts=2)
    sit(course.launch(user, assignment=quiz), True, False)
    until(course.platform.marks)
    learner = course.members()[user.title()]["learner"]
    course.change(quiz, accommodations=[{"learner": learner, "extra_attempts": 1}])
    return quiz, learner


def test_the_results_say_how_far_each_score_has_come(course, platform, http):
    quiz, ann = scored_quiz(course)
    address = f"/courses/{course.name}/assignments/{quiz}"

    def shown(path=""):
        return Page(http, http.get(address + path)).text

    until(lambda: "To the platform Delivered" in shown(f"/learners/{ann}"))
    bobs = course.launch("bob", assignment=quiz)
    platform.is_down = True
    sit(bobs, True, True)
    text = until(lambda: "Will be tried again" in (text := shown()) and text)
    anns, _, bobs = text.partition("To the platform")[2].partition("Bob")
    assert ("Delivered" in anns, "Next try" in bobs, "1 score not yet received" in text) == (True, True, True)


def test_a_copy_has_the_class_and_its_work_and_nothing_that_lets_anybody_in(course, platform, http, running, tmp_path):
    quiz, ann = scored_quiz(course)
    visit = course.launch(assignment=quiz).press("Start again").address.split("/")[2]
    hook = ok(http.post(f"{course.api}/webhooks", json={"url": f"{platform.issuer}/webhook"}))
    link = course.link(ann).removeprefix("/link/")
    ok(http.post(f"{course.api}/terms", json={"name": "Spring"}))
    call(running, save_course, course.name, tmp_path / "course.zip")
    copy = call(running, load_course, tmp_path / "course.zip", unique()).course

    saved = json.dumps(parts_of(tmp_path / "course.zip"))
    assert not [secret for secret in (visit, hook["secret"], link, platform.issuer, platform.id) if secret in saved]
    with connected(running.database_url) as connection:
        of_courses = [table for table in metadata.sorted_tables if "course" in table.c]
        copied = {one.name for one in of_courses if connection.execute(one.select().filter_by(course=copy)).first()}
    # Links are kept as hashes that cover the course's name, so they open no copy.
    kept = "terms", "members", "rankings", "links", "assignments", "accommodations", "attempts", "grades"
    assert copied - {"classroom_outdated_members"} == {f"classroom_{name}" for name in kept}

    attempts = f"learners/{ann}/assignments/{quiz}/attempts"
    for path in ("terms", "members", "assignments", "gradebook", f"assignments/{quiz}/grades", f"{attempts}/1"):
        query = {"term_id": "1"} if path in ("members", "assignments", "gradebook") else {}
        first, second = (ok(http.get(f"/v1/courses/{name}/{path}", params=query)) for name in (course.name, copy))
        assert json.dumps(first).replace(course.name, copy) == json.dumps(second)
    assert ok(http.post(f"/v1/courses/{copy}/{attempts}/2/end"))["attempt"]["finished"]
    assert "finished" not in ok(http.get(f"{course.api}/{attempts}/2"))["attempt"]
    assert len(platform.scores["c1", "1", "ann"]) == 1


def test_a_learners_export_has_their_classroom_rows_and_their_erasure_leaves_none(course, http, running):
    _, learner = scored_quiz(course, unique("user"))
    link = course.link(learner).removeprefix("/link/")

    def holding():
        return {table for table in tables_holding(running.database_url, learner) if table.startswith("classroom")}

    rows = call(running, export_learner, course.name, learner)["rows"]
    theirs = "members", "links", "accommodations", "attempts", "grades", "subjects", "scores", "deliveries", "visits"
    assert {f"classroom_{name}" for name in theirs} <= holding() - {"classroom_outdated_members"} <= rows.keys()
    assert rows["classroom_grades"][0]["grade"]["score"] == rows["classroom_attempts"][0]["record"]["attempt"]["score"]
    assert link not in json.dumps(rows)
    ok(http.delete(f"{course.api}/learners/{learner}"))
    until(lambda: not holding())
