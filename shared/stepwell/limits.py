"""The size limits of the services' requests, and the checks that raise `InputError` beyond them."""

from stepwell.errors import InputError

ID_LENGTH = 200
SIGNED_IN_SECONDS = 12 * 3600
LOGIN_SECONDS = 600
"""How long a platform may take from a login to its launch."""
REGISTRATION_URL_SECONDS = 24 * 3600
REPLY_LENGTH = 4_000
ITEM_BYTES = 500_000
BATCH = 10_000
FUTURE_SECONDS = 24 * 3600
"""How far ahead a response may be dated. A local time that is read as UTC is up to 14 hours ahead."""
IMPORT_FILES = 1_000
AFTER_IDS = 100
MESSAGE_BYTES = 64 * 2**20
ARCHIVE_LINE_BYTES = 256 * 2**20
POINTS = 1_000_000
TEST_LENGTH = 500
TIME_LIMIT_SECONDS = 30 * 24 * 3600
EXTRA_PERCENT = 1_000
ATTEMPTS = 10_000
GROUP_NAME_LENGTH = 100
GROUPS_OF_MEMBER = 20
ASSIGNED_PROBLEMS = 100
INSTRUCTIONS_LENGTH = 4_000
BANDS = 20
PREVIEW_LENGTH = 50
DIAGNOSIS_LENGTH = 24
RECENT = 1_000
DEFAULT_PAGE_SIZE = 100
PAGE_SIZE = 1_000
COHORT_LEARNERS = 1_000_000
LOAD_COURSES = 10_000
LOAD_WORKERS = 256


def check_id(name: str, value: str) -> None:
    """Raise unless the id is non-empty, fits an index, and has no NUL, which PostgreSQL cannot store."""
    if not value:
        raise InputError(f"The {name} is missing.")
    if len(value) > ID_LENGTH:
        raise InputError(f"The {name} has {len(value):,} characters. The limit is {ID_LENGTH}.")
    if "\0" in value:
        raise InputError(f"The {name} holds a NUL character. Remove it.")


def check_reply(reply: str) -> None:
    if len(reply) > REPLY_LENGTH:
        raise InputError(f"The reply has {len(reply):,} characters. The limit is {REPLY_LENGTH:,}.")
    if "\0" in reply:
        raise InputError("The reply holds a NUL character. Remove it.")


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"The {name} is {value:,}. It must be from {low:,} to {high:,}.")
