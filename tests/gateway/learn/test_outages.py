"""The learner's pages while a service is down."""

import asyncio

import pytest
from grpc import StatusCode

from stepwell.client import CallError
from stepwell_gateway import backend
from stepwell_gateway.service import gateway_app
from tests.support.gateway import http_to
from tests.support.learner_pages import SUMS_ONLY, Class, Visitor


@pytest.mark.server
async def test_an_answer_can_be_sent_again_and_a_test_is_reached_without_practice(host, monkeypatch):
    down = set()

    def failing(name, call):
        async def fail_while_down(request):
            if name in down:
                raise CallError(StatusCode.UNAVAILABLE, "Nothing answers at secret-host.")
            return await call(request)

        return fail_while_down

    def fault(parts):
        for name in ("get_visit", "answer_test", "list_goals"):
            if hasattr(parts.servicer, name):
                setattr(parts.servicer, name, failing(name, getattr(parts.servicer, name)))
        return parts

    def sit(http):
        school = Class(http)
        quiz, ann = school.assign(test=SUMS_ONLY | {"max_items": 3}), Visitor(http, school.link())
        down.add("list_goals")
        assert "Quiz Test What is due for review cannot be shown just now." in ann.open().text
        page, typed = ann.start(quiz), []
        for name in ("get_visit", "answer_test"):
            down.add(name)
            typed.append(page.sum)
            failed = page.answer()
            assert (failed.status, "not answering" in failed.text, "secret-host" in failed.source) == (503, True, False)
            down.remove(name)
            page = failed.press("Send it again")
        assert [asked["reply"] for asked in school.sessions("tests")[0]["asked"]] == typed

    monkeypatch.setattr(backend, "_RETRY_SECONDS", 0)
    async with host("cat-selector", "path-recommender", "tutor", "classroom", fault=fault, site=gateway_app) as up:
        with http_to(up) as http:
            await asyncio.to_thread(sit, http)
