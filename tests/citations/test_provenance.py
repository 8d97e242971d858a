import hashlib
import html
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citations.formats import parse_record
from citations.gates import check_answer
from citations.normalise import normalise
from citations.provenance.finder import Finder, occurrences
from citations.provenance.quotes import Quote
from citations.provenance.vocabulary import Vocabulary
from citations.verdicts import Provenance
from tests.citations.faults import cases
from tests.citations.test_provenance_templates import ENGLISH
from tests.needs import public_rows

KETTLE = "The kettle holds 1.7 litres and boils in three minutes. Its lid locks while it is hot."
TOASTER = "The toaster has four slots and a tray for crumbs. It should be unplugged after use."
CHUNKS = [{"chunk_id": "c1", "text": KETTLE}, {"chunk_id": "c2", "text": TOASTER}]
PROMPT = f"Use the sources.\n[c1] {KETTLE}\n[c2] {TOASTER}"


def results(record):
    return [checked.provenance for checked in check_answer(parse_record(record))]


def cite(prompt=PROMPT, chunks=CHUNKS, record=None, **citation):
    claims = [{"claim_text": "So it is.", "citations": [{"chunk_id": "c1"} | citation]}]
    return results({"prompt": prompt, "chunks": chunks, "claims": claims} | (record or {}))[0]


def quoting(text, quote):
    return cite(f"[c1] {text}", [{"chunk_id": "c1", "text": text}], quote=quote)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Give an eﬀec-\ntive dose.", "an effective dose"),
        ("A well-\nknown cure.", "well-known cure"),
        ("Both pre-\nand post-war.", "pre- and post-war"),
        ("It is effective.", "is effec-\ntive"),
        ("His own version—the first one.", "the first one"),
        ("His own version—the first one.", "version-the first"),
        ("His own version—the first one.", "version – the first"),
        ("She said “it’s fine”.", 'said "it\'s fine"'),
        ("The dose is safe.", "the dose"),
        ("Here the dose is safe.", "The dose"),
        ("The dose is, in most adults, safe.", "The dose is … safe"),
        ("The dose is, in most adults, safe.", "...dose is [...] safe..."),
        ("It is not cheap. It is very safe.", "is ... safe"),
        ("It binds non-profit and public bodies.", "It binds … public bodies"),
        ("Wait... what now?", "Wait… what"),
        ("可在30天内退款。", "天内退"),
    ],
)
def test_a_faithful_quote_passes(text, quote):
    assert quoting(text, quote).verdict is Provenance.PASS


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("About 10² cells.", "102 cells"),
        ("About 10² cells.", "About 10"),
        ("You can't go.", "You can"),
        ("It is not safe.", "is … safe"),
        ("It isn’t very safe.", "It … safe"),
        ("这个药不安全。", "这个药……安全"),
        ("It is over 500 now.", "over 50"),
        ("It is over 50.5 now.", "over 50"),
        ("It is 1,200 now.", "200 now"),
        ("It fell to −5 degrees.", "5 degrees"),
        ("It rose by 5 degrees.", "by -5 degrees"),
        ("It is non-toxic paint.", "toxic paint"),
        ("It is non-\ntoxic paint.", "toxic paint"),
        ("They will re-sign today.", "will resign today"),
        ("Take 5 mW of it.", "5 MW"),
        ("Red comes before blue.", "blue … Red"),
        ("可在130天内退款。", "30天内"),
        ("वह किताबें पढ़ता है", "वह किताब"),
    ],
)
def test_an_altered_quote_is_a_mismatch(text, quote):
    assert quoting(text, quote).reason == "quote_mismatch"


