"""The calls and the cleanup of this package."""

from functools import partial

from sqlalchemy import Table

from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.runtime.db.sql import delete_batch
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context
from stepwell_classroom.visits.servicer import VisitServicer
from stepwell_classroom.visits.tables import ended_sign_ins, visits


async def build(context: Context) -> ServiceParts:
    cleanup = [partial(_delete_expired, table) for table in (visits, ended_sign_ins)]
    return ServiceParts(VisitServicer(context.store), cleanup_jobs=cleanup)


def _delete_expired(table: Table, transaction: Transaction, _: object) -> bool:
    return delete_batch(transaction.connection, table, table.c.created < transaction.now - SIGNED_IN_SECONDS)
