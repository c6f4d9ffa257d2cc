"""As much of JSON Schema as the client's tool schemas use.

Older clients drop an unknown argument without a word, so an accepted call does not prove that its input was right.
"""

import re
from collections.abc import Iterator
from typing import Any

from .script import Json

TYPES = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int, "number": (int, float)}
ANNOTATIONS = {"$schema", "default", "description", "propertyNames"}


def violations(value: Any, schema: Json, at: str) -> Iterator[str]:
    if "type" in schema and not isinstance(value, TYPES[schema["type"]]):
        yield f"{at} is not of type {schema['type']}"
        return
    for keyword, rule in schema.items():
        match keyword:
            case "properties":
                for key in sorted(rule.keys() & value.keys()):
                    yield from violations(value[key], rule[key], f"{at}.{key}")
            case "items":
                for index, item in enumerate(value):
                    yield from violations(item, rule, f"{at}[{index}]")
            case "allOf":
                for part in rule:
                    yield from violations(value, part, at)
            case _ if not _holds(keyword, value, schema):
                yield f"{at} breaks {keyword}: {value!r:.200}"


def _holds(keyword: str, value: Any, schema: Json) -> bool:
    rule = schema[keyword]
    match keyword:
        case "required":
            return value.keys() >= set(rule)
        case "additionalProperties":
            return rule is not False or value.keys() <= schema["properties"].keys()
        case "anyOf":
            return any(not list(violations(value, choice, "")) for choice in rule)
        case "enum":
            return value in rule
        case "const":
            return value == rule
        case "pattern":
            return bool(re.search(rule, value))
        case "minLength":
            return len(value) >= rule
        case "maxLength":
            return len(value) <= rule
        case _ if keyword == "type" or keyword in ANNOTATIONS:
            return True
    raise NotImplementedError(f"the schema keyword {keyword}")
