"""Grading a course's stored replies again after a key was corrected, a page at a time."""

from collections import defaultdict
from functools import partial

from sqlalchemy import Connection, select, tuple_

from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.runtime.jobs.leases import LeasedJobs
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog
from stepwell_psychometrics_inference.courses.fit_queue import FitQueue
from stepwell_psychometrics_inference.courses.item_versions import KeyCorrections
from stepwell_psychometrics_inference.learners.states import invalidate_states
from stepwell_psychometrics_inference.response_log.announcing import announce_change, announce_corrections
from stepwell_psychometrics_inference.tables import courses, responses

_PAGE = 500
_c = responses.c


class RegradingJobs:
    """Regrades each course that is marked `regrading`, in one replica at a time."""

    def __init__(self, store: Store, catalog: CourseCatalog, fits: FitQueue) -> None:
        self._store = store
        self._catalog = catalog
        self._fits = fits
        self.leases = LeasedJobs(store, courses, courses.c.regrading.is_(True))

    async def run(self, course: AnyRow) -> None:
        measured = await self._store.read(lambda connection: self._catalog.current(connection, course.name))
        place: tuple[str, int] | None = "", 0
        while place:
            page = partial(_changed_scores, course.name, measured.key_corrections, place)
            changes, place = await self._store.database.read(page, apart=True)
            if changes and not await self._store.write(partial(self._save, course, changes)):
                return
        # After a later edit the course stays due, and is gone through again.
        done = courses.update().where(self.leases.is_held(course), courses.c.revision == measured.course.revision)
        await self._store.write(lambda transaction: transaction.connection.execute(done.values(regrading=False)))
        self._fits.leases.added.fire()

    def _save(self, course: AnyRow, changes: list[tuple[AnyRow, float]], transaction: Transaction) -> bool:
        """Store new scores. Return False, having stored none, if the lease has been lost."""
        connection = transaction.connection
        lock_courses(transaction, [course.name])
        if connection.execute(select(courses.c.name).where(self.leases.is_held(course))).first() is None:
            return False
        by_score: defaultdict[float | None, list[str]] = defaultdict(list)
        for row, score in changes:
            by_score[None if score == row.score else score].append(row.id)
        invalidate_states(connection, course.name, {row.learner for row, _ in changes})
        announce_change(transaction, course.name)
        for value, ids in by_score.items():
            connection.execute(responses.update().where(_c.course == course.name, _c.id.in_(ids)).values(rekeyed=value))
        announce_corrections(transaction, course.name, (row.id for row, _ in changes))
        self._fits.mark_outdated(transaction, course.name)
        return True


def _changed_scores(
    course: str, corrections: KeyCorrections, place: tuple[str, int], connection: Connection
) -> tuple[list[tuple[AnyRow, float]], tuple[str, int] | None]:
    """Return the changed scores in the page after a `(learner, number)`, and the page's end, or None if it is empty."""
    theirs = select(responses).where(_c.course == course, _c.item.in_(corrections.earlier), _c.reply != "")
    following = theirs.where(tuple_(_c.learner, _c.number) > place).order_by(_c.learner, _c.number)
    rows = connection.execute(following.limit(_PAGE)).all()
    changes = [
        (row, score)
        for row in rows
        if (score := corrections.score(row)) is not None
        and score != (row.score if row.rekeyed is None else row.rekeyed)
    ]
    return changes, (rows[-1].learner, rows[-1].number) if rows else None
