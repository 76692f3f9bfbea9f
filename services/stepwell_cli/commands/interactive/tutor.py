"""`stepwell tutor`: a dialogue with the tutor in the terminal."""

from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell.limits import DIAGNOSIS_LENGTH
from stepwell_cli.options import shared
from stepwell_cli.options.shared import text_option
from stepwell_cli.output import print_json


def tutor(
    course: shared.CourseName,
    item: Annotated[str | None, text_option("--item", "ID", "The problem. Without one, pick from a list.")] = None,
    concept: Annotated[str | None, text_option("--concept", "NAME", "List this concept's problems.")] = None,
    learner: shared.LearnerId = "guest",
    dry_run: shared.TryOnly = False,
    diagnosis: Annotated[str, text_option("--diagnosis", "NAME", "How to order the diagnostic questions.")] = "default",
    max_questions: Annotated[
        int | None,
        typer.Option(
            "--max-questions",
            min=0,
            max=DIAGNOSIS_LENGTH,
            help="The most diagnostic questions before the problem. [default: 4, or 0 in a course of one concept]",
        ),
    ] = None,
    no_slow_thinking: Annotated[
        bool, typer.Option("--no-slow-thinking", help="Use the language model's first strategy, with no search.")
    ] = False,
    no_llm: shared.NoLlm = False,
    seed: shared.SessionSeed = None,
    resume: Annotated[
        str | None, text_option("--resume", "DIALOGUE", "Resume this dialogue, or show its result.")
    ] = None,
    server: shared.Server = shared.LOCAL_SERVER,
    json: shared.Json = False,
) -> None:
    """Work through a problem with the tutor, after a few diagnostic questions. Answers are stored, unless --dry-run.

    A resumed dialogue keeps its settings. With --json, the conversation goes to standard error.

    Example: stepwell tutor --course sample --learner me
    """
    from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
    from stepwell.v1 import tutor_pb2
    from stepwell_cli.terminal.dialogue_session import TerminalDialogue, dialogue_json
    from stepwell_cli.terminal.io import Terminal
    from stepwell_cli.terminal.menus import pick_problem

    if sum(given is not None for given in (item, concept, resume)) > 1:
        raise InputError("Give only one of --item, --concept and --resume.")
    terminal = Terminal(server, stderr=json)
    if resume:
        get = tutor_pb2.GetDialogueRequest(course=course, dialogue_id=resume)
        dialogue = terminal.call(lambda client: client.get_dialogue(get)).dialogue
    else:
        settings = tutor_pb2.DialogueSettings(
            diagnosis=diagnosis,
            max_questions=max_questions,
            no_slow_thinking=no_slow_thinking,
            no_llm=no_llm,
            seed=seed,
        )
        list_problems = tutor_pb2.ListProblemsRequest(
            course=course, learner=learner, dry_run=dry_run, concept=concept or ""
        )
        item = item or pick_problem(terminal, list_problems)
        start = tutor_pb2.StartDialogueRequest(
            course=course, learner=learner, dry_run=dry_run, item=item, settings=settings
        )
        dialogue = terminal.call(lambda client: client.start_dialogue(start, within=INTERACTIVE_TIMEOUT)).dialogue
    session = TerminalDialogue(terminal, dialogue)
    session.run()
    if json:
        print_json(dialogue_json(session.dialogue))
