"""The calls of a launch: from the login to the assignment that a teacher links."""

import json

from sqlalchemy import Connection

from stepwell.errors import InputError
from stepwell.lti import deep_linking
from stepwell.lti.launches import ALL_ASSIGNMENTS, read_launch
from stepwell.lti.logins import COME_AGAIN, Login
from stepwell.lti.tool import Tool
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.jobs.signals import Signal
from stepwell.v1 import platforms_pb2 as messages
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell_classroom.context import Context
from stepwell_classroom.platforms import arrivals, links, logins, ties
from stepwell_classroom.platforms.keys import PlatformKeys, ToolKeyStore
from stepwell_classroom.platforms.registry import read_platform, refusal_of, registration_of


class LaunchServicer:
    def __init__(self, context: Context, key: ToolKeyStore, sync_wanted: Signal) -> None:
        self._store, self._client = context.store, context.client
        self._key = key
        self._sync_wanted = sync_wanted
        self._platform_keys = PlatformKeys()

    async def get_tool_keys(self, _: messages.GetToolKeysRequest) -> messages.GetToolKeysResponse:
        return messages.GetToolKeysResponse(key_set=json.dumps((await self._key.get()).public_key_set()))

    async def start_login(self, request: messages.StartLoginRequest) -> messages.StartLoginResponse:
        return await self._store.read(lambda connection: logins.start_login(connection, request))

    async def accept_launch(self, request: messages.AcceptLaunchRequest) -> messages.AcceptLaunchResponse:
        login = Login.parse(request.state, now())

        def read(connection: Connection) -> messages.Platform:
            logins.require_unused(connection, login)
            return read_platform(connection, login.platform_id)

        platform = await self._store.read(read)
        payload = await self._platform_keys.verified_payload(platform.keys_url, request.id_token)
        launch = read_launch(payload, registration_of(platform), login.nonce, now())
        is_same_browser = login.began_with(request.browser)
        if not is_same_browser and (request.browser or request.keeps_cookies):
            raise InputError(f"This launch began in another browser. {COME_AGAIN}")

        def accept(transaction: Transaction) -> messages.Arrival | Exception | None:
            if refusal := refusal_of(transaction, platform, launch):
                return refusal
            if not is_same_browser and not request.HasField("keeps_cookies"):
                return None
            logins.use_login(transaction, login)
            return arrivals.arrive(transaction, platform, launch)

        if isinstance(outcome := await self._store.write(accept), Exception):
            raise outcome
        return messages.AcceptLaunchResponse(arrival=outcome)

    async def get_launch(self, request: messages.GetLaunchRequest) -> messages.GetLaunchResponse:
        launch, _ = await self._store.read(lambda db: arrivals.read_teacher_launch(db, request.launch_token))
        return messages.GetLaunchResponse(launch=launch)

    async def tie_launch(self, request: messages.TieLaunchRequest) -> messages.TieLaunchResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))

        def tie(transaction: Transaction) -> messages.Arrival:
            launch, found = arrivals.read_teacher_launch(transaction.connection, request.launch_token)
            ties.lock_tie(transaction, found.id)
            # The form may be sent twice.
            if (found := ties.read_platform_course(transaction.connection, found.id)).course != request.course:
                found = ties.tie(transaction, found.id, request.course, request.term)
            return arrivals.arrive_as_teacher(transaction, found, request.launch_token, launch)

        arrival = await self._store.write(tie)
        self._sync_wanted.fire()
        return messages.TieLaunchResponse(arrival=arrival)

    async def get_link(self, request: messages.GetLinkRequest) -> messages.GetLinkResponse:
        named = request.launch_token, request.course
        launch, _ = await self._store.read(lambda connection: arrivals.read_teacher_launch(connection, *named))
        return messages.GetLinkResponse(launch=launch)

    async def link_assignment(self, request: messages.LinkAssignmentRequest) -> messages.LinkAssignmentResponse:
        key, launch_url = await self._key.get(), Tool(request.public_url).launch_url

        def link(transaction: Transaction) -> messages.LinkAssignmentResponse:
            launch, tied = arrivals.read_teacher_launch(transaction.connection, request.launch_token, request.course)
            item = deep_linking.list_link(launch_url)
            if request.assignment_id:
                assignment = links.read_tied_assignment(transaction.connection, tied, request.assignment_id)
                item = deep_linking.resource_link(launch_url, assignment.id, assignment.name)
            if launch.link:
                chosen = request.assignment_id or ALL_ASSIGNMENTS
                links.choose(transaction, tied, launch.link, launch.named_assignment, chosen, launch.line_item_url)
                return messages.LinkAssignmentResponse()
            platform = registration_of(ties.platform_in(tied))
            platform.require_own(launch.return_url)
            data = launch.return_data if launch.HasField("return_data") else None
            claims = deep_linking.response_claims(platform, tied.deployment, data, item)
            return messages.LinkAssignmentResponse(return_url=launch.return_url, token=key.sign(claims, now()))

        return await self._store.write(link)
