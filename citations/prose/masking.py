"""Hide parts of a text while every offset stays what it was."""

import re
from collections.abc import Iterable

from citations.records import Span

_LITERAL = re.compile(
    r"""
      (?<!`)(?P<ticks>`{1,3}+)(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)
    | (?<![^\s(])`{1,3}[^\s`']{1,200}+(?!')                              # Code never closed.
    | ```[^`]*+\Z
    | <code>[^\n<]{0,1000}+</code>
    | \$\$(?<!\d\$\$)[^$]{1,1000}+\$\$ | \\\([^\n()]{1,500}?\\\)
    | \\\[(?=[^\[\]]{0,500}?(?:[{^+]|\\[A-Za-z]|\ =))[^\[\]]{1,500}?\\?\]
    | (?<![\w$])\$(?:[A-Za-z\\][^$\n]{0,200}+(?<!\s)
        | \ (?=[^$\n]{0,200}?[\\_^])[^$\n]{1,200}+)\$(?!\d)
    | \[\d{4}\]\ (?:\d\ )?[A-Z][A-Za-z.\ ]{1,20}\d+(?:\ \(\w+\))?
      (?:,|,?\ at)\ \[\d+\](?:[-–]\[\d+\])?
    """,
    re.VERBOSE,
)


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """Return the text with some ordered, separate spans overwritten."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], filler * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def literal_spans(text: str) -> list[Span]:
    """Locate inline code, formulas and law report references."""
    return [Span(*found.span()) for found in _LITERAL.finditer(text)]
