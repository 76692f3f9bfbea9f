"""Computerized adaptive testing (CAT). Start with `engine`, which takes a batch of tests one step on.

A `blueprint` says what a test must be like. `constraints` narrow the items that may come next, one of the `selectors`
ranks them, and `stopping` and `pass_rule` end the test, whose `result` follows, with its `percent_score`.
`rescoring` weighs marks that were corrected later. `lacat` has the agents that use an LLM.
"""

from stepwell.cat.blueprint import Blueprint
from stepwell.cat.constraints.exposure_control import ExposureControl
from stepwell.cat.constraints.next_step import Purpose
from stepwell.cat.engine import CatEngine, warm_up
from stepwell.cat.pass_rule import Decision
from stepwell.cat.selectors.registry import SELECTORS
from stepwell.cat.sittings import Sittings
from stepwell.cat.stopping import StopReason

__all__ = [
    "SELECTORS",
    "Blueprint",
    "CatEngine",
    "Decision",
    "ExposureControl",
    "Purpose",
    "Sittings",
    "StopReason",
    "warm_up",
]
