"""Which launches are refused, and what the others grant."""

import re
import time
from functools import partial

from joserfc.jwk import RSAKey

from stepwell.lti.logins import Login
from tests.support.calls import tables_holding
from tests.support.gateway import http_to, new_course, ok
from tests.support.learner_pages import Page
from tests.support.platform import (
    CLAIM,
    DEEP_LINKING,
    GRADEBOOK,
    LEARNER,
    TEACHER,
    Platform,
    TiedCourse,
    launch_claims,
    rsa_key,
    sign,
    sit,
)

FROM_THE_PLATFORM = {"Sec-Fetch-Site": "cross-site"}
FROM_OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


def refused(page, cause):
    assert (page.status, page.address) == (403, "/lti/launch")
    assert cause in page.text


def visit_of(page):
    return re.match(r"/at/[^/]+", page.address)[0]


def test_a_launch_that_is_replayed_expired_forged_or_of_another_deployment_is_refused(course, platform, http):
    form = platform.form(http)
    assert http.post("/lti/launch", data=form).status_code == 303
    refused(Page(http, http.post("/lti/launch", data=form)), "used already")
    refused(Page(http, http.post("/lti/launch", data=form | {"state": platform.log_in(http)["state"]})), "nonce")
    refused(Page(http, http.post("/lti/launch", data=form | {"state": "made-up"})), "state is unknown")
    refused(course.launch("eve", changes={"exp": time.time() - 60}), "expired")
    forged = RSAKey.import_key(rsa_key("second").as_pem(private=True), {"kid": "first"})
    refused(course.launch("eve", signer=partial(sign, key=forged)), "signature")
    refused(course.launch("eve", changes={"aud": "another"}), "another tool")
    refused(course.launch("eve", changes={CLAIM + "deployment_id": "2"}), "deployment '2'")
    assert list(course.members()) == ["Ann"]


def test_a_login_stores_nothing_and_its_state_cannot_be_changed(course, platform, http, running):
    form = platform.form(http)
    assert not tables_holding(running.database_url, form["state"])
    named, began, browser = form["state"].split("_")
    for shift, cause in ((-1, "nonce"), (-3600, "expired"), (3600, "state is unknown")):
        changed = form | {"state": f"{named}_{int(began) + shift}_{browser}"}
        refused(Page(http, http.post("/lti/launch", data=changed)), cause)

    # A state that is made up to fit a browser with no cookie.
    planted = Login.begin(platform.id, "", time.time())
    form = {"state": planted.state, "id_token": sign(launch_claims(platform.issuer, planted.nonce))}
    headers = FROM_OUR_PAGE | {"Cookie": "stepwell-probe=1"}
    refused(Page(http, http.post("/lti/launch", data=form, headers=headers)), "another browser")


def test_the_administrator_can_allow_what_a_signed_launch_was_refused_for(course, platform, http):
    elsewhere = {GRADEBOOK: {"lineitem": f"{platform.other_origin}/item"}}
    refused(course.launch(changes=elsewhere), f"names {platform.other_origin}")
    refused(course.launch(changes={CLAIM + "deployment_id": "2"}), "deployment")
    refused(course.launch(changes={CLAIM + "deployment_id": "3"}, signer=partial(sign, key=rsa_key("second"))), "sign")
    offered = re.findall(r'<button name="(\w+)" value="(.*?)"', http.get(f"/platforms/{platform.id}").text)
    assert offered == [("deployments", "2"), ("sites", platform.other_origin)]
    for name, value in offered:
        http.post(f"/platforms/{platform.id}/allow", data={name: value})
    assert course.launch(changes=elsewhere).status == 200
    # The same course id in another deployment is another course.
    assert "has not finished setting up" in course.launch(changes={CLAIM + "deployment_id": "2"}).text
    assert "Allow" not in http.get(f"/platforms/{platform.id}").text


