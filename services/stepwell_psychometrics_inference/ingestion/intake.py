"""Taking in the responses of RecordResponses. Small requests share transactions, and large ones give way to them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from typing import TypeAlias

from google.protobuf.message import Message

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.limits import BATCH, check_id, check_range
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.runtime.transport import idempotency
from stepwell.runtime.transport.idempotency import IdempotencyKey, apply_once
from stepwell.v1.psychometrics_pb2 import RecordResponsesRequest as Request
from stepwell.v1.psychometrics_pb2 import RecordResponsesResponse as Reply
from stepwell.v1.psychometrics_pb2 import RefusedResponse
from stepwell.v1.response_pb2 import Response
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, MeasuredCourse
from stepwell_psychometrics_inference.ingestion.duplicates import find_by_ids
from stepwell_psychometrics_inference.ingestion.early_voidings import store_early
from stepwell_psychometrics_inference.ingestion.held_responses import hold_refused
from stepwell_psychometrics_inference.ingestion.origins import ArrivalRoute
from stepwell_psychometrics_inference.ingestion.recording import (
    Acceptance,
    BatchArrival,
    Delivery,
    ResponseRefusal,
    record_batch,
)
from stepwell_psychometrics_inference.response_log import import_overlaps, import_records
from stepwell_psychometrics_inference.response_log.corrections import void_responses

_Outcomes: TypeAlias = list[Acceptance | ResponseRefusal]

_PART = 250
"""A transaction holds up SQLite's other writers, so one of a large request stores only this many responses."""
_QUIET_HISTORY_PART = 1_000
"""While nothing else is written, history goes in larger parts, which cost less a row."""


class _BatchRefused(Exception):
    """Rolls back a request that is all or none."""

    def __init__(self, refused: Iterable[RefusedResponse]) -> None:
        self.refused = refused


class _DryRunRollback(Exception):
    """Rolls back a part of a dry run."""

    def __init__(self, outcomes: _Outcomes) -> None:
        self.outcomes = outcomes


