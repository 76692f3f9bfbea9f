"""Posts a score to a platform's gradebook."""

from functools import partial
from typing import Any

from sqlalchemy import case, select

from stepwell.lti import advantage
from stepwell.lti.registration import Registration
from stepwell.runtime.db.store import Store, Transaction
from stepwell_classroom.deliveries.outbox import Delivery
from stepwell_classroom.platforms.calls import PlatformServices
from stepwell_classroom.platforms.registry import registration_of
from stepwell_classroom.platforms.tables import line_items, scores, subjects
from stepwell_classroom.platforms.ties import platform_in, read_platform_course


async def send_score(store: Store, services: PlatformServices, delivery: Delivery) -> None:
    """Send the score as it stands. One whose column or learner has gone meanwhile needs no sending."""
    if found := await store.write(partial(_stamped_score, delivery)):
        platform, url, score = found
        await services.post(platform, advantage.Scope.SCORES, url, advantage.SCORE_TYPE, score)


def _stamped_score(delivery: Delivery, transaction: Transaction) -> tuple[Registration, str, dict[str, Any]] | None:
    """Return the platform, the address and the message.

    One statement reads the score and raises its timestamp. So a later timestamp never has an older score, and the
    platform itself refuses a try that a slow replica lets arrive after a newer one.
    """
    connection, theirs = transaction.connection, {"course": delivery.course, "learner": delivery.learner}
    following = scores.c.timestamp + 1
    stamping = scores.update().filter_by(**theirs, line_item=delivery.target)
    stamping = stamping.values(timestamp=case((following > transaction.now, following), else_=transaction.now))
    cell = connection.execute(stamping.returning(scores)).first()
    column = connection.execute(select(line_items).filter_by(course=delivery.course, id=delivery.target)).first()
    if cell is None or column is None:
        return None
    query = select(subjects.c.subject).filter_by(**theirs, platform_course=column.platform_course)
    if (subject := connection.scalar(query)) is None:
        return None
    platform = registration_of(platform_in(read_platform_course(connection, column.platform_course)))
    score = advantage.score(subject, cell.percent, cell.comment, cell.submitted, cell.timestamp)
    return platform, advantage.scores_url(column.url), score
