"""torch is an optional extra, imported only when a method that needs it is first used."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from stepwell.errors import InputError


class NeedsTorch(InputError):
    """A neural method was asked for, and torch is not installed."""


def has_torch() -> bool:
    return find_spec("torch") is not None


def check_torch(method: str) -> None:
    """Raise `NeedsTorch` if torch is not installed. `method` names what needs it, such as "tracer dkt"."""
    if not has_torch():
        raise NeedsTorch(f"The {method} needs torch. Install it with: pip install 'stepwell[torch]'")


def import_with_torch(module: str, method: str) -> ModuleType:
    """Import a module that imports torch."""
    check_torch(method)
    return import_module(module)
