"""What becomes of a file's rows in a course that has responses. The rule is the client's, so one form will do."""

import json
import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from stepwell.client import CallError, Client
from stepwell.client.course_import.history import list_imports, undo_import
from stepwell.client.course_import.importer import import_course
from stepwell.client.courses import fetch_log, upload_course
from stepwell.course.files import read_course
from stepwell.course.updates.response_matching import AmbiguousImport, Repeats
from stepwell.errors import InputError
from stepwell.v1 import psychometrics_pb2 as psy
from tests.support.calls import record, response, unique

NEW, SAME = Repeats.NEW, Repeats.SAME
TIMED = "learner,item,score,time"


class Teacher:
    """Imports into one course. Rows are divided by spaces."""

    def __init__(self, client, folder):
        self.client, self.folder, self.course = client, folder, unique()

    def read(self, rows, header="learner,item,score", name="log.csv", key=None, **columns):
        (self.folder / name).write_text("\n".join([header, *(rows.split() if isinstance(rows, str) else rows)]))
        if key:
            (self.folder / "key.csv").write_text("\n".join(["item,answer", *key.split()]))
        return read_course(self.folder / name, bank=key and self.folder / "key.csv", columns=columns)

    async def send(self, *file, repeats=None, dry_run=False, name="log.csv", **more):
        """The counts of new, corrected and known responses."""
        given = self.read(*file, name=name, **more)
        self.done = done = await import_course(
            self.client, self.course, given, files=[name], repeats=repeats, dry_run=dry_run
        )
        self.notes = " ".join(done.notes)
        assert done.stored + done.corrected + done.duplicates + done.refused == len(given.log)
        return done.stored, done.corrected, done.duplicates

    async def send_as_before(self, *file):
        """As release 0.1.0 did: by id alone, and in no list."""
        given = self.read(*file)
        await upload_course(self.client, self.course, given.content, given.log)

    async def is_asked(self, cause, *file, **more):
        before = await self.marks()
        with pytest.raises(AmbiguousImport, match=f"{cause}.*--repeats"):
            await self.send(*file, **more)
        return await self.marks() == before

    async def marks(self):
        return (await fetch_log(self.client, self.course)).score.tolist()

    async def ids(self):
        return (await fetch_log(self.client, self.course)).details["id"].to_list()


@pytest.fixture
async def teacher(running, tmp_path):
    async with Client(running.server) as client:
        yield Teacher(client, tmp_path)


def quiz(seed, time=lambda n: None, learners=5, items=8):
    draw = random.Random(seed)
    rows = [(f"s{n // items}", f"q{n % items}", draw.randrange(2), time(n)) for n in range(learners * items)]
    return [",".join(str(cell) for cell in row if cell is not None) for row in rows]


def at(start, seconds=61):
    return lambda n: (datetime.fromisoformat(start) + timedelta(seconds=seconds * n)).isoformat()


def remarked(rows, place):
    cells = rows[place].split(",")
    return [*rows[:place], ",".join([*cells[:2], "0.5", *cells[3:]]), *rows[place + 1 :]]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (TIMED, quiz(0, at("2024-01-10 09:00"), 1, 4)),
        (TIMED, quiz(0, lambda n: f"2024-01-{n + 10}", 1, 4)),
        (TIMED, quiz(0, lambda n: "2024-01-10")),
        ("learner,item,score", quiz(0)),
        ("learner,item,score,id", quiz(0, lambda n: f"r{n}", 1, 4)),
        ("id,q1,q2,q3,q4", [f"s{n},{n % 2},{n // 2 % 2},{n // 4},1" for n in range(8)]),
        ("q1,q2,q3,q4", [f"{n % 2},{n // 2 % 2},{n // 4},1" for n in range(8)]),
    ],
    ids=["timed", "dates", "one date", "no times", "ids", "wide", "no learners"],
)
async def test_a_corrected_mark_corrects_and_other_sendings_change_nothing(teacher, header, rows):
    size, *_ = await teacher.send(rows, header)
    ids, marks = await teacher.ids(), await teacher.marks()
    assert await teacher.send(rows if header.startswith("q1") else rows[::-1], header) == (0, 0, size)
    assert teacher.done.import_id == ""
    assert await teacher.send(remarked(rows, 2), header, dry_run=True) == (0, 1, size - 1)
    assert await teacher.marks() == marks
    assert await teacher.send(remarked(rows, 2), header) == (0, 1, size - 1)
    assert f"Corrected 1 response: '{3 if header[0] == 'q' else rows[2].split(',')[0]}' on 'q" in teacher.notes
    assert "to 0.5." in teacher.notes
    assert (await teacher.ids(), (await teacher.marks()).count(0.5)) == (ids, 1)
    correction = teacher.done.import_id
    assert await teacher.send(remarked(rows, 2), header) == (0, 0, size)
    await undo_import(teacher.client, psy.UndoImportRequest(course=teacher.course, import_id=correction))
    assert await teacher.marks() == marks


