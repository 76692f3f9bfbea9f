"""The neural selectors, BOBCAT and NCAT. Start with `network`. Only this file loads without torch."""

from dataclasses import dataclass
from typing import Any

from stepwell.cat.sittings import Selector
from stepwell.course.log import Log
from stepwell.errors import NotTrained
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.torch_extra import check_torch, import_with_torch


@dataclass(frozen=True)
class NeuralSelectorKind:
    """The selector whose network is the class `network` in this package's module `name`."""

    name: str
    network: str
    needs_torch = True

    def train(self, model: CourseModel, log: Log, seed: int) -> bytes:
        network_class = self._network_class()
        from stepwell.cat.selectors.neural.training import fit_weights

        return fit_weights(self.name, network_class, model, log, seed)

    def __call__(self, model: CourseModel, weights: bytes = b"") -> Selector:
        # A test that starts before the training has ended must not wait for torch to load.
        check_torch(f"selector {self.name}")
        if not weights:
            raise NotTrained(
                f"The selector {self.name} learns from a log, and has not been trained. "
                "Train it on the course's answers, or use the selector mfi."
            )
        from stepwell.cat.selectors.neural.serving import NeuralSelector

        return NeuralSelector(self.name, self._network_class(), model, weights)

    def _network_class(self) -> Any:
        return getattr(import_with_torch(f"{__name__}.{self.name}", f"selector {self.name}"), self.network)
