"""`stepwell demo`: simulated learners through all the services, ending in a report."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from stepwell.errors import InputError
from stepwell.limits import COHORT_LEARNERS
from stepwell_cli.commands.simulation.cohort import CohortSeed
from stepwell_cli.commands.study.report_folder import check_report_folder, course_title, save_served_report
from stepwell_cli.options.blueprint import MaxExposure, flag_names_in_errors
from stepwell_cli.options.shared import Bank, Columns, ItemModelName, Json, OptionalLogFile, Prerequisites, ReportFolder
from stepwell_cli.output import print_notes, progress


def demo(
    log: OptionalLogFile = None,
    learners: Annotated[
        int, typer.Option("--learners", min=1, max=COHORT_LEARNERS, help="How many learners to simulate.")
    ] = 100,
    out: ReportFolder = Path("stepwell-report"),
    columns: Columns = None,
    bank: Bank = None,
    prerequisites: Prerequisites = None,
    model: ItemModelName = "",
    max_exposure: MaxExposure = None,
    seed: CohortSeed = 0,
    json: Json = False,
) -> None:
    """Calibrate a course, run simulated learners through the services, and write a report.

    Each learner takes a test, practises, is tutored where items have content, and takes a test again: once with
    Stepwell's methods, and once with random choices to compare. With no files, uses the sample maths course.

    Example: stepwell demo answers.csv --out report
    """
    from stepwell.measurement.calibration import partial_credit_notes
    from stepwell.runtime.event_loop import run_event_loop
    from stepwell.v1.simulator_pb2 import CohortSettings
    from stepwell_cli.commands.simulation.demo_run import run_demo
    from stepwell_cli.options.input_files import read_course_or_sample
    from stepwell_cli.server_calls import report_call_errors

    check_report_folder(out)
    with progress("Reading"):
        course, is_sample = read_course_or_sample(log, columns, bank, prerequisites, model)
    course = replace(course, notes=(*course.notes, *partial_credit_notes(course.log, model)))
    source = log or bank
    name = course_title(source)
    cohort = CohortSettings(learners=learners, seed=seed, max_exposure=max_exposure)
    try:
        with flag_names_in_errors(), report_call_errors():
            report = run_event_loop(run_demo(name, course, model, cohort, simulated=is_sample))
    except InputError as error:
        blamed = source or prerequisites
        raise InputError(f"{blamed}: {error}" if blamed else str(error)) from None

    if not json:
        print_notes(course.notes)
    save_served_report(report, out, json)
