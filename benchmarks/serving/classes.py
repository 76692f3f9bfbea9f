"""CPU milliseconds of a page of the gradebook or the grid in a class of 5,000, beside a peer with a class of 50."""

import asyncio
import random
import statistics
from dataclasses import dataclass
from typing import Any

import httpx2
import sqlalchemy as sa

from benchmarks.comparison import ROUNDS, Comparison
from benchmarks.harness.course import new_course
from benchmarks.harness.installation import Installation, one_process
from benchmarks.harness.probes import wait_until
from benchmarks.harness.process_usage import CpuMeter
from stepwell.client import Client
from stepwell.limits import PAGE_SIZE as LARGEST_PAGE
from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.sql import insert_all
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.event_loop import run_event_loop
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.assignments_pb2 import Assignment, CreateAssignmentRequest, Grade, Score
from stepwell.v1.cat_pb2 import TestSettings
from stepwell.v1.psychometrics_pb2 import RecordResponsesRequest
from stepwell_classroom.assignments.tables import grades
from stepwell_classroom.classes.rankings import rank_grades
from stepwell_gateway.console.paging import PAGE_SIZE

FEW, MANY = 50, 5_000
ASSIGNMENTS, CONCEPTS, RESPONSES_EACH = 10, 200, 20
MARKED = 0.9
GROUP = "seminar"
"""It has 50 members in both classes, so that each page is full. In the large class they lie far apart."""
REQUESTS = 8
MAX_RATIO = 3


@dataclass(frozen=True)
class _Case:
    """A page to measure. The sort "assignment" stands for the first one's id."""

    page: str
    sort: str
    down: bool = False
    is_last: bool = False
    group: str = ""
    search: str = ""
    state: str = ""

    def __str__(self) -> str:
        words = [f"{self.page.capitalize()} by {self.sort}", "reversed" * self.down, "last page" * self.is_last]
        words += ["one group" * bool(self.group), "a search with one hit" * bool(self.search)]
        return ", ".join(filter(None, [*words, self.state and f"{self.state} work, which nobody has"]))


_ORDERS = {"gradebook": ("name", "mean", "assignment"), "grid": ("mastery", "name")}
CASES = (
    *(
        case
        for page, sorts in _ORDERS.items()
        for sort in sorts
        for case in (_Case(page, sort), _Case(page, sort, down=True, is_last=True), _Case(page, sort, group=GROUP))
    ),
    _Case("gradebook", "name", search="learner-00042"),
    _Case("gradebook", "name", state="late"),
    _Case("gradebook", "name", state="missing"),
)


