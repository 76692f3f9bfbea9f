"""The calls and tasks of platforms."""

from functools import partial

from stepwell.limits import LOGIN_SECONDS, REGISTRATION_URL_SECONDS, SIGNED_IN_SECONDS
from stepwell.runtime.jobs.cleanup import lifetime_job
from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries.dispatcher import Dispatcher
from stepwell_classroom.platforms.calls import PlatformServices
from stepwell_classroom.platforms.keys import ToolKeyStore
from stepwell_classroom.platforms.launch_servicer import LaunchServicer
from stepwell_classroom.platforms.registry_servicer import RegistryServicer
from stepwell_classroom.platforms.score_sender import send_score
from stepwell_classroom.platforms.syncing import Syncing
from stepwell_classroom.platforms.tables import registration_urls, teacher_launches, used_logins
from stepwell_classroom.platforms.tie_servicer import TieServicer
from stepwell_classroom.platforms.ties import SCORE

_KEPT_SECONDS = {
    # Until well after they have expired, by any replica's clock.
    used_logins: 6 * LOGIN_SECONDS,
    registration_urls: REGISTRATION_URL_SECONDS,
    teacher_launches: SIGNED_IN_SECONDS,
}
_SYNCS_AT_ONCE = 2


async def build(context: Context) -> ServiceParts:
    store, key = context.store, ToolKeyStore(context.store)
    services = PlatformServices(key)
    syncing = Syncing(store, services)
    tasks = [Dispatcher(store, SCORE, partial(send_score, store, services)).run, *[syncing.run] * _SYNCS_AT_ONCE]
    cleanup = [lifetime_job(table, seconds) for table, seconds in _KEPT_SECONDS.items()]
    return ServiceParts.joined(
        [
            ServiceParts(RegistryServicer(store, key), cleanup_jobs=cleanup),
            ServiceParts(LaunchServicer(context, key, syncing.jobs.added)),
            ServiceParts(TieServicer(context, services, syncing.jobs.added), tasks=tasks),
        ]
    )
