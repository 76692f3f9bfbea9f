import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from stepwell.course.content import Content
from stepwell.course.files import read_course, write_bank
from stepwell.course.items import Item
from tests.support.calls import ARITHMETIC, unique


@pytest.fixture
def bank(tmp_path):
    write_bank(ARITHMETIC, tmp_path / "bank.yaml")
    return tmp_path / "bank.yaml"


def test_importing_twice_changes_nothing_and_the_export_is_the_same_course(on, data, tmp_path):
    log = data / "forget-se/forget_se.csv", "--column", "concept=sequence_id", "--column", "time=log_id"
    first, second = on("import", *log, "--json").json, on("import", *log, "--json").json
    assert (first["stored"], first["model"], first["refused"]) == (10_873, 1, 0)
    assert second == first | {"stored": 0, "duplicates": 10_873, "items_added": 0, "import_id": ""}

    assert (
        on("export", "--out", tmp_path / "a.csv", "--bank", tmp_path / "a.yaml", "--items", tmp_path / "i.csv").code
        == 0
    )
    assert on("import", tmp_path / "a.csv", "--json").json["duplicates"] == 10_873
    copy = unique()
    assert on("import", tmp_path / "a.csv", "--bank", tmp_path / "a.yaml", course=copy).code == 0
    assert on("export", "--out", tmp_path / "b.csv", "--items", tmp_path / "j.csv", course=copy).code == 0
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert pl.read_csv(tmp_path / "i.csv")["b"].to_list() == pytest.approx(
        pl.read_csv(tmp_path / "j.csv")["b"].to_list()
    )


def test_a_model_can_be_fitted_looked_at_and_rolled_back(on, data):
    on("import", data / "lsat/lsat7.csv")
    assert on("fit", "--json").json["status"] == "unchanged"
    assert on("fit", "--model", "rasch", "--force", "--json").json["model"] == 2
    assert "Item model rasch" in on("status").out
    assert on("rollback", "--json").json["restored_from"] == 1
    assert "stays on the model" in on("import", data / "lsat/lsat7.csv").out
    status = on("status", "--json").json
    assert (status["model"], status["kind"], status["last_fit"]["fit"], status["log_loss"]) == (3, "2pl", 3, None)
    assert [on(*wrong).code for wrong in (("fit", "--model", "4pl"), ("rollback", "--to", 7))] == [2, 2]


def test_the_status_names_an_item_with_a_wrong_key(on, data, tmp_path):
    on("import", data / "sat12/options.csv", "--bank", data / "sat12/key.csv")
    flags = on("status", "--json").json["flags"]
    assert [found[:2] for found in flags.values() if "probably keyed wrongly" in found] == [
        ["probably keyed wrongly", "suggested key: 3"]
    ]
    (tmp_path / "key.csv").write_text("item,answer\nItem.32,3\nItem.2,1\n")
    assert "graded again" in on("import", "--bank", tmp_path / "key.csv").out
    assert "Item.32" not in on("status", "--json").json["flags"]
    on("rollback", "--to", 1)
    flags = on("status", "--json").json["flags"]
    # The unsound parameters that the wrong key gave the item do not come back.
    assert "Item.32" not in flags
    assert "has changed since" in flags["Item.2"][0]


def test_rows_with_no_ids_are_not_merged_with_another_files(on, data, tmp_path):
    rows = pl.read_csv(data / "mathexam/credits.csv")
    for name, part in (("first", rows[:100]), ("longer", rows[:150]), ("other", rows[150:250])):
        part.write_csv(tmp_path / f"{name}.csv")
    found = [
        on("import", tmp_path / f"{name}.csv", "--model", "graded", "--json") for name in ("first", "longer", "other")
    ]
    assert [done.json["stored"] for done in found[:2]] == [1300, 650]
    assert (found[2].code, "Add a column learner" in found[2].err) == (2, True)
    assert on("status", "--json").json["kind"] == "graded"


def test_exam_only_items_stay_so_through_an_import_and_an_export(on, bank, tmp_path):
    on("import", "--bank", bank)
    assert on("reserve", "add-1", "add-2", "--json").json["reserved"] == ["add-1", "add-2"]
    assert on("reserve", "add-1", "--undo", "--json").json["released"] == ["add-1"]
    assert "Still for exams only, as no file opens an item to practice: 'add-2'." in "".join(
        on("import", "--bank", bank, "--json").json["notes"]
    )
    assert on("status", "--json").json["exam_only"] == ["add-2"]
    files = tmp_path / "moved.yaml", tmp_path / "parameters.csv"
    on("export", "--out", tmp_path / "log.csv", "--bank", files[0], "--items", files[1])
    for file in files:
        assert [item.id for item in read_course(None, bank=file).content.items if item.exam_only] == ["add-2"]


