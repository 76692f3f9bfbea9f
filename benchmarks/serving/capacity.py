"""The highest rate of simulated learners within an objective, and its CPU, beside a peer that is the last release."""

import asyncio
import itertools
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.comparison import Comparison
from benchmarks.harness.course import new_course
from benchmarks.harness.installation import SERVING, Installation, clustered, one_process
from benchmarks.harness.last_release import VERSION, last_release
from benchmarks.harness.probes import wait_until_consuming
from benchmarks.harness.process_usage import CpuMeter
from benchmarks.harness.testbed import start_testbed
from stepwell.client import Client
from stepwell.load import forks
from stepwell.load.generator import LoadGenerator
from stepwell.load.grpc_target import GrpcTarget
from stepwell.load.plan import Plan
from stepwell.load.population import build_populations, fit_learners
from stepwell.load.results.objectives import parse_objectives
from stepwell.load.results.rate_search import LoadRun, run_to_report, search_highest_rate
from stepwell.runtime.event_loop import run_event_loop
from stepwell_cli.output import print_text

OBJECTIVE = "p99=500ms"
PLAN = Plan(rate=20, duration=10, think=0.1, timeout=5)
"""A short think time lets the number of active learners level off within a short run."""
TRIALS, WARM_UP_SECONDS, COSTING_SECONDS = 6, 4, 20
MAX_CPU_RATIO = 0.4
LEARNER_COUNTS, SECONDS_PER_ANSWER, UTILISATION = (100_000, 1_000_000), 30, 0.5


@dataclass(frozen=True)
class CpuCosts:
    """CPU seconds during `trial`: of each part, less what it uses when idle, and of the load generator."""

    trial: LoadRun
    parts: Mapping[str, float]
    generator: float

    @property
    def ms_an_answer(self) -> float:
        return 1000 * sum(self.parts.values()) / self.trial.tally.acknowledged


class Trials:
    """Runs of the default mix of activities on one installation, each with learners of its own."""

    def __init__(self, stepwell: Installation, generator: LoadGenerator, plan: Plan) -> None:
        self._stepwell, self._generator, self._plan = stepwell, generator, plan
        self._numbers = itertools.count(1)

    async def fastest(self) -> LoadRun:
        """Return the fastest trial that met the objective."""
        # A first trial that missed because the servers were cold would cap the search.
        await self._run(replace(self._plan, rate=self._plan.rate / 4, duration=WARM_UP_SECONDS))
        return run_to_report(await search_highest_rate(self._plan, self._run, TRIALS))

    async def costs(self, rate: float) -> CpuCosts:
        """Return the costs of a longer trial at that rate of learners, until its events are consumed."""
        await self._stepwell.drain()
        meter, start = await CpuMeter.at_rest(self._stepwell.pids), time.process_time()
        async with meter.measure() as spent:
            trial = await self._run(replace(self._plan, rate=rate, duration=COSTING_SECONDS))
            generator = time.process_time() - start
            await self._stepwell.drain()
        return CpuCosts(trial, spent, generator)

    async def _run(self, plan: Plan) -> LoadRun:
        plan = replace(plan, trial=next(self._numbers))
        await self._generator.run(plan, self._generator.prepare())
        return LoadRun(plan, self._generator.tally(), parse_objectives([OBJECTIVE], plan.timeout))


@asynccontextmanager
async def _trials(stepwell: Installation) -> AsyncIterator[Trials]:
    async with Client(stepwell.server) as client:
        courses: list[str] = []
        await forks.create_forks(client, "load", [(await new_course(client)).name], courses)
        plan = replace(PLAN, courses=tuple(courses))
        generator = LoadGenerator(
            GrpcTarget(client), await build_populations(client, plan, partial(fit_learners, client, "irt"))
        )
        await generator.warm_up(plan)
        yield Trials(stepwell, generator, plan)


