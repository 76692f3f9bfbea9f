"""`take` under exam conditions, and `extra-time`."""

import re
import time

import pytest

from stepwell.course.files import write_bank
from tests.support.gateway import WITH_UNKNOWN, ok


@pytest.fixture
def take(on, typing, tmp_path):
    write_bank(WITH_UNKNOWN, tmp_path / "bank.json")

    def sit(lines, *flags):
        typing(*lines)
        return on("take", *flags)

    sit.course = on("import", "--bank", tmp_path / "bank.json", "--json").json["course"]
    return sit


@pytest.mark.parametrize(("typed", "flags"), [("1", ()), ("/skip", ("--skips", "replaced"))])
def test_nothing_tells_a_trial_apart_until_the_end(take, typed, flags):
    out = take([typed] * 30, *flags).out
    during, _, account = out.partition("\n1. ")
    counts = [tuple(map(int, found)) for found in re.findall(r"Question (\d+) of at most (\d+)", during)]
    assert counts == [(n + 1, 11 + n * bool(flags)) for n in range(len(counts))]
    questions = re.sub(r"\d+", "", during).split("\nQuestion")[1:]
    assert (len(questions) >= 11, len(set(questions))) == (True, 1)
    assert (account.count("on trial, not scored"), account.count("Why this one")) == (1, len(counts))


def test_the_json_of_an_open_test_has_no_estimate_and_no_audit(take):
    left = take(["1"], "--json").json
    assert (left["finished"], left["theta"], list(left["items"][0])) == (False, None, ["item"])


def test_only_the_flags_that_are_given_change_the_servers_defaults(take):
    usual = take([], "--json").json["settings"]
    assert (usual["max_exposure"] < 1, usual["balance_concepts"], usual["prefer_unseen"]) == (True, True, True)
    flags = "--max-exposure", 1, "--trials", 0, "--no-balance", "--allow-repeats", "--indifference", 0.5
    done = take(["1"], *flags, "--learner", "other", "--json")
    changed = {"max_exposure": 1, "trials": 0, "balance_concepts": False, "prefer_unseen": False, "indifference": 0.5}
    assert done.json["settings"].items() >= changed.items()
    assert "Not right.\nWhy this one" in done.err


def test_an_open_exam_is_resumed_and_its_attempts_are_limited(take):
    exam = "--exam", "finals", "--attempts", 1, "--pass-mark", 0
    assert "open already" not in take(["1"], *exam).out
    out = " ".join(take(["/end"], *exam).out.split())
    for said in ("open already", "Attempt 1 of 1 at finals", "Question 2 of", "Unsure:", "95% conf", "-0.30 to +0.30"):
        assert said in out
    refused = take([], *exam)
    assert (refused.code, "attempt" in refused.err) == (2, True)


def test_an_answer_from_another_device_is_followed(take, http, monkeypatch):
    lines = ["/end", "1"]

    def typed():
        if len(lines) == 2:
            (test,) = ok(http.get(tests := f"/v1/courses/{take.course}/tests"))["tests"]
            ok(http.post(f"{tests}/{test['id']}/answers", json={"version": 1, "answer": {"score": 1}}))
        return lines.pop()

    monkeypatch.setattr("builtins.input", typed)
    out = take([], "--trials", 0).out
    for said in ("continued in another window", "Question 2 of", "1 right out of 1"):
        assert said in out


def test_a_retake_says_how_many_questions_were_repeats(take):
    outs = [take(["1"] * 12, "--length", 12, "--trials", 0).out for _ in range(2)]
    assert ["had seen before: 4." in out for out in outs] == [False, True]


def test_a_result_counts_the_scored_questions_that_are_not_calibrated(take):
    assert "difficulty is a guess: 2." in take(["1"] * 30, "--length", 22, "--trials", 0).out


def test_a_late_answer_is_not_taken(take, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: time.sleep(1.1) or "1")
    out = take([], "--time-limit", 0.01).out
    for said in ("was not taken", "Finished (time ran out): 0 right out of 10", "counted as wrong: 10."):
        assert said in out


def test_extra_time_is_given_shown_and_added_to_the_time_left(take, on):
    assert on("extra-time", "--learner", "guest").out == "guest has no extra time.\n"
    assert "50% and 1.5 min of extra" in on("extra-time", "--learner", "guest", "--percent", 50, "--minutes", 1.5).out
    assert on("extra-time", "--learner", "guest", "--json").json.items() >= {"percent": 50, "seconds": 90}.items()
    assert re.search(r"Question 1 of at most 11 \(1:31:\d\d left\)", take([], "--time-limit", 60).out)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("take", "--time-limit", "nan"), "--time-limit is nan"),
        (("take", "--indifference", -1), "--indifference is -1"),
        (("take", "--allow-repeats", "--exclude-seen"), "Keep one"),
        (("extra-time", "--learner", "a", "--minutes", -5), "--minutes is -5"),
    ],
)
def test_a_wrong_flag_is_named(stepwell, arguments, words):
    done = stepwell(*arguments, "--course", "any")
    assert (done.code, words in done.err) == (2, True)


def test_a_dry_run_of_each_command_stores_nothing(take, on, typing, http):
    assert "0 right out of 2" in take(["0", "0"], "--length", 2, "--dry-run").out
    for command in ("practice", "tutor"):
        typing("1", "1", "0", "0")
        assert on(command, "--dry-run", "--json").json["learner"] == ""
    for kind in ("responses", "tests", "paths", "dialogues"):
        assert ok(http.get(f"/v1/courses/{take.course}/{kind}"))[kind] == []
