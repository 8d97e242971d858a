import json

import pytest

from citations import check
from citations.formats import RecordError, parse_record, refused_line
from tests.citations.formats import calls
from tests.citations.formats.calls import CLAIM, OPENING, PASSAGE, QUESTION
from tests.citations.formats.helpers import read
from tests.needs import public_file

EMOJI = "📉📰👩‍🔬 Good news!\n\n" * 3


def cited(answer):
    """Each citation's claim and passage."""
    chunks = {name: chunk for chunk in answer.chunks for name in (chunk.marker, chunk.chunk_id)}
    return [
        (claim.text, citation.quote or chunks[citation.chunk_id].text)
        for claim in answer.claims
        for citation in claim.citations
    ]


@pytest.mark.parametrize("call", calls.ALL)
@pytest.mark.parametrize("unit", [calls.code_points, calls.utf16, calls.utf8])
@pytest.mark.parametrize("lead", ["", EMOJI])
def test_a_citation_lands_on_its_whole_sentence_in_any_unit(call, unit, lead):
    answer = parse_record(call(lead, unit))
    ((claim, passage),) = cited(answer)
    assert claim == CLAIM
    assert PASSAGE in passage or (call is calls.web_search and passage == "")
    assert OPENING.strip() in [claim.text for claim in answer.claims if not claim.citations]
    assert all(answer.text[slice(*claim.span)].startswith(claim.text) for claim in answer.claims)
    assert answer.question == QUESTION


@pytest.mark.parametrize("call", calls.ALL)
def test_there_is_a_prompt_only_where_the_request_holds_the_passage(call):
    answer = parse_record(call())
    if call in calls.IN_REQUEST:
        assert any(PASSAGE in message.text for message in answer.prompt.messages)
        assert "unverified_because" not in answer.metadata
    else:
        assert answer.prompt is None
        assert "does not return the prompt" in answer.metadata["unverified_because"]


def provenance(call):
    return [row["provenance"] for row in check(call) if row["chunk_id"]]


@pytest.mark.parametrize("call", calls.ALL)
@pytest.mark.parametrize("lead", ["", EMOJI])
def test_provenance_passes_only_where_the_request_holds_the_passage(call, lead):
    assert provenance(call(lead)) == ["pass" if call in calls.IN_REQUEST else "unverified"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"cited_text": "Refunds are instant."}, "quote_mismatch"),
        ({"document_index": 4}, "fabricated_source"),
    ],
)
def test_native_citations_are_checked_like_any_other(change, reason):
    call = calls.anthropic()
    call["response"]["content"][1]["citations"][0] |= change
    assert [row["reason"] for row in check(call) if row["chunk_id"]] == [reason]


@pytest.mark.parametrize("excerpt", ["Vouchers are valid for 2 years.", ""])
def test_a_web_citation_beside_a_document_is_unverified_and_the_document_passes(excerpt):
    call = calls.anthropic()
    call["response"]["content"][2]["citations"] = [{"url": calls.URL, "cited_text": excerpt}]
    assert provenance(call) == ["pass", "unverified"]


def test_file_search_without_results_says_what_to_turn_on():
    call = calls.file_search()
    call["response"]["output"][0]["results"] = None
    answer = parse_record(call)
    assert cited(answer) == [(CLAIM, "")]
    [row] = (row for row in check(call) if row["chunk_id"])
    assert (row["support"], "file_search_call.results" in row["detail"]) == ("skipped", True)


def test_a_plain_chat_call_is_read_by_its_markers_and_its_own_fields_win():
    call = calls.chat(f"{CLAIM} [1]") | {"chunks": [PASSAGE], "surface": "shop", "model": "ours"}
    call["request"] = {"messages": [{"role": "user", "content": f"[1] {PASSAGE}\n{QUESTION}"}]}
    call["response"] |= {"id": "chatcmpl-a1b2", "created": 1774449000, "model": "theirs"}
    answer = parse_record(call)
    assert (answer.request_id, answer.surface, answer.model) == ("chatcmpl-a1b2", "shop", "ours")
    assert (answer.created_at.year, answer.claims[0].citations[0].chunk_id) == (2026, "1")
    assert answer.question == ""  # Or the evidence would count as part of the question.


def test_cited_blocks_are_quoted_as_they_stand_in_the_chunk():
    call = calls.anthropic()
    blocks = [{"type": "text", "text": text} for text in ("One.", "Two.", "Three.")]
    call["request"]["messages"][0]["content"][0]["source"] = {"type": "content", "content": blocks}
    call["response"]["content"][1]["citations"][0]["cited_text"] = "Two.Three."
    assert cited(parse_record(call)) == [(CLAIM, "Two.\nThree.")]


def test_a_segment_in_a_closing_list_of_sources_cites_no_claim():
    call = calls.gemini()
    candidate = call["response"]["candidates"][0]
    candidate["content"]["parts"][1]["text"] += "\n\n### Sources\n* [Help](https://shop.example/)"
    support = {"segment": {"text": "[Help](https://shop.example/)"}, "groundingChunkIndices": [0]}
    candidate["groundingMetadata"]["groundingSupports"].append(support)
    assert cited(parse_record(call)) == [(CLAIM, PASSAGE)]


