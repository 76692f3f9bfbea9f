"""The calls, consumers and tasks of this package."""

from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries import tables  # noqa: F401


async def build(context: Context) -> ServiceParts:
    return ServiceParts(None)
