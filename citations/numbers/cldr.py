"""What each language calls scales, units, currencies, months and numbers, from Unicode's CLDR."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from citations.numbers.phrases import Term

LANGUAGES = (
    "en ar bn cs da de el es fa fi fr he hi hu id it ja ko nb nl pl pt pt_PT ro ru sv th tr uk vi"
    " zh zh_Hant"
).split()
PERIODS = ("second", "minute", "hour", "day", "week", "month", "year")

_CURRENCIES = (
    "USD EUR GBP JPY CNY INR KRW CHF CAD AUD NZD HKD SGD TWD MXN BRL ARS CLP COP RUB UAH PLN CZK"
    " HUF RON SEK NOK DKK TRY ILS AED SAR EGP ZAR NGN KES IDR MYR THB VND PHP PKR BDT LKR NPR"
).split()
_MEASURED = re.compile(
    r"(?:area|concentr|digital|duration|electric|energy|force|frequency|length|mass|power|pressure"
    r"|speed|temperature|volume)-(.+)|angle-(degree)"
)
# These are rare as units, and common as words or as other symbols.
_LEFT_OUT = re.compile(
    r"-jp|person|quarter|night|item|part$|point|pico|megaliter|solar|earth|ofglucose|gasoline|drop"
    r"|pinch|dram|jigger|spoon-|dessert|grain|rod|chain|slug|rin|sun|shaku|ken|cho|saji|sai|koku"
    r"|fun|light-speed|beaufort|scandinavian|rankine|-it$|poundal|dyne|milliinch|^ofhg|katal"
    r"|-metric|myriad|dunam|furlong|fathom|therm-|100|farad|henry|siemens|coulomb"
)
_PREFIXES = ("10p-9", "10p-6", "10p-3", "10p3", "10p6", "10p9", "10p12")
_OFTEN_HUGE = ("W", "Wh", "J", "Hz", "Pa", "eV", "bps")  # For the rest, TV is no teravolt.
_ORDINAL_DAYS = range(1, 32)
_SPELLED = (*range(100), *range(100, 1001, 10), *range(2000, 10001, 1000))


def scales() -> Iterator[Term[float]]:
    for language, data in _locales():
        for by_plural in data["compact_decimal_formats"].values():
            for patterns in by_plural.values():
                for magnitude, pattern in patterns.items():
                    word = re.sub("[0'\u200f]", "", pattern.pattern).strip()
                    size = 10.0 ** (len(magnitude) - max(1, pattern.pattern.count("0")))
                    if language == "en" or len(word) > 1 or not word.isascii():
                        yield Term(word, size, language)


def units() -> Iterator[Term[str]]:
    """Return the names that follow a number. A meaning is CLDR's id, as in `mile-per-hour`."""
    for language, data in _locales():
        for unit, pattern in _unit_patterns(language, data):
            if pattern.startswith("{0}") and _is_telling(name := pattern[3:].strip(), language):
                yield Term(name, unit, language)
        # "In 3 Monaten" has the case that the plain pattern lacks.
        for period in PERIODS:
            for pattern in data["date_fields"][period]["future"].values():
                if found := re.fullmatch(r".+ \{0\} (\w{3,})", pattern):
                    yield Term(found[1], period, language)


def prefixed(symbols: Mapping[str, str]) -> Iterator[Term[str]]:
    """Yield these units, each also with the usual metric prefixes."""
    prefixes = _locale("en")["compound_unit_patterns"]
    for symbol, unit in symbols.items():
        yield Term(symbol, unit)
        for power in _PREFIXES:
            short, long = (prefixes[power][width]["prefix"] for width in ("short", "long"))
            if not long.startswith(("giga", "tera")) or symbol in _OFTEN_HUGE:
                yield Term(short.format(symbol), long.format(unit))
            for plural in ("", "s"):
                yield Term(long.format(unit) + plural, long.format(unit))


def leading_percents() -> Iterator[Term[str]]:
    for language, data in _locales():
        for by_plural in data["unit_patterns"]["concentr-percent"].values():
            if by_plural["other"].endswith("{0}"):
                yield Term(by_plural["other"][:-3].strip(), "percent", language)


def currency_signs() -> Iterator[Term[str]]:
    """Yield the symbols and codes of currencies.

    A bare $ may be any currency whose symbol has one.
    """
    for code in _CURRENCIES:
        yield Term(code, code)
        for language, data in _locales():
            symbol = data["currency_symbols"].get(code, code)
            for sign in {symbol, *re.findall("[$£¥]", symbol)} - {code}:
                if len(sign) > 1 or not sign.isalpha() or not sign.isascii():
                    yield Term(sign, code, "en" if not sign.isalpha() else language)


