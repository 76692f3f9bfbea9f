from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.statistics_pb2 import GetLogStatisticsRequest
from tests.support.calls import edit, eventually, record, refused, response, stored_ids


async def test_held_responses_are_recorded_in_order_once_their_item_exists(client, course):
    waiting = [response("new", number % 2, id=f"id-{300 - number}") for number in range(300)]
    reply = await record(client, course, response(id="known"), *waiting, response(score=2), hold_unknown_items=True)
    assert (reply.stored, list(reply.held), len(reply.refused)) == (1, list(range(1, 301)), 1)
    assert reply.refused[0].cause == psy.REFUSAL_CAUSE_INVALID
    statistics = await client.get_log_statistics(GetLogStatisticsRequest(course=course))
    assert (statistics.responses, [(one.id, one.responses) for one in statistics.held]) == (1, [("new", 300)])
    await edit(client, Content((Item("new"),)), course)

    async def are_released():
        return not (await client.get_log_statistics(GetLogStatisticsRequest(course=course))).held

    await eventually(are_released)
    assert [one for one in await stored_ids(client, course) if one != "known"] == [one.id for one in waiting]
    with refused("INVALID_ARGUMENT", "history cannot"):
        await record(client, course, response("other"), history=True, hold_unknown_items=True)
