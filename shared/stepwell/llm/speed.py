"""Whether a model is fast enough. One deadline covers a whole task, which may ask several roles in turn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stepwell.llm.failures import LlmFailure
from stepwell.llm.role_checks import RoleCheckResult

PAGE_SECONDS = 96
"""What a call from a page or from the terminal leaves a model, whatever the settings."""
API_SECONDS = 8
"""What a call with the client's default deadline leaves a model. The JSON API and 1EdTech CAT make such calls."""
CALLER_SHARE = 0.8
"""The share of its caller's deadline that a service lets a model take."""

_MARGIN = 1.5
"""Real prompts are longer than the check's, and a reply may have to be rewritten."""
_SETTING = "STEPWELL_LLM_DEADLINE_SECONDS"


@dataclass(frozen=True)
class LlmTask:
    """Work under one deadline: `stages` in turn, each of roles that are asked at once.

    It may take only a `share` of the deadline. If it `is_awaited`, a learner's call waits for it.
    """

    name: str
    stages: tuple[tuple[str, ...], ...]
    is_awaited: bool = True
    is_optional: bool = False
    share: float = 1


TASKS = (
    LlmTask("a test's question", (("summarizer", "critic"), ("reasoner",))),
    LlmTask("an exercise", (("profiler", "path_reflector"), ("planner",))),
    LlmTask("a turn of help", (("listener",), ("strategist",), ("teacher",))),
    LlmTask("a diagnosis question", (("expert",), ("assistant",))),
    LlmTask(
        "slow thinking",
        (("strategist",), ("teacher",) * 2, ("student",) * 2, ("strategist",) * 2, ("teacher",) * 4, ("student",) * 4),
        is_optional=True,
        share=0.6,
    ),
    LlmTask("splitting a problem", (("splitter",),), is_awaited=False),
    *(
        LlmTask(f"a reply of the {role}", ((role,),), is_awaited=False)
        for role in ("learner", "writer", "reflector", "rater", "judge")
    ),
)


@dataclass(frozen=True)
class TaskTime:
    """The deadline that a task needs, on a server that answers one request at a time and on one that answers many."""

    task: LlmTask
    seconds: float
    parallel_seconds: float
    is_partial: bool

    def __str__(self) -> str:
        text = f"{self.task.name} needs {'at least' if self.is_partial else 'about'} {self.seconds:.1f} s"
        if self.parallel_seconds < self.seconds:
            text += f" ({self.parallel_seconds:.1f} s if the server answers several requests at once)"
        return text


@dataclass(frozen=True)
class SpeedVerdict:
    """Whether every task fits in the deadline. `suggested_deadline` leaves room, and is None if this one does."""

    fast_enough: bool
    deadline: float
    suggested_deadline: int | None
    advice: list[str]


def judge_speed(rows: Sequence[RoleCheckResult], deadline: float) -> SpeedVerdict:
    """Say whether the tasks of the roles that were checked fit in the deadline, and what to change if not."""
    seconds = {row.role: row.seconds for row in rows if row.seconds is not None}
    timed_out = any(row.failure is LlmFailure.TIMEOUT for row in rows)
    times = sorted(filter(None, (_time_of(task, seconds) for task in TASKS)), key=lambda time: -time.seconds)
    needed = [time for time in times if not time.task.is_optional]
    if not needed:
        return SpeedVerdict(not timed_out, deadline, None, [])
    late, advice, suggested = [time for time in needed if time.seconds > deadline], [], None
    if _MARGIN * needed[0].seconds > deadline:
        suggested = _with_margin(needed[0].seconds)
        verdict = "is too slow for" if late else "leaves little room in"
        tasks = "; ".join(map(str, late[:3] or needed[:1])) + (f"; and {len(late) - 3} more" if late[3:] else "")
        advice.append(
            f"The model {verdict} the deadline of {deadline:g} s: {tasks}. "
            f"Set {_SETTING}={suggested}, or use a faster model."
        )
    advice += _advice_on_callers([time for time in needed if time.task.is_awaited])
    for time in times:
        if time.task.is_optional and not time.is_partial and time.seconds > min(suggested or deadline, PAGE_SECONDS):
            fits = f" For it to finish, set {_SETTING}={_with_margin(time.seconds)}."
            advice.append(
                f"The tutor's {time}, and gives way to its first plan when it is late. "
                "A dialogue's setting no_slow_thinking (--no-slow-thinking) spares that wait."
                + (fits if time.seconds <= PAGE_SECONDS else "")
            )
    return SpeedVerdict(not (late or timed_out), deadline, suggested, advice)


def _advice_on_callers(awaited: Sequence[TaskTime]) -> list[str]:
    """Return what to do about callers' own deadlines, which no setting moves. The slowest task comes first."""
    advice = []
    if too_long := [time.task.name for time in awaited if time.seconds > PAGE_SECONDS]:
        advice.append(
            f"Pages and the terminal give a model at most {PAGE_SECONDS} s, whatever the setting, which is too little "
            f"for {' and '.join(too_long)}. Only a faster model or server helps there."
        )
    if awaited and awaited[0].seconds > API_SECONDS:
        advice.append(
            f"The JSON API and 1EdTech CAT give a model at most {API_SECONDS} s, and so does the Python client unless "
            f"a call has within={_with_margin(awaited[0].seconds / CALLER_SHARE)}."
        )
    return advice


def _time_of(task: LlmTask, seconds: Mapping[str, float]) -> TaskTime | None:
    """Return the time of those of the task's roles that were measured, or None if none was."""
    stages = [[seconds[role] for role in stage if role in seconds] for stage in task.stages]
    if not any(stages):
        return None
    in_turn, at_once = sum(map(sum, stages)), sum(max(stage, default=0) for stage in stages)
    is_partial = sum(map(len, stages)) < sum(map(len, task.stages))
    return TaskTime(task, in_turn / task.share, at_once / task.share, is_partial)


def _with_margin(seconds: float) -> int:
    return 5 * math.ceil(_MARGIN * seconds / 5)
