"""Scores and webhooks outlast a platform that is down and a Stepwell that is killed."""

import signal
from functools import partial

import pytest

from benchmarks.harness.probes import CAT, PSYCHOMETRICS
from deploy.local.cluster import GATEWAY, NO_REFITS
from stepwell.course.content import Content
from stepwell_cat_selector.tables import corrected
from tests.support.calls import SUMS, connected
from tests.support.gateway import http_to, ok
from tests.support.learner_pages import Page
from tests.support.platform import Platform, TiedCourse, sit, until
from tests.support.processes import Up


def kill_and_start(up):
    """Meanwhile, most of the time passes for which the dead process has claimed the tests to rescore."""
    up.stop(signal.SIGKILL)
    with connected(up.database_url) as database:
        database.execute(corrected.update().values(due=corrected.c.due - 16))
        database.commit()
    up.start()


@pytest.fixture(params=["sqlite", "kafka"])
def stepwell_to_kill(request, tmp_path):
    """The gateways, and a function that kills them and the classroom, and starts them again."""
    if request.param == "sqlite":
        with Up(tmp_path, **NO_REFITS) as up:
            yield [up], partial(kill_and_start, up)
        return
    replicas = {PSYCHOMETRICS: 1, CAT: 1, "classroom": 2, GATEWAY: 2}
    cluster = request.getfixturevalue("start_cluster")(replicas, webhook_hosts="127.0.0.1")

    def restart():
        for replica in cluster["classroom"] + cluster[GATEWAY]:
            replica.kill()
        cluster.start()

    yield cluster[GATEWAY], restart


def test_every_score_and_webhook_arrives_and_the_last_score_is_the_right_one(stepwell_to_kill):
    gateways, restart = stepwell_to_kill
    with http_to(gateways[0]) as http, http_to(gateways[-1]) as other, Platform(gateways[-1].http) as platform:
        course = TiedCourse(http, platform.register(http), content=Content(SUMS[4:6]))
        quiz = course.assign()
        ok(http.post(f"{course.api}/webhooks", json={"url": f"{platform.issuer}/webhook"}))
        pages = {}
        for user in ("ann", "bob", "cy"):
            # The login is at one gateway, and the launch at the other.
            form = platform.form(http, user=user, assignment=quiz)
            pages[user] = Page(other, other.post("/lti/launch", data=form, follow_redirects=True))
            assert http.post("/lti/launch", data=form).status_code == 403
        sit(pages.pop("ann"), True, True)
        until(platform.marks)

        platform.is_down = True
        for page in pages.values():
            sit(page, False, False)
        until(lambda: course.ties()["line_items"][0]["waiting"] == 2 and course.ties()["line_items"][0]["problem"])
        before = course.grades(quiz)
        Page(http, http.get(f"/courses/{course.name}/items/add-4")).press("Correct the key", reply="1")
        restart()
        after = until(
            lambda: all(before[user] != mark for user, mark in course.grades(quiz).items()) and course.grades(quiz)
        )
        assert platform.marks() == {"ann": before["ann"]}

        platform.is_down = False
        until(lambda: {one["state"] for one in deliveries(course)} == {"DELIVERY_STATE_DELIVERED"})
        assert platform.marks() == after
        assert [len(platform.scores["c1", "1", user]) for user in pages] == [1, 1]
        assert platform.events.keys() == {one["id"] for one in deliveries(course) if one["kind"] == "webhook"}
        kinds = [event["type"] for event in platform.events.values()]
        assert (kinds.count("test.finished"), kinds.count("test.rescored")) == (3, 3)


def deliveries(course):
    return ok(course.http.get(f"{course.api}/deliveries"))["deliveries"]
