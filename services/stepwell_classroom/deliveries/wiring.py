"""The calls, consumers and tasks of this package."""

from functools import partial

from stepwell.errors import InputError
from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context
from stepwell_classroom.deliveries import events, upkeep
from stepwell_classroom.deliveries.dispatcher import Dispatcher
from stepwell_classroom.deliveries.reach import Reach
from stepwell_classroom.deliveries.servicer import DeliveryCalls
from stepwell_classroom.deliveries.webhooks import WebhookCalls, post_event


async def build(context: Context) -> ServiceParts:
    try:
        reach = Reach.parse(context.store.settings.webhook_hosts)
    except InputError as error:
        raise InputError(f"STEPWELL_WEBHOOK_HOSTS is wrong: {error}") from None
    dispatcher = Dispatcher(context.store, events.KIND, partial(post_event, context, reach))
    webhooks = ServiceParts(WebhookCalls(context, reach), events.CONSUMERS, tasks=[dispatcher.run])
    gauges = partial(upkeep.report_gauges, context.store)
    outbox = ServiceParts(DeliveryCalls(context), tasks=[gauges], cleanup_jobs=[upkeep.delete_old_events])
    return ServiceParts.joined([webhooks, outbox])