@pytest.mark.parametrize(
    ("citation", "reason"),
    [
        ({"chunk_id": ""}, "malformed_citation"),
        ({"quote": "\u200b"}, "malformed_citation"),
        ({"evidence_span": {"start": 9, "end": 4}}, "malformed_citation"),
        ({"chunk_id": "c"}, "fabricated_source"),
        ({"source_id": "leaflet"}, "fabricated_source"),
        ({"document_version": "v1", "quote": "four slots"}, "stale_version"),
        ({"quote": "four slots", "locator": "p. 9"}, "wrong_chunk"),
        ({"locator": "p. 9"}, "wrong_locator"),
        ({"quote": "kettle", "evidence_span": {"start": 5, "end": 11}}, "wrong_locator"),
        ({"evidence_span": {"start": 5, "end": 900}}, "wrong_locator"),
        ({"quote": "kettle", "evidence_span": {"start": 4, "end": 10}}, ""),
        ({"locator": "Page 3", "source_id": "manual", "document_version": "v2"}, ""),
    ],
)
def test_the_first_rule_that_applies_gives_the_reason(citation, reason):
    first = CHUNKS[0] | {"source_id": "manual", "document_version": "v2", "locator": "p. 3"}
    assert cite(chunks=[first, CHUNKS[1]], **citation).reason == reason


def test_a_pinned_hash_must_be_the_hash_of_the_text():
    pinned = hashlib.sha256(KETTLE.encode()).hexdigest()
    assert cite(chunks=[CHUNKS[0] | {"sha256": pinned}]).reason == ""
    assert cite(chunks=[CHUNKS[0] | {"sha256": "0" * 64}]).reason == "stale_version"


def test_wrong_chunk_names_the_right_one_and_does_not_swap_it_in():
    result = cite(quote="Four slots")
    assert (result.chunk_index, result.other_chunk_index, result.passage) == (0, 1, KETTLE)


def test_only_the_repeat_of_a_citation_is_a_duplicate():
    citations = [{"chunk_id": "c1", "quote": quote} for quote in ("lid", "kettle", "lid")]
    claims = [{"claim_text": "So it is.", "citations": citations}] * 2
    found = results({"prompt": PROMPT, "chunks": CHUNKS, "claims": claims})
    assert [result.reason for result in found] == ["", "", "duplicate_citation"] * 2


def test_markers_resolve_by_position_and_a_doubled_one_is_a_duplicate():
    prompt = f"1. {KETTLE}\n2. {TOASTER}"
    answer = "It has slots [2]. It boils [1][1]. It sings [3]."
    found = results({"prompt": prompt, "chunks": [KETTLE, TOASTER], "answer": answer})
    assert [(result.chunk_index, result.reason) for result in found] == [
        (1, ""),
        (0, "duplicate_citation"),
        (None, "fabricated_source"),
    ]


def test_a_prompts_numbering_says_nothing_about_chunks_cited_by_id():
    assert cite(f"1. {TOASTER}", chunk_id="c2").verdict is Provenance.PASS


def test_a_cut_chunk_gives_the_part_seen_and_the_part_lost_in_its_own_spelling():
    text = "The  café’s “kettle”\r\nholds 1.7 litres and boils in three minutes."
    prompt = "[c1] The café's &quot;kettle&quot; holds 1.7 litres and bo"
    result = cite(prompt, [{"chunk_id": "c1", "text": text}], quote="three minutes")
    assert result.passage == "The  café’s “kettle”\r\nholds 1.7 litres and"
    assert [text[start:end] for start, end in result.unseen] == [" boils in three minutes."]
    assert "cut off after" in result.detail


@pytest.mark.parametrize("rewritten", ["1.9", "1.75", "-1.7", "11.7", "1.7 cubic"])
def test_a_rewritten_figure_is_not_the_span_and_the_passage_shows_it(rewritten):
    result = cite(PROMPT.replace("1.7", rewritten), quote="holds 1.7 litres")
    assert result.reason == "span_not_in_prompt"
    assert f"{rewritten} litres" in result.passage


def test_a_short_quote_passes_in_a_chunk_that_was_reworded():
    assert cite(f"[c1] Capacity: 1.7 litres.\n[c2] {TOASTER}", quote="1.7 litres").reason == ""


def test_an_id_is_not_found_inside_a_longer_one():
    chunks = [CHUNKS[0], {"chunk_id": "c12", "text": TOASTER}]
    assert cite(f"[c12] {TOASTER}", chunks).reason == "not_in_prompt"


