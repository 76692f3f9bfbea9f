"""Uploading, fitting and fetching whole courses, each of which takes several calls."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import polars as pl
from grpc import StatusCode
from numpy.typing import NDArray

from stepwell.client.calls import CallError
from stepwell.client.client import Client
from stepwell.client.convert.messages import content_from, content_message, history_requests, log_from, response_frame
from stepwell.client.images import fetch_images, send_images
from stepwell.course.content import Content
from stepwell.course.files import response_ids
from stepwell.course.log import Log
from stepwell.course.wording import column_flag, quote_text
from stepwell.errors import InputError
from stepwell.limits import BATCH, FUTURE_SECONDS, ID_LENGTH, MESSAGE_BYTES, check_id, check_reply
from stepwell.v1 import cat_pb2, course_pb2, paths_pb2
from stepwell.v1 import psychometrics_pb2 as psy

_MOST_BYTES_BESIDE_REPLY = 20 * ID_LENGTH
"""Of one response, whose four ids may take four bytes a character."""
_YEAR_1 = -62_135_596_800
_State = TypeVar("_State", cat_pb2.TrainSelectorResponse, paths_pb2.TrainPolicyResponse)


@dataclass
class SentResponses:
    """What became of the responses that were sent, by their indices in the log. Each refusal has its reason."""

    stored: int = 0
    duplicates: int = 0
    corrected: list[int] = field(default_factory=list)
    refused: list[tuple[int, str]] = field(default_factory=list)


async def upload_course(
    client: Client,
    course: str,
    content: Content,
    log: Log,
    *,
    simulated: bool = False,
    on_progress: Callable[[int], None] = lambda sent: None,
) -> SentResponses:
    """Create a course or add to it, with no matching of rows: a response is stored unless its id is. Safe to repeat."""
    ids = response_ids(log)
    check_log(log, ids)
    check_times(log)
    await send_images(client, course, content)
    edit = psy.EditCourseRequest(course=course, content=content_message(content), simulated=simulated)
    await edit_course(client, edit)
    return await send_history(client, psy.RecordResponsesRequest(course=course), log, ids, on_progress)


async def edit_course(client: Client, request: psy.EditCourseRequest) -> psy.EditCourseResponse:
    """Make an edit, and wait until the replies are graded by its keys."""
    edit = await client.edit_course(request)
    edited = edit.course
    # Until then, a file that was scored with the new keys would disagree with what is stored.
    while edited.regrading:
        await asyncio.sleep(0.1)
        edited = (await client.get_course(psy.GetCourseRequest(course=request.course))).course
    return edit


async def send_history(
    client: Client,
    pattern: psy.RecordResponsesRequest,
    log: Log,
    ids: Sequence[str],
    on_progress: Callable[[int], None] = lambda sent: None,
) -> SentResponses:
    """Send a log in requests like `pattern`. A dry run counts responses to items yet to be added as stored."""
    sent, start, order = SentResponses(), 0, _by_learner(log, ids)
    rows = order.tolist()
    for request in history_requests(log.take(order), [ids[row] for row in rows], _request_size(log)):
        request.MergeFrom(pattern)
        reply = await client.record_responses(request)
        sent.stored += reply.stored
        sent.duplicates += reply.duplicates
        sent.corrected += [rows[start + place] for place in reply.corrected]
        for refusal in reply.refused:
            if pattern.dry_run and refusal.cause == psy.REFUSAL_CAUSE_UNKNOWN_ITEM:
                sent.stored += 1
            else:
                sent.refused.append((rows[start + refusal.index], refusal.reason))
        start += len(request.responses)
        on_progress(start)
    sent.corrected.sort()
    sent.refused.sort()
    return sent


def _request_size(log: Log) -> int:
    """Return the most responses that fit a request. A large one costs the server fewer commits."""
    replies = log.details["reply"] if log.details is not None and "reply" in log.details.columns else pl.Series()
    longest = int(replies.cast(pl.String).str.len_bytes().fill_null(0).to_numpy().max(initial=0))
    return min(BATCH, MESSAGE_BYTES // (_MOST_BYTES_BESIDE_REPLY + longest))


def _by_learner(log: Log, ids: Sequence[str]) -> NDArray[np.intp]:
    """Return the log's indices with each learner's together, so that storing a request changes few pages.

    A learner's keep their order, and so do those with one id, of which the first holds.
    """
    rows = pl.DataFrame({"learner": log.learner}).with_row_index()
    if log.details is not None and "id" in log.details.columns:
        rows = rows.with_columns(pl.col("learner").first().over(pl.lit(pl.Series(ids, dtype=pl.String))))
    return np.argsort(rows.select(pl.col("index").first().over("learner")).to_series().to_numpy(), kind="stable")


def check_log(log: Log, ids: list[str]) -> None:
    """Refuse a log that no course could hold, before any of it is sent."""
    for learner in log.learner_ids:
        check_id(f"learner id that starts {learner[:20]!r}", learner)
    if ids:
        longest = max(ids, key=len)
        check_id(f"response id that starts {longest[:20]!r}", longest)
    if log.details is not None and "reply" in log.details.columns:
        check_reply(max(log.details["reply"].drop_nulls(), key=len, default=""))


def check_times(log: Log) -> None:
    """Refuse responses that are dated in the future, or before the year 1, naming the first."""
    if not (wrong := (log.time > time.time() + FUTURE_SECONDS) | (log.time < _YEAR_1)).any():
        return
    first, count = int(wrong.argmax()), int(wrong.sum())
    seconds = log.time[first]
    when = np.datetime64(int(seconds // 86_400), "D") if abs(seconds) < 1e15 else f"{seconds:g}"
    place = f" in {log.details['place'][first]}" if log.details is not None and "place" in log.details.columns else ""
    learner, item = log.learner_ids[log.learner[first]], log.item_ids[log.item[first]]
    raise InputError(
        f"The response of {quote_text(learner)} to {quote_text(item)}"
        f"{place} is dated {when}, which is {'in the future' if seconds > 0 else 'before the year 1'}"
        f"{f' (one of {count:,} such responses)' * (count > 1)}. "
        f"Correct the time, or give {column_flag('time', '')} to keep the order of the rows."
    )


async def fit_course(client: Client, course: str, settings: psy.FitSettings | None = None) -> psy.Fit:
    """Start a fit, and wait for its end."""
    fit = (await client.start_fit(psy.StartFitRequest(course=course, settings=settings))).fit
    while fit.status == psy.FIT_STATUS_RUNNING:
        with _ignore_deadline():
            fit = (await client.get_fit(psy.GetFitRequest(course=course, number=fit.number, wait=True))).fit
    return fit


async def await_selector(client: Client, course: str, selector: str) -> cat_pb2.TrainSelectorResponse:
    """Have a selector trained, and wait until it is or its training has failed."""
    request = cat_pb2.TrainSelectorRequest(course=course, selector=selector, request_id=uuid.uuid4().hex)
    return await _poll_until_trained(lambda: client.train_selector(request))


async def await_policy(client: Client, course: str, policy: str) -> paths_pb2.TrainPolicyResponse:
    """Have a path policy trained, and wait until it is or its training has failed."""
    request = paths_pb2.TrainPolicyRequest(course=course, policy=policy, request_id=uuid.uuid4().hex)
    return await _poll_until_trained(lambda: client.train_policy(request))


async def _poll_until_trained(ask: Callable[[], Awaitable[_State]]) -> _State:
    while True:
        with _ignore_deadline():
            if (state := await ask()).trained or state.failure:
                return state


@contextmanager
def _ignore_deadline() -> Iterator[None]:
    """Suppress DEADLINE_EXCEEDED, which a waiting call can get while the replica loads a library for the work."""
    try:
        yield
    except CallError as error:
        if error.code is not StatusCode.DEADLINE_EXCEEDED:
            raise


async def fetch_content(client: Client, course: str, revision: int = 0) -> course_pb2.Content:
    """Return a revision of the course's content, by default the current one."""
    content = course_pb2.Content()
    async for reply in client.stream_content(psy.StreamContentRequest(course=course, revision=revision)):
        content.MergeFrom(reply.part)
    return content


