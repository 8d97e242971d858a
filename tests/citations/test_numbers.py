import pytest
from hypothesis import given
from hypothesis import strategies as st

from citations.numbers import missing_numbers, missing_quantities
from tests.benchmarks.numbers import SOURCES, firing
from tests.needs import public_rows


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("1,200 people", "1200 people"),
        ("1200 people", "1 200 people"),
        ("1,200.50 euros", "1.200,50 Euro"),
        ("1.2 million", "1,200,000"),
        ("1.2 million", "1,234,567"),
        ("$5 billion", "$5bn"),
        ("$5M", "five million dollars"),
        ("50,000 users", "50K users"),
        ("2,500,000", "two and a half million"),
        ("120 days", "one hundred and twenty days"),
        ("twenty-five years", "25 years"),
        ("twelve percent", "12%"),
        ("12%", "twelve per cent"),
        ("12.0%", "12 percent"),
        ("5%", "5–10%"),
        ("2 million", "between 2 and 3 million"),
        ("$2 million", "$2-3 million"),
        ("50%", "half of them"),
        ("0.5 mg", ".5 mg"),
        ("2.5 hours", "2½ hours"),
        ("-5%", "fell 5%"),
        ("in 1905", "the 1904–05 season"),
        ("in 2000", "the 1999/00 season"),
        ("in 1904–05", "from 1904 to 1905"),
        ("the 1904-1905 season", "promoted in 1904"),
        ("in 2019", "on 15/02/19"),
        ("on 2019-02-15", "on February 15, 2019"),
        ("on May 3", "on the third of May"),
        ("the 16th century", "in 1562"),
        ("the 1960s", "in 1965"),
        ("the 1990s", "the '90s"),
        ("at 3:00 pm", "at 15:00"),
        ("48 hours", "two days"),
        ("12 months", "a year"),
        ("5 km (3.1 miles)", "5 km"),
        ("book 23", "book XXIII"),
        ("$1.2 billion", "Revenue (in millions): 1,200"),
        ("12%", "Growth (%) | 12 | 14"),
        ("30天", "三十天"),
        ("120万元", "1,200,000元"),
        ("12%", "百分之十二"),
        ("12 days", "١٢ days"),
        ("about 100 staff", "108 staff"),
        ("about 10 to 20 staff", "10 to 21 staff"),
        ("nearly $1 million", "$960,000"),
        ("over 50 staff", "53 staff"),
        ("over 50 staff", "500 staff"),
        ("50+ staff", "53 staff"),
        ("under 5%", "1.2%"),
        ("no more than 50 staff", "45 staff"),
        ("up to 48 hours", "up to 2 days"),
        ("over 1,000 staff", "more than 1,200 staff"),
    ],
)
def test_a_number_is_found_in_any_usual_spelling(claim, passage):
    assert missing_numbers(f"It was {claim}.", [f"They report {passage} there."]) == ()


