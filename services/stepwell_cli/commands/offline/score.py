"""`stepwell score`: abilities from a log and item parameters."""

from pathlib import Path
from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell_cli.options.output_paths import check_table_destination
from stepwell_cli.options.shared import Bank, Columns, Json, LogFile, Prerequisites, column_roles
from stepwell_cli.output import print_written, progress


def score(
    log: LogFile,
    items: Annotated[
        Path, typer.Option("--items", metavar="FILE", help="Item parameters, as `calibrate` writes them.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to write the learners' abilities.")],
    columns: Columns = None,
    bank: Bank = None,
    prerequisites: Prerequisites = None,
    json: Json = False,
) -> None:
    """Estimate each learner's ability, on a scale with mean 0 and standard deviation 1.

    Uses first attempts. Partial credit counts on items that have thresholds; on others, a score of 0.5 or more is
    right. Writes the columns learner, theta and se.

    Example: stepwell score answers.csv --items items.csv --out abilities.csv
    """
    from stepwell.course.files import read_course, read_full_marks, read_parameters, write_table
    from stepwell.course.files.unmatched_ids import list_with_nearest
    from stepwell.course.wording import quote_list
    from stepwell.measurement.ability import abilities
    from stepwell.measurement.irt import ItemParameters

    check_table_destination("--out", out, log, items, bank, prerequisites)
    with progress("Scoring"):
        known, item_notes = read_parameters(items)
        parameters = ItemParameters.of(known)
        roles, full_marks = column_roles(columns), read_full_marks(items) or None
        course = read_course(
            log, columns=roles, bank=bank, prerequisites=prerequisites, full_marks=full_marks, calibrated=known
        )
        if not len(course.log):
            raise InputError(f"{log} has no responses, so there is no one to score. Give a log that has some.")
        unknown = [item for item in course.log.item_ids if item not in parameters.index]
        logged = set(course.log.item_ids)
        named = list_with_nearest(unknown, (item for item in parameters.ids if item not in logged), 3)
        if len(unknown) == len(course.log.item_ids):
            raise InputError(
                f"{items} has none of the items of {log}: it has {quote_list(parameters.ids, 3)}, and the log has "
                f"{named}. Use the same ids in both."
            )
        found = abilities(course.log, parameters)
    write_table(found.to_polars(), out)

    notes = [*course.notes, *item_notes]
    if unknown:
        notes.append(f"Items left out, as {items} does not have them: {len(unknown):,} ({named}).")
    if repeats := len(course.log) - len(course.log.first_attempts()):
        notes.append(f"Responses left out as repeats, steps, assisted or timed out: {repeats:,}.")
    if unmeasured := int(((found.theta == 0) & (found.se == 1)).sum()):
        notes.append(f"Learners with no usable response, who get ability 0 with standard error 1: {unmeasured:,}.")
    mean_se = float(found.se.mean())
    summary = f"Scored {len(found.theta):,} learners (mean standard error {mean_se:.2f})."
    print_written(json, {"learners": len(found.theta), "mean_se": mean_se}, summary, notes, out)
