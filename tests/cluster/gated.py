"""`stepwell serve`, with gates at which a test can hold a service's work."""

import asyncio
import dataclasses
import importlib
import os
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.probes import wait_until
from deploy.local.cluster import GATEWAY


class Gate:
    """Files in a folder, so that it works between processes."""

    def __init__(self, folder, name):
        self._closed, self._reached = Path(folder, f"{name}.closed"), Path(folder, f"{name}.reached")

    @contextmanager
    def closed(self):
        self._reached.unlink(missing_ok=True)
        self._closed.touch()
        try:
            yield self
        finally:
            self._closed.unlink()

    async def reached(self):
        async def check():
            return self._reached.exists()

        await wait_until(f"{self._reached.name} exists", check)

    def holds(self):
        if closed := self._closed.exists():
            self._reached.touch()
        return closed


def gate_saving(parts, gate):
    """After a batch's work, and before its commit."""

    def gated(consumer):
        def apply(transaction, events):
            rejections = list(consumer.apply(transaction, events) or ())
            while gate.holds():
                time.sleep(0.02)
            return rejections

        return dataclasses.replace(consumer, apply=apply)

    return dataclasses.replace(parts, consumers=[gated(consumer) for consumer in parts.consumers])


def gate_answering(parts, gate):
    answer_test = parts.servicer.answer_test

    async def gated(request):
        while gate.holds():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        return await answer_test(request)

    parts.servicer.answer_test = gated
    return parts


def gate_fitting(gate):
    from stepwell.measurement import pipeline

    fit = pipeline.fit_model

    def gated(*arguments, **options):
        # Busy in Python, so that the event loop must fight it for the GIL.
        while gate.holds():
            sum(number for number in range(1_000_000))
        return fit(*arguments, **options)

    pipeline.fit_model = gated


def gate_joining(gate):
    from faststream.kafka import KafkaBroker

    start = KafkaBroker.start

    async def gated(broker):
        while gate.holds():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await start(broker)

    KafkaBroker.start = gated


def shorten_leases():
    """So that a test need not wait long for the jobs of a replica that it killed."""
    from stepwell.runtime.jobs import leases

    leases._LEASE_SECONDS, leases._POLL_SECONDS = 5, 0.5


def serve(arguments, folder):
    from stepwell_cli.main import main

    if os.environ.get("SHORT_LEASES"):
        shorten_leases()
    if arguments[1] != GATEWAY:
        gate_service(arguments[1], folder)
    main(arguments)


def gate_service(name, folder):
    gate_joining(Gate(folder, "joining"))
    service = importlib.import_module(f"stepwell_{name.replace('-', '_')}.service").SERVICE
    build = service.build

    async def gated_build(*given):
        parts = await build(*given)
        if service.name == "cat-selector":
            return gate_answering(parts, Gate(folder, "answering"))
        if service.name == "psychometrics-inference":
            gate_fitting(Gate(folder, "fitting"))
            return gate_saving(parts, Gate(folder, "saving"))
        return parts

    object.__setattr__(service, "build", gated_build)
