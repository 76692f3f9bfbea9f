"""Using a course in every way, and asking it every question that changes nothing."""

import json
import zipfile
from dataclasses import dataclass, replace

import numpy as np
from google.protobuf.message_factory import GetMessageClass

from stepwell.client import CallError
from stepwell.client.courses import await_selector, fit_course
from stepwell.course.content import Content
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.assignments_pb2 import EndAttemptRequest
from stepwell_cli.wiring import all_services
from tests.support import assignments, dialogues, paths
from tests.support.calls import ARITHMETIC, SUMS, answer, edit, eventually, finish, record, response, start_test

ERASED = "forget-me"
ERASED_RESPONSES = (
    response(learner=ERASED, id="dated", time={"seconds": 1_700_000_000}),
    response(learner=ERASED, id="u"),
)

_NOT_SAVED = [f"stepwell/v1/{name}.proto" for name in ("deliveries", "platforms", "visits")]
READS = {
    method.name: method
    for service in all_services()
    for method in service.api.methods
    if not {"request_id"} & set(method.input_type.fields_by_name)
    and method.name not in ("RunLoad", "GuardPaths", "GuardDialogues", "OpenLink")
    and method.input_type.file.name not in _NOT_SAVED
}
"""Every call that changes a course has a request id, but for these four."""


@dataclass
class Used:
    course: str
    section: str
    finished_test: cat.Test
    open_test: cat.Test
    path: object
    dialogue: object
    assignment: str


async def use_in_every_way(client):
    course, rng = (await edit(client, ARITHMETIC)).name, np.random.default_rng(0)
    history = [
        response(item.id, float(rng.logistic() < ability - item.parameters.b), f"pupil-{n}", id=f"{n}-{item.id}")
        for n, ability in enumerate(rng.normal(size=40))
        for item in SUMS
    ]
    await record(client, course, *history, history=True, part_of={"id": "first", "files": "log.csv"})
    more = response(learner="pupil-0", id="more")
    await record(client, course, more, *history[:3], history=True, part_of={"id": "second", "files": "more.csv"})
    await fit_course(client, course, psy.FitSettings(kind="rasch", tracer="elo", force=True))
    typed = response("add-1", 0, id="typed", reply="1")
    await record(client, course, *ERASED_RESPONSES, typed, response(id="void"), response(id="mark", site="school.org"))
    await record(client, course, void_ids=["late"])
    for correction in ({"response_id": "void", "voided": True}, {"response_id": "mark", "score": 0.5}):
        await client.correct_response(psy.CorrectResponseRequest(course=course, **correction))
    await edit(client, Content((replace(SUMS[1], answer="1"),)), course)
    await start_test(client, course, ERASED)
    await client.erase_learner(psy.EraseLearnerRequest(course=course, learner=ERASED))
    await client.set_extra_time(cat.SetExtraTimeRequest(course=course, learner="007", extra_time={"percent": 25}))
    section = (await client.create_section(cat.CreateSectionRequest(course=course, settings={"max_items": 2}))).section
    await await_selector(client, course, "maat")
    await assignments.enrol(client, course, "007", "pupil-0", groups=["Blue"])
    homework = await assignments.assign(client, course, practice={"goals": ["add"]})
    await assignments.start(client, homework, "007")
    await client.end_attempt(EndAttemptRequest(**assignments.of(homework, "007")))
    path = await paths.next_of(client, await paths.start(client, course, "add", threshold=0.99))
    await paths.answer(client, path, score=1)
    dialogue = await dialogues.say(client, await dialogues.start(client, course, "stepped"), "12")
    finished = await finish(client, await start_test(client, course, max_items=2, exam="once", max_attempts=1))

    async def is_regraded():
        return not (await client.get_course(psy.GetCourseRequest(course=course))).course.regrading

    await eventually(is_regraded)
    still_open = await answer(client, await start_test(client, course, max_items=3), score=1)
    return Used(course, section.id, finished, still_open, path, dialogue, homework.id)


async def every_read(client, used, course=None):
    """The replies as text, by call, with the course under its first name. A refusal counts as a reply."""
    course = course or used.course
    values = {
        "course": course,
        "prefix": "",
        "learner": "007",
        "section_id": used.section,
        "path_id": used.path.id,
        "dialogue_id": used.dialogue.id,
        "test_id": used.finished_test.id,
        "pairs": [{"learner": "007", "item": item.id} for item in SUMS],
        "assignment_id": used.assignment,
        "item": "add-1",
        "concept": "add",
        "page_size": 1000,
        "recent": 100,
        **dict.fromkeys(("whole", "list_items", "list_seen"), True),
    }
    others = {
        "GetTest": [{"test_id": used.open_test.id}],
        "ListResponses": [{"learner": None}],
        "GetLearner": [{"learner": "pupil-3"}, {"learner": ERASED, "tell_erasure": True}],
        "StreamContent": [{"revision": 1}],
        "StreamLog": [{"as_sent": True}],
    }
    replies = {}
    for name, method in READS.items():
        call = getattr(client, "".join(f"_{c.lower()}" if c.isupper() else c for c in name)[1:])
        given = {field: values[field] for field in method.input_type.fields_by_name if field in values}
        given |= {"prefix": course} if name == "ListCourses" else {}
        for place, more in enumerate([{}, *others.get(name, ())]):
            request = GetMessageClass(method.input_type)(**given | more)
            try:
                reply = [part async for part in call(request)] if method.server_streaming else await call(request)
            except CallError as error:
                reply = f"{error.code.name}: {error}"
            replies[name, place] = str(reply).replace(course, used.course)
    return replies


def parts_of(path):
    """Each entry of an archive as a list of JSON values."""
    with zipfile.ZipFile(path) as file:
        texts = {name: file.read(name) for name in file.namelist()}
    return {
        n: [json.loads(line) for line in ([t] if n.endswith(".json") else t.splitlines())] for n, t in texts.items()
    }


def write_parts(parts, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, lines in parts.items():
            file.writestr(name, "".join(json.dumps(line) + "\n" for line in lines))
    return path
