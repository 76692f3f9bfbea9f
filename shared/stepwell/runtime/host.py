"""Running services in this process, from migrating their tables to a clean stop."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Protocol

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from pydantic import SecretStr

from stepwell.client import Client
from stepwell.errors import InputError
from stepwell.runtime.archive.servicer import ARCHIVE_API, ArchiveServicer
from stepwell.runtime.db.database import Database
from stepwell.runtime.db.startup import DATABASE_WAIT_SECONDS, lock_data_folder, open_database
from stepwell.runtime.db.store import Store
from stepwell.runtime.erasure import apply_erasures
from stepwell.runtime.jobs.cleanup import run_cleanup_jobs
from stepwell.runtime.jobs.deletions import CourseDeletions
from stepwell.runtime.jobs.tasks import cancel_and_wait, run_with_restarts
from stepwell.runtime.messaging.inbox import Inbox
from stepwell.runtime.messaging.local_bus import LocalBus
from stepwell.runtime.messaging.topics import COURSES, ERASURES
from stepwell.runtime.observability import metrics
from stepwell.runtime.observability.database_monitor import DatabaseMonitor
from stepwell.runtime.recovery.missed_erasures import ErasureRepair
from stepwell.runtime.recovery.resending import AnswerResender
from stepwell.runtime.recovery.servicer import RECORD_KEEPER, RECOVERY_API, RecoveryServicer
from stepwell.runtime.service import EventConsumer, EventListener, Service
from stepwell.runtime.sessions.step_log import steps_table
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport import grpc_server, rpc
from stepwell.runtime.transport.access_control import AccessControl
from stepwell.runtime.transport.admission_control import AdmissionControl
from stepwell.runtime.transport.api_keys import KeyRole
from stepwell.runtime.transport.client_factory import client_from_settings
from stepwell.runtime.transport.http_server import GRACE_SECONDS, GatewayFactory, serve_http
from stepwell.runtime.transport.in_process import InProcessClient, InProcessServer

# Long enough for one more attempt, which goes to another replica.
_ONE_RETRY_SECONDS = 0.025


@dataclass(frozen=True)
class ServerAddresses:
    grpc: str
    http: str


class Bus(Protocol):
    """What delivers events: `LocalBus` in one process, and `KafkaBus` in a cluster."""

    def checks(self) -> dict[str, bool]: ...
    async def run(self) -> None: ...
    async def flush(self) -> None: ...

    async def catch_up(self, store: Store, course: str) -> None:
        """Wait until the service has applied the events about the course so far, and has published its own."""


@dataclass
class _HostedServices:
    """The parts of all the services of this process."""

    settings: Settings
    database: Database
    access: AccessControl
    server: grpc.aio.Server
    in_process: InProcessServer = field(default_factory=InProcessServer)
    stores: list[Store] = field(default_factory=list)
    inboxes: list[Inbox[Any]] = field(default_factory=list)
    listeners: list[EventListener[Any]] = field(default_factory=list)
    monitors: list[DatabaseMonitor] = field(default_factory=list)
    tasks: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    archives: dict[str, tuple[object, AdmissionControl]] = field(default_factory=dict)
    recoveries: dict[str, tuple[object, AdmissionControl]] = field(default_factory=dict)

    def route(self, api: ServiceDescriptor, handlers: rpc.Handlers) -> None:
        self.server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(api.full_name, handlers)])
        self.in_process.add(api.full_name, handlers)

    async def add(self, service: Service, client: Client) -> None:
        store = Store(self.database, service.name, self.settings, service.linger)
        parts = await service.build(store, client)
        deletions = CourseDeletions(store, service.tables, client)
        owns_courses = "DeleteCourse" in service.api.methods_by_name
        await deletions.refresh()
        admission = AdmissionControl(store, self.access, self.settings.max_calls, None if owns_courses else deletions)
        self.route(service.api, rpc.service_handlers(service, parts.servicer, admission))
        consumers = {ERASURES.name: EventConsumer(ERASURES, partial(apply_erasures, service.tables))}
        consumers |= {consumer.topic.name: consumer for consumer in parts.consumers}
        if not owns_courses:
            consumers = {topic: deletions.holding_events(consumer) for topic, consumer in consumers.items()}
        inboxes = [Inbox(store, consumer) for consumer in consumers.values()]
        monitor = DatabaseMonitor(store, inboxes, self.settings.outbox_limit)
        self.stores.append(store)
        self.inboxes += inboxes
        self.listeners += parts.listeners
        self.monitors.append(monitor)
        self.tasks += [
            *parts.tasks,
            deletions.serve,
            monitor.watch,
            monitor.process_dead_letters,
            partial(run_cleanup_jobs, store, self.settings, parts.cleanup_jobs),
        ]
        archive = ArchiveServicer(
            service, store, consumers[ERASURES.name], parts.listeners, lambda course: self.bus.catch_up(store, course)
        )
        self.archives[service.name] = archive, admission
        self.tasks.append(archive.watch_loads)
        self.recoveries[service.name] = RecoveryServicer(store), admission
        if self.settings.kafka and service.name != RECORD_KEEPER:
            (erasures,) = (inbox for inbox in inboxes if inbox.consumer.topic is ERASURES)
            self.tasks.append(
                ErasureRepair(erasures, client, service.tables, lambda: self.bus.catch_up(store, "")).serve
            )
            for table in service.tables.sorted_tables:
                if (steps := steps_table(table)) is not None:
                    self.tasks.append(AnswerResender(store, client, table, steps).serve)

    @cached_property
    def bus(self) -> Bus:
        forget = EventListener(COURSES, lambda one: metrics.remove_course_series(one.course) if one.deleted else None)
        listeners = EventListener.merge_by_topic([*self.listeners, forget])
        if not self.settings.kafka:
            return LocalBus(self.database, self.inboxes, listeners)
        # A laptop has no use for the Kafka clients, which take a while to load.
        from stepwell.runtime.messaging.kafka.bus import KafkaBus

        return KafkaBus(self.settings, self.stores, self.inboxes, listeners)


@asynccontextmanager
async def host_services(
    services: Sequence[Service], settings: Settings, *, alone: bool = False, site: GatewayFactory | None = None
) -> AsyncIterator[ServerAddresses]:
    """Serve until the block ends. Then calls in progress finish, and everything stops in the reverse of its start.

    A service that runs `alone` finds the others through the settings. Otherwise they are all here.
    """
    access = _load_access_control(settings)
    if bool(settings.kafka) != bool(settings.database_url) or (alone and not settings.kafka):
        raise InputError("A cluster needs both STEPWELL_DATABASE_URL and STEPWELL_KAFKA. `stepwell up` needs neither.")
    async with AsyncExitStack() as stack:
        if not settings.kafka:
            stack.enter_context(lock_data_folder(settings.data))
        database = await stack.enter_async_context(open_database(settings, services, wait=DATABASE_WAIT_SECONDS))
        server, port = grpc_server.create_server(settings)
        # The services of one process stream to each other on a loopback port of their own, whatever the host and TLS.
        inner = "" if alone else f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        hosted = _HostedServices(settings, database, access, server)
        make_client = partial(InProcessClient, hosted.in_process)
        for service in services:
            client = (
                client_from_settings(settings, max(service.retries_for, _ONE_RETRY_SECONDS), batches=True)
                if alone
                else make_client(inner, key=access.issue_internal_key(), retry_for=service.retries_for)
            )
            await hosted.add(service, await stack.enter_async_context(client))
        hosted.route(ARCHIVE_API, rpc.shared_handlers(ARCHIVE_API, hosted.archives))
        hosted.route(RECOVERY_API, rpc.shared_handlers(RECOVERY_API, hosted.recoveries))
        bus = hosted.bus
        serving = False

        def required_checks() -> dict[str, bool]:
            is_up = all(monitor.database_is_up for monitor in hosted.monitors)
            return {"serving": serving, "database": is_up, "keys": access.is_readable}

        # Answers wait in the outbox while Kafka is down, so readiness does not require it.
        health, url = grpc_server.HealthChecks(required_checks, bus.checks), ""
        apis = [*(service.api.full_name for service in services), ARCHIVE_API.full_name]
        update_health = grpc_server.add_health_and_reflection(server, apis, health)

        async def follow_health() -> None:
            while True:
                await update_health()
                await asyncio.sleep(0.5)

        # A service's probes and metrics stop last. The gateway stops first, as its requests need the services.
        if not site:
            url = await stack.enter_async_context(serve_http(settings, health, access))
        _run_until_exit(stack, [bus.run, access.watch_key_file, follow_health])
        stack.push_async_callback(bus.flush)
        stack.push_async_callback(hosted.in_process.stop)
        await server.start()
        stack.push_async_callback(server.stop, GRACE_SECONDS)
        _run_until_exit(stack, hosted.tasks)
        if site:
            own_key = {"key": SecretStr(access.issue_internal_key(KeyRole.GATEWAY)), "key_file": None}
            within = settings.model_copy(update={"server": inner, "tls": False, "tls_ca": None, **own_key})
            routes = await stack.enter_async_context(site(within, access, make_client))
            url = await stack.enter_async_context(serve_http(settings, health, access, routes))
        serving = True
        await update_health()
        try:
            yield ServerAddresses(grpc_server.host_and_port(settings.host, port), url)
        finally:
            serving = False
            await update_health()
            await asyncio.sleep(settings.drain_seconds)


@asynccontextmanager
async def host_gateway(site: GatewayFactory, settings: Settings) -> AsyncIterator[ServerAddresses]:
    """Serve the gateway alone. It stays ready while a service is down, as it can still reach the others."""
    access, serving = _load_access_control(settings), True

    def required_checks() -> dict[str, bool]:
        return {"serving": serving, "keys": access.is_readable}

    async with AsyncExitStack() as stack:
        _run_until_exit(stack, [access.watch_key_file])
        routes = await stack.enter_async_context(site(settings, access, Client))
        health = grpc_server.HealthChecks(required_checks)
        url = await stack.enter_async_context(serve_http(settings, health, access, routes))
        try:
            yield ServerAddresses("", url)
        finally:
            serving = False
            await asyncio.sleep(settings.drain_seconds)


def _run_until_exit(stack: AsyncExitStack, tasks: Sequence[Callable[[], Awaitable[None]]]) -> None:
    stack.push_async_callback(cancel_and_wait, [asyncio.create_task(run_with_restarts(task)) for task in tasks])


def _load_access_control(settings: Settings) -> AccessControl:
    """Load the API keys. Raise InputError if there are none and the host is not a loopback address."""
    if settings.keys_file and not settings.keys_file.exists():
        raise InputError(f"STEPWELL_KEYS_FILE: there is no {settings.keys_file}. Make it with: stepwell keys create")
    access = AccessControl(settings.keys_path)
    if not (access.has_keys or grpc_server.is_loopback(settings.host)):
        raise InputError(
            f"Stepwell does not listen on {settings.host} without keys, and {settings.keys_path} has none. "
            "Make one with: stepwell keys create"
        )
    return access
