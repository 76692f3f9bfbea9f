"""Converting a message to JSON values.

It is protobuf's own JSON form, so any of its parsers reads it, with the fields' own names and zero values present.
Counts are numbers. Only an unsigned 64-bit field, a seed, is text, as JavaScript would round it.
"""

import base64
import math
from collections.abc import Mapping
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

INTERNAL_FIELDS = frozenset({"stepwell.v1.Test.memory", "stepwell.v1.Path.memory", "stepwell.v1.Dialogue.memory"})
"""Fields that are the services' own."""


def message_to_dict(message: Message) -> dict[str, Any]:
    """Return the message's fields by name, without the `INTERNAL_FIELDS`. A float that is not finite becomes None."""
    document: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        name = field.name
        if field.full_name in INTERNAL_FIELDS or (field.has_presence and not message.HasField(name)):
            continue
        value = getattr(message, name)
        if isinstance(value, Mapping):
            entry: Any = field.message_type
            document[name] = {key: _json_value(entry.fields_by_name["value"], value[key]) for key in sorted(value)}
        else:
            document[name] = [_json_value(field, v) for v in value] if field.is_repeated else _json_value(field, value)
    return document


def _json_value(field: Any, value: Any) -> Any:
    match field.type:
        case FieldDescriptor.TYPE_MESSAGE:
            return value.ToJsonString() if isinstance(value, Timestamp) else message_to_dict(value)
        case FieldDescriptor.TYPE_ENUM:
            # A newer service may send a value that has no name here.
            return known.name if (known := field.enum_type.values_by_number.get(value)) else value
        case FieldDescriptor.TYPE_DOUBLE | FieldDescriptor.TYPE_FLOAT if not math.isfinite(value):
            return None
        case FieldDescriptor.TYPE_FLOAT:
            return float(f"{value:.7g}")
        case FieldDescriptor.TYPE_UINT64:
            return str(value)
        case FieldDescriptor.TYPE_BYTES:
            return base64.b64encode(value).decode()
    return value
