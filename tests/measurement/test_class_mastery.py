import networkx as nx
import numpy as np

from stepwell.measurement.learner_state import class_mastery
from stepwell.measurement.learner_state.mastery import Mastery


def mastery(value, answers):
    value = np.array(value, dtype=float)
    return Mastery(value, np.array(answers, dtype=float), value, value)


CLASS = mastery([[0.9, 0, 0], [0.5, 0.1, 0], [0, 0, 0], [0.9, 0.3, 0]], [[5, 0, 0], [4, 4, 0], [0, 0, 0], [2, 3, 0]])


def test_what_is_not_assessed_is_not_weak():
    np.testing.assert_allclose(class_mastery.mean_mastery(CLASS), [0.9, 0.3, np.nan, 0.6])
    assert class_mastery.levels(CLASS)[[0, 3]].tolist() == [["mastered", "none", "none"], ["partial", "weak", "none"]]
    standings = [
        (one.concept, one.assessed, one.mastered, one.weakest) for one in class_mastery.concept_standings(CLASS)
    ]
    assert standings == [(1, 2, 0, [1, 3]), (0, 3, 1, [1, 3]), (2, 0, 0, [])]


def test_one_learners_slip_is_not_the_weakest_concept_of_a_class():
    many = mastery([[0, 0.4]] * 8, [[1, 4]] + [[0, 4]] * 7)
    assert [one.concept for one in class_mastery.concept_standings(many)] == [1, 0]


def test_the_next_step_is_the_weak_prerequisite_at_the_root():
    graph = nx.DiGraph([("count", "add"), ("add", "times"), ("times", "powers"), ("signs", "powers"), ("idea", "add")])
    concepts = ["count", "signs", "add", "times", "powers"]
    gaps = class_mastery.learner_gaps(graph, concepts, mastery([0.9, 0, 0.6, 0.4, 0.1], [5, 0, 5, 5, 5]))
    assert gaps == [
        ("powers", ["times", "signs"], "add"),
        ("times", ["add"], "add"),
        ("add", [], "add"),
        ("signs", [], "signs"),
    ]
