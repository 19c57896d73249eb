"""Results as lines of JSON."""

import json
import re
import sys
from decimal import Decimal
from functools import cache
from typing import Any

import msgspec

from jugplan.model import Plan, Result

FORMAT = 1

# Characters that JSON allows, but that could control a terminal, split a line or fail to encode.
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_ASCII = re.compile(r"[^ -~]")


def json_line(data: object) -> str:
    """One line of JSON that is safe to print."""
    # JSON must be UTF-8. If the output has another encoding, write only ASCII, which is valid in both.
    return json_text(data, ascii_only=str(getattr(sys.stdout, "encoding", "")).lower() != "utf-8")


def json_text(data: object, *, ascii_only: bool = False) -> str:
    """JSON on one line, with decimals as exact numbers in plain digits."""
    escaped = _NOT_ASCII if ascii_only else _UNSAFE
    text = _json(msgspec.to_builtins(data, builtin_types=[Decimal]))
    if text.isascii() and "\x7f" not in text:  # Much quicker than the search, on a plan of millions of moves.
        return text
    return escaped.sub(lambda match: json.dumps(match[0])[1:-1], text)


def digest(*parts: object) -> str:
    """A short text that changes whenever the data does."""
    import hashlib

    return hashlib.sha256(json_text(parts).encode()).hexdigest()[:16]


def _json(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}" if abs(value.adjusted()) < 100 else str(value)  # Only an id can be so large or small.
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):  # It holds a decimal, which `json` cannot write exactly, or an infinite float.
        if isinstance(value, dict):
            keys = (_json(key if isinstance(key, str) else _json(key)) for key in value)
            return "{" + ", ".join(map("{}: {}".format, keys, map(_json, value.values()))) + "}"
        return "null" if isinstance(value, float) else "[" + ", ".join(map(_json, value)) + "]"


def plan_data(plan: Plan | None) -> list[str] | None:
    """Moves always use jug numbers here, whatever the jugs' names, so that scripts can split them."""
    return None if plan is None else list(map(cache(str), plan))


def result_data(result: Result, identifier: Any = None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "id": identifier,
        "status": result.status,
        "cost": result.cost,
        "plan": plan_data(result.plan),
        "lower_bound": result.lower_bound,
        "found_by": result.found_by,
        "cross_check": result.cross_check,
        "certified": result.certified,
        "reason": result.reason,
        "proof": result.proof,
        "seconds": round(result.seconds, 3),
    }
