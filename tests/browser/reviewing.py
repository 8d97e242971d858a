"""What a reviewer does in the browser, and records that fail for each reason."""

from playwright.sync_api import expect

from reviewqueue.models import Entry
from tests.making import REFUNDS, SHIPPING, answer, failure


def open_group(page, title):
    """From the queue, by keyboard."""
    page.goto("/queue/")
    page.get_by_role("button", name=f"Review {title}").press("Enter")
    page.wait_for_url("**/entries/*/?*")


def shown_entry(page):
    return Entry.objects.get(
        pk=page.locator("#screen .case .facts a").last.inner_text().lstrip("#")
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.last_key = key


def read(page):
    """Long enough that the same key, or a click in the same place, is no accidental repeat."""
    page.wait_for_timeout(450)


def decide(page, keys, said):
    """Press the keys, and wait until the page confirms the decision on the entry it showed."""
    entry = shown_entry(page)
    if keys[0] == getattr(page, "last_key", None):
        read(page)
    press(page, *keys)
    expect(page.locator(".last")).to_contain_text(f"{said} #{entry.pk}")
    entry.refresh_from_db()
    return entry


def _citing(*citations, prompt=None, **fields):
    claims = [{"claim_text": "Refunds take 30 days.", "citations": list(citations)}]
    record = answer(None, claims=claims, **fields)
    return record | {"prompt": prompt(record["prompt"])} if prompt else record


def _quoting(quote, **more):
    return {"chunk_id": "kb-1", "quote": quote, **more}


_QUOTE = "within 30 days of the return"
_PLACED = ({"text": REFUNDS, "locator": "p. 1", "document_version": "v2"}, SHIPPING)

# On a surface that queues uncited claims. Only a judge or an audit gives the imported reasons.
FAILING = {
    "malformed_citation": lambda: _citing(_quoting(" ")),
    "fabricated_source": lambda: _citing({"chunk_id": "kb-9"}),
    "stale_version": lambda: _citing(_quoting(_QUOTE, document_version="v1"), chunks=_PLACED),
    "wrong_chunk": lambda: _citing(_quoting("ship free to every country")),
    "span_outside_context": lambda: _citing(_quoting("What are the terms")),
    "quote_mismatch": lambda: _citing(_quoting("within 60 days of the return")),
    "not_in_prompt": lambda: _citing(
        _quoting(_QUOTE), prompt=lambda text: text.replace(f"[1] {REFUNDS}", "")
    ),
    "span_not_in_prompt": lambda: _citing(
        _quoting("arriving at our warehouse"),
        prompt=lambda text: text.replace(" arriving at our warehouse.", ""),
    ),
    "wrong_locator": lambda: _citing(_quoting(_QUOTE, locator="p. 7"), chunks=_PLACED),
    "duplicate_citation": lambda: _citing(_quoting(_QUOTE), _quoting(_QUOTE)),
    "provenance_failed": lambda: failure(provenance="fail", support=None),
    "uncited_claim": _citing,
    "number_mismatch": lambda: answer("Refunds are paid within 45 days [1]."),
    "partial_support": failure,
    "no_support": lambda: failure(support="no"),
    "judge_error": lambda: failure(support="error", judge_answer="Yes, partial"),
    "unverifiable": lambda: failure(reason="unverifiable", provenance=None, support=None),
    "audit_flag": lambda: failure(reason="audit_flag", support="yes"),
}
