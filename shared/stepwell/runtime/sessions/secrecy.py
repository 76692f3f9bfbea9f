"""Item secrecy: which items practice and the tutor must withhold from a learner now.

They give answers away, so they withhold exam-only items from everyone, and a question that is open in a test from that
test's learner. An item that repeats one of those is withheld too.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Generic

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.course.content import Content
from stepwell.course.overlaps import Overlaps
from stepwell.limits import BATCH
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.runtime.db.formats import M
from stepwell.runtime.sessions.open_test_notices import OpenTestNotices
from stepwell.runtime.sessions.session_store import SessionChange, SessionStore
from stepwell.runtime.sessions.step_log import SessionMessage
from stepwell.runtime.transport.api_keys import KeyRole
from stepwell.runtime.transport.idempotency import ChangeRequest
from stepwell.runtime.transport.rpc import caller_key
from stepwell.v1.cat_pb2 import ListOpenItemsRequest
from stepwell.v1.paths_pb2 import ListPathsRequest
from stepwell.v1.tutor_pb2 import ListDialoguesRequest

_FIRST_TRY_SECONDS = 0.5
_SECOND_TRY_SECONDS = 2.0
_UNSURE = (
    "This learner may have a test open, and cat-selector cannot be reached to say which question it is on. "
    "What the test may ask is withheld until it can."
)


@dataclass(frozen=True)
class WithheldItems:
    """The ids of the items to withhold from a learner: `for_exams` always, and `for_now` while they are open in a test.

    `unsure` means that cat-selector could not be asked, so `for_now` has every item that the test may ask.
    """

    for_exams: frozenset[str]
    for_now: frozenset[str] = frozenset()
    unsure: bool = False

    def __contains__(self, item: str) -> bool:
        return item in self.for_now or item in self.for_exams

    def refusal(self, items: Collection[str]) -> CallError | None:
        """Return the error that says why these items cannot all be shown, or None if they can."""
        if item := min(self.for_exams.intersection(items), default=""):
            return CallError(StatusCode.FAILED_PRECONDITION, f"The item {item!r} is kept for exams. Choose another.")
        if item := min(self.for_now.intersection(items), default=""):
            why = f"The item {item!r} is open in a test of this learner's, or repeats one that is."
            return self.blocked_by_test(why)
        return None

    def check(self, items: Collection[str]) -> None:
        if refusal := self.refusal(items):
            raise refusal

    def blocked_by_test(self, why: str) -> CallError:
        """Return the error for a request that an open test blocks."""
        if self.unsure:
            return CallError(StatusCode.UNAVAILABLE, _UNSURE)
        return CallError(StatusCode.FAILED_PRECONDITION, f"{why} Answer it there, or end the test, first.")


class ItemSecrecy(Generic[SessionMessage]):
    """Asks cat-selector for a learner's open questions, and falls back on the `notices` while it is down."""

    def __init__(self, client: Client, notices: OpenTestNotices[SessionMessage]) -> None:
        self._client = client
        self.notices: OpenTestNotices[SessionMessage] = notices

    async def withheld(
        self, name: str, course: CourseSnapshot, learner: str, within: float, showing: Collection[str] = ()
    ) -> WithheldItems:
        """Return what to withhold from a learner, asking for at most `within` seconds.

        `course` is the latest revision. The learner's open tests count the items of `showing` as seen.
        """
        content: Content = course.model.content
        for_exams = course.model.exam_items
        if not learner:
            return WithheldItems(for_exams)
        overlaps = await course.cached_async("overlaps", lambda: asyncio.to_thread(Overlaps, content.items))
        # An exam's item will be refused. If it counted as seen, asking for items would let a learner steer their test.
        shown = overlaps.given_away_by(set(showing) - for_exams)
        request = ListOpenItemsRequest(course=name, learner=learner, showing=sorted(shown)[:BATCH])
        # Most learners have no test open, and must not wait long for a service that they do not need.
        items = await self._open_items(request, min(within / 2, _FIRST_TRY_SECONDS))
        if items is None and (notices := await self.notices.of_learner(name, learner)):
            items = await self._open_items(request, min(within / 2, _SECOND_TRY_SECONDS))
            if items is None:
                everything = [*content.item_index, *showing]
                possible = {item for notice in notices for item in notice.items or everything}
                return WithheldItems(for_exams, overlaps.giving_away(possible), unsure=True)
        return WithheldItems(for_exams, overlaps.giving_away(items or ()))

    async def _open_items(self, request: ListOpenItemsRequest, within: float) -> Collection[str] | None:
        """Return the items that are open in the learner's tests, or None if cat-selector does not answer."""
        try:
            return (await self._client.list_open_items(request, within=within)).items
        except CallError as error:
            if not (error.is_passing or error.code is StatusCode.UNIMPLEMENTED):
                raise
        return None


def is_teacher() -> bool:
    """Return whether the current call's key may read all of a session. With no keys, a call is the learner's."""
    key = caller_key()
    return key is not None and key.role is KeyRole.MANAGE


def may_list_unredacted(request: ListPathsRequest | ListDialoguesRequest) -> bool:
    """Return whether a list may show withheld items. With no keys, that takes a request that only a teacher makes."""
    only_for_teachers = request.whole or not request.HasField("learner")
    return is_teacher() or (caller_key() is None and only_for_teachers)


async def change_and_check_replay(
    sessions: SessionStore[SessionMessage],
    request: ChangeRequest,
    kind: type[M],
    step: Callable[[], Awaitable[SessionChange[M]]],
    check: Callable[[M], Awaitable[object]],
) -> M:
    """Call `SessionStore.change`. Pass a retry's saved reply to `check`, which may now have to refuse or redact it."""
    fresh: list[M] = []

    async def recorded_step() -> SessionChange[M]:
        change = await step()
        fresh.append(change.reply)
        return change

    reply = await sessions.change(request, kind, recorded_step)
    if not (fresh and reply is fresh[-1]):
        await check(reply)
    return reply
