"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from stepwell.errors import InputError


def utf8_text(value: str) -> str:
    """Return an argument unchanged. Raise InputError if it holds bytes that are not UTF-8."""
    try:
        (value or "").encode()
    except UnicodeError:
        raise InputError(f"{value!a} is not text in UTF-8. Check the terminal's encoding.") from None
    return value


def text_option(flag: str, metavar: str, help: str) -> typer.models.OptionInfo:
    """Return a flag whose value must be valid UTF-8."""
    option: typer.models.OptionInfo = typer.Option(flag, metavar=metavar, help=help, callback=utf8_text)
    return option


LOG_HELP = "Responses, a row each or a row a learner: CSV, TSV, xlsx, Parquet, JSON Lines, or a platform's export."

LogFile = Annotated[Path, typer.Argument(metavar="LOG", help=LOG_HELP, show_default=False)]
OptionalLogFile = Annotated[Path | None, typer.Argument(metavar="[LOG]", help=LOG_HELP, show_default=False)]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="Say which column has a role: learner, item, score, concept, time or id. Also max=NAME or cells=points "
        "for points, lowest=1 if 1 is wrong, omitted=CODE or unseen=CODE for no answer, ignore=NAME,NAME, dates=dmy or "
        "mdy, and ROLE= where there is no such column. For chosen options: reply=NAME, and cells=scores, replies or "
        "numbered. For xAPI: verbs=VERB. Repeatable.",
    ),
]
Bank = Annotated[
    Path | None,
    typer.Option(
        "--bank",
        metavar="FILE",
        help="The items: Moodle XML, GIFT, QTI, a table, a Q-matrix, JSON or YAML, or a folder or zip of them. "
        "Also GSM8K, GAOKAO-Bench and OATutor, where LIBRARY#COURSE takes one course.",
    ),
]
Prerequisites = Annotated[
    Path | None,
    typer.Option("--prerequisites", metavar="FILE", help="A table with the columns prerequisite and concept."),
]
ItemModelName = Annotated[
    str,
    text_option(
        "--model", "NAME", "The item model: rasch, 2pl, 3pl or graded. [default: the course's current one, or 2pl]"
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**63 - 1, help="The same seed gives the same result.")]
CourseName = Annotated[str, text_option("--course", "NAME", "The course's name.")]
LearnerId = Annotated[str, text_option("--learner", "ID", "The learner's id.")]
TryOnly = Annotated[
    bool, typer.Option("--dry-run", help="Only try it, as a new learner: nothing is stored in the course.")
]
SelectorName = Annotated[str, text_option("--selector", "NAME", "The item selector of the tests.")]
SessionSeed = Annotated[int | None, typer.Option("--seed", min=0, max=2**63 - 1, help="The seed of random choices.")]
NoLlm = Annotated[bool, typer.Option("--no-llm", help="Send nothing to a language model.")]
Confirmed = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]
ReportFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write report.html and report.json.")]
Server = Annotated[
    str,
    typer.Option(
        "--server",
        metavar="HOST:PORT",
        envvar="STEPWELL_SERVER",
        help="A running Stepwell's gRPC port. Its key goes in STEPWELL_KEY.",
    ),
]
DataFolder = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="Where Stepwell keeps everything. [default: stepwell-data]")
]

LOCAL_SERVER = "127.0.0.1:50051"


def column_roles(flags: list[str] | None) -> dict[str, str]:
    """Return the column's name for each role, from the `--column ROLE=NAME` flags."""
    roles: dict[str, str] = {}
    for flag in flags or ():
        role, equals, name = flag.partition("=")
        if not equals:
            raise InputError(f"--column {flag} lacks '='. Write it as ROLE=NAME, such as --column learner=user_id.")
        if roles.setdefault(role.strip().lower(), name) != name:
            raise InputError(f"--column names two columns for the role {role!r}. Keep one.")
    return roles
