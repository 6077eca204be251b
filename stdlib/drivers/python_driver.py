"""Calls Python code for pat and reports what happened. It judges nothing.

Requests and replies are lines of JSON on descriptor 3; driver.patlang describes them.
"""

import sys

# `python3 -c` puts the current folder first, where a stray json.py would stand in for the real one.
if "" in sys.path:
    sys.path.remove("")

import binascii
import importlib
import json
import math
import os
from collections import UserList, deque
from collections.abc import Callable, ItemsView, KeysView, Mapping, ValuesView
from types import ModuleType
from typing import Any, Literal

CHANNEL = 3
MAX_DEPTH = 100
MAX_TEXT = 500

# "shown" also opens views and dataclasses, and "numbered" keeps even plain collections as well.
Form = Literal["data", "shown", "numbered"]

# What pat holds by number.
kept: list[Any] = []
# By `id`, so that an object has one number however often it is given.
numbers: dict[int, int] = {}


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    if "object" in data:
        return kept[data["object"]]
    [(tag, body)] = data.items()
    return DECODERS[tag](body)


DECODERS: dict[str, Callable[[Any], Any]] = {
    "dict": lambda pairs: {decode(key): decode(value) for key, value in pairs},
    "tuple": lambda items: tuple(decode(items)),
    "set": lambda items: set(decode(items)),
    "bytes": binascii.a2b_base64,
    "float": float,
}


def printable(show: Callable[[Any], str], value: Any) -> str:
    try:
        return show(value)[:MAX_TEXT].encode(errors="backslashreplace").decode()
    except Exception:
        return f"<{type(value).__name__}>"


def keep(value: Any) -> dict[str, Any]:
    if id(value) not in numbers:
        numbers[id(value)] = len(kept)
        kept.append(value)
    return {"object": numbers[id(value)], "text": printable(repr, value)}


def is_plain(value: Any, base: Any) -> bool:
    """Whether it is a `base` that compares as one."""
    return isinstance(value, base) and type(value).__eq__ is base.__eq__


def encode(value: Any, form: Form, around: tuple[int, ...] = ()) -> Any:
    """The value as data. `around` has the ids of the collections that it stands in."""
    if value is None or isinstance(value, bool) or is_plain(value, int):
        return value
    if is_plain(value, float):
        return value if math.isfinite(value) else {"float": str(float(value))}
    if is_plain(value, str) and not any("\ud800" <= letter <= "\udfff" for letter in set(value)):
        return value
    if is_plain(value, bytes) or is_plain(value, bytearray):
        return {"bytes": binascii.b2a_base64(value, newline=False).decode()}
    if type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_"):
        return bool(value)
    if id(value) in around or len(around) > MAX_DEPTH:
        return keep(value)
    contents = encode_contents(value, form, (*around, id(value)))
    if form != "numbered" and any(is_plain(value, base) for base in (list, tuple, dict, set, frozenset)):
        return contents
    return keep(value) if contents is None else {**keep(value), "like": contents}


def encode_contents(value: Any, form: Form, around: tuple[int, ...]) -> Any:
    if form != "data" and isinstance(value, (KeysView, ValuesView, ItemsView, range)):
        value = list(value)
    if form != "data" and hasattr(type(value), "__dataclass_fields__"):
        value = {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if isinstance(value, Mapping):
        return {"dict": [[encode(key, form, around), encode(item, form, around)] for key, item in value.items()]}
    if not isinstance(value, (list, tuple, set, frozenset, deque, UserList)):
        return None
    items = [encode(item, form, around) for item in value]
    if isinstance(value, (set, frozenset)):
        return {"set": items}
    return {"tuple": items} if isinstance(value, tuple) else items


def get(target: Any, name: str) -> Any:
    """An attribute, or else a package's submodule."""
    is_package = isinstance(target, ModuleType) and "__path__" in vars(target)
    if is_package and not hasattr(target, name):
        return importlib.import_module(f"{target.__name__}.{name}")
    return getattr(target, name)


def call(target: Any, arguments: list[Any], keywords: Any = None) -> Any:
    return target(*decode(arguments), **(decode(keywords) or {}))


def use(target: Any, name: str, arguments: list[Any]) -> Any:
    member = getattr(target, name)
    if member is None:
        raise AttributeError(f"{name!r} is None")
    return call(member, arguments) if callable(member) else member


def version(_: Any, module: str) -> str:
    """That of the module's distribution, or else Python's."""
    top = module.partition(".")[0]
    if top not in getattr(sys, "stdlib_module_names", ()):
        from importlib import metadata

        named = (found for name in (module, top) for found in metadata.distributions(name=name))
        for distribution in named:
            return distribution.version
        source = getattr(sys.modules[module], "__file__", None)
        for distribution in metadata.distributions():
            if any(file.parts[0].startswith(top) and str(file.locate()) == source for file in distribution.files or ()):
                return distribution.version
    return ".".join(map(str, sys.version_info[:3]))


STEPS: dict[str, Callable[..., Any]] = {
    "load": lambda _, name: importlib.import_module(name),
    "value": lambda _, data: decode(data),
    "get": get,
    "call": call,
    "method": lambda target, name, arguments: call(getattr(target, name), arguments),
    "use": use,
    "version": version,
}


def run(kind: str, steps: list[list[Any]], keeps: bool) -> list[Any]:
    value, done = None, 0
    try:
        for name, *operands in steps:
            value = STEPS[name](value, *operands)
            done += 1
        if kind == "show":
            return ["ok", encode(value, "numbered" if keeps else "shown")]
        return ["ok", keep(value) if keeps else encode(value, "data")]
    except BaseException as error:
        cause = type(error)
        return [
            "raised",
            {
                "step": done,
                "name": cause.__name__,
                "path": f"{cause.__module__}.{cause.__qualname__}",
                "classes": [base.__name__ for base in cause.__mro__],
                "message": printable(str, error),
                "error": keep(error),
            },
        ]


def serve() -> None:
    sys.path[:0] = map(os.path.abspath, sys.argv[1:])
    del sys.argv[1:]
    os.set_inheritable(CHANNEL, False)
    # The code under test may replace these, or fork.
    loads, dumps, getpid, driver = json.JSONDecoder().decode, json.JSONEncoder().encode, os.getpid, os.getpid()
    with open(CHANNEL, "rb") as requests, open(CHANNEL, "wb", closefd=False) as replies:
        for line in requests:
            request = loads(line.decode())
            if request[0] == "reset":
                kept.clear()
                numbers.clear()
            reply = ["ok", True] if request[0] == "reset" else run(*request)
            if getpid() != driver:
                os._exit(0)
            replies.write(dumps(reply).encode() + b"\n")
            replies.flush()


serve()
