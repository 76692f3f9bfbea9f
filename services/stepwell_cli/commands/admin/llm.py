"""`stepwell llm`: test the language model on each of its roles, or run a fake one for load tests."""

import socket
from typing import TYPE_CHECKING, Annotated

import typer

from stepwell.errors import InputError
from stepwell.limits import check_range
from stepwell_cli.options.shared import Json, Seed, utf8_text
from stepwell_cli.output import print_json, print_notes, print_table, print_text, progress

if TYPE_CHECKING:
    from stepwell.llm.role_checks import RoleCheckResult
    from stepwell.llm.speed import SpeedVerdict

llm = typer.Typer(
    help="Test your language model, or run a fake one.\n\nExample: stepwell llm check", no_args_is_help=True
)


@llm.command()
def check(
    role: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Test only this role, such as critic. Repeatable.")
    ] = None,
    json: Json = False,
) -> None:
    """Test your language model on a few easy cases of each role, and show its results and speed.

    The model is the one in STEPWELL_LLM_URL, STEPWELL_LLM_MODEL and STEPWELL_LLM_KEY. The cases are made up, and hold
    none of your data. Exits 1 if the model fails in any role, or is too slow for STEPWELL_LLM_DEADLINE_SECONDS.

    Example: stepwell llm check
    """
    import asyncio
    from dataclasses import asdict

    from stepwell.cat import lacat
    from stepwell.learners.agent4edu.llm_checks import CHECKS
    from stepwell.llm.role_checks import check_roles
    from stepwell.llm.settings import from_environment
    from stepwell.llm.speed import judge_speed
    from stepwell.paths import real
    from stepwell.studies.cat import llm_judge
    from stepwell.studies.llm_calls import JUDGE_ROLE
    from stepwell.tutoring import pelican

    settings = from_environment()
    if not settings.url:
        raise InputError("No language model is set. Set STEPWELL_LLM_URL and STEPWELL_LLM_MODEL.")
    checks = {**lacat.CHECKS, JUDGE_ROLE: llm_judge.check, **real.CHECKS, **CHECKS, **pelican.CHECKS}
    roles = f"The roles are {', '.join(checks)}."
    if unknown := [name for name in role or () if name not in checks]:
        raise InputError(f"There is no role named {unknown[0][:100]!r}. {roles}")
    notes = [
        f"A model is set for {name!r}, which is no role. {roles}" for name in settings.models if name not in checks
    ]
    chosen = {name: checks[name] for name in role or checks}
    with progress(f"Asking {settings.url}", len(chosen)) as advance:
        rows = asyncio.run(check_roles(settings, chosen, advance))
    speed = judge_speed(rows, settings.deadline_seconds)
    passed = speed.fast_enough and all(row.passed for row in rows)
    if json:
        results = {"rows": [asdict(row) for row in rows], "speed": asdict(speed), "notes": notes}
        print_json({"url": settings.url, "passed": passed, **results})
    else:
        print_notes(notes)
        _print_results(rows, speed)
    if not passed:
        raise typer.Exit(1)


def _print_results(rows: "list[RoleCheckResult]", speed: "SpeedVerdict") -> None:
    def cells(row: "RoleCheckResult") -> tuple[str, ...]:
        seconds = "-" if row.seconds is None else f"{row.seconds:.1f}"
        return row.role, row.model, "passed" if row.passed else "failed", seconds, f"{row.tokens:,}", row.mode or "-"

    print_table(("Role", "Model", "Result", "Seconds a reply", "Tokens", "Structured output"), map(cells, rows))
    print_text()
    for problem in dict.fromkeys(row.problem for row in rows if row.problem):
        print_text(f"{', '.join(row.role for row in rows if row.problem == problem)}: {problem}", wrap=True)
    for advice in speed.advice:
        print_text(advice, wrap=True)
    if speed.fast_enough and all(row.passed for row in rows):
        print_text(
            "The model passed. These cases are easy: `stepwell study cat --selector lacat` measures it.", wrap=True
        )


@llm.command()
def stand_in(
    latency: Annotated[float, typer.Option("--latency", metavar="S", help="Seconds before each reply.")] = 1.0,
    error_rate: Annotated[
        float, typer.Option("--error-rate", metavar="R", help="The share of requests that fail with status 503.")
    ] = 0.0,
    host: Annotated[
        str, typer.Option("--host", help="Where to listen. It checks no key.", callback=utf8_text)
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="The port; 0 takes a free one.")] = 8099,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Run a fake OpenAI-compatible server until Ctrl-C, for load tests. Its replies are well formed and meaningless.

    Example: stepwell llm stand-in --latency 2 --error-rate 0.05
    """
    import uvicorn

    from stepwell.load.llm_stand_in import stand_in_app
    from stepwell.runtime.transport.grpc_server import host_and_port

    check_range("latency", latency, 0, 600)
    check_range("error rate", error_rate, 0, 1)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError):
        raise InputError(
            f"{host_and_port(host, port)} cannot be used: it may be taken. Choose another --port."
        ) from None
    with listener:
        url = f"http://{host_and_port(host, listener.getsockname()[1])}/v1"
        if json:
            print_json({"url": url, "model": "stand-in"})
        else:
            print_text("The stand-in is up. Ctrl-C stops it. Start Stepwell with:", style="bold")
            print_text(f"export STEPWELL_LLM_URL={url} STEPWELL_LLM_MODEL=stand-in")
        app = stand_in_app(latency, error_rate, seed)
        config = uvicorn.Config(app, log_config=None, log_level="critical", lifespan="off", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])
