"""Every call to a platform. Each goes to one of its registered origins, and raises DeliveryFailed if it fails."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel

from stepwell.errors import InputError
from stepwell.lti import advantage
from stepwell.lti.advantage import AccessToken, Scope
from stepwell.lti.documents import read_document
from stepwell.lti.registration import Registration
from stepwell.runtime.db.store import now
from stepwell_classroom.deliveries import http
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.reach import ANYWHERE
from stepwell_classroom.platforms.keys import ToolKeyStore

_D = TypeVar("_D", bound=BaseModel)

_PAGES = 2_000
_EXPLANATION_LENGTH = 200


@dataclass
class _HeldToken:
    value: str = ""
    renew_at: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class PlatformServices:
    """Calls the services of platforms, with access tokens that this replica keeps while they last."""

    def __init__(self, key: ToolKeyStore) -> None:
        self._key = key
        self._tokens: defaultdict[tuple[str, str, Scope], _HeldToken] = defaultdict(_HeldToken)

    async def post(self, platform: Registration, scope: Scope, url: str, kind: str, body: Mapping[str, Any]) -> bytes:
        """Post JSON of this media type, and return the reply's body."""
        headers = {"Content-Type": kind, "Accept": f"{kind}, application/json"}
        return (await self._call(platform, scope, url, headers, json.dumps(body).encode())).content

    async def add_line_item(self, platform: Registration, url: str, line_item: Mapping[str, Any]) -> str:
        """Have the platform add a column to a gradebook, and return its address."""
        reply = await self.post(platform, Scope.LINE_ITEMS, url, advantage.LINE_ITEM_TYPE, line_item)
        with as_delivery_failure():
            platform.require_own(added := read_document(advantage.LineItem, reply, "The platform's reply").url)
        return added

    async def pages(self, platform: Registration, scope: Scope, url: str, kind: str, page: type[_D]) -> list[_D]:
        """Return all the pages of a list, by following its `next` links."""
        found: dict[str, _D] = {}
        while url not in found and len(found) < _PAGES:
            reply = await self._call(platform, scope, url, {"Accept": kind}, None)
            with as_delivery_failure():
                found[url] = await asyncio.to_thread(read_document, page, reply.content, "The platform's list")
                if "next" not in reply.links:
                    return list(found.values())
                url = str(reply.url.join(reply.links["next"]["url"]))
        raise DeliveryFailed("The platform's list has no last page.", retry=True)

    async def _call(
        self, platform: Registration, scope: Scope, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> httpx2.Response:
        with as_delivery_failure():
            platform.require_own(url)
        held = self._tokens[platform.token_url, platform.client_id, scope]
        async with held.lock:
            if held.renew_at <= now():
                token = await self._fetch_token(platform, scope)
                held.value, held.renew_at = token.access_token, now() + 0.8 * token.expires_in
        authorized = {**headers, "Authorization": f"Bearer {held.value}"}
        reply = await http.request("GET" if body is None else "POST", url, ANYWHERE, headers=authorized, content=body)
        if reply.status_code in (401, 403):
            # The platform may have forgotten the token early, as when it was restored from a backup.
            held.renew_at = 0
        return checked(reply)

    async def _fetch_token(self, platform: Registration, scope: Scope) -> AccessToken:
        claims = advantage.assertion_claims(platform.client_id, platform.token_url, platform.audience)
        form = advantage.token_request((await self._key.get()).sign(claims, now()), scope)
        try:
            reply = await http.request("POST", platform.token_url, ANYWHERE, data=form)
            with as_delivery_failure():
                return read_document(AccessToken, checked(reply).content, "Its reply")
        except DeliveryFailed as failure:
            raise DeliveryFailed(f"The platform gave no access token. {failure}", True, failure.retry_after) from None


def checked(reply: httpx2.Response) -> httpx2.Response:
    """Return a reply that succeeded. Otherwise raise DeliveryFailed, with the platform's explanation if it is JSON."""
    try:
        http.check_status(reply)
    except DeliveryFailed as failure:
        said = " ".join(reply.content[:_EXPLANATION_LENGTH].decode(errors="replace").replace("\0", "").split())
        explanation = f" It said: {said}" if said.startswith("{") else ""
        raise failure.reworded(failure.reason + explanation) from None
    return reply


@contextmanager
def as_delivery_failure() -> Iterator[None]:
    """Turn a complaint about what a platform sent into a failure that is tried again, as it can be mended."""
    try:
        yield
    except (InputError, httpx2.InvalidURL) as error:
        raise DeliveryFailed(str(error), retry=True) from None