@pytest.mark.parametrize(
    "example", ["The sky is red.", "Its lid locks while it is hot.", "The kettle holds 1.7"]
)
@pytest.mark.parametrize("second", ["", "Source 2:\nWater is wet.\n"])
def test_a_worked_example_does_not_stand_in_for_a_dropped_chunk(example, second):
    prompt = (
        f"Cite your sources. For example:\nSource 1:\n{example}\n{second}Query: Is it?\n"
        f"Answer: It is [1].\nNow it is your turn.\n------\nSource 2:\n{TOASTER}\n------"
    )
    quote = example if example in KETTLE else None
    assert cite(prompt, [KETTLE, TOASTER], chunk_id="1", quote=quote).reason == "not_in_prompt"


@pytest.mark.parametrize("form", ["[{}] {}", "<doc id='{}'>{}</doc>", "{1}"])
def test_an_echo_in_the_closing_instructions_is_not_the_lost_part_of_a_chunk(form):
    shown = [form.format("c2", TOASTER), form.format("c1", KETTLE[:40])]
    prompt = "\n\n".join([*shown, "Quote in this manner: Its lid locks while it is hot."])
    assert cite(prompt, quote="Its lid locks while it is hot").reason == "span_not_in_prompt"


def test_equal_text_under_another_label_does_not_count():
    twins = [{"chunk_id": name, "text": KETTLE} for name in ("c1", "c2")]
    assert cite(f"[c2] {KETTLE}", twins).reason == "not_in_prompt"
    assert cite(f"[c1] \n[c2] {KETTLE}", twins).reason == "span_not_in_prompt"
    assert cite(f"[c2] {KETTLE}\n[c1] {KETTLE}", twins).reason == ""


def test_texts_that_slipped_under_each_others_labels_fail():
    assert cite(f"[c1] {TOASTER}\n[c2] {KETTLE}").reason == "span_not_in_prompt"


@pytest.mark.parametrize("label", ["[c2] ", ""])
@pytest.mark.parametrize("dropped", [KETTLE[:55], f"An opening line. {KETTLE[:55]}"])
def test_an_overlap_with_another_chunk_does_not_count(label, dropped):
    chunks = [{"chunk_id": "c1", "text": dropped}, {"chunk_id": "c2", "text": KETTLE}]
    assert cite(label + KETTLE, chunks, quote="holds 1.7 litres").reason == "not_in_prompt"
    assert cite(label + KETTLE[:70], chunks, quote="holds 1.7 litres").reason == "not_in_prompt"


def test_a_prompt_cut_from_its_start_keeps_the_rest_of_the_first_chunk():
    assert cite(PROMPT[40:], quote="Its lid locks").reason == ""
    assert cite(PROMPT[40:], quote="The kettle").reason == "span_not_in_prompt"


def test_a_chunk_may_repeat_the_question_but_the_question_is_no_chunk():
    faq = [{"chunk_id": "c1", "text": f"How big is it? {KETTLE}"}]
    asked = {"question": "How big is it?"}
    prompt = f"[c1] How big is it? {KETTLE[:60]}\nQuestion: How big is it?"
    assert cite(prompt, faq, asked, quote="How big is it? The kettle").reason == ""
    pasted = f"Is this right? [c1] {KETTLE}"
    assert cite(f"[c2] {TOASTER}\n{pasted}", record={"question": pasted}).reason == "not_in_prompt"


def test_earlier_assistant_turns_are_outside_the_context():
    prompt = [
        {"role": "assistant", "content": f"[c1] {KETTLE} It also whistles."},
        {"role": "user", "content": f"[c2] {TOASTER}"},
    ]
    assert cite(prompt).reason == "not_in_prompt"
    assert cite(prompt, chunk_id="c2", quote="It also whistles").reason == "span_outside_context"


def test_beside_a_tool_result_the_users_turn_is_the_question():
    prompt = [{"role": "user", "content": "Does it whistle?"}, {"role": "tool", "content": PROMPT}]
    assert cite(prompt, quote="it whistle").reason == "span_outside_context"


