"""Stepwell's own key, and the public keys of platforms."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from grpc import StatusCode
from joserfc.jwk import RSAKey
from sqlalchemy import select

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.lti.tokens import BadSignature, ToolKey, read_keys, verified_payload
from stepwell.runtime.db.sql import insert_missing, upsert
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell_classroom.deliveries import http
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.reach import ANYWHERE
from stepwell_classroom.platforms.tables import tool_keys

_PEM = select(tool_keys.c.pem).filter_by(number=1)
_FRESH_SECONDS = 3600
# Anybody can send a launch with a wrong signature, so these bound how often a platform is asked for its keys.
_AFTER_SURPRISE_SECONDS, _AFTER_FAILURE_SECONDS = 10, 2


class ToolKeyStore:
    """Stepwell's key. The first replica to need it makes it, and all share it through the database."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed = lru_cache(1)(ToolKey)

    async def get(self) -> ToolKey:
        # It is read each time, as another replica may have replaced it.
        pem = await self._store.read(lambda connection: connection.scalar(_PEM)) or await self._make()
        return await asyncio.to_thread(self._parsed, pem)

    async def rotate(self) -> ToolKey:
        """Replace the key, and return the new one."""
        row = {"number": 1, "pem": await asyncio.to_thread(ToolKey.generate_pem)}
        await self._store.write(lambda transaction: upsert(transaction.connection, tool_keys, [row]))
        return await self.get()

    async def _make(self) -> str:
        ours = await asyncio.to_thread(ToolKey.generate_pem)

        def keep_first(transaction: Transaction) -> str:
            insert_missing(transaction.connection, tool_keys, [{"number": 1, "pem": ours}])
            return str(transaction.connection.scalar(_PEM))

        return await self._store.write(keep_first)


@dataclass
class _HeldKeys:
    keys: Sequence[RSAKey] = ()
    problem: str = ""
    stale_at: float = 0
    quiet_until: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class PlatformKeys:
    """Verifies tokens with the keys that platforms publish, which this replica keeps for an hour."""

    def __init__(self) -> None:
        self._held: defaultdict[str, _HeldKeys] = defaultdict(_HeldKeys)

    async def verified_payload(self, keys_url: str, token: str) -> bytes:
        """Return the token's payload. Raise InputError if the platform did not sign it."""
        held = self._held[keys_url]
        if held.stale_at <= now():
            async with held.lock:
                if held.stale_at <= now():
                    await _fetch(held, keys_url)
        try:
            return verified_payload(token, held.keys)
        except BadSignature:
            # The platform may have a new key.
            async with held.lock:
                if held.keys and held.quiet_until <= now():
                    await _fetch(held, keys_url)
                    held.quiet_until = now() + _AFTER_SURPRISE_SECONDS
        if not held.keys:
            problem = f"Stepwell cannot fetch the platform's keys, to check the launch. {held.problem}"
            raise CallError(StatusCode.FAILED_PRECONDITION, problem)
        return verified_payload(token, held.keys)


async def _fetch(held: _HeldKeys, keys_url: str) -> None:
    """Fetch the keys. If that fails, the earlier ones stay, so that an exam does not hang on one request."""
    try:
        reply = await http.request("GET", keys_url, ANYWHERE, headers={"Accept": "application/json"})
        http.check_status(reply)
        held.keys, held.stale_at = read_keys(reply.content), now() + _FRESH_SECONDS
    except (DeliveryFailed, InputError) as error:
        held.problem, held.stale_at = str(error), now() + (60 if held.keys else _AFTER_FAILURE_SECONDS)
