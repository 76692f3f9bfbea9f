"""JSON schemas, from the descriptors of the messages."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from stepwell_gateway.api.json_to_message import FLOAT_TYPES, INTEGER_RANGES, is_map
from stepwell_gateway.api.proto_comments import proto_comments
from stepwell_gateway.api.routes import public_fields

Schema: TypeAlias = dict[str, Any]

TEXT: Schema = {"type": "string"}


def with_proto_comment(schema: Schema, full_name: str) -> Schema:
    return schema | {"description": text} if (text := proto_comments().get(full_name)) else schema


def array_of(schema: Schema) -> Schema:
    return {"type": "array", "items": schema}


def object_of(**properties: Schema) -> Schema:
    """Return the schema of an object in which all these properties are required."""
    return {"type": "object", "properties": properties, "required": list(properties)}


class SchemaRegistry:
    """The document's named schemas. A message has two: a request's forbids unknown fields; a reply's does not."""

    def __init__(self) -> None:
        self.named: dict[str, Schema] = {}

    def add(self, name: str, schema: Schema) -> Schema:
        self.named[name] = schema
        return _reference(name)

    def reply(self, message: Descriptor) -> Schema:
        if (name := _name(message)) not in self.named:
            # Hints and steps hold each other.
            self.named[name] = {}
            fields = public_fields(message)
            schema = object_of(**{key: self.field(field, is_sent=False) for key, field in fields.items()})
            schema["required"] = [key for key, field in fields.items() if not field.has_presence]
            self.named[name] = with_proto_comment(schema, message.full_name)
        return _reference(name)

    def request(
        self, message: Descriptor, fields: Mapping[str, FieldDescriptor], required: Collection[str] = ()
    ) -> Schema:
        name = _name(message) if message.name.endswith("Request") else f"{_name(message)}Input"
        if name not in self.named:
            self.named[name] = {}
            properties = {key: self.field(field, is_sent=True) for key, field in fields.items()}
            schema = with_proto_comment({"type": "object", "properties": properties}, message.full_name)
            for choice in (oneof for oneof in message.oneofs if len(oneof.fields) > 1):
                only_one = f"Give only one of: {', '.join(field.name for field in choice.fields)}."
                schema["description"] = f"{schema.get('description', '')} {only_one}".lstrip()
            self.named[name] = schema | {"required": list(required), "additionalProperties": False}
        return _reference(name)

    def field(self, field: FieldDescriptor, *, is_sent: bool) -> Schema:
        if is_map(field):
            assert field.message_type
            values = self._value(field.message_type.fields_by_name["value"], is_sent)
            return with_proto_comment({"type": "object", "additionalProperties": values}, field.full_name)
        schema = self._value(field, is_sent)
        return with_proto_comment(array_of(schema) if field.is_repeated else schema, field.full_name)

    def _value(self, field: FieldDescriptor, is_sent: bool) -> Schema:
        if message := field.message_type:
            if message.full_name == "google.protobuf.Timestamp":
                return TEXT | {"format": "date-time"}
            return self.request(message, public_fields(message)) if is_sent else self.reply(message)
        if field.enum_type:
            return self._enum(field.enum_type)
        if field.type == FieldDescriptor.TYPE_UINT64:
            digits = TEXT | {"pattern": "^[0-9]{1,20}$"}
            return digits | {"type": ["string", "integer"], "minimum": 0} if is_sent else digits
        if field.type in INTEGER_RANGES:
            return {"type": "integer", "format": "int32" if field.type == FieldDescriptor.TYPE_INT32 else "int64"}
        if field.type in FLOAT_TYPES:
            return {"type": "number", "format": "double"}
        if field.type == FieldDescriptor.TYPE_BYTES:
            return TEXT | {"contentEncoding": "base64"}
        return {FieldDescriptor.TYPE_BOOL: {"type": "boolean"}, FieldDescriptor.TYPE_STRING: TEXT}[field.type]

    def _enum(self, enum: EnumDescriptor) -> Schema:
        names = list(enum.values_by_name)
        lines = [f"- `{name}`: {text}" for name in names if (text := proto_comments().get(f"{enum.full_name}.{name}"))]
        about = "\n".join([proto_comments().get(enum.full_name, ""), *lines]).strip()
        return self.add(_name(enum), TEXT | {"enum": names} | ({"description": about} if about else {}))


def _name(kind: Descriptor | EnumDescriptor) -> str:
    return kind.full_name.removeprefix("stepwell.v1.").replace(".", "")


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
