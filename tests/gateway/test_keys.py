"""A key reaches nothing of another course. Routes and calls are listed from the code, so a new one is covered."""

import re
from types import SimpleNamespace

import pytest
from google.protobuf.message_factory import GetMessageClass

from stepwell.client import CallError, Client
from stepwell.course.content import Content
from stepwell.course.items import Item, Step
from stepwell.runtime.transport.access_control import ALLOWED_CALLS, AccessDenied, check_access
from stepwell.runtime.transport.api_keys import ApiKey, KeyRole
from stepwell_cli.wiring import all_services
from stepwell_gateway import console
from stepwell_gateway.api.routes import ROUTES
from tests.support.calls import unique
from tests.support.gateway import http_to, new_course, ok

SECRET = "zanzibar"
BANK = Content(
    tuple(
        Item(f"q{n}", ("add",), f"Question {n}?", answer=SECRET, solution=SECRET, steps=(Step("First?", SECRET),))
        for n in range(6)
    )
)
METHODS = [method for service in all_services() for method in service.api.methods]
PAGES = [
    (method, re.sub(r":\w+}", "}", route.path))
    for pages in console.VIEWS
    for route in pages.router.routes
    for method in route.methods
    if "{course" in route.path
]
PARAMETERS = set(re.findall(r"{(\w+)}", str([*PAGES, *(route.path for route in ROUTES)])))


def use(http, stem):
    """A course with a response and a run of each kind. Gives the values for a path's parameters."""
    path = new_course(http, stem, BANK)
    learner = {"learner": "pupil"}
    given = {"responses": [learner | {"item": "q0", "score": 1}]}
    log = f"learner,item,score\n{stem}-pupil,q2,1\n"
    ok(http.post(f"{path}/members", json={"members": [learner]}))
    quiz = {"name": "Quiz", "review": {"marks": "REVIEW_TIME_AT_ONCE"}}
    assignment_id = ok(http.post(f"{path}/assignments", json={"assignment": quiz}))["assignment"]["id"]
    attempts = f"{path}/learners/pupil/assignments/{assignment_id}/attempts"
    sat = f"{path}/tests/{ok(http.post(attempts))['attempt']['test_id']}"
    ok(http.post(f"{sat}/answers", json={"version": 1, "answer": {"reply": "wrong"}}))
    ok(http.post(f"{attempts}/1/end"))
    return {
        **dict.fromkeys(PARAMETERS, "unknown"),
        **learner,
        "assignment_id": assignment_id,
        "course": path.rpartition("/")[2],
        "response_id": ok(http.post(f"{path}/responses", json=given))["response_ids"][0],
        "dialogue_id": ok(http.post(f"{path}/dialogues", json=learner | {"item": "q1"}))["dialogue"]["id"],
        "test_id": ok(http.post(f"{path}/tests", json=learner))["test"]["id"],
        "path_id": ok(http.post(f"{path}/paths", json=learner | {"settings": {"goals": ["add"]}}))["path"]["id"],
        "import_id": ok(http.post(f"{path}/import", files={"log": ("a.csv", log)}))["import_id"],
        "number": 1,
        "item": "q0",
        "concept": "add",
        "name": f"{stem}-cohort",
    }


def all_of(http, names):
    exported = ok(http.get("/v1/courses/{course}/learners/pupil/export".format(**names)))
    content = ok(http.get("/v1/courses/{course}/content".format(**names)))
    return content, [exported[part] for part in ("responses", "tests", "paths", "dialogues")]


def sign_in(http, key):
    assert http.post("/sign-in", data={"key": key}).status_code == 303


@pytest.fixture(scope="module")
def courses(keyed):
    """Whatever the tests try, the other course is as it was."""
    with http_to(keyed, keyed.keys["all"]) as http:
        own, other = use(http, "a"), use(http, "b")
        before = all_of(http, other)
        yield SimpleNamespace(own=own, other=other)
        assert all_of(http, other) == before


