import pytest
from hypothesis import given
from hypothesis import strategies as st

import citations
from citations.explain import Found, diff_quote, find_quote, lead_in, locate_in_prompt
from citations.formats import parse_record
from citations.normalise import normalise
from citations.records import Span
from tests.citations.faults import cases
from tests.citations.templates import TEMPLATES
from tests.citations.test_normalise import awkward_text
from tests.citations.test_provenance import CHUNKS, KETTLE, PROMPT, TOASTER
from tests.citations.test_provenance_templates import ENGLISH


def marked(text, spans):
    return [text[start:end] for start, end in spans]


def view_of(record):
    answer = parse_record(record)
    view = locate_in_prompt(answer, answer.claims[0].citations[0])

    def read(marks):
        return [answer.prompt.messages[index].text[start:end] for index, (start, end) in marks]

    return view, read


def citing(prompt, chunks=CHUNKS, **citation):
    claims = [{"claim_text": "So it is.", "citations": [{"chunk_id": "c1"} | citation]}]
    return {"prompt": prompt, "chunks": chunks, "claims": claims}


@pytest.mark.parametrize(
    ("passage", "quote", "expected"),
    [
        ("📉📰 Sales fell in Ecuador", "fell in Ecuador", ["fell in Ecuador"]),
        ("👩\u200d💻\r\nSales fell\r\nin Ecuador\r\n", "fell in Ecuador", ["fell\r\nin Ecuador"]),
        ("Sales fell by half in Ecuador", "sales fell … Ecuador", ["Sales fell", "Ecuador"]),
        ("Sales fell", "Sales rose", []),
        ("Sales fell", " ", []),
    ],
)
def test_exactly_the_quoted_words_are_marked(passage, quote, expected):
    assert marked(passage, find_quote(quote, passage)) == expected


@given(awkward_text, st.sampled_from([" ", "\r\n", "\xa0 ", "\\n", "&#32;"]), awkward_text)
def test_a_highlight_maps_back_to_the_original_text(before, space, after):
    words = space.join(["the", "eﬀec-\ntive", "cafe\u0301"])
    passage = f"{before} ({words}) {after}"
    assert marked(passage, find_quote("the effective café", passage)) == [words]


@pytest.mark.parametrize(
    ("quote", "nearest", "added", "lacking"),
    [
        ("kettle holds 1.9 litres", "kettle holds 1.7 litres", ["1.9"], ["1.7"]),
        ("its lid never locks while", "Its lid locks while", ["never"], []),
        ("and boils in four", "and boils in three", ["four"], ["three"]),
        ("urn holds 1.7 litres", "kettle holds 1.7 litres", ["urn"], ["kettle"]),
        ("litres and boils in minutes", "litres and boils in three minutes", [], ["three"]),
    ],
)
def test_a_diff_marks_the_words_that_differ(quote, nearest, added, lacking):
    passage = f"📉  {KETTLE}"
    diff = diff_quote(quote, passage)
    assert marked(passage, [diff.nearest]) == [nearest]
    assert marked(quote, diff.only_in_quote) == added
    assert marked(passage, diff.only_in_passage) == lacking


@pytest.mark.parametrize(
    ("quote", "passage"), [("Zebras graze by day", KETTLE), ("", "a"), ("a", "")]
)
def test_there_is_no_diff_against_unlike_text(quote, passage):
    assert diff_quote(quote, passage) is None


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_viewer_finds_the_span_whenever_the_gate_does(template):
    quote = list(ENGLISH.values())[1]
    for case in cases(template, list(ENGLISH), 1, quote):
        view, read = view_of(case.record)
        assert (view.found is Found.SPAN) == (not case.reason), case.name
        if not case.reason and case.name != "no quote":
            assert normalise(*read(view.marks)).replace("> ", "") == quote, case.name


def test_the_viewer_shows_what_survives_and_where_the_cut_fell():
    prompt = f"📉 &amp;\r\n[c1] {KETTLE[:37]}\r\n[c2] {TOASTER}"
    view, read = view_of(citing(prompt, quote="lid locks"))
    assert (view.found, read(view.marks), read([view.label])) == (Found.PART, [KETTLE[:37]], ["c1"])
    assert [cut.span for cut in view.cuts] == [(prompt.index("\r\n[c2]"),) * 2]


def test_the_viewer_falls_back_to_the_label_and_then_to_nothing():
    view, read = view_of(citing(f"[c1] \n[c2] {TOASTER}"))
    assert (view.found, read(view.marks)) == (Found.LABEL, ["c1"])
    assert view_of(citing(f"[c2] {TOASTER}"))[0].found is Found.NOTHING
    assert view_of(citing(None))[0] is None


def test_the_context_leaves_out_the_question_and_assistant_turns():
    turns = [("user", "Is it hot?"), ("assistant", "It may whistle."), ("tool", PROMPT)]
    prompt = [{"role": role, "content": content} for role, content in turns]
    view, read = view_of(citing(prompt, quote="may whistle") | {"question": "Is it hot?"})
    assert read(view.context) == [PROMPT]
    assert (view.found, read(view.marks)) == (Found.ELSEWHERE, ["may whistle"])


def test_marks_count_from_the_start_of_the_prompt_despite_a_context_span():
    span = {"start": PROMPT.index("[c1]"), "end": PROMPT.index("[c2]")}
    view, read = view_of(citing(PROMPT, quote="lid locks") | {"context_span": span})
    assert (read(view.context), read(view.marks)) == ([f"[c1] {KETTLE}\n"], ["lid locks"])


@pytest.mark.parametrize("fields", [{"passage": TOASTER}, {"chunk_id": "c2"}])
def test_a_failure_record_is_found_among_unknown_chunks(fields):
    record = {"claim": "It has slots.", "support": "no", "quote": "four slots", "prompt": PROMPT}
    view, read = view_of(record | fields)
    assert (view.found, read(view.marks)) == (Found.SPAN, ["four slots"])


@pytest.mark.parametrize(
    ("answer", "before"),
    [
        ("The mill is old. It has a wheel.", "The mill is old."),
        ("**The mill** has:\n\n- a door\n- It has a wheel.", "The mill has:"),
        ("Parts:\n1. Outside\n   - a door\n   - It has a wheel.", "1. Outside"),
        ("It has a wheel.", ""),
    ],
)
def test_a_claims_lead_in_is_what_opens_its_list_or_stands_before_it(answer, before):
    assert lead_in(answer, Span(answer.index("It has"), len(answer))) == before


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        (" is closed every weekend, as noted.", "was rewritten"),
        ("", "was cut off"),
        (" […]", "was cut off"),
        (" (the rest is truncated)", "was cut off"),
        (" Bread is sold here.", "was cut off"),
    ],
)
def test_a_chunk_is_called_cut_off_only_if_no_other_words_carry_it_on(ending, said):
    start = "The mill grinds forty sacks of rye each day in winter and"
    record = {
        "prompt": f"[1] {start}{ending}\n[2] Other.",
        "chunks": [f"{start} stands idle through all of August.", "Other.", "Bread is sold here."],
        "answer": "It stands idle [1].",
    }
    assert said in citations.check(record)[0]["detail"]
    answer = parse_record(record)
    view = locate_in_prompt(answer, answer.claims[0].citations[0])
    assert bool(view.cuts) == (said == "was cut off")