@pytest.mark.parametrize("response", [{"error": "overloaded"}, {"choices": [{"message": {}}]}])
def test_a_response_without_an_answer_is_refused(response):
    with pytest.raises(RecordError) as raised:
        parse_record({"request": {}, "response": response})
    assert raised.value.field == "response"


def test_credentials_are_dropped_from_records_that_are_read_and_refused():
    call = calls.azure() | {"api_key": "SECRET", "url": "https://api.example/v1?key=SECRET"}
    call["request"] |= {
        "headers": {"Authorization": "Bearer SECRET"},
        "data_sources": [{"parameters": {"authentication": {"key": "SECRET"}}}],
        "mcp_servers": [{"authorization_token": "SECRET"}],
    }
    in_a_cell = call | {"request": json.dumps(call["request"])}
    lines = [json.dumps(it) for it in (call, in_a_cell, call | {"created_at": "soon"})]
    found = read("\n".join([*lines, lines[0][:-9]]))
    assert "SECRET" not in repr(found)
    assert [cited(it.answer) for it in found[:2]] == [[(CLAIM, PASSAGE)]] * 2
    assert QUESTION.encode() in refused_line("", "", "", found[2].raw)


def test_the_prompt_is_kept_whole_even_where_it_speaks_of_passwords():
    call = calls.cohere()
    call["request"]["documents"].append({"data": {"password": "Reset it under Settings."}})
    assert "Reset it under Settings." in parse_record(call).prompt.as_sent


# Number of citations, words of the last cited claim, and words of its passage.
RECORDED = {
    "01": (1, "Matsumoto in 1993.", "Matsumoto in 1993."),
    "02": (3, "The rest of the document", "Lorem ipsum"),
    "03": (1, "Matsumoto in 1993.", "Matsumoto in 1993."),
    "04": (2, "July 14, 2026.", "has been released"),
    "05": (1, "is Paris.", "Eiffel Tower"),
    "06": (1, "iconic symbol", ""),
    "07": (3, "toward Israel.", ""),
    "08": (3, "Ruby 4.0", ""),
    "09": (2, "The document states", "Matsumoto in 1993."),
    "10": (2, "The search result states", "Matsumoto in 1993."),
    "11": (1, "**Paris**", "famous landmark"),
    "12": (8, "End-of-Life", ""),
    "14": (1, "Matsumoto in 1993.", "Matsumoto in 1993."),
    "15": (10, "A key idea", "scripting language"),
}


def recorded(number):
    return json.loads(next(public_file("recorded").glob(f"{number}_*.json")).read_bytes())


@pytest.mark.parametrize("number", RECORDED)
def test_recorded_calls_give_their_claims_and_passages(number):
    count, in_claim, in_passage = RECORDED[number]
    (found,) = read(json.dumps(recorded(number), indent=1))
    pairs = cited(found.answer)
    assert len(pairs) == count
    assert in_claim in pairs[-1][0]
    assert in_passage in pairs[-1][1] if in_passage else found.answer.metadata["no_passage_because"]
    assert not any("](http" in claim for claim, _ in pairs)
    in_request = number in ("01", "03", "09", "10", "14")
    assert provenance(recorded(number)) == ["pass" if in_request else "unverified"] * count


def with_emoji(value, shift):
    """A response whose answer begins with emoji, and whose offsets into it have moved along."""
    if isinstance(value, list):
        return [with_emoji(item, shift) for item in value]
    if not isinstance(value, dict):
        return value
    moved = {key: with_emoji(item, shift) for key, item in value.items()}
    if "segment" in moved:
        for key in ("startIndex", "endIndex"):
            moved["segment"][key] = moved["segment"].get(key, 0) + calls.utf8(EMOJI)
    if "sources" in moved or "start_index" in moved or moved.get("type") == "file_citation":
        for key in moved.keys() & {"start", "end", "start_index", "end_index", "index"}:
            moved[key] += shift
    return moved


@pytest.mark.parametrize("number", RECORDED)
@pytest.mark.parametrize("unit", [calls.code_points, calls.utf16])
def test_recorded_calls_read_the_same_with_emoji_ahead_of_the_offsets(number, unit):
    call = recorded(number)
    plain = parse_record(call)
    response = json.dumps(with_emoji(call["response"], unit(EMOJI)))
    opening = json.dumps(plain.text[:40])[:-1]
    at = response.rindex(opening) if number in ("01", "03", "14") else response.index(opening)
    call["response"] = json.loads(response[:at] + json.dumps(EMOJI)[:-1] + response[at + 1 :])
    moved = parse_record(call)
    assert moved.text == EMOJI + plain.text
    assert cited(moved) == cited(plain)
    assert provenance(call) == provenance(recorded(number))
