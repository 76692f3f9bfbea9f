"""The reader of a whole course: a log, a bank and prerequisites, joined and checked against each other."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from stepwell.course.content import GENERAL, Content
from stepwell.course.files.banks.flaws import Flaw, find_flaws, flaw_notes
from stepwell.course.files.banks.parameters import credit_levels
from stepwell.course.files.banks.prerequisites import read_prerequisites
from stepwell.course.files.banks.reader import read_bank_and_table_ids
from stepwell.course.files.logs.log_file import LogFile
from stepwell.course.files.logs.reader import read_log
from stepwell.course.files.logs.reply_scoring import KeysMissing
from stepwell.course.files.tabular.frames import Frame, Source, source_of
from stepwell.course.files.unmatched_ids import compare_concepts, list_with_nearest
from stepwell.course.items import Item
from stepwell.course.log import Log
from stepwell.course.wording import column_flag, pluralize, quote_list
from stepwell.errors import InputError


@dataclass(frozen=True)
class Course:
    """A course as read from files: its `content`, its `log`, and `notes` on what was merged, skipped or assumed.

    `numbered` if the log named no learners, so that their ids are row numbers, and mean nothing in another log.
    `full_marks` has the items whose points were divided by a maximum that the log did not state. `flaws` are all
    the questions that cannot be asked or marked, of which the notes name a few. `tabled` has the ids of the
    bank's items that came from tables, which cannot hold all of an item.
    """

    content: Content
    log: Log
    notes: tuple[str, ...]
    numbered: bool = False
    full_marks: Mapping[str, float] = field(default_factory=dict)
    flaws: tuple[Flaw, ...] = ()
    tabled: frozenset[str] = frozenset()


def read_course(
    log: "Path | str | Frame | None",
    *,
    columns: Mapping[str, str] | None = None,
    bank: "Path | str | Frame | None" = None,
    prerequisites: "Path | str | Frame | None" = None,
    full_marks: Mapping[str, float] | None = None,
    calibrated: Iterable[Item] = (),
) -> Course:
    """Read a course's files, any of which may be left out, or be a pandas or polars frame.

    `log` is a table of responses or a platform's export, `bank` a file or folder of items, and `prerequisites` a table
    of links that replace the bank's. `columns` maps a role, such as `learner`, to the log's column, where the usual
    names do not settle it. With `full_marks`, by item id, scores may be points; an item that it lacks is out of its
    highest score in the log. Where the bank's or the `calibrated` items have evenly spaced thresholds, points are out
    of their number. The content has the bank's items and then the log's others. Bad input raises `InputError`.
    """
    return read_course_and_columns(
        log, columns=columns, bank=bank, prerequisites=prerequisites, full_marks=full_marks, calibrated=calibrated
    )[0]


def read_course_and_columns(
    log: "Path | str | Frame | None",
    *,
    columns: Mapping[str, str] | None = None,
    bank: "Path | str | Frame | None" = None,
    prerequisites: "Path | str | Frame | None" = None,
    full_marks: Mapping[str, float] | None = None,
    calibrated: Iterable[Item] = (),
) -> tuple[Course, dict[str, str]]:
    """Return what `read_course` does, and the column of the log that was taken for each role."""
    given = {"log": log, "bank": bank, "prerequisites": prerequisites}
    log_source, bank_source, links_source = (
        None if one is None else source_of(one, what) for what, one in given.items()
    )
    notes: list[str] = []
    content, tabled = (
        (Content(), frozenset[str]()) if bank_source is None else read_bank_and_table_ids(bank_source, notes)
    )
    read = LogFile(Log.of([], [], []), {}, {})
    if log_source is not None:
        by_id, levels = {item.id: item for item in content.items}, credit_levels((*content.items, *calibrated))
        try:
            read = read_log(log_source, columns or {}, by_id, full_marks, levels, notes)
        except KeysMissing as error:
            lacking = _describe_missing(content, error.ids, log_source, bank_source) if bank_source else ""
            raise InputError(f"{error} {bank_source} lacks {lacking}." if lacking else str(error)) from None
        if bank_source and len(read.log):
            _compare_items(content, read, log_source, bank_source, notes)
    elif columns:
        raise InputError("--column names the columns of a log, and no log was given. Give one, or leave the flag out.")
    items = [replace(item, concepts=item.concepts or read.concepts.get(item.id, ())) for item in content.items]
    named = dict.fromkeys((*read.log.item_ids, *read.concepts))
    items += [Item(name, read.concepts[name]) for name in named if name not in content.item_index]
    items = [replace(item, answer=read.keys[item.id]) if item.id in read.keys else item for item in items]
    tabled |= read.keys.keys() - content.item_index.keys()
    links = content.prerequisites
    if links_source:
        if links:
            notes.append(f"{links_source.name} replaces the bank's {pluralize(len(links), 'prerequisite')}.")
        links = read_prerequisites(links_source, notes)
    content = replace(content, items=tuple(items), prerequisites=links)
    _compare_concepts(content, links_source or bank_source, links_source is not None, notes)
    if content.assumed_prerequisites:
        notes.append(
            f"Assumed {pluralize(len(content.assumed_prerequisites), 'prerequisite')} from the order of the lessons. "
            "Any that you give with --prerequisites replace them."
        )
    if ids := [item.id for item in items if item.is_multipart]:
        notes.append(f"Only the tutor asks the {pluralize(len(ids), 'item')} in several parts: {quote_list(ids, 3)}.")
    flaws = find_flaws(items)
    notes += flaw_notes(flaws)
    return Course(content, read.log, tuple(notes), read.numbered, read.full_marks, flaws, tabled), read.columns


def _describe_missing(bank: Content, ids: Collection[str], log_path: Source, bank_path: Source) -> str:
    """Describe the log's items that the bank lacks, or return "". Raise if it lacks them all."""
    if not (unknown := [name for name in ids if name not in bank.item_index]):
        return ""
    logged = set(ids)
    named = list_with_nearest(unknown, (name for name in bank.item_index if name not in logged))
    if len(unknown) == len(ids):
        theirs = f"has {quote_list(bank.item_index, 3)}" if bank.items else "has no items"
        raise InputError(
            f"No item of {log_path} is in {bank_path}: {named}. The bank {theirs}. "
            "Use the same ids in both, in an item column."
        )
    return f"{len(unknown):,} of the log's {pluralize(len(ids), 'item')}: {named}"


