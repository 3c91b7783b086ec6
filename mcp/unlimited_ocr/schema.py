"""Check JSON against the small part of JSON Schema that the tools and the config use."""

import json
from typing import Any

#: A JSON object, as it is at the wire.
Json = dict[str, Any]
Schema = Json
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
STRING: Schema = {"type": "string"}
BOOLEAN: Schema = {"type": "boolean"}


def integer(minimum: int, maximum: int) -> Schema:
    return {"type": "integer", "minimum": minimum, "maximum": maximum}


def one_of(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def strings(most: int | None = None) -> Schema:
    return {"type": "array", "items": STRING} | ({"maxItems": most} if most else {})


def record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def mapping(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def violation(value: Any, schema: Schema, place: str = "") -> str | None:
    """Return the first thing wrong with `value`. Values are not quoted, as they may be keys."""
    kind, name = schema["type"], f'"{place}"' if place else "the top level"
    if type(value) not in _TYPES[kind]:
        return f"{name} must be {'an' if kind[0] in 'aio' else 'a'} {kind}"
    if "enum" in schema and value not in schema["enum"]:
        return f"{name} must be one of: {', '.join(schema['enum'])}"
    if "minimum" in schema and not schema["minimum"] <= value <= schema["maximum"]:
        return f"{name} must be from {schema['minimum']} to {schema['maximum']}"
    if kind == "array":
        least, most = schema.get("minItems", 0), schema.get("maxItems", len(value))
        if not least <= len(value) <= most:
            return f"{name} must have {'' if least == most else 'at most '}{most} items"
        violations = (
            violation(item, schema["items"], f"{place}[{i}]") for i, item in enumerate(value)
        )
        return next(filter(None, violations), None)
    if kind == "object":
        known = schema.get("properties", {})
        prefix = f"{place}." if place else ""
        for key in schema.get("required", ()):
            if key not in value:
                return f'"{prefix}{key}" is missing'
        for key, item in value.items():
            inner = known.get(key, schema.get("additionalProperties"))
            if inner is None and "properties" in schema:
                return f"{json.dumps(prefix + key[:80])} is unknown (known: {', '.join(known)})"
            if inner and (found := violation(item, inner, prefix + key)):
                return found
    return None
