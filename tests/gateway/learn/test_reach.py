"""A learner reaches no teacher's page and no other learner's run, by any route that the gateway has."""

import re
from types import SimpleNamespace

import pytest

from stepwell_gateway import console, learn
from stepwell_gateway.api.routes import ROUTES
from tests.support.gateway import http_to, ok
from tests.support.learner_pages import ALL_AT_ONCE, SUMS_ONLY, Class, Visitor

FOR_ANYBODY = {"/static/{name}", "/sign-in", "/sign-out", "/courses/{course}/images/{name}"}
BOBS_REPLY = "987654321"


def routes_of(views):
    routes = (route for view in views for route in view.router.routes)
    return [(method, route.path_format) for route in routes for method in route.methods]


def filled(path, names):
    return re.sub(r"{(\w+)}", lambda field: str(names.get(field[1], 1)), path)


def work_through(visitor, assignments, reply):
    """Answer once in each assignment and in a review. Return the pages that follow."""
    review = visitor.open().press("Start the review").press("Answer", reply=reply)
    dialogue = visitor.start(assignments["problems"], "Start").press("Send", reply=reply)
    exercise = visitor.start(assignments["practice"], "Start").press("Answer", reply=reply)
    return [review, dialogue, exercise, visitor.start(assignments["test"]).press("Answer", reply=reply)]


@pytest.fixture(scope="module", params=["keyed", "running"])
def scene(request):
    """Bob has a run of each kind. Whatever ann tries, they stay as they are."""
    up = request.getfixturevalue(request.param)
    with http_to(up, getattr(up, "keys", {}).get("manage-a")) as teacher, http_to(up) as http:
        school = Class(teacher, stem="a")
        assignments = {
            "test": school.assign(test=SUMS_ONLY | {"max_items": 2, "targets": [{"concept": "add", "share": 1}]}),
            "practice": school.assign(practice={"goals": ["multiply"]}),
            "problems": school.assign(problems={"items": ["stepped"], "settings": {"max_questions": 0}}),
        }
        school.change(assignments["test"], review=ALL_AT_ONCE)
        for learner in ("ann", "bob"):
            school.master_long_ago("add", learner)
        work_through(Visitor(http, school.link("bob")), assignments, BOBS_REPLY)

        def bobs():
            return {kind: school.sessions(kind, "bob") for kind in ("tests", "paths", "dialogues")}

        before = bobs()
        names = {"course": school.name, "learner": "bob", "item": "add-1", "concept": "add"}
        names |= {f"{kind[:-1]}_id": found[-1]["id"] for kind, found in before.items()}
        names["assignment_id"] = assignments["test"]
        ann = Visitor(http, school.link())
        yield SimpleNamespace(ann=ann, names=names, assignments=assignments, school=school)
        after = bobs()
        assert [[one["version"] for one in found] for found in after.values()] == [
            [one["version"] for one in found] for found in before.values()
        ]


def test_every_page_of_the_console_is_refused(scene):
    pages = [(method, path) for method, path in routes_of(console.VIEWS) if path not in FOR_ANYBODY]
    assert len(pages) > 40
    for method, path in pages:
        reply = scene.ann.http.request(method, scene.ann.prefix + filled(path, scene.names))
        assert (reply.status_code, "This page is for teachers." in reply.text) == (403, True), path
        assert f'href="{scene.ann.prefix}/learn"' in reply.text


@pytest.mark.parametrize("scene", ["keyed"], indirect=True)
def test_a_visit_is_no_key(scene):
    http, prefix = scene.ann.http, scene.ann.prefix
    token = {"Authorization": f"Bearer {prefix.rpartition('/')[2]}"}
    for route in ROUTES:
        path = filled(route.path, scene.names)
        assert http.request(route.method, prefix + path).status_code == 404, route
        assert http.request(route.method, path, headers=token).status_code == 401, route
    for method, path in routes_of(console.VIEWS):
        if path not in FOR_ANYBODY:
            assert http.request(method, filled(path, scene.names)).headers["location"].startswith("/sign-in"), path


def test_no_page_of_the_learners_leads_to_another_learners_run(scene):
    ann, names = scene.ann, scene.names
    claims = {name: value for name, value in names.items() if name.endswith("_id")} | {"learner": "bob"}

    def walk():
        for method, path in routes_of(learn.VIEWS):
            for assignment in scene.assignments.values():
                address = ann.prefix + filled(path, names | {"assignment_id": assignment})
                form = claims | {"version": 2, "reply": "5", "do": "end"} if method == "POST" else None
                reply = ann.http.request(method, address, params=claims, data=form, follow_redirects=True)
                assert reply.status_code < 500, path
                assert not re.search(f"Bob|{BOBS_REPLY}", reply.text), path
                yield method, path, reply.status_code

    statuses = list(walk())
    assert {status for _, path, status in statuses if "{path_id}" in path} == {404}
    # By now she has attempts of her own with the same numbers, so every route has something to show.
    assert all(ok(scene.school.http.get(f"{scene.school.api}/{kind}?learner=ann"))[kind] for kind in ("tests", "paths"))
    assert {path for method, path, status in walk() if method == "GET" and status == 200} == {
        path for method, path in routes_of(learn.VIEWS) if method == "GET" and "{path_id}" not in path
    }


def test_her_own_pages_hold_nothing_that_is_the_teachers(running, http):
    school = Class(http)
    school.master_long_ago("add")
    assignments = {
        "test": school.assign(test=SUMS_ONLY | {"max_items": 2, "selector": "lacat"}),
        "practice": school.assign(practice={"goals": ["multiply"]}),
        "problems": school.assign(problems={"items": ["stepped"], "settings": {"max_questions": 0}}),
    }
    with http_to(running) as own:
        ann = Visitor(own, school.link())
        pages = work_through(ann, assignments, "5")
        (test,), paths = school.sessions("tests"), ok(http.get(f"{school.api}/paths"))["paths"]
        assert not re.search(r"\b(add|multiply)\b", pages[-1].source)
        pages += [pages[-1].answer(), ann.open(), ann.open("progress")]
    reasons = [test["question"]["reason"], *(path["exercise"]["reason"] for path in paths)]
    for page in pages:
        assert page.status == 200
        assert not any(reason in page.text for reason in reasons)
        assert not re.search(r"(add|multiply)-\d|stepped|(test|dialogue)-\w{32}", page.source)
        assert not re.search(r"(?i)\bability|chance|\d\.\d\d", page.text)
