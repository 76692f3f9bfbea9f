"""A test's result: working it out when the test ends, and again from corrected marks."""

import numpy as np

from stepwell.cat import Decision
from stepwell.cat.constraints.next_step import CatStep
from stepwell.cat.ragged import pad_histories
from stepwell.cat.result import CatResult, final_result, score_unreached_as_wrong
from stepwell.cat.selectors.registry import LACAT
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.session import CatSession

_DECISIONS = {
    Decision.NONE: cat.DECISION_UNSPECIFIED,
    Decision.PASS: cat.DECISION_PASS,
    Decision.FAIL: cat.DECISION_FAIL,
    Decision.UNSURE: cat.DECISION_UNSURE,
}


def set_result(session: CatSession, reason: cat.StopReason.ValueType) -> None:
    """Give an ending test its result and its final estimate. Its memory keeps what a rescoring needs of this moment."""
    test, engine, last = session.test, session.engine, session.step
    if test.settings.time_limit_seconds or test.settings.count_unreached or reason == cat.STOP_REASON_TIME_LIMIT:
        last = _with_unreached(session)
    test.memory.retired[:] = np.flatnonzero(engine.model.active & ~session.active).tolist()
    _store_result(session, session.step, final_result(engine, session.step, last, tuple(test.memory.retired)))


def has_percent(test: cat.Test) -> bool:
    return test.result.HasField("percent")


def complete_result(session: CatSession) -> None:
    """Add what an earlier release did not store: the percentage, and for a test that expired, the whole result.

    It follows from the test's own revision and model, so it is the same at every reading.
    """
    test, step = session.test, session.step
    last = _with_unreached(session) if test.result.unreached else step
    result = final_result(session.engine, step, last)
    if test.HasField("result"):
        test.result.percent, test.result.percent_margin = result.percent, result.percent_margin
    else:
        _store_result(session, step, result)


def revise_result(session: CatSession) -> None:
    """Replace a test's result with that of its present marks, on the same pool and the same unreached questions."""
    test, history, unreached = session.test, session.history, session.test.memory.unreached
    steps = []
    for questions in (history, [*history, *((item, 0.0, False, False) for item in unreached)]):
        asked, scores, replaced, trial = pad_histories([questions])
        steps.append(session.engine.step(asked, scores, session.blueprint, session.rng, replaced=replaced, trial=trial))
    first = np.array([*first_marks(test).values(), *[0.0] * len(unreached)])
    was_precise = test.stop_reason == cat.STOP_REASON_PRECISION
    result = final_result(
        session.engine, steps[0], steps[1], tuple(test.memory.retired), first, was_precise=was_precise
    )
    _store_result(session, steps[0], result)


def first_marks(test: cat.Test) -> dict[str, float]:
    """Return each asked item's mark from before any rescoring, in the order of asking."""
    marks = {asked.item: asked.score for asked in test.asked}
    for rescoring in reversed(test.rescorings):
        marks |= {change.item: change.before for change in rescoring.marks}
    return marks


def _with_unreached(session: CatSession) -> CatStep:
    """Return the last step with the questions that the test did not reach counted as wrong, and remember them."""
    test, index = session.test, session.engine.model.content.item_index
    left = test.question.item or test.abandoned
    first = np.array([index[left]] if left and test.audit.purpose != cat.PURPOSE_TRIAL else [], dtype=np.int32)
    last = score_unreached_as_wrong(session.engine, session.step, session.available, first, session.rng)
    added = slice(session.step.sittings.asked.shape[1], None)
    test.memory.unreached[:] = last.sittings.asked[0, added][last.sittings.counted()[0, added]].tolist()
    return last


def _store_result(session: CatSession, answered: CatStep, result: CatResult) -> None:
    test = session.test
    profile = session.lacat.profile(answered, 0) if test.settings.selector == LACAT else None
    test.ability.theta, test.ability.se = result.theta, result.se
    message = cat.TestResult(
        low=result.low,
        high=result.high,
        strengths=[one.concept for one in result.subscores if one.is_strength],
        weaknesses=[one.concept for one in reversed(result.subscores) if one.is_weakness],
        profile=cat.Profile(**profile.model_dump()) if profile else None,
        decision=_DECISIONS[result.decision],
        passed={Decision.PASS: True, Decision.FAIL: False}.get(result.decision),
        pass_chance=result.pass_probability,
        repeats=sum(one.audit.repeat for one in test.asked),
        uncalibrated_questions=result.uncalibrated_questions,
        unreached=result.unreached,
        percent=result.percent,
        percent_margin=result.percent_margin,
    )
    for one in result.subscores:
        message.concepts.add(concept=one.concept, questions=one.questions, right=one.right, expected=one.expected)
    test.result.CopyFrom(message)
