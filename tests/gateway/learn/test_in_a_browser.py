"""The learner's pages on a small phone: by keyboard alone, under axe-core, and with the clock."""

import re
from datetime import datetime

from playwright.sync_api import expect

from stepwell.course.content import Content
from stepwell.course.items import Item
from tests.support.accessibility import findings
from tests.support.browser import overflow, tab_to
from tests.support.gateway import ok
from tests.support.kinds import EVERY_KIND, KINDS
from tests.support.learner_pages import ALL_AT_ONCE, DAY, SUMS_ONLY, Class, from_now

SMALL = {"viewport": {"width": 320, "height": 568}}
TABLE = f"<table><tr>{'<th>Population</th>' * 9}</tr><tr>{'<td>1,000,000</td>' * 9}</tr></table>"
WIDE_TEXT = rf"Type 7. $\frac{{{'x + ' * 30}1}}{{2}}$"
WIDE = Item("wide", text=WIDE_TEXT, answer="7", html=((WIDE_TEXT, f"<p>{WIDE_TEXT}</p>{TABLE}"),))
ALIKE = {"true-false", "partial", "literal", "tolerance"}
"""Their fields are those of another question."""


def enter(browse, running, school, **options):
    page = browse(running.http, **SMALL | options)
    page.goto(school.link())
    page.locator("form button").click()
    page.get_by_role("heading", name="My work").wait_for()
    return page


