"""The `gru4rec` baseline (Hidasi et al. 2016), served in NumPy: a GRU predicts the next item of a learner's log.

A softmax over concepts and one over their items replace the paper's ranking loss.
"""

import numpy as np
from scipy.special import expit

from stepwell.arrays import Floats, Indices
from stepwell.course.log import RIGHT_FROM
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.torch_extra import import_with_torch
from stepwell.measurement.weights import names_of
from stepwell.paths.baselines.imitation.policy import ImitationPolicy, training_histories
from stepwell.paths.policy import PathState
from stepwell.paths.training import Learnt, Material

HISTORY_LENGTH = 20
"""The network reads this many of the latest responses."""


class Gru4RecPolicy(ImitationPolicy):
    """P(item) = P(its first concept) P(item | concept). An item that training did not know has the mean's weights."""

    name = "gru4rec"
    needs_torch = True

    @classmethod
    def train(cls, material: Material) -> Learnt:
        training = import_with_torch(f"{__package__}.gru4rec_training", f"training of the path policy {cls.name}")
        arrays, curve = training.train(material, training_histories(cls.name, material))
        return Learnt(cls.pack_with_best_reach(material, arrays), curve, "log likelihood of the next item", "updates")

    def __init__(self, model: CourseModel, weights: bytes = b"") -> None:
        super().__init__(model, weights)
        items = {name: row for row, name in enumerate(names_of(self._arrays["items"]))}
        concepts = {name: row for row, name in enumerate(names_of(self._arrays["concepts"]))}
        # The last row of each table is for what has no weights of its own.
        self._codes = np.array([items.get(name, len(items)) for name in model.parameters.ids], dtype=np.intp)
        known = np.array([concepts.get(name, len(concepts)) for name in model.content.concepts], dtype=np.intp)
        self._concepts = known[first_concepts(model)]

    def merits(self, state: PathState, items: Indices) -> tuple[Floats, str]:
        weights, hidden = self._arrays, self.hidden_state(state)
        by_item = np.exp((weights["item_out"] @ hidden + weights["item_bias"]).clip(-30, 30))[self._codes]
        totals = np.bincount(self._concepts, by_item)
        by_concept, concepts = weights["concept_out"] @ hidden + weights["concept_bias"], self._concepts[items]
        merits = by_concept[concepts] + np.log(by_item[items] / totals[concepts])
        return merits, "a network trained on the log finds this the likeliest"

    def hidden_state(self, state: PathState) -> Floats:
        """Return the hidden state after the latest responses, computed as torch's GRU does."""
        scores = state.scores if len(state.scores) == len(state.done) else [np.nan] * len(state.done)
        latest = [*state.past, *zip(state.done, scores, strict=True)][-HISTORY_LENGTH:]
        items, right = [item for item, _ in latest], [int(score >= RIGHT_FROM) for _, score in latest]
        weights = self._arrays
        inputs = weights["item_in"][self._codes[items]] + weights["concept_in"][self._concepts[items], right]
        onward, bias = weights["gru.weight_hh_l0"], weights["gru.bias_hh_l0"]
        width = onward.shape[1]
        hidden = np.zeros(width, dtype=np.float32)
        for given in inputs @ weights["gru.weight_ih_l0"].T + weights["gru.bias_ih_l0"]:
            kept = onward @ hidden + bias
            gates = expit(given[: 2 * width] + kept[: 2 * width])
            new = np.tanh(given[2 * width :] + gates[:width] * kept[2 * width :])
            hidden = new + gates[width:] * (hidden - new)
        return hidden.astype(np.float64)


def first_concepts(model: CourseModel) -> Indices:
    links = model.item_concepts
    return np.asarray(links.indices[links.indptr[:-1]], dtype=np.int32)
