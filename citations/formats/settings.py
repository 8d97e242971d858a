"""The three settings that say how a team writes its citations, wherever they are given."""

from typing import Any

from citations.formats import values
from citations.formats.errors import expected
from citations.records import Reading, Scope

SETTINGS = ("citation_scope", "markers_from", "marker_form")
LONGEST_FORM = 60

_FORM = "a marker with ID in place of the chunk's name, and something beside it, such as <<see ID>>"


def read_settings(fields: values.Fields) -> Reading:
    """Read the settings among `fields`. A wrong one raises a `RecordError` that names it."""
    return Reading(
        _scope(fields.get("citation_scope")),
        _first_position(fields.get("markers_from")),
        _form(fields.get("marker_form")),
    )


def _scope(value: Any) -> str:
    scope = values.name(value, "citation_scope").casefold()
    if scope and scope not in tuple(Scope):
        raise expected("citation_scope", "sentence or paragraph", value)
    return scope


def _first_position(value: Any) -> int | None:
    position = values.number(value, "markers_from")
    if position not in (None, 0, 1):
        raise expected("markers_from", "0 or 1", value)
    return None if position is None else int(position)


def _form(value: Any) -> str:
    form = values.name(value, "marker_form", LONGEST_FORM)
    if form and ("ID" not in form or form == "ID" or not form.isprintable()):
        raise expected("marker_form", _FORM, value)
    return form
