import html
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from citations.normalise import Mapped, normalise

PIECES = [
    *"abn1 -&;\\\"'<\n\r\t\x00\xa0\xad\u200d\u0301é—–’ﬁ…退。²📉\u1112\u1161\ud83d",
    *["&amp;", "&#x27;", "\\n", "\\u00e9", "\r\n", "word "],
]
awkward_text = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  a\r\n\tb\xa0 c ", "a b c"),
        ("R&amp;D &amp;lt;5 &#x27;x&#39; &nope; a&b", "R&D <5 'x' &nope; a&b"),
        (r"caf\u00e9\n\"x\" \\\"y\\\" \ud83d\udcc9", 'café "x" "y" 📉'),
        ("cafe\u0301 zero\u200bwidth", "café zerowidth"),
        ("“it’s” 1–2 eﬀect…", '"it\'s" 1-2 effect...'),
        ("退款\n三十 天", "退款三十天"),
        ("10² ½ ① −5 ５", "10² ½ ① -5 ５"),
    ],
)
def test_spelling_is_folded_and_meaning_is_not(text, expected):
    assert normalise(text) == expected


@given(awkward_text)
def test_escaping_changes_nothing(text):
    plain = normalise(text)
    assert normalise(json.dumps(text)[1:-1]) == plain
    assert normalise(json.dumps(json.dumps(text, ensure_ascii=False)[1:-1])[1:-1]) == plain
    assert normalise(html.escape(text.replace("\\", ""))) == normalise(text.replace("\\", ""))


@given(awkward_text | st.text())
@example(" \u200b ")
def test_the_mapped_text_is_the_normalised_text(text):
    assert Mapped(text).text == normalise(text)


@given(
    awkward_text, st.sampled_from(["fell", "eﬀec-\r\n tive", "R&amp;D", "cafe\u0301"]), awkward_text
)
def test_offsets_lead_back_to_the_original(before, word, after):
    mapped = Mapped(f"{before} ({word}) {after}")
    start = mapped.text.index(f"({normalise(word)})") + 1
    span = mapped.to_original(start, start + len(normalise(word)))
    assert mapped.original[span.start : span.end] == word
