"""Where words and numbers begin and end, in normalised text."""

import re
import unicodedata

from citations.normalise import LINE_HYPHEN, UNSPACED

_WORD = rf"[^\W_{UNSPACED}]"
_JOINER = f"['{LINE_HYPHEN}-]"
_INSIDE = re.compile(
    rf"""(?<={_WORD})(?={_JOINER}?{_WORD})
       | (?<={_WORD}{_JOINER})(?={_WORD})
       | (?<=\d)(?=[.,]?\d)
       | (?<=\d[.,])(?=\d)
       | (?<=[-+±])(?<!--)(?=[.$€£]?\d)  # After a sign.
       | (?<=[-+±][$€£])(?<!--.)(?=\d)
       | (?<=\.)(?<![\w.)"]\.)(?=\d)     # After the point of .5, but not of "Fig.5".
    """,
    re.VERBOSE,
)
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
WHOLE_WORDS = re.compile(f"{_WORD}+")  # A quote never begins or ends inside one.
HAS_WORD = re.compile(r"[^\W_]")
_WORDS = re.compile(r"\w+(?:-\w+)*")
_NEGATING_WORDS = frozenset(
    {"not", "no", "never", "cannot", "neither", "nor", "none", "nobody", "nothing", "nowhere"}
    | {"without", "nicht", "nichts", "kein", "keine", "keinem", "keinen", "keiner", "niemals"}
    | {"ohne", "non", "pas", "jamais", "aucun", "aucune", "nunca", "ningún", "ninguna", "não"}
    | {"niet", "geen", "не", "нет", "ни", "без", "لا", "ليس", "לא"}
)
_NEGATING_PARTS = re.compile("[不没沒未无無非勿않없]|ない|なかっ|ません|नहीं|ไม่")
_NUMBER_SIGN = re.compile(r"No\. ?\d")


def splits_word(text: str, at: int) -> bool:
    """Say whether cutting the text here would break a word or a number."""
    if not 0 < at < len(text):
        return False
    before, after = text[at - 1], text[at]
    if before in " \n[(" or after in " \n])":
        return False
    if _INSIDE.match(text, at):
        return True
    return after >= "\u0300" and (_is_mark(after) or (_is_mark(before) and after.isalpha()))


def stands_alone(text: str, start: int, end: int) -> bool:
    return not splits_word(text, start) and not splits_word(text, end)


def negates(words: str) -> bool:
    if "No." in words:
        words = _NUMBER_SIGN.sub("", words)
    words = words.lower()
    if "n't" in words or not _NEGATING_WORDS.isdisjoint(_WORDS.findall(words)):
        return True
    return not words.isascii() and bool(_NEGATING_PARTS.search(words))


def _is_mark(character: str) -> bool:
    """Say whether this is a vowel sign, as in Hindi, which belongs to its word but is no letter."""
    return unicodedata.category(character)[0] == "M" and not IS_UNSPACED.match(character)
