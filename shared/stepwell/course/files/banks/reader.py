"""The reader of a bank of any kind: one file, or a folder or an archive of them."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from stepwell.course.content import Content
from stepwell.course.files.banks.exports import TAKEN, is_export, nothing_read, read_export, read_exports
from stepwell.course.files.banks.flaws import check_keys
from stepwell.course.files.banks.item_table import BANK_HEADINGS, table_full_marks, table_items
from stepwell.course.files.banks.json_yaml import DOCUMENT_SUFFIXES, read_document
from stepwell.course.files.banks.package import PICTURE_SUFFIXES, Package
from stepwell.course.files.banks.prerequisites import LINK_HEADINGS, Links, check_acyclic, is_link_table, table_links
from stepwell.course.files.banks.published.bundles import is_archive
from stepwell.course.files.banks.published.gsm8k import gsm8k_items, is_gsm8k
from stepwell.course.files.banks.published.oatutor import read_oatutor
from stepwell.course.files.limits import OverLimit
from stepwell.course.files.tabular.formats import read_table
from stepwell.course.files.tabular.frames import Frame, FrameContent, Source, source_of, table_of
from stepwell.course.files.unmatched_ids import compare_ids, given_fields
from stepwell.course.items import Item
from stepwell.course.wording import pluralize, quote_list, quote_text
from stepwell.errors import InputError

_READABLE = (*DOCUMENT_SUFFIXES, ".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson")


class _BankFile(NamedTuple):
    items: tuple[Item, ...]
    links: Links
    images: Mapping[str, bytes]
    is_table: bool


def read_bank(path: Path, notes: list[str]) -> Content:
    """Read a bank, and set `doubt` on each question whose key cannot be trusted."""
    return read_bank_and_table_ids(path, notes)[0]


def read_bank_and_table_ids(path: Source, notes: list[str]) -> tuple[Content, frozenset[str]]:
    """Return what `read_bank` does, and the ids of the items that only tables give."""
    bank, tabled = _read_unchecked(path, notes)
    return Content(tuple(map(check_keys, bank.items)), bank.prerequisites, bank.images), tabled


def _read_unchecked(path: Source, notes: list[str]) -> tuple[Content, frozenset[str]]:
    if isinstance(path, FrameContent):
        items = table_items(path.read_table(BANK_HEADINGS, notes))
        return Content(items), frozenset(item.id for item in items)
    if problems := read_oatutor(path, notes):
        return problems, frozenset()
    if path.is_dir() or is_archive(path):
        return _read_package(Package.of_folder(path) if path.is_dir() else Package.of_archive(path), notes)
    if is_export(path):
        return read_export(path, notes), frozenset()
    items, links, images, is_table = _read_file(path, notes)
    return Content(items, check_acyclic(links, path), images), frozenset(item.id for item in items if is_table)


def _is_table(path: Path) -> bool:
    return not (path.is_dir() or is_archive(path) or path.suffix.lower() in DOCUMENT_SUFFIXES or is_export(path))


def read_parameters(source: "Path | str | Frame") -> tuple[tuple[Item, ...], tuple[str, ...]]:
    """Return the items that have parameters, from a table with the columns `item,a,b` or any other bank; and notes."""
    path = source_of(source, "parameter")
    notes: list[str] = []
    if isinstance(path, Path) and not _is_table(path):
        items, among = _read_unchecked(path, notes)[0].items, ""
    else:
        table = table_of(path, BANK_HEADINGS, notes)
        items, among = table_items(table, q_matrix=False), f" in {quote_list(table.columns, 12)}"
    ready = tuple(item for item in items if item.parameters is not None)
    if not ready:
        raise InputError(f"{path}: found no item parameters{among}. Give each item its a and b.")
    if ids := [item.id for item in items if item.parameters is None]:
        notes.append(f"{path.name}: Skipped {pluralize(len(ids), 'item')} with no parameters: {quote_list(ids)}.")
    return ready, tuple(notes)


def read_full_marks(path: Path) -> dict[str, float]:
    """Return the points that each item is out of, from the column `max` of an items file, if it has one."""
    if not _is_table(path):
        return {}
    return table_full_marks(read_table(path, BANK_HEADINGS, []))


def _read_file(path: Path, notes: list[str]) -> _BankFile:
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        images: dict[str, bytes] = {}
        return _BankFile(*read_document(path, notes, images), images, is_table=False)
    table = read_table(path, BANK_HEADINGS | LINK_HEADINGS, notes)
    if is_gsm8k(table):
        return _BankFile(gsm8k_items(table), (), {}, is_table=False)
    items, links = ((), table_links(table)) if is_link_table(table) else (table_items(table), ())
    return _BankFile(items, links, {}, is_table=True)


def _read_package(package: Package, notes: list[str]) -> tuple[Content, frozenset[str]]:
    """Read the platforms' exports, and then the other files in order of name.

    Those may each give a part of an item, but may not disagree.
    """
    folder, said = package.root, list[str]()
    exports, rest = read_exports(package, said)
    files = {path: _BankFile(bank.items, bank.prerequisites, bank.images, False) for path, bank in exports.items()}
    readable = [name for name in rest if name.suffix.lower() in _READABLE]
    has_documents = any(name.suffix.lower() in DOCUMENT_SUFFIXES for name in readable)
    pictures = [name for name in rest if has_documents and name.suffix.lower() in PICTURE_SUFFIXES]
    with package.on_disk([*readable, *pictures]) as unpacked:
        refusals = {}
        for name in readable:
            try:
                files[folder / name] = _read_file(unpacked / name, said)
            except InputError as error:
                # Beside a platform's exports, such a file may well be no bank.
                if isinstance(error, OverLimit) or not any(bank.items for bank in exports.values()):
                    raise
                refusals[name.name] = str(error).replace(str(unpacked), folder.name)
    if refusals:
        what = f"{pluralize(len(refusals), 'file')} that cannot be read as a bank: {quote_list(refusals)}"
        said.append(f"{folder.name}: Left out {what}. {next(iter(refusals.values()))}")
    images = {name: data for file in files.values() for name, data in file.images.items()}
    taken = {*readable, *(pictures if images else ())}
    if others := [name.name for name in rest if name not in taken]:
        said.append(f"{folder.name}: Skipped {pluralize(len(others), 'file')} of other kinds: {quote_list(others)}.")
    items: dict[str, Item] = {}
    sources: dict[str, Path] = {}
    for path, file in files.items():
        if ids := [item.id for item in file.items if item.id in items]:
            said.append(f"{path.name}: Added to {pluralize(len(ids), 'item')} of earlier files: {quote_list(ids)}.")
        for item in file.items:
            source = sources.setdefault(item.id, path)
            items[item.id] = _join_item(items.get(item.id, item), item, source, path)
    if not items:
        advice = f"Put bank files in it ({', '.join(_READABLE)}). {TAKEN}"
        raise nothing_read(folder, said, "" if any("Left out" in note for note in said) else advice)
    notes += [*said, *_compare_files({path: file.items for path, file in files.items()}, folder)]
    links = check_acyclic(tuple(dict.fromkeys(link for file in files.values() for link in file.links)), folder)
    whole = {item.id for file in files.values() if not file.is_table for item in file.items}
    return Content(tuple(items.values()), links, images), frozenset(items.keys() - whole)


def _compare_files(by_file: dict[Path, tuple[Item, ...]], folder: Path) -> Iterator[str]:
    """Yield notes on each file that has no questions, such as a key, and names items that no other file has.

    One that matches nothing is refused, unless the others are of its kind, as when each section has its own key.
    """
    for path, ours in by_file.items():
        parts = given_fields(ours)
        if not parts or parts & {"text", "steps"}:
            continue
        others = [item for other, theirs in by_file.items() if other != path for item in theirs]
        completed = {item.id for item in others if not item.text and any(getattr(item, part) for part in parts)}
        if any(item.text or item.id not in completed for item in others):
            known = dict.fromkeys(item.id for item in others)
            yield from compare_ids(path.name, [item.id for item in ours], f"the rest of {folder.name}", known)


def _join_item(old: Item, new: Item, source: Path, path: Path) -> Item:
    parts = {}
    for field in fields(Item):
        before, after = getattr(old, field.name), getattr(new, field.name)
        if before and after and before != after:
            raise InputError(
                f"{path}: the item {quote_text(new.id)} is also in {source}, and they differ in {field.name!r}. "
                "Rename or remove one."
            )
        parts[field.name] = before or after
    return Item(**parts)
