"""The gRPC calls of PsychometricsService."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from stepwell.client.convert.messages import content_from
from stepwell.course.content import Content
from stepwell.course.images import media_type
from stepwell.course.rich_text import with_clean_html
from stepwell.errors import InputError
from stepwell.limits import BATCH, PAGE_SIZE, RECENT, check_id, check_range
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.deletion import wait_for_deletion
from stepwell.runtime.erasure import lock_courses
from stepwell.runtime.jobs.signals import Signal, poll
from stepwell.runtime.messaging.topics import MASTERY
from stepwell.runtime.observability import metrics
from stepwell.runtime.transport.access_control import restrict_request
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.runtime.transport.rpc import caller_key, wait_timeout
from stepwell.v1 import course_pb2
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.statistics_pb2 import GetLogStatisticsRequest, GetLogStatisticsResponse
from stepwell_psychometrics_inference import erasure, listing
from stepwell_psychometrics_inference.courses import catalog, image_store, model_store
from stepwell_psychometrics_inference.courses.fit_queue import FitQueue, get_fit
from stepwell_psychometrics_inference.courses.revision_store import stored_content, stored_revision
from stepwell_psychometrics_inference.ingestion.held_responses import held_items
from stepwell_psychometrics_inference.ingestion.intake import ResponseIntake
from stepwell_psychometrics_inference.ingestion.validation import check_content
from stepwell_psychometrics_inference.learners import estimates
from stepwell_psychometrics_inference.learners.arrivals import Estimate, ResponseArrivals
from stepwell_psychometrics_inference.learners.dry_runs import trace_answers
from stepwell_psychometrics_inference.learners.learner_list import LearnerList
from stepwell_psychometrics_inference.learners.mastery_rows import mastery_rows
from stepwell_psychometrics_inference.response_log import corrections, import_records, marks, queries
from stepwell_psychometrics_inference.response_log.import_undo import undo_import
from stepwell_psychometrics_inference.response_log.statistics import LogStatisticsCache

_ITEMS_PER_PART = 200
_ARRIVAL_SECONDS = 2
_SORTING_SHARE = 0.6
"""Of a list's time, how much may go on the figures that it is sorted by."""


def _cleaned_content(message: course_pb2.Content) -> Content:
    check_content(message)
    content = content_from(message)
    return replace(content, items=tuple(map(with_clean_html, content.items)))


