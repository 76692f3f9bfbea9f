"""Dates as a form shows them, in the time zone that it names."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from google.protobuf.timestamp_pb2 import Timestamp

from stepwell.errors import InputError

_known_zones = cache(available_timezones)


@cache
def zone_names() -> list[str]:
    """Return UTC, and the zones that are named for a place."""
    regions = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return ["UTC", *sorted(name for name in _known_zones() if name.partition("/")[0] in regions)]


def zone_named(name: str) -> ZoneInfo:
    if name not in _known_zones():
        raise InputError(f"The time zone {name[:100]!r} is not known. Choose one from the list.")
    return ZoneInfo(name)


def local_text(time: Timestamp, zone: ZoneInfo) -> str:
    """Return a time as the value of a field, to the minute."""
    return f"{time.ToDatetime(zone):%Y-%m-%dT%H:%M}"


def parse_local(text: str, zone: ZoneInfo, label: str) -> datetime:
    """Return the time that a field names. Of an hour that the clocks repeat, it is the first."""
    try:
        typed = datetime.strptime(text.replace(" ", "T")[:16], "%Y-%m-%dT%H:%M").replace(tzinfo=zone)
        exact = typed.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"The {label} needs a day and a time, such as 2030-06-15 17:00.") from None
    if exact.astimezone(zone).replace(tzinfo=None) != typed.replace(tzinfo=None):
        raise InputError(f"The {label} is in the hour that the clocks skip in {zone.key}. Choose another time.")
    return exact
