import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from citations.records import Span
from reviewqueue.highlights import marked
from reviewqueue.models import Decision
from tests.making import REFUNDS, SHIPPING, accept, answer, failure, fresh, queued

pytestmark = pytest.mark.django_db


@pytest.fixture
def screen(client, reviewer):
    client.force_login(reviewer)

    def show(record, path=""):
        return client.get(queued(record)[0].get_absolute_url() + path).text

    return show


def marks(html, kind):
    found = re.findall(r'<mark class="([^"]*)"[^>]*>(.*?)</mark>', html, re.DOTALL)
    return [unescape(text) for kinds, text in found if kind in kinds.split()]


def quoting(quote, chunk_id="kb-1", **fields):
    claim = {"claim_text": "It is so.", "citations": [{"chunk_id": chunk_id, "quote": quote}]}
    return answer(None, claims=[claim], **fields)


@given(st.text(max_size=30), st.data())
def test_marks_cover_exactly_their_spans_and_lose_no_text(text, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    html = marked(
        text,
        {
            "quoted": [Span(start, end)] if start < end else [],
            "context": [Span(0, len(text))] if text else [],
        },
    )
    assert "".join(marks(html, "quoted")) == text[start:end]
    assert unescape(re.sub("<[^>]*>", "", html)) == text


@pytest.mark.parametrize("before", ["📉📰 Sales", "👨‍👩‍👧 Sales\r\n\r\nreally"])
def test_exactly_the_quoted_words_are_marked_after_emoji(screen, before):
    html = screen(failure(passage=f"{before} fell in Ecuador, again.", quote="fell in Ecuador"))
    assert marks(html, "quoted") == ["fell in Ecuador"]


def test_it_shows_both_verdicts_the_raw_reply_and_what_the_passage_lacks(screen):
    html = screen(failure(judge_answer="<answer>partly</answer>"))
    assert marks(html, "lacking") == ["cash"]
    assert re.search(r"Provenance <span.*? pass<.*Support <span.*? partial<", html, re.DOTALL)
    assert "&lt;answer&gt;partly&lt;/answer&gt;" in html


def test_an_unknown_verdict_is_not_shown_as_a_pass(screen):
    html = screen(failure(provenance=None, support=None, judge=None, judge_answer=None, reason="x"))
    assert "unverified" in html
    assert "badge good" not in html.partition('class="actions"')[0]


def test_a_mismatched_quote_gets_a_word_diff(screen):
    html = screen(quoting("Refunds are paid within 60 days of the return"))
    assert (marks(html, "lacking"), marks(html, "differs")) == (["60"], ["30"])


def test_a_cut_chunk_shows_what_the_model_never_saw_and_the_prompt_opens_at_the_cut(screen):
    cut = f"[1] {REFUNDS.partition(' arriving')[0]}"
    assert (
        "".join(marks(screen(answer(prompt=cut)), "unseen")).strip() == "arriving at our warehouse."
    )
    assert re.search(
        r'return</mark><mark class="cut" data-focus>', screen(answer(prompt=cut), "prompt/")
    )


def test_a_wrong_chunk_shows_both(screen):
    html = screen(quoting("ship free to every country"))
    assert marks(html, "quoted") == ["ship free to every country"]
    assert REFUNDS in html


def test_a_fabricated_source_shows_the_ids_on_offer(screen):
    offered = (
        screen(answer("It is red [7].")).partition("The ids on offer")[2].partition("</ul>")[0]
    )
    assert re.findall("kb-.", offered) == ["kb-1", "kb-2"]


def test_chunks_are_shown_under_the_labels_that_the_prompt_gave_them(screen):
    record = answer("It is red [7].")
    record["chunks"] = [{**chunk, "marker": ""} for chunk in record["chunks"]]
    offered = screen(record).partition("The ids on offer")[2].partition("</ul>")[0]
    assert re.findall("<code>(.*?)</code>", offered) == ["[1]", "kb-1", "[2]", "kb-2"]


def test_chunks_that_are_counted_from_zero_are_shown_so(screen):
    record = answer("It is red [7].", prompt=None, markers_from=0) | {"chunks": [REFUNDS, SHIPPING]}
    offered = screen(record).partition("The ids on offer")[2].partition("</ul>")[0]
    assert re.findall("<code>(.*?)</code>", offered) == ["0", "1"]


def test_the_claims_other_citations_and_the_other_chunks_are_at_hand(screen, judge):
    judge.script = lambda pair: "yes" if pair.passage == SHIPPING else "no"
    record = answer("Orders ship free [1][2].")
    assert re.search(r"also cites.*kb-2.*? pass<.*? yes<", screen(record), re.DOTALL)
    assert "ship free to every country" in screen(answer("It is red [1]."), "chunks/")


def test_markup_and_script_addresses_stay_text(screen):
    nasty = "<script>alert(1)</script>"
    fields = dict.fromkeys(
        ("claim", "passage", "quote", "judge_answer", "model", "question"), nasty
    )
    html = screen(failure(**fields, prompt_url="javascript:alert(1)"))
    html += screen(
        answer("It is red for 9 days [1].", [{"text": nasty, "url": "javascript:alert(2)"}])
    )
    assert nasty not in html
    assert "javascript:alert(1)" in html
    assert 'href="javascript' not in html


def test_the_viewer_opens_at_the_span_of_a_huge_prompt_and_pages_from_there(screen, client):
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Filler text. " * 400_000 + f"\n[1] {REFUNDS}"},
    ]
    html = screen(answer("Refunds take 45 days [1].", [REFUNDS], prompt=chat), "prompt/")
    assert len(html) < 40_000
    assert "".join(marks(html, "quoted")) == REFUNDS
    assert re.findall('class="label">(\\w+)', html) == ["system", "user"]
    earlier = client.get(unescape(re.search(r'href="([^"]+)">Earlier text', html)[1])).text
    assert "Later text" in earlier
    assert not marks(earlier, "quoted")


