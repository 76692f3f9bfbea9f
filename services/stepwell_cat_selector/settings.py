"""A test's settings: their defaults, their limits, and what they mean to the library."""

import secrets
from functools import lru_cache

from stepwell.cat import SELECTORS, Blueprint
from stepwell.cat.selectors.registry import LACAT
from stepwell.client.wording.outcomes import policy_for
from stepwell.errors import InputError
from stepwell.limits import ATTEMPTS, BATCH, TEST_LENGTH, TIME_LIMIT_SECONDS, check_id, check_range
from stepwell.v1 import cat_pb2 as cat

_BLUEPRINT_FIELDS = (
    "max_items",
    "target_se",
    "min_items",
    "confidence",
    "among_best",
    "balance_concepts",
    "indifference",
)
"""The settings that have the same name, type and default in the library."""
_EXAM_CONDITIONS = ("exam", "max_attempts", "time_limit_seconds")
_MAX_START_ABILITY = 6
_LAST_SECOND = 253_402_300_799


def with_defaults(given: cat.TestSettings) -> cat.TestSettings:
    """Validate settings, and fill in every default but the ceiling, so that a later release cannot change them."""
    usual = Blueprint()
    settings = cat.TestSettings(
        selector="mfi",
        seed=secrets.randbits(53),
        skips=cat.UNANSWERED_WRONG,
        time_outs=cat.UNANSWERED_WRONG,
        prefer_unseen=True,
        auto_trials=not (given.trials or given.trial_items),
        **{name: getattr(usual, name) for name in _BLUEPRINT_FIELDS},
    )
    settings.MergeFrom(given)
    check_range("max_items", settings.max_items, 1, TEST_LENGTH)
    check_range("start_ability", settings.start_ability, -_MAX_START_ABILITY, _MAX_START_ABILITY)
    check_time_limits(settings)
    check_range("max_attempts", settings.max_attempts, 0, ATTEMPTS)
    if settings.exam:
        check_id("exam", settings.exam)
    named = settings.targets, settings.trial_items, settings.exclude, *(group.items for group in settings.enemies)
    check_range("number of items and concepts that the settings name", sum(map(len, named)), 0, BATCH)
    SELECTORS.check(settings.selector)
    if not {settings.skips, settings.time_outs} <= set(cat.Unanswered.values()):
        raise InputError("The policy for skips or time-outs is not one that this release knows.")
    if settings.lacat.ListFields() and settings.selector != LACAT:
        raise InputError(f"The settings of lacat do nothing for the selector {settings.selector!r}. Name lacat.")
    return settings


def check_time_limits(given: cat.TestSettings | cat.MoveDeadlineRequest) -> None:
    check_range("time_limit_seconds", given.time_limit_seconds, 0, TIME_LIMIT_SECONDS)
    if not (0 <= given.ends_by.seconds <= _LAST_SECOND and 0 <= given.ends_by.nanos < 10**9):
        raise InputError("ends_by must be a time between the years 1970 and 9999.")


def merge_with_section(section: cat.TestSettings, given: cat.TestSettings) -> cat.TestSettings:
    """Return the section's settings with the given ones on top. Raises if those change its exam conditions."""
    merged = cat.TestSettings()
    merged.CopyFrom(section)
    merged.MergeFrom(given)
    if ends := [one.ends_by for one in (section, given) if one.HasField("ends_by")]:
        merged.ends_by.CopyFrom(min(ends, key=lambda end: (end.seconds, end.nanos)))
    has_conditions = any(getattr(section, name) for name in _EXAM_CONDITIONS)
    changed = [name for name in _EXAM_CONDITIONS if getattr(merged, name) != getattr(section, name)]
    if has_conditions and changed:
        raise InputError(f"The section has exam conditions, so a test cannot change its {changed[0]}. Leave that out.")
    return merged


def blueprint_of(test: cat.Test) -> Blueprint:
    return _blueprint(test.settings.SerializeToString(), test.memory.default_ceiling)


@lru_cache(maxsize=2048)
def _blueprint(serialized: bytes, has_default_ceiling: bool) -> Blueprint:
    settings = cat.TestSettings.FromString(serialized)
    return Blueprint(
        pass_mark=settings.pass_mark if settings.HasField("pass_mark") else None,
        targets=tuple((target.concept, target.share) for target in settings.targets),
        enemies=tuple(tuple(group.items) for group in settings.enemies),
        trial_items=tuple(settings.trial_items),
        max_exposure=None if has_default_ceiling else settings.max_exposure,
        trials=settings.trials or (None if settings.auto_trials else 0),
        exclude=tuple(settings.exclude),
        **{name: getattr(settings, name) for name in _BLUEPRINT_FIELDS},
    )


def is_unscored(settings: cat.TestSettings, asked: cat.AskedItem) -> bool:
    """Return whether an answer is no evidence: it was a trial, or left unanswered where the settings excuse that."""
    is_excused = policy_for(settings, asked) in (cat.UNANSWERED_UNSCORED, cat.UNANSWERED_REPLACED)
    return is_excused or asked.audit.purpose == cat.PURPOSE_TRIAL


def apply_unanswered_policy(test: cat.Test, asked: cat.AskedItem) -> None:
    """Set whether the test's latest answer is unscored, and whether its question is replaced."""
    settings, is_trial = test.settings, asked.audit.purpose == cat.PURPOSE_TRIAL
    asked.unscored = is_unscored(settings, asked)
    if policy_for(settings, asked) == cat.UNANSWERED_REPLACED and not is_trial:
        asked.replaced = sum(earlier.replaced for earlier in test.asked) < settings.max_items
