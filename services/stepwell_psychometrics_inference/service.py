"""The wiring of psychometrics-inference: its servicer, consumers and background jobs."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from stepwell.client import Client
from stepwell.runtime.db.store import Store
from stepwell.runtime.jobs.cleanup import retention_job
from stepwell.runtime.messaging.topics import COURSES, ERASURES, JOURNAL, RESPONSES
from stepwell.runtime.observability import metrics
from stepwell.runtime.service import EventConsumer, EventListener, Service, ServiceParts
from stepwell.v1.psychometrics_pb2 import DESCRIPTOR
from stepwell_psychometrics_inference import tables
from stepwell_psychometrics_inference.archiving import ARCHIVING
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, model_numbers
from stepwell_psychometrics_inference.courses.fit_queue import FitQueue
from stepwell_psychometrics_inference.courses.image_store import delete_unclaimed
from stepwell_psychometrics_inference.courses.regrading import RegradingJobs
from stepwell_psychometrics_inference.erasure import reapply_erasures
from stepwell_psychometrics_inference.ingestion.held_responses import HeldResponses
from stepwell_psychometrics_inference.ingestion.recording import record_events
from stepwell_psychometrics_inference.learners.estimates import warm_up
from stepwell_psychometrics_inference.response_log.journal_replay import apply_journal
from stepwell_psychometrics_inference.servicer import PsychometricsServicer


async def build(store: Store, _: Client) -> ServiceParts:
    catalog = CourseCatalog()
    await asyncio.to_thread(warm_up)
    consumers: list[EventConsumer[Any]] = [
        EventConsumer(RESPONSES, partial(record_events, catalog)),
        EventConsumer(JOURNAL, partial(apply_journal, catalog), linger=0.25),
        EventConsumer(ERASURES, reapply_erasures),
    ]
    fits = FitQueue(store, catalog.new_responses)
    regrading = RegradingJobs(store, catalog, fits)
    held = HeldResponses(store, catalog)
    return ServiceParts(
        PsychometricsServicer(store, catalog, fits, regrading.leases.added),
        consumers,
        listeners=[
            EventListener(COURSES, catalog.evict_deleted),
            EventListener(COURSES, lambda _: held.changed.fire()),
        ],
        tasks=[
            partial(_report_models, store),
            held.serve,
            partial(fits.leases.serve, fits.run),
            partial(regrading.leases.serve, regrading.run),
        ],
        cleanup_jobs=[fits.refit_grown, delete_unclaimed, retention_job(tables.held)],
    )


async def _report_models(store: Store) -> None:
    while True:
        numbers = await store.read(model_numbers)
        metrics.MODEL_VERSION.clear()
        for course, number in numbers.items():
            metrics.MODEL_VERSION.labels(course).set(number)
        await asyncio.sleep(5)


SERVICE = Service(
    "psychometrics-inference",
    DESCRIPTOR,
    tables.metadata,
    Path(__file__).parent / "migrations",
    build,
    archiving=ARCHIVING,
)
