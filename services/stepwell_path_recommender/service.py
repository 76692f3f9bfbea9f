"""The wiring of path-recommender."""

import asyncio
from pathlib import Path

from stepwell.client import Client
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store
from stepwell.runtime.jobs.training import TrainingJobs
from stepwell.runtime.llm import ServiceLlm
from stepwell.runtime.service import Service, ServiceParts
from stepwell.runtime.sessions.open_test_notices import OpenTestNotices
from stepwell.runtime.sessions.secrecy import ItemSecrecy
from stepwell.runtime.sessions.session_store import SessionStore
from stepwell.runtime.sessions.step_log import StepLog
from stepwell.v1 import paths_pb2
from stepwell_path_recommender import policies, tables
from stepwell_path_recommender.archiving import ARCHIVING
from stepwell_path_recommender.mastery import MasteryReader
from stepwell_path_recommender.servicer import PathServicer, count_end
from stepwell_path_recommender.sessions import PathSessionLoader
from stepwell_path_recommender.updates import RecommendationUpdater, delete_old_updates


async def build(store: Store, client: Client) -> ServiceParts:
    courses, mastery_reader, serving = CourseCache(store, client), MasteryReader(store, client), ServiceLlm(store)
    await asyncio.to_thread(policies.warm_up)
    training = TrainingJobs(store, client, courses, tables.policies, policies.train)
    sessions = PathSessionLoader(courses, mastery_reader, policies.PolicyCache(training))
    notices = OpenTestNotices(store, tables.notices, StepLog(tables.paths, paths_pb2.Path))
    secrecy = ItemSecrecy(client, notices)
    stored = SessionStore(store, tables.paths, paths_pb2.Path, count_end)
    servicer = PathServicer(store, stored, courses, mastery_reader, sessions, secrecy, training, serving.llm)
    updates = RecommendationUpdater(store, stored, courses, sessions, secrecy)
    cleanup_jobs = stored.delete_old, *serving.cleanup_jobs, *notices.cleanup_jobs
    return ServiceParts(
        servicer,
        consumers=[updates.consumer, notices.consumer, policies.ERASURE_CONSUMER],
        listeners=[courses.listener],
        tasks=[*serving.tasks, training.serve, updates.serve],
        cleanup_jobs=[*cleanup_jobs, training.delete_replaced, delete_old_updates],
    )


SERVICE = Service(
    "path-recommender",
    paths_pb2.DESCRIPTOR,
    tables.metadata,
    Path(__file__).parent / "migrations",
    build,
    # The next exercise waits for the last answer to reach the record.
    linger=0.06,
    archiving=ARCHIVING,
)
