"""Voidings that arrived before their responses, and wait for them."""

import hashlib
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, bindparam, exists, select

from stepwell.runtime.db.sql import fetch, fetch_by_keys, insert_missing, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.v1.response_pb2 import ORIGIN_PLATFORM
from stepwell_psychometrics_inference.ingestion.duplicates import find_by_ids
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.response_log import journal
from stepwell_psychometrics_inference.tables import voidings

_WAITING = keyed_query(select(voidings), voidings.c.digest)
_ANY_WAITING = select(exists().where(voidings.c.course == bindparam("course")))


def store_early(transaction: Transaction, course: str, ids: Sequence[str], *, live_only: bool) -> None:
    """Store those of the voided ids that name no stored response."""
    early = sorted(set(ids) - find_by_ids(transaction.connection, course, ids).keys())
    rows = [{"course": course, "digest": _digest(id_), "live_only": live_only} for id_ in early]
    insert_missing(transaction.connection, voidings, rows)
    journal.publish(transaction, "voidings", rows)


def pop_matching(connection: Connection, course: str, new: Iterable[Incoming], *, history: bool) -> set[str]:
    """Remove the voidings that wait for these responses. Return the ids to void. `live_only` spares history."""
    voidable = [response.id for response in new if response.origin == ORIGIN_PLATFORM]
    if not (voidable and fetch(connection, _ANY_WAITING, course=course)[0][0]):
        return set()
    ids = {_digest(id_): id_ for id_ in voidable}
    rows = list(fetch_by_keys(connection, _WAITING, ((course, digest) for digest in ids)))
    if rows:
        found = voidings.c.digest.in_([row.digest for row in rows])
        connection.execute(voidings.delete().filter_by(course=course).where(found))
    return {ids[row.digest] for row in rows if not (history and row.live_only)}


def _digest(response_id: str) -> str:
    """Hash a response id, as it may name a learner, and no erasure would find it here."""
    return hashlib.blake2b(response_id.encode(), digest_size=16).hexdigest()
