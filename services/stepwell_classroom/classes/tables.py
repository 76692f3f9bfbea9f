"""Terms, their members and the members' links, and the orders in which a class is listed."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text, text

from stepwell.runtime.db.sql import Id
from stepwell_classroom.context import metadata

# A course's first term has no row until it is renamed.
terms = Table(
    "classroom_terms",
    metadata,
    Column("course", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created", Double, nullable=False),
)

members = Table(
    "classroom_members",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("term", Id, primary_key=True),
    Column("name", Text, nullable=False),
    # One name a line.
    Column("group_names", Text, nullable=False),
    Column("has_left", Boolean, nullable=False),
    # The id and the name, as a search compares them.
    Column("words", Text, nullable=False),
    Column("sort_name", Id, nullable=False),
    # The mean over the concepts on which they are assessed. It is only for sorting, and may be a moment behind.
    Column("mastery", Double),
    Column("created", Double, nullable=False),
)

_LIST = ("course", "term", "sort", "has_left", "group_name")
_MEMBER = ("course", "learner", "term")
_IS_OWED = text("missing_from IS NOT NULL")

# A member's place in each order of their class (whose `group_name` is empty) and of each of their groups. So any page
# of any list is one range of an index. `sort` is "name", "mean", "mastery" or an assignment's id.
rankings = Table(
    "classroom_rankings",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("term", Id, primary_key=True),
    Column("sort", Id, primary_key=True),
    Column("group_name", Id, primary_key=True),
    Column("has_left", Boolean, nullable=False),
    # The value and its negative. With no value, both are higher than any, so that those members come last either way.
    Column("rising", Double, nullable=False),
    Column("falling", Double, nullable=False),
    Column("sort_name", Id, nullable=False),
    # For an assignment: the time from which the work is missing, if it has no mark, and whether it was late.
    Column("missing_from", Double),
    Column("late", Boolean, nullable=False),
    # That of the member.
    Column("created", Double, nullable=False),
    Index("classroom_rankings_rising", *_LIST, "rising", "sort_name", "learner"),
    Index("classroom_rankings_falling", *_LIST, "falling", "sort_name", "learner"),
    # One look tells whether a member has any late or missing work, however many assignments there are.
    Index("classroom_rankings_late", *_MEMBER, "late", sqlite_where=text("late = 1"), postgresql_where=text("late")),
    Index("classroom_rankings_missing", *_MEMBER, "missing_from", sqlite_where=_IS_OWED, postgresql_where=_IS_OWED),
)

# Members whose mastery is to be read again. `claimed` is when a replica began that, or 0.
outdated = Table(
    "classroom_outdated_members",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("claimed", Double, nullable=False),
    Column("created", Double, nullable=False),
    Index("classroom_outdated_members_claimed", "claimed", "course"),
)

# No secret is stored. `finder` is a hash of it, and `digest` a hash of it with the course's name and the member.
links = Table(
    "classroom_links",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("term", Id, primary_key=True),
    Column("digest", Id, primary_key=True),
    Column("finder", Id, nullable=False),
    Column("salt", Text, nullable=False),
    Column("created", Double, nullable=False),
    Index("classroom_links_by_finder", "finder"),
)
