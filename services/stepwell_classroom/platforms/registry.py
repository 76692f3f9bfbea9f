"""Stores the platforms that are registered."""

import secrets
from dataclasses import asdict

from google.protobuf.internal.containers import RepeatedScalarFieldContainer
from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.lti.launches import Launch
from stepwell.lti.registration import Registration
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import acquire_locks, lock_number, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.platforms_pb2 import Platform
from stepwell_classroom.platforms.tables import platforms

_REFUSALS_KEPT = 10
_ADVICE = "Whoever runs Stepwell can allow it, under Platforms."


def registration_of(platform: Platform) -> Registration:
    addresses = platform.authorization_url, platform.token_url, platform.keys_url
    lists = tuple(platform.deployments), tuple(platform.sites)
    return Registration(platform.issuer, platform.client_id, *addresses, *lists, platform.audience)


def platform_of(registration: Registration, name: str) -> Platform:
    """Return a registration as a platform with no id yet. Raise InputError unless it can be used."""
    registration.check()
    check_id("name", name := " ".join(name.split()) or registration.issuer)
    if registration.audience:
        check_id("audience", registration.audience)
    return Platform(name=name, **asdict(registration.tidied()))


def find_platforms(connection: Connection, **filters: str) -> list[Platform]:
    """Return the platforms with this `id`, `issuer` or `client_id`, or all, by name."""
    rows = connection.execute(select(platforms).filter_by(**filters))
    return sorted((decode_message(Platform, row.format, row.platform) for row in rows), key=lambda one: one.name)


def read_platform(connection: Connection, platform_id: str) -> Platform:
    """Return a platform. Raise NOT_FOUND."""
    if not (found := find_platforms(connection, id=platform_id)):
        raise CallError(StatusCode.NOT_FOUND, "That platform is not registered with Stepwell any more.")
    return found[0]


def lock_platforms(transaction: Transaction) -> None:
    """Keep other changes of registrations waiting until the commit."""
    acquire_locks(transaction.connection, [lock_number("platforms")])


def save_platform(transaction: Transaction, platform: Platform, earlier: Platform | None) -> Platform:
    """Store a new platform, or new values for the `earlier` one. Return it as stored."""
    saved = Platform()
    saved.CopyFrom(platform)
    if earlier is None:
        saved.id = f"platform-{secrets.token_hex(6)}"
        set_time(saved.created, transaction.now)
    else:
        saved.id = earlier.id
        saved.created.CopyFrom(earlier.created)
        origins = registration_of(saved).origins()
        saved.refused_deployments[:] = [one for one in earlier.refused_deployments if one not in saved.deployments]
        saved.refused_sites[:] = [one for one in earlier.refused_sites if one not in origins]
    keys = {"id": saved.id, "issuer": saved.issuer, "client_id": saved.client_id}
    upsert(transaction.connection, platforms, [keys | {"format": FORMAT, "platform": saved.SerializeToString()}])
    return saved


def refusal_of(transaction: Transaction, platform: Platform, launch: Launch) -> InputError | None:
    """Return the error for a verified launch from an unknown deployment, or with services at unknown origins.

    What is unknown is noted, for the administrator to allow.
    """
    sites = [origin for origin in launch.origins() if origin not in registration_of(platform).origins()]
    if launch.deployment in platform.deployments and not sites:
        return None
    check_id("deployment id", launch.deployment)
    lock_platforms(transaction)
    platform = read_platform(transaction.connection, platform.id)
    if platform.takes_first_deployment:
        platform.deployments.append(launch.deployment)
        platform.takes_first_deployment = False
    problem = ""
    if launch.deployment not in platform.deployments:
        _note(platform.refused_deployments, [launch.deployment])
        problem = f"The launch is from the deployment {launch.deployment!r}, which is not registered."
    elif sites:
        _note(platform.refused_sites, sites)
        problem = f"The launch names {' and '.join(sites)}, which is not among the platform's registered addresses."
    save_platform(transaction, platform, platform)
    return InputError(f"{problem} {_ADVICE}") if problem else None


def _note(refused: RepeatedScalarFieldContainer[str], latest: list[str]) -> None:
    refused[:] = list(dict.fromkeys([*latest, *refused]))[:_REFUSALS_KEPT]
