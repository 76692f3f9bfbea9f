import asyncio
import threading
import time

import pytest

from stepwell.llm import dispatcher as layer
from tests.llm.hint_agent import GOOD, ask, dead_url, in_turn, outcome, until_sent
from tests.support.scripted_llm.server import Raw, error

FOR_EVER = 600


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(layer, "_RETRY_PAUSES", [pause / 100 for pause in layer._RETRY_PAUSES])


async def test_a_retry_waits_as_long_as_the_server_asks(server, connect):
    server.reply = in_turn(Raw(429, headers={"Retry-After": "0.3"}), error(502), GOOD)
    llm, began = connect(), time.monotonic()
    assert await outcome(llm) == "ok"
    assert time.monotonic() - began > 0.29


async def test_a_server_that_is_not_there_is_a_fallback(connect):
    with dead_url() as url:
        assert await outcome(connect(url=url)) == "unreachable"


async def test_keep_alive_bytes_do_not_put_off_the_deadline(server, connect):
    def drip():
        while not server.stopping.wait(0.02):
            yield b"\n"

    server.reply = lambda _: Raw(200, drip())
    assert await asyncio.wait_for(outcome(connect(), within=0.4), 10) == "timeout"


async def test_one_deadline_covers_all_of_a_callers_asks_and_the_setting_bounds_it(server, connect):
    server.delay = FOR_EVER
    caller = connect(deadline_seconds=0.4).caller("sums", within=FOR_EVER)
    assert await asyncio.wait_for(ask(caller), 10) is None
    server.delay = 0
    assert await ask(caller, "second") is None
    assert caller.failures == [("tutor", "timeout")] * 2
    assert "second" not in [request.data for request in server.requests]


async def test_only_so_many_requests_are_out_at_once_and_the_queue_is_no_fault_of_the_servers(server, connect):
    release = threading.Event()
    server.reply = lambda _: release.wait(30) and GOOD
    llm = connect(concurrency=2, breaker_failures=1)
    patient = asyncio.gather(*(outcome(llm) for _ in range(5)))
    await until_sent(server, 2)
    assert await outcome(llm, within=0.2) == "busy"
    assert len(server.requests) == 2
    release.set()
    assert await patient == ["ok"] * 5


async def test_a_cancelled_ask_frees_its_place_and_is_no_failure(server, connect):
    server.delay = FOR_EVER
    llm = connect(concurrency=1, breaker_failures=1)
    caller = llm.caller("sums")
    asking = asyncio.create_task(ask(caller))
    await until_sent(server, 1)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    server.delay = 0
    assert (await outcome(llm), caller.failures) == ("ok", [])
    assert caller.tokens > 0


async def test_the_breaker_opens_after_faults_in_a_row_and_for_that_model_alone(server, connect):
    server.reply = in_turn(error(404), GOOD, error(404), error(404), GOOD)
    llm = connect(breaker_failures=2, breaker_seconds=FOR_EVER, models={"critic": "other"})
    assert [await outcome(llm) for _ in range(5)] == ["not_found", "ok", "not_found", "not_found", "breaker"]
    assert len(server.requests) == 4
    assert await outcome(llm, role="critic") == "ok"


async def test_after_a_pause_one_trial_goes_through_and_closes_the_breaker(server, connect):
    server.reply = in_turn(error(401), GOOD)
    llm = connect(breaker_failures=1, breaker_seconds=0.5)
    assert await outcome(llm) == "denied"
    await asyncio.sleep(0.6)
    assert await asyncio.gather(*(outcome(llm) for _ in range(3))) == ["ok", "breaker", "breaker"]
    assert await asyncio.gather(*(outcome(llm) for _ in range(3))) == ["ok"] * 3


async def test_an_open_breaker_waits_as_long_as_the_server_asks(server, connect):
    server.reply = in_turn(Raw(429, headers={"Retry-After": "120"}), GOOD)
    llm = connect(breaker_failures=1, breaker_seconds=1e-9)
    assert [await outcome(llm), await outcome(llm)] == ["rate_limit", "breaker"]


async def test_a_server_that_hangs_opens_the_breaker(server, connect):
    server.delay = FOR_EVER
    llm = connect(deadline_seconds=0.5, breaker_failures=1)
    assert [await outcome(llm), await outcome(llm)] == ["timeout", "breaker"]


async def test_neither_a_hasty_caller_nor_a_poor_reply_opens_the_breaker(server, connect):
    server.reply = lambda request: "Prose." if request.data == "poor" else GOOD
    llm = connect(breaker_failures=1)
    assert await outcome(llm, "poor") == "invalid"
    server.delay = FOR_EVER
    assert await outcome(llm, within=0.05) in ("timeout", "busy")
    server.delay = 0
    assert await outcome(llm) == "ok"
