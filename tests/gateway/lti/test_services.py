"""The class list that comes from a platform, and the scores that go to it."""

from tests.support.calls import tables_holding, unique
from tests.support.gateway import ok
from tests.support.learner_pages import Page
from tests.support.platform import GRADEBOOK, LEARNER, TEACHER, TiedCourse, sit, until


def member(user, role=LEARNER, **more):
    return {"user_id": user, "name": user.title(), "roles": [role], **more}


def present(course):
    return sorted(course.members())


def arrived(course, assignment, count=1, link="1"):
    """Wait until the platform has what Stepwell has, for so many learners."""
    return until(lambda: len(held := course.grades(assignment)) == count and course.platform.marks(link=link) == held)


def test_the_class_follows_the_platforms_list_through_all_its_pages(platform, http):
    learners = [member(user) for user in ("ann", "bob", "cy")]
    platform.members["c1"] = [member("tess", TEACHER), member("dee", status="Inactive"), *learners]
    course = TiedCourse(http, platform)
    assert present(course) == ["Ann", "Bob", "Cy"]
    bobs = course.launch("bob").address
    ok(http.patch(f"{course.api}/members", json={"learners": [course.members()["Cy"]["learner"]], "left": True}))
    platform.members["c1"].remove(member("bob"))
    assert not course.sync()
    assert present(course) == ["Ann"]
    assert http.get(bobs).status_code == 410
    # The platform can bring back whom it took away, and not whom the teacher did.
    assert (course.launch("bob").status, course.launch("cy").status) == (200, 409)
    assert platform.requests.count(("/token", 200)) == 2


def test_a_list_that_fails_halfway_or_is_empty_removes_nobody_and_leads_nowhere_else(course, platform):
    platform.members["c1"] = [member(user) for user in ("ann", "bob", "cy")]
    course.sync()
    platform.next_page = f"{platform.issuer.replace('127.0.0.1', 'localhost')}/c1/members?from=2"
    platform.requests.clear()
    assert "not among its registered addresses" in course.sync()
    assert platform.requests.count(("/c1/members", 200)) == 1
    platform.next_page = f"{platform.issuer}/c1/members"
    assert "no last page" in course.sync()
    platform.members["c1"] = []
    course.sync()
    assert present(course) == ["Ann", "Bob", "Cy"]


def test_an_erased_learner_is_gone_and_the_class_list_does_not_bring_them_back(course, platform, http, running):
    user, quiz = unique("user"), course.quiz()
    platform.members["c1"] = [member(user)]
    sit(course.launch(user, assignment=quiz), True, True)
    arrived(course, quiz)
    learner = course.members()[user.title()]["learner"]
    ok(http.delete(f"{course.api}/learners/{learner}"))
    until(lambda: not course.members())
    course.sync()
    holding = tables_holding(running.database_url, user) | tables_holding(running.database_url, learner)
    assert not {table for table in holding if table.startswith("classroom")}
    assert course.launch(user).status == 200


def test_each_new_score_has_a_later_second_and_an_unchanged_one_is_not_sent(course, platform):
    quiz = course.quiz(
        max_attempts=3, bands=[{"name": "Fail", "from_percent": 0}, {"name": "Pass", "from_percent": 50}]
    )
    sit(course.launch(assignment=quiz), False, False)
    arrived(course, quiz)
    for rights in ((True, True), (False, False)):
        sit(course.launch(assignment=quiz), *rights, button="Start again")
        arrived(course, quiz)
    (column,) = until(lambda: [one for one in course.ties()["line_items"] if one["sent"]])
    assert [score["comment"] for score in platform.scores["c1", "1", "ann"]] == ["Fail", "Pass"]
    for count in (3, 4, 5):
        ok(course.http.post(f"{course.api}/line-items/{column['id']}/resend"))
        until(lambda count=count: len(platform.scores["c1", "1", "ann"]) == count)
    assert 409 not in {status for _, status in platform.requests}
    assert platform.requests.count(("/token", 200)) == 3


def test_grades_from_before_a_column_was_known_reach_it(course, platform, http):
    quiz = course.quiz()
    sit(Page(http, http.get(f"{course.launch().address}/assignments/{quiz}")), True, False)
    assert course.teacher(assignment=quiz).status == 200
    arrived(course, quiz)

    platform.columns["c1"] = {"unfollowed": quiz, "foreign": "assignment-of-another-course"}
    course.sync()
    arrived(course, quiz, link="unfollowed")
    assert len(course.ties()["line_items"]) == 2


def test_a_column_that_is_given_to_another_assignment_loses_the_marks_of_the_first(course, platform):
    first, second = course.quiz(), course.quiz("Second")
    for user in ("ann", "bob"):
        sit(course.launch(user, assignment=first), True, True)
    arrived(course, first, 2)
    sit(course.launch(assignment=second, link="2"), False, False)
    arrived(course, second, link="2")
    course.teacher(assignment=second)
    until(lambda: platform.marks() == {"ann": course.grades(second)["ann"], "bob": None}, 30)


def test_a_link_that_comes_with_no_column_is_given_one(course, platform):
    quiz, bare = course.quiz(), {GRADEBOOK: {"lineitems": f"{platform.issuer}/c1/lineitems?type_id=1"}}
    course.teacher(changes=bare, link="menu").press("Link it", assignment="")
    sit(course.launch(assignment=quiz, changes=bare), True, False)
    arrived(course, quiz, link="added0")
    course.launch("bob", assignment=quiz, changes=bare, link="again")
    course.sync()
    assert platform.columns["c1"] == {"added0": quiz}


def test_the_teacher_adds_a_column_and_sees_why_scores_wait(course, platform, http):
    quiz = course.quiz()

    def page():
        return Page(http, http.get(f"/courses/{course.name}/platform"))

    page().press("Add a column")
    platform.is_down = True
    sit(Page(http, http.get(f"{course.launch().address}/assignments/{quiz}")), True, False)
    assert "1 waiting" in until(lambda: "connection to the server failed" in (text := page().text) and text)
    platform.is_down = False
    platform.tokens.clear()
    arrived(course, quiz, link="added0")
    until(lambda: "1 sent" in page().text)
    assert "No column yet" in page().press("Unlink").text


def test_a_score_that_the_learner_may_not_see_stays_out_of_a_new_column_too(course, platform):
    quiz = course.quiz(review={"score": "REVIEW_TIME_NEVER", "marks": "REVIEW_TIME_NEVER"})
    sit(course.launch(assignment=quiz), True, True)
    until(lambda: course.grades(quiz))
    assert course.teacher(assignment=quiz, link="2").status == 200
    assert [one["sent"] + one["waiting"] for one in course.ties()["line_items"]] == [0, 0]
    course.change(quiz, review={})
    assert arrived(course, quiz)
    assert arrived(course, quiz, link="2")


def test_two_courses_that_share_a_term_each_get_their_own_learners_scores(course, platform):
    quiz = course.quiz()
    course.tie("c2", term="1")
    sit(course.launch("ann", assignment=quiz), True, True)
    sit(course.launch("bob", assignment=quiz, context="c2"), False, False)
    until(lambda: sum(one["sent"] for one in course.ties()["line_items"]) == 2)
    assert sorted(platform.scores) == [("c1", "1", "ann"), ("c2", "1", "bob")]
