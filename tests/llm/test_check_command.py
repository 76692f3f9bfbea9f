import json

import pytest

from stepwell.llm.speed import TASKS
from tests.support.scripted_llm import pelican
from tests.support.scripted_llm.real import SCHEMAS, sensible
from tests.support.scripted_llm.server import KEY, error


def able(request):
    if request.schema_name in pelican.SCHEMAS:
        return pelican.able(request)
    if request.schema_name == "Profile":
        return {"long_term": "Strong on fractions, weak on angles.", "short_term": "Missed the last one."}
    if request.schema_name == "Criticism":
        return {"fault": "too hard", "advice": "Ask an easier one."}
    if request.schema_name == "Marks":
        mark = 2 * ("fractions right" in request.data["text"])
        return dict.fromkeys(("fluency", "relevance", "comprehensiveness", "overall"), mark)
    if request.schema_name == "Summary":
        return {"summary": "Fractions go well, and angles badly."}
    if request.schema_name in ("Opinion", *SCHEMAS):
        return sensible(request)
    if request.schema_name in ("Action", "Working"):
        right = request.data["profile"]["ability"] != "low" and request.data.get("outcome") != "wrong"
        return {"attempts": True, "concept": 2, "idea": "", "answer": "5" if right else "20", "foresees_right": right}
    [suited] = [each for each in request.data["candidates"] if "15%" in str(each)]
    return {"number": suited["number"], "reason": "It suits this learner."}


@pytest.fixture
def check(stepwell, server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    return lambda *flags: stepwell("llm", "check", *flags)


def test_an_able_model_passes_with_its_speed_and_the_mode_that_it_takes(check, server, monkeypatch):
    monkeypatch.setenv("STEPWELL_LLM_MODEL_CRITIC", "old")
    monkeypatch.setenv("STEPWELL_LLM_MODEL_SUMMARISER", "misspelt")
    server.delay = 0.02
    server.reply = lambda request: (
        error(400) if request.body["model"] == "old" and "response_format" in request.body else able(request)
    )
    result = check("--json").json
    rows = {row["role"]: row for row in result["rows"]}
    assert (result["passed"], len(rows), sum(row["tokens"] for row in rows.values())) == (True, 18, 28 * 120)
    assert [rows["critic"][key] for key in ("model", "mode", "tokens")] == ["old", "plain", 120]
    assert [rows["reasoner"][key] for key in ("model", "mode")] == ["scripted", "json_schema"]
    assert all(row["seconds"] >= 0.02 for row in rows.values())
    assert "'summariser', which is no role" in result["notes"][0]
    assert "The model passed" in check().out


@pytest.mark.parametrize(
    ("schema", "fault", "role", "failure", "problem"),
    [
        ("Choice", {"number": 1}, "reasoner", None, "useless"),
        ("Portrait", {"profile": "Good at decimals."}, "profiler", None, "left one out"),
        ("Candidates", {"numbers": [1]}, "planner", None, "far too hard"),
        ("Reflection", {"difficulty": "easier"}, "path_reflector", None, "harder"),
        ("Marks", {"relevance": 2}, "judge", None, "false profile"),
        ("Action", {"foresees_right": True}, "learner", None, "weak learner"),
        ("Action", {"concept": 1}, "learner", None, "strong learner"),
        ("Working", {"answer": "5"}, "writer", "invalid", "not the question"),
        ("Summary", {"summary": "All goes well enough."}, "reflector", None, "name both"),
        ("Opinion", {"suitable": True}, "rater", None, "too hard"),
        ("Hearing", {"number": 1}, "listener", None, "It took"),
        ("Words", {"text": "Out of 100, so the answer is 68."}, "teacher", None, "away"),
        ("Guess", {"answer": "68"}, "student", None, "must fail"),
        ("Probe", {"question": "What is half of ten?"}, "expert", None, "had none"),
        ("Review", {"tests_concept": True}, "assistant", None, "not on angles"),
    ],
)
def test_a_valid_reply_that_is_wrong_fails_that_role_alone(check, server, schema, fault, role, failure, problem):
    server.reply = lambda request: able(request) | (fault if request.schema_name == schema else {})
    finished = check("--json")
    [failed] = [row for row in json.loads(finished.out)["rows"] if not row["passed"]]
    assert (finished.code, failed["role"], failed["failure"]) == (1, role, failure)
    assert problem in failed["problem"]


def test_one_role_can_be_tried_alone(check, server):
    server.reply = able
    assert [row["role"] for row in check("--role", "rater", "--json").json["rows"]] == ["rater"]
    refused = check("--role", "ratter")
    assert (refused.code, "rater" in refused.err, len(server.requests)) == (2, True, 1)


def test_a_refused_key_is_told_once_and_not_shown(check, server):
    server.reply = lambda _: error(401, f"Incorrect key: {KEY}")
    finished = check()
    assert (finished.code, finished.out.count("STEPWELL_LLM_KEY"), len(server.requests)) == (1, 1, 5)
    assert "breaker" not in finished.out
    assert KEY not in finished.out + finished.err


def test_a_model_slower_than_the_deadline_is_still_judged_and_the_setting_is_named(check, server, monkeypatch):
    monkeypatch.setenv("STEPWELL_LLM_DEADLINE_SECONDS", "0.3")
    server.reply, server.delay = able, 0.31
    finished = check("--role", "critic", "--json")
    result = json.loads(finished.out)
    assert (finished.code, result["passed"], result["rows"][0]["passed"]) == (1, False, True)
    assert f"Set STEPWELL_LLM_DEADLINE_SECONDS={result['speed']['suggested_deadline']}," in result["speed"]["advice"][0]
    shown = " ".join(check("--role", "critic").out.split())
    assert "too slow for the deadline of 0.3 s: a test's question needs at least" in shown
    assert "The model passed" not in shown


def test_a_server_that_hangs_is_waited_for_once(check, server, monkeypatch):
    monkeypatch.setenv("STEPWELL_LLM_DEADLINE_SECONDS", "0.02")
    server.delay = 600
    result = json.loads(check("--json").out)
    [(failure, problem)] = {(row["failure"], row["problem"]) for row in result["rows"]}
    assert (failure, result["speed"]["fast_enough"]) == ("timeout", False)
    assert "no reply came in 0.2 s" in problem
    assert len(server.requests) <= 1
    assert {row["role"] for row in result["rows"]} == {
        role for task in TASKS for stage in task.stages for role in stage
    }


def test_with_no_model_it_says_what_to_set(stepwell, no_settings):
    finished = stepwell("llm", "check", "--json")
    assert (finished.code, finished.out, "Set STEPWELL_LLM_URL" in finished.err) == (2, "", True)
    assert "Example: " in stepwell("llm", "check", "--help").out
