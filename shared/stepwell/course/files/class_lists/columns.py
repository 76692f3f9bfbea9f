"""Recognition of a class list's columns, by their headings or else by what they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from stepwell.course.files.tabular.table import heading_key

_PEOPLE = ("learner", "student", "user", "pupil", "participant", "candidate")
# Each from the likeliest to the least.
_IDS = (
    *(person + ending for person in _PEOPLE for ending in ("id", "number", "no", "code")),
    *("sisuserid", "idnumber", "id", "sid", "uid", "matrikelnummer", "matricule", "matrícula", "rollno", "rollnumber"),
    *("username", "login", "loginid", "sisloginid", "benutzername", "identifiant"),
)
_EMAILS = ("email", "emailaddress", "mail", "emailadresse", "courriel", "correo")
_NAMES = ("name", "fullname", "displayname", *(person + "name" for person in _PEOPLE if person != "user"), "nom")
_FIRST_NAMES = ("firstname", "givenname", "forename", "first", "vorname", "prénom", "nombre")
_LAST_NAMES = ("lastname", "surname", "familyname", "last", "nachname", "apellido", "apellidos")
_GROUP = re.compile(r"(group|section|class|team|cohort|tutorgroup|gruppe|klasse|groupe|grupo)(e?s|n|names?)?\d*")
HEADINGS = frozenset({*_PEOPLE, *_IDS, *_EMAILS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "ids", "names", "emails"})
HEADINGS |= {person + "s" for person in _PEOPLE}
_TELLING_ROWS = 6
"""In a shorter list, it says nothing that a column's cells are all different."""

Row = Sequence[str]


@dataclass
class Columns:
    """The numbers of the columns that hold each thing. A name may be in several parts."""

    learner: int
    name: list[int] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)


def is_header(cells: Row) -> bool:
    """Return whether two cells of a row are known headings, or the first one is."""
    keys = [heading_key(cell) for cell in cells if cell and not cell.endswith(":")]
    known = [key in HEADINGS or (bool(_GROUP.fullmatch(key)) and key.isalpha()) for key in keys]
    return sum(known) >= 2 or (bool(keys) and keys[0] in HEADINGS)


def is_like_id(cell: str) -> bool:
    """Return whether a cell is a single word that no name would be: with a digit or an @, or in small letters."""
    return bool(re.fullmatch(r"\S*[\d@]\S*|[a-z._-]+", cell))


def by_headings(header: Row, rows: Sequence[Row]) -> Columns:
    keys = [heading_key(cell) for cell in header]

    def named(*wanted: str) -> list[int]:
        return [keys.index(key) for key in wanted if key in keys and any(row[keys.index(key)] for row in rows)]

    people = named(*_PEOPLE, *(person + "s" for person in _PEOPLE))
    as_ids = [column for column in people if not any(" " in row[column] for row in rows)]
    first, last, whole = named(*_FIRST_NAMES)[:1], named(*_LAST_NAMES)[:1], named(*_NAMES, "names")[:1]
    groups = [column for column, key in enumerate(keys) if _GROUP.fullmatch(key)]
    # A platform's export has several kinds of id, and not everybody has each.
    if candidates := [*named(*_IDS, "ids"), *as_ids, *named(*_EMAILS, "emails")]:
        learner = max(candidates, key=lambda column: sum(bool(row[column]) for row in rows))
    else:
        others = (n for n in range(len(keys)) if n not in (*first, *last, *whole, *groups) and _holds_ids(rows, n))
        # Names are the ids only where no column is meant to hold them.
        empty = [keys.index(key) for key in _IDS if key in keys]
        learner = next(others, next(iter([*empty, *people, *whole]), -1))
    name = first + (last or whole) if first else whole or last or people[:1]
    return Columns(learner, [column for column in name if column != learner], groups)


def by_content(rows: Sequence[Row]) -> Columns:
    """Take the columns as id, name and groups, unless their cells show otherwise."""
    filled = [column for column in range(len(rows[0])) if any(row[column] for row in rows)]
    columns = Columns(next((column for column in filled[:3] if _holds_ids(rows, column)), filled[0]))
    if columns.learner != filled[0] and _repeats(rows, columns.learner, filled[0]):
        columns.learner = filled[0]
    for column in (column for column in filled if column != columns.learner):
        cells = [row[column] for row in rows if row[column]]
        if all("@" in cell for cell in cells):
            continue
        is_personal = column < columns.learner or len(set(cells)) >= max(_TELLING_ROWS, 0.8 * len(rows))
        if _repeats(rows, column, columns.learner) or (columns.name and not is_personal):
            columns.groups.append(column)
        elif not (columns.name and any(map(is_like_id, cells))):
            columns.name.append(column)
    return columns


def _holds_ids(rows: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in rows if row[column]]
    return 2 * sum(map(is_like_id, cells)) > len(rows)


def _repeats(rows: Sequence[Row], column: int, ids: int) -> bool:
    """Return whether so many learners, whom the column `ids` tells apart, share its cells that they must be groups."""
    pairs = {(row[ids], row[column]) for row in rows if row[column]}
    return len(pairs) >= 3 and 3 * len({cell for _, cell in pairs}) <= 2 * len(pairs)
