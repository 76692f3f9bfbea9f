"""Registering a platform, by one URL and by hand."""

import pytest
from joserfc.errors import JoseError

from tests.support.gateway import ok
from tests.support.learner_pages import Page
from tests.support.platform import CLAIM, TEACHER, TOOL


def registration_url(http):
    return Page(http, http.post("/platforms")).text.partition("Registration URL ")[2].split()[0]


def follow(http, url, platform, token="once", **headers):
    given = {"openid_configuration": f"{platform.issuer}/configuration", "registration_token": token}
    return Page(http, http.get(url, params=given, headers=headers))


def registered(http, platform):
    return [one for one in ok(http.get("/v1/platforms"))["platforms"] if one["issuer"] == platform.issuer]


def test_a_registration_url_registers_one_platform(http, stranger, running):
    url, page = registration_url(http), f"{stranger.other_origin}/admin?page=2"
    assert follow(http, url + "x", stranger).status == 404
    assert not stranger.requests
    assert "wrong token" in follow(http, url, stranger, "stale").text
    assert "Stepwell is registered" in follow(http, url, stranger, Referer=page).text
    assert stranger.registered["redirect_uris"] == [f"{running.http}/lti/launch"]
    assert stranger.registered[TOOL]["domain"] == running.http.removeprefix("http://")
    (one,) = registered(http, stranger)
    assert (one["deployments"], one["sites"]) == (["1"], [stranger.other_origin])
    assert stranger.launch(http, roles=[TEACHER]).address.startswith("/lti/tie/")
    assert "has been used" in follow(http, url, stranger).text

    stranger.deployment = "2"
    follow(http, registration_url(http), stranger)
    assert [(again["id"], again["deployments"]) for again in registered(http, stranger)] == [(one["id"], ["1", "2"])]


def test_a_registration_that_names_no_deployment_takes_the_first_and_no_other(http, stranger):
    stranger.deployment = None
    follow(http, registration_url(http), stranger)
    launches = (stranger.launch(http, roles=[TEACHER], changes={CLAIM + "deployment_id": one}) for one in "787")
    assert [page.status for page in launches] == [200, 403, 200]


def test_a_configuration_cannot_send_the_registration_elsewhere(http, stranger):
    stranger.configuration = {
        "registration_endpoint": stranger.issuer.replace("127.0.0.1", "localhost") + "/registration"
    }
    assert "not among its registered addresses" in follow(http, registration_url(http), stranger).text
    assert stranger.requests == [("/configuration", 200)]


def test_the_form_keeps_what_was_typed_and_the_issuer_stays(http, stranger):
    typed = stranger.registration | {"deployments": " 1 \r\n\r\n2\r\n1"}
    wrong = Page(http, http.post("/platforms/new", data=typed | {"token_url": "token.php"}))
    assert (wrong.status, "token URL must be a web address" in wrong.text) == (400, True)
    assert stranger.registration["keys_url"] in wrong.source
    address = http.post("/platforms/new", data=typed).headers["location"]
    assert "registered already" in http.post("/platforms/new", data=typed | {"deployments": "3"}).text
    assert "cannot change" in http.post(f"{address}/edit", data=typed | {"issuer": stranger.issuer + "2"}).text
    assert [one["deployments"] for one in registered(http, stranger)] == [["1", "2"]]
    http.post(f"{address}/edit", data=typed | {"deployments": "2"})
    assert stranger.launch(http).status == 403


def test_a_platform_that_is_removed_and_registered_again_finds_its_learners(course, platform, http):
    course.launch()
    before = course.members()
    Page(http, http.get(f"/platforms/{platform.id}/delete")).press("Remove the platform")
    assert not course.ties()["platform_courses"]
    platform.register(http)
    course.tie("c1", term="1")
    course.launch()
    assert course.members() == before


def test_the_command_registers_lists_allows_and_removes(stepwell, running, http, stranger):
    def platforms(*arguments):
        return stepwell("platforms", *arguments, "--server", running.server, "--json")

    assert platforms("url", "--public-url", "stepwell.example.edu").code == 2
    assert "for your platform" in http.get(platforms("url", "--public-url", running.http).json["url"]).text
    values = {name.replace("_", "-"): value for name, value in stranger.registration.items() if name != "deployments"}
    made = platforms("add", *(f"--{name}={value}" for name, value in values.items())).json["platform"]
    assert stranger.launch(http).status == 403
    assert f"{stranger.issuer}, client id client\n  Refused deployments: 1" in (
        stepwell("platforms", "list", "--server", running.server).out
    )
    assert platforms("allow", made["id"], "--deployment", "1").json["platform"]["deployments"] == ["1"]
    assert platforms("remove", made["id"]).code == 2
    assert platforms("remove", made["id"], "--yes").code == 0
    assert not registered(http, stranger)


def test_a_rotated_key_is_the_only_one_published_and_signs_at_once(stepwell, running, http, course, platform):
    def link():
        return course.teacher(link=None).press("Link it", assignment="").form("Continue")[1]["JWT"]

    old = link()
    printed = stepwell("platforms", "rotate-key", "--server", running.server).out
    assert ok(http.get("/v1/platforms"))["public_key"] in printed
    assert platform.verified(link())
    with pytest.raises(JoseError):
        platform.verified(old)