def test_an_item_can_be_retired_and_brought_back(on, bank):
    on("import", "--bank", bank)
    assert on("retire", "add-1", "add-2", "--json").json["revision"] == 2
    assert on("retire", "add-1", "--undo", "--json").json["revision"] == 3
    assert on("status", "--json").json["retired"] == ["add-2"]
    assert (on("retire", "nothing").code, on("fit").code) == (2, 2)


def test_a_bank_with_no_log_is_usable_and_says_that_it_is_not_calibrated(on, bank, typing):
    assert "not calibrated" in on("import", "--bank", bank).out
    typing("eh?", "1", "/skip", "1")
    done = on("take", "--length", 3, "--json")
    assert (done.json["stop_reason"], [item["score"] for item in done.json["items"]]) == ("length reached", [0, 0, 0])
    assert "not scored" in done.err


def test_a_test_takes_a_blueprint_and_gives_a_result_and_an_audit(on, bank, typing):
    on("import", "--bank", bank)
    typing("1", "/skip", "1", "1")
    blueprint = "--length", 3, "--min-length", 3, "--target", "add=2", "--target", "multiply=1", "--pass-mark", 0
    done = on("take", *blueprint, "--selector", "lacat", "--skips", "replaced", "--indifference", 1.5, "--json")
    assert [item["audit"]["concept"] for item in done.json["items"]] == ["add", "add", "add", "multiply"]
    assert (done.json["stop_reason"], done.json["result"]["passed"]) == ("pass or fail is clear", False)
    assert "Before this one: 0 of 1 right" in done.err
    refused = on("take", "--max-exposure", 0.1)
    assert (refused.code, "--max-exposure is 0.1" in refused.err) == (2, True)


def test_a_selector_or_a_policy_can_be_trained_before_its_first_use(on, data):
    on("import", data / "fractions/responses.csv", "--bank", data / "fractions/qmatrix.csv")
    assert on("train", "--selector", "maat", "--json").json["model"] == 1
    assert on("train", "--policy", "real", "--json").json["policy"] == "real"
    for wrong in (("--selector", "mfi"), ("--policy", "default"), ()):
        assert on("train", *wrong).code == 2


def test_a_test_left_in_the_middle_can_be_resumed(on, bank, typing):
    on("import", "--bank", bank)
    typing("1")
    test = re.search(r"--resume (\S+)", on("take").out)[1]
    typing("1", "/end")
    done = on("take", "--resume", test)
    assert "Question 2 of" in done.out
    assert "Finished (ended early): 0 right out of 2." in done.out


def test_practice_helps_to_pick_a_goal_and_can_be_left_and_resumed(on, bank, typing):
    on("import", "--bank", bank)
    typing("ad", "1", "/preview", "/another", "1", "/skip", "/what", "/quit")
    left = on("practice").out
    for said in ("2. multiply (", "builds on add", "nearest are 'add'", "is an expectation", "The commands are"):
        assert said in left
    assert re.search(r'Practise "add".*\nType (\d+)\.\n> Not right. The answer is: \1\n', left)
    typing("/goal multiply", *["/right"] * 60)
    done = on("practice", "--resume", re.search(r"--resume (\S+)", left)[1], "--json")
    (goal,), exercises = done.json["progress"], done.json["exercises"]
    assert (done.json["end"], goal["concept"]) == ("goals mastered", "multiply")
    assert goal["start"] < goal["aim"] <= goal["now"]
    assert [one["score"] for one in exercises] == [0, 0] + [1] * (len(exercises) - 2)
    assert len(done.json["settings"]["exclude"]) == 1
    assert "Exercise 3\n" in done.err
    assert "nothing to practise" in on("practice", "--goal", "multiply").out


def test_practice_with_no_input_gives_the_next_exercise_or_asks_for_a_goal(on, bank, typing):
    on("import", "--bank", bank)
    typing()
    assert on("practice", "--goal", "add", "--json").json["next"]["concept"] == "add"
    for arguments, problem in (((), "--goal 'add'"), (("--goal", "mult"), "nearest are 'multiply'")):
        done = on("practice", *arguments)
        assert (done.code, problem in done.err) == (2, True)


def test_practice_tells_a_concept_named_by_a_number_from_the_number_of_its_line(on, tmp_path, typing):
    (tmp_path / "items.csv").write_text("item,concept,a,b\nq1,2,1,0\nq2,1,1,1\n")
    on("import", "--bank", tmp_path / "items.csv")
    typing("1", "/preview")
    out = on("practice").out
    assert ("1. concept 2 (not assessed)" in out, "concept 2  [." in out, "1. concept 2 (50% chance" in out) == (
        True,
    ) * 3


