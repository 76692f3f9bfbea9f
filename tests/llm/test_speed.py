import contextvars
import inspect

import pytest

from stepwell.client.calls import UnaryCall
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.llm import LlmSettings, speed
from stepwell.llm.role_checks import RoleCheckResult, mean_seconds
from stepwell.runtime.transport import rpc
from stepwell.tutoring.pelican import TeachingTreeSearch
from stepwell.tutoring.pelican.agent import SEARCH_SHARE

ROLES = {role for task in speed.TASKS for stage in task.stages for role in stage}


def judge(seconds, deadline=20, roles=ROLES):
    rows = [RoleCheckResult(role, "model", True, None, None, seconds, 0, "plain") for role in roles]
    return speed.judge_speed(rows, deadline)


@pytest.mark.parametrize(
    ("seconds", "deadline", "fast_enough", "suggested", "advice"),
    [
        (0.5, 20, True, None, []),
        (2, 20, True, None, ["slow thinking needs about 50.0 s (20.0 s if"]),
        (5, 20, True, 25, ["leaves little room", "within=30", "--no-slow-thinking"]),
        # Each reply is in time, and the three that a question takes are not.
        (8, 20, False, 40, ["a test's question needs about 24.0 s (16.0 s if", "within=45", "--no-slow-thinking"]),
        (8, 40, True, None, ["within=45", "--no-slow-thinking"]),
        (40, 20, False, 180, ["DEADLINE_SECONDS=180", "at most 96 s", "within=225", "--no-slow-thinking"]),
    ],
)
def test_a_tasks_roles_share_one_deadline(seconds, deadline, fast_enough, suggested, advice):
    verdict = judge(seconds, deadline)
    assert (verdict.fast_enough, verdict.suggested_deadline) == (fast_enough, suggested)
    for wanted, given in zip(advice, verdict.advice, strict=True):
        assert wanted in given


def test_work_that_no_learner_waits_for_has_only_the_setting_to_meet():
    [advice] = judge(100, roles=["judge"]).advice
    assert "a reply of the judge needs about 100.0 s. Set STEPWELL_LLM_DEADLINE_SECONDS=150" in advice


def test_the_time_to_load_a_model_is_not_held_against_its_first_role():
    settings = LlmSettings.model_construct(model="big", models={"judge": "small"})
    replies = [("critic", 40), ("reasoner", 2), ("reasoner", 4), ("judge", 30)]
    assert mean_seconds(replies, settings) == {"critic": 4, "reasoner": 3, "judge": 30}
    assert mean_seconds([("critic", 9), *replies[1:]], settings)["critic"] == 9


def test_the_advice_has_the_limits_that_the_services_keep(monkeypatch):
    def left_to_a_model(seconds):
        rpc._deadline.set(seconds)
        return rpc.llm_timeout()

    default = inspect.signature(UnaryCall).parameters["timeout"].default
    with monkeypatch.context() as patch:
        patch.setattr(rpc, "time", type("Stopped", (), {"monotonic": staticmethod(lambda: 0)}))
        left = [contextvars.Context().run(left_to_a_model, seconds) for seconds in (INTERACTIVE_TIMEOUT, default, 100)]
    assert left == [speed.PAGE_SECONDS, speed.API_SECONDS, 100 * speed.CALLER_SHARE]
    [search] = [task for task in speed.TASKS if task.is_optional]
    assert (search.share, sum(map(len, search.stages[1:]))) == (SEARCH_SHARE, TeachingTreeSearch().calls)
