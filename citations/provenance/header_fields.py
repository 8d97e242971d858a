"""The values in the text that a template puts between two chunks, whatever its syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citations.normalise import normalise

_ESCAPE = re.compile(r"""\\+(?:(n)|[rt]|(?=["']))""")
_PART = re.compile(
    r"""
      (?P<end>\n|\},?\s*+\{|\}[\s\]]*+\Z)
    | <(?P<element>[\w:-]++)>(?P<content>[^<>]{1,300}+)</(?P=element)>
    | </[\w:-]*+>? | <[A-Za-z][\w:-]*+(?=[\s>/])
    | ["']?(?P<attribute>\w++)(?:["']:\s?|=(?=["']))
      (?:"(?P<double>[^"\n]*+)"|'(?P<single>[^'\n]*+)'|(?P<figure>[\d.]++))?
    | (?<=\s)(?P<unquoted>\w++)=(?P<word>[^\s<>"',]++)
    | (?P<opener>[\[(【（]|\{\{)\^?(?P<enclosed>[^\[\]()【】（）{}\n]{1,300}+)[\])】）}]
    | (?P<numeral>\d{1,6})(?:[.)](?=\s|\Z)|、|,(?="?\Z))
    | (?P<plain>\w(?:[^\n\[\](){}<>【】（）|:：,]|,(?!\s?\w+[:=])|:(?=\S))*+)(?P<colon>[:：])?
    """,
    re.VERBOSE,
)
_KEYED = re.compile(r"([^\W\d][^\d:：=]{0,30}?)\s?[:：=]\s?(?!//)(\S.*)")
_KEY = re.compile(r"\D{1,30}")
_DECORATION = " \t\r*_-=#`\"'"


class Field(NamedTuple):
    value: str
    key: str  # The name that the template gives it, in lower case.
    opener: str  # Its opening bracket.
    line: int
    words_before: int  # The words of plain text before it on its line.


def read_fields(text: str) -> tuple[list[Field], int]:
    """Return the fields of the text in order, and the number of its last line.

    The step from one JSON object to the next counts as an empty line.
    """
    text = _ESCAPE.sub(lambda escape: "\n" if escape[1] else "", text)
    fields: list[Field] = []
    line = words = 0
    key = ""
    for part in _PART.finditer(text):
        if part["end"]:
            line, words, key = line + (1 if part["end"] == "\n" else 2), 0, ""
            continue
        for own_key, written in _values(part):
            if value := normalise(written).strip(_DECORATION):
                if key and not own_key:
                    fields.pop()  # What seemed to be a value was this one's name.
                fields.append(
                    Field(value, own_key.lower() or key, part["opener"] or "", line, words)
                )
                words += len(value.split()) if part["plain"] else 0
                key = value.lower() if part["colon"] and _KEY.fullmatch(value) and not key else ""
    return fields, line


def _values(part: re.Match[str]) -> Iterator[tuple[str, str]]:
    if part["enclosed"]:
        for item in re.split(r" ?\| ?|[,;] (?=\w+[:=])", part["enclosed"]):
            keyed = _KEYED.fullmatch(item)
            yield (keyed[1], keyed[2]) if keyed and "#" not in keyed[1] else ("", item)
    elif part["plain"]:
        first, dash, rest = part["plain"].partition(" - ")
        is_numbered = dash and first[-1].isdecimal()
        yield from (("", first), ("", rest)) if is_numbered else (("", part["plain"]),)
    else:
        key = part["element"] or part["attribute"] or part["unquoted"] or ""
        groups = part.group("content", "double", "single", "figure", "word", "numeral")
        yield key, next(filter(None, groups), "")
