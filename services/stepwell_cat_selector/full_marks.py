"""Scores from a platform that sends points and does not say what an item is out of.

Where the bank does not say either, a score rests on a guess. Its points are kept, and it is regraded when a later
answer shows the item to be out of something else.
"""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection, exists, select

from stepwell.client import CallError, Client
from stepwell.course.items import Item
from stepwell.course.points import maximum_of
from stepwell.limits import POINTS, check_range
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.sql import AnyRow, upsert
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.v1.psychometrics_pb2 import CorrectResponseRequest, GetMarksRequest
from stepwell.v1.response_pb2 import Response
from stepwell_cat_selector.session import CatSession
from stepwell_cat_selector.tables import guessed_scores, item_maxima

_ITEMS_AT_ONCE, _GUESSES_AT_ONCE = 10, 50
_POLL_SECONDS = 3
_ARRIVAL_SECONDS = 3600
"""A response that the log still lacks after this was never stored."""
_g, _m = guessed_scores.c, item_maxima.c
_OF_ITEM = (_g.course == _m.course) & (_g.item == _m.item)
# Two ranges of the index, where `!=` would read all of it.
_HAS_OUTDATED = exists().where(_OF_ITEM, _g.out_of < _m.maximum) | exists().where(_OF_ITEM, _g.out_of > _m.maximum)


async def score_points(store: Store, session: CatSession, item: Item, response: Response, points: float) -> None:
    """Give the response its points' share of the item's full marks."""
    check_range("number of points", points, 0, POINTS)
    latest, its = session.latest, {"course": response.course, "item": item.id}
    # A test that is held up by a wrong maximum goes on once that is corrected.
    item = latest.items[latest.item_index[item.id]] if item.id in latest.item_index else item
    known = await store.read(lambda connection: connection.scalar(select(_m.maximum).filter_by(**its))) or 1
    most = maximum_of(item, points, known)
    response.score = min(points / most, 1)
    is_guess = bool(points and response.learner) and not item.points

    def note(transaction: Transaction) -> None:
        connection, ours = transaction.connection, its | {"created": transaction.now}
        if most != known:
            upsert(connection, item_maxima, [ours | {"maximum": most}], if_greater=None if item.points else "maximum")
        if is_guess:
            guess = {"response": response.id, "learner": response.learner, "points": points, "out_of": most}
            upsert(connection, guessed_scores, [ours | guess])

    if is_guess or most != known:
        await store.write(note)


async def regrade_guesses(store: Store, client: Client) -> None:
    """Keep regrading the responses whose items have turned out to have another maximum."""
    while True:
        settled = 0
        with suppress(DatabaseDown):
            for row in await store.read(_outdated):
                # What fails is tried again in the next round.
                with suppress(CallError):
                    settled += await _regrade(store, client, row)
        await asyncio.sleep(0 if settled else _POLL_SECONDS)


def _outdated(connection: Connection) -> Sequence[AnyRow]:
    """Return some of the guesses that were out of something else than their item's `maximum`."""
    items = connection.execute(select(_m.course, _m.item).where(_HAS_OUTDATED).limit(_ITEMS_AT_ONCE)).all()
    query = select(guessed_scores, _m.maximum).where(_OF_ITEM, _g.out_of != _m.maximum).limit(_GUESSES_AT_ONCE)
    return [
        row for one in items for row in connection.execute(query.where(_m.course == one.course, _m.item == one.item))
    ]


async def _regrade(store: Store, client: Client, row: AnyRow) -> bool:
    """Regrade a response, unless somebody has given it another mark. Return False while it has yet to reach the log."""
    marks = (await client.get_marks(GetMarksRequest(course=row.course, response_ids=[row.response]))).marks
    if not marks and row.created > now() - _ARRIVAL_SECONDS:
        return False
    before, after = (min(row.points / most, 1) for most in (row.out_of, row.maximum))
    if marks and before != after and math.isclose(marks[0].score, before, abs_tol=1e-6):
        # Of replicas that are at the same response, one corrects it.
        request_id = f"{row.response} was out of {row.out_of}"
        await client.correct_response(
            CorrectResponseRequest(course=row.course, request_id=request_id, response_id=row.response, score=after)
        )
    await store.write_in_turn(partial(_settle, row))
    return True


def _settle(row: AnyRow, transaction: Transaction) -> None:
    its = guessed_scores.update().filter_by(course=row.course, response=row.response, out_of=row.out_of)
    transaction.connection.execute(its.values(out_of=row.maximum))
