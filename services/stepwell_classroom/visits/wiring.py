"""The calls and the cleanup of this package."""

from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.runtime.jobs.cleanup import lifetime_job
from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context
from stepwell_classroom.visits.servicer import VisitServicer
from stepwell_classroom.visits.tables import ended_sign_ins, visits


async def build(context: Context) -> ServiceParts:
    cleanup = [lifetime_job(table, SIGNED_IN_SECONDS) for table in (visits, ended_sign_ins)]
    return ServiceParts(VisitServicer(context.store), cleanup_jobs=cleanup)