def test_a_new_key_is_fetched_at_once_and_forgeries_cause_few_fetches(course, platform):
    platform.keys = [rsa_key("second")]
    assert course.launch(signer=partial(sign, key=rsa_key("second"))).status == 200
    for _ in range(6):
        refused(course.launch(), "signature")
    assert platform.requests.count(("/keys", 200)) < 5


def test_a_platform_that_is_unknown_or_down_is_named_as_the_cause(stranger, http):
    reply = http.get("/lti/login", params={"iss": stranger.issuer, "login_hint": "7"})
    assert (reply.status_code, "is not registered" in reply.text) == (400, True)
    stranger.register(http).is_down = True
    assert "cannot fetch the platform's keys" in stranger.launch(http).text


def test_a_launch_belongs_to_the_browser_that_began_it_unless_browsers_keep_no_cookies(course, platform, http):
    def post(form, site, cookie=""):
        return http.post("/lti/launch", data=form, headers=site | {"Cookie": cookie})

    cookies = []
    http.event_hooks["response"] = [lambda reply: cookies.append(reply.headers.get("set-cookie", "").split(";")[0])]
    assert post(platform.form(http), FROM_THE_PLATFORM, cookies[-1]).status_code == 303

    planted = platform.form(http)
    probe = Page(http, post(planted, FROM_THE_PLATFORM))
    assert probe.form("Continue") == ("/lti/launch", planted)
    refused(Page(http, post(planted, FROM_OUR_PAGE, cookies[-1])), "another browser")
    assert post(planted, FROM_OUR_PAGE).status_code == 303


def test_a_learner_reaches_no_teachers_page_and_no_other_learners_run(course, platform, http):
    quiz = course.quiz()
    bobs = course.launch("bob", assignment=quiz).press("Start the test")
    staff = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
    page = course.launch(roles=[LEARNER, staff], assignment=quiz)
    anns = visit_of(page)
    assert page.address == f"{anns}/learn/assignments/{quiz}"
    assert http.get(page.address).headers["content-security-policy"].endswith(platform.issuer.rpartition("/")[0])
    (test,) = course.sessions("tests", course.members()["Bob"]["learner"])
    inside = f"/courses/{course.name}"
    for path in ("/platforms", inside, f"{inside}/items", f"{inside}/platform", f"{inside}/tests/{test['id']}"):
        assert http.get(anns + path).status_code == 403
    assert http.get(bobs.address.replace(visit_of(bobs), anns)).status_code == 404
    assert "Only a teacher" in course.launch(link=None).text


def test_a_teacher_gets_the_tied_course_and_nothing_else(course, platform, http):
    other = TiedCourse(http, platform, "c2")
    theirs = other.quiz()
    assert course.launch(assignment=theirs).address.endswith("/learn")
    page = course.teacher(assignment=theirs)
    assert "names an assignment that this term does not have" in page.text
    assert page.press("Link it", assignment=theirs).status == 404
    for path in ("/platforms", f"/courses/{other.name}", f"/courses/{other.name}/platform"):
        assert http.get(visit_of(page) + path).status_code == 403
    # Nor does a launch from one course serve in the visit of another.
    token = other.teacher(link=None).address.rpartition("/")[2]
    assert http.get(f"{visit_of(page)}/courses/{course.name}/platform/link/{token}").status_code == 404
    assert not course.ties()["line_items"]


