"""The learner's pages, with no script."""

import re
from concurrent.futures import ThreadPoolExecutor

from stepwell.course.content import Content
from stepwell.course.items import Item
from tests.support.gateway import http_to, ok
from tests.support.learner_pages import ALL_AT_ONCE, DAY, SUMS_ONLY, Class, Visitor, from_now

SHORT = SUMS_ONLY | {"max_items": 3}
PROBLEMS = {"items": ["stepped", "add-1"], "settings": {"max_questions": 0}}


def replies(school):
    return [asked["reply"] for test in school.sessions("tests") for asked in test["asked"]]


def test_work_is_listed_by_what_is_to_do_with_its_rules(school, ann):
    assert "Nothing is set for you yet" in ann.open().text
    extra = [{"learner": "ann", "extra_time": {"percent": 50}}, {"learner": "bob", "extra_attempts": 7}]
    timed = SHORT | {"time_limit_seconds": 3600}
    exam = school.assign("<b>Exam", test=timed, due=from_now(-60), accommodations=extra, instructions="No <notes>.")
    later = school.assign("Later", opens=from_now(DAY))
    gone = school.assign("Gone", closes=from_now(-DAY))
    assert re.search("To do <b>Exam .* Overdue Coming up Later .* Opens .* UTC Missed Gone", ann.open().text)
    rules = ann.open(f"assignments/{exam}").text
    for words in ("No <notes>.", "You have 1 hour and 30 minutes.", "You get one attempt.", "marked as late"):
        assert words in rules
    for assignment, words in ((later, "not open yet"), (gone, "This has closed.")):
        page = ann.open(f"assignments/{assignment}")
        assert (words in page.text, "<button" in page.source) == (True, False)
        forced = ann.http.post(page.address, data={"attempt": "1"})
        assert (forced.status_code, words in forced.text) == (409, True)


def test_an_answer_counts_once_whatever_the_browser_sends(school, ann):
    rules = ann.open(f"assignments/{school.assign(test=SHORT, max_attempts=2)}")
    other_tab = ann.open(rules.address)
    first = rules.press("Start the test")
    stale = ann.open(first.address)
    unreadable = first.press("Answer", reply="1 or 2")
    assert ("could not read" in unreadable.text, 'value="1 or 2"' in unreadable.source) == (True, True)
    assert "not given an answer" in first.press("Answer", do="right", score="1").text
    with ThreadPoolExecutor(2) as pool:
        twice = list(pool.map(lambda _: unreadable.answer(), range(2)))
    assert [(page.status, "Question 2 of" in page.text) for page in twice] == [(200, True)] * 2
    for page in (stale.answer(False), unreadable.answer(False)):
        assert ("out of date" in page.text, "Question 2 of" in page.text, 'value="1"' in page.source) == (1, 1, 0)
    result = twice[0].press("Skip", do="skip").answer(False)
    assert "You have finished the test" in result.text
    assert "was not counted" in stale.answer().text
    assert "You have finished the test" in other_tab.press("Start the test").text
    assert replies(school) == [first.sum, "", "1"]


def test_a_result_shows_each_part_from_its_time_and_notes_a_correction(school, ann):
    bands = [{"name": "Bronze", "from_percent": 0}, {"name": "Gold", "from_percent": 99}]
    quiz = school.assign(test=SHORT, review={"score": "REVIEW_TIME_NEVER"}, bands=bands)
    question = ann.start(quiz)
    key = question.sum
    asking = ann.open(f"{question.answer(False).address}/end")
    assert "The rest will count as wrong." in asking.text
    assert not school.sessions("tests")[0].get("result")
    result = asking.press("Yes, end the test")
    for page in (result, ann.open(), ann.open(f"assignments/{quiz}")):
        assert not re.search(rf"\d%|Bronze|Not right|Type {key}", page.source)
    school.change(quiz, review={"marks": "REVIEW_TIME_AT_ONCE"})
    shown = ann.open(result.address).text
    assert re.search(rf"\d% Bronze Give or take .* Not right Type {key}. Your answer: 1 2 questions that", shown)
    school.change(quiz, review=ALL_AT_ONCE)
    assert f"Right answer: {key}" in ann.open(result.address).text

    response = school.sessions("tests")[0]["asked"][0]["response_id"]
    ok(school.http.patch(f"{school.api}/responses/{response}", json={"score": 1}))
    shown = next(text for _ in range(2000) if "corrected this mark" in (text := ann.open(result.address).text))
    before, after = re.search(r"changed this score from ([\d.]+)% to ([\d.]+)%", ann.open(result.address).text).groups()
    assert (float(before) < float(after), "It was “Not right” at first." in shown) == (True, True)


