"""Programs written against the release keep working."""

import json
from dataclasses import make_dataclass
from typing import NamedTuple

import pytest

from tests.released import interface
from tests.released.looking import STORED
from tests.released.python_names import terms_of, terms_of_name
from tests.released.terms import breaches

RELEASED = json.loads((STORED / "interface.json").read_text())


def broken(kind, terms_today):
    names = [key.partition(" ")[2] for key in RELEASED if key.startswith(f"{kind} ")]
    assert names
    return [
        f"{name} {breach}"
        for name in names
        for breach in breaches(RELEASED[f"{kind} {name}"], terms_today(name))
    ]


@pytest.mark.parametrize(
    "kind", [pytest.param("route", marks=pytest.mark.django_db), "api", "command", "variable"]
)
def test_every_route_flag_and_setting_is_still_there(kind):
    assert broken(kind, dict(interface.KINDS[kind]()).get) == []


def test_every_python_name_is_still_called_as_it_was():
    assert broken("python", terms_of_name) == []


class Two(NamedTuple):
    text: str
    limit: int


class Three(NamedTuple):
    text: str
    limit: int
    strict: bool = False


@pytest.mark.parametrize(
    ("before", "after", "breach"),
    [
        (lambda text, limit=1: 0, lambda text="", limit=1, strict=False: 0, None),
        (lambda text, *, limit: 0, lambda text, limit: 0, None),
        (lambda text, limit=1: 0, lambda words, limit=1: 0, "lacks text="),
        (lambda text, limit=1: 0, lambda text, strict=0, limit=1: 0, "lacks limit as argument 2"),
        (lambda text, limit=1: 0, lambda text, *, limit=1: 0, "lacks limit as argument 2"),
        (lambda text, limit=1: 0, lambda text, limit: 0, "needs limit"),
        (make_dataclass("A", "xy"), make_dataclass("A", "yx"), "lacks x as argument 1"),
        (Two, Three, "needs 3 names to unpack into"),
    ],
)
def test_a_change_counts_as_a_breach_when_it_can_break_a_caller(before, after, breach):
    found = breaches(terms_of(before), terms_of(after))
    assert breach in found if breach else found == []
