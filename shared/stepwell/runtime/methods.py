"""Telling a caller which of a kind's methods this service can run."""

import asyncio
from typing import Any

from stepwell.measurement.torch_extra import has_torch
from stepwell.registry import Registry
from stepwell.v1.methods_pb2 import Method


async def list_methods(registry: Registry[Any]) -> list[Method]:
    """Return every method of the registry. Another package's is loaded to find out, which may take a while."""
    return await asyncio.to_thread(lambda: [_described(registry, name) for name in registry.names()])


def _described(registry: Registry[Any], name: str) -> Method:
    try:
        lacks_torch = getattr(registry.get(name), "needs_torch", False) and not has_torch()
    except ImportError as error:
        return Method(name=name, unavailable=f"needs {error.name or 'another package'}")
    return Method(name=name, unavailable="needs torch" if lacks_torch else "")
