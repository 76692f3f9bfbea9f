"""Formats times for a page."""

from google.protobuf.timestamp_pb2 import Timestamp

from stepwell.measurement.learner_state.times import FIRST_DATE


def format_time(time: Timestamp) -> str:
    """Return the time in UTC, or a dash if it is not known."""
    if not time.ByteSize():
        return "\N{EN DASH}"
    seconds = time.ToMicroseconds() / 1e6
    return f"{time.ToDatetime():%Y-%m-%d %H:%M}" if seconds >= FIRST_DATE else f"{seconds:.15g}"
