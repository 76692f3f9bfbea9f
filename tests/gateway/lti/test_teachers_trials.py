"""What a teacher who has come from a platform tries out."""

from tests.support.gateway import ok
from tests.support.learner_pages import Page


def test_a_visiting_teachers_trials_stay_in_the_visit_and_leave_no_mark(course, http):
    pages = course.teacher(assignment=course.quiz()).address.partition("/assignments")[0]
    assert pages.startswith("/at/")
    for kind, start, button in (
        ("tests", {"length": "1", "selector": "mfi"}, "Answer"),
        ("paths", {"goal": "add"}, "Answer"),
        ("dialogues", {"item": "stepped"}, "Send"),
    ):
        trial = Page(http, http.post(f"{pages}/{kind}", data=start, follow_redirects=True)).press(button, reply="1")
        assert (trial.status, "Trial: nothing is stored" in trial.text) == (200, True)
        assert trial.address.startswith(f"{pages}/{kind}/")
        assert not ok(http.get(f"{course.api}/{kind}"))[kind]
    assert not ok(http.get(f"{course.api}/responses"))["responses"]
