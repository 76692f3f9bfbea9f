"""Large requests are stored in parts, and wide states are traced in groups. Neither may change a result."""

import asyncio
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from stepwell.client import Client
from stepwell.client.convert.messages import content_message
from stepwell.client.courses import fetch_log
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.runtime.db.store import Store
from stepwell.runtime.db.turns import BulkTurns
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.archive_pb2 import CatchUpRequest
from tests.support.calls import ARITHMETIC, edit, learner_in, mastery_of, record, refused, response

WIDE = Content(tuple(Item(f"item-{n}", (f"concept-{n}",)) for n in range(2_000)))


async def test_a_large_live_request_is_answered_place_by_place_and_its_retry_gets_that_reply(client, course):
    given = [response(f"add-{n % 10}", n % 7 > 2, f"learner-{n % 2}", id=f"r{n}") for n in range(600)]
    # The learner who is stored first has the later of two responses with one id.
    given[598].id, given[301].item = "r1", "unknown"
    reply = await record(client, course, *given, request_id="large")

    causes = [(refusal.index, refusal.cause) for refusal in reply.refused]
    assert causes == [(301, psy.REFUSAL_CAUSE_UNKNOWN_ITEM), (598, psy.REFUSAL_CAUSE_ID_TAKEN)]
    kept = [one for place, one in enumerate(given) if place not in (301, 598)]
    assert (reply.stored, [id_ for id_ in reply.response_ids if id_]) == (598, [one.id for one in kept])
    assert await record(client, course, *given, request_id="large") == reply
    with refused("ALREADY_EXISTS", "different request"):
        await record(client, course, *given[1:], response(id="other"), request_id="large")
    in_order = sorted(kept, key=lambda one: one.learner)
    assert (await fetch_log(client, course)).details["id"].to_list() == [one.id for one in in_order]

    for start in (0, 150):
        theirs = [response(one.item, one.score, "in small requests") for one in in_order[start : min(start + 150, 299)]]
        await record(client, course, *theirs)
    whole, small = [await learner_in(client, course, who) for who in ("learner-0", "in small requests")]
    assert (whole.version, mastery_of(whole)) == (299, mastery_of(small))


async def test_a_wide_course_stores_small_states_and_rebuilds_those_of_another_format(host, tmp_path):
    def query(statement, *values):
        with closing(sqlite3.connect(tmp_path / "stepwell.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    async def estimates():
        pairs = [{"learner": f"learner-{n}", "item": f"item-{n}"} for n in range(40)]
        predicted = await client.predict(psy.PredictRequest(course=course, pairs=pairs))
        asking = [psy.GetLearnerRequest(course=course, learner=pair["learner"], mastery_only=True) for pair in pairs]
        replies = await asyncio.gather(*map(client.get_learner, asking[::2]))
        return list(predicted.probabilities), [[m.concept for m in one.mastery if m.answers] for one in replies]

    async with host() as addresses, Client(addresses.grpc) as client:
        course = (await edit(client, WIDE)).name
        await record(client, course, *(response(f"item-{n}", n % 2, f"learner-{n}") for n in range(40)))
        ((largest,),) = query("SELECT max(length(state)) FROM psychometrics_learners")
        assert 0 < largest <= 200
        predicted, answered = await estimates()
        assert predicted == pytest.approx(predicted[:2] * 20)
        assert predicted[0] < 0.5 < predicted[1]
        assert answered == [[f"concept-{n}"] for n in range(0, 40, 2)]

        query("UPDATE psychometrics_learners SET format = 1, state = ?", np.ones(4_002).tobytes())
        assert await estimates() == (predicted, answered)
        await record(client, course, response("item-0", 1, "learner-0"))
        assert [m.answers for m in (await learner_in(client, course, "learner-0")).mastery if m.answers] == [2]


@pytest.mark.parametrize("is_busy", [False, True])
async def test_history_is_answered_place_by_place_however_many_parts_share_a_commit(
    client, course, monkeypatch, is_busy
):
    monkeypatch.setattr(BulkTurns, "is_busy", is_busy)
    given = [response(f"add-{n % 10}", n % 7 > 2, f"learner-{n % 3}", id=f"r{n}") for n in range(2_300)]
    given[2_297], given[1_502].item = given[2], "unknown"
    reply = await record(client, course, *given, history=True)

    assert (reply.stored, reply.duplicates, [one.index for one in reply.refused]) == (2_298, 1, [1_502])
    assert len(await fetch_log(client, course)) == 2_298


async def test_those_who_hear_of_an_import_take_turns_with_it(host, monkeypatch):
    """Or it would give way to them, and commit a few rows at a time."""
    write_in_turn, in_turn = Store.write_in_turn, set()

    def noting(store, work):
        in_turn.add(store.service)
        return write_in_turn(store, work)

    monkeypatch.setattr(Store, "write_in_turn", noting)
    async with host("cat-selector", "classroom") as up, Client(up.grpc) as client:
        await client.edit_course(psy.EditCourseRequest(course="c", content=content_message(ARITHMETIC)))
        await record(client, "c", response("add-0", 1), history=True)
        for service in ("cat-selector", "classroom"):
            await client.archive(service).catch_up(CatchUpRequest(service=service, course="c"))
    assert in_turn >= {"cat-selector", "classroom"}


async def test_a_call_waits_for_no_response_of_a_course_that_does_not_exist(client):
    with refused("NOT_FOUND", "no course"):
        async with asyncio.timeout(60):
            await learner_in(client, "missing", after=["never"], within=600)