@pytest.mark.parametrize(
    ("claim", "passage", "missing"),
    [
        ("12%", "15%", "12%"),
        ("12%", "12 people", "12%"),
        ("12 people", "12%", "12"),
        ("12%", "12.4%", "12%"),
        ("twelve percent", "15%", "twelve percent"),
        ("50 staff", "500 staff", "50"),
        ("50 staff", "1.50 and 50,000 and 2,050", "50"),
        ("200 staff", "1,200 staff", "200"),
        ("102 cells", "10² cells", "102"),
        ("$1.2 million", "$1.2 billion", "$1.2 million"),
        ("5 staff", "5 million staff", "5"),
        ("3 million", "3.4 million", "3 million"),
        ("50K users", "60K users", "50K"),
        ("forty staff", "fourteen staff", "forty"),
        ("three days", "five days", "three"),
        ("a 30-day trial", "a 14-day trial", "30"),
        ("500mg", "250mg", "500"),
        ("in 1998", "in 1989", "1998"),
        ("in mid-2019", "in mid-2018", "2019"),
        ("around 1900", "in 1990", "1900"),
        ("on March 5", "on March 6", "5"),
        ("the 15th century", "in 1562", "15th"),
        ("ranked 3rd", "ranked 5th", "3rd"),
        ("sold by Acme to 40 shops", "sold to 30 shops", "40"),
        ("about 100 staff", "111 staff", "100"),
        ("over 50 staff", "45 staff in 2019", "50"),
        ("Meals are covered up to €65.", "Meals are covered up to €45 a day.", "€65"),
        ("Return it in up to 30 days.", "You have at most 14 days.", "30"),
        ("Drivers must be at least 18.", "Drivers must be at least 21 years old.", "18"),
        ("over 50 staff", "under 50 staff", "50"),
        ("under 5%", "7%", "5%"),
        ("退款需要30天", "退款需要14天", "30"),
        ("退款需要三十天", "退款需要14天", "三十"),
    ],
)
def test_a_missing_number_is_named_as_the_claim_spells_it(claim, passage, missing):
    assert missing_numbers(f"It was {claim}.", [f"They report {passage} there."]) == (missing,)


@pytest.mark.parametrize(
    "claim",
    [
        "One way to treat COVID-19, says Passage 3, is rest.",
        "Passages 1, 2 and 4 agree [5], as does https://example.org/2020/7.",
        "1. Rest. 2. Drink (3) water.",
        "GPT-4, H2O, B12, 2D, 5G, uranium-235 and the 401(k) are names.",
        "Under Rule 19, Apollo 11 ran Windows 10 and Python 3.11 for type 2 diabetes.",
        "It opened the 2018 London Film Festival and the Thirty Years' War.",
        "There are three reasons, and the first is that one day hundreds came.",
        "Support is open 24/7.",
        "It could not have existed in 1490.",
    ],
)
def test_these_are_not_quantities(claim):
    assert missing_numbers(claim, ["Nothing to count."]) == ()


def test_a_worked_result_need_not_be_in_the_passage():
    assert missing_numbers("It is 60 * $10 = $600.", ["60 items at $10"]) == ()


def test_a_number_may_come_from_any_cited_passage_or_from_the_question():
    claim = "At 75 kg, take 20 mg for 14 days, never 90 mg or 90 ml."
    assert missing_numbers(claim, ["20 mg", "14 days"], "I weigh 75kg.") == ("90",)


@given(st.integers(13, 10**9), st.integers(13, 10**9), st.sampled_from(["{}", "{:,}"]))
def test_a_count_is_held_exactly_when_it_is_equal(claimed, stated, spelling):
    claim = f"They sold {claimed:,} units."
    assert missing_numbers(claim, [f"Sales: {spelling.format(claimed)} units"]) == ()
    missing = missing_numbers(claim, [f"Sales: {spelling.format(stated)} units"])
    assert missing == (() if claimed == stated else (f"{claimed:,}",))


PIECES = [
    *"0159.,-–%$ /:k½²٣十万İſ\0\ud83d",
    "9" * 400,
    "over ",
    "two ",
    "ſix",
    " million",
    " days",
]
odd_text = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(odd_text, odd_text)
def test_missing_numbers_stand_in_the_claim(claim, passage):
    assert all(number and number in claim for number in missing_numbers(claim, [passage]))


@given(odd_text)
def test_a_text_holds_its_own_numbers(text):
    assert missing_quantities(text, [text]) == []


def test_the_check_rarely_fires_on_supported_public_pairs_and_often_on_others():
    counts = {name: firing(public_rows(f"pairs/{name}.jsonl")) for name in SOURCES}
    fired = sum(supported.fired for supported, _ in counts.values())
    assert fired <= 0.03 * sum(supported.pairs for supported, _ in counts.values())
    others = counts["wice"][1]
    assert others.fired >= 0.30 * others.pairs