def test_the_stump_of_a_cut_word_does_not_hide_the_next_label():
    texts = (KETTLE, f"{TOASTER} Inspect it often.", "Other text.")
    chunks = [{"chunk_id": f"c{n}", "text": text} for n, text in enumerate(texts, 1)]
    prompt = f"[c2] {TOASTER} In\n[c1] …{KETTLE[20:70]}\n[c3] Other text."
    assert cite(prompt, chunks, quote="boils").reason == ""


def test_a_context_span_bounds_the_evidence():
    record = {"context_span": {"start": PROMPT.index("[c2]"), "end": len(PROMPT)}}
    assert cite(record=record).reason == "not_in_prompt"
    assert cite(record=record, chunk_id="c2").reason == ""
    assert cite(record=record, quote="Use the sources").reason == "span_outside_context"


@pytest.mark.parametrize(
    "form", ["[{}] {}", "Source {}:\n{}", '<doc id="{}">{}</doc>', "{}. {}", "### {}\n{}"]
)
@pytest.mark.parametrize("ids", [("c1", "c2", "c"), ("1", "2", "7")])
def test_without_chunks_the_prompt_gives_the_passage(form, ids):
    shown = "\n".join(map(form.format, ids, (KETTLE, TOASTER)))
    prompt = f"Use 7 words, and cite like [1].\n{shown}\n\nQuestion: Is it red or blue?"

    def check(chunk_id, **citation):
        return cite(prompt, None, {"question": "Is it red or blue?"}, chunk_id=chunk_id, **citation)

    assert [check(name).passage for name in ids[:2]] == [KETTLE, TOASTER]
    assert check(ids[0], quote="lid locks").verdict is Provenance.PASS
    assert check(ids[0], quote="red or blue").reason == "span_outside_context"
    assert check(ids[0], quote="it whistles").reason == "span_not_in_prompt"
    assert check(ids[2]).reason == "provenance_failed"


def test_without_a_prompt_the_other_checks_run_and_nothing_passes():
    assert cite(None, quote="it whistles").reason == "quote_mismatch"
    result = cite(None, record={"metadata": {"unverified_because": "The provider keeps it."}})
    assert (result.verdict, result.passage) == (Provenance.UNVERIFIED, KETTLE)
    assert result.detail == "The provider keeps it."
    assert cite(None, None).verdict is Provenance.UNVERIFIED


def test_a_span_missing_from_a_log_that_was_cut_is_unverified():
    cut = {"prompt_truncated": True}
    assert cite(PROMPT[:60], record=cut, quote="The kettle").verdict is Provenance.PASS
    result = cite(PROMPT[:60], record=cut, chunk_id="c2")
    assert (result.verdict, result.passage) == (Provenance.UNVERIFIED, TOASTER)


def test_nothing_fails_against_a_chunk_with_no_text():
    chunks = [{"chunk_id": "c1", "text": ""}, CHUNKS[1]]
    assert cite(f"[c2] {TOASTER}", chunks, quote="four slots").verdict is Provenance.UNVERIFIED


def test_the_last_span_of_a_5_mb_prompt_passes():
    prompt = f"[c2] {TOASTER}\n" + "More words.\n" * 420_000 + f"[c1] {KETTLE}"
    assert cite(prompt, quote="while it is hot").verdict is Provenance.PASS


def test_hundreds_of_alike_chunks_are_each_found_in_their_own_place():
    texts = [
        f"From the parts list of the manual: part {n} weighs {n * 7} grams. {KETTLE}"
        for n in range(300)
    ]
    shown = [(text, text[:70], None)[n % 3] for n, text in enumerate(texts)]
    record = {
        "prompt": "\n".join(f"{n}. {text}" for n, text in enumerate(shown, 1) if text),
        "chunks": texts,
        "answer": " ".join(f"It is a part [{n}]." for n in range(1, 301)),
    }
    reasons = [result.reason for result in results(record)]
    assert reasons == ["", "span_not_in_prompt", "not_in_prompt"] * 100


@given(st.text("abcdefgh", min_size=60, max_size=90), st.integers(0, 40), st.integers(15, 40))
def test_the_index_finds_what_a_scan_finds(piece, start, length):
    text = piece + "." * 9001 + piece
    finder, needle = Finder(text), piece[start : start + length]
    finder.expect(1000)
    assert list(finder.find_all(needle)) == list(occurrences(text, needle))


