"""The reader of a log in any layout: long, wide, or as a platform exports it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from stepwell.course.files.logs.column_roles import HEADINGS, ITEM_HEADINGS, ROLES, find_roles
from stepwell.course.files.logs.exports.assistments import assistments_export
from stepwell.course.files.logs.exports.blackboard import blackboard_results
from stepwell.course.files.logs.exports.canvas import canvas_results
from stepwell.course.files.logs.exports.datashop import datashop_export
from stepwell.course.files.logs.exports.google_forms import google_forms_results, has_only_totals
from stepwell.course.files.logs.exports.irw import irw_export
from stepwell.course.files.logs.exports.microsoft_forms import is_microsoft_form, microsoft_forms_results
from stepwell.course.files.logs.exports.moodle import detect_moodle_report, read_moodle_report
from stepwell.course.files.logs.exports.py_irt import py_irt_export
from stepwell.course.files.logs.exports.quiz_results import quiz_export
from stepwell.course.files.logs.exports.riiid import riiid_export
from stepwell.course.files.logs.exports.scanner import is_scanner_file, read_scanner_file
from stepwell.course.files.logs.exports.sequences import detect_layout, read_sequences
from stepwell.course.files.logs.exports.xapi import is_xapi, read_xapi
from stepwell.course.files.logs.log_file import LogExport, LogFile, note_responses, sort_by_time, with_detail
from stepwell.course.files.logs.long_format import read_long_log
from stepwell.course.files.logs.wide_format import read_wide_log
from stepwell.course.files.logs.xapi_statements import DEFAULT_VERBS, parse_verbs
from stepwell.course.files.tabular.decoding import explain_os_errors
from stepwell.course.files.tabular.formats import FileContent
from stepwell.course.files.tabular.frames import FrameContent, Source
from stepwell.course.files.tabular.table import TextTable, heading_key
from stepwell.course.items import Item
from stepwell.course.log import Log

_SAMPLE_BYTES = 1 << 18
_QUIZZES = (canvas_results, blackboard_results, google_forms_results, microsoft_forms_results)
_DATA_SETS = (assistments_export, datashop_export, riiid_export, py_irt_export)


def read_log(
    path: Source,
    columns: Mapping[str, str],
    bank: Mapping[str, Item],
    full_marks: Mapping[str, float] | None,
    levels: Mapping[str, int],
    notes: list[str],
) -> LogFile:
    """Read a log, sorted by time. A table with an item column is long, and any other is wide. `bank` is by id.

    `levels` has the full marks that calibrated items' thresholds imply. Beside a bank, a log may have no rows, as
    when a new course is exported.
    """
    if bank and isinstance(path, Path) and _is_empty_json_lines(path):
        return _no_responses(path, notes)
    source = FileContent.of(path, notes) if isinstance(path, Path) else path
    export = _read_export(source, options := dict(columns), bank, notes)
    if not len(export.table):
        if bank:
            return _no_responses(path, notes)
        raise export.table.error("there are no responses below the header. Export the log again, or give --bank FILE.")
    if "item" not in options and (report := detect_moodle_report(export.table)):
        read = read_moodle_report(export.table, report, options)
    else:
        read = _read_table(export, options, bank, full_marks, levels)
    table = export.table
    del export
    if not len(read.log):
        raise table.error("there are no responses, since no row has a learner, an item and a score. Fill them in.")
    note_responses(table, read.log)
    del table  # Its text takes more memory than the log, which sorting is about to copy.
    return replace(read, log=sort_by_time(read.log))


def _read_export(
    source: FileContent | FrameContent, options: dict[str, str], bank: Mapping[str, Item], notes: list[str]
) -> LogExport:
    """Read the source as a table, whatever its layout. This takes the options that it has used out of `options`."""
    if isinstance(source, FileContent) and (text := _read_text_export(source, options, notes)):
        return text
    named = {heading_key(name) for role, name in options.items() if name and role in ROLES}
    table = source.read_table(HEADINGS | named, notes)
    if len(table) and (export := _platform_export(table, options, bank)):
        return export
    if table.repeated & {"0", "1"}:
        raise table.error("the first row holds scores, not headings. Add a row above it that names the columns.")
    return LogExport(table, {})


def _read_text_export(source: FileContent, options: dict[str, str], notes: list[str]) -> LogExport | None:
    """Return the file as a long log, if it is in one of the formats that are no table."""
    start = source.head(_SAMPLE_BYTES) if source.is_text else b""
    if is_xapi(start):
        verbs = parse_verbs(options.pop("verbs", DEFAULT_VERBS))
        return read_xapi(source.path, source.head(None).decode(), verbs, notes)
    if layout := detect_layout(start):
        return read_sequences(source.path, source.head(None).decode(), layout, notes)
    return read_scanner_file(source.path, source.head(None).decode(), notes) if is_scanner_file(start) else None


def _platform_export(table: TextTable, options: dict[str, str], bank: Mapping[str, Item]) -> LogExport | None:
    """Return the table as a long log, if it is an export of a known platform or data set."""
    if "item" not in options and (quiz := next(filter(None, (results(table) for results in _QUIZZES)), None)):
        return quiz_export(quiz, options, bank)
    has_keys = any(item.answer for item in bank.values())
    if not (has_keys or "cells" in options or table.find_column(*ITEM_HEADINGS) or "item" in options):
        if has_only_totals(table):
            raise table.error(
                "this sheet of a Google form has replies, and no score for each question. "
                "In the form itself, choose Responses > Download responses (.csv)."
            )
        if is_microsoft_form(table):
            raise table.error("this Microsoft form has replies, and no points. Give their key with --bank FILE.")
    readers = _DATA_SETS if has_keys else (*_DATA_SETS, irw_export)
    return next(filter(None, (export(table, options) for export in readers)), None)


def _read_table(
    export: LogExport,
    options: Mapping[str, str],
    bank: Mapping[str, Item],
    full_marks: Mapping[str, float] | None,
    levels: Mapping[str, int],
) -> LogFile:
    roles = find_roles(export.table, {**export.columns, **options})
    roles = roles if roles.cells == "scores" else replace(roles, levels=levels)
    if roles.cells == "points" or (roles.cells is None and (full_marks is not None or roles.lowest is not None)):
        roles = replace(roles, full_marks=dict(full_marks or {}))
    read = (read_long_log if "item" in roles.columns else read_wide_log)(export.table, roles, bank)
    log = read.log
    if export.sites:
        sites = pl.Series("site", [export.sites.get(learner) for learner in log.learner_ids], dtype=pl.String)
        log = with_detail(log, sites.gather(log.learner))
    if export.made_ids and log.details is not None and "id" in log.details.columns:
        log = with_detail(log, log.details["id"].is_in(export.made_ids).fill_null(False).alias("is_id_made"))
    return replace(read, log=log, numbered=read.numbered or export.numbered, full_marks=roles.full_marks or {})


def _is_empty_json_lines(path: Path) -> bool:
    """Whether the file is JSON Lines with no rows. That format has no header, so it then has no bytes."""
    with explain_os_errors(path):
        return path.suffix.lower() in (".jsonl", ".ndjson") and path.is_file() and not path.stat().st_size


def _no_responses(path: Source, notes: list[str]) -> LogFile:
    notes.append(f"{path.name}: There are no responses, so the course has only the bank's items.")
    return LogFile(Log.of([], [], []), {}, {})
