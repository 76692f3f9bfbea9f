"""Courses, their revisions and models, their logs, and each learner's state."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text, func

from stepwell.runtime.db.sql import Id
from stepwell.runtime.jobs.leases import lease_columns

metadata = MetaData()

# A deleted course keeps its row, so that its numbers go on rising and no replica mistakes new content for old.
courses = Table(
    "psychometrics_courses",
    metadata,
    Column("name", Id, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("model", Integer, nullable=False),
    Column("last_model", Integer, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("forked_from", Text, nullable=False),
    Column("deleted", Boolean, nullable=False),
    Column("uncalibrated", Boolean, nullable=False),
    Column("regrading", Boolean, nullable=False),
    # The replica that is regrading, for as long as it renews its hold.
    *lease_columns(),
    Index("psychometrics_courses_regrading", "regrading"),
)

revisions = Table(
    "psychometrics_revisions",
    metadata,
    Column("course", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("items", Integer, nullable=False),
    Column("concepts", Integer, nullable=False),
    Column("format", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# A picture stays while its course does, since earlier revisions and open tests may show it.
images = Table(
    "psychometrics_images",
    metadata,
    Column("course", Id, primary_key=True),
    Column("name", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

models = Table(
    "psychometrics_models",
    metadata,
    Column("course", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("replaced", Integer),
    Column("fingerprint", LargeBinary, nullable=False),
    Column("format", Integer, nullable=False),
    Column("settings", LargeBinary, nullable=False),
    Column("model", LargeBinary, nullable=False),
    Column("weights", LargeBinary, nullable=False),
    # The holdout model, which was fitted without the held-out learners.
    Column("twin", LargeBinary),
    Column("twin_weights", LargeBinary),
)

fits = Table(
    "psychometrics_fits",
    metadata,
    Column("course", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("running", Boolean, nullable=False),
    # The size of the log when the fit was asked for, or 0 once its scores have changed.
    Column("responses", BigInteger, nullable=False),
    *lease_columns(),
    Column("format", Integer, nullable=False),
    Column("fit", LargeBinary, nullable=False),
    Index("psychometrics_fits_running", "running"),
)

# An item as it was before the revision `until`, which changed its questions or keys. `same` if the question stayed.
earlier_items = Table(
    "psychometrics_earlier_items",
    metadata,
    Column("course", Id, primary_key=True),
    Column("item", Id, primary_key=True),
    Column("until", Integer, primary_key=True),
    Column("same", Boolean, nullable=False),
    Column("format", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

responses = Table(
    "psychometrics_responses",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("learner", Id, nullable=False),
    # The version of the learner's record that it made, so the order of arrival.
    Column("number", BigInteger, nullable=False),
    Column("item", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("outcome", Integer, nullable=False),
    Column("origin", Integer, nullable=False),
    Column("reply", Text, nullable=False),
    Column("step", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("time", Double),
    Column("received", Double, nullable=False),
    Column("assisted", Boolean, nullable=False),
    Column("trial", Boolean, nullable=False),
    # It was imported, and not recorded live. Null where 0.1.0 stored it.
    Column("history", Boolean),
    # Its time is from Stepwell's clock or Kafka's, and not the sender's. Null where 0.1.0 stored it.
    Column("stamped", Boolean),
    # The import whose undoing removes it.
    Column("import_id", Id),
    # When it was last corrected, if ever.
    Column("changed", Double),
    # These corrections leave what was sent as it is, so that it is still recognised when it is sent again.
    Column("voided", Boolean),
    Column("regraded", Double),
    # Its score under a corrected key. A regrade by hand overrides it.
    Column("rekeyed", Double),
    Index("psychometrics_responses_in_order", "course", "learner", "number", unique=True),
)

imports = Table(
    "psychometrics_imports",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("files", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("stored", BigInteger, nullable=False),
    Column("corrected", BigInteger, nullable=False),
    # The revision that it made, or 0.
    Column("revision", Integer, nullable=False),
    Column("model_before", Integer, nullable=False),
    # Its undoing has begun, and ended at the time `undone`.
    Column("withdrawn", Boolean, nullable=False),
    Column("undone", Double),
)

# How a response was marked until an import corrected it.
earlier_marks = Table(
    "psychometrics_earlier_marks",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("until", Double, primary_key=True),
    Column("import_id", Id, nullable=False),
    Column("learner", Id, nullable=False),
    Column("score", Double, nullable=False),
    Column("outcome", Integer, nullable=False),
    Column("assisted", Boolean, nullable=False),
    Column("reply", Text, nullable=False),
    Column("regraded", Double),
    Column("rekeyed", Double),
)
MARK = ("score", "outcome", "assisted", "reply", "regraded", "rekeyed")
"""The columns that an import's correction replaces."""

# Digests of the ids of a learner's responses that an import had, and that were stored already.
overlaps = Table(
    "psychometrics_overlaps",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("import_id", Id, primary_key=True),
    Column("digests", LargeBinary, nullable=False),
)

# Another id under which the stored response `id` was sent.
aliases = Table(
    "psychometrics_aliases",
    metadata,
    Column("course", Id, primary_key=True),
    Column("alias", Id, primary_key=True),
    Column("id", Id, nullable=False),
    Column("learner", Id, nullable=False),
    Index("psychometrics_aliases_of_learner", "course", "learner"),
)

# Responses to items that the course lacks, as they were sent.
held = Table(
    "psychometrics_held",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("item", Id, nullable=False),
    Column("learner", Id, nullable=False),
    Column("created", Double, nullable=False),
    Column("format", Integer, nullable=False),
    Column("response", LargeBinary, nullable=False),
    Index("psychometrics_held_by_item", "course", "item"),
    Index("psychometrics_held_of_learner", "course", "learner"),
)

# The site whose account has this plain name. Learners of 0.1.0 have no row until a site sends their name again.
accounts = Table(
    "psychometrics_accounts",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("site", Text, nullable=False),
)

# A hash of an id that was voided before its response arrived.
voidings = Table(
    "psychometrics_voidings",
    metadata,
    Column("course", Id, primary_key=True),
    Column("digest", Id, primary_key=True),
    Column("live_only", Boolean, primary_key=True),
)

# A state holds only for the revision and the model beside it. One that is missing or old is rebuilt from the log.
learners = Table(
    "psychometrics_learners",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    # The version of the learner's record. It rises with each response and each correction.
    Column("responses", BigInteger, nullable=False),
    # How many of the versions have no response.
    Column("gaps", BigInteger),
    # No response of theirs is later than this. Null where that is not known.
    Column("latest", Double),
    Column("revision", Integer),
    Column("model", Integer),
    Column("format", Integer),
    Column("state", LargeBinary),
)
RESPONSE_COUNT = learners.c.responses - func.coalesce(learners.c.gaps, 0)
"""How many responses a learner has, voided ones too."""

# The figures by which learners are sorted. They hold for the version, revision and model beside them, and are worked
# out again only when a list needs them.
summaries = Table(
    "psychometrics_summaries",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("model", Integer, nullable=False),
    Column("theta", Double, nullable=False),
    Column("se", Double, nullable=False),
    Column("mastery", Double, nullable=False),
    Column("mastered", Integer, nullable=False),
    Column("time", Double),
)
