"""The calls that register platforms, by one URL or by hand."""

import json
import secrets
from collections.abc import Mapping

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.limits import REGISTRATION_URL_SECONDS
from stepwell.lti.addresses import origin_of
from stepwell.lti.registration import read_configuration, read_registration
from stepwell.lti.tool import Tool
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.transport.api_keys import hash_secret
from stepwell.v1 import platforms_pb2 as messages
from stepwell_classroom.deliveries import http
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.deliveries.reach import ANYWHERE
from stepwell_classroom.platforms import registry
from stepwell_classroom.platforms.calls import checked
from stepwell_classroom.platforms.keys import ToolKeyStore
from stepwell_classroom.platforms.tables import platform_courses, platforms, registration_urls
from stepwell_classroom.platforms.ties import PLATFORM_COURSES, untie

_SPENT = "This registration URL has been used, or has expired. Make a new one in Stepwell, under Platforms."
_TAKEN = "A platform with this issuer and client id is registered already."


class RegistryServicer:
    def __init__(self, store: Store, key: ToolKeyStore) -> None:
        self._store = store
        self._key = key

    async def create_registration_url(
        self, request: messages.CreateRegistrationUrlRequest
    ) -> messages.CreateRegistrationUrlResponse:
        token, public_url = secrets.token_urlsafe(24), origin_of(request.public_url, "address of Stepwell")
        adding = registration_urls.insert().values(digest=hash_secret(token), public_url=public_url, created=now())
        await self._store.write(lambda transaction: transaction.connection.execute(adding).rowcount)
        reply = messages.CreateRegistrationUrlResponse(url=Tool(public_url).registration_url(token))
        set_time(reply.expires, now() + REGISTRATION_URL_SECONDS)
        return reply

    async def check_registration_url(
        self, request: messages.CheckRegistrationUrlRequest
    ) -> messages.CheckRegistrationUrlResponse:
        await self._store.read(lambda connection: _invited_tool(connection, request.token))
        return messages.CheckRegistrationUrlResponse()

    async def register_platform(self, request: messages.RegisterPlatformRequest) -> messages.RegisterPlatformResponse:
        tool = await self._store.read(lambda connection: _invited_tool(connection, request.token))
        # The platform may ask for it while it registers Stepwell.
        await self._key.get()
        platform = await _register_with_platform(tool, request)

        def save(transaction: Transaction) -> messages.Platform:
            spending = registration_urls.delete().filter_by(digest=hash_secret(request.token))
            if not transaction.connection.execute(spending).rowcount:
                raise CallError(StatusCode.NOT_FOUND, _SPENT)
            merged = platform
            # Moodle lets an administrator update a tool by registering it again.
            if earlier := _same_client(transaction, platform):
                both = registry.registration_of(platform).including(registry.registration_of(earlier))
                merged = registry.platform_of(both, earlier.name)
            merged.takes_first_deployment = not merged.deployments
            return registry.save_platform(transaction, merged, earlier)

        return messages.RegisterPlatformResponse(platform=await self._store.write(save))

    async def create_platform(self, request: messages.CreatePlatformRequest) -> messages.CreatePlatformResponse:
        platform = registry.platform_of(registry.registration_of(request.platform), request.platform.name)

        def create(transaction: Transaction) -> messages.Platform:
            if (earlier := _same_client(transaction, platform)) is None:
                return registry.save_platform(transaction, platform, None)
            if registry.registration_of(earlier) != registry.registration_of(platform):
                raise CallError(StatusCode.ALREADY_EXISTS, _TAKEN)
            return earlier

        return messages.CreatePlatformResponse(platform=await self._store.write(create))

    async def update_platform(self, request: messages.UpdatePlatformRequest) -> messages.UpdatePlatformResponse:
        platform = registry.platform_of(registry.registration_of(request.platform), request.platform.name)

        def update(transaction: Transaction) -> messages.Platform:
            same = _same_client(transaction, platform)
            earlier = registry.read_platform(transaction.connection, request.platform_id)
            if platform.issuer != earlier.issuer:
                raise InputError("The issuer cannot change, as learners' ids are made from it.")
            if same and same.id != earlier.id:
                raise CallError(StatusCode.ALREADY_EXISTS, _TAKEN)
            platform.takes_first_deployment = earlier.takes_first_deployment and not platform.deployments
            return registry.save_platform(transaction, platform, earlier)

        return messages.UpdatePlatformResponse(platform=await self._store.write(update))

    async def delete_platform(self, request: messages.DeletePlatformRequest) -> messages.DeletePlatformResponse:
        def delete(transaction: Transaction) -> None:
            connection, is_its = transaction.connection, platform_courses.c.platform_id == request.platform_id
            registry.lock_platforms(transaction)
            registry.read_platform(connection, request.platform_id)
            for row in connection.execute(PLATFORM_COURSES.where(is_its)).all():
                if row.course is not None:
                    untie(transaction, row.course, row.id)
            connection.execute(platform_courses.delete().where(is_its))
            connection.execute(platforms.delete().filter_by(id=request.platform_id))

        await self._store.write(delete)
        return messages.DeletePlatformResponse()

    async def list_platforms(self, _: messages.ListPlatformsRequest) -> messages.ListPlatformsResponse:
        found = await self._store.read(registry.find_platforms)
        return messages.ListPlatformsResponse(platforms=found, public_key=(await self._key.get()).public_pem())

    async def rotate_tool_key(self, _: messages.RotateToolKeyRequest) -> messages.RotateToolKeyResponse:
        return messages.RotateToolKeyResponse(public_key=(await self._key.rotate()).public_pem())


def _invited_tool(connection: Connection, token: str) -> Tool:
    """Return the addresses for which a registration URL was made. Raise NOT_FOUND if it cannot be used."""
    c = registration_urls.c
    query = select(c.public_url).where(c.digest == hash_secret(token), c.created > now() - REGISTRATION_URL_SECONDS)
    if (public_url := connection.scalar(query)) is None:
        raise CallError(StatusCode.NOT_FOUND, _SPENT)
    return Tool(public_url)


def _same_client(transaction: Transaction, platform: messages.Platform) -> messages.Platform | None:
    registry.lock_platforms(transaction)
    found = registry.find_platforms(transaction.connection, issuer=platform.issuer, client_id=platform.client_id)
    return found[0] if found else None


async def _register_with_platform(tool: Tool, request: messages.RegisterPlatformRequest) -> messages.Platform:
    """Fetch the platform's configuration, and post Stepwell's. Return the platform as it is then known."""
    address, token, sites = request.openid_configuration, request.registration_token, tuple(request.sites)
    origin_of(address, "address of the platform's configuration")
    if not (token.isascii() and token.isprintable()):
        raise InputError("The platform's registration token is malformed.")
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    text = await _exchange("Stepwell could not fetch the platform's configuration.", address, headers, None)
    configuration = read_configuration(address, text, sites)
    body = json.dumps(tool.registration_request(configuration.scopes_supported)).encode()
    headers["Content-Type"] = "application/json"
    address = configuration.registration_endpoint
    text = await _exchange("The platform did not register Stepwell.", address, headers, body)
    return registry.platform_of(read_registration(configuration, text, sites), configuration.name)


async def _exchange(problem: str, url: str, headers: Mapping[str, str], body: bytes | None) -> bytes:
    try:
        reply = await http.request("POST" if body else "GET", url, ANYWHERE, headers=headers, content=body)
        return checked(reply).content
    except DeliveryFailed as failure:
        raise CallError(StatusCode.FAILED_PRECONDITION, f"{problem} {failure}") from None