def test_the_viewer_shows_normalised_text(screen):
    record = answer("It takes 45 days [1].", ["Fish & chips"], prompt="[1] Fish  &amp;\nchips")
    assert marks(screen(record, "prompt/?normalised=1"), "quoted") == ["Fish & chips"]


class TestWithoutJavaScript:
    def test_a_decision_leads_to_the_next_entry(self, client, reviewer):
        first, second = queued(failure(created_at="2026-01-01"), failure())
        client.force_login(reviewer)
        page = client.post(f"/entries/{first.pk}/decide/", {"action": "accept"}, follow=True)
        assert (page.context["entry"], page.context["last"].entry) == (second, first)

    def test_a_refusal_says_who_and_keeps_what_was_typed(self, client, reviewer, owner):
        [entry] = queued(failure())
        accept(entry, owner)
        client.force_login(reviewer)
        page = client.post(
            f"/entries/{entry.pk}/decide/", {"action": "drop", "note": "My long note"}
        )
        assert page.status_code == 409
        assert "accepted by owner" in page.text
        assert "My long note" in page.text

    def test_a_narrowed_claim_is_checked_and_previewed_before_it_is_saved(self, client, reviewer):
        [entry] = queued(failure())
        client.force_login(reviewer)
        address, form = (
            f"/entries/{entry.pk}/decide/",
            {"action": "narrow", "claim": "Refunds take 90 days."},
        )
        page = client.post(address, form)
        assert "Not in the passage: 90" in page.text
        assert "Overrule the check and save" in page.text
        form["checked-narrow"] = page.context["check"]["result"].key
        client.post(address, form | {"claim": "Edited after the check."})
        assert fresh(entry).is_open
        client.post(address, form)
        assert Decision.objects.get().overruled


def test_lists_and_counts_read_no_evidence_and_no_page_queries_more_for_more_entries(
    client, reviewer, api
):
    def queries_by_page():
        made = {}
        for path in (
            "/queue/",
            "/entries/",
            "/decisions/",
            "/api/v1/queue",
            "/api/v1/entries",
            entry.get_absolute_url(),
        ):
            with CaptureQueriesContext(connection) as captured:
                assert (api(reviewer).client if "api" in path else client).get(
                    path
                ).status_code == 200
            made[path] = [query["sql"] for query in captured]
        return made

    def add(count):
        entries = queued(
            *(
                failure(prompt=f"{n} " * 25_000, reason=f"own-{n % 9}", surface=f"s{n % 5}")
                for n in range(count)
            )
        )
        for decided in entries[1::4]:
            accept(decided, reviewer)
        return entries[0]

    client.force_login(reviewer)
    entry = add(4)
    queries_by_page()
    few = queries_by_page()
    add(80)
    many = queries_by_page()
    assert {path: len(made) for path, made in many.items()} == {
        path: len(made) for path, made in few.items()
    }
    assert max(map(len, many.values())) <= 22
    del many[entry.get_absolute_url()]
    assert not re.search("reviewqueue_(content|answer)\\b", str(many))


def test_a_quote_taken_from_the_question_is_marked_there(screen):
    said = "my manager promised a refund in cash"
    record = quoting(said, question=f"Is it true, as {said}?")
    record["prompt"] = record["prompt"].replace("What are the terms?", record["question"])
    html = screen(record)
    assert marks(html, "quoted") == [said]
    assert marks(html, "differs") == []


def test_the_chunk_that_holds_the_quote_is_offered_as_the_replacement(screen):
    html = screen(quoting("ship free to every country"))
    assert re.findall(r'<option value="\d+" selected>([^<]*)', html) == ["kb-2"]


def test_the_preview_says_when_the_answers_text_cannot_show_a_repair(client, reviewer):
    client.force_login(reviewer)
    [entry] = queued(failure(answer="Shipping is free."))
    typed = {"action": "narrow", "claim": "Refunds are paid within 30 days."}
    assert "no place for this change" in client.post(f"/entries/{entry.pk}/decide/", typed).text


@pytest.mark.parametrize(("other", "is_suggested"), [("shop", True), ("docs", False)])
def test_a_bulk_escalation_suggests_a_cause_only_for_like_entries(
    client, reviewer, other, is_suggested
):
    client.force_login(reviewer)
    queued(failure(), failure(surface=other))
    html = client.get("/entries/bulk/?scope=all").text
    assert ('value="Partial support on shop"' in html) == is_suggested


def test_a_source_that_is_only_an_address_shows_once_as_its_site(client, reviewer):
    url = "https://www.shop.example/help/refunds?from=search"
    [entry] = queued(
        answer(
            "Refunds take 45 days [1].", chunks=[{"text": REFUNDS, "source_id": url, "url": url}]
        )
    )
    client.force_login(reviewer)
    page = client.get(entry.get_absolute_url()).text
    assert page.count(url) == 1 and ">shop.example</a>" in page


def test_words_that_a_quote_only_moved_are_not_called_missing_from_the_passage(client, reviewer):
    cited = {"chunk_id": "kb-1", "quote": "paid within 30 days of the warehouse arriving"}
    [entry] = queued(answer(None, claims=[{"claim_text": "It is paid.", "citations": [cited]}]))
    client.force_login(reviewer)
    page = client.get(entry.get_absolute_url()).text
    assert '<mark class="lacking"' in page and "not in the passage" not in page