@pytest.fixture
def manager(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as http:
        yield http


def test_every_route_refuses_another_courses_key_and_no_key(keyed, courses, manager):
    with http_to(keyed) as nobody:
        for route in ROUTES:
            path = route.path.format(**courses.other)
            assert nobody.request(route.method, path).status_code == 401, route
            if "course" in route.path_fields:
                assert manager.request(route.method, path).status_code == 403, route


def test_another_course_cannot_be_named_in_a_body_or_a_query_or_be_listed(courses, manager):
    own, other = courses.own["course"], courses.other["course"]
    replies = [
        manager.post("/v1/cohorts", json={"course": unique("a"), "source": other}),
        manager.post("/v1/cohorts", json={"course": unique("b"), "source": own}),
        manager.get(f"/v1/cohorts/{own}/report", params={"baseline_course": other}),
    ]
    assert [reply.status_code for reply in replies] == [403] * 3
    smuggled = {"responses": [{"course": other, "learner": "pupil", "item": "q0", "score": 0}]}
    assert not manager.post(f"/v1/courses/{own}/responses", json=smuggled).json().get("stored")
    listed = manager.get("/v1/courses?page_size=1000").text
    assert (own in listed, other in listed) == (True, False)


def test_an_id_from_another_course_is_unknown_in_ones_own(courses, manager):
    answer = {"version": 1, "answer": {"score": 1}}
    bodies = {"AnswerTest": answer, "AnswerExercise": answer, "ReplyToDialogue": {"version": 1, "reply": "1"}}
    bodies |= {"SetGoals": {"goals": ["add"]}, "CorrectResponse": {"voided": True}}
    bodies |= {"UpdateAssignment": {"assignment": {"name": "Mine"}}}
    for route in [route for route in ROUTES if "_id}" in route.path and "course" in route.path_fields]:
        path = route.path.format(**courses.other | {"course": courses.own["course"]})
        reply = manager.request(route.method, path, json=bodies.get(route.rpc))
        assert reply.status_code == 404 or "needs a key for all courses" in reply.text, (route, reply.text)


def test_every_page_refuses_another_courses_key_and_no_key(keyed, courses):
    with http_to(keyed) as nobody, http_to(keyed) as http:
        sign_in(http, keyed.keys["manage-a"])
        assert len(PAGES) > 25
        for method, path in PAGES:
            assert http.request(method, path.format(**courses.other)).status_code == 403, path
            assert nobody.request(method, path.format(**courses.other)).headers["location"].startswith("/sign-in")
        form = {"course": courses.other["course"], "do": "import"}
        assert http.post("/upload", data=form, files={"log": ("a.csv", "learner,item,score\nx,q0,1\n")}).is_client_error
        assert courses.other["course"] not in http.get("/").text


async def test_every_grpc_call_refuses_another_courses_key(keyed, courses):
    own, other, unnamed = courses.own["course"], courses.other["course"], []
    async with Client(keyed.server, key=keyed.keys["manage-a"]) as client:
        for method in METHODS:
            fields = [
                name
                for name in method.input_type.fields_by_name
                if re.search("course|source", name) and "platform" not in name
            ]
            unnamed += [method.name] * (not fields)
            for field in fields:
                names = dict.fromkeys(fields, own) | {field: [other] if field == "courses" else other}
                call = getattr(client, re.sub(r"\B([A-Z])", r"_\1", method.name).lower())
                reply = call(GetMessageClass(method.input_type)(**names))
                with pytest.raises(
                    CallError, match=r"is not for the course|needs a key for all courses|for the gateway alone"
                ):
                    await (anext(aiter(reply)) if method.server_streaming else reply)
    # A call that names no course is refused to this key, unless it holds nothing of any course.
    methods = {"ListSelectors", "ListPolicies", "ListLearnerModels"}
    for name in set(unnamed) - {"ListCourses", "CheckSignIn", "EndSignIn", *methods}:
        with pytest.raises(AccessDenied):
            check_access(ApiKey.generate("one", KeyRole.MANAGE, [own])[0], name, [])


def test_a_deliver_key_sees_no_answer_key_on_any_route_or_page(keyed, manager):
    names = use(manager, "a")
    paths = [route.path for route in ROUTES if route.method == "GET"] + [path for way, path in PAGES if way == "GET"]
    course = "/v1/courses/{course}".format(**names)

    def telling(http, key):
        sign_in(http, key)
        return {path for path in paths if SECRET in http.get(path.format(**names)).text}

    with http_to(keyed, keyed.keys["deliver-a"]) as http:
        wrong, seen = {"answer": {"reply": "wrong"}}, []
        test = ok(http.get(f"{course}/tests/{names['test_id']}"))["test"]
        while "question" in test:
            test = ok(http.post(f"{course}/tests/{test['id']}/answers", json=wrong | {"version": test["version"]}))
            seen.append(test := test["test"])
        seen.append(path := ok(http.post(f"{course}/paths/{names['path_id']}/next"))["path"])
        seen.append(ok(http.post(f"{course}/paths/{path['id']}/answers", json=wrong | {"version": path["version"]})))
        assert SECRET not in str(seen)
        assert telling(http, keyed.keys["deliver-a"]) == set()
        for route in [route for route in ROUTES if route.rpc not in ALLOWED_CALLS[KeyRole.DELIVER]]:
            assert http.request(route.method, route.path.format(**names)).status_code == 403, route
    assert telling(manager, keyed.keys["manage-a"]) >= {
        "/v1/courses/{course}/content",
        "/courses/{course}/items/{item}",
        "/courses/{course}/assignments/{assignment_id}/learners/{learner}",
    }
