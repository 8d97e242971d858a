"""The flags that say how citations are written, and what a command says when they seem wrong."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from citations.formats import RecordError, read_settings
from citations.misreadings import Hint
from citations.records import Reading
from reviewqueue.management.offline import counted, one_line, wrapped
from reviewqueue.misreadings import SurfaceSigns

_FLAGS = {
    "citation_scope": ("sentence|paragraph", "what one marker cites (default: sentence)"),
    "markers_from": ("0|1", "the number of the first chunk, when nothing else tells (default: 1)"),
    "marker_form": ("FORM", "a marker of your own, with ID for the chunk, such as '<<see ID>>'"),
}


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("how citations are written, for records that do not say")
    for name, (metavar, about) in _FLAGS.items():
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, metavar=metavar, type=partial(_checked, name), help=about)


def _checked(name: str, text: str) -> str:
    try:
        read_settings({name: text})
    except RecordError as error:
        raise ArgumentTypeError(error.message.removeprefix(f"The field {name} ")) from None
    return text


def chosen(arguments: Mapping[str, Any]) -> Reading:
    return read_settings(arguments)


def sign_lines(signs: SurfaceSigns) -> Iterator[str]:
    if signs.without_citation:
        yield f"{signs.without_citation:,} of {counted(signs.answers, 'answer')} had no citation."
    for surface, hint in signs.hints():
        where = f" on {one_line(surface)}" if len(signs.by_surface) > 1 else ""
        yield one_line(f"Possibly misread{where}. {hint.finding}")
        yield from wrapped(f'Request {hint.request_id} has "{hint.example}"', 2)
        yield f"  To read it that way, add {one_line(_as_typed(hint))}"


def _as_typed(hint: Hint) -> str:
    """Spell a hint as a flag. A value that starts with a dash would be taken for another flag."""
    return f"{hint.flag}{'=' if hint.value.startswith('-') else ' '}{shlex.quote(hint.value)}"
