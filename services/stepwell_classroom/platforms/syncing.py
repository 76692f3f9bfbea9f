"""Fetches a tied course's class list and its gradebook's columns: on tying, on request, and a few times a day.

A link that opens an assignment and came with no column is then given one.
"""

from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import Double, bindparam, case, select

from stepwell.lti import advantage
from stepwell.lti.advantage import LineItem, Scope
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.jobs.leases import LeasedJobs
from stepwell_classroom.deliveries.outbox import DeliveryFailed
from stepwell_classroom.platforms.calls import PlatformServices, as_delivery_failure
from stepwell_classroom.platforms.class_list import admit, dismiss_unseen
from stepwell_classroom.platforms.links import attach_column, counterpart, links_without_column, send_scores_to
from stepwell_classroom.platforms.registry import registration_of
from stepwell_classroom.platforms.tables import line_items, ties
from stepwell_classroom.platforms.ties import lock_tie, platform_in, read_platform_course

_INTERVAL_SECONDS, _AFTER_FAILURE_SECONDS = DAY / 4, 900
_IDLE_SECONDS = 30 * DAY
_MEMBERS_AT_ONCE = 250


class Syncing:
    def __init__(self, store: Store, services: PlatformServices) -> None:
        self._store = store
        self._services = services
        is_due = ties.c.sync_due <= bindparam("now", callable_=now, type_=Double)
        self.jobs = LeasedJobs(store, ties, is_due, [ties.c.sync_due])

    async def run(self) -> None:
        await self.jobs.serve(self._sync)

    async def _sync(self, job: AnyRow) -> None:
        tied = await self._store.read(lambda connection: read_platform_course(connection, job.platform_course))
        problems = []
        for what, url, fetch in (
            ("The class list could not be fetched.", tied.members_url, self._fetch_class),
            ("The gradebook's columns could not be fetched or added.", tied.line_items_url, self._fetch_columns),
        ):
            try:
                if url:
                    await fetch(job, tied)
            except DeliveryFailed as failure:
                problems.append(f"{what} {failure}")
        pause = _AFTER_FAILURE_SECONDS if problems else _INTERVAL_SECONDS
        following = None if tied.launched < now() - _IDLE_SECONDS else now() + pause
        # A request that came meanwhile stands.
        due = case((ties.c.sync_due == job.sync_due, following), else_=ties.c.sync_due)
        ending = ties.update().where(self.jobs.is_held(job))
        ending = ending.values(sync_due=due, synced=now(), sync_problem=" ".join(problems))
        await self._store.write(lambda transaction: transaction.connection.execute(ending).rowcount)

    async def _fetch_class(self, job: AnyRow, tied: AnyRow) -> None:
        began, platform = now(), registration_of(platform_in(tied))
        listing = Scope.MEMBERS, tied.members_url, advantage.MEMBERS_TYPE, advantage.MemberPage
        pages = await self._services.pages(platform, *listing)
        learners = [member for page in pages for member in page.members if member.is_learner]
        for start in range(0, len(learners), _MEMBERS_AT_ONCE):
            some = learners[start : start + _MEMBERS_AT_ONCE]
            await self._write(job, partial(admit, tied=tied, people=some, in_person=False))
        # A list without even a teacher is more likely a fault than a class that has gone.
        if any(page.members for page in pages):
            await self._write(job, partial(dismiss_unseen, tied=tied, since=began))

    async def _fetch_columns(self, job: AnyRow, tied: AnyRow) -> None:
        platform = registration_of(platform_in(tied))
        listing = Scope.READ_LINE_ITEMS, tied.line_items_url, advantage.LINE_ITEMS_TYPE, advantage.LineItemPage
        columns = [one for page in await self._services.pages(platform, *listing) for one in page.root if one.resource]
        with as_delivery_failure():
            for column in columns:
                platform.require_own(column.url)
        await self._write(job, partial(_adopt_columns, tied=tied, columns=columns))
        for link, one in (await self._store.read(partial(links_without_column, tied=tied))).items():
            body = advantage.line_item(one.id, one.name) | {"resourceLinkId": link}
            url = await self._services.add_line_item(platform, tied.line_items_url, body)
            await self._write(job, partial(attach_column, tied=tied, link=link, url=url, assignment=one.id))

    async def _write(self, job: AnyRow, work: Callable[[Transaction], object]) -> None:
        """Do the work, unless the course has been untied meanwhile."""

        def if_still_tied(transaction: Transaction) -> None:
            lock_tie(transaction, job.platform_course)
            if transaction.connection.execute(select(ties).where(self.jobs.is_held(job))).first():
                work(transaction)

        await self._store.write_in_turn(if_still_tied)


def _adopt_columns(transaction: Transaction, tied: AnyRow, columns: Sequence[LineItem]) -> None:
    """Send scores to the columns that name an assignment, and whose links nobody has followed yet."""
    query = select(line_items.c.url).filter_by(course=tied.course, platform_course=tied.id)
    known = set(transaction.connection.scalars(query))
    for column in columns:
        if column.url not in known and (assignment := counterpart(transaction.connection, tied, column.resource)):
            send_scores_to(transaction, tied, column.url, assignment)