class ResponseIntake:
    def __init__(self, store: Store, catalog: CourseCatalog) -> None:
        self._store = store
        self._catalog = catalog
        self._live: Batcher[tuple[IdempotencyKey, tuple[Request, str]], Message] = Batcher(
            lambda batch: store.write(partial(idempotency.apply_each_once, requests=batch, apply=self._record_live))
        )

    async def accept(self, request: Request) -> Reply:
        """Validate and record a request, and return what became of each response."""
        check_range("number of responses", len(request.responses), 0, BATCH)
        check_range("number of void_ids", len(request.void_ids), 0, BATCH)
        for response_id in request.void_ids:
            check_id("id in void_ids", response_id)
        alone = request.all_or_none or request.void_ids or request.hold_unknown_items
        if request.history and alone:
            raise InputError("history cannot be set with all_or_none, void_ids or hold_unknown_items.")
        if (request.HasField("part_of") or request.dry_run) and not request.history:
            raise InputError("part_of and dry_run apply only to history. Set history, or leave them out.")
        if request.HasField("part_of"):
            import_records.check_label(request.part_of)
        stem = hashlib.sha256(request.request_id.encode()).hexdigest()[:32]
        for place, response in enumerate(request.responses):
            if not response.id:
                response.id = f"{stem}-{place}"
        if request.history:
            return await self._accept_in_parts(request, self._record_history)
        reply = Reply()
        try:
            if alone:
                reply.CopyFrom(await apply_once(self._store, request, Reply, partial(self._record_alone, request)))
            elif len(request.responses) > _PART:
                reply.CopyFrom(await self._accept_in_parts(request, self._record_live_part))
            else:
                key = IdempotencyKey.of(request, Reply)
                reply.CopyFrom(idempotency.reply_or_raise(await self._live((key, (request, key.trace))), Reply))
        except _BatchRefused as rollback:
            return Reply(refused=rollback.refused, response_ids=[""] * len(request.responses))
        # The ids may name learners, so they are not part of the saved reply, which no erasure would find.
        refused = {*reply.held, *(refusal.index for refusal in reply.refused)}
        reply.response_ids.extend("" if n in refused else given.id for n, given in enumerate(request.responses))
        return reply

    async def _accept_in_parts(
        self, request: Request, record: Callable[[Request, Sequence[Response], Transaction], _Outcomes]
    ) -> Reply:
        """Store a request in short transactions. If that is cut short, a retry counts the stored part as duplicates."""
        if (first := await idempotency.saved_reply(self._store, request, Reply)) is not None:
            return first
        responses = list(request.responses)
        order, database = _by_learner(responses), self._store.database

        def record_from(start: int, transaction: Transaction) -> _Outcomes:
            found: _Outcomes = []
            while True:
                is_quiet = request.history and not database.bulk_turns.is_busy
                # A commit writes each page that it touched, and hashed ids touch one each. So on SQLite, where every
                # writer is in sight, it is put off until another comes.
                if found and (database.is_shared or not is_quiet):
                    return found
                end = start + (_QUIET_HISTORY_PART if is_quiet else _PART)
                found += record(request, [responses[place] for place in order[start:end]], transaction)
                if (start := end) >= len(order):
                    return found

        in_order: _Outcomes = []
        while True:
            try:
                in_order += await self._store.write_in_turn(partial(record_from, len(in_order)))
            except _DryRunRollback as dry_run:
                in_order += dry_run.outcomes
            # A request with no responses takes one turn too, which checks its course.
            if len(in_order) == len(order):
                break
        outcomes = dict(zip(order, in_order, strict=True))
        reply = _summarize([outcomes[place] for place in range(len(order))])
        return reply if request.dry_run else await apply_once(self._store, request, Reply, lambda _: reply)

    def _record_history(self, request: Request, some: Sequence[Response], transaction: Transaction) -> _Outcomes:
        lock_courses(transaction, [request.course])
        measured = self._catalog.current(transaction.connection, request.course)
        arrival = BatchArrival(ArrivalRoute.HISTORY, import_id=request.part_of.id, dry_run=request.dry_run)
        outcomes = record_batch(transaction, measured, [(one, "", 0.0) for one in some], arrival)
        if request.dry_run:
            raise _DryRunRollback(outcomes)
        counts = {"stored": outcomes.count(Acceptance.STORED), "corrected": outcomes.count(Acceptance.CORRECTED)}
        if request.part_of.id and any(counts.values()):
            import_records.record_change(transaction, request.course, request.part_of, measured.course.model, **counts)
        if request.part_of.id and counts["stored"] < len(some):
            already_stored = Acceptance.DUPLICATE, Acceptance.CORRECTED
            known = [one.id for one, outcome in zip(some, outcomes, strict=True) if outcome in already_stored]
            stored = find_by_ids(transaction.connection, request.course, known).values()
            import_overlaps.record_overlaps(transaction, request.course, request.part_of.id, stored)
        return outcomes

    def _record_alone(self, request: Request, transaction: Transaction) -> Reply:
        """Record a request that needs its own transaction: one that is all or none, or that voids or holds some."""
        if request.void_ids:
            # A response that is stored at this moment must either be found here, or find its voiding.
            lock_courses(transaction, [request.course], alone=True)
        (outcome,) = self._record_live(transaction, [(request, transaction.trace)])
        reply = idempotency.reply_or_raise(outcome, Reply)
        if request.hold_unknown_items and reply.refused:
            hold_refused(transaction, request, reply)
        if request.all_or_none and reply.refused:
            raise _BatchRefused(reply.refused)
        reply.voided = void_responses(transaction, request.course, request.void_ids, live_only=request.void_live_only)
        store_early(transaction, request.course, request.void_ids, live_only=request.void_live_only)
        return reply

    def _record_live(self, transaction: Transaction, traced: list[tuple[Request, str]]) -> list[Message | Exception]:
        """Record a batch of requests, each given with its trace. Return a reply or an error for each."""
        requests = [request for request, _ in traced]
        lock_courses(transaction, (request.course for request in requests))
        by_course: defaultdict[str, list[int]] = defaultdict(list)
        for place, request in enumerate(requests):
            by_course[request.course].append(place)
        replies: dict[int, Message | Exception] = {}
        for course, places in sorted(by_course.items()):
            try:
                measured = self._catalog.current(transaction.connection, course)
            except CallError as error:
                replies |= dict.fromkeys(places, error)
                continue
            batch = [(response, traced[place][1], 0.0) for place in places for response in requests[place].responses]
            outcomes = iter(self._record_called(transaction, measured, batch))
            for place in places:
                replies[place] = _summarize(list(islice(outcomes, len(requests[place].responses))))
        return [replies[place] for place in range(len(requests))]

    def _record_live_part(self, request: Request, some: Sequence[Response], transaction: Transaction) -> _Outcomes:
        lock_courses(transaction, [request.course])
        measured = self._catalog.current(transaction.connection, request.course)
        return self._record_called(transaction, measured, [(one, "", 0.0) for one in some])

    def _record_called(self, transaction: Transaction, measured: MeasuredCourse, batch: list[Delivery]) -> _Outcomes:
        transaction.after_commit.append(partial(self._catalog.new_responses.update, {measured.course.name: len(batch)}))
        return record_batch(transaction, measured, batch, BatchArrival(ArrivalRoute.CALL))


def _by_learner(responses: Sequence[Response]) -> list[int]:
    """Return the responses' indices with each learner's together, so that a part changes the states of few.

    A learner's keep their order, and so do those with one id, of which the first holds.
    """
    owners: dict[str, str] = {}
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for place, response in enumerate(responses):
        groups[owners.setdefault(response.id, response.learner)].append(place)
    return list(chain.from_iterable(groups.values()))


def _summarize(outcomes: _Outcomes) -> Reply:
    reply = Reply(stored=outcomes.count(Acceptance.STORED), duplicates=outcomes.count(Acceptance.DUPLICATE))
    if reply.stored + reply.duplicates < len(outcomes):
        for index, outcome in enumerate(outcomes):
            if isinstance(outcome, ResponseRefusal):
                reply.refused.add(index=index, reason=outcome.reason, cause=outcome.cause)
            elif outcome is Acceptance.CORRECTED:
                reply.corrected.append(index)
    return reply