async def test_corrected_rows_alone_find_responses_of_any_route_and_keep_what_a_file_cannot_say(teacher):
    await teacher.send("ann,q1,0,2024-01-10T09:00:05 ann,q2,1,2024-01-10T09:01:10", TIMED)
    live = response("q1", 0, "ben", id="own", assisted=True, time=datetime(2024, 1, 10, 9, 2, 3, tzinfo=UTC))
    await record(teacher.client, teacher.course, live)
    assert await teacher.send("ben,q1,0,2024-01-10T09:02:03", TIMED) == (0, 0, 1)
    assert await teacher.send("ann,q1,1,2024-01-10T09:00:05 ben,q1,1,2024-01-10T09:02:03", TIMED) == (0, 2, 0)
    log = await fetch_log(teacher.client, teacher.course)
    assert (log.score.tolist(), log.assisted.tolist()) == ([1, 1, 1], [False, False, True])


async def test_a_correction_among_repeated_attempts_keeps_their_order(teacher):
    rows = [*quiz(1), "x,q1,0", "x,q1,0", "x,q1,1"]
    await teacher.send(rows)
    assert await teacher.send([*rows[:-3], "x,q1,1", *rows[-2:]]) == (0, 1, 42)
    assert (await teacher.marks())[-3:] == [1, 0, 1]


async def test_a_later_part_can_be_corrected_and_grow_without_touching_the_first(teacher):
    await teacher.send(quiz(1))
    await teacher.send(quiz(2), repeats=NEW)
    before = await teacher.marks()
    assert await teacher.send([*remarked(quiz(2), 0), "s4,q7,1"]) == (1, 1, 39)
    assert await teacher.marks() == [*before[:8], 0.5, *before[9:], 1]


async def test_voids_regrades_and_new_keys_outlast_the_file_being_sent_again(teacher):
    file = "ann,q1,A ann,q2,B ben,q1,C ben,q2,B", "learner,item,reply"
    await teacher.send(*file, key="q1,A q2,B")
    ids = await teacher.ids()
    for change in ({"response_id": ids[1], "voided": True}, {"response_id": ids[3], "score": 0.5}):
        await teacher.client.correct_response(psy.CorrectResponseRequest(course=teacher.course, **change))
    assert await teacher.send(*file, key="q1,C q2,B", dry_run=True) == (0, 0, 4)
    assert (teacher.done.changed_items, "graded again under the new key of 'q1'" in teacher.notes) == (("q1",), True)
    assert await teacher.marks() == [1, 0, 0.5]
    for _ in range(2):
        assert await teacher.send(*file, key="q1,C q2,B") == (0, 0, 4)
        assert await teacher.marks() == [0, 1, 0.5]


@pytest.mark.parametrize("time", [at("2024-01-10 09:00"), lambda n: None], ids=["timed", "no times"])
async def test_where_the_last_release_stored_both_marks_either_file_adds_nothing(teacher, time):
    rows, header = quiz(0, time, 2, 3), TIMED if time(0) else "learner,item,score"
    for file in (rows, remarked(rows, 1)):
        await teacher.send_as_before(file, header)
    assert len(await teacher.marks()) == 7
    for file in (rows, remarked(rows, 1)):
        assert await teacher.send(file, header) == (0, 0, 6)


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a,q1,0 a,q1,0 a,q1,1", "a,q1,0 a,q1,1 a,q1,1"),
        ("a,q1,0 a,q2,1 b,q1,1", "a,q1,0 a,q2,1 b,q1,0"),
        ("a,q1,1 a,q1,1 a,q2,0 b,q1,1", "a,q1,1 b,q1,1"),
        ("a,q1,0 a,q2,1", "a,q1,1 a,q1,0 a,q2,1 a,q2,1"),
    ],
)
async def test_parts_with_no_times_are_asked_about_and_keep_their_attempts(teacher, first, second, is_listed):
    await (teacher.send if is_listed else teacher.send_as_before)(first)
    assert await teacher.is_asked("with no times", second)
    size = len(second.split())
    assert await teacher.send(second, repeats=NEW) == (size, 0, 0)
    for again in (NEW, None):
        assert await teacher.send(second, repeats=again) == (0, 0, size)
    assert await teacher.send(first) == (0, 0, 6 - size)
    assert await teacher.send(f"{first} {second}") == (0, 0, 6)
    clean = Teacher(teacher.client, teacher.folder)
    await clean.send(f"{first} {second}")
    assert (await teacher.ids(), await teacher.marks()) == (await clean.ids(), await clean.marks())