def run() -> list[Comparison]:
    with one_process() as stepwell:
        single, _ = run_event_loop(_measure(stepwell, costed=False))
    with last_release() as release, start_testbed() as testbed:
        with clustered(testbed, [name for name in SERVING if name != "classroom"], release) as (stepwell, cluster):
            asyncio.run(wait_until_consuming(cluster))
            peer, (peer_costs,) = run_event_loop(_measure(stepwell))
        with clustered(testbed) as (stepwell, cluster):
            asyncio.run(wait_until_consuming(cluster))
            ours, (costs, at_peers_rate) = run_event_loop(_measure(stepwell, peer.plan.rate))
    forms = {"One process": single, "Cluster": ours, f"Cluster of {VERSION}": peer}
    print_text("\n".join([*_capacity_table(forms), "", *_sizing_table(costs), ""]))
    at_best = Comparison.of_cost(
        "Cluster: CPU ms an answer, each at its highest rate",
        costs.ms_an_answer,
        peer_costs.ms_an_answer,
        at_most=MAX_CPU_RATIO,
        digits=2,
    )
    return [
        Comparison.without_target(f"One process: answers a second within {OBJECTIVE}", _capacity_cells(single)[1]),
        Comparison(f"Cluster: answers a second within {OBJECTIVE}", _capacity_cells(ours)[1], _capacity_cells(peer)[1]),
        at_best if ours.passed and peer.passed else replace(at_best, result="no rate passed", met=False),
        Comparison.of_cost(
            "Cluster: CPU ms an answer, both at the peer's rate",
            at_peers_rate.ms_an_answer,
            peer_costs.ms_an_answer,
            at_most=None,
            digits=2,
        ),
    ]


async def _measure(stepwell: Installation, *rates: float, costed: bool = True) -> tuple[LoadRun, list[CpuCosts]]:
    """Return the fastest trial that passed and, if `costed`, the costs at its rate and then at each of `rates`."""
    async with _trials(stepwell) as trials:
        best = await trials.fastest()
        return best, [await trials.costs(rate) for rate in (best.plan.rate, *rates) if costed]


def _capacity_cells(trial: LoadRun) -> list[str]:
    """Return calls and answers a second, p50 and p99 in ms, and how many learners at once that rate serves."""
    calls, seconds = trial.tally.all_calls, trial.plan.duration
    rates = (f"{count / seconds:,.0f}" for count in (calls.times.count, trial.tally.acknowledged))
    times = (f"{1000 * calls.times.percentile(percentile):,.0f}" for percentile in (50, 99))
    crowd = f"{round(trial.tally.acknowledged / seconds * SECONDS_PER_ANSWER, -2):,.0f}"
    return [*rates, *times, crowd if trial.passed else "no rate passed"]


def _markdown(headings: list[str], rows: list[list[str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return [lines[0], "|---|" + "--:|" * (len(headings) - 1), *lines[1:]]


def _capacity_table(forms: Mapping[str, LoadRun]) -> list[str]:
    rates = [f"{what} a second" for what in ("Calls", "Answers")]
    headings = ["Form", *rates, "p50, ms", "p99, ms", f"Learners at once, at {SECONDS_PER_ANSWER} s an answer"]
    return _markdown(headings, [[form, *_capacity_cells(trial)] for form, trial in forms.items()])


def _sizing_table(costs: CpuCosts) -> list[str]:
    tally = costs.trial.tally
    calls, answers = tally.all_calls.times.count, tally.acknowledged

    def cores(seconds: float) -> list[int]:
        return [math.ceil(crowd / SECONDS_PER_ANSWER * seconds / answers / UTILISATION) for crowd in LEARNER_COUNTS]

    def row(name: str, seconds: float, counts: list[int]) -> list[str]:
        return [name, f"{1000 * seconds / calls:.2f}", f"{1000 * seconds / answers:.2f}", *(f"{n:,}" for n in counts)]

    served = costs.parts
    totals = [sum(column) for column in zip(*map(cores, served.values()), strict=True)]
    rows = [row(name, seconds, cores(seconds)) for name, seconds in served.items()]
    rows.append(row("**All of these**", sum(served.values()), totals))
    rows.append(row("Workers to test it", costs.generator, cores(costs.generator)))
    headings = ["Part", "CPU ms a call", "CPU ms an answer", *(f"Cores for {crowd:,}" for crowd in LEARNER_COUNTS)]
    return _markdown(headings, rows)
