"""Programs written against the release keep working."""

import inspect
import json
import pkgutil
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


@pytest.mark.parametrize(
    ("released", "today", "name"),
    [
        ("citations.claims.sentences", "citations.claims.stops", "boundaries"),
        ("citations.markers.handles", "citations.provenance.handles", "Handles"),
        ("citations.markers.handles", "citations.provenance.naming", "unlabelled"),
        ("citations.markers.lookalikes", "citations.prose.masking", "blank"),
        ("citations.markers.lookalikes", "citations.prose.masking", "literal_spans"),
        ("reviewqueue.actions.cause_rules", "reviewqueue.actions.cause_links", "lock"),
        ("reviewqueue.jobs.causes", "reviewqueue.jobs.notices", "mail_notice"),
        ("reviewqueue.wakeups", "reviewqueue.lanes", "LANES"),
    ],
)
def test_a_helper_that_moved_is_still_in_its_released_module(released, today, name):
    assert pkgutil.resolve_name(f"{released}:{name}") is pkgutil.resolve_name(f"{today}:{name}")


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("citations.formats.providers.calls.Call", "limits text messages"),
        ("judges.chat.connection.Connection.post", "self body"),
        (
            "reviewqueue.actions.comparisons.Imported",
            "pair_set added duplicates refused left_out bad_rows problem",
        ),
        ("reviewqueue.actions.causes.find_or_open", "wanted reason user surface_id"),
        (
            "reviewqueue.queries.reports.figures.Figures",
            "sums crossed counts seconds reasons judge_versions oldest_open",
        ),
    ],
)
def test_a_helper_with_new_arguments_still_takes_the_released_call(name, call):
    bound = inspect.signature(pkgutil.resolve_name(name)).bind(*call.split())
    assert list(bound.arguments) == call.split()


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