async def test_a_part_that_repeats_only_some_learners_is_no_copy_and_a_grown_file_is(teacher):
    await teacher.send("a,q1,1 b,q1,0")
    assert await teacher.is_asked("1 row \\('a' on 'q1'\\)", "a,q1,1 c,q1,1")
    assert await teacher.send("a,q1,1 b,q1,0 a,q1,1 c,q1,1") == (2, 0, 2)
    assert await teacher.send("a,q2,1 d,q1,1") == (2, 0, 0)


async def test_a_small_file_with_no_times_is_corrected_when_told_to(teacher):
    await teacher.send("a,q1,0 a,q2,1")
    assert await teacher.send("a,q1,1 a,q2,1", repeats=SAME) == (0, 1, 1)
    assert await teacher.send("a,q1,1 a,q2,1") == (0, 0, 2)


async def test_equal_parts_count_under_their_own_names_and_one_cut_short_goes_on(teacher, monkeypatch):
    rows, real, calls = "a,q1,1 a,q1,1 a,q1,0", teacher.client.record_responses, []
    await teacher.send(rows)

    async def failing(request):
        if calls:
            raise ConnectionError
        calls.append(request)
        return await real(request)

    with monkeypatch.context() as patch:
        patch.setattr("stepwell.client.courses.BATCH", 2)
        patch.setattr(teacher.client, "record_responses", failing)
        with pytest.raises(ConnectionError):
            await teacher.send(rows, repeats=NEW, name="week 2.csv")
    assert await teacher.send(rows, repeats=NEW, name="week 2.csv") == (1, 0, 2)
    assert "not added twice" in teacher.notes
    assert await teacher.send(rows, repeats=NEW, name="week 3.csv") == (3, 0, 0)
    assert await teacher.marks() == [1, 1, 0] * 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a,q1,0,2024-01-10 a,q2,1,2024-01-10", "a,q1,1,2024-01-10"),
        ("a,q1,0,2024-01-10T09:05 a,q1,0.5,2024-01-10T09:05", "a,q1,1,2024-01-10T09:05"),
    ],
)
async def test_a_part_at_a_coarse_time_is_not_taken_for_a_correction(teacher, first, second):
    await teacher.send(first, TIMED)
    assert await teacher.is_asked("too coarse", second, TIMED)
    assert await teacher.send(second, TIMED, repeats=SAME, dry_run=True) == (0, 1, 0)
    assert await teacher.send(second, TIMED, repeats=NEW) == (1, 0, 0)
    assert await teacher.send(second, TIMED) == (0, 0, 1)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (at("2024-01-10 09:00"), at("2024-01-10 14:30"), "5.5 h earlier, as if in another time zone"),
        (at("2024-01-10 09:00"), lambda n: n + 1, "another column"),
        (at("2024-01-10 09:00"), lambda n: None, "with times, which this file lacks"),
        (lambda n: None, at("2024-01-10 09:00"), "with no times"),
    ],
)
async def test_a_small_file_with_other_times_is_recognised(teacher, first, second, cause):
    one, other = ((quiz(0, time, 2, 3), TIMED if time(0) else "learner,item,score") for time in (first, second))
    await teacher.send(*one)
    assert await teacher.is_asked(cause, *other)
    assert await teacher.send(*other, repeats=SAME) == (0, 0, 6)
    assert await teacher.send(remarked(one[0], 0), one[1], repeats=SAME) == (0, 1, 5)


async def test_a_retake_goes_in_even_with_the_same_few_marks(teacher):
    for seed, day, learners in ((0, "01-10", 5), (0, "01-11", 5), (0, "03-01", 1), (1, "03-02", 5)):
        assert await teacher.send(quiz(seed, at(f"2024-{day} 09:00"), learners), TIMED) == (8 * learners, 0, 0)


