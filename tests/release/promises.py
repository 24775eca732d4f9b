"""Finds where today's interface breaks a promise of a released one. Additions break none."""

import operator
import re

# Words for people. Defaults are held against the models, as requests no longer publish theirs.
_PROSE = {"description", "summary", "title", "examples", "example", "default", "info"}
_NAMED_BY_USERS = {"properties", "schemas"}
# For each limit, whether today's value lets through all that the released one did.
_LIMITS = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), operator.le),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), operator.ge),
}


def broken_in_openapi(released, today):
    yield from _broken(released, today, ())
    requests = reachable(released, "requestBody")
    replies = reachable(released, "responses")
    for name, schema in released["components"]["schemas"].items():
        before = set(schema.get("required", ()))
        now = set(today["components"]["schemas"].get(name, schema).get("required", ()))
        if name in requests and now - before:
            yield f"{name} now needs {now - before}"
        if name in replies and before - now:
            yield f"{name} may now lack {before - now}"


def _broken(released, today, path):
    if isinstance(released, dict) and isinstance(today, dict):
        yield from _broken_in_object(released, today, path)
    elif isinstance(released, list) and isinstance(today, list):
        for item in released:
            if all(any(_broken(item, candidate, path)) for candidate in today):
                yield f"{'/'.join(path)} has lost {item}"
        if path[-1] == "parameters":
            needed = [item for item in today if item["required"]]
            if len(needed) > sum(item["required"] for item in released):
                yield f"{'/'.join(path)} has a further required one"
    elif released != today:
        yield f"{'/'.join(path)} was {released}, and is {today}"


def _broken_in_object(released, today, path):
    if (
        "anyOf" not in released
        and {"type": "null"} in today.get("anyOf", ())
        and "Settings" in "".join(path)
    ):
        today = today["anyOf"][0]  # A setting may come to take null, for "peerage chooses".
    has_keywords = not path or path[-1] not in _NAMED_BY_USERS
    for key, value in released.items():
        is_judged_elsewhere = key in _LIMITS or (key == "required" and isinstance(value, list))
        # `*/*` promised no media type, and a real one in its place is a correction.
        if has_keywords and (key in _PROSE or is_judged_elsewhere or key == "*/*"):
            continue
        yield from _broken(value, today.get(key), (*path, key))
    for key in today.keys() & _LIMITS.keys() if has_keywords else ():
        if key not in released or not _LIMITS[key](today[key], released[key]):
            yield f"{'/'.join(path)} has a tighter {key}"


def reachable(document, part):
    """The names of the schemas that this part of any operation refers to, however deeply."""
    operations = [each for methods in document["paths"].values() for each in methods.values()]
    names, unread = set(), [operation.get(part) for operation in operations]
    while unread:
        for name in set(re.findall(r"schemas/(\w+)", str(unread.pop()))) - names:
            names.add(name)
            unread.append(document["components"]["schemas"][name])
    return names


def broken_in_help(released, today):
    """A flag keeps its choices and its default, and does not become required."""
    before, now = _options(released), _options(today)
    for option, traits in before.items():
        if option not in now or not traits - {"required"} <= now[option]:
            yield f"{option} has gone or changed"
    commands = {command for command, _ in before}
    for option, traits in now.items():
        if option[0] in commands and "required" in traits - before.get(option, set()):
            yield f"{option} is now required"


def _options(text):
    """The choices and marks of each flag, by command and flag."""
    options = {}
    for command, body in re.findall(r"^\$ (.*?) --help$(.*?)(?=^\$ |\Z)", text, re.M | re.S):
        for row in re.split(r"^│[ *]{1,5}(?=--)", body, flags=re.M)[1:]:
            words = " ".join(row.partition("╰")[0].replace("│", " ").split())
            traits = set(re.findall(r"\[(required|default: [^\]]*)\]", words))
            if choices := re.search(r"[\[<]([a-z]+(?:\|[a-z]+)+)", words):
                traits |= set(choices[1].split("|"))
            options[command, words.split()[0]] = traits
    return options
