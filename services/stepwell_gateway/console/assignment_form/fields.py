"""Turns an assignment into the fields of its form, and back. What the form has no field for stays as it is."""

from collections.abc import Collection, Mapping
from zoneinfo import ZoneInfo

from stepwell.errors import InputError
from stepwell.v1 import assignments_pb2 as pb
from stepwell.v1.assignments_pb2 import Accommodation, Assignment
from stepwell_gateway.console.assignment_form.local_times import local_text, parse_local, zone_named
from stepwell_gateway.console.forms import integer_field, minutes_field, number_field

Fields = Mapping[str, str]

_DATES = {"opens": "opening date", "due": "due date", "closes": "closing date"}
_REVIEWED = ("score", "marks", "keys")
NEW = {
    "attempts": "1",
    "counting": "COUNTING_HIGHEST",
    "review.score": "REVIEW_TIME_AT_ONCE",
    "review.marks": "REVIEW_TIME_UNSPECIFIED",
    "review.keys": "REVIEW_TIME_NEVER",
    "zone": "UTC",
}


def ticked(fields: Fields, group: str) -> list[str]:
    """Return the values of a group's ticked boxes, in the form's order."""
    return [value for name, value in fields.items() if name.startswith(f"{group}.")]


def rows(fields: Fields, group: str) -> list[dict[str, str]]:
    """Return the rows that are not blank. The field `GROUP.ROW.COLUMN` is a cell."""
    found: dict[str, dict[str, str]] = {}
    for name, value in fields.items():
        if name.startswith(f"{group}.") and value.strip():
            row, _, column = name.removeprefix(f"{group}.").partition(".")
            found.setdefault(row, {})[column] = value
    return list(found.values())


def fields_of(assignment: Assignment) -> dict[str, str]:
    """Return the fields that show a stored assignment, with its dates in UTC."""
    fields = {
        **NEW,
        "version": str(assignment.version),
        "name": assignment.name,
        "instructions": assignment.instructions,
        "length": str(assignment.test.max_items),
        "time_limit": _minutes(assignment.test.time_limit_seconds),
        "attempts": str(assignment.max_attempts or ""),
        "counting": pb.Counting.Name(assignment.counting),
        **{f"review.{name}": pb.ReviewTime.Name(getattr(assignment.review, name)) for name in _REVIEWED},
        **_date_fields(assignment),
    }
    concepts = [target.concept for target in assignment.test.targets] or assignment.practice.goals
    for group, values in {
        "concept": concepts,
        "problem": assignment.problems.items,
        "group": assignment.groups,
    }.items():
        fields |= {f"{group}.{place}": value for place, value in enumerate(values)}
    for place, band in enumerate(assignment.bands):
        fields |= {f"band.{place}.name": band.name, f"band.{place}.from": f"{band.from_percent:.15g}"}
    for place, one in enumerate(assignment.accommodations):
        row = {
            "learner": one.learner,
            "percent": str(one.extra_time.percent or ""),
            "minutes": _minutes(one.extra_time.seconds),
            "attempts": str(one.extra_attempts or ""),
        }
        fields |= {f"extra.{place}.{column}": value for column, value in (row | _date_fields(one)).items()}
    return fields


