"""Cleanup jobs, which end idle sessions and delete expired rows. Every replica runs them, a batch at a time."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from sqlalchemy import Table

from stepwell.runtime.courses.stored_copies import replaced_before
from stepwell.runtime.db.sql import delete_batch
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.db.tables import course_copies, letters, replies
from stepwell.runtime.jobs.pacing import write_in_background
from stepwell.runtime.messaging.dead_letters import LetterStatus
from stepwell.runtime.settings import Settings

CleanupJob: TypeAlias = Callable[[Transaction, Settings], bool]
"""Does one batch of its work, and returns whether more may be left."""

DAY = 24 * 3600


def retention_job(table: Table) -> CleanupJob:
    """Return the cleanup job that deletes rows `created` more than `record_days` ago. By default it keeps all."""
    return lambda transaction, settings: delete_batch(
        transaction.connection, table, table.c.created < transaction.now - settings.record_days * DAY
    )


def lifetime_job(table: Table, seconds: float) -> CleanupJob:
    """Return the cleanup job that deletes rows `created` more than so many seconds ago."""
    return lambda transaction, _: delete_batch(
        transaction.connection, table, table.c.created < transaction.now - seconds
    )


def _delete_old_runtime_rows(transaction: Transaction, settings: Settings) -> bool:
    old = {
        replies: replies.c.time < transaction.now - DAY,
        # A dead letter may be the only copy of an answer.
        letters: (letters.c.since < transaction.now - settings.record_days * DAY)
        & (letters.c.status == LetterStatus.DEAD),
        course_copies: replaced_before(transaction.now - settings.keep_days * DAY),
    }
    return any(
        delete_batch(transaction.connection, table, table.c.service == transaction.service, is_old)
        for table, is_old in old.items()
    )


async def run_cleanup_jobs(store: Store, settings: Settings, jobs: Sequence[CleanupJob]) -> None:
    """Run the service's cleanup jobs and the runtime's own for ever, at least once a minute."""

    def do(job: CleanupJob, transaction: Transaction) -> bool:
        return job(transaction, settings)

    while True:
        for job in (*jobs, _delete_old_runtime_rows):
            while await write_in_background(store, partial(do, job)):
                pass
        shortest = min(settings.idle_hours * 3600, settings.keep_days * DAY, settings.cohort_wait_seconds)
        await asyncio.sleep(min(60, shortest / 4))