def test_progress_and_review_do_not_move_with_a_test_until_its_marks_are_out(school, ann):
    school.master_long_ago("add")
    practice = school.assign("Drill", practice={"goals": ["multiply"]})
    drill = ann.start(practice, "Start")
    quiz = school.assign(test=SUMS_ONLY | {"max_items": 12}, closes=from_now(600))
    page = ann.start(quiz)

    def seen():
        home, goals = ann.open().text, ann.open(drill.address).text.partition("Your goal")[2]
        return ann.open("progress").text, goals, re.search("Time to review.*Start the review", home)[0]

    before = seen()
    assert ("leaves out: Quiz" in before[0], "Not started" in before[1]) == (True, True)
    for _ in range(12):
        page = page.answer(False)
    last = school.sessions("tests")[0]["asked"][-1]["response_id"]
    record = ok(school.http.get(f"{school.api}/learners/ann", params={"after": last}))
    assert (record["responses"], record["due"]) == (22, [])
    assert seen() == before
    assert "%" not in ann.open(f"assignments/{practice}").text

    assert "Well done!" in ann.open().press("Start the review").answer().text
    school.change(quiz, closes=None)
    shown = ann.open("progress").text
    assert ("multiply Needs practice" in shown, "leaves out" in shown) == (True, False)
    assert "Nothing is due for review." in ann.open().text


def test_practice_gives_feedback_until_the_goal_is_mastered(school, ann):
    page = ann.start(school.assign(practice={"goals": ["add"]}), "Start").answer(False)
    assert re.search("Your last answer was not right.* add Just started", page.text)
    while ">Answer<" in page.source:
        page = page.answer()
    assert re.search("Well done! Your last answer was right.* 100%.* add Mastered", page.text)
    assert re.search("Done Quiz .*100%", ann.open().text)


def test_the_tutor_leads_through_the_problems(school, ann):
    page = ann.start(school.assign(problems=PROBLEMS), "Start")
    page = page.press("Hint", do="hint")
    assert "Add 4 three times." in page.text
    assert "Write a reply" in page.press("Send").text
    page = page.press("Send", reply="12").press("Send", reply="17")
    assert re.search("1 of 2 problems solved.*Type 101", ann.open(page.address.rpartition("/problems")[0]).text)
    second = page.press("Next problem")
    result = ann.open(second.address.replace("problems/2", "end")).press("Yes, hand it in")
    assert "Your score 50%" in result.text
    assert "<form" not in second.press("Send", reply="101").source


def test_what_a_test_is_asking_is_withheld_without_its_name(running, http):
    school = Class(http, Content((Item("secret-id", ("facts",), "Type 101.", answer="101"),)))
    with http_to(running) as own:
        ann = Visitor(own, school.link())
        practice, problems = school.assign(practice={}), school.assign(problems={"items": ["secret-id"]})
        exercise, dialogue = ann.start(practice, "Start"), ann.start(problems, "Start")
        unstarted = school.assign(problems={"items": ["secret-id"]})
        question = ann.start(school.assign(test={}))
        pages = [ann.open(exercise.address), exercise.answer(), ann.open(dialogue.address)]
        pages += [dialogue.press("Hint", do="hint"), ann.start(unstarted, "Start")]
        for page in pages:
            assert "while you are in a test" in page.text
            assert not re.search("secret-id|Type 101", page.source)
        question.answer()
        assert "Type 101." in ann.open(dialogue.address).text


def test_an_ended_visit_and_a_wrong_address_are_explained(ann):
    for path in ("nowhere", "assignments/none", "assignments/none/attempts/1", "review/none", "review/%00"):
        page = ann.open(path)
        assert (page.status in (400, 404), "Go to my work" in page.text) == (True, True), path
    assert "These pages are for learners" in ann.open("/learn").text
    ann.open().press("Sign out")
    page = ann.open("progress")
    assert (page.status, "You are signed out" in page.text, "Ann" in page.source) == (410, True, False)