@dataclass(frozen=True)
class _Class:
    installation: Installation
    client: Client
    course: str
    size: int
    assignment: str

    @classmethod
    async def fill(cls, installation: Installation, client: Client, size: int) -> "_Class":
        """Make a class with marks and answers, and wait until its grid is in order."""
        course, learners = await new_course(client, concepts=CONCEPTS), [f"learner-{n:05}" for n in range(size)]
        rng = random.Random(0)
        answers = [course.response(one, rng.randrange(10**6)) for one in learners for _ in range(RESPONSES_EACH)]
        for start in range(0, len(answers), 10_000):
            part = RecordResponsesRequest(course=course.name, responses=answers[start : start + 10_000], history=True)
            await client.record_responses(part, within=600)
        members = [
            classes.Member(
                learner=one, name=f"Name {rng.random()}", groups=[GROUP if n % (size // FEW) == 0 else "rest"]
            )
            for n, one in enumerate(learners)
        ]
        await client.add_members(classes.AddMembersRequest(course=course.name, members=members))
        assignments = []
        for number in range(ASSIGNMENTS):
            quiz = Assignment(name=f"Quiz {number}", test=TestSettings())
            request = CreateAssignmentRequest(course=course.name, assignment=quiz)
            assignments.append((await client.create_assignment(request, within=120)).assignment)
            await asyncio.to_thread(_store_marks, installation, assignments[-1], learners, rng)

        async def is_in_order() -> bool:
            return not (await client.get_grid(classes.GetGridRequest(course=course.name, page_size=1))).reordering

        await installation.drain()
        await wait_until("the grid is in order", is_in_order, 600, every=1)
        return cls(installation, client, course.name, size, assignments[0].id)

    async def address(self, case: _Case) -> httpx2.URL:
        sort = self.assignment if case.sort == "assignment" else case.sort
        query = {"sort": sort, "down": case.down, "group": case.group, "q": case.search, "state": case.state}
        asked: dict[str, Any] = {"course": self.course, "term_id": "1", "sort": sort, "descending": case.down}
        token, to_skip = "", (self.size - PAGE_SIZE) * case.is_last
        while to_skip:
            asked |= {"page_size": min(to_skip, LARGEST_PAGE), "page_token": token}
            if case.page == "grid":
                token = (await self.client.get_grid(classes.GetGridRequest(**asked))).next_page_token
            else:
                token = (await self.client.get_gradebook(classes.GetGradebookRequest(**asked))).next_page_token
            to_skip -= asked["page_size"]
        page = f"{self.installation.https[0]}/courses/{self.course}/{case.page}"
        return httpx2.URL(page, params=query | {"after": token})


def _store_marks(installation: Installation, assignment: Assignment, learners: list[str], rng: random.Random) -> None:
    """Store grades as the classroom does. To sit 45,000 tests would take much longer, and change no page's cost."""
    scores = {one: Score(percent=100 * rng.random(), margin=8) for one in learners if rng.random() < MARKED}
    made = [Grade(assignment_id=assignment.id, learner=one, score=score, attempts=1) for one, score in scores.items()]
    shared = {"course": assignment.course, "assignment": assignment.id, "created": 0.0, "format": FORMAT}
    rows = [shared | {"learner": g.learner, "percent": g.score.percent, "grade": g.SerializeToString()} for g in made]
    engine = sa.create_engine(f"sqlite:///{installation.database}", poolclass=sa.NullPool, connect_args={"timeout": 60})
    with engine.begin() as connection:
        insert_all(connection, grades, rows)
        rank_grades(Transaction(connection, "classroom"), assignment, made)


async def _milliseconds(http: httpx2.AsyncClient, meter: CpuMeter, address: httpx2.URL, case: _Case) -> float:
    async with meter.measure() as spent:
        pages = [(await http.get(address)).raise_for_status() for _ in range(REQUESTS)]
    rows = 1 if case.search else 0 if case.state else PAGE_SIZE
    if (shown := pages[0].text.count('<th scope="row">')) != rows:
        raise RuntimeError(f"{address} shows {shown} learners, and not {rows}.")
    return 1000 * sum(spent.values()) / REQUESTS


def run() -> list[Comparison]:
    with one_process() as large, one_process() as small:
        return run_event_loop(_compare(large, small))


async def _compare(large: Installation, small: Installation) -> list[Comparison]:
    async with (
        Client(large.server) as to_large,
        Client(small.server) as to_small,
        httpx2.AsyncClient(trust_env=False, timeout=120) as http,
    ):
        sides = await _Class.fill(large, to_large, MANY), await _Class.fill(small, to_small, FEW)
        meters, rows = [await CpuMeter.at_rest(side.installation.pids) for side in sides], []
        for case in CASES:
            both = [(meter, await side.address(case)) for meter, side in zip(meters, sides, strict=True)]
            for _, address in both:
                await http.get(address)
            rounds = [[await _milliseconds(http, *side, case) for side in both] for _ in range(ROUNDS)]
            ours, peer = map(statistics.median, zip(*rounds, strict=True))
            rows.append(Comparison.of_cost(str(case), ours, peer, at_most=MAX_RATIO, digits=1))
        return rows
