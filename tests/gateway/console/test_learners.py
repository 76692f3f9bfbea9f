import html
import re
from datetime import UTC, datetime

import pytest

from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters
from tests.support.gateway import http_to, new_course, ok

EASY = Content(
    tuple(
        Item(f"{concept}-{n}", (concept,), f"Type {100 + n}.", answer=str(100 + n), parameters=Parameters(1, -3.5))
        for concept in ("fresh", "old", "untried", "weak")
        for n in range(12)
    )
)
FIRST_ACTS = {
    "test": ("POST", "tests", {"learner": "007"}),
    "path": ("POST", "paths", {"learner": "007", "settings": {"goals": ["add"]}}),
    "dialogue": ("POST", "dialogues", {"learner": "007", "item": "add-1"}),
    "response": ("POST", "responses", {"responses": [{"learner": "007", "item": "add-1", "score": 1}]}),
    "extra time": ("PUT", "learners/007/extra-time", {"extra_time": {"percent": 25}}),
}


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return re.search(rf'<section class="card" id="{name}">(.*?)</section>', page, re.DOTALL)[1]


def statuses(http, pages):
    return {http.get(f"{pages}/learners/007{part}").status_code for part in ("", "/erase", "/export")}


@pytest.fixture(scope="module")
def pages(running):
    """Those of a course where 007 has mastered `fresh` just now and `old` years ago, and has failed at `weak`."""
    now, then = datetime.now(UTC).isoformat(), "2020-01-01T00:00:00Z"
    responses = [
        {"learner": "007", "item": f"{concept}-{n}", "score": score, "time": time}
        for concept, score, count, time in [("old", 1, 12, then), ("fresh", 1, 12, now), ("weak", 0, 3, now)]
        for n in range(count)
    ]
    with http_to(running) as http:
        course = new_course(http, content=EASY)
        ok(http.post(f"{course}/responses", json={"responses": responses, "history": True}))
    return course.removeprefix("/v1")


def test_a_learners_page_names_each_outcome(http):
    shown = {"TIMED_OUT": "Timed out", "TIMED_OUT_WRONG": "Timed out, counted as wrong"}
    shown |= {"SKIPPED": "Skipped", "CONNECTION_LOST": "Connection lost"}
    course = new_course(http)
    responses = [{"learner": "007", "item": "add-1", "outcome": f"OUTCOME_{name}"} for name in shown]
    ok(http.post(f"{course}/responses", json={"responses": responses}))
    page = http.get(f"{course.removeprefix('/v1')}/learners/007").text
    assert [words for words in shown.values() if f">{words}<" not in page] == []


def test_a_learners_page_shows_earned_mastery_apart_from_the_prediction(http, pages):
    mastery = section(http.get(f"{pages}/learners/007").text, "mastery")
    on_a_desk = re.sub(r'<small class="compact">.*?</small>', "", mastery)
    rows = [words(row) for row in re.findall(r"<tr>(.*?)</tr>", on_a_desk, re.DOTALL)[1:]]
    assert [re.sub(r"\d+%", "%", row) for row in rows] == [
        "weak % not mastered 3 %",
        "old % due for review 12 %",
        "fresh % mastered 12 %",
        "untried not assessed 0 %",
    ]
    assert int(rows[-1].split()[-1].rstrip("%")) > 80
    assert "2 of 4 mastered" in mastery


def test_a_learners_page_lists_what_is_due_and_leads_to_its_review(http, pages):
    due = section(http.get(f"{pages}/learners/007").text, "due")
    assert [words(row).split()[0] for row in re.findall(r"<li>(.*?)</li>", due)] == ["old"]
    assert {http.get(html.unescape(link)).status_code for link in re.findall(r'href="(.*?)"', due)} == {200}
    form = dict(re.findall(r'name="(\w+)" value="(.*?)"', due))
    assert http.post(re.search(r'action="(.*?)"', due)[1], data=form).status_code == 303
    (path,) = ok(http.get(f"/v1{pages}/paths?learner=007"))["paths"]
    assert path["settings"]["goals"] == ["old"]


def test_the_tutor_offers_concepts_by_need_and_gives_no_figure_for_one_with_no_answers(http, pages):
    options = re.findall(r"<option.*?>(.*?)</option>", http.get(f"{pages}/dialogues?learner=007").text)
    assert [re.sub(r"\d+%", "%", option) for option in options] == [
        "All concepts",
        "weak (%, not mastered)",
        "old (%, due for review)",
        "untried (not assessed)",
        "fresh (%, mastered)",
    ]


def test_a_dialogue_shows_a_concept_as_not_assessed_until_it_is_answered(http, pages):
    def estimate():
        page = http.get(f"{pages}/dialogues/{dialogue['id']}").text
        return words(re.search(r'<ul class="meters">(.*?)</ul>', page)[1])

    dialogue = ok(http.post(f"/v1{pages}/dialogues", json={"learner": "new", "item": "untried-0"}))["dialogue"]
    assert estimate() == "untried not assessed"
    http.post(f"{pages}/dialogues/{dialogue['id']}", data={"version": dialogue["version"], "do": "stuck"})
    assert estimate() == "untried 10%"


@pytest.mark.parametrize("act", FIRST_ACTS)
def test_a_learner_has_a_page_and_links_to_it_only_once_something_is_kept(http, act):
    course = new_course(http)
    pages, (method, place, body) = course.removeprefix("/v1"), FIRST_ACTS[act]
    assert statuses(http, pages) == {404}
    assert "The course has no learner '007'." in words(http.get(f"{pages}/learners/007").text)
    for form in ("extra-time", "tests", "paths", "dialogues"):
        assert "/learners/007" not in http.get(f"{pages}/{form}?learner=007").text
    ok(http.request(method, f"{course}/{place}", json=body))
    assert statuses(http, pages) == {200}
    assert "/learners/007" in http.get(f"{pages}/extra-time?learner=007").text


def test_an_erased_learner_has_no_page_and_the_erasure_leads_to_the_list(http):
    course = new_course(http)
    pages = course.removeprefix("/v1")
    for method, place, body in map(FIRST_ACTS.get, ("response", "dialogue", "path", "test")):
        ok(http.request(method, f"{course}/{place}", json=body))
    for _ in range(2):
        form = {"sure": "yes", "request_id": "erasing"}
        listed = http.post(f"{pages}/learners/007/erase", data=form, follow_redirects=True)
        assert (listed.status_code, "/learners/007" in listed.text) == (200, False)
        assert statuses(http, pages) == {404}
    assert http.post(f"{pages}/learners/007/erase", data={}).status_code == 404


def test_a_time_that_is_not_a_date_is_shown_as_the_logs_own_number(running):
    times = ["1970-02-18T10:16:49Z", "2020-01-01T00:00:00Z"]
    responses = [{"learner": "007", "item": f"old-{n}", "score": 1, "time": time} for n, time in enumerate(times)]
    with http_to(running) as http:
        course = new_course(http, content=EASY)
        ok(http.post(f"{course}/responses", json={"responses": responses, "history": True}))
        page = http.get(f"{course.removeprefix('/v1')}/learners/007").text
    assert re.findall(r'class="n roomy">([^<]*)</td>', section(page, "responses")) == ["4184209", "2020-01-01 00:00"]
