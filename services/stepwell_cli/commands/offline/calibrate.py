"""`stepwell calibrate`: item parameters from a log."""

from collections import Counter
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stepwell_cli.options.output_paths import check_table_destination
from stepwell_cli.options.shared import Bank, Columns, Json, LogFile, Prerequisites, column_roles
from stepwell_cli.output import print_written, progress


class ItemModelChoice(StrEnum):
    RASCH = "rasch"
    TWO_PL = "2pl"
    THREE_PL = "3pl"
    GRADED = "graded"


def calibrate(
    log: LogFile,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to write the items' parameters.")],
    model: Annotated[
        ItemModelChoice,
        typer.Option(
            "--model",
            case_sensitive=False,
            help="rasch gives all the items one slope, 3pl adds guessing, and graded uses partial credit.",
        ),
    ] = ItemModelChoice.TWO_PL,
    no_priors: Annotated[
        bool, typer.Option("--no-priors", help="Use plain maximum likelihood, with no priors.")
    ] = False,
    anchor: Annotated[
        Path | None,
        typer.Option("--anchor", metavar="FILE", help="A table of item parameters to hold fixed, to set the scale."),
    ] = None,
    columns: Columns = None,
    bank: Bank = None,
    prerequisites: Prerequisites = None,
    json: Json = False,
) -> None:
    """Estimate each item's discrimination (a) and difficulty (b).

    Uses first attempts. Writes the columns item, a, b, c, se_a, se_b, responses and flags. A score of 0.5 or more
    counts as right, except that the graded model adds a threshold for each level of credit: b1, b2 and so on, for the
    scores score1, score2 and so on.

    Example: stepwell calibrate answers.csv --out items.csv
    """
    from stepwell.course.files import read_course, read_full_marks, read_parameters, write_table
    from stepwell.course.files.unmatched_ids import list_with_nearest
    from stepwell.measurement import calibration
    from stepwell.measurement.irt import ItemParameters
    from stepwell.measurement.item_analysis import item_flags

    check_table_destination("--out", out, log, anchor, bank, prerequisites)
    with progress("Calibrating"):
        anchors, anchor_notes = read_parameters(anchor) if anchor else ((), ())
        known = (read_full_marks(anchor) if anchor else None) or ({} if model == ItemModelChoice.GRADED else None)
        course = read_course(
            log,
            columns=column_roles(columns),
            bank=bank,
            prerequisites=prerequisites,
            full_marks=known,
            calibrated=anchors,
        )
        logged, anchor_ids = set(course.log.item_ids), {item.id for item in anchors}
        unused = [item.id for item in anchors if item.id not in logged]
        unused_names = list_with_nearest(unused, (item for item in course.log.item_ids if item not in anchor_ids))
        try:
            fixed = ItemParameters.of(anchors) if anchor else None
            fit = calibration.calibrate(course.log, model=model.value, priors=not no_priors, anchor=fixed)
        except calibration.TooLittleData as error:
            raise calibration.TooLittleData(f"{log}: {error}") from error
        except calibration.NoAnchors as error:
            lacking = f" The log lacks {unused_names}." if unused else ""
            raise calibration.NoAnchors(f"{anchor} and {log}: {error}{lacking}") from error
        fit = replace(fit, flags=item_flags(course.log, course.content, fit))
    items = fit.parameters
    write_table(fit.table(model.value, course.full_marks), out)

    anchored = sum(item.id in items.index for item in anchors)
    used = int(fit.responses.sum())
    flagged = Counter(flag for flags in fit.flags for flag in flags)
    notes = [*course.notes, *anchor_notes]
    if unused:
        notes.append(f"Anchors left out, as {log} does not have them: {len(unused):,}. They are {unused_names}.")
    if not items.thresholds:
        notes += calibration.partial_credit_notes(course.log, model)
    if used < len(course.log):
        notes.append(f"Responses left out as repeats, steps, assisted or timed out: {len(course.log) - used:,}.")
    if not fit.is_plausible:
        notes.append(
            f"The anchors do not fit these responses: they give the learners a standard deviation of {fit.sd:.2g}. "
            "Check that they are for the same items and keys."
        )
    if not fit.exact_errors:
        notes.append("The standard errors are approximate: they leave out the covariances between items.")
    if not fit.converged:
        notes.append(f"The fit did not converge. Add responses{', or drop --no-priors' * no_priors}.")
    figures = {
        "model": model.value,
        "items": len(items),
        "responses": used,
        "log_likelihood": fit.log_likelihood,
        "converged": fit.converged,
        "fit_seconds": fit.fit_seconds,
        "exact_errors": fit.exact_errors,
        "anchors": anchored,
        "mean": fit.mean,
        "sd": fit.sd,
        "flags": flagged,
    }
    summary = f"Calibrated {len(items):,} items on {used:,} responses (log-likelihood {fit.log_likelihood:,.2f})."
    if anchor:
        summary += f"\nAnchors: {anchored:,}. On their scale, ability has mean {fit.mean:.2f} and SD {fit.sd:.2f}."
    for flag, count in flagged.most_common():
        summary += f"\nFlagged '{flag}': {count:,} of {len(items):,} items."
    print_written(json, figures, summary, notes, out)
