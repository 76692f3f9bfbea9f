"""`stepwell export`: a course's responses, content and parameters, or one learner's data, as files."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from stepwell.course.atomic_write import atomic_write
from stepwell.errors import InputError
from stepwell_cli.options.output_paths import check_table_destination
from stepwell_cli.options.shared import LOCAL_SERVER, CourseName, Json, Server, text_option
from stepwell_cli.output import print_notes, print_result, progress


def export(
    course: CourseName,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to write the responses.")],
    bank: Annotated[
        Path | None,
        typer.Option(
            "--bank",
            metavar="FILE",
            help="Also write the items, their parameters and prerequisites, as JSON, YAML or Moodle XML.",
        ),
    ] = None,
    items: Annotated[
        Path | None, typer.Option("--items", metavar="FILE", help="Also write the items' current parameters.")
    ] = None,
    learner: Annotated[
        str | None, text_option("--learner", "ID", "Instead, write all of this learner's data as JSON.")
    ] = None,
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Write out a course, in files that `import` and the other commands read, or all of one learner's data.

    To move a course with its models, tests, corrections and erasures, use `stepwell archive`.

    Example: stepwell export --course algebra --out answers.csv --bank items.yaml
    """
    if learner is None:
        _export_course(course, out, bank, items, server, json)
    elif bank or items or out.suffix.lower() != ".json":
        raise InputError("A learner's data is one JSON file. End --out in .json, and leave out --bank and --items.")
    else:
        _export_learner(course, learner, out, server, json)


def _export_learner(course: str, learner: str, out: Path, server: str, json: bool) -> None:
    from stepwell.client.learner_export import export_learner, export_text
    from stepwell_cli.server_calls import with_client

    document = with_client(server, lambda client: export_learner(client, course, learner))
    with atomic_write(out) as draft:
        draft.write_bytes(export_text(document).encode())
    counts = {name: len(document[name]) for name in ("responses", "tests", "paths", "dialogues")}
    _print_summary({"course": course, "learner": learner}, counts, [out], json)


def _export_course(course: str, out: Path, bank: Path | None, items: Path | None, server: str, json: bool) -> None:
    import numpy as np

    from stepwell.client import Client
    from stepwell.client.convert.messages import parameters_from
    from stepwell.client.courses import fetch_bank, fetch_log, fetch_model
    from stepwell.course.content import Content
    from stepwell.course.files import write_bank, write_log, write_table
    from stepwell.course.files.result_tables import parameter_table
    from stepwell.course.log import Log
    from stepwell.measurement.irt import ItemParameters
    from stepwell_cli.server_calls import with_client

    check_table_destination("--out", out)
    if items:
        check_table_destination("--items", items)
    if bank and bank.suffix.lower() not in {".json", ".yaml", ".yml", ".xml"}:
        raise InputError(f"--bank {bank} cannot hold steps and hints. End its name in .json, .yaml or .xml.")
    files = [file for file in (out, bank, items) if file]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("Two of --out, --bank and --items name the same file. Give each its own.")

    async def fetch(client: Client) -> tuple[Log, Content, ItemParameters]:
        # The log comes first, so that the content holds every item that it names.
        log = await fetch_log(client, course, reworded=True)
        fitted = parameters_from(await fetch_model(client, course))
        return log, await fetch_bank(client, course), fitted

    notes: list[str] = []
    with progress("Exporting"), ExitStack() as drafts:
        log, content, fitted = with_client(server, fetch)
        write_log(log, drafts.enter_context(atomic_write(out)), content)
        if bank:
            known = fitted.by_id()
            calibrated = tuple(replace(item, parameters=known.get(item.id, item.parameters)) for item in content.items)
            write_bank(replace(content, items=calibrated), drafts.enter_context(atomic_write(bank)), notes)
        if items:
            table = parameter_table(ItemParameters.of(content.items, fitted).by_id())
            for mark in ("retired", "exam_only"):
                if (marked := np.array([getattr(item, mark) for item in content.items])).any():
                    table = table.with_columns(**{mark: marked})
            write_table(table, drafts.enter_context(atomic_write(items)))
    counts = {"learners": len(log.learner_ids), "items": len(content.items), "responses": len(log)}
    _print_summary({"course": course}, counts, files, json)
    if not json:
        notes.append("To move the course whole, with its tests, corrections and erasures, use: stepwell archive save")
        print_notes(notes)


def _print_summary(subject: dict[str, str], counts: dict[str, int], files: list[Path], json: bool) -> None:
    print_result(
        json,
        {**subject, **counts, "files": [str(file) for file in files]},
        f"Wrote {', '.join(map(str, files))}. " + " ".join(f"{k.title()}: {n:,}." for k, n in counts.items()),
    )
