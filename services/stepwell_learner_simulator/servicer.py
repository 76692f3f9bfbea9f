"""The gRPC calls of SimulatorService."""

import asyncio
import hashlib
from functools import partial

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.learners import LEARNER_MODELS, uses_llm
from stepwell.llm import Llm
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.sql import insert_all
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.methods import list_methods
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.v1 import simulator_pb2 as sim
from stepwell.v1.psychometrics_pb2 import ForkCourseRequest
from stepwell_learner_simulator.cohort_settings import expected_tokens, with_defaults
from stepwell_learner_simulator.cohort_state import WORKING_TABLES, cohort_message, end_cohort
from stepwell_learner_simulator.load_worker import LoadWorker
from stepwell_learner_simulator.preparation import CohortPreparer
from stepwell_learner_simulator.tables import cohorts


class SimulatorServicer:
    def __init__(self, store: Store, client: Client, courses: CourseCache, preparer: CohortPreparer, llm: Llm) -> None:
        self._store = store
        self._client = client
        self._courses = courses
        self._preparer = preparer
        self._llm = llm
        self.run_load = LoadWorker(client).run

    async def start_cohort(self, request: sim.StartCohortRequest) -> sim.StartCohortResponse:
        """Fork the source course, and store a cohort that is waiting to be prepared."""
        if (first := await saved_reply(self._store, request, sim.StartCohortResponse)) is not None:
            return first
        source = (await self._courses.current(request.source)).model
        settings = await asyncio.to_thread(with_defaults, request.settings, source)
        tokens = await asyncio.to_thread(expected_tokens, settings, source)
        if request.dry_run:
            planned = sim.Cohort(course=request.course, settings=settings, expected_tokens=tokens)
            return sim.StartCohortResponse(cohort=planned)
        if settings.use_llm and uses_llm(settings.learner_model) and not self._llm.enabled:
            problem = "learner-simulator has no language model. Set its STEPWELL_LLM_URL, or do not ask for one."
            raise CallError(StatusCode.FAILED_PRECONDITION, problem)
        # A retry finds the fork that its first attempt made.
        request_id = "cohort-" + hashlib.sha256(request.request_id.encode()).hexdigest()
        fork = ForkCourseRequest(course=request.course, request_id=request_id, source=request.source)
        course = (await self._client.fork_course(fork)).course

        def start(transaction: Transaction) -> sim.StartCohortResponse:
            # The name was free, so any rows left are those of a deleted cohort whose erasure is on its way.
            for table in (cohorts, *WORKING_TABLES):
                transaction.connection.execute(table.delete().filter_by(course=course.name))
            row = {
                "course": course.name,
                "revision": course.revision,
                "model": course.model,
                "status": sim.COHORT_STATUS_RUNNING,
                "preparing": True,
                "finished": 0,
                "expected_tokens": tokens,
                "error": "",
                "created": transaction.now,
                "format": FORMAT,
                "settings": settings.SerializeToString(),
            }
            insert_all(transaction.connection, cohorts, [row])
            transaction.after_commit.append(self._preparer.leases.added.fire)
            return sim.StartCohortResponse(cohort=cohort_message(transaction.connection, course.name))

        return await apply_once(self._store, request, sim.StartCohortResponse, start)

    async def list_learner_models(self, _: sim.ListLearnerModelsRequest) -> sim.ListLearnerModelsResponse:
        return sim.ListLearnerModelsResponse(learner_models=await list_methods(LEARNER_MODELS))

    async def get_cohort(self, request: sim.GetCohortRequest) -> sim.GetCohortResponse:
        return sim.GetCohortResponse(cohort=await self._store.read(partial(cohort_message, course=request.course)))

    async def cancel_cohort(self, request: sim.CancelCohortRequest) -> sim.CancelCohortResponse:
        def cancel(transaction: Transaction) -> sim.CancelCohortResponse:
            end_cohort(transaction, request.course, None, sim.COHORT_STATUS_CANCELLED)
            return sim.CancelCohortResponse(cohort=cohort_message(transaction.connection, request.course))

        return await apply_once(self._store, request, sim.CancelCohortResponse, cancel)
