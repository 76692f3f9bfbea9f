"""Correcting keys and responses, in Chromium."""

import csv
import re
from collections import Counter

from playwright.sync_api import expect

from stepwell.course.content import Content
from stepwell.course.items import Item
from tests.gateway.console.test_console import button, click, pages_of, typed
from tests.support.calls import STEPPED, unique
from tests.support.gateway import ok
from tests.support.kinds import EVERY_KIND


def sat(http, course, learner, reply, length):
    """Return the address of a finished test, in which every question got this reply."""
    settings = {"max_items": length, "max_exposure": 1}
    test = ok(http.post(f"/v1{course}/tests", json={"learner": learner, "settings": settings}))["test"]
    while test.get("question"):
        given = {"version": test["version"], "answer": {"reply": reply}}
        test = ok(http.post(f"/v1{course}/tests/{test['id']}/answers", json=given))["test"]
    return f"{course}/tests/{test['id']}"


def test_sat12s_wrong_key_is_found_and_mended_with_no_file_and_scores_change(page, http, data):
    course = f"/courses/{unique()}"
    page.goto("/upload")
    page.get_by_label("Log", exact=True).set_input_files(data / "sat12/options.csv")
    page.get_by_label("Item bank").set_input_files(data / "sat12/key.csv")
    page.get_by_label("Name of the course").fill(course.rpartition("/")[2])
    button(page, "Check the files").click()
    button(page, "Import this").click()
    click(page, page.get_by_role("link", name="Open the course"))
    test = sat(http, course, "ann", "3", 32)

    click(page, page.get_by_role("link", name="Items", exact=True))
    expect(page.locator("tbody tr").first).to_contain_text("probably keyed wrongly")
    click(page, page.locator("tbody tr a").first)
    expect(page.locator("h1")).to_have_text("Item.32")
    expect(page.locator("main")).to_contain_text("Suggested key: 3.")
    typed(page, "Right answer", "3", "Correct the key")
    chosen = Counter(row["Item.32"] for row in csv.DictReader((data / "sat12/options.csv").read_text().splitlines()))
    expect(page.locator(".tiles dd")).to_have_text([str(chosen["3"] + 1), str(chosen["5"])])
    threes = sum(row["answer"] == "3" for row in csv.DictReader((data / "sat12/key.csv").read_text().splitlines()))
    expect(page.locator("#tests tbody tr")).to_contain_text(f"{threes / 32:.1%} →to {(threes + 1) / 32:.1%}")

    page.goto(test)
    expect(page.locator("#rescorings")).to_contain_text("key corrected")
    page.goto(f"{course}/items/Item.32")
    expect(page.locator("main")).to_contain_text("Its figures follow with the next fit")


def test_a_response_is_regraded_voided_and_restored_from_its_test_and_from_its_learners_page(page, http):
    course = pages_of(http, content=Content(tuple(Item(f"q{n}", text=f"Type {n}.", answer=str(n)) for n in range(4))))
    test = sat(http, course, "ann", "1", 4)
    page.goto(test)
    expect(page.locator(".score")).to_have_text("25%")
    question = page.locator(".asked li", has_text="Type 2.")
    expect(question).to_contain_text(re.compile(r"Reply: 1\s*Right answer: 2"))
    question.locator("summary").click()
    question.get_by_label("Mark, %").fill("60")
    click(page, question.get_by_role("button", name="Regrade"))
    page.goto(f"{course}/learners/ann")
    row = page.locator("#responses tr", has_text="q2")
    expect(row).to_contain_text("60%was 0%")
    row.locator("summary").click()
    click(page, row.get_by_role("button", name="Void"))
    expect(row).to_contain_text("voided")
    click(page, row.get_by_role("button", name="Restore"))
    expect(row).not_to_contain_text("voided")
    page.goto(test)

    (response,) = (one for one in ok(http.get(f"/v1{test}"))["test"]["asked"] if one["item"] == "q2")
    form = {"request_id": unique(), "response_id": response["response_id"], "do": "regrade", "mark": "120"}
    refused = http.post(f"{course}/learners/ann/responses", data=form)
    assert (refused.status_code, "from 0 to 100" in refused.text, 'value="120"' in refused.text) == (400, True, True)


def test_the_form_starts_from_the_present_key_of_every_kind_and_corrects_a_gap_and_a_step(page, http):
    course = pages_of(http, content=Content((*EVERY_KIND.items, STEPPED)))
    for item in EVERY_KIND.items:
        page.goto(f"{course}/items/{item.id}")
        click(page, "Correct the key")
        expect(page.get_by_role("alert")).to_contain_text("That is the key already")
    page.get_by_label("Gap 2").select_option("flax")
    click(page, "Correct the key")
    expect(page.locator("main")).to_contain_text("The right answer is now gap 1: 8; gap 2: flax.")
    page.goto(f"{course}/items/stepped")
    page.get_by_role("link", name="Step 2").click()
    expect(page.get_by_label("Right answer")).to_have_value("17")
    expect(page.locator("#key")).to_contain_text("Now add 5.")
    page.get_by_label("Keep the present answer right too").check()
    typed(page, "Right answer", "18", "Correct the key")
    stepped = ok(http.get(f"/v1{course}/content"))["content"]["items"][-1]
    assert [one["answer"] for one in (stepped, *stepped["steps"])] == ["17", "12", "17 |or| 18"]
