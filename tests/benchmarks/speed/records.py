"""Invented failure records of about 6 KB. Both sides get the same."""

import json
import random
from functools import cache
from itertools import accumulate, islice

REASONS = (
    *("fabricated_source", "span_not_in_prompt", "span_outside_context"),
    *("partial_support", "no_support"),
)
LISTED, REVIEWED = "partial_support", "span_not_in_prompt"


@cache
def _words():
    draw = random.Random(0)
    return ["".join(draw.choices("aeioubdghklmnprst", k=draw.randint(2, 9))) for _ in range(3000)]


@cache
def _frequencies():
    """As in any language, a few words are common. Both databases compress, so this matters."""
    return list(accumulate(1 / rank for rank in range(1, len(_words()) + 1)))


def invented(number):
    draw = random.Random(number)
    reason = draw.choice(REASONS)
    support = {"partial_support": "partial", "no_support": "no"}.get(reason)
    claim, passage, rest = (
        " ".join(draw.choices(_words(), cum_weights=_frequencies(), k=k)) for k in (20, 92, 660)
    )
    return {
        "claim": f"Claim #{number}: {claim}.",
        "passage": passage,
        "chunk_id": f"chunk-{number}",
        "prompt": f"{rest}\n\n{passage}",
        "provenance": "pass" if support else "fail",
        "surface": draw.choice(["docs", "shop", "contracts"]),
        "reason": reason,
        "support": support or "skipped",
        "judge_answer": support or "",
    }


def as_logged(failure):
    """An answer that cites the failure's passage, and so owes a verdict."""
    claim, passage = failure["claim"].partition(": ")[2], failure["passage"]
    return {
        "prompt": f"Sources:\n\n[1] {passage}\n\nQuestion: What do they say?",
        "chunks": [{"chunk_id": "1", "text": passage}],
        "claims": [{"claim_text": claim, "citations": [{"chunk_id": "1"}]}],
    }


def write(path, make_record, numbers):
    """Made once and kept, so that no measurement includes making them."""
    if not path.exists():
        draft = path.with_suffix(".draft")
        with draft.open("w") as lines:
            lines.writelines(f"{json.dumps(make_record(number))}\n" for number in numbers)
        draft.rename(path)
    return path


def bodies(path, size=1_000):
    """The file as request bodies: JSON lists of `size` records."""
    with path.open("rb") as lines:
        while batch := [line.rstrip() for line in islice(lines, size)]:
            yield b"[" + b", ".join(batch) + b"]"