async def fetch_revision(client: Client, course: str, number: int) -> course_pb2.Revision:
    """Return a revision as it is stored, which may be only its changes to an earlier one."""
    revision = course_pb2.Revision()
    async for reply in client.stream_content(psy.StreamContentRequest(course=course, revision=number, as_stored=True)):
        revision.MergeFrom(reply.stored)
        revision.items.extend(reply.part.items)
        revision.prerequisites.extend(reply.part.prerequisites)
    return revision


async def fetch_bank(client: Client, course: str) -> Content:
    """Return the course's current content, with its pictures."""
    content = content_from(await fetch_content(client, course))
    return replace(content, images=await fetch_images(client, course, content))


async def fetch_model(client: Client, course: str, number: int = 0, *, as_stored: bool = False) -> course_pb2.Model:
    """Return one of the course's models, by default the current one. `as_stored`, it may be only its changes."""
    model = course_pb2.Model()
    async for reply in client.stream_model(psy.StreamModelRequest(course=course, model=number, as_stored=as_stored)):
        model.MergeFrom(reply.part)
    return model


async def fetch_log(client: Client, course: str, *, reworded: bool = False) -> Log:
    """Return the course's responses, learner by learner, each learner's in order of time.

    As in a fit, those to questions that their items no longer ask are left out, unless `reworded` is set.
    """
    request = psy.StreamLogRequest(course=course, current_questions=not reworded)
    parts = [response_frame(part.responses) async for part in client.stream_log(request)]
    return log_from(pl.concat([response_frame([]), *parts]))
