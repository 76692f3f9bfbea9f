"""A cache of the steps that an LLM splits a problem into. One replica has them written, once, and all read them."""

import asyncio
import logging
from dataclasses import astuple
from functools import partial

from sqlalchemy import Connection, select

from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.llm import Llm
from stepwell.runtime.db.formats import FORMAT, check_format
from stepwell.runtime.db.sql import AnyRow, insert_new
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.jobs.tasks import cancel_and_wait
from stepwell.tutoring.pelican.roles.splitter import Split, can_be_split, find_false_step, try_to_split
from stepwell_tutor.serialization import STEPS, digest, is_course_deleted
from stepwell_tutor.tables import splits

logger = logging.getLogger(__name__)

RETRY_SECONDS = 3600
_TO_SAVE_SECONDS = 10
_POLL_SECONDS = 0.1
_UNTRUE = b""
"""Stored in place of steps that failed the fact check."""


class StepCache:
    def __init__(self, store: Store, llm: Llm) -> None:
        self._store = store
        self._llm = llm
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self) -> None:
        try:
            await asyncio.Future()
        finally:
            await cancel_and_wait(self._tasks)

    async def get(self, course: str, content: Content, item: Item, within: float, *, no_llm: bool) -> Split:
        """Return the item's steps, or none if not ready `within` seconds. The work goes on for the next dialogue."""
        if item.steps or not can_be_split(item):
            return Split()
        source = item.text, item.choices, item.answer, item.solution, item.concepts
        key = {"course": course, "digest": digest(*source, *([astuple(item.marking)] if item.marking else []))}
        began = now()
        row = await self._store.read(partial(_read_row, key))
        if self._llm.enabled and not no_llm:
            is_wanted = row is None or (row.due <= began and not _split_in(row, item).steps)
            if is_wanted and await self._store.write(partial(self._claim, key, began, content, item)):
                row = await self._store.read(partial(_read_row, key))
            while row and row.steps is None and now() + _POLL_SECONDS < min(began + within, row.due):
                await asyncio.sleep(_POLL_SECONDS)
                row = await self._store.read(partial(_read_row, key))
        return _split_in(row, item) if row else Split()

    def _claim(self, key: dict[str, str], began: float, content: Content, item: Item, transaction: Transaction) -> bool:
        """Claim the work, which starts on commit even if the call gave up. Return whether the course still exists."""
        if is_course_deleted(transaction, key["course"], began):
            return False
        due = transaction.now + self._llm.settings.deadline_seconds + _TO_SAVE_SECONDS
        connection, claim = transaction.connection, {"created": began, "due": due, "format": FORMAT, "steps": None}
        if (row := _read_row(key, connection)) and not _split_in(row, item).steps:
            is_unchanged = splits.c.due == row.due, splits.c.due <= began
            connection.execute(splits.delete().filter_by(**key).where(*is_unchanged))
        if insert_new(connection, splits, [{**key, **claim}]):
            transaction.after_commit.append(partial(self._start, key, began, content, item))
        return True

    def _start(self, key: dict[str, str], began: float, content: Content, item: Item) -> None:
        async def work() -> None:
            try:
                split = await try_to_split(content, item, self._llm.caller(key["course"]))
                steps = _UNTRUE if split.untrue else STEPS.dump_json(split.steps)
                done = splits.update().filter_by(**key, created=began).values(steps=steps, due=now() + RETRY_SECONDS)
                await self._store.write(lambda transaction: transaction.connection.execute(done))
            except Exception:
                logger.exception("The steps of the item %r were not stored", item.id)

        task = asyncio.create_task(work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _read_row(key: dict[str, str], connection: Connection) -> AnyRow | None:
    return connection.execute(select(splits).filter_by(**key)).first()


def _split_in(row: AnyRow, item: Item) -> Split:
    """Return the row's steps. They are checked again, since a release with a laxer check may have stored them."""
    check_format(row.format)
    steps = STEPS.validate_json(row.steps) if row.steps else ()
    return Split(untrue=True) if row.steps == _UNTRUE or find_false_step(steps, item) else Split(steps)
