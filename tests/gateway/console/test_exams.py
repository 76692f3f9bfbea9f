"""The console's tests under exam conditions. Only the clock needs a browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.gateway import WITH_UNKNOWN, http_to, new_course, ok


@pytest.fixture
def course(http):
    return new_course(http, content=WITH_UNKNOWN).removeprefix("/v1")


def start(http, course, **fields):
    form = {"learner": "007", "length": "10", "selector": "lacat", **fields}
    return http.post(f"{course}/tests", data=form, follow_redirects=True)


def answer(http, shown, do="wrong"):
    version = re.search(r'name="version" value="(\d+)"', shown.text)[1]
    return http.post(shown.url, data={"version": version, "do": do}, follow_redirects=True)


def test_nothing_tells_a_trial_apart_until_the_result(http, course):
    shown, pages = start(http, course), []
    while "<h1>Question" in shown.text:
        assert f'Question {len(pages) + 1} <span class="muted">of at most 11<' in shown.text
        pages.append(re.sub(r'value="[^"]*"|\d+|add|multiply', "", shown.text, flags=re.I))
        assert ", ability" not in http.get(f"{course}/tests?learner=007").text
        shown = answer(http, shown)
    assert (len(pages), len(set(pages))) == (11, 1)
    assert (shown.text.count(">on trial<"), "0 right out of 10" in shown.text) == (1, True)


def test_a_second_tab_resumes_and_an_attempt_too_many_is_explained(http, course):
    exam = {"exam": "<b>finals", "attempts": "1", "pass_mark": "0"}
    first = answer(http, start(http, course, **exam))
    second = start(http, course, **exam)
    assert second.url.path == first.url.path
    for said in ("open already", "Question 2 ", "Attempt 1 of 1 at &lt;b&gt;finals"):
        assert said in second.text
    assert "Unsure: " in answer(http, second, "end").text
    refused = start(http, course, **exam)
    assert (refused.status_code, bool(re.search(r'role="alert">[^<]*attempt', refused.text))) == (400, True)


def test_a_late_answer_is_explained(http, course):
    page = start(http, course, time_limit="0.01").url
    time.sleep(1)
    result = http.post(page, data={"version": "1", "do": "right"}, follow_redirects=True).text
    for said in ("was not taken", "time ran out", "counted as wrong: 10."):
        assert said in result


def test_extra_time_is_set_and_the_clock_counts_down_to_the_result(page, http, course):
    page.goto(f"{course}/tests?learner=007")
    page.get_by_role("link", name="Extra time").click()
    page.get_by_label("Minutes on top").fill("60")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved. This learner has 60 min")
    page.clock.install()
    page.goto(start(http, course, time_limit="0.01").url.path)
    page.clock.fast_forward("30:10")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^2\d:\d\d$"))
    ok(http.put(f"/v1{course}/learners/007/extra-time", json={"extra_time": {}}))
    time.sleep(1)
    page.clock.fast_forward("30:00")
    expect(page.locator(".eyebrow")).to_contain_text("time ran out")


def test_a_deliver_key_takes_a_test_and_cannot_give_extra_time(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as manager, http_to(keyed) as http:
        course = new_course(manager, "a", WITH_UNKNOWN).removeprefix("/v1")
        http.post("/sign-in", data={"key": keyed.keys["deliver-a"]})
        assert "Question 2 " in answer(http, start(http, course)).text
        assert "Extra time" not in http.get(f"{course}/tests").text
        assert http.post(f"{course}/extra-time", data={"learner": "007", "percent": "50"}).status_code == 403
