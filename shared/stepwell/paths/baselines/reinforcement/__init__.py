"""The baselines that learn from rewards: a bandit, DQN, an actor-critic and CSEAL. Serving needs no torch.

The papers have one output for each item, which must learn every item's worth for every goal anew. These choose a
concept and then an item (`action_selection.py`), from `features.py`. That also replaces a recurrent encoder, which
would have to learn to count.
"""

from dataclasses import dataclass
from importlib import import_module

from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.torch_extra import check_torch
from stepwell.paths.baselines.reinforcement.policy import ScoringPolicy
from stepwell.paths.baselines.reinforcement.rollouts import RolloutCollector
from stepwell.paths.baselines.reinforcement.scorers import LinearScorer, Perceptron
from stepwell.paths.baselines.serving import load_weights
from stepwell.paths.policy import Policy
from stepwell.paths.training import Learnt, Material


@dataclass(frozen=True)
class ReinforcementKind:
    """The kind of policy that this package's `module` trains. With `navigates`, it keeps to cognitive navigation."""

    name: str
    module: str
    scorer: type[LinearScorer | Perceptron]
    why: str
    navigates: bool = False

    @property
    def needs_torch(self) -> bool:
        return self.scorer is Perceptron

    def train(self, material: Material) -> Learnt:
        if self.needs_torch:
            check_torch(f"training of the path policy {self.name}")
        collector = RolloutCollector(material, self.navigates)
        return collector.pack(self.name, import_module(f"{__name__}.{self.module}").train(collector))

    def __call__(self, model: CourseModel, weights: bytes = b"") -> Policy:
        return ScoringPolicy(model, load_weights(self.name, weights), self.scorer, self.why, self.navigates)


BANDIT = ReinforcementKind("bandit", "bandit", LinearScorer, "A contextual bandit expects the most from this at once.")
DQN = ReinforcementKind("dqn", "dqn", Perceptron, "A Q-network expects the most from this by the end of the path.")
ACTOR_CRITIC = ReinforcementKind("actor-critic", "actor_critic", Perceptron, "A trained actor rates this highest.")
CSEAL = ReinforcementKind(
    "cseal", "actor_critic", Perceptron, "A trained actor rates this highest of the moves open to it.", navigates=True
)