def assignment_from(fields: Fields, kind: str, stored: Assignment, concept_sizes: Mapping[str, int]) -> Assignment:
    """Return the `stored` assignment, which may be empty, as the form changes it. Raise InputError."""
    assignment, zone = Assignment(), zone_named(fields.get("zone") or "UTC")
    assignment.CopyFrom(stored)
    assignment.version = _whole(fields, "version", "version") or 0
    assignment.name = fields.get("name", "")
    assignment.instructions = fields.get("instructions", "").replace("\r\n", "\n").strip()
    if kind == "test":
        _read_test(fields, assignment, concept_sizes)
    elif kind == "practice":
        assignment.practice.SetInParent()
        assignment.practice.goals[:] = ticked(fields, "concept")
    else:
        assignment.problems.SetInParent()
        assignment.problems.items[:] = ticked(fields, "problem")
    _read_dates(fields, zone, assignment, stored)
    if "attempts" in fields:
        assignment.max_attempts = _whole(fields, "attempts", "number of attempts") or 0
    assignment.counting = pb.Counting.Value(_chosen(fields, "counting", pb.Counting.keys()))
    assignment.groups[:] = ticked(fields, "group")
    del assignment.bands[:], assignment.accommodations[:]
    for row in rows(fields, "band"):
        assignment.bands.add(name=row.get("name", ""), from_percent=number_field(row, "from", "start of a band") or 0)
    known = {one.learner: one for one in stored.accommodations}
    for row in rows(fields, "extra"):
        if "remove" not in row:
            assignment.accommodations.append(_accommodation(row, zone, known))
    return assignment


def _read_test(fields: Fields, assignment: Assignment, concept_sizes: Mapping[str, int]) -> None:
    test, concepts = assignment.test, ticked(fields, "concept")
    test.SetInParent()
    if set(concepts) != {target.concept for target in test.targets}:
        del test.targets[:]
        # Shares that follow the bank can be met at any length that it can fill.
        for concept in concepts:
            test.targets.add(concept=concept, share=concept_sizes.get(concept, 1))
    test.ClearField("max_items")
    if (length := _whole(fields, "length", "number of questions")) is not None:
        test.max_items = length
    test.ClearField("time_limit_seconds")
    if limit := minutes_field(fields, "time_limit", "time limit"):
        test.time_limit_seconds = limit
    for name in _REVIEWED:
        setattr(assignment.review, name, pb.ReviewTime.Value(_chosen(fields, f"review.{name}", pb.ReviewTime.keys())))


def _accommodation(row: Fields, zone: ZoneInfo, known: Mapping[str, Accommodation]) -> Accommodation:
    if "learner" not in row:
        raise InputError("Choose the learner who is to get the extra time or the other dates.")
    one = Accommodation(learner=row["learner"], extra_attempts=_whole(row, "attempts", "number of extra attempts") or 0)
    percent, seconds = _whole(row, "percent", "percent of extra time"), minutes_field(row, "minutes", "extra time")
    if percent or seconds:
        one.extra_time.percent, one.extra_time.seconds = percent or 0, seconds or 0
    _read_dates(row, zone, one, known.get(one.learner, Accommodation()))
    return one


def _date_fields(dated: Assignment | Accommodation) -> dict[str, str]:
    return {field.name: local_text(time, ZoneInfo("UTC")) for field, time in dated.ListFields() if field.name in _DATES}


def _read_dates(
    fields: Fields, zone: ZoneInfo, dated: Assignment | Accommodation, before: Assignment | Accommodation
) -> None:
    """Set the dates that were typed. One that reads as it did `before` stays exactly that, seconds and all."""
    for name in filter(dated.DESCRIPTOR.fields_by_name.__contains__, _DATES):
        time, old = getattr(dated, name), getattr(before, name)
        if not (text := fields.get(name, "").strip()):
            dated.ClearField(name)  # type: ignore[arg-type]
        elif old.seconds and text == local_text(old, zone):
            time.CopyFrom(old)
        else:
            time.FromDatetime(parse_local(text, zone, _DATES[name]))


def _whole(fields: Fields, name: str, label: str) -> int | None:
    return integer_field(fields, name, label) if fields.get(name, "").strip() else None


def _chosen(fields: Fields, name: str, choices: Collection[str]) -> str:
    if (value := fields.get(name) or NEW[name]) not in choices:
        raise InputError("A choice on this form is not one of those offered. Choose it again.")
    return value


def _minutes(seconds: int) -> str:
    return f"{round(seconds / 60, 3):.10g}" if seconds else ""
