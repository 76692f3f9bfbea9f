import numpy as np
import pytest

from stepwell.cat import Blueprint, CatEngine, Decision
from stepwell.measurement.irt import ItemParameters
from tests.cat.test_percent_score import result_of

PASSING = Blueprint(max_items=8, pass_mark=0.0, confidence=0.8, max_exposure=1)


def engine_with(a, b, c=0.0):
    """Item 0 has these parameters."""
    slopes, difficulties, guessing = np.full(300, 1.2), np.linspace(-2, 2, 300), np.zeros(300)
    slopes[0], difficulties[0], guessing[0] = a, b, c
    return CatEngine(ItemParameters(tuple(f"q{n}" for n in range(300)), slopes, difficulties, guessing))


@pytest.mark.parametrize("wrongly_keyed", [(0.05, 14), (0.0, 0), (-0.6, -2.5), (-2.5, 0.2), (1.0, 9, 0.2), (1.4, 0.3)])
def test_a_score_follows_its_corrected_mark_whatever_the_items_parameters(wrongly_keyed):
    engine, rng = engine_with(*wrongly_keyed), np.random.default_rng(0)
    rank = {Decision.FAIL: 0, Decision.UNSURE: 1, Decision.PASS: 2}
    for _ in range(30):
        asked = [0, *rng.choice(np.arange(1, 300), 7, replace=False)]
        first = (rng.random(8) < rng.random()).astype(float)
        before = result_of(engine, asked, first, PASSING)
        after = result_of(engine, asked, [1 - first[0], *first[1:]], PASSING, first_scores=first)
        direction = 1 - 2 * first[0]
        assert direction * (after.theta - before.theta) > 0.01
        assert direction * (after.percent - before.percent) > 100 / 300
        assert direction * (rank[after.decision] - rank[before.decision]) >= 0
        assert result_of(engine, asked, first, PASSING, first_scores=first) == before


def test_an_item_with_sound_parameters_counts_as_if_it_had_been_marked_so_at_first():
    engine, asked = engine_with(1.4, 0.3, 0.2), [0, 100, 200]
    corrected = result_of(engine, asked, [1, 1, 0], PASSING, first_scores=np.array([0.0, 1, 0]))
    assert corrected == result_of(engine, asked, [1, 1, 0], PASSING)


def test_a_flat_item_counts_as_a_typical_one():
    corrected = result_of(engine_with(0.05, 14), [0, 100, 200], [1, 1, 0], first_scores=np.array([0.0, 1, 0]))
    assert corrected.theta == pytest.approx(result_of(engine_with(1.2, 0), [0, 100, 200], [1, 1, 0]).theta, abs=0.02)
