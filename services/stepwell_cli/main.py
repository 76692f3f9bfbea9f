"""The entry point: lists the commands, and turns errors into exit codes."""

import gc
import os
import sys
from collections.abc import Callable

import typer

from stepwell.errors import InputError
from stepwell_cli.commands.admin import database, events, keys, llm, platforms, up
from stepwell_cli.commands.course import archive, delete_erase, export, extra_time, imports, models, train
from stepwell_cli.commands.course.import_ import import_
from stepwell_cli.commands.course.retire_reserve import reserve, retire
from stepwell_cli.commands.interactive import practice, take, tutor
from stepwell_cli.commands.offline import analyze, calibrate, grade, inspect, score, simulate, trace
from stepwell_cli.commands.simulation import cohort, demo, load
from stepwell_cli.commands.study.group import study
from stepwell_cli.output import print_text

app = typer.Typer(
    help="Stepwell, an adaptive-learning engine. Start with: stepwell demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _add_commands(*commands: Callable[..., None]) -> None:
    for command in commands:
        app.command()(command)


_add_commands(demo.demo, inspect.inspect, calibrate.calibrate, analyze.analyze, score.score, grade.grade)
_add_commands(trace.trace, simulate.simulate, up.up)
app.command("import")(import_)
_add_commands(export.export, take.take, extra_time.extra_time, practice.practice, tutor.tutor)
_add_commands(models.status, models.fit, models.rollback, train.train, retire, reserve)
_add_commands(delete_erase.erase, delete_erase.delete, up.serve, database.migrate, database.backup, load.load)
app.add_typer(study, name="study")
app.add_typer(imports.imports, name="imports")
app.add_typer(archive.archive, name="archive")
app.add_typer(cohort.cohort, name="cohort")
app.add_typer(llm.llm, name="llm")
app.add_typer(keys.keys, name="keys")
app.add_typer(platforms.platforms, name="platforms")
app.add_typer(events.events, name="events")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits 2 with one message."""
    # Loading libraries makes objects fast, and the collector's usual pace costs up to a tenth of the start.
    gc.set_threshold(50_000, 10, 10)
    # gRPC would otherwise write its own lines beside our one message.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        app(arguments, prog_name="stepwell")
    except InputError as error:
        print_text(f"Error: {error}", stderr=True)
        sys.exit(2)
