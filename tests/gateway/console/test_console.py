"""The console, in Chromium. The fixture fails a test on any error in the browser's console."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters, Step
from stepwell_gateway.console.rendering.page_words import in_page_words
from tests.support.accessibility import findings
from tests.support.browser import PHONE, overflow, press, tab_to
from tests.support.calls import unique
from tests.support.gateway import http_to, new_course, ok
from tests.support.scripted_llm import pelican

MARKUP = "<img src=x onerror=alert(1)><b id=injected>\"'"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click(page, target):
    with page.expect_navigation():
        (button(page, target) if isinstance(target, str) else target).click()


def typed(page, label, text, then):
    page.get_by_label(label, exact=True).fill(text)
    click(page, then)


def pages_of(http, *arguments, **options):
    return new_course(http, *arguments, **options).removeprefix("/v1")


def test_moodles_report_is_uploaded_understood_and_imported(page, data):
    page.goto("/upload")
    page.get_by_label("Log", exact=True).set_input_files(data / "moodle/grades_report.csv")
    page.get_by_label("Name of the course").fill(unique())
    button(page, "Check the files").click()
    expect(page.locator("#outcome")).to_contain_text("3,529 responses")
    assert "--column" not in page.inner_text("#outcome")
    button(page, "Import this").click()
    click(page, page.get_by_role("link", name="Open the course"))
    click(page, page.get_by_role("link", name="Items", exact=True))
    assert page.locator("tbody tr").count() == 9
    click(page, page.get_by_role("link", name="Q. 1", exact=True))
    expect(page.locator(".curve polyline").first).to_be_visible()


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("give --column learner=NAME.", "give the choice “Learner”."),
        ("give --column omitted=-.", "give “Code for an omitted answer: -”."),
        ("give --column 'item=Question id'.", "give “Item: Question id”."),
    ],
)
def test_a_note_names_the_forms_choices_and_not_flags(note, shown):
    assert in_page_words(note) == shown


def test_a_test_is_taken_by_keyboard_with_a_reason_for_each_question(page, http):
    course = pages_of(http)
    page.goto(f"{course}/tests?learner=007")
    tab_to(page, page.get_by_label("Questions"))
    page.keyboard.type("3")
    press(page)
    for _ in range(3):
        (test,) = ok(http.get(f"/v1{course}/tests"))["tests"]
        expect(page.locator("main")).to_contain_text(test["question"]["reason"])
        page.keyboard.type(test["question"]["text"].removeprefix("Type ").rstrip("."))
        press(page)
    expect(page.locator("h1")).to_have_text("3 right out of 3")


def test_practice_goes_on_until_the_goal_is_mastered(page, http):
    course = pages_of(http)
    page.goto(f"{course}/paths?goal=add")
    click(page, "Start practising")
    while page.inner_text("h1").startswith("Exercise"):
        expect(page.get_by_role("heading", name="Why this exercise")).to_be_visible()
        typed(page, "Your answer", page.inner_text("#stem").strip().removeprefix("Type ").rstrip("."), "Answer")
    expect(page.locator("h1")).to_contain_text("mastered")
    assert ok(http.get(f"/v1{course}/responses"))["responses"] == []


def test_the_tutor_hints_and_shows_maths_as_mathml(page, http):
    steps = (Step(r"What is $\frac{6}{2}$?", "3", hints=("Halve it.",)), Step("Now add 1.", "4"))
    item = Item("q", ("fractions",), r"What is $\frac{6}{2} + 1$?", answer="4", steps=steps)
    page.goto(pages_of(http, content=Content((item,))) + "/dialogues")
    click(page, "Start the dialogue")
    click(page, "Hint")
    expect(page.get_by_label("Conversation")).to_contain_text("Halve it.")
    above, below = (part.bounding_box() for part in page.locator("math mfrac").first.locator("mn").all())
    assert above["y"] < below["y"]
    for reply in "34":
        typed(page, "Your reply", reply, "Send")
    expect(page.get_by_role("link", name="Another problem")).to_be_visible()


def test_a_cohort_is_started_watched_and_reported(page, http):
    page.goto(pages_of(http) + "/cohorts")
    page.get_by_label("Exercises each").fill("2")
    typed(page, "Learners", "3", "Start the cohort")
    click(page, page.get_by_role("link", name="Read the report"))
    expect(page.locator("body")).to_contain_text("3 simulated learners")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this report").click()
    saved = download.value.path().read_text()
    assert ("3 simulated learners" in saved, '="/' in saved) == (True, False)
    click(page, page.get_by_role("link", name="Back to the cohort"))
    expect(page.get_by_role("link", name="Read the report")).to_be_visible()


def test_markup_shows_as_text_and_every_page_fits_a_phone(running, browse, http):
    step = Step(MARKUP, "3", hints=(MARKUP,))
    text = rf"{MARKUP} $\text{{<b id=injected>}} \href{{javascript:alert(1)}}{{x}}$"
    items = [
        Item(f"{n}{MARKUP}", (MARKUP,), text, (MARKUP, "no"), MARKUP, steps=(step,), parameters=Parameters(1, 0))
        for n in range(3)
    ]
    course, name = pages_of(http, content=Content(tuple(items))), quote(MARKUP, safe="")
    page = browse(running.http, **PHONE)

    def check():
        assert MARKUP.lower()[:27] in page.inner_text("main").lower() + str(page.locator("input").evaluate_all(values))
        assert (page.locator("#injected, img[src=x], [href^=javascript]").count(), overflow(page)) == (0, 0), page.url

    values = "all => all.map(one => one.value)"
    for run, start, then in [
        ("dialogues", "Start the dialogue", "Hint"),
        ("tests", "Start the test", "Skip"),
        ("paths", "Start practising", "I don't know"),
    ]:
        page.goto(f"{course}/{run}?learner={name}")
        check()
        for label in (start, then):
            click(page, label)
            check()
        if run == "dialogues":
            typed(page, "Your reply", f"said {MARKUP}", "Send")
            expect(page.get_by_label("Conversation")).to_contain_text(f"said {MARKUP}")
        click(page, page.locator("button[value=end]"))
        check()
    for place in ("items", f"items/0{name}", "concepts", f"concepts/{name}", "learners", f"learners/{name}"):
        page.goto(f"{course}/{place}")
        check()
    page.goto(f"/courses/{name}")
    check()
    for place in ("/", "/upload", course, f"{course}/cohorts"):
        page.goto(place)
        assert overflow(page) == 0, place


def test_a_models_markup_shows_as_text(cluster, scripted_model, browse, monkeypatch):
    monkeypatch.setattr(scripted_model, "reply", pelican.sensible)
    monkeypatch.setattr(pelican, "WORDS", words := "Think of <b id=injected>halves</b>.")
    item = Item("q", ("fractions",), "What is half of 14?", answer="7", steps=(Step("Halve 14.", "7"),))
    with http_to(cluster) as http:
        course = pages_of(http, content=Content((item,)))
    page = browse(cluster.http)
    page.goto(f"{course}/dialogues")
    click(page, "Start the dialogue")
    typed(page, "Your reply", "9", "Send")
    expect(page.get_by_label("Conversation")).to_contain_text(words)
    assert page.locator("#injected").count() == 0


def test_a_key_signs_in_and_a_learner_is_exported_and_erased(keyed, browse):
    with http_to(keyed, keyed.keys["manage-a"]) as http:
        course = pages_of(http, "a")
        ok(http.post(f"/v1{course}/responses", json={"responses": [{"learner": "007", "item": "add-1", "score": 1}]}))
        page = browse(keyed.http)
        page.goto(f"{course}/learners/007")
        for key, heading in [("stw_wrong", "Sign in"), (keyed.keys["manage-a"], "007")]:
            page.locator("[name=key]").fill(key)
            click(page, "Sign in")
            expect(page.locator("h1")).to_contain_text(heading)
        with page.expect_download() as download:
            page.get_by_role("link", name="Export").click()
        assert len(json.loads(download.value.path().read_text())["responses"]) == 1
        click(page, page.get_by_role("link", name="Erase"))
        page.get_by_label("I understand").check()
        click(page, page.get_by_role("button", name="Erase"))
        assert ok(http.get(f"/v1{course}/responses"))["responses"] == []


def test_axe_finds_nothing_on_the_pages_that_list_learners_and_start_sessions(page, http):
    course = pages_of(http)
    ok(http.post(f"/v1{course}/responses", json={"responses": [{"learner": "007", "item": "add-1", "score": 1}]}))
    for place in ("learners?sort=ability", "paths?learner=007", "dialogues"):
        page.goto(f"{course}/{place}")
        assert findings(page) == [], place


def test_on_a_phone_the_menu_takes_one_row_and_shows_the_current_page(running, browse, http):
    page = browse(running.http, **PHONE)
    page.goto(pages_of(http) + "/cohorts")
    links = page.locator(".sections a").evaluate_all("as => as.map(a => [a.offsetTop, a.scrollWidth - a.clientWidth])")
    assert (len({top for top, _ in links}), max(cut for _, cut in links), overflow(page)) == (1, 0, 0)
    expect(page.locator(".sections [aria-current]")).to_be_in_viewport(ratio=1)