@pytest.mark.parametrize("time", [at("2024-01-10 09:00"), lambda n: ""], ids=["timed", "no times"])
@pytest.mark.parametrize("ids_first", [True, False])
async def test_a_file_with_and_without_its_ids_is_one_file(teacher, time, ids_first):
    rows, header = quiz(0, lambda n: f"{time(n)},r{n}", 2, 3), f"{TIMED},id"
    plain = {} if time(0) else {"time": ""}
    sendings = [plain, plain | {"id": ""}][:: 1 if ids_first else -1]
    assert [await teacher.send(rows, header, **one) for one in sendings * 2] == [(6, 0, 0), *[(0, 0, 6)] * 3]


async def test_ids_tell_parts_apart_unless_they_start_afresh(teacher):
    assert await teacher.send("a,q1,1,r1", "learner,item,score,id") == (1, 0, 0)
    assert await teacher.send("a,q1,1,r2", "learner,item,score,id") == (1, 0, 0)
    await teacher.send("a,q2,0,2024-01-10T09:00,1", f"{TIMED},id")
    later = "a,q2,1,2024-03-10T09:00,1", f"{TIMED},id"
    assert await teacher.is_asked("another time and another mark", *later)
    assert await teacher.send(*later, repeats=SAME, dry_run=True) == (0, 1, 0)
    assert await teacher.send(*later, id="") == (1, 0, 0)


async def test_an_account_is_matched_under_the_name_that_the_course_gave_it(teacher):
    async def send(site, success):
        statement = {
            "actor": {"account": {"homePage": site, "name": "7"}},
            "verb": {"id": "http://adlnet.gov/expapi/verbs/answered"},
            "object": {"id": "q1"},
            "result": {"success": success},
            "timestamp": "2024-01-10T09:00:05Z",
        }
        return await teacher.send([], json.dumps([statement]), name="statements.json")

    await teacher.send("7,q1,0,2024-01-10T09:00:05", TIMED)
    assert await send("https://a.example", False) == (0, 0, 1)
    other = response("q1", 0, "7", id="b", site="https://b.example", time=datetime(2024, 1, 10, 9, 0, 5, tzinfo=UTC))
    await record(teacher.client, teacher.course, other)
    assert await send("https://b.example", True) == (0, 1, 0)
    assert await teacher.marks() == [0, 1]


@pytest.mark.parametrize(
    ("header", "rows"),
    [(TIMED, "a,q1,1,2024-01-10 b,q1,1,9999-01-01"), ("id,date,q1,q2", "a,2024-01-10,,0 b,9999-01-01,1,")],
)
async def test_a_time_in_the_future_is_refused_by_row_before_anything_is_stored(teacher, header, rows):
    with pytest.raises(InputError, match="'b' to 'q1' in row 3 is dated 9999-01-01, which is in the future"):
        await teacher.send(rows, header)
    assert await teacher.send(rows.replace("9999", "2024"), header, dry_run=True) == (2, 0, 0)
    with pytest.raises(CallError, match="no course"):
        await list_imports(teacher.client, teacher.course)


async def test_a_dry_run_counts_as_the_import_does(teacher):
    await teacher.send("a,q1,0,2024-01-10T09:00 a,q2,1,2024-01-10T09:01 gone,q1,1,2024-01-10T09:00", TIMED)
    await teacher.client.erase_learner(psy.EraseLearnerRequest(course=teacher.course, learner="gone"))
    rows = "a,q1,1,2024-01-10T09:00,x a,q2,1,2024-01-10T09:01, a,q3,1,2024-01-10T09:02, gone,q1,1,2024-01-10T09:00,"
    counts = {"stored": 1, "corrected": 1, "duplicates": 1, "refused": 1, "items_added": 1, "items_changed": 1}
    for dry_run in (True, False):
        assert len(await list_imports(teacher.client, teacher.course)) == 1
        await teacher.send(rows, f"{TIMED},concept", dry_run=dry_run)
        assert teacher.done.counts == counts
    assert (await list_imports(teacher.client, teacher.course))[0].id == teacher.done.import_id


async def test_forget_se_is_recognised_whatever_is_taken_for_its_time(teacher, data):
    table = pl.read_csv(data / "forget-se/forget_se.csv")
    table = table.filter(pl.col("user_id").is_in(table["user_id"].unique(maintain_order=True)[:15].implode()))
    header, *rows = table.with_columns(later=pl.col("log_id") + 3600).write_csv().split()
    size, *_ = await teacher.send(rows, header, time="log_id")
    for column, cause in (("sequence_id", "another column"), ("later", "another column"), ("", "this file lacks")):
        assert await teacher.is_asked(cause, rows, header, time=column)
        assert await teacher.send(rows, header, time=column, repeats=SAME, dry_run=True) == (0, 0, size)