def _compare_items(bank: Content, read: LogFile, log_path: Source, bank_path: Source, notes: list[str]) -> None:
    if lacking := _describe_missing(bank, read.concepts, log_path, bank_path):
        notes.append(f"{bank_path.name} lacks {lacking}. They were added with no key or text.")
    answered = set(read.log.item_ids)
    if idle := [item.id for item in bank.items if item.id not in answered]:
        notes.append(f"The log has no response to {pluralize(len(idle), 'item')} of the bank: {quote_list(idle)}.")
    if differing := [
        item.id for item in bank.items if item.concepts and set(read.concepts.get(item.id, ())) - set(item.concepts)
    ]:
        notes.append(
            f"Kept the bank's concepts for {pluralize(len(differing), 'item')} where the log has others: "
            f"{quote_list(differing)}."
        )


def _compare_concepts(content: Content, source: Source | None, is_own_file: bool, notes: list[str]) -> None:
    """Note the prerequisites' concepts that no item has, and the items that have no concept.

    Raise if no concept matches, unless the links are in a bank with no concepts, and so may be for a stored course.
    """
    taught = any(item.concepts for item in content.items)
    if content.items:
        notes += compare_concepts(content.prerequisites, content.items, str(source) if is_own_file or taught else None)
    if bare := [item.id for item in content.items if not item.concepts]:
        advice = f". To name concepts, give --bank FILE or {column_flag('concept')}"
        which = f": {quote_list(bare)}" if taught else advice
        notes.append(
            f"Found no concept for {pluralize(len(bare), 'item')}{which}. "
            f"An item counts as {GENERAL!r} until its course has a concept for it."
        )
