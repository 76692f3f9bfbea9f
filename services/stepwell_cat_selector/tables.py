"""Tests with their conditions, exposure and rescorings, sections, trained selectors, and prepared questions."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, MetaData, Table

from stepwell.runtime.db.sql import Id
from stepwell.runtime.jobs.training import training_table
from stepwell.runtime.sessions.step_log import session_table

metadata = MetaData()

tests = session_table("cat_tests", metadata)
steps = metadata.tables["cat_tests_steps"]

sections = Table(
    "cat_sections",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("format", Integer, nullable=False),
    Column("section", LargeBinary, nullable=False),
)

# The count outlasts the tests, so that deleting old ones gives nobody another attempt.
attempts = Table(
    "cat_attempts",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("exam", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("started", Integer, nullable=False),
)

extra_times = Table(
    "cat_extra_times",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("percent", Integer, nullable=False),
    Column("seconds", Integer, nullable=False),
)

# What replaces the time limit and `ends_by`, in microseconds, that a test started with. It is kept apart from the test,
# as a new version of that would refuse the learner's next answer.
moved_limits = Table(
    "cat_moved_limits",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("test", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("number", Integer, nullable=False),
    Column("seconds", Integer, nullable=False),
    Column("ends_by", BigInteger),
)

# When to look whether a timed test is over.
deadlines = Table(
    "cat_deadlines",
    metadata,
    Column("course", Id, primary_key=True),
    Column("test", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("due", Double, nullable=False),
    Index("cat_deadlines_by_due", "due"),
)

# The tests whose answers were corrected, and when to rescore them. Each correction brings a new token.
corrected = Table(
    "cat_corrected",
    metadata,
    Column("course", Id, primary_key=True),
    Column("test", Id, primary_key=True),
    Column("learner", Id, nullable=False),
    Column("created", Double, nullable=False),
    Column("due", Double, nullable=False),
    Column("token", Id, nullable=False),
    Index("cat_corrected_by_due", "due"),
    Index("cat_corrected_by_learner", "learner", "course"),
)

# For each item, where its mark changed: `number` is the place among the test's rescorings, from 0.
rescorings = Table(
    "cat_rescorings",
    metadata,
    Column("course", Id, primary_key=True),
    Column("item", Id, primary_key=True),
    Column("time", Double, primary_key=True),
    Column("test", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("learner", Id, nullable=False),
    Column("created", Double, nullable=False),
    Index("cat_rescorings_by_learner", "learner", "course"),
    Index("cat_rescorings_by_age", "created"),
)

# What a learner was shown while they had a test open, other than by that test.
shown = Table(
    "cat_shown",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("item", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("time", Double, nullable=False),
    Index("cat_shown_by_time", "time"),
)

exposure = Table(
    "cat_exposure",
    metadata,
    Column("course", Id, primary_key=True),
    Column("ceiling", Double, primary_key=True),
    Column("created", Double, nullable=False),
    Column("changed", Double, nullable=False),
    Column("format", Integer, nullable=False),
    Column("counted", LargeBinary, nullable=False),
)

# What each item is out of, where a platform sends points and that is not 1: its `points`, or else the most sent.
item_maxima = Table(
    "cat_item_maxima",
    metadata,
    Column("course", Id, primary_key=True),
    Column("item", Id, primary_key=True),
    Column("maximum", Double, nullable=False),
    Column("created", Double, nullable=False),
)

# The responses whose points were divided by a maximum that nobody had stated.
guessed_scores = Table(
    "cat_guessed_scores",
    metadata,
    Column("course", Id, primary_key=True),
    Column("response", Id, primary_key=True),
    Column("learner", Id, nullable=False),
    Column("item", Id, nullable=False),
    Column("points", Double, nullable=False),
    Column("out_of", Double, nullable=False),
    Column("created", Double, nullable=False),
    Index("cat_guessed_scores_by_item", "course", "item", "out_of"),
    Index("cat_guessed_scores_by_learner", "learner", "course"),
    Index("cat_guessed_scores_by_age", "created"),
)

selectors = training_table("cat_selectors", metadata)

# What follows a right or a wrong answer to the question that the test showed at this version.
prepared = Table(
    "cat_prepared",
    metadata,
    Column("course", Id, primary_key=True),
    Column("test", Id, primary_key=True),
    Column("score", Integer, primary_key=True),
    Column("learner", Id, nullable=False),
    Column("created", Double, nullable=False),
    Column("version", Integer, nullable=False),
    Column("format", Integer, nullable=False),
    Column("deliberation", LargeBinary, nullable=False),
    Index("cat_prepared_by_learner", "learner", "course"),
    Index("cat_prepared_by_age", "created"),
)
