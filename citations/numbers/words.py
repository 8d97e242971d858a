"""Numbers written as words."""

import re
from itertools import pairwise

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
    " thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

SMALL = {word: value for value, word in enumerate(_SMALL.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINALS.split())}
ORDINALS |= {word[:-1] + "ieth": value for word, value in TENS.items()}
SCALES = {"dozen": 12.0, "hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6}
SCALES |= {"crore": 1e7, "billion": 1e9, "trillion": 1e12}
SCALES |= {"millionen": 1e6, "millones": 1e6, "milliarden": 1e9, "milliard": 1e9}
CJK_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "만": 10**4}
CJK_SCALES |= {"亿": 10**8, "億": 10**8, "억": 10**8}

_CJK_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {
    "〇": 0,
    "两": 2,
}
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_VALUES = SMALL | TENS | ORDINALS

WORDS = frozenset(_VALUES | SCALES)
_WORDS_AS_BYTES = frozenset(word.encode() for word in WORDS)
_PLAIN = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(256))

_UNIT = "|".join([*list(SMALL)[1:10], *list(ORDINALS)[1:10]])
_BELOW_100 = rf"(?:(?:{'|'.join(TENS)})(?:[- ](?:{_UNIT}))?|{'|'.join([*ORDINALS, *SMALL])})\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion)\b"
_HALF = r"[- ]and[- ]a[- ]half"
SPELLED = (
    rf"(?:(?:half an? |an? |{_BELOW_100}(?:{_HALF})?[- ])?{_SCALE}"
    rf"(?:[- ]{_SCALE}|(?:,? and |[- ]){_BELOW_100}){{0,8}}|{_BELOW_100}(?:{_HALF})?)"
)


def plain_bytes(text: str) -> bytes:
    """Lower-case ASCII letters and digits at their own offsets, and spaces for all else.

    Searching this is many times quicker than a case-blind pattern.
    """
    return text.encode("ascii", "replace").translate(_PLAIN)


def number_words(plain: bytes) -> list[tuple[int, int]]:
    """The start and end of each number word in some `plain_bytes`."""
    spans = []
    padded = b" %b " % plain
    for word in _WORDS_AS_BYTES.intersection(plain.split()):
        start = -1
        while (start := padded.find(b" %b " % word, start + 1)) >= 0:
            spans.append((start, start + len(word)))
    return spans


def spelled_value(phrase: str) -> float:
    """The value of a phrase that `SPELLED` matches."""
    total = group = 0.0
    for word in re.findall(r"\w+", phrase.lower()):
        scale = SCALES.get(word)
        if scale is None:
            group += 0.5 if word == "half" else _VALUES.get(word, 0)
        elif scale < 1000:
            group = (group or 1) * scale
        elif total and total < scale:
            total, group = (total + group) * scale, 0
        else:
            total, group = total + (group or 1) * scale, 0
    return total + group


def cjk_value(numerals: str) -> float:
    total = group = digits = 0
    for character in numerals:
        scale = CJK_SCALES.get(character)
        if scale is None:
            digits = digits * 10 + _CJK_DIGITS[character]
        elif scale < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        elif total < scale:
            total, group, digits = (total + group + digits) * scale, 0, 0
        else:
            total, group, digits = total + (group + digits) * scale, 0, 0
    return float(total + group + digits)


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))