def test_observers_and_test_students_take_no_part(course):
    assert "neither" in course.launch(roles=[LEARNER.replace("Learner", "Mentor")]).text
    made_up = [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
    assert "The link works" in course.launch(roles=made_up).text
    assert not course.members()


def test_deep_linking_returns_a_signed_link_with_a_column(course, platform, running):
    quiz = course.quiz()
    address, fields = course.teacher(link=None).press("Link it", assignment=quiz).form("Continue")
    claims = platform.verified(fields["JWT"])
    assert address == f"{platform.issuer}/return?course=c1"
    assert (claims["aud"], claims[DEEP_LINKING + "data"]) == (platform.issuer, "opaque")
    assert claims[DEEP_LINKING + "content_items"] == [
        {
            "type": "ltiResourceLink",
            "title": "Quiz",
            "url": f"{running.http}/lti/launch",
            "custom": {"stepwell_assignment": quiz},
            "lineItem": {"label": "Quiz", "scoreMaximum": 100, "resourceId": quiz},
        }
    ]


def test_a_plain_link_shows_the_list_until_its_teacher_chooses(course):
    quiz = course.quiz()
    assert course.launch().address.endswith("/learn")
    assert course.teacher().press("Link it", assignment=quiz).address.endswith(f"/assignments/{quiz}")
    assert course.launch().address.endswith(f"/learn/assignments/{quiz}")
    course.teacher(link="menu").press("Link it", assignment="")
    assert course.teacher(link="menu").address.endswith("/assignments")


def test_a_course_copied_on_the_platform_opens_the_new_terms_copies(course, http):
    old = course.quiz()
    sit(course.launch(assignment=old), True, True)
    course.tie("c2", term="new", new_term="Spring", copy="1")
    (copy,) = ok(http.get(f"{course.api}/assignments", params={"term_id": "2"}))["assignments"]
    assert not course.members(term_id="2")
    assert course.launch("bob", context="c2", assignment=old).address.endswith(copy["id"])
    course.change(copy["id"], name="Renamed")
    assert course.launch("bob", context="c2", assignment=old).address.endswith(copy["id"])
    assert course.launch(assignment=old).address.endswith(old)
    assert (list(course.members(term_id="1")), list(course.members(term_id="2"))) == (["Ann"], ["Bob"])


def test_untying_ends_visits_and_the_administrator_can_tie_again(course, platform, http):
    inside, (tied,) = course.launch().address, course.ties()["platform_courses"]
    Page(http, http.get(f"/courses/{course.name}/platform/ties/{tied['id']}/untie")).press("Untie the course")
    assert http.get(inside).status_code == 410
    assert "has not finished setting up" in course.launch().text
    page = Page(http, http.get(f"/platforms/{platform.id}/courses/{tied['id']}"))
    taken = Page(http, http.post(page.address, data={"course": course.name})).press(
        "Tie the course", term="new", new_term="First term"
    )
    assert (taken.status, "already a term" in taken.text) == (400, True)
    assert course.name in taken.press("Tie the course", term="1").text
    assert course.launch().status == 200


def test_only_a_key_that_manages_the_course_ties_it(keyed):
    with http_to(keyed, keyed.keys["all"]) as admin, http_to(keyed) as http, Platform(keyed.http) as platform:
        ours = new_course(admin, "a").rpartition("/")[2]
        page = platform.register(admin).launch(http, user="tess", roles=[TEACHER])
        tying = {"course": ours, "term": "1"}
        for key in ("", "stw_wrong", keyed.keys["deliver-a"], keyed.keys["manage-b"]):
            assert page.press("Continue", key=key, **tying).status == 403
        assert ours not in page.press("Continue", key=keyed.keys["manage-b"]).text
        (waiting,) = ok(admin.get(f"/v1/platforms/{platform.id}/courses"))["platform_courses"]
        with http_to(keyed, keyed.keys["manage-a"]) as manager:
            # A key for the course is not enough without a launch as that course's teacher.
            assert manager.put(f"/v1/courses/{ours}/ties/{waiting['id']}").status_code == 403
            assert manager.post("/v1/platforms", json={"platform": platform.registration}).status_code == 403
        assert platform.launch(http).status == 409
        terms = page.press("Continue", key=keyed.keys["manage-a"], course=ours)
        assert keyed.keys["manage-a"] not in terms.source
        assert terms.press("Tie the course", term="1").address.startswith("/at/")
        assert platform.launch(http).status == 200
        ok(admin.delete(f"/v1/platforms/{platform.id}"))
