"""Labelled pairs of claim and passage, read from JSON Lines, JSON, CSV or xlsx."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from citations.formats import values
from citations.formats.errors import FormatError, RecordError, expected, missing, shown
from citations.formats.fields import squeezed
from citations.formats.items import Item, Layout
from citations.formats.options import DEFAULTS, Options
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable
from citations.reasons import Gate
from citations.verdicts import Support
from judges.base import Pair

_NAMES = {
    "claim": ("claim", "claimtext", "sentence", "statement"),
    "passage": ("passage", "passagetext", "citedpassage", "citedtext", "evidence", "context"),
    "label": ("label", "humanlabel", "goldlabel", "supported"),
}
_LABELS = {
    **dict.fromkeys((*values.TRUE_WORDS, "supported"), Support.YES),
    **dict.fromkeys(("partial", "partially", "partiallysupported"), Support.PARTIAL),
    **dict.fromkeys((*values.FALSE_WORDS, "unsupported", "notsupported", "refuted"), Support.NO),
}
_DECISIONS = ("accept", "repair")
_AUDIT = "audit"


class Labelled(NamedTuple):
    place: str
    pair: Pair
    label: Support
    # Only the product's own export of samples sets these.
    source: str = ""
    gate: str = Gate.SUPPORT
    bulk: bool = False
    second_opinion: bool = False

    @property
    def is_decision(self) -> bool:
        return self.source in _DECISIONS

    @property
    def is_first_audit(self) -> bool:
        return self.source == _AUDIT and not self.second_opinion


class BadRow(NamedTuple):
    place: str
    message: str
    harmless: bool = False  # An exported sample with no passage, such as an uncited claim.


def read_pairs(
    stream: Readable, name: str = "", options: Options = DEFAULTS
) -> Iterator[Labelled | BadRow]:
    """Return every row, in order. `FormatError` means that the file cannot be read any further."""
    layout = Layout()
    try:
        for number, item in enumerate(items_of(stream, name, layout, options)):
            if not number:
                _check_headers(layout.headers)
            yield _read(item)
    except FormatError:
        _check_headers(layout.headers)  # The reader's own complaint would be about records.
        raise


def about_the_judge(rows: Sequence[Labelled]) -> list[Labelled]:
    """Keep the exported samples that the pages compare judges on, and every other pair."""
    counted = [
        row for row in rows if row.gate == Gate.SUPPORT and not (row.bulk or row.second_opinion)
    ]
    audited = {row.pair for row in counted if row.source == _AUDIT}
    return [row for row in counted if not (row.is_decision and row.pair in audited)]


def _columns(headers: Iterable[str]) -> dict[str, str]:
    spelled = {squeezed(header): header for header in headers}
    return {
        field: spelled[name]
        for field, names in _NAMES.items()
        for name in reversed(names)
        if name in spelled
    }


def _check_headers(headers: list[str]) -> None:
    if headers and len(_columns(headers)) < len(_NAMES):
        found = ", ".join(map(shown, headers[:40]))
        raise FormatError(
            f"The headers are not those of labelled pairs. Found: {found}. "
            "Needed: claim, passage and label."
        ) from None
    for header in _columns(headers).values():
        if f"{header} (2)" in headers:
            raise FormatError(f"Two columns are headed {shown(header)}. Rename or remove one.")


def _read(item: Item) -> Labelled | BadRow:
    if item.error:
        return BadRow(item.place, item.error.message)
    if not isinstance(item.raw, Mapping):
        return BadRow(item.place, "A pair must be an object with claim, passage and label.")
    try:
        return _labelled(item.place, item.raw)
    except RecordError as error:
        has_no_text = error.field != "label" and _is_exported(item.raw)
        return BadRow(item.place, error.message, harmless=has_no_text)


def _is_exported(row: Mapping[str, Any]) -> bool:
    return row.get("source") in (*_DECISIONS, _AUDIT) and row.get("gate") in tuple(Gate)


def _labelled(place: str, row: Mapping[str, Any]) -> Labelled:
    given = {field: row[header] for field, header in _columns(row).items()}
    pair = Pair(_text(given, "claim"), _text(given, "passage"))
    label = _label(given.get("label"))
    if row.get("gate") not in tuple(Gate):
        return Labelled(place, pair, label)
    source = row["source"] if _is_exported(row) else ""
    flags = (str(row.get(name)).lower() in values.TRUE_WORDS for name in ("bulk", "second_opinion"))
    return Labelled(place, pair, label, source, row["gate"], *flags)


def _text(given: Mapping[str, Any], field: str) -> str:
    text = values.text(given.get(field), field)
    if values.is_blank(text):
        raise missing(field, "text")
    return text


def _label(value: Any) -> Support:
    if values.is_blank(value):
        raise missing("label", "yes, partial or no")
    word = values.folded(values.name(value, "label"))
    # Squeezing a number would read -1 and 0.1 as something else.
    if label := _LABELS.get(squeezed(word) if word[:1].isalpha() else word):
        return label
    raise expected("label", "yes, partial or no", value)
