"""Visits, the keys that the gateway narrows for them, and signing out."""

import pytest
from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.runtime.transport.access_control import AccessControl, AccessDenied, check_access
from stepwell.runtime.transport.api_keys import KeyRole, VisitorKey, edit_key_file
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest
from stepwell.v1.response_pb2 import Answer
from tests.support.gateway import http_to, ok
from tests.support.learner_pages import SUMS_ONLY, Class


@pytest.fixture
def access(tmp_path):
    with edit_key_file(tmp_path / "keys.json") as file:
        secrets = {role: file.create(role, role, ["a*"]) for role in KeyRole}
    control = AccessControl(tmp_path / "keys.json")
    return lambda role, *who: control.authenticate(f"Bearer {VisitorKey.secret(secrets[role], *who)}")


def test_only_the_gateways_key_acts_for_a_visitor_and_only_in_its_courses(access):
    assert access(KeyRole.GATEWAY, "algèbre", "007").learner == "007"
    for role, course in [(KeyRole.GATEWAY, "biology"), *((role, "a") for role in set(KeyRole) - {KeyRole.GATEWAY})]:
        with pytest.raises(AccessDenied, match="Only the gateway's key"):
            access(role, course, "")


@pytest.mark.parametrize(
    ("method", "course"), [("GetCourse", "algebra"), ("DeleteCourse", "a*"), ("CreatePlatform", ""), ("OpenLink", "")]
)
def test_a_visiting_teacher_manages_one_course_even_if_its_name_looks_like_a_prefix(access, method, course):
    teacher = access(KeyRole.GATEWAY, "a*", "")
    check_access(teacher, "EditCourse", ["a*"])
    with pytest.raises(AccessDenied):
        check_access(teacher, method, [course])


async def test_the_services_keep_a_learner_to_their_own_work(running, http):
    group = Class(http)
    ann, bob = (ok(http.post(f"{group.api}/tests", json={"learner": who, "settings": SUMS_ONLY})) for who in ("a", "b"))

    def answer(test, **given):
        named = {"course": group.name, "test_id": test["test"]["id"], "version": test["test"]["version"]}
        return client.answer_test(cat.AnswerTestRequest(**named, answer=Answer(**given)))

    async with Client(running.server, key=VisitorKey.secret("", group.name, "a")) as client:
        for call in (
            answer(bob, reply="1"),
            answer(ann, score=1),
            answer(ann, connection_lost=True),
            client.get_test(cat.GetTestRequest(course=group.name, test_id=bob["test"]["id"])),
            client.get_learner(GetLearnerRequest(course=group.name, learner="b")),
            client.start_test(cat.StartTestRequest(course=group.name, learner="a")),
        ):
            with pytest.raises(CallError) as refused:
                await call
            assert refused.value.code is StatusCode.PERMISSION_DENIED
        assert (await answer(ann, reply="1")).response_id
    assert not group.sessions("tests", "b")[0]["asked"]


def test_a_visit_works_with_no_cookie_and_is_tied_to_one_that_comes(running, http):
    link = Class(http).link()
    with http_to(running) as browser:
        page = browser.post(link).headers["location"]
        assert browser.get(page).status_code == 200

        entering = browser.post(link)
        page, cookie = entering.headers["location"], entering.headers["set-cookie"].partition(";")[0]
        sent = [{"Cookie": cookie}, {}, {"Cookie": f"{cookie}x"}, {"Cookie": cookie}]
        assert [browser.get(page, headers=headers).status_code for headers in sent] == [200, 410, 410, 200]


def test_a_visit_ends_when_the_visitor_signs_out(running, http):
    with http_to(running) as browser:
        page = browser.post(Class(http).link()).headers["location"]
        browser.post(page.replace("/learn", "/sign-out"))
        assert browser.get(page).status_code == 410


def test_a_cookie_is_useless_after_signing_out_and_other_sign_ins_go_on(keyed):
    with http_to(keyed) as one, http_to(keyed) as other, http_to(keyed) as copy:
        for browser in (one, other):
            browser.post("/sign-in", data={"key": keyed.keys["deliver-a"]})
        copy.cookies["stepwell"] = one.cookies["stepwell"]
        assert copy.get("/").status_code == 200
        one.post("/sign-out")
        assert copy.get("/").headers["location"] == "/sign-in"
        assert other.get("/").status_code == 200
