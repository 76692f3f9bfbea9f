"""The figures by which learners are listed: worked out from their responses, and stored for sorting."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import ColumnElement, Connection, and_, func, select

from stepwell.client.convert.messages import log_from
from stepwell.course.log import NO_EVIDENCE
from stepwell.measurement.ability import abilities
from stepwell.measurement.learner_state.overall_mastery import overall_mastery
from stepwell.runtime.db.sql import fetch_in_course, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell_psychometrics_inference.courses import catalog
from stepwell_psychometrics_inference.courses.catalog import MeasuredCourse
from stepwell_psychometrics_inference.response_log import queries
from stepwell_psychometrics_inference.tables import earlier_items, learners, responses, summaries

_l, _r, _s = learners.c, responses.c, summaries.c
_VERSIONS = keyed_query(select(_l.learner, _l.responses), _l.learner)
_COUNTED = keyed_query(queries.COUNTED_RESPONSES.add_columns(_r.revision), _r.learner)
_SCHEMA = pl.Schema([*queries.COUNTED_SCHEMA.items(), ("revision", pl.Int32)])
_LAST_TIMES = keyed_query(select(_r.learner, func.max(_r.time)).group_by(_r.learner), _r.learner)

WITH_SUMMARIES = learners.outerjoin(summaries, and_(_s.course == _l.course, _s.learner == _l.learner))


class Figures(NamedTuple):
    """A learner's ability, mean mastery and number of concepts mastered."""

    theta: float = 0.0
    se: float = 1.0
    mastery: float = 0.0
    mastered: int = 0


def is_out_of_date(connection: Connection, measured: MeasuredCourse) -> ColumnElement[bool]:
    """Return the condition that a row of `WITH_SUMMARIES` has no figures, or figures that no longer hold."""
    course = measured.course
    since = max([measured.outline_since, *_rewordings(connection, course.name).values()])
    return _s.version.is_(None) | (_s.version != _l.responses) | (_s.model != course.model) | (_s.revision < since)


def last_times(connection: Connection, course: str, ids: Collection[str]) -> dict[str, float | None]:
    """Return the time of each learner's latest response, or None if none has a time."""
    return {row[0]: row[1] for row in fetch_in_course(connection, _LAST_TIMES, course, ids)}


def figures_of(connection: Connection, measured: MeasuredCourse, ids: Collection[str]) -> dict[str, Figures]:
    """Return the learners' figures from their responses, as GetLearner has them."""
    course, model = measured.course.name, measured.model
    rows = fetch_in_course(connection, _COUNTED, course, ids)
    figures = dict.fromkeys(ids, Figures())
    if not rows:
        return figures
    frame = pl.DataFrame(dict(zip(_SCHEMA, zip(*rows, strict=True), strict=True)), _SCHEMA)

    since = pl.col("item").replace_strict(_rewordings(connection, course), default=0, return_dtype=pl.Int32)
    first = log_from(frame.filter(pl.col("revision") >= since)).first_attempts()
    if len(first) and first.details is not None:
        found = abilities(first.where(~first.details["trial"].to_numpy()), model.parameters)
        for learner, theta, se in zip(first.learner_ids, found.theta.tolist(), found.se.tolist(), strict=True):
            figures[learner] = Figures(theta, se)

    is_own = ~(pl.col("assisted") | pl.col("trial") | pl.col("outcome").cast(pl.Int32).is_in(list(NO_EVIDENCE)))
    own = frame.filter(is_own, pl.col("step") == 0).select("learner", "item", "score")
    index, places = model.content.item_index, {learner: place for place, learner in enumerate(figures)}
    who = np.array([places[learner] for learner in own["learner"].to_list()], np.int32)
    item = np.array([index.get(name, -1) for name in own["item"].to_list()], np.int32)
    # Another replica may have stored an answer to an item of a later revision.
    known = item >= 0
    mean, mastered = overall_mastery(model, len(places), who[known], item[known], own["score"].to_numpy()[known])
    each = zip(figures.items(), mean.tolist(), mastered.tolist(), strict=True)
    return {learner: Figures(one.theta, one.se, value, count) for (learner, one), value, count in each}


def summary_rows(measured: MeasuredCourse, ids: Collection[str], connection: Connection) -> list[dict[str, object]]:
    """Return new rows of `summaries` for those of the learners who exist."""
    course = measured.course
    # The versions come first, so that a response that arrives meanwhile leaves its learner's row out of date.
    versions = _versions(connection, course.name, ids)
    figures, times = figures_of(connection, measured, versions), last_times(connection, course.name, versions)
    shared = {"course": course.name, "revision": course.revision, "model": course.model}
    return [
        {**shared, "learner": learner, "version": version, "time": times.get(learner), **figures[learner]._asdict()}
        for learner, version in sorted(versions.items())
    ]


def store_summaries(course: str, rows: Collection[Mapping[str, object]], transaction: Transaction) -> None:
    """Store the rows, but for those of learners who have changed or been erased since."""
    lock_courses(transaction, [course])
    catalog.get_course(transaction.connection, course)
    versions = _versions(transaction.connection, course, [str(row["learner"]) for row in rows])
    upsert(transaction.connection, summaries, [r for r in rows if versions.get(str(r["learner"])) == r["version"]])


def _versions(connection: Connection, course: str, ids: Collection[str]) -> dict[str, int]:
    return {row[0]: row[1] for row in fetch_in_course(connection, _VERSIONS, course, ids)}


def _rewordings(connection: Connection, course: str) -> dict[str, int]:
    """Return, for each item that has become another question, the revision that last made it one."""
    e = earlier_items.c
    query = select(e.item, func.max(e.until)).where(e.course == course, ~e.same).group_by(e.item)
    return {row[0]: row[1] for row in connection.execute(query)}
