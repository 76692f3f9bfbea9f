"""Telling apart the learners whose accounts have one name on different sites."""

from collections.abc import Sequence

from sqlalchemy import exists, select

from stepwell.course.accounts import is_same_site, qualified_id
from stepwell.runtime.db.sql import fetch_by_keys, insert_missing, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import erased_at
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.tables import accounts, held, learners, responses

_SENT_BEFORE = keyed_query(select(responses.c.id, responses.c.learner), responses.c.id)
_LEARNERS = keyed_query(select(learners.c.learner), learners.c.learner)
_OWNERS = keyed_query(select(accounts), accounts.c.learner)


def resolve_learners(transaction: Transaction, course: str, given: Sequence[Incoming]) -> list[str]:
    """Return the learner of each response with a site. The first site to use a name keeps it; others are qualified.

    A response that was stored or erased before stays its learner's, and a qualified learner stays one.
    """
    connection, names = transaction.connection, [(one.learner, qualified_id(one.learner, one.site)) for one in given]
    long_names = {(course, long) for _, long in names}
    erased = erased_at(transaction, [*long_names, *((course, one.learner, one.id) for one in given)])
    apart = {row.learner for row in fetch_by_keys(connection, _LEARNERS, long_names)}
    apart |= {long for _, long in long_names & erased.keys()}
    stored = fetch_by_keys(connection, _SENT_BEFORE, ((course, one.id) for one in given))
    before: dict[str, str] = {row.id: row.learner for row in stored}
    before |= {one.id: one.learner for one in given if (course, one.learner, one.id) in erased}

    claims: dict[str, str] = {}
    # A response already stored under the plain name shows which site owns it, so it goes before any new one.
    for one in sorted(given, key=lambda one: before.get(one.id) != one.learner):
        if qualified_id(one.learner, one.site) not in apart:
            claims.setdefault(one.learner, one.site)
    insert_missing(connection, accounts, [{"course": course, "learner": n, "site": claims[n]} for n in sorted(claims)])
    owners = {row.learner: row.site for row in fetch_by_keys(connection, _OWNERS, ((course, name) for name in claims))}

    def learner(one: Incoming, name: str, long: str) -> str:
        if before.get(one.id) in (name, long):
            return before[one.id]
        return name if long not in apart and is_same_site(owners[name], one.site) else long

    return [learner(one, *both) for one, both in zip(given, names, strict=True)]


def release_unused(transaction: Transaction, course: str, names: Sequence[str]) -> None:
    """Forget the sites of those names under which nothing is stored, such as an erased learner's."""
    is_learner = exists().where(learners.c.course == accounts.c.course, learners.c.learner == accounts.c.learner)
    is_held = exists().where(held.c.course == accounts.c.course, held.c.learner == accounts.c.learner)
    unused = accounts.delete().filter_by(course=course).where(accounts.c.learner.in_(names), ~is_learner, ~is_held)
    transaction.connection.execute(unused)
