"""All that programs may be written against, as the code that is running has it."""

import os
import re
import runpy
from argparse import _SubParsersAction
from collections import UserDict
from unittest.mock import patch

from django.core.management import load_command_class
from django.test import Client
from django.urls import get_resolver

import judges
from reviewqueue import cli
from reviewqueue.api.root import api
from tests.released import python_names
from tests.released.terms import terms

_PLACEHOLDER = re.compile("<[^>]*>")


def everything():
    found = {f"{kind} {name}": one for kind, read in KINDS.items() for name, one in read()}
    names = python_names.public_names()
    return found | {f"python {name}": python_names.terms_of_name(name) for name in names}


def routes(patterns=None, prefix="/"):
    """Each is asked for a method that none takes, and names those that it does."""
    for route in patterns or get_resolver().url_patterns:
        path = f"{prefix}{route.pattern}"
        if hasattr(route, "url_patterns"):
            yield from routes(route.url_patterns, path)
        else:
            reply = Client(headers={"Host": "localhost"}).trace(_PLACEHOLDER.sub("1", path))
            yield _PLACEHOLDER.sub("*", path), terms(reply.get("Allow", "GET, POST").split(", "))


def operations():
    document = api.get_openapi_schema(path_prefix="/api/v1/")
    schemas = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            offers = [*_accepted(operation, schemas), *_returned(operation, schemas)]
            yield f"{method.upper()} {path}", terms(offers, _required(operation, schemas))


def _accepted(operation, schemas):
    sent = {f"{one['in']} {one['name']}": one["schema"] for one in operation["parameters"]}
    for name, schema in [*sent.items(), *_bodies(operation.get("requestBody", {}))]:
        for place, part in _parts(schema, name, schemas):
            yield f"{place} as {part.get('type', 'anything')}"
            yield from (f"{place} = {value}" for value in part.get("enum", ()))


def _required(operation, schemas):
    yield from (f"{one['in']} {one['name']}" for one in operation["parameters"] if one["required"])
    body = operation.get("requestBody", {})
    if body.get("required"):
        yield "a body"
    for name, schema in _bodies(body):
        for place, part in _parts(schema, name, schemas):
            if place == name:
                yield from (f"{name}.{field}" for field in part.get("required", ()))


def _returned(operation, schemas):
    """A field's types go together: one more, such as null, may break whoever reads it."""
    types = {}
    for status, response in operation["responses"].items():
        yield f"status {status}"
        for _, schema in _bodies(response):
            for place, part in _parts(schema, str(status), schemas):
                types.setdefault(place, set()).add(part.get("type", "anything"))
    yield from (f"{place}: {' or '.join(sorted(names))}" for place, names in types.items())


def _bodies(message):
    return [(kind, content["schema"]) for kind, content in message.get("content", {}).items()]


def _parts(schema, place, schemas):
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    if alternatives := schema.get("anyOf") or schema.get("allOf"):
        for one in alternatives:
            yield from _parts(one, place, schemas)
        return
    yield place, schema
    for name, field in schema.get("properties", {}).items():
        yield from _parts(field, f"{place}.{name}", schemas)
    for key, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from _parts(schema[key], place + step, schemas)


def commands():
    for name in cli.COMMANDS:
        command = load_command_class("reviewqueue", cli._MODULES.get(name, name))
        yield from _command(name, command.create_parser("reviewqueue", name))


def _command(name, parser):
    offers, needs, places = [], [], 0
    for action in parser._actions:
        places += not action.option_strings
        spellings = action.option_strings or [f"argument {places}"]
        takes = {None: "a value", 0: "no value"}.get(action.nargs, f"{action.nargs} values")
        offers += [f"{spelling} with {takes}" for spelling in spellings]
        offers += [f"{spellings[0]} = {choice}" for choice in action.choices or ()]
        if action.required:
            needs.append(spellings[0])
        if isinstance(action, _SubParsersAction):
            for verb, inner in action.choices.items():
                yield from _command(f"{name} {verb}", inner)
    yield name, terms(offers, needs)


class _WatchedEnvironment(UserDict):
    def __init__(self, **variables):
        super().__init__(variables)
        self.asked = set()

    def get(self, name, default=None):
        self.asked.add(name)
        return self.data.get(name, default)


def variables():
    """Those that are really read, while the settings and the judges are loaded."""
    environ = _WatchedEnvironment(REVIEWQUEUE_OPENAI_KEY="key", REVIEWQUEUE_ANTHROPIC_KEY="key")
    with patch.object(os, "environ", environ):
        runpy.run_path(cli.__file__.replace("cli.py", "settings.py"))
        runpy.run_path(cli.__file__.replace("cli.py", "gunicorn.py"))
    judges.default_name(environ)
    for name in ("openai:any", "anthropic:any"):
        judges.load(name, environ)
    ours = ("REVIEWQUEUE_", "DATABASE_", "CELERY_", "WEB_")
    return [(name, terms()) for name in sorted(environ.asked) if name.startswith(ours)]


KINDS = {"route": routes, "api": operations, "command": commands, "variable": variables}
