"""Text that looks like a marker and is none: code, maths, law reports, source lists."""

import re
from collections.abc import Iterable

from citations.records import Span

BLOCK_CODE = re.compile(
    r"^[ \t>]{0,12}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)[`~]*+|\Z)",
    re.MULTILINE | re.DOTALL,
)
_INLINE = re.compile(
    r"""
      (?<!`)(?P<ticks>`{1,3}+)(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)
    | (?<![^\s(])`{1,3}[^\s`']{1,200}+(?!')                              # Code never closed.
    | ```[^`]*+\Z
    | <code>[^\n<]{0,1000}+</code>
    | \$\$[^$]{1,1000}+\$\$ | \\\([^\n()]{1,500}?\\\) | \\\[[^\[\]]{1,500}?\\?\]
    | (?<![\w$])\$[A-Za-z\\][^$\n]{0,200}+(?<!\s)\$(?!\d)
    | \[\d{4}\]\ (?:\d\ )?[A-Z][A-Za-z.\ ]{1,20}\d+(?:\ \(\w+\))?
      (?:,|,?\ at)\ \[\d+\](?:[-–]\[\d+\])?
    """,
    re.VERBOSE,
)
_SOURCES_HEADING = re.compile(
    r"[#*_\s]{0,12}(?:sources?(?: used| cited)?|references?|citations?|bibliography|footnotes"
    r"|works cited|quellen|fuentes|références|参考(?:资料|文献|来源)?|来源|出典)"
    r"[*_]{0,3}(?:\s?[:：][*_]{0,3}(?P<rest>.*)|\s*)",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"\s{0,8}(?:[-*•]\s|\d{1,3}\.\s)?(?P<marker>[\[【]\^?[^\[\]\n]{1,60}[\]】])")
_DEFINITION = re.compile(r"^ {0,3}\[(?:\^[^\[\]\n]{1,60}\]:|[^\[\]\n]{1,60}\]: *<?http).*", re.M)
_LISTED = re.compile(r"\s*(?:[-*•+]\s|\d{1,3}[.):]\s|[\[【(]|https?://|\w+ \d+:)|\s{2}")
_ONLY_MARKERS = re.compile(r"(?:[\[【][^\[\]\n]{1,60}[\]】]|[\s,;.]|and)++")
_LINE = re.compile(r"[^\r\n]+")

_VARIABLE = re.compile(
    r"(?<![\w'’-])(?:[a-z]|arr|dp|nums|argv|args|lst|vec|buf|df|xs|idx|tmp|obj|str|foo|ptr"
    r"|[a-z][a-z\d]*+_\w+|[a-z]{2,}\.(?:shape|args|argv))\Z|\w\(\)\Z|\[[a-z]\]\Z"
)
_CODE_AFTER = re.compile(r"\[[a-z]\]| ?(?:[-+*]?=|\.[a-z_]+\()")
_VALUE_BEFORE = re.compile(r"(?:[=∈⊂⊆×]|\breturns|\bprints) ?\Z")
_LIST_BEFORE = re.compile(
    r"\b(?:interval|range|array|list|vector|shape|tuple|domain|CI|IQR)(?: of| is)?:? \Z"
)
_BASE = re.compile(
    r"(?:(?<![^\W\d])(?:[^\W\d]{1,2}|sin|cos|tan|log|sec|inch|feet|foot|mile|yard|chi)s?|\d"
    r"|(?:met(?:er|re)|second|inche)s?|[-+=*/^][\w ]{1,8}\)|\s)\Z"
)
_LOOK_BACK = 40


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with some ordered, separate spans overwritten, so that offsets still hold."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], filler * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def literal_spans(text: str) -> list[Span]:
    """Inline code, formulas and law report references."""
    return [Span(*found.span()) for found in _INLINE.finditer(text)]


def prose_only(text: str) -> str:
    """The text with code blocks, footnote definitions and source lists turned into blank lines."""
    if "```" in text or "~~~" in text:
        text = blank(text, (Span(*m.span()) for m in BLOCK_CODE.finditer(text)), "\n")
    if "]:" in text:
        text = blank(text, (Span(*m.span()) for m in _DEFINITION.finditer(text)), "\n")
    lines = [line for line in _LINE.finditer(text) if not line[0].isspace()]
    text = blank(text, _headed_source_lines(text, lines), "\n")
    return blank(text, _closing_source_lines(text, lines), "\n")


def _headed_source_lines(text: str, lines: list[re.Match[str]]) -> Iterable[Span]:
    inside = False
    for number, line in enumerate(lines):
        heading = _SOURCES_HEADING.fullmatch(line[0]) if number else None
        if heading and _ONLY_MARKERS.fullmatch(heading["rest"] or ""):
            # "Sources: [1], [2]" cites the sentence before, unless it only sums up.
            sums_up = line is lines[-1] and _repeats(text, line, heading["rest"])
            yield Span(line.start(), line.end() if sums_up else line.end() - len(heading["rest"]))
        elif heading or (inside and (_LISTED.match(line[0]) or "://" in line[0])):
            inside = True
            yield Span(*line.span())
        else:
            inside = False


def _closing_source_lines(text: str, lines: list[re.Match[str]]) -> list[Span]:
    """Last lines such as `[1] Annual report`, which explain markers used above them."""
    first = len(lines)
    while first > 1 and _is_entry(lines[first - 1][0]):
        first -= 1
    closing = lines[first:]
    if closing and _repeats(text, closing[0], " ".join(line[0] for line in closing)):
        return [Span(*line.span()) for line in closing]
    return []


def _is_entry(line: str) -> bool:
    entry = _ENTRY.match(line)
    rest = line[entry.end() :].lstrip(" :-–") if entry else ""
    is_subject = rest[:1].islower() and not rest.startswith(("http", "www"))
    is_subject = is_subject and "." not in rest.split()[0][:-1]
    return bool(rest) and not is_subject and not _ONLY_MARKERS.fullmatch(rest)


def _repeats(text: str, line: re.Match[str], markers: str) -> bool:
    """Whether the text above a line already uses one of these markers, other than as a bullet."""
    pattern = r"[\[【][^\[\]\n]{1,60}[\]】]"
    above = re.findall(rf"(?<=[^\n]){pattern}", text[: line.start()])
    return not set(above).isdisjoint(re.findall(pattern, markers))


def is_index_or_value(text: str, span: Span, numbers: list[str]) -> bool:
    """Whether bracketed numbers are `arr[1]`, `x = [1]` or `the interval [1, 2]`."""
    before = text[max(0, span.start - _LOOK_BACK) : span.start]
    if _VALUE_BEFORE.search(before) or (len(numbers) > 1 and _LIST_BEFORE.search(before)):
        return True
    if len(numbers) > 1 and numbers[0] == "0" and before.endswith((" in ", " to ", " on ")):
        return True
    if before[-1:].isspace():
        return False
    return bool(_VARIABLE.search(before) or _CODE_AFTER.match(text, span.end))


def is_exponent(text: str, span: Span) -> bool:
    """Whether raised digits are a power (`m²`), an isotope (`¹⁴C`) or a charge (`Ca²⁺`)."""
    before = text[max(0, span.start - _LOOK_BACK) : span.start]
    after = text[span.end : span.end + 1]
    if not before or before[-1] in "⁻⁺" or after in {"⁺", "⁻", "⁄"}:
        return True
    if before[-1] >= "\u2e80":  # Scripts without spaces have no short unit names.
        return False
    return (after.isascii() and after.isalnum()) or bool(_BASE.search(before))
