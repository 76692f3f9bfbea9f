"""Sending one kind of delivery from the outbox: many at once, and with a fair share for each target."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from stepwell.client import CallError
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.jobs.signals import Signal, wait_at_most
from stepwell.runtime.jobs.tasks import cancel_and_wait
from stepwell.runtime.observability import metrics
from stepwell_classroom.deliveries import claims
from stepwell_classroom.deliveries.claims import Claim, Outcome
from stepwell_classroom.deliveries.outbox import Delivery, DeliveryFailed

logger = logging.getLogger(__name__)

Sender: TypeAlias = Callable[[Delivery], Awaitable[None]]
"""Sends a delivery, or raises DeliveryFailed. It is cancelled after 25 seconds."""

MOST_AT_ONCE = 64
MOST_FOR_A_TARGET = 8
_MOST_FOR_FAILING_TARGETS = MOST_AT_ONCE // 2
_FAILURES_OF_AN_OUTAGE = 3
_LONGEST_REST_SECONDS = 10
_SECONDS_TO_SETTLE = 5
_POLL_SECONDS = 0.5


@dataclass
class _Lane:
    """What this replica knows of a target. It starts with one try at a time, and earns more by succeeding."""

    sending: int = 0
    width: int = 1
    failures: int = 0
    rests_until: float = 0

    def record(self, failure: DeliveryFailed | None) -> bool:
        """Take note of how a try ended. Return whether that ends an outage."""
        self.sending -= 1
        if failure is None:
            was_down = self.failures >= _FAILURES_OF_AN_OUTAGE
            self.width, self.failures = min(2 * self.width, MOST_FOR_A_TARGET), 0
            return was_down
        if failure.retry and not failure.only_this:
            self.width, self.failures = 1, self.failures + 1
            rest = min(0.25 * max(0, self.failures - _FAILURES_OF_AN_OUTAGE), _LONGEST_REST_SECONDS)
            asked = min(failure.retry_after, claims.LONGEST_PAUSE_SECONDS)
            self.rests_until = max(self.rests_until, now() + max(rest, asked))
        return False


class Dispatcher:
    """Sends the deliveries of one kind. Every replica has `run` among its tasks."""

    def __init__(self, store: Store, kind: str, send: Sender) -> None:
        self._ended = Signal()
        self._store = store
        self._kind = kind
        self._send = send
        self._lanes: defaultdict[str, _Lane] = defaultdict(_Lane)
        self._tries: set[asyncio.Task[None]] = set()
        self._outcomes: list[Outcome] = []
        self._counts = {name: metrics.DELIVERY_TRIES.labels(kind, name) for name in ("delivered", "error", "refused")}

    async def run(self) -> None:
        try:
            while True:
                ended = self._ended.next()
                with suppress(DatabaseDown):
                    await self._settle_and_claim()
                await wait_at_most(ended, _POLL_SECONDS)
        finally:
            # Whether these arrived is unknown, so they are sent again when their leases run out.
            await cancel_and_wait(self._tries)
            self._lanes.clear()
            with suppress(DatabaseDown):
                await self._settle_and_take({})

    async def _settle_and_claim(self) -> None:
        pending = await self._store.read(partial(claims.pending_targets, self._kind))
        for target in [target for target, lane in self._lanes.items() if target not in pending and not lane.sending]:
            del self._lanes[target]
        for held in await self._settle_and_take(self._shares(pending)):
            self._lanes[held.delivery.target].sending += 1
            self._tries.add(task := asyncio.create_task(self._try(held)))
            task.add_done_callback(self._tries.discard)

    async def _settle_and_take(self, wanted: Mapping[str, int]) -> list[Claim]:
        outcomes = list(self._outcomes)

        def work(transaction: Transaction) -> list[Claim]:
            claims.settle(transaction, outcomes)
            return claims.claim(transaction, self._kind, wanted)

        taken = await self._store.write(work) if outcomes or wanted else []
        del self._outcomes[: len(outcomes)]
        return taken

    def _shares(self, pending: Mapping[str, float]) -> dict[str, int]:
        """Return how many deliveries to claim for each target. Those that fail get at most half of all the room."""
        time, lanes, shares = now(), self._lanes, {}
        room = MOST_AT_ONCE - sum(lane.sending for lane in lanes.values())
        room_to_fail = _MOST_FOR_FAILING_TARGETS - sum(lane.sending for lane in lanes.values() if lane.failures)
        ready = [target for target, due in pending.items() if max(due, lanes[target].rests_until) <= time]
        for target in sorted(ready, key=lambda one: (lanes[one].sending, lanes[one].rests_until, pending[one])):
            lane = lanes[target]
            # Each leaves room for those after it.
            share = min(lane.width - lane.sending, max(1, MOST_AT_ONCE // len(ready)), room)
            if share > 0 and (not lane.failures or room_to_fail > 0):
                shares[target], room = share, room - share
                room_to_fail -= bool(lane.failures)
        return shares

    async def _try(self, held: Claim) -> None:
        failure = await self._failure_of(held)
        self._counts["delivered" if failure is None else "error" if failure.retry else "refused"].inc()
        self._outcomes.append(Outcome(held, failure, self._lanes[held.delivery.target].record(failure)))
        self._ended.fire()

    async def _failure_of(self, held: Claim) -> DeliveryFailed | None:
        """Send a delivery while its lease holds. Return how that failed, if it did."""
        try:
            async with asyncio.timeout(held.expires - _SECONDS_TO_SETTLE - now()):
                await self._send(held.delivery)
        except DeliveryFailed as failure:
            return failure.reworded(failure.reason.replace("\0", "")[:500])
        except TimeoutError:
            return DeliveryFailed("The server did not answer in time.", retry=True)
        except (DatabaseDown, CallError):
            return DeliveryFailed("A part of Stepwell was not available.", retry=True)
        except Exception:
            logger.exception("Sending a %s failed", self._kind)
            return DeliveryFailed("Stepwell had an internal error. Its log has the details.", retry=True)
        return None
