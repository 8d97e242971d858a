"""What can be told about a chunk's name from its spelling alone."""

import calendar
import re
from urllib.parse import unquote

# Any word may stand beside a handle. These need no other sign that they lead to one.
SOURCE_WORD = (
    r"(?:(?:source|passage|document|doc|chunk|context|reference|ref|citation|cite|excerpt|snippet"
    r"|evidence|(?:search )?result|quelle|fuente)s?(?:[ _]?ids?)?|ids?|src|来源|文档|资料|出典)"
)
LABEL_PREFIX = re.compile(
    rf"{SOURCE_WORD}(?:\.?\s?[:：#=]\s*|\.?\s+|[._-]?(?=\d))#?", re.IGNORECASE
)
# The number after one of these counts something other than chunks.
OTHER_COUNT = re.compile(
    r"(?:\w*_)?(?:p|pp|pg|pages?(?:[_ ]\w+)?|rank|score|relevance|similarity|distance|v|version"
    r"|year|lines?|step|rule|fig|figure|table|vol|volume|ch|chapter|sec|section|paras?|slide|eq"
    r"|equation|appendix|top|count|total|position|turn|§|¶)",
    re.IGNORECASE,
)
SERIES = "starts with"  # Begins the kind of names such as `kb-12`, which share a stem.

_PLACE = re.compile(
    r"(?P<document>.*?[^\s,;:#(（，])(?P<gap>[\s,;:#(（，]++)(?P<word>[^\d\s,;:#()]{0,12}+)\s?"
    r"(?P<first>\d{1,5})(?:\s?[-–]\s?L?(?P<last>\d{1,5}))?[^\d\s.]{0,4}\.?"
)
_FILE = re.compile(r"[^\n]*[^\s.]\.([A-Za-z][A-Za-z\d]{1,4})")
_DOCUMENT = re.compile(r"pdf|docx?|mdx?|txt|html?|csv|xlsx?|pptx?|rst|od[tsp]|rtf|epub")
_AUTHOR_AND_YEAR = re.compile(r"([^\W\d]\D{1,80}?),? \(?(?:1[89]|20)\d\d[a-z]?\)?")
_NAME_PARTICLES = {"et", "al.", "al", "and", "&", "van", "von", "de", "der", "y", "und"}
_STEM = re.compile(r"([^\W\d_]{1,20}(?:[-_:]|(?=\d)))(?=\S*\d)\S+")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[a-f\d-]{6,}")
_TRACKING = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id|ref|ref_src)=.*")
_MOST_PAGES = 50


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= 18


def is_url(name: str) -> bool:
    return name.startswith(("http://", "https://", "www.")) and " " not in name


def is_distinctive(name: str) -> bool:
    """Say whether a name is more than a plain word or a number, which any sentence could hold."""
    return not is_number(name) and bool(re.search(r"\d|\w[-_./:#]\w|\w \w", name))


def unlabelled(written: str) -> str:
    """Strip the word from a name: `7` for `Source 7`, `doc7`, `ID:7` or `#7`."""
    label = LABEL_PREFIX.match(written)
    return (written[label.end() :] if label else written.removeprefix("#")) or written


def without_brackets(handle: str) -> str:
    return handle.strip("[]【】^ ") or handle


def fold(name: str) -> str:
    """Forget case and punctuation, except between digits: `c1-2` is not `c12`."""
    parted = re.sub(r"(?<=\d)[\W_]+(?=\d)", "\0", name.casefold())
    return re.sub(r"[^\w\0]|_", "", parted)


def split_place(name: str) -> tuple[str, range]:
    """Return the document and the pages of `a.pdf#page=2` or `a.pdf, S. 2–3`.

    Other names have none.
    """
    found = _PLACE.fullmatch(name) if len(name) <= 400 else None
    if found and ((found["word"] and found["gap"].strip()) or _FILE.fullmatch(found["document"])):
        return found["document"], _pages(found["first"], found["last"])
    return name, range(0)


def pages_of(locator: str) -> range:
    found = re.search(r"(\d{1,5})(?:\s?[-–]\s?(\d{1,5}))?", locator)
    return _pages(found[1], found[2]) if found else range(0)


def _pages(first: str, last: str | None) -> range:
    start = int(first)
    return range(start, min(max(start, int(last or 0)), start + _MOST_PAGES) + 1)


def file_name(path: str) -> str:
    """Return the last part of a path or address, if that is the name of a file."""
    name = re.split(r"[/\\]", unquote(path))[-1]
    return name if _FILE.fullmatch(name) else ""


def page_address(url: str) -> str:
    """Return a link less its scheme, its fragment and the parameters that only track the reader."""
    path, _, query = unquote(url.partition("#")[0]).partition("?")
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.fullmatch(pair)]
    return "?".join([re.sub(r"^(?:https?://)?(?:www\.)?", "", path).rstrip("/"), *kept])


def kind_of(name: str) -> str:
    """Return what a name shares with others of its series, and hardly with an aside. "" if
    nothing.
    """
    if is_url(name):
        return "url"
    if file := _FILE.fullmatch(split_place(name)[0]):
        return "file" if _DOCUMENT.fullmatch(file[1].lower()) else f"file.{file[1].lower()}"
    if (cited := _AUTHOR_AND_YEAR.fullmatch(name)) and _are_names(cited[1]):
        return "author and year"
    if _HEX.fullmatch(name):
        return f"{len(name)} hexadecimal digits"
    stem = _STEM.fullmatch(name)
    return f"{SERIES} {stem[1].casefold()}" if stem else ""


def _are_names(words: str) -> bool:
    names = [word for word in words.split() if word not in _NAME_PARTICLES]
    return not any(name[0].islower() or name in calendar.month_name for name in names)


def shape_of(name: str) -> str:
    """Return a looser likeness: `a-9` for both `kb-12` and `faq-3`."""

    def kind(run: re.Match[str]) -> str:
        if run[0].isalpha():
            return "a" if run[0].islower() else "A"
        return "9" if run[0].isdecimal() else "x"

    return re.sub(r"[^\W_]+", kind, name)
