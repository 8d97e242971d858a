"""The words that give a number its meaning: CLDR's, and the everyday ones that it lacks."""

from collections.abc import Iterator, Mapping

from citations.numbers import cldr
from citations.numbers.phrases import Meaning, Table, Term

_SCALES = {
    "dozen": 12.0,
    "hundred": 1e2,
    "k, thousands": 1e3,
    "lakh, lakhs, lac, lacs": 1e5,
    "m, mm, MM, mn, mln, mil., mio, millions": 1e6,
    "crore, crores, cr": 1e7,
    "b, bn, bln, mrd, milliard, billions": 1e9,
    "t, tn, trn": 1e12,
}
_PREFIXED = {"g": "gram", "m": "meter", "l": "liter", "L": "liter", "s": "second", "V": "volt"}
_PREFIXED |= {"A": "ampere", "W": "watt", "Wh": "watt-hour", "Ah": "ampere-hour", "J": "joule"}
_PREFIXED |= {"Hz": "hertz", "Pa": "pascal", "N": "newton", "Da": "dalton", "mol": "mole"}
_PREFIXED |= {"M": "molar", "Sv": "sievert", "Gy": "gray", "eV": "electronvolt"}
_PREFIXED |= {"bps": "bit-per-second"}
_UNITS = {
    "per cent, pct, pc, percentage, percentage point, percentage points, percent point, pp, \\%"
    ", wt%, wt.%, vol%, vol.%, mol%, ٪, per cento, pourcent, porciento, Prozentpunkte"
    ", Prozentpunkten, puntos porcentuales, points de pourcentage, 个百分点, 퍼센트, phần trăm"
    ", في المائة, في المئة, بالمئة, फीसदी": "percent",
    "basis point, basis points, bp, bps": "basis-point",
    "cent, cents, ¢, pence, centimes, céntimos, centavos": "cent",
    "ppm": "part-per-1e6",
    "IU": "international-unit",
    "kilo, kilos, kgs": "kilogram",
    "mcg, ug": "microgram",
    "lbs": "pound",
    "ton, tons, tonne, tonnes": "tonne",
    "cc": "milliliter",
    "KB": "kilobyte",
    "kph, kmh": "kilometer-per-hour",
    "sqm, sq m": "square-meter",
    "sqft, square-foot": "square-foot",
    "mins": "minute",
    "hrs": "hour",
    "mo, mos, ヶ月, カ月, ヵ月": "month",
    "C, degrees C, ° C, centigrade, Celsius": "celsius",
    "F, degrees F, Fahrenheit": "fahrenheit",
    "度": "kilowatt-hour",
}
_SIGNS = {"Rs., Rs, ₨": "INR", "Rs.": "PKR", "RMB, 元": "CNY", "元, NT$": "TWD", "円": "JPY"}
_SIGNS |= {"C$": "CAD", "S$": "SGD", "Rp": "IDR", "TL": "TRY", "руб.": "RUB"}
_PERIODS = {
    "hourly, stündlich, 時給, 时薪, 시급": "hour",
    "daily, täglich, tägliche, quotidien, diario, diarios, diaria, diarias, giornaliero, dagelijks"
    ", ежедневно, dziennie, günde, 毎日, 日額, 매일, 하루": "day",
    "weekly, wöchentlich, wöchentliche, hebdomadaire, semanal, semanales, settimanale, wekelijks"
    ", еженедельно, tygodniowo, haftada, 毎週, 매주": "week",
    "monthly, monatlich, monatliche, mensuel, mensuelle, mensuels, mensual, mensuales, mensal"
    ", mensais, mensile, mensili, maandelijks, maandelijkse, ежемесячно, miesięcznie, ayda, aylık"
    ", 月額, 月薪, 月费, 매월, 매달": "month",
    "quarterly, per quarter, a quarter, each quarter, vierteljährlich, trimestriel"
    ", trimestral": "quarter",
    "yearly, annual, annually, per annum, p.a., jährlich, jährliche, annuel, annuelle, annuels"
    ", anual, anuales, anuais, annuale, annui, jaarlijks, jaarlijkse, ежегодно, rocznie, yılda"
    ", yıllık, 年額, 年薪, 年费, 매년": "year",
}
_RATE_WORDS = {"a, an, each, every, im, je, al, ao, chaque, cada, ogni, 毎": "per"}
_DAY_PARTS = {
    "a.m.": range(12),
    "p.m.": range(12, 24),
    "midday": range(12, 13),
    "nachmittags, de l’après-midi": range(12, 18),
    "du soir": range(17, 24),
    "du matin, vormittags": range(12),
}


def _typed(spellings: Mapping[str, Meaning]) -> Iterator[Term[Meaning]]:
    for words, meaning in spellings.items():
        yield from (Term(word, meaning) for word in words.split(", "))


def _scales() -> list[Term[float]]:
    terms = [*cldr.scales(), *_typed(_SCALES)]
    # A French "billion" is a thousand times larger, and far rarer.
    english = {term.written: term.meaning for term in terms if term.language == "en"}
    english.pop("mil.")
    return [term for term in terms if english.get(term.written, term.meaning) == term.meaning]


def _signs() -> list[Term[str]]:
    return [*cldr.currency_signs(), *_typed(_SIGNS)]


def _units() -> list[Term[str]]:
    measures = [*cldr.units(), *cldr.prefixed(_PREFIXED), *_typed(_UNITS)]
    return [*measures, *_signs(), *cldr.currency_names()]


def _leading_units() -> list[Term[str]]:
    return [*_signs(), *cldr.leading_percents(), Term("百分之", "percent", "zh")]


SCALES = Table(_scales)
UNITS = Table(_units)
LEADING_UNITS = Table(_leading_units)
RATE_WORDS = Table(lambda: [*cldr.rate_words(), *_typed(_RATE_WORDS)])
PERIODS = Table(lambda: [*cldr.periods(), *_typed(_PERIODS)])
MONTHS = Table(lambda: [*cldr.months(), Term("Sept", 9)])
DAY_PARTS = Table(lambda: [*cldr.day_parts(), *_typed(_DAY_PARTS)])
ENGLISH_NUMBERS = Table(lambda: cldr.number_words(["en"]))
NUMBERS = Table(lambda: cldr.number_words(cldr.LANGUAGES))