def follow(page, name, role="button"):
    """Reach a control by keyboard, and load the page that it leads to."""
    tab_to(page, page.get_by_role(role, name=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def check(page):
    assert (findings(page), overflow(page)) == ([], 0), page.title()


def type_reply(page, item, reply):
    """Fill in a question's fields by keyboard."""
    pieces = [piece.strip() for piece in reply.split("|")]
    if item == "ordering":
        fields = [
            (page.locator(".choice", has_text=piece).locator("select"), str(n)) for n, piece in enumerate(pieces, 1)
        ]
    elif item in ("matching", "gaps"):
        fields = [(page.locator(f"[name='part.{n}']"), piece) for n, piece in enumerate(pieces)]
    elif item == "multiple":
        fields = [(page.locator(f"[value='{piece}']"), " ") for piece in pieces]
    elif item in ("true-false", "lettered", "partial"):
        page.keyboard.press("Tab")
        for _ in range(4):
            if not page.locator(f"[value='{reply}']").is_checked():
                page.keyboard.press("ArrowDown")
        fields = []
    else:
        return page.keyboard.type(reply)
    for field, keys in fields:
        tab_to(page, field)
        page.keyboard.type(keys)


def test_a_test_of_every_kind_by_keyboard(running, browse, http):
    school = Class(http, Content((*EVERY_KIND.items, WIDE)))
    school.assign(test={"time_limit_seconds": 3600}, review=ALL_AT_ONCE, instructions="Good luck.", due=from_now(DAY))
    page = enter(browse, running, school)
    follow(page, "Quiz", "link")
    check(page)
    follow(page, "Start the test")
    shown = {}
    for number in range(1, len(KINDS) + 2):
        expect(page.get_by_role("heading", name=f"Question {number} of")).to_be_focused()
        question = school.sessions("tests")[0]["question"]
        item, shown[question["text"]] = question["item"], question["choices"]
        if item not in ALIKE:
            check(page)
        type_reply(page, item, KINDS[item].right if item in KINDS else "7")
        follow(page, "Answer")
    expect(page.get_by_role("heading", name="You have finished")).to_be_focused()
    expect(page.locator(".score")).to_have_text("100%")
    for kind in ("ordering", "matching", "gaps"):
        expect(page.get_by_text(f"Your answer: {KINDS[kind].told}")).to_be_visible()
    reviewed = page.locator("li.card", has_text="Which is a metal?").get_by_role("listitem")
    expect(reviewed).to_contain_text(shown["Which is a metal?"])
    check(page)


def test_the_other_pages_in_the_dark(running, browse, school):
    school.master_long_ago("add")
    school.assign("Drill", practice={"goals": ["multiply"]}, due="2099-01-01T23:30:00Z")
    school.assign("Homework", problems={"items": ["choice", "stepped"], "settings": {"max_questions": 0}})
    page = enter(browse, running, school, color_scheme="dark", timezone_id="Asia/Tokyo", locale="en-GB")
    expect(page.locator("time")).to_have_text(re.compile(r"Fri,? 2 Jan 2099, 0?8:30"))
    check(page)
    follow(page, "Start the review")
    page.keyboard.type("1")
    follow(page, "Answer")
    expect(page.locator(":focus")).to_have_accessible_description("Your last answer was not right.")
    check(page)
    follow(page, "My progress", "link")
    check(page)
    follow(page, "My work", "link")
    follow(page, "Homework", "link")
    follow(page, "Start")
    follow(page, "Hint")
    expect(page.locator(":focus")).to_contain_text("Try dividing")
    check(page)
    for name in ("All problems", "Hand it in early"):
        follow(page, name, "link")
        check(page)
    page.goto(f"{page.url}/nowhere")
    check(page)


def test_a_reply_survives_a_reload_and_back_keeps_it_from_the_next_question(running, browse, school):
    school.assign(test=SUMS_ONLY | {"max_items": 3})
    page = enter(browse, running, school)
    follow(page, "Quiz", "link")
    follow(page, "Start the test")
    page.keyboard.type("42")
    page.reload()
    follow(page, "End the test", "link")
    follow(page, "No, keep going", "link")
    expect(page.get_by_label("Your answer")).to_have_value("42")
    follow(page, "Answer")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Question 2 of")
    expect(page.get_by_label("Your answer")).to_have_value("")


def test_the_clock_is_the_servers(running, browse, school):
    def allow(seconds):
        ok(school.http.put(f"{school.api}/learners/ann/extra-time", json={"extra_time": {"seconds": seconds}}))

    def leave(seconds):
        started = datetime.fromisoformat(school.sessions("tests")[0]["started"]).timestamp()
        allow(round(datetime.fromisoformat(from_now(seconds)).timestamp() - started))

    allow(3000)
    school.assign(test=SUMS_ONLY | {"max_items": 3, "time_limit_seconds": 1})
    page = enter(browse, running, school)
    follow(page, "Quiz", "link")
    follow(page, "Start the test")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^[45]\d:\d\d$"))
    expect(page.get_by_role("status")).to_be_empty()
    # To the page, a device that has slept looks like one whose clock was changed.
    jump = "(now => { Date.now = () => now() + 86_400_000 })(Date.now)"
    leave(290)
    page.evaluate(jump)
    expect(page.get_by_role("status")).to_have_text(re.compile("^[2-5] minutes left.$"))
    leave(1)
    page.evaluate(jump)
    expect(page.locator("h1")).to_have_text("Time is up")


def test_without_script_a_test_is_sat_and_reloads_at_its_deadline(running, browse, school):
    ok(school.http.put(f"{school.api}/learners/ann/extra-time", json={"extra_time": {"seconds": 3000}}))
    school.assign(test=SUMS_ONLY | {"max_items": 3, "time_limit_seconds": 1})
    page = enter(browse, running, school, java_script_enabled=False)
    page.get_by_role("link", name="Quiz").click()
    page.get_by_role("button", name="Start the test").click()
    page.get_by_label("Your answer").fill("1")
    page.get_by_role("button", name="Answer").click()
    expect(page.get_by_role("heading", name="Question 2 of")).to_be_focused()
    seconds, address = page.locator("meta[http-equiv=refresh]").get_attribute("content").split("; url=")
    assert (2000 < int(seconds) <= 3002, page.url.endswith(f"{address}#now")) == (True, True)
