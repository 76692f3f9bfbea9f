import asyncio

from stepwell.runtime.db.turns import BulkTurns


async def test_bulk_work_goes_one_turn_at_a_time_and_gives_way_only_after_other_writes(monkeypatch):
    monkeypatch.setattr("stepwell.runtime.db.turns._BUSY_SECONDS", 600)
    happened, busy = [], []

    async def tidy():
        happened.append("rest")

    async def write(name, others):
        async with turns.take():
            happened.append(name)
            for _ in range(1 + others):
                turns.count_write()
                await asyncio.sleep(0)
            happened.append(name)
            busy.append(turns.is_busy)

    turns = BulkTurns(tidy)
    await asyncio.gather(write("a", 0), write("b", 1), write("c", 0))
    assert happened == ["a", "a", "b", "b", "rest", "c", "c"]
    assert busy == [False, True, True]
