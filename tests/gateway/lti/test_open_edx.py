"""A term's first test, in a browser, against a platform side that others wrote."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from stepwell.course.content import Content
from tests.support.calls import SUMS
from tests.support.gateway import http_to, new_course, ok
from tests.support.platform import until

QUESTIONS = Content(SUMS[3:6])


@contextmanager
def open_edx(folder, tool):
    """Run the platform, and yield the values of its registration."""
    command = [sys.executable, "-m", "tests.support.open_edx", folder, tool]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def sit(frame, replies):
    """Take the test, typing the number that each question asks for, unless `replies` has another for it."""
    frame.get_by_role("button", name="Start the test").click()
    for number in range(1, len(QUESTIONS.items) + 1):
        expect(frame.get_by_role("heading", level=1)).to_contain_text(f"Question {number} ")
        asked = re.search(r"Type (\d+)\.", frame.locator("main").inner_text())[1]
        frame.locator("input[name=reply]").fill(replies.get(asked, asked))
        frame.get_by_role("button", name="Answer", exact=True).click()
    expect(frame.locator("main")).to_contain_text("%")


def test_a_teacher_links_a_test_two_learners_sit_it_and_a_corrected_key_changes_a_score_on_the_platform(
    keyed, browse, tmp_path
):
    with http_to(keyed, keyed.keys["all"]) as api, open_edx(tmp_path, keyed.http) as registration:
        path, edx = new_course(api, "a", QUESTIONS), registration["issuer"]
        course = path.rpartition("/")[2]
        new_course(api, "a", QUESTIONS)

        def unit(name, query=""):
            page = browse(edx, also=[keyed.http])
            # A cookie that a frame would send, were third-party cookies allowed.
            page.context.add_cookies(
                [{"name": "canary", "value": "1", "url": keyed.http, "sameSite": "None", "secure": True}]
            )
            page.on("requestfinished", lambda request: cookies.append(request.all_headers().get("cookie", "")))
            page.goto(f"/unit/{name}{query}")
            return page.frame_locator("iframe")

        def on_the_platform():
            return {name: round(100 * share, 2) for name, share in ok(api.get(f"{edx}/gradebook")).items()}

        def in_stepwell():
            grades = ok(api.get(f"{path}/assignments/{assignment}/grades"))["grades"]
            return {names[one["learner"]]: round(one["score"]["percent"], 2) for one in grades}

        cookies = []
        admin = browse(keyed.http)
        admin.goto("/platforms/new")
        admin.get_by_label("Key").fill(keyed.keys["all"])
        admin.get_by_role("button", name="Sign in").click()
        for name, value in registration.items():
            admin.locator(f"[name={name}]").fill(value)
        admin.get_by_role("button", name="Register the platform").click()
        expect(admin.get_by_role("heading", level=1)).to_have_text(edx)

        teacher = unit("Tess Teacher", "?choose")
        teacher.get_by_label("Key").fill(keyed.keys["manage-a"])
        teacher.get_by_role("button", name="Continue").click()
        teacher.get_by_label("Which course").select_option(course)
        teacher.get_by_role("button", name="Continue").click()
        teacher.get_by_role("button", name="Tie the course").click()
        teacher.get_by_role("link", name="Make a new assignment").click()
        teacher.get_by_label("Name", exact=True).fill("Sums")
        teacher.get_by_label("Name", exact=True).press("Enter")
        expect(teacher.get_by_role("radio", name="Sums")).to_be_checked()
        teacher.get_by_role("button", name="Link it").click()
        expect(teacher.locator("body")).to_contain_text("successfully saved in the LMS")

        sit(unit("Ada Able"), {"104": "999"})
        sit(unit("Ben Brave"), {"104": "1", "105": "1"})
        members = until(lambda: len(found := ok(api.get(f"{path}/members"))["members"]) == 3 and found)
        names = {one["learner"]: one["name"] for one in members}
        assert sorted(names.values()) == ["Ada Able", "Ben Brave", "Cy Absent"]
        assignment = ok(api.get(f"{path}/assignments"))["assignments"][0]["id"]
        before = until(lambda: len(found := on_the_platform()) == 2 and found)
        assert before == pytest.approx(in_stepwell())
        assert 100 > before["Ada Able"] > before["Ben Brave"] > 0

        teacher = unit("Tess Teacher")
        expect(teacher.get_by_role("heading", level=1)).to_have_text("Sums")
        teacher.get_by_role("link", name="Items", exact=True).click()
        teacher.get_by_role("link", name="add-4").click()
        teacher.get_by_label("Right answer").fill("999")
        teacher.get_by_role("button", name="Correct the key").click()
        after = until(lambda: (found := on_the_platform()) != before and found)
        assert after == pytest.approx(in_stepwell())
        assert after["Ada Able"] > before["Ada Able"]
        assert after["Ben Brave"] == before["Ben Brave"]
        teacher.get_by_role("link", name="Platform", exact=True).click()
        expect(teacher.locator("main")).to_contain_text("2 sent")
        assert any("stepwell-visit" in sent for sent in cookies)
        assert not any("canary" in sent for sent in cookies)
