"""JSON Lines, and JSON in any layout. A list is read one element at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from citations.formats.decoding import DAMAGE
from citations.formats.errors import RecordError, record_too_large, too_deep
from citations.formats.fields import ERROR_KEY, TEXT_KEY, understand
from citations.formats.items import Item, damaged
from citations.formats.options import Limits, Options
from citations.formats.streams import EXCERPT, Overlong, is_over, lines_of
from citations.formats.traces import STEPS_KEY
from citations.traces import exports

_decoder = json.JSONDecoder(strict=False)  # A raw tab in a string can only mean a tab.
_strict_decoder = json.JSONDecoder()
_PADDING = " \t\r\n\ufeff\x1a\x1e"
_OBJECT_LINE = re.compile(r"[\r\n]\{[^\r\n]*(\}[ \t]*[\r\n]|$)")
_BETWEEN = re.compile(rf"[{_PADDING},]*")
_STRUCTURE = re.compile(r'["{}\[\],\n]')
_STRING_BODY = re.compile(r'(?:[^"\\\n]++|\\[^\n])*+')


def is_json_lines(head: str) -> bool:
    """Say whether each line stands alone. The first may be broken, so the others count too."""
    head = head.lstrip(_PADDING)
    first, *rest = re.split(r"[\r\n]+", head, maxsplit=1)
    more_lines = bool(rest and _OBJECT_LINE.search(head))
    if first.strip() in ("{", "["):
        return False
    try:
        value, end = _decoder.raw_decode(head)
    except (ValueError, RecursionError):
        return not head.startswith("[") and (more_lines or not rest)
    alone = end == len(first.rstrip())
    return alone and (more_lines or not isinstance(value, list))


def json_lines(blocks: Iterable[str], options: Options) -> Iterator[Item]:
    for number, line in enumerate(lines_of(blocks, options.limits.record_bytes), 1):
        place = f"line {number}"
        if isinstance(line, Overlong):
            yield Item(place, line.excerpt, error=record_too_large(options.limits))
        elif text := line.strip(_PADDING):
            yield from _unwrapped(_parsed(place, text.removesuffix(","), options.limits), options)


def json_values(blocks: Iterable[str], options: Options) -> Iterator[Item]:
    scanner = _Scanner(iter(blocks), options.limits.record_bytes)
    in_list, count = False, 0
    while first := scanner.next_character():
        if first == ("]" if in_list else "["):
            in_list = not in_list
            scanner.advance(scanner.position + 1)
            continue
        count += in_list
        place = f"item {count}" if in_list else f"line {scanner.line}"
        item = _parsed(place, scanner.value(), options.limits)
        yield from [item] if in_list else _unwrapped(item, options)
    if in_list:
        message = "The list has no closing bracket; the file may have been cut short."
        yield Item(f"line {scanner.line}", "", error=RecordError("record", message))


def _parsed(place: str, text: str, limits: Limits) -> Item:
    if is_over(text, limits.record_bytes):
        return Item(place, text[:EXCERPT], error=record_too_large(limits))
    if DAMAGE in text:
        return damaged(place, text)
    try:
        value = _decoder.decode(text)
    except RecursionError:
        return Item(place, text, len(text), too_deep("record", limits))
    except ValueError as error:
        message = f"The record is not valid JSON ({_fault(error)}); expected one JSON object."
        return Item(place, text, len(text), RecordError("record", message))
    if not isinstance(value, dict):
        return Item(place, value, len(text), text=text)
    if ERROR_KEY in value and isinstance(value.get(TEXT_KEY), str):
        return _sent_again(place, value, limits)
    return Item(place, value, len(text), text=text)


def _sent_again(place: str, refused: dict[str, Any], limits: Limits) -> Item:
    """Read a refused line. Beside its text stand the surface and settings of its first import."""
    item = _parsed(place, refused.pop(TEXT_KEY), limits)
    del refused[ERROR_KEY]
    if isinstance(item.raw, dict):
        own = understand(list(item.raw), {}).values()
        item.raw |= {field: value for field, value in refused.items() if field not in own}
    return item


def _fault(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at character {error.pos + 1}"
    return "a number is too long"


def _unwrapped(item: Item, options: Options) -> Iterator[Item]:
    """Return the records of an envelope such as {"records": [...]}, or else the item itself."""
    records = _only_list(item.raw, options) if isinstance(item.raw, dict) else None
    if records is None:
        yield item
        return
    for number, record in enumerate(records, 1):
        yield Item(f"{item.place}, item {number}", record, item.size // len(records))


def _only_list(envelope: dict[str, Any], options: Options) -> list[Any] | None:
    if envelope.keys() & {"claim", "answer", STEPS_KEY} or exports.reader_for(envelope):
        return None
    lists = [
        value
        for value in envelope.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) != 1:
        return None
    outside = set(understand(list(envelope), options.columns).values())
    inside = set(understand(list(lists[0][0]), options.columns).values())
    holds_records = inside & {"claim", "answer", "claims", "response"}
    return lists[0] if holds_records and outside <= {"created_at", "metadata"} else None


class _Scanner:
    """Cuts text into JSON values without needing them to be valid, or small."""

    def __init__(self, blocks: Iterator[str], longest: int) -> None:
        self._blocks = blocks
        self._longest = longest
        self._text = ""
        self._kept: list[str] = []
        self._kept_length = 0
        self.position = 0
        self.line = 1

    def advance(self, end: int) -> str:
        passed = self._text[self.position : end]
        self.line += passed.count("\n")
        self.position = end
        return passed

    def next_character(self) -> str:
        while True:
            self.advance(self._end_of(_BETWEEN))
            if self.position < len(self._text) or not self._refill():
                return self._text[self.position : self.position + 1]

    def value(self) -> str:
        """Return the next value's text.

        One that is too long is returned cut, but still too long.
        """
        self._kept, self._kept_length = [], 0
        opener = self._text[self.position]
        if opener == "{" and (end := self._end_of_valid_object()):
            return self.advance(end)
        if opener in "{[":
            self._skip_nested(opener)
        else:
            self._skip_scalar()
        return "".join(self._kept).rstrip(_PADDING + ",")

    def _end_of_valid_object(self) -> int | None:
        """Find the end of a valid object.

        That is the usual case, and far faster than stepping through it.
        """
        try:
            return _strict_decoder.raw_decode(self._text, self.position)[1]
        except (ValueError, RecursionError):
            return None

    def _skip_scalar(self) -> None:
        if self._take() == '"':
            self._skip_string()
        while (found := self._next_structure()) and found not in ",]{\n":
            self._take()

    def _skip_nested(self, opener: str) -> None:
        open_count = {"{": 0, "[": 0}
        while found := self._next_structure():
            if found == "{" and open_count["{"] and not open_count["["] and self._after_comma():
                return  # No object may stand here, so this one lost its closing brace.
            self._take()
            if found == '"':
                self._skip_string()
            elif found in "{[":
                open_count[found] += 1
            elif found in "}]":
                open_count["{" if found == "}" else "["] -= 1
                if open_count[opener] == 0:
                    return

    def _after_comma(self) -> bool:
        before = "".join(self._kept[-4:])[-200:]
        ended = before.rstrip().endswith(",") or before.rstrip(" \t").endswith("\n")
        return ended and not before.rstrip().endswith(":") and self._kept_length <= self._longest

    def _skip_string(self) -> None:
        while True:
            self._keep(self._end_of(_STRING_BODY))
            rest = self._text[self.position : self.position + 2]
            if rest not in ("", "\\") or not self._refill():
                self._take()  # The closing quote; or the line's end, which no string outlasts.
                return

    def _next_structure(self) -> str:
        while not (found := _STRUCTURE.search(self._text, self.position)):
            self._keep(len(self._text))
            if not self._refill():
                return ""
        self._keep(found.start())
        return found[0]

    def _take(self) -> str:
        return self._keep(min(self.position + 1, len(self._text)))

    def _keep(self, end: int) -> str:
        passed = self.advance(end)
        if passed and self._kept_length <= self._longest + EXCERPT:
            self._kept.append(passed)
            self._kept_length += len(passed)
        return passed

    def _end_of(self, pattern: re.Pattern[str]) -> int:
        found = pattern.match(self._text, self.position)
        return found.end() if found else self.position

    def _refill(self) -> bool:
        block = next(filter(None, self._blocks), "")
        self._text, self.position = self._text[self.position :] + block, 0
        return bool(block)