_SHORT_TEXT = st.lists(
    st.sampled_from(["ab", "Ab", "c", "5", "é", "語", " ", " ", "-", "-\n", ".", "'", " ... "]),
    min_size=1,
    max_size=12,
).map("".join)


@given(st.lists(_SHORT_TEXT, min_size=1, max_size=5), _SHORT_TEXT, st.integers(0, 6))
@settings(max_examples=300)
def test_the_vocabulary_rules_out_no_text_that_holds_a_quote(texts, words, start):
    quote = Quote(words[start : start + 6])
    texts = [normalise(text) for text in (*texts, words, words.swapcase())]
    candidates = Vocabulary(texts).candidates(quote, most=len(texts))
    holding = [index for index, text in enumerate(texts) if quote.find(text)]
    assert candidates is None or set(holding) <= set(candidates)


def test_hundreds_of_tiny_quotes_are_still_traced_to_their_chunks():
    quotes = [f"Part {n + 1}" if n % 2 else f"part {n}x" for n in range(400)]
    record = {
        "chunks": [f"It is part {n} of the kettle." for n in range(401)],
        "claims": [
            {"claim_text": "It is.", "citations": [{"chunk_id": "1", "quote": quote}]}
            for quote in quotes
        ],
    }
    found = [result.other_chunk_index for result in results(record)]
    assert found == [n + 1 if n % 2 else None for n in range(400)]


@pytest.mark.parametrize(
    ("ids", "ending"), [(["5"], "The only one is “5”."), (["5", "6"], "Their ids are “5”, “6”.")]
)
def test_an_invented_id_is_told_from_those_that_exist(ids, ending):
    chunks = [{"chunk_id": name, "text": KETTLE} for name in ids]
    [result] = results({"chunks": chunks, "answer": "It boils quickly [9]."})
    assert result.detail == f"No retrieved chunk has the id “9”. {ending}"


@st.composite
def planted(draw):
    cited = draw(st.integers(0, 2))
    template = draw(st.sampled_from(["brackets", "named", "numbered_list", "paragraphs"]))
    quote, stem = list(ENGLISH.values())[cited], draw(st.sampled_from(["kb-", ""]))
    return draw(st.sampled_from(cases(template, list(ENGLISH), cited, quote, stem)))


def rewrapping(width, newline):
    return lambda text: newline.join(textwrap.wrap(text, width, break_long_words=False))


respellings = st.one_of(
    st.sampled_from([html.escape, lambda text: json.dumps(text)[1:-1]]),
    st.builds(rewrapping, st.integers(12, 200), st.sampled_from(["\n", "\r\n", "\n    ", " "])),
)


@given(planted(), st.lists(respellings, min_size=1, max_size=3))
def test_escaping_or_rewrapping_a_prompt_never_changes_a_verdict(case, changes):
    prompt = case.record["prompt"]
    for change in changes:
        prompt = change(prompt)
    assert results(case.record | {"prompt": prompt})[0].reason == case.reason


@given(st.from_regex(r"[0-9]{1,5}([.,][0-9]{1,3})?", fullmatch=True), st.data())
def test_changing_a_digit_of_a_quote_always_fails_it(number, data):
    at = data.draw(st.sampled_from([n for n, digit in enumerate(number) if digit.isdigit()]))
    other = data.draw(st.sampled_from(["", *sorted(set("0123456789") - {number[at]})]))
    changed = number[:at] + other + number[at + 1 :]
    form = data.draw(st.sampled_from(["weighs {} grams", "It weighs {}", "{} grams when full"]))
    text = f"It weighs {number} grams when full."
    assert quoting(text, form.format(number)).verdict is Provenance.PASS
    if changed:
        assert quoting(text, form.format(changed)).reason == "quote_mismatch"


def test_real_answers_fail_only_where_the_model_erred():
    """Two markers copied from inside a passage, and two reworded quotes."""
    failures = [r.reason for row in public_rows("answers.jsonl") for r in results(row) if r.reason]
    assert sorted(failures) == ["fabricated_source"] * 2 + ["quote_mismatch"] * 2
