import math

import pytest

from stepwell.assignments.conditions import Accommodation, Conditions, State
from stepwell.assignments.review import Review, ReviewTime
from stepwell.assignments.scoring import (
    Band,
    Counting,
    Score,
    ScoredAttempt,
    band_of,
    checked_bands,
    counted,
    goal_percent,
)
from stepwell.errors import InputError

WEEK = Conditions(opens=10, due=20, closes=30, max_attempts=2, time_limit=600)
BANDS = [Band("Not yet", 0), Band("Pass", 50), Band("Merit", 70)]


@pytest.mark.parametrize(
    ("now", "started", "has_open", "state"),
    [
        (9, 0, False, State.UPCOMING),
        (10, 0, False, State.OPEN),
        (25, 1, False, State.OPEN),
        (25, 2, True, State.IN_PROGRESS),
        (25, 2, False, State.DONE),
        (30, 1, True, State.CLOSED),
        (30, 2, False, State.DONE),
    ],
)
def test_where_a_learner_stands(now, started, has_open, state):
    assert WEEK.state(now, started, has_open=has_open) is state


def test_an_accommodation_adds_to_limits_and_makes_none():
    extra = Accommodation(extra_percent=50, extra_seconds=60, extra_attempts=1)
    assert WEEK.with_accommodation(extra) == Conditions(10, 20, 30, 3, 960)
    unlimited = Conditions(max_attempts=0).with_accommodation(extra)
    assert (unlimited.attempts_left(99), unlimited.time_limit) == (None, 0)


def test_a_later_due_date_keeps_it_open_for_that_learner_and_holds_back_the_review():
    assert WEEK.with_accommodation(Accommodation(due=25)).closes == 30
    assert WEEK.with_accommodation(Accommodation(due=40)).closes == 40
    closes = WEEK.closes_for_all([Accommodation(due=40), Accommodation(closes=35)])
    assert [time.starts(closes) for time in ReviewTime] == [-math.inf, 40, math.inf]


@pytest.mark.parametrize("dates", [(20, 20, 30), (10, 31, 30), (30, math.inf, 30)])
def test_dates_out_of_order_are_refused(dates):
    with pytest.raises(InputError, match="Move one of the two dates"):
        Conditions(*dates).check_dates()


def test_a_review_that_cannot_be_given_is_refused():
    with pytest.raises(InputError, match="sooner than the questions"):
        Review(ReviewTime.AT_ONCE, ReviewTime.AFTER_CLOSE, ReviewTime.AT_ONCE).check(30)
    with pytest.raises(InputError, match="closing time"):
        Review.with_defaults(score=ReviewTime.AFTER_CLOSE, ever_closes=False).check(math.inf)


@pytest.mark.parametrize(
    ("given", "marks"),
    [
        ({"ever_closes": False}, ReviewTime.AT_ONCE),
        ({"ever_closes": True}, ReviewTime.AFTER_CLOSE),
        ({"ever_closes": False, "score": ReviewTime.NEVER}, ReviewTime.AFTER_CLOSE),
        ({"ever_closes": True, "keys": ReviewTime.AT_ONCE}, ReviewTime.AT_ONCE),
        ({"ever_closes": False, "marks": ReviewTime.AFTER_CLOSE}, ReviewTime.AFTER_CLOSE),
    ],
)
def test_by_default_marks_wait_only_for_a_close_or_a_score(given, marks):
    assert Review.with_defaults(**given).marks is marks


def test_an_open_tests_time_limit_grows_or_goes_and_never_shrinks():
    changes = [(600, 900), (600, 300), (600, 0), (0, 300)]
    assert [Conditions(time_limit=now).with_at_least(was).time_limit for was, now in changes] == [900, 600, 0, 0]


def test_which_attempt_counts():
    attempts = [ScoredAttempt(Score(40, 6)), ScoredAttempt(Score(80, 3)), ScoredAttempt(Score(60, 2), late=True)]
    assert {one.name: (*counted(attempts, one).score, counted(attempts, one).late) for one in Counting} == {
        "HIGHEST": (80, 3, False),
        "FIRST": (40, 6, False),
        "LAST": (60, 2, True),
        "MEAN": (60, pytest.approx(7 / 3), True),
    }
    assert counted([], Counting.MEAN) is None


@pytest.mark.parametrize("counting", Counting)
def test_an_attempt_that_goes_on_counts_alone_and_never_lowers_a_grade(counting):
    going = ScoredAttempt(Score(10), finished=False)
    assert counted([going], counting).score.percent == 10
    assert counted([ScoredAttempt(Score(70)), going], counting).score.percent == 70


def test_only_a_mastered_goal_is_complete():
    assert [goal_percent(*given, 0.8) for given in [(0, 0), (0.4, 3), (0.8, 3)]] == [0, 50, 100]
    assert goal_percent(0.99, 2, 0.8) == pytest.approx(200 / 3)
    assert goal_percent(0.7999, 9, 0.8) == 99


def test_a_band_goes_by_the_percentage_as_it_is_shown():
    assert [band_of(percent, BANDS) for percent in (-3, 49.94, 49.96, 104)] == ["Not yet", "Not yet", "Pass", "Merit"]
    assert checked_bands(BANDS[::-1]) == BANDS


@pytest.mark.parametrize(
    ("bands", "words"),
    [
        (BANDS[1:], "under 50%"),
        ([*BANDS, Band("Good", 70)], "both start at 70%"),
        ([*BANDS, Band("Pass", 90)], "same name"),
        ([*BANDS, Band("Top", math.nan)], "from 0 to 100"),
    ],
)
def test_bands_with_a_gap_or_an_overlap_are_refused(bands, words):
    with pytest.raises(InputError, match=words):
        checked_bands(bands)
