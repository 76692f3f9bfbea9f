"""Loading what a stored test runs with: its course's model, its selector's engine, and the exposure count."""

import asyncio
from dataclasses import replace
from functools import partial

import numpy as np
from grpc import StatusCode

from stepwell.arrays import Mask
from stepwell.cat import Blueprint, CatEngine
from stepwell.cat.constraints.item_pools import unknown_items
from stepwell.cat.selectors.registry import SELECTORS, is_trainable
from stepwell.client import CallError
from stepwell.course.content import Content
from stepwell.errors import NotTrained
from stepwell.measurement.course_model import CourseModel
from stepwell.runtime.courses.cache import CourseCache, CourseSnapshot
from stepwell.runtime.jobs.training import TrainingJobs
from stepwell.v1.cat_pb2 import Test
from stepwell_cat_selector.exposure_counts import ExposureCounts
from stepwell_cat_selector.session import CatSession
from stepwell_cat_selector.settings import blueprint_of

FALLBACK_SELECTOR = "mfi"
"""Takes the place of a selector that has no weights yet."""


class CatSessionLoader:
    def __init__(self, courses: CourseCache, training: TrainingJobs, counts: ExposureCounts) -> None:
        self._courses = courses
        self._training = training
        self._counts = counts

    async def create(self, test: Test) -> CatSession:
        """Tie a new test to its course as that is now, which also settles its ceiling and whether it has trials."""
        course, settings = await self._courses.current(test.course), test.settings
        for item in settings.exclude:
            course.item(item)
        test.revision, test.model = course.numbers
        if is_trainable(settings.selector):
            trained = await self._training.latest(test.course, settings.selector, test.model)
            if trained:
                test.trained_under = trained.model
        test.memory.default_ceiling = not settings.HasField("max_exposure")
        session = await self.load(test, course)
        settings.max_exposure, test.most_trials = session.constraints.ceiling, session.constraints.trials
        test.hides_trials = test.most_trials > 0
        return session

    async def load(self, test: Test, latest: CourseSnapshot | None = None) -> CatSession:
        """Return a test's session, on the revision, model and weights that it started with."""
        under = test.trained_under if test.HasField("trained_under") else None
        return await self._load(test, test.settings.selector, under, latest)

    async def load_to_score(self, test: Test) -> CatSession:
        """Return the session of a test that asks no more questions, and so can do without its selector's weights.

        If it has finished, nothing of the course as it is now has a part in it.
        """
        own = await self._courses.at(test.course, test.revision, test.model) if test.stop_reason else None
        return replace(await self._load(test, FALLBACK_SELECTOR, None, own), count=None)

    async def _load(self, test: Test, name: str, under: int | None, latest: CourseSnapshot | None) -> CatSession:
        course = await self._courses.at(test.course, test.revision, test.model)

        async def load() -> tuple[CatEngine, str]:
            weights = b"" if under is None else await self._training.weights(test.course, name, under)
            if weights is None:
                raise CallError(StatusCode.FAILED_PRECONDITION, "The test's selector is no longer kept. Start another.")
            return await asyncio.to_thread(_build_engine, course, name, weights)

        # A plugin's selector may read the items' texts.
        key = name, under, 0 if SELECTORS.is_built_in(name) else course.revision
        shared, selector = await course.for_any_wording.get(key, load)
        engine, blueprint = course.cached(shared, shared.with_wording_of), blueprint_of(test)
        await course.for_any_wording.get((*key, blueprint), lambda: asyncio.to_thread(_warm_caches, shared, blueprint))
        latest = latest or await self._courses.latest(test.course)
        active = latest.cached(("active", course.revision), partial(_still_active, course.model.content))
        constraints = engine.constraints(blueprint)
        count = self._counts.of(test.course, constraints.ceiling) if constraints.is_limited and test.learner else None
        return CatSession(test, blueprint, engine, selector, not course.fit.items, active, count, latest.model.content)


def _still_active(earlier: Content, latest: CourseModel) -> Mask:
    """Mark the items of an earlier revision that the latest still has, and lets a test ask."""
    places = np.array([latest.content.item_index.get(item.id, -1) for item in earlier.items])
    return np.asarray(latest.active[places] & (places >= 0))


def _build_engine(course: CourseSnapshot, name: str, weights: bytes) -> tuple[CatEngine, str]:
    """Return the engine, and the name of the selector that it runs."""
    content, fitted = course.model.content, {item.id: item.responses for item in course.fit.items}
    responses = np.array([fitted.get(item.id, 0) for item in content.items])
    build = partial(CatEngine, course.model, unknown=unknown_items(content, responses))
    try:
        engine = build(name, weights)
    except NotTrained:
        engine, name = build(FALLBACK_SELECTOR), FALLBACK_SELECTOR
    # A selector's first use may compile it, which must not happen in the event loop.
    engine.decide(np.zeros((1, 1), np.int32), np.ones((1, 1)), Blueprint(), np.random.default_rng(0))
    return engine, name


def _warm_caches(engine: CatEngine, blueprint: Blueprint) -> None:
    """Build a blueprint's constraints, estimator and pool, which on a large bank takes too long for the event loop."""
    engine.score_pool(engine.constraints(blueprint), engine.estimator(blueprint.max_items), ())
