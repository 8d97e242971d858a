"""The public Python names of `citations` and `judges`, and the terms of each."""

import dataclasses
import enum
import inspect
import pkgutil
from importlib import import_module

from tests.released.terms import terms

_PACKAGES = ("citations", "judges")
_ONLY_IN_THE_MANUAL = (
    "citations.normalise.VERSION",
    "reviewqueue.celery.app",
    "reviewqueue.cli.main",
    "reviewqueue.gunicorn",
    "reviewqueue.wsgi.application",
)


def public_names():
    names = {name for package in _PACKAGES for name in _names_in(package)}
    members = {f"{name}.{member}" for name in names for member in _members(name)}
    return sorted({*names, *members, *_ONLY_IN_THE_MANUAL})


def terms_of_name(name):
    """Looked up, not listed, so that a thing may move if its old name still leads to it."""
    try:
        return terms_of(pkgutil.resolve_name(name))
    except (ImportError, AttributeError):
        return None


def terms_of(thing):
    if isinstance(thing, enum.Enum):
        return terms([f"the value {thing.value!r}"])
    if inspect.isclass(thing):
        return _class_terms(thing)
    return terms(*_arguments(thing)) if inspect.isroutine(thing) and callable(thing) else terms()


def _names_in(top):
    package = import_module(top)
    yield from (f"{top}.{name}" for name in package.__all__)
    for found in pkgutil.walk_packages(package.__path__, f"{top}."):
        if found.ispkg:
            names = getattr(import_module(found.name), "__all__", ())
        else:
            names = _defined_in(import_module(found.name)) if found.name.count(".") == 1 else ()
        yield from (f"{found.name}.{name}" for name in names)


def _defined_in(module):
    return [
        name
        for name, thing in vars(module).items()
        if not name.startswith("_") and callable(thing) and thing.__module__ == module.__name__
    ]


def _members(dotted_name):
    thing = pkgutil.resolve_name(dotted_name)
    if not inspect.isclass(thing):
        return set()
    ours = [base for base in thing.__mro__ if base.__module__.startswith(_PACKAGES)]
    names = {name for base in ours for name in vars(base)} | set(getattr(thing, "__members__", ()))
    return {name for name in names if not name.startswith("_")} - set(_fields(thing))


def _fields(kind):
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return getattr(kind, "_fields", ())


def _class_terms(kind):
    offers = [f"the field {name}" for name in _fields(kind) if not name.startswith("_")]
    needs = []
    if issubclass(kind, BaseException):
        offers += [f"the base {base.__name__}" for base in kind.__mro__[1:-3]]
    if issubclass(kind, tuple):
        needs.append(f"{len(_fields(kind))} names to unpack into")
    if issubclass(kind, tuple) or inspect.isfunction(kind.__init__):
        arguments, required = _arguments(kind)
        offers, needs = offers + arguments, needs + required
    return terms(offers, needs) if not issubclass(kind, enum.Enum) else terms()


def _arguments(function):
    offers, needs = [], []
    for place, one in enumerate(inspect.signature(function).parameters.values(), 1):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            offers.append(f"{one.kind.description} arguments")
            continue
        if one.kind != one.KEYWORD_ONLY:
            offers.append(f"{one.name} as argument {place}")
        if one.kind != one.POSITIONAL_ONLY:
            offers.append(f"{one.name}=")
        if one.default is one.empty:
            needs.append(one.name)
    return offers, needs
