"""Short ways to make the calls that many tests need."""

import asyncio
import time
import uuid
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from stepwell.client import CallError
from stepwell.client.convert.messages import content_message
from stepwell.client.courses import fetch_log
from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters, Step
from stepwell.runtime.db.pipeline import PipelinedConnection
from stepwell.runtime.sessions.step_log import decode_step
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.response_pb2 import Answer, Response

STEPPED = Item(
    "stepped",
    ("multiply",),
    "What is 3 x 4 + 5?",
    answer="17",
    steps=(Step("What is 3 x 4?", "12", hints=("Add 4 three times.",)), Step("Now add 5.", "17", hints=("Count on.",))),
    parameters=Parameters(0.3, 0),
)
CHOICE = Item(
    "choice",
    ("multiply",),
    "Which is prime?",
    ("four", "six", "seven", "nine"),
    "seven",
    hints=("Try dividing by 2 and by 3.",),
    parameters=Parameters(0.3, 0),
)
SUMS = tuple(
    Item(f"{concept}-{n}", (concept,), f"Type {100 + n}.", answer=str(100 + n), parameters=Parameters(1.5, n / 3 - 1.5))
    for concept in ("add", "multiply")
    for n in range(10)
)
ARITHMETIC = Content((*SUMS, STEPPED, CHOICE), (("add", "multiply"),))


def unique(stem="course"):
    return f"{stem}-{uuid.uuid4().hex[:12]}"


async def edit(client, content, course=None):
    request = psy.EditCourseRequest(course=course or unique(), content=content_message(content))
    return (await client.edit_course(request)).course


async def record(client, course, *responses, **options):
    return await client.record_responses(psy.RecordResponsesRequest(course=course, responses=responses, **options))


def response(item="add-5", score=1.0, learner="007", **more):
    return Response(learner=learner, item=item, score=score, **more)


async def learner_in(client, course, learner="007", after=(), **options):
    return await client.get_learner(psy.GetLearnerRequest(course=course, learner=learner, after=after), **options)


def mastery_of(reply):
    return {entry.concept: entry.value for entry in reply.mastery}


async def start_test(client, course, learner="007", **settings):
    request = cat.StartTestRequest(course=course, learner=learner, settings=cat.TestSettings(**settings))
    return (await client.start_test(request, within=120)).test


def answering(test, request_id="", **answer):
    return cat.AnswerTestRequest(
        course=test.course, request_id=request_id, test_id=test.id, version=test.version, answer=Answer(**answer)
    )


async def answer(client, test, **given):
    return (await client.answer_test(answering(test, **given))).test


async def finish(client, test):
    while not test.stop_reason:
        test = await answer(client, test, score=len(test.asked) % 2)
    return test


async def stored_ids(client, course):
    return (await fetch_log(client, course)).details["id"].to_list()


@contextmanager
def refused(code, match):
    with pytest.raises(CallError, match=match) as caught:
        yield
    assert caught.value.code.name == code


async def eventually(check, seconds=120):
    """The first true result of an async check."""
    began = time.monotonic()
    while not (result := await check()):
        waited = time.monotonic() - began
        assert waited < seconds, "It never happened."
        # A long wait asks less often, and leaves the processor to the servers.
        await asyncio.sleep(min(max(0.05, waited / 20), 0.25))
    return result


def connected(database_url):
    own = {"creator": lambda: PipelinedConnection.connect(database_url)} if "postgresql:" in database_url else {}
    address = database_url.replace("postgresql:", "postgresql+psycopg:")
    return sa.create_engine(address, poolclass=sa.NullPool, **own).connect()


def rows_in(database_url, table):
    with connected(database_url) as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(sa.table(table)))


def _unpacked(row):
    return [decode_step(1, value) if name == "step" and isinstance(value, bytes) else value for name, value in row]


def tables_holding(database_url, text):
    """The names of the tables in which the text appears, inside a payload too."""
    with connected(database_url) as connection:

        def holds(table):
            rows = connection.execute(sa.select(sa.text("*")).select_from(sa.table(table)))
            names, found = list(rows.keys()), rows.all()
            if "step" in names:
                found = [_unpacked(zip(names, row, strict=True)) for row in found]
            return any(text in repr(tuple(row)) for row in found)

        return set(filter(holds, sa.inspect(connection).get_table_names()))
