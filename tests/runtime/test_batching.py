import asyncio

from stepwell.runtime.db.batching import Batcher


async def test_concurrent_requests_share_a_batch_and_get_their_own_results():
    batches = []

    async def double(numbers):
        batches.append(numbers)
        return [2 * number for number in numbers]

    batcher = Batcher(double, most=3)
    assert await asyncio.gather(*map(batcher, range(5))) == [0, 2, 4, 6, 8]
    assert batches == [[0, 1, 2], [3, 4]]


async def test_a_request_that_breaks_its_batch_fails_alone():
    async def invert(numbers):
        return [1 / number for number in numbers]

    outcomes = await asyncio.gather(*map(Batcher(invert), [1, 0, 2]), return_exceptions=True)
    assert (outcomes[0], type(outcomes[1]), outcomes[2]) == (1, ZeroDivisionError, 0.5)


async def test_a_request_given_up_before_its_turn_is_not_run():
    seen, release = [], asyncio.Event()

    async def work(requests):
        await release.wait()
        seen.extend(requests)
        return requests

    batcher = Batcher(work, most=1)
    first, second, third = (asyncio.create_task(batcher(name)) for name in "abc")
    await asyncio.sleep(0)
    second.cancel()
    release.set()
    await asyncio.gather(first, third)
    assert seen == ["a", "c"]


async def test_requests_that_come_while_batches_are_spaced_share_the_next(monkeypatch):
    batches, resting, rested = [], asyncio.Event(), asyncio.Event()

    async def work(requests):
        batches.append(requests)
        return requests

    async def rest(_seconds):
        resting.set()
        await rested.wait()

    monkeypatch.setattr(asyncio, "sleep", rest)
    batcher = Batcher(work, spacing=lambda: 600)
    await batcher("a")
    second = asyncio.create_task(batcher("b"))
    await resting.wait()
    third = asyncio.create_task(batcher("c"))
    rested.set()
    await asyncio.gather(second, third)
    assert batches == [["a"], ["b", "c"]]
