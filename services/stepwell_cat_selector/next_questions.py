"""Choosing the next question of every test that waits for one, with as many as possible in one array operation."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stepwell.arrays import Floats, Indices, Mask
from stepwell.cat import Purpose, StopReason
from stepwell.cat.constraints.next_step import CatStep
from stepwell.cat.lacat import LacatAdvice
from stepwell.cat.selectors.registry import LACAT
from stepwell.client.convert.questions import question_message
from stepwell.course.grading.shuffling import shuffled
from stepwell.runtime.observability import metrics
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.session import CatSession, step_together

NEUTRAL_REASON = "This test tells why each question was chosen once it has finished."
_AT_THE_CEILING = "Every item that could be asked here is at its exposure ceiling, and this one is the least used."
_PURPOSES = {purpose.value: cat.Purpose.Value(f"PURPOSE_{purpose.name}") for purpose in Purpose}


class WaitingTest(NamedTuple):
    """A test that has its latest answer, and what LACAT's agents made of it, if they ran."""

    session: CatSession
    deliberation: cat.Deliberation | None


class _Choice(NamedTuple):
    """What was chosen for one test, and the figures for its audit. `item` is -1 if it stops."""

    item: int
    purpose: int
    slot: int
    theta: float
    se: float
    answered: int
    allowed: int
    withheld: int
    information: float
    best_information: float
    chance: float


async def open_next_questions(waiting: list[WaitingTest]) -> list[StopReason]:
    """Give each test its new estimate and its next question, or return why it stops. Exposure is counted either way."""
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place, (session, _) in enumerate(waiting):
        groups[_batch_key(session) or place].append(place)
    outcomes: dict[int, StopReason] = {}
    for places in groups.values():
        outcomes.update(zip(places, _advance([waiting[place] for place in places]), strict=True))
    return [outcomes[place] for place in range(len(waiting))]


def _batch_key(session: CatSession) -> Hashable:
    """Return what the tests of one batch share, or None if this test's selector must see it alone."""
    if session.selector != "mfi" or session.blueprint.among_best > 1:
        return None
    asked = session.test.asked
    can_be_padded = asked and not (asked[0].replaced or asked[0].audit.purpose == cat.PURPOSE_TRIAL)
    return session.constraints, session.count, None if can_be_padded else len(asked)


def _advance(waiting: Sequence[WaitingTest]) -> list[StopReason]:
    sessions = [one.session for one in waiting]
    first = sessions[0]
    step = first.step if len(sessions) == 1 else step_together(sessions)
    theta, se, stops = step.sittings.theta.tolist(), step.sittings.se.tolist(), step.stop.tolist()
    for row, session in enumerate(sessions):
        ability = session.test.ability
        ability.theta, ability.se, ability.uncalibrated = theta[row], se[row], session.uncalibrated
        if stops[row]:
            session.step = step.where(slice(row, row + 1))
    step = _with_start_abilities(step, sessions)
    rows = np.arange(len(sessions))
    # A trial is drawn with its test's own luck. And near the ceiling, each audit must count the picks before it.
    room = _room(first, step)
    together = (step.purpose == Purpose.MEASURE) & ((room >= len(rows)) | (step.stop > 0))
    if together.any():
        _choose(
            [waiting[row] for row in rows[together]], step if together.all() else step.where(together), room[together]
        )
    for row in rows[~together].tolist():
        alone = step.where(slice(row, row + 1))
        _choose([waiting[row]], alone, _room(first, alone))
    return list(map(StopReason, stops))


def _room(session: CatSession, step: CatStep) -> Indices:
    """Return the number of items that each test may be asked, as the exposure now stands."""
    return np.asarray(np.count_nonzero(session.engine.within_ceiling(step, session.exposure), axis=1))


def _with_start_abilities(step: CatStep, sessions: Sequence[CatSession]) -> CatStep:
    """Return the step to choose by. Until an answer is scored, a test's `start_ability` stands in for the estimate."""
    if not (is_new := np.isnan(step.sittings.scores).all(axis=1)).any():
        return step
    starts = np.array([session.test.settings.start_ability for session in sessions])
    theta = np.where(is_new & (starts != 0), starts, step.sittings.theta)
    return replace(step, sittings=replace(step.sittings, theta=theta))


def _choose(waiting: Sequence[WaitingTest], step: CatStep, room: Indices) -> None:
    first, deliberation = waiting[0].session, None if step.purpose[0] else waiting[0].deliberation
    engine, exposure, sittings = first.engine, first.exposure, step.sittings
    legal = sittings.legal()
    allowed = np.count_nonzero(legal, axis=1)
    withheld = allowed - (room if exposure else allowed)
    advice, preferred = LacatAdvice(), None
    if deliberation and deliberation.pick:
        advice = LacatAdvice(engine.model.content.item_index[deliberation.pick], deliberation.reason)
        preferred = np.array([advice.item], dtype=np.int32)
    items = engine.choose(step, first.rng, exposure, preferred).item
    answered = np.count_nonzero(~np.isnan(sittings.scores), axis=1)
    columns = items, step.purpose, step.slot, sittings.theta, sittings.se, answered, allowed, withheld
    figures = (column.tolist() for column in (*columns, *_information(first, sittings.theta, items, legal)))
    for (session, _), choice in zip(waiting, map(_Choice, *figures), strict=True):
        session.test.ClearField("question")
        if choice.item >= 0:
            _open_question(session, choice, _reason(session, choice, advice, step), deliberation)
    if first.count:
        metrics.OVER_CEILING.labels(first.test.course).inc(int(np.count_nonzero((withheld == allowed) & (items >= 0))))


def _information(session: CatSession, theta: Floats, items: Indices, legal: Mask) -> tuple[Floats, Floats, Floats]:
    """Return each chosen item's information, the most that a legal one had, and the chance of a right answer."""
    parameters = session.engine.model.parameters
    best = session.engine.most_informative(theta, legal)
    return (
        parameters.information(theta, items),
        parameters.information(theta, best),
        parameters.probability(theta, items),
    )


def _reason(session: CatSession, choice: _Choice, advice: LacatAdvice, step: CatStep) -> str:
    if choice.withheld == choice.allowed and choice.item != advice.item:
        return _AT_THE_CEILING
    if session.selector == LACAT:
        return session.lacat.explain(advice, step, 0, choice.item)
    return session.engine.explain(choice.item, choice.theta, choice.se, choice.answered, choice.purpose, choice.chance)


def _open_question(session: CatSession, choice: _Choice, reason: str, deliberation: cat.Deliberation | None) -> None:
    test, areas = session.test, session.constraints.areas
    is_repeat = choice.item in test.memory.met
    reason = f"{reason} The learner has seen it before." if is_repeat else reason
    audit = cat.Audit(
        selector=session.selector,
        purpose=_PURPOSES[choice.purpose],
        concept=areas[choice.slot] if areas and choice.purpose != Purpose.TRIAL else "",
        allowed=choice.allowed,
        withheld=choice.withheld,
        information=choice.information,
        best_information=choice.best_information,
        deliberation=deliberation,
        reason=reason,
        repeat=is_repeat,
    )
    item, settings = session.engine.model.content.items[choice.item], test.settings
    shown = shuffled(item.question, settings.seed, keep_order=settings.keep_choice_order, solution=item.solution)
    test.question.CopyFrom(question_message(item, NEUTRAL_REASON if test.hides_trials else reason, shown))
    test.audit.CopyFrom(audit)
