"""The wiring of cat-selector."""

import asyncio
from functools import partial
from pathlib import Path

from stepwell.cat import warm_up
from stepwell.cat.selectors import registry
from stepwell.client import Client
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store
from stepwell.runtime.jobs.cleanup import retention_job
from stepwell.runtime.jobs.training import TrainingJobs
from stepwell.runtime.llm import ServiceLlm
from stepwell.runtime.messaging.gaps import repair_job
from stepwell.runtime.messaging.topics import CORRECTIONS
from stepwell.runtime.service import Service, ServiceParts
from stepwell.v1.cat_pb2 import DESCRIPTOR
from stepwell_cat_selector import tables
from stepwell_cat_selector.archiving import ARCHIVING
from stepwell_cat_selector.exposure_counts import ExposureCounts, delete_old_counts
from stepwell_cat_selector.full_marks import regrade_guesses
from stepwell_cat_selector.idle_tests import IdleTests
from stepwell_cat_selector.lacat_deliberations import LacatDeliberations, delete_old_deliberations
from stepwell_cat_selector.lifecycle import CatLifecycle
from stepwell_cat_selector.rescoring.jobs import RescoringJobs
from stepwell_cat_selector.rescoring.queue import note_all_tests
from stepwell_cat_selector.seen_items import delete_old_shown
from stepwell_cat_selector.servicer import CatServicer
from stepwell_cat_selector.session_loader import CatSessionLoader


async def build(store: Store, client: Client) -> ServiceParts:
    courses = CourseCache(store, client)
    await asyncio.to_thread(warm_up)
    serving, counts = ServiceLlm(store), ExposureCounts(store)
    training = TrainingJobs(store, client, courses, tables.selectors, registry.train_selector)
    loader, deliberations = CatSessionLoader(courses, training, counts), LacatDeliberations(store, serving.llm)
    lifecycle = CatLifecycle(store, client, loader, counts, deliberations)
    idle, rescoring = IdleTests(store, lifecycle.expire), RescoringJobs(store, client, loader)
    regrading = partial(regrade_guesses, store, client)
    test_tasks = counts.serve, lifecycle.end_overdue_tests, idle.serve, rescoring.serve, regrading
    old_tests = lifecycle.tests.delete_old, retention_job(tables.rescorings), retention_job(tables.moved_limits)
    test_cleanup = (
        idle.schedule,
        *old_tests,
        retention_job(tables.guessed_scores),
        delete_old_counts,
        delete_old_shown,
        repair_job(CORRECTIONS, note_all_tests),
    )
    return ServiceParts(
        CatServicer(store, courses, training, loader, lifecycle),
        consumers=[rescoring.consumer],
        listeners=[courses.listener],
        tasks=[*test_tasks, *serving.tasks, deliberations.cancel_on_shutdown, training.serve],
        cleanup_jobs=[*test_cleanup, *serving.cleanup_jobs, delete_old_deliberations, training.delete_replaced],
    )


SERVICE = Service(
    "cat-selector", DESCRIPTOR, tables.metadata, Path(__file__).parent / "migrations", build, archiving=ARCHIVING
)
