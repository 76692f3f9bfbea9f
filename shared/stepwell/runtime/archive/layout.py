"""Which of a service's rows belong to a course, and what their binary columns hold.

Of the runtime's tables, an archive holds only a course's erasures. The events of `outbox` are applied before saving.
`offsets` and `letters` name positions in this Stepwell's topics, so saving only counts the dead letters. `replies`,
`llm_tokens`, `loads` and `deletions` record this Stepwell's own work. `course_copies` are fetched again.
`logs`, `gaps`, `delays` and `resendings` are about this Stepwell's Kafka.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Column, Connection, MetaData, Table

from stepwell.runtime.db.sql import Query, stream_rows
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.sessions.step_log import StepLog, steps_table
from stepwell.runtime.transport.api_keys import ApiKey


@dataclass(frozen=True)
class ArchiveLayout:
    """What an archive must know of a service, beyond the metadata of its tables.

    `messages` gives the type in each column that holds one. Other binary columns must not hold the course's name.
    `formats` has the newest format of each table whose archived rows may be of a later one than the first.
    `course_columns` are those that name a row's course in a table with no column `course`. `left_out` are the tables
    that must not be copied, such as those of secrets. The hooks are given the course's name, and raise to refuse.
    `after_load` is also given the caller's key.
    """

    messages: Mapping[Column[Any], type[Message]] = field(default_factory=dict)
    formats: Mapping[Table, int] = field(default_factory=dict)
    course_columns: Mapping[Table, Column[Any]] = field(default_factory=dict)
    left_out: Collection[Table] = ()
    before_save: Callable[[Connection, str], object] = lambda *_: None
    before_load: Callable[[Transaction, str], object] = lambda *_: None
    after_load: Callable[[Transaction, str, ApiKey | None], object] = lambda *_: None

    def tables(self, metadata: MetaData) -> dict[Table, Column[Any]]:
        """Return the tables that an archive holds, each with the column that names the course.

        The steps of sessions are left out, as each session is saved whole.
        """
        kept = (table for table in metadata.sorted_tables if table not in self.left_out)
        named = {table: table.c.get("course", self.course_columns.get(table)) for table in kept}
        return {table: column for table, column in named.items() if column is not None and not table.foreign_keys}

    def rows(self, connection: Connection, table: Table, query: Query) -> Iterator[tuple[Any, ...]]:
        """Yield the rows that a query finds in a table, each complete in itself."""
        if steps_table(table) is None:
            return stream_rows(connection, query)
        # A session with no learner is a dry run.
        rows = stream_rows(connection, query.where(table.c.learner != ""))
        kind: Any = self.messages[table.c.state]
        return StepLog(table, kind).as_whole_rows(connection, query.selected_columns.keys(), rows)