def currency_names() -> Iterator[Term[str]]:
    """Yield the names of currencies, and their words: "dollars" may be any with that word in its
    name.
    """
    for language, data in _locales():
        names = {
            code: {data["currency_names"].get(code, code)}
            | set(data["currency_names_plural"].get(code, {}).values())
            for code in _CURRENCIES
        }
        joined = {code: " ".join(spellings).lower() for code, spellings in names.items()}
        words: set[str] = set()
        for code, spellings in names.items():
            for name in spellings - {code}:
                yield Term(name, code, language)
                parts = re.split("[ -]", name)
                if len(parts) > 1:
                    words.update(parts[-1:] if language == "en" else (parts[0], parts[-1]))
        for word in sorted(words):
            if len(word) > 2 or not word.isascii():
                stem = word.lower()[:5]
                yield from (Term(word, code, language) for code in names if stem in joined[code])


def rate_words() -> Iterator[Term[str]]:
    """Return the "per" of "per month"."""
    for language, data in _locales():
        for pattern in data["compound_unit_patterns"]["per"].values():
            if found := re.fullmatch(r"(?:\{0\})?(.+)\{1\}(?:\{0\})?", pattern["compound"]):
                yield Term(found[1].strip(), "per", language)


def periods() -> Iterator[Term[str]]:
    """Yield whole phrases for "per year" and the like, such as "all’anno"."""
    for language, data in _locales():
        for period in PERIODS:
            pattern = data["unit_patterns"][f"duration-{period}"]["long"].get("per", "/")
            if "/" not in pattern:
                yield Term(pattern.format("").strip(), period, language)


def months() -> Iterator[Term[int]]:
    for language, data in _locales():
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in data["months"][context][width].items():
                    yield Term(name, month, language)


def day_parts() -> Iterator[Term[range]]:
    """Yield the names of parts of the day with their hours. A night's go on past 24."""
    for language, data in _locales():
        hours = {"am": range(12), "pm": range(12, 24)}
        for part, (rule, *_) in data["day_period_rules"].get(None, {}).items():
            first = rule.get("from", rule.get("at", 0)) // 3600
            last = rule.get("before", first * 3600 + 3600) // 3600
            hours[part] = range(first, last if last > first else last + 24)
        for width in ("abbreviated", "wide"):
            for part, name in data["day_periods"]["format"][width].items():
                if part in hours:
                    yield Term(name, hours[part], language)


def number_words(languages: Iterable[str]) -> Iterator[Term[tuple[int, bool]]]:
    """Yield each number word with its value, and whether it is an ordinal."""
    from unicode_rbnf import FormatPurpose, RbnfEngine

    for language in set(languages).intersection(RbnfEngine.get_supported_languages()):
        engine = RbnfEngine.for_language(language)
        wanted = [(FormatPurpose.CARDINAL, range(100) if language == "en" else _SPELLED)]
        if any("spellout-ordinal" in name for name in engine.rulesets):
            wanted.append(
                (FormatPurpose.ORDINAL, range(100) if language == "en" else _ORDINAL_DAYS)
            )
        for purpose, values in wanted:
            for value in values:
                for word in engine.format_number(value, purpose).text_by_ruleset.values():
                    yield Term(word, (value, purpose is FormatPurpose.ORDINAL), language)


def _unit_patterns(language: str, data: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, by_width in data["unit_patterns"].items():
        found = _MEASURED.fullmatch(name)
        if not found or _LEFT_OUT.search(unit := found[1] or found[2]):
            continue
        is_narrow_too = language == "en" and unit in PERIODS
        for width in ("long", "short", "narrow")[: 2 + is_narrow_too]:
            forms = by_width.get(width, {})
            yield from ((unit, forms[plural]) for plural in forms if plural != "per")


def _is_telling(name: str, language: str) -> bool:
    """Say whether it says "unit" without our knowing the language, unlike "in" or Spanish "a"."""
    if language == "en":
        return name != "in"
    return len(name.rstrip(".")) > 2 or not name.isascii() or name in ("an", "ay")


def _locales() -> Iterator[tuple[str, Mapping[str, Any]]]:
    return ((language.partition("_")[0], _locale(language)) for language in LANGUAGES)


def _locale(name: str) -> Mapping[str, Any]:
    from babel import localedata

    data: Any = localedata.load(name)
    return localedata.LocaleDataDict(data)