def test_the_tutor_helps_to_pick_a_problem_and_can_be_left_and_resumed(on, bank, typing, tmp_path):
    on("import", "--bank", bank)
    typing("multiply", "2", "/skip", "", "/what", "7", "/quit")
    left = on("tutor", "--max-questions", 1).out
    for said in ("2. Type 101. (multiply-1)", "Your problem\nType 101.", "Question 1: ", "/end stops for good"):
        assert said in left
    typing("/hint", "101")
    done = on("tutor", "--resume", re.search(r"--resume (\S+)", left)[1], "--json").json
    assert (done["item"], done["end"]) == ("multiply-1", "solved")
    assert [turn["reply"] for turn in done["turns"]] == ["", "I don't know", "7", "hint", "101"]

    (tmp_path / "log.csv").write_text("learner,item,score\nme,add-4,0\n")
    on("import", tmp_path / "log.csv")
    typing("", "", "/end")
    ended = on("tutor", "--learner", "me").out
    assert ("(add-4, which you got wrong)" in ended, "Finished (ended early)" in ended) == (True, True)
    typing()
    for arguments, problem in (
        (("--learner", "me"), "--item 'add-4'"),
        (("--concept", "mult"), "nearest are 'multiply'"),
    ):
        refused = on("tutor", *arguments)
        assert (refused.code, problem in refused.err) == (2, True)


def test_concepts_are_shown_and_typed_in_words_and_one_alone_needs_no_diagnosis(on, tmp_path, typing):
    items = [Item(f"q{n}", ("times_tables",), f"What is {n} x 7?", answer=str(7 * n)) for n in (6, 8)]
    write_bank(Content(tuple(items)), tmp_path / "bank.json")
    on("import", "--bank", tmp_path / "bank.json")
    typing("q6", "41", "/end")
    out = on("tutor", "--concept", "times tables").out
    assert ("Question 1" in out, "Worth practising: times tables." in out) == (False, True)
    typing()
    out = on("practice", "--goal", "times tables").out
    assert ("times tables" in out, "times_tables" in out) == (True, False)


@pytest.mark.parametrize("command", [("tutor", "--item", "q"), ("take",), ("practice", "--goal", "c")], ids=min)
def test_maths_is_readable_and_credited_and_other_content_stays_text(on, tmp_path, typing, command):
    text = "[bold]Halve[/bold] \x1b[2J $$\\frac{x+1}{3}$$"
    item = Item("q", ("c",), text, ("$\\sqrt{2}$", "neither"), "neither", credit="By [red]its authors")
    write_bank(Content((item,)), tmp_path / "bank.json")
    on("import", "--bank", tmp_path / "bank.json")
    typing()
    out = on(*command).out
    for said in ("[bold]Halve[/bold] \\x1b[2J (x+1)/3\n", "  A. √(2)\n  B. neither\nBy [red]its authors\n"):
        assert said in out


def test_items_with_no_text_are_scored_by_yes_or_no(on, tmp_path, typing):
    (tmp_path / "items.csv").write_text("item,a,b\nq1,1,0\nq2,1,1\n")
    on("import", "--bank", tmp_path / "items.csv")
    typing("maybe", "y", "n")
    result = on("take", "--json").json
    assert (result["stop_reason"], [item["score"] for item in result["items"]]) == ("bank exhausted", [1, 0])


def test_the_sample_is_never_mixed_into_a_real_course(on, bank):
    on("import", "--bank", bank)
    done = on("import")
    assert (done.code, "real learners" in done.err) == (2, True)


def test_an_unknown_course_exits_2_and_writes_nothing(on, tmp_path):
    done = on("export", "--out", tmp_path / "log.csv")
    assert (done.code, "no course named" in done.err, list(tmp_path.iterdir())) == (2, True, [])


def test_with_no_server_the_message_says_how_to_start_one(stepwell):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = stepwell("take", "--course", "any", "--server", f"127.0.0.1:{unused.getsockname()[1]}")
    assert (done.code, "stepwell up" in done.err) == (1, True)


def test_the_manuals_python_example_runs(on, running):
    assert on("import", course="sample").code == 0
    page = Path(__file__).parents[2] / "docs/integration/api.md"
    (code,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    environment = os.environ | {"STEPWELL_SERVER": running.server}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert re.search(r"Ability \+\d\.\d\d after 5 responses", done.stdout), done.stderr
