"""`stepwell take`: an adaptive test in the terminal."""

from enum import StrEnum
from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell_cli.options import blueprint as flags
from stepwell_cli.options import shared
from stepwell_cli.options.shared import text_option, utf8_text
from stepwell_cli.output import print_json


class SkipScoring(StrEnum):
    WRONG = "wrong"
    UNSCORED = "unscored"
    REPLACED = "replaced"


class LacatAgentName(StrEnum):
    SUMMARIZER = "summarizer"
    REASONER = "reasoner"
    CRITIC = "critic"


def take(
    course: shared.CourseName,
    learner: shared.LearnerId = "guest",
    dry_run: shared.TryOnly = False,
    selector: Annotated[
        str | None,
        text_option(
            "--selector",
            "NAME",
            "The item selector: mfi, lacat, kli, maat, becat, bobcat, ncat or random. [default: mfi]",
        ),
    ] = None,
    length: flags.Length = 10,
    min_length: flags.MinLength = None,
    target_se: flags.TargetSe = 0.0,
    pass_mark: flags.PassMark = None,
    confidence: flags.Confidence = None,
    indifference: flags.Indifference = None,
    time_limit: Annotated[
        float | None,
        typer.Option("--time-limit", metavar="MINUTES", help="The time limit. Unanswered questions count as wrong."),
    ] = None,
    attempts: Annotated[
        int | None,
        typer.Option("--attempts", metavar="N", min=0, max=2**31 - 1, help="How often a learner may start this exam."),
    ] = None,
    exam: Annotated[str | None, text_option("--exam", "NAME", "Tests with one name are attempts at one exam.")] = None,
    targets: flags.Targets = None,
    no_balance: flags.NoBalance = False,
    enemies: flags.Enemies = None,
    max_exposure: flags.MaxExposure = None,
    among_best: flags.AmongBest = None,
    trials: flags.Trials = None,
    trial_items: flags.TrialItems = None,
    allow_repeats: Annotated[
        bool, typer.Option("--allow-repeats", help="Do not prefer the items that the learner has not seen.")
    ] = False,
    exclude_seen: Annotated[
        bool, typer.Option("--exclude-seen", help="Ask nothing that the learner has met, even if the test runs short.")
    ] = False,
    exclude: Annotated[
        list[str] | None, typer.Option("--exclude", metavar="ITEM", help="Do not ask this item. Repeatable.")
    ] = None,
    skips: Annotated[
        SkipScoring | None, typer.Option("--skips", help="What a skipped question counts as. [default: wrong]")
    ] = None,
    no_llm: shared.NoLlm = False,
    prepare_ahead: Annotated[
        bool, typer.Option("--prepare-ahead", help="With lacat: prepare the next question while you think.")
    ] = False,
    without: Annotated[
        list[LacatAgentName] | None, typer.Option("--without", help="With lacat: switch this agent off. Repeatable.")
    ] = None,
    seed: shared.SessionSeed = None,
    resume: Annotated[
        str | None, text_option("--resume", "TEST", "Resume the test with this id, or show its result.")
    ] = None,
    server: shared.Server = shared.LOCAL_SERVER,
    json: shared.Json = False,
) -> None:
    """Take an adaptive test. Without --dry-run, the answers are stored in the course, under the learner's id.

    If the learner already has this exam open, it is resumed. For an item that has no text, say whether it was answered
    right. With --json, the questions go to standard error, and the output has the audit of each choice.

    Example: stepwell take --course sample --learner me --selector lacat
    """
    from stepwell.client.wording.outcomes import RESUMED
    from stepwell.client.wording.timing import seconds_in
    from stepwell.v1 import cat_pb2 as cat
    from stepwell_cli.terminal.cat_session import TerminalTest, cat_session_json
    from stepwell_cli.terminal.io import Terminal

    if allow_repeats and exclude_seen:
        raise InputError("--allow-repeats asks what the learner has seen, and --exclude-seen never does. Keep one.")
    blueprint = flags.blueprint_from(
        length,
        min_length=min_length,
        target_se=target_se,
        pass_mark=pass_mark,
        confidence=confidence,
        indifference=indifference,
        targets=targets,
        enemies=enemies,
        max_exposure=max_exposure,
        among_best=among_best,
        trials=trials,
        trial_items=trial_items,
    )
    settings = cat.TestSettings(
        max_items=length,
        min_items=min_length,
        target_se=target_se,
        pass_mark=pass_mark,
        confidence=confidence,
        indifference=indifference,
        time_limit_seconds=None if time_limit is None else seconds_in("--time-limit", time_limit),
        max_attempts=attempts,
        exam=exam or "",
        targets=[cat.ContentTarget(concept=concept, share=share) for concept, share in blueprint.targets],
        balance_concepts=False if no_balance else None,
        enemies=[cat.ItemGroup(items=group) for group in blueprint.enemies],
        max_exposure=max_exposure,
        among_best=among_best,
        trials=trials or 0,
        auto_trials=False if trials == 0 else None,
        trial_items=blueprint.trial_items,
        prefer_unseen=False if allow_repeats else None,
        selector=selector or "",
        seed=seed,
        exclude_seen=exclude_seen,
        exclude=map(utf8_text, exclude or ()),
        skips=cat.Unanswered.Value(f"UNANSWERED_{skips.name}") if skips else cat.UNANSWERED_UNSPECIFIED,
        no_llm=no_llm,
        lacat=cat.LacatSettings(prepare_ahead=prepare_ahead, **{f"no_{agent}": True for agent in without or ()}),
    )
    terminal = Terminal(server, stderr=json)
    if resume:
        test = terminal.call(lambda client: client.get_test(cat.GetTestRequest(course=course, test_id=resume))).test
    else:
        start = cat.StartTestRequest(course=course, learner=learner, dry_run=dry_run, settings=settings)
        with flags.flag_names_in_errors():
            reply = terminal.call(lambda client: client.start_test(start))
        if reply.resumed:
            terminal.say(RESUMED, "bold")
        test = reply.test
    test = TerminalTest(terminal).run(test)
    if json:
        print_json(cat_session_json(test))