async def test_moodles_report_with_a_mark_changed_corrects_it(teacher):
    header = "Email address,State,Started on,Completed,Time taken,Grade/2.00,Q. 1 /1.00,Q. 2 /1.00"
    row = "ann@example.org,Finished,10 January 2024 9:00 AM,10 January 2024 9:05 AM,5 mins,{},1.00,{}"
    await teacher.send([row.format("1.00", "0.00")], header)
    assert await teacher.send([row.format("1.50", "0.50")], header) == (0, 1, 1)
    assert "'ann@example.org' on 'Q. 2' from 0 to 0.5" in teacher.notes


@pytest.mark.parametrize(("header", "time"), [(TIMED, at("2024-01-10 09:00")), ("learner,item,score", lambda n: None)])
async def test_a_log_that_has_grown_stays_whole_when_its_first_import_is_undone(teacher, header, time):
    async def undo(import_id):
        return await undo_import(teacher.client, psy.UndoImportRequest(course=teacher.course, import_id=import_id))

    rows = quiz(0, time, learners=7)
    await teacher.send(rows[:40], header)
    first = teacher.done.import_id
    assert await teacher.send(rows[8:], header, repeats=SAME) == (16, 0, 32)
    second = teacher.done.import_id
    undone, notes = await undo(first)
    assert (undone.removed, len(await teacher.marks())) == (8, 48)
    assert "a later import had them too: 32." in notes[0]
    assert [one.stored for one in await list_imports(teacher.client, teacher.course)] == [48, 40]
    assert await teacher.send(remarked(rows[8:], 2), header, dry_run=True) == (0, 1, 47)
    assert (await undo(second))[0].removed == 48


@pytest.mark.parametrize("dry_run", [True, False])
async def test_a_key_or_prerequisites_alone_are_compared_with_the_course(teacher, dry_run):
    async def alone(role, text):
        (teacher.folder / "alone.csv").write_text(text.replace(" ", "\n"))
        given = read_course(None, **{role: teacher.folder / "alone.csv"})
        return " ".join((await import_course(teacher.client, teacher.course, given, dry_run=dry_run)).notes)

    await teacher.send("ann,q1,1,adding ann,q2,0,ratios", "learner,item,score,concept")
    with pytest.raises(InputError, match=r"No item of the bank is in the course: 'Q1' \(nearest: 'q1'\)"):
        await alone("bank", "item,answer Q1,1 Q2,2")
    with pytest.raises(InputError, match="No concept of the prerequisites belongs to an item: 'Adding'"):
        await alone("prerequisites", "prerequisite,concept Adding,Ratios")
    assert len(await list_imports(teacher.client, teacher.course)) == 1
    assert "'Q2' (nearest: 'q2')" in await alone("bank", "item,answer q1,1 Q2,2")
    assert "'Ratios' (nearest: 'ratios')" in await alone("prerequisites", "prerequisite,concept adding,Ratios")


@pytest.mark.parametrize(
    ("learner", "item"), [("2589", "01"), ("02589", "1"), ("2589.0", "1.0"), ('"2,589"', "01"), ("2 589", "01")]
)
@pytest.mark.parametrize("time", ["2024-01-10T09:00:05", ""])
async def test_a_file_whose_ids_a_spreadsheet_has_rewritten_is_not_added_again(teacher, learner, item, time):
    header = TIMED if time else "learner,item,score,note"
    await teacher.send([f"02589,01,1,{time}", f"ann,q2,0,{time}"], header)
    again = [f"{learner},{item},1,{time}", f"ann,q2,0,{time}"]
    with pytest.raises(InputError, match=r"1 row already, under ids that the file writes another way, such as '"):
        await teacher.send(again, header, repeats=SAME)
    assert len(await teacher.marks()) == 2
    assert await teacher.send(again[:1], header, repeats=NEW, dry_run=True) == (1, 0, 0)


async def test_new_rows_under_a_rewritten_id_are_pointed_out(teacher):
    await teacher.send("007,q1,1,2024-01-10T09:00:05", TIMED)
    assert await teacher.send("7,q1,1,2024-02-10T09:00:05", TIMED) == (1, 0, 0)
    assert "1 learner ('7' for '007')" in teacher.notes
