"""Stepwell, an adaptive-learning engine.

The Python interface is the names in `__all__` here, in `stepwell.plugins` and in `stepwell.load`, with the messages in
`stepwell.v1`. All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepwell.client import CallError, Client
    from stepwell.course.content import Content
    from stepwell.course.files import Course, read_course
    from stepwell.course.items import Item
    from stepwell.course.log import Log
    from stepwell.errors import InputError
    from stepwell.measurement.ability import Abilities
    from stepwell.measurement.calibration import Calibration
    from stepwell.measurement.irt import ItemParameters
    from stepwell.notebook import Analysis, Trace, abilities, analyze, calibrate, trace

__all__ = [
    "Abilities",
    "Analysis",
    "Calibration",
    "CallError",
    "Client",
    "Content",
    "Course",
    "InputError",
    "Item",
    "ItemParameters",
    "Log",
    "Trace",
    "abilities",
    "analyze",
    "calibrate",
    "read_course",
    "trace",
]

_MODULES = {
    "Abilities": "stepwell.measurement.ability",
    "Calibration": "stepwell.measurement.calibration",
    "CallError": "stepwell.client",
    "Client": "stepwell.client",
    "Content": "stepwell.course.content",
    "Course": "stepwell.course.files",
    "InputError": "stepwell.errors",
    "Item": "stepwell.course.items",
    "ItemParameters": "stepwell.measurement.irt",
    "Log": "stepwell.course.log",
    "read_course": "stepwell.course.files",
    **dict.fromkeys(("Analysis", "Trace", "abilities", "analyze", "calibrate", "trace"), "stepwell.notebook"),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a client does not wait for the compiler, nor `--help` for anything.
    if name not in _MODULES:
        raise AttributeError(f"module 'stepwell' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