class PsychometricsServicer:
    def __init__(self, store: Store, courses: catalog.CourseCatalog, fits: FitQueue, regrade: Signal) -> None:
        self._store = store
        self._catalog = courses
        self._fits = fits
        self._regrade = regrade
        self._intake = ResponseIntake(store, courses)
        self._course: Batcher[str, course_pb2.Course] = Batcher(
            lambda names: store.read(partial(catalog.get_courses, names))
        )
        self._arrivals = ResponseArrivals(store)
        self._statistics = LogStatisticsCache(store)
        self._learner_list = LearnerList(store, courses)
        self._learners: Batcher[psy.GetLearnerRequest, psy.GetLearnerResponse] = Batcher(
            lambda requests: store.read(partial(estimates.learner_replies, courses, store.service, requests))
        )

    async def edit_course(self, request: psy.EditCourseRequest) -> psy.EditCourseResponse:
        changes = await asyncio.to_thread(_cleaned_content, request.content)

        def edit(transaction: Transaction) -> psy.EditCourseResponse:
            transaction.after_commit.append(self._regrade.fire)
            before = catalog.lock_course_row(transaction, request.course)
            reply = catalog.edit_course(transaction, request, changes)
            if request.HasField("part_of"):
                import_records.check_label(request.part_of)
                if (revision := reply.course.revision) != before.revision:
                    import_records.record_change(
                        transaction, request.course, request.part_of, before.model, revision=revision
                    )
            return reply

        await wait_for_deletion(self._store, request.course, wait_timeout())
        return await apply_once(self._store, request, psy.EditCourseResponse, edit)

    async def add_images(self, request: psy.AddImagesRequest) -> psy.AddImagesResponse:
        check_range("number of pictures", len(request.images), 0, BATCH)

        def add(transaction: Transaction) -> psy.AddImagesResponse:
            return psy.AddImagesResponse(names=image_store.add_images(transaction, request.course, request.images))

        await wait_for_deletion(self._store, request.course, wait_timeout())
        return await apply_once(self._store, request, psy.AddImagesResponse, add)

    async def get_image(self, request: psy.GetImageRequest) -> psy.GetImageResponse:
        await self._course(request.course)
        data = await self._store.read(lambda c: image_store.get_image(c, request.course, request.name))
        return psy.GetImageResponse(data=data, media_type=media_type(request.name))

    async def fork_course(self, request: psy.ForkCourseRequest) -> psy.ForkCourseResponse:
        def fork(transaction: Transaction) -> psy.ForkCourseResponse:
            return psy.ForkCourseResponse(course=catalog.fork_course(transaction, request.course, request.source))

        await wait_for_deletion(self._store, request.course, wait_timeout())
        return await apply_once(self._store, request, psy.ForkCourseResponse, fork)

    async def delete_course(self, request: psy.DeleteCourseRequest) -> psy.DeleteCourseResponse:
        def delete(transaction: Transaction) -> psy.DeleteCourseResponse:
            erasure.delete_course(transaction, request.course)
            return psy.DeleteCourseResponse()

        return await apply_once(self._store, request, psy.DeleteCourseResponse, delete)

    async def erase_learner(self, request: psy.EraseLearnerRequest) -> psy.EraseLearnerResponse:
        def erase(transaction: Transaction) -> psy.EraseLearnerResponse:
            responses = erasure.erase_learner(transaction, request.course, request.learner)
            return psy.EraseLearnerResponse(responses=responses)

        return await apply_once(self._store, request, psy.EraseLearnerResponse, erase)

    async def get_course(self, request: psy.GetCourseRequest) -> psy.GetCourseResponse:
        return psy.GetCourseResponse(course=await self._course(request.course))

    async def list_courses(self, request: psy.ListCoursesRequest) -> psy.ListCoursesResponse:
        return await self._store.read(partial(listing.course_page, request, caller_key()))

    async def list_learners(self, request: psy.ListLearnersRequest) -> psy.ListLearnersResponse:
        return await self._learner_list.page(request, wait_timeout() * _SORTING_SHARE)

    async def list_responses(self, request: psy.ListResponsesRequest) -> psy.ListResponsesResponse:
        return await self._store.read(partial(listing.response_page, request))

    async def get_marks(self, request: psy.GetMarksRequest) -> psy.GetMarksResponse:
        check_range("number of responses", len(request.response_ids), 0, BATCH)
        for response_id in request.response_ids:
            check_id("response_id", response_id)
        return await self._store.read(partial(marks.get_marks, request))

    async def list_rekeyed_responses(
        self, request: psy.ListRekeyedResponsesRequest
    ) -> psy.ListRekeyedResponsesResponse:
        return await self._store.database.read(partial(marks.rekeyed_page, request), apart=True)

    async def list_imports(self, request: psy.ListImportsRequest) -> psy.ListImportsResponse:
        return await self._store.read(partial(import_records.import_page, request))

    async def undo_import(self, request: psy.UndoImportRequest) -> psy.UndoImportResponse:
        reply = await undo_import(self._store, self._fits, request)
        self._regrade.fire()
        return reply

    async def get_log_statistics(self, request: GetLogStatisticsRequest) -> GetLogStatisticsResponse:
        statistics = await self._statistics.get(request.course)
        statistics.held.extend(await self._store.read(partial(held_items, request.course)))
        return statistics

    async def start_fit(self, request: psy.StartFitRequest) -> psy.StartFitResponse:
        def start(transaction: Transaction) -> psy.StartFitResponse:
            return psy.StartFitResponse(fit=self._fits.start(transaction, request.course, request.settings))

        return await apply_once(self._store, request, psy.StartFitResponse, start)

    async def get_fit(self, request: psy.GetFitRequest) -> psy.GetFitResponse:
        fit = await poll(
            lambda: self._store.read(lambda connection: get_fit(connection, request.course, request.number)),
            lambda fit: fit.status != psy.FIT_STATUS_RUNNING,
            wait_timeout() * request.wait,
            self._fits.ended,
        )
        return psy.GetFitResponse(fit=fit)

    async def restore_model(self, request: psy.RestoreModelRequest) -> psy.RestoreModelResponse:
        def restore(transaction: Transaction) -> psy.RestoreModelResponse:
            wanted = request.model if request.HasField("model") else None
            number = catalog.restore_model(transaction, request.course, wanted)
            course = catalog.get_course(transaction.connection, request.course)
            return psy.RestoreModelResponse(course=course, restored_from=number)

        return await apply_once(self._store, request, psy.RestoreModelResponse, restore)

    async def record_responses(self, request: psy.RecordResponsesRequest) -> psy.RecordResponsesResponse:
        restrict_request(caller_key(), request)
        return await self._intake.accept(request)

    async def correct_response(self, request: psy.CorrectResponseRequest) -> psy.CorrectResponseResponse:
        if request.WhichOneof("correction") is None:
            raise InputError("The request has no correction. Set either voided or score.")
        check_range("score", request.score, 0, 1)
        correction = {"regraded": request.score} if request.HasField("score") else {"voided": request.voided}

        def correct(transaction: Transaction) -> psy.CorrectResponseResponse:
            lock_courses(transaction, [request.course])
            catalog.get_course(transaction.connection, request.course)
            corrections.correct_response(transaction, request.course, request.response_id, **correction)
            return psy.CorrectResponseResponse()

        # An answer that a test has just accepted may still be on its way here.
        await poll(
            lambda: self._store.read(lambda c: estimates.stored_ids(c, request.course, [request.response_id])),
            bool,
            min(wait_timeout() / 2, _ARRIVAL_SECONDS),
            self._store.database.published[MASTERY.name],
        )
        return await apply_once(self._store, request, psy.CorrectResponseResponse, correct)

    async def get_learner(self, request: psy.GetLearnerRequest) -> psy.GetLearnerResponse:
        check_range("number of recent responses", request.recent, 0, RECENT)
        return await self._wait_until_fresh(request, partial(self._learners, request))

    async def get_mastery(self, request: psy.GetMasteryRequest) -> psy.GetMasteryResponse:
        check_range("number of learners", len(request.learners), 0, PAGE_SIZE)
        for learner in request.learners:
            check_id("learner", learner)
        return await self._store.read(partial(mastery_rows, self._catalog, request))

    async def predict(self, request: psy.PredictRequest) -> psy.PredictResponse:
        check_range("number of pairs", len(request.pairs), 0, BATCH)
        for pair in request.pairs:
            check_id("learner", pair.learner)
        return await self._wait_until_fresh(
            request,
            lambda: self._store.read(lambda connection: estimates.predict_reply(self._catalog, connection, request)),
        )

    async def trace_answers(self, request: psy.TraceAnswersRequest) -> psy.TraceAnswersResponse:
        return await self._store.read(partial(trace_answers, self._catalog, request))

    async def _wait_until_fresh(
        self, request: psy.GetLearnerRequest | psy.PredictRequest, estimate: Callable[[], Awaitable[Estimate]]
    ) -> Estimate:
        """Make an estimate once the responses named in `after` are stored, or the call's time is up."""
        reply = await self._arrivals.until_fresh(request, estimate, wait_timeout())
        metrics.STALE_REPLIES.labels(self._store.service).inc(reply.stale)
        return reply

    async def stream_content(self, request: psy.StreamContentRequest) -> AsyncIterator[psy.StreamContentResponse]:
        course = await self._course(request.course)
        number = request.revision or course.revision
        read = stored_revision if request.as_stored else stored_content
        content = await self._store.read(lambda connection: read(connection, course.name, number))
        for start in range(0, len(content.items), _ITEMS_PER_PART):
            items = content.items[start : start + _ITEMS_PER_PART]
            yield psy.StreamContentResponse(part=course_pb2.Content(items=items))
        last = psy.StreamContentResponse(part=course_pb2.Content(prerequisites=content.prerequisites))
        if isinstance(content, course_pb2.Revision):
            del content.items[:], content.prerequisites[:]
            last.stored.CopyFrom(content)
        yield last

    async def stream_model(self, request: psy.StreamModelRequest) -> AsyncIterator[psy.StreamModelResponse]:
        course = await self._course(request.course)
        number = request.model or course.model
        read = model_store.stored_message if request.as_stored else model_store.load_message
        model = await self._store.read(lambda connection: read(connection, course.name, number))
        for start in range(0, len(model.items), 10 * _ITEMS_PER_PART):
            items = model.items[start : start + 10 * _ITEMS_PER_PART]
            yield psy.StreamModelResponse(part=course_pb2.Model(items=items))
        model.ClearField("items")
        yield psy.StreamModelResponse(part=model)

    async def stream_log(self, request: psy.StreamLogRequest) -> AsyncIterator[psy.StreamLogResponse]:
        check_range("number of learners", len(request.learners), 0, BATCH)
        for learner in request.learners:
            check_id("learner", learner)
        await self._course(request.course)
        place: tuple[Any, ...] = ()
        while True:
            page, place = await self._store.read(partial(queries.page_after, request=request, place=place))
            if not page:
                return
            yield psy.StreamLogResponse(responses=page)
