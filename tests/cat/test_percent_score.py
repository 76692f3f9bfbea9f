import numpy as np
import pytest

from stepwell.cat import Blueprint, CatEngine
from stepwell.cat.result import final_result
from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters, Threshold
from stepwell.measurement.course_model import CourseModel

WHOLE = Blueprint(max_items=10, max_exposure=1)


def bank(size, rng):
    """A third of the items can be guessed, and a third give partial credit."""
    items = []
    for n, (a, b) in enumerate(zip(rng.uniform(0.8, 2, size), rng.normal(size=size), strict=True)):
        kinds = Parameters(a, b), Parameters(a, b, 0.25), Parameters(a, b, 0, (Threshold(0.5, b), Threshold(1, b + 1)))
        items.append(Item(f"q{n}", ("few" if n < 5 else "many",), parameters=kinds[n % 3]))
    return CourseModel.of(Content(tuple(items)))


def uncalibrated(size):
    model = CourseModel.of(Content(tuple(Item(f"q{n}") for n in range(size))))
    return CatEngine(model, unknown=np.ones(size, bool))


def result_of(engine, asked, scores, blueprint=WHOLE, **more):
    step = engine.step(np.array([asked], np.int32), np.array([scores], float), blueprint, np.random.default_rng(0))
    return final_result(engine, step, step, **more)


def sit(engine, marks, rng):
    """Return the percentages and margins of adaptive tests, given what each learner would get on every item."""
    rows, asked = np.arange(len(marks))[:, None], np.empty((len(marks), 0), np.int32)
    for _ in range(WHOLE.max_items):
        asked = np.column_stack([asked, engine.decide(asked, marks[rows, asked], WHOLE, rng).item])
    results = [result_of(engine, *one) for one in zip(asked, marks[rows, asked], strict=True)]
    return np.array([(one.percent, one.percent_margin) for one in results]).T


@pytest.mark.parametrize("size", [15, 120])
@pytest.mark.parametrize("is_calibrated", [True, False])
def test_it_estimates_the_score_on_the_whole_pool_without_bias_and_within_its_margin(size, is_calibrated):
    rng = np.random.default_rng(size)
    model = bank(size, rng)
    # An uncalibrated course must be right for a class that finds the bank easy, which its default curves are not.
    theta = rng.normal(0 if is_calibrated else 1, size=(600, 1))
    marks = model.parameters.simulate_scores(theta, np.arange(size), rng.random((600, size)))
    percent, margin = sit(CatEngine(model) if is_calibrated else uncalibrated(size), marks, rng)
    error = percent - 100 * marks.mean(axis=1)
    print(f"\n{size=} {is_calibrated=}: {error.mean():+.1f}, {margin.mean():.0f}, {(abs(error) <= margin).mean():.0%}")
    assert abs(error.mean()) < 3 * error.std() / 600**0.5
    assert 0.92 < (abs(error) <= margin).mean() < (0.98 if is_calibrated else 1)
    assert margin.mean() < 3 * error.std()


@pytest.mark.parametrize("engine", [CatEngine(bank(4, np.random.default_rng(1))), uncalibrated(4)])
def test_one_who_answered_the_whole_pool_gets_their_marks_with_no_margin(engine):
    result = result_of(engine, [2, 0, 3, 1], [0.7, 1, 0, 1])
    assert (result.percent, result.percent_margin) == (67.5, 0)


def test_in_an_uncalibrated_course_it_is_the_share_of_marks_and_never_certain():
    results = [result_of(uncalibrated(50), range(10), np.arange(10) < right) for right in (0, 8, 10)]
    assert [one.percent for one in results] == [0, 80, 100]
    assert all(15 < one.percent_margin < 30 for one in results)


def test_targets_weigh_by_their_shares_and_not_by_their_sizes():
    engine, targets = CatEngine(bank(20, np.random.default_rng(1))), (("few", 3.0), ("many", 1.0))
    result = result_of(engine, range(20), np.arange(20) < 5, Blueprint(max_items=4, targets=targets, max_exposure=1))
    assert (result.percent, result.percent_margin) == (75, 0)


def test_trials_excluded_and_retired_items_are_not_in_the_pool():
    engine = CatEngine(bank(7, np.random.default_rng(1)))
    blueprint = Blueprint(max_items=4, trials=1, trial_items=("q4",), exclude=("q5",), max_exposure=1)
    result = result_of(engine, range(5), [1, 1, 1, 0, 0], blueprint, retired=(6,))
    assert (result.percent, result.percent_margin) == (75, 0)
