"""`stepwell events`: events that block a consumer, dead letters, and events that were lost."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell_cli.options.shared import DataFolder, Json
from stepwell_cli.output import print_json, print_result, print_text

events = typer.Typer(
    help="List and retry events that could not be applied, or were lost.\n\nExample: stepwell events blocked",
    no_args_is_help=True,
)

_COLUMNS = ("number", "status", "service", "topic", "partition", "course", "learner")

Limit = Annotated[int, typer.Option("--limit", min=1, max=10**9, help="The most events to show, oldest first.")]
EventNumbers = Annotated[
    list[int] | None, typer.Argument(metavar="NUMBER...", min=1, max=2**31 - 1, help="The events' numbers, as listed.")
]


@events.command()
def blocked(data: DataFolder = None, limit: Limit = 100, json: Json = False) -> None:
    """List the events that fail on every attempt, and so block their consumers.

    Example: stepwell events blocked
    """
    advice = "To skip one: stepwell events park NUMBER"
    _print_events(data, ["blocking"], limit, json, "No consumer is blocked.", advice)


@events.command()
def dead(data: DataFolder = None, limit: Limit = 100, json: Json = False) -> None:
    """List the dead letters (events that were set aside unapplied), with the reason for each.

    Example: stepwell events dead --limit 10
    """
    advice = "To try one again: stepwell events replay NUMBER"
    _print_events(data, ["dead", "replaying"], limit, json, "There are no dead letters.", advice)


@events.command()
def park(numbers: EventNumbers = None, data: DataFolder = None, json: Json = False) -> None:
    """Move blocking events to the dead letters, so that their consumers continue.

    Example: stepwell events park 7
    """
    from stepwell.runtime.messaging import dead_letters
    from stepwell_cli.database_access import with_database

    if not numbers:
        raise InputError("Give the number of the event to park. List them with: stepwell events blocked")
    count = with_database(data, lambda connection: dead_letters.park(connection, numbers))
    print_result(json, {"parked": count}, f"Parked: {count:,}. The consumer will continue within a few seconds.")


@events.command()
def replay(
    numbers: EventNumbers = None,
    everything: Annotated[bool, typer.Option("--all", help="Replay every dead letter.")] = False,
    data: DataFolder = None,
    json: Json = False,
) -> None:
    """Apply dead letters again, once their cause is fixed. One that fails again stays, with its new reason.

    Example: stepwell events replay 7 8
    """
    from stepwell.runtime.messaging import dead_letters
    from stepwell_cli.database_access import with_database

    if bool(numbers) == everything:
        raise InputError("Give either the numbers of the dead letters, or --all.")
    count = with_database(data, lambda connection: dead_letters.request_replay(connection, numbers or None))
    print_result(
        json, {"replaying": count}, f"To be replayed within a few seconds: {count:,}. Check with: stepwell events dead"
    )


@events.command()
def gaps(data: DataFolder = None, json: Json = False) -> None:
    """List the times when Kafka lost events that a service had yet to read.

    Example: stepwell events gaps
    """
    from stepwell.runtime.messaging.gaps import uncleared_gaps
    from stepwell_cli.database_access import with_database

    shown = [
        {name: getattr(row, name) for name in ("number", "service", "topic", "reason")}
        | {name: _time(getattr(row, name)) for name in ("since", "found", "repaired")}
        for row in with_database(data, uncleared_gaps)
    ]
    if json:
        return print_json({"total": len(shown), "gaps": shown})
    for gap in shown:
        print_text("{number}  {service}, {topic}, found {found}".format_map(gap), style="bold")
        print_text(f"    {gap['reason']}\n    The events were published after {gap['since'] or 'an unknown time'}.")
        if gap["topic"] == "responses":
            print_text("    Sessions send their answers again. A platform must send again what it published itself.")
        elif gap["repaired"]:
            print_text(f"    The service had made up for what it missed by {gap['repaired']}.")
    print_text("To end an alert: stepwell events clear NUMBER" if shown else "There are no gaps.")


@events.command()
def clear(
    numbers: EventNumbers = None,
    everything: Annotated[bool, typer.Option("--all", help="Clear every gap.")] = False,
    data: DataFolder = None,
    json: Json = False,
) -> None:
    """End the alert for gaps that you have looked into. What the services do to make up for them goes on.

    Example: stepwell events clear 3
    """
    from stepwell.runtime.messaging.gaps import clear_gaps
    from stepwell_cli.database_access import with_database

    if bool(numbers) == everything:
        raise InputError("Give either the numbers of the gaps, or --all.")
    count = with_database(data, lambda connection: clear_gaps(connection, numbers or None))
    print_result(json, {"cleared": count}, f"Cleared: {count:,}.")


def _time(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def _print_events(data: Path | None, statuses: list[str], limit: int, as_json: bool, if_none: str, advice: str) -> None:
    from stepwell.runtime.messaging import dead_letters
    from stepwell_cli.database_access import with_database

    total, rows = with_database(data, lambda connection: dead_letters.list_letters(connection, statuses, limit))
    shown = [
        {name: getattr(row, name) for name in _COLUMNS}
        | {"offset": row.position, "reason": row.reason}
        | {"since": _time(row.since)}
        for row in rows
    ]
    if as_json:
        return print_json({"total": total, "events": shown})
    for event in shown:
        place = (
            "not published" if event["partition"] == dead_letters.UNSENT else "partition {partition}, offset {offset}"
        )
        print_text(("{number}  {service}, {topic}, " + place).format_map(event), style="bold")
        print_text("    {status} since {since}; course {course!r}, learner {learner!r}\n    {reason}".format_map(event))
    print_text(f"Shown: {len(shown):,} of {total:,}. {advice}" if shown else if_none)
