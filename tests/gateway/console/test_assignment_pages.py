import re
import time
from html import unescape

import pytest

from tests.support.browser import PHONE, overflow
from tests.support.gateway import new_course, ok


@pytest.fixture
def api(http):
    path = new_course(http)
    members = [{"learner": "ann", "name": "Ann <Lee>", "groups": ["Blue"]}, {"learner": "bob"}]
    ok(http.post(f"{path}/members", json={"members": members}))
    return path


def pages(api):
    return api.removeprefix("/v1") + "/assignments"


def only(http, api):
    (assignment,) = ok(http.get(f"{api}/assignments"))["assignments"]
    return assignment


def words(reply):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def test_a_name_is_enough_and_the_form_returns_to_where_it_came_from(http, api):
    for kind, then, back in [("test", "/pick?x=1", "/pick?x=1&"), ("practice", "//elsewhere.example", "/?")]:
        reply = http.post(f"{pages(api)}/new", params={"kind": kind, "then": then}, data={"name": kind})
        made = ok(http.get(f"{api}/assignments"))["assignments"][-1]
        assert reply.headers["location"] == f"{back}assignment={made['id']}"
    assert (made["practice"]["goals"], made["max_attempts"]) == (["add", "multiply"], 1)
    assert "Test of 20 questions" in words(http.get(pages(api)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"length": "30"}, "only 22 to draw on"),
        ({"length": "0"}, "The number of questions is 0"),
        ({"due": "soon"}, "The due date needs a day and a time"),
        ({"due": "2030-03-31T02:30", "zone": "Europe/Berlin"}, "the hour that the clocks skip"),
        ({"zone": "../etc"}, "is not known"),
        ({"extra.0.percent": "25"}, "Choose the learner"),
        ({"band.0.name": "Pass", "band.0.from": "50"}, "Start the lowest at 0"),
        ({"review.score": "REVIEW_TIME_AFTER_CLOSE"}, "give it a closing time"),
        ({"counting": "best"}, "not one of those offered"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(http, api, fields, message):
    reply = http.post(f"{pages(api)}/new", data={"name": "My quiz", **fields})
    assert (reply.status_code, message in words(reply)) == (400, True), words(reply)
    assert all(f'value="{value}"' in reply.text for value in {"name": "My quiz", **fields}.values() if value != "best")


def test_the_form_keeps_hundreds_of_accommodations_and_a_review_that_follows_the_close(http, api):
    learners = [f"pupil-{n}" for n in range(300)]
    ok(http.post(f"{api}/members", json={"members": [{"learner": one} for one in learners]}))
    blank = dict.fromkeys(("minutes", "attempts", "due", "closes"), "")
    rows = [blank | {"learner": one, "percent": "25"} for one in learners]
    fields = {f"extra.{n}.{column}": value for n, row in enumerate(rows) for column, value in row.items()}
    page = http.post(f"{pages(api)}/new", data={"name": "Quiz", **fields}, follow_redirects=True)
    assert "Questions and marks When they finish" in words(page)
    form = f"{pages(api)}/{only(http, api)['id']}/edit"
    assert '"REVIEW_TIME_UNSPECIFIED" selected>Automatic' in http.get(form).text
    page = http.post(form, data={"name": "Quiz", "closes": "2100-01-01T00:00", **fields}, follow_redirects=True)
    assert "Questions and marks After it closes" in words(page)
    assert len(only(http, api)["accommodations"]) == 300


def test_results_show_each_question_and_what_a_correction_changed(http, api):
    ok(http.post(f"{api}/assignments", json={"assignment": {"name": "Quiz", "test": {"max_items": 2}}}))
    quiz = only(http, api)["id"]
    attempt = ok(http.post(f"{api}/learners/ann/assignments/{quiz}/attempts"))["attempt"]
    test = ok(http.get(f"{api}/tests/{attempt['test_id']}"))["test"]
    ok(http.post(f"{api}/tests/{test['id']}/answers", json={"version": test["version"], "answer": {"reply": "7"}}))
    page = f"{pages(api)}/{quiz}/learners/ann"
    shown = words(http.post(f"{page}/attempts/1/end", follow_redirects=True))
    question = test["question"]["text"]
    assert f"Not right {question} Reply: 7 Right answer: {question[5:-1]}" in shown
    ok(http.patch(api, json={"content": {"items": [{"id": test["question"]["item"], "answer": "7"}]}}))
    for _ in range(600):
        if "went from not right to right: its key was corrected" in words(http.get(page)):
            break
        time.sleep(0.05)
    results = words(http.get(f"{pages(api)}/{quiz}"))
    assert re.search(r"Ann <Lee> [\d.]+% ± [\d.]+ 1 Corrected from [\d.]+% bob \S 0 Not started", results), results
    assert http.post(f"{pages(api)}/{quiz}/delete").status_code == 400
    assert (
        "has been deleted" in http.post(f"{pages(api)}/{quiz}/delete", data={"sure": "yes"}, follow_redirects=True).text
    )


def test_a_teacher_types_dates_in_their_own_zone_and_an_edit_keeps_the_rest(http, api, running, browse):
    given = {"name": "Quiz", "test": {"selector": "random"}, "closes": "2030-07-01T12:00:30Z"}
    quiz = ok(http.post(f"{api}/assignments", json={"assignment": given}))["assignment"]["id"]
    page = browse(running.http, timezone_id="America/New_York", **PHONE)
    page.goto(f"{pages(api)}/{quiz}/edit")
    assert (page.input_value("[name=zone]"), page.input_value("[name=closes]")) == (
        "America/New_York",
        "2030-07-01T08:00",
    )
    page.fill("[name=due]", "2030-01-15T17:00")
    page.click("#extras summary")
    page.select_option("[name='extra.0.learner']", label="Ann <Lee>")
    page.fill("[name='extra.0.percent']", "25")
    with page.expect_navigation():
        page.click("text=Add another learner")
    assert not overflow(page)
    with page.expect_navigation():
        page.press("[name=name]", "Enter")
    saved = only(http, api)
    assert (saved["due"], saved["closes"], saved["test"]["selector"]) == (
        "2030-01-15T22:00:00Z",
        given["closes"],
        "random",
    )
    assert [(one["learner"], one["extra_time"]["percent"]) for one in saved["accommodations"]] == [("ann", 25)]

    page.goto(f"{pages(api)}/new?kind=problems")
    page.fill("[name=name]", "Homework")
    for search, item in [("PRIME", "choice"), ("type 103 add", "add-3")]:
        page.fill("[name=q]", search)
        with page.expect_response(lambda reply: reply.request.method == "POST"):
            page.press("[name=q]", "Enter")
        page.check(f"#picker .boxes label:only-child [value={item}]")
    with page.expect_navigation():
        page.click("text=Set the assignment")
    assert ok(http.get(f"{api}/assignments"))["assignments"][-1]["problems"]["items"] == ["choice", "add-3"]
