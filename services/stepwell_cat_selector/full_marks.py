"""Turning the points of a platform that does not say what an item is out of into a score."""

from sqlalchemy import select

from stepwell.course.items import Item
from stepwell.course.points import score_of_points
from stepwell.limits import POINTS, check_range
from stepwell.runtime.db.sql import upsert
from stepwell.runtime.db.store import Store, Transaction
from stepwell_cat_selector.session import CatSession
from stepwell_cat_selector.tables import highest_points


async def score_points(store: Store, session: CatSession, item: Item, points: float) -> float:
    """Return the points' share of the item's full marks. Where the bank has none, note the most points seen."""
    check_range("number of points", points, 0, POINTS)
    course, latest = session.test.course, session.latest
    # A test that is held up by a wrong maximum goes on once that is corrected.
    item = latest.items[latest.item_index[item.id]] if item.id in latest.item_index else item
    if item.points:
        return score_of_points(item, points, points)
    query = select(highest_points.c.points).filter_by(course=course, item=item.id)
    highest = await store.read(lambda connection: connection.scalar(query)) or 1

    def raise_highest(transaction: Transaction) -> None:
        row = {"course": course, "item": item.id, "points": points, "created": transaction.now}
        upsert(transaction.connection, highest_points, [row], if_greater="points")

    if points > highest:
        await store.write(raise_highest)
    return score_of_points(item, points, max(points, highest))
