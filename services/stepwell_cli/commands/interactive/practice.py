"""`stepwell practice`: work towards a goal in the terminal."""

from functools import partial
from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell.limits import TEST_LENGTH
from stepwell_cli.options import shared
from stepwell_cli.options.shared import text_option, utf8_text
from stepwell_cli.output import print_json


def practice(
    course: shared.CourseName,
    goals: Annotated[
        list[str] | None,
        typer.Option("--goal", metavar="CONCEPT", help="What to learn. Repeatable. Without one, pick from a list."),
    ] = None,
    review: Annotated[bool, typer.Option("--review", help="Review all that is due. It needs no --goal.")] = False,
    learner: shared.LearnerId = "guest",
    dry_run: shared.TryOnly = False,
    policy: Annotated[str, text_option("--policy", "NAME", "The path policy, such as default or real.")] = "default",
    threshold: Annotated[float, typer.Option("--threshold", help="The mastery, from 0 to 1, that meets a goal.")] = 0.8,
    planned: Annotated[
        int, typer.Option("--planned", min=1, max=TEST_LENGTH, help="About how many exercises you have time for.")
    ] = 20,
    exclude: Annotated[
        list[str] | None, typer.Option("--exclude", metavar="ITEM", help="Do not give this item. Repeatable.")
    ] = None,
    no_solutions: Annotated[
        bool, typer.Option("--no-solutions", help="Do not show the right answer after a wrong one.")
    ] = False,
    no_llm: shared.NoLlm = False,
    seed: shared.SessionSeed = None,
    resume: Annotated[
        str | None, text_option("--resume", "PATH", "Resume the path with this id, or show its result.")
    ] = None,
    server: shared.Server = shared.LOCAL_SERVER,
    json: shared.Json = False,
) -> None:
    """Practise until a goal is mastered, or review what is due. Without --dry-run, the answers are stored.

    A resumed path keeps its settings, but --goal replaces its goals and --exclude adds to what it leaves out. With
    --json, the exercises go to standard error.

    Example: stepwell practice --course sample --learner me
    """
    from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
    from stepwell.v1 import paths_pb2 as paths
    from stepwell_cli.terminal.io import Terminal
    from stepwell_cli.terminal.menus import pick_goal
    from stepwell_cli.terminal.path_session import TerminalPath, path_json

    terminal = Terminal(server, stderr=json)
    goals, exclude = [*map(utf8_text, goals or ())], [*map(utf8_text, exclude or ())]
    session_of = partial(TerminalPath, terminal, solutions=not no_solutions)
    if resume and review:
        raise InputError("--review starts a new path, so it cannot go with --resume. Leave one of them out.")
    if resume:
        get = paths.GetPathRequest(course=course, path_id=resume)
        session = session_of(terminal.call(lambda client: client.get_path(get)).path)
        if goals:
            session.set_goals(goals)
        if exclude:
            session.advance(exclude)
    else:
        list_goals = paths.ListGoalsRequest(course=course, learner=learner, dry_run=dry_run, threshold=threshold)
        settings = paths.PathSettings(
            goals=goals if goals or review else [pick_goal(terminal, list_goals)],
            review=review,
            policy=policy,
            threshold=threshold,
            seed=seed,
            exclude=exclude,
            planned=planned,
            no_llm=no_llm,
        )
        start = paths.StartPathRequest(course=course, learner=learner, dry_run=dry_run, settings=settings)
        session = session_of(terminal.call(lambda client: client.start_path(start, within=INTERACTIVE_TIMEOUT)).path)
    session.run()
    if json:
        print_json(path_json(session.path))
