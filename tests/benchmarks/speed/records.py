"""Failure records of about 6 KB: the peer's own tasks when its folder is given, else ours."""

import json
import random
from functools import cache
from itertools import islice

# The peer's reason codes, in our words.
REASONS = {
    "id_absent": "fabricated_source",
    "span_absent": "span_not_in_prompt",
    "span_outside_context": "span_outside_context",
    "support_partial": "partial_support",
    "support_no": "no_support",
}
LISTED, REVIEWED = "partial_support", "span_not_in_prompt"  # The two that the peer's script uses.


def from_task(task):
    """The same texts and verdicts under our field names."""
    was_judged = task["support"] != "not run"
    same = ("claim", "passage", "chunk_id", "prompt", "provenance", "surface")
    return {name: task[name] for name in same} | {
        "reason": REASONS[task["reason_code"]],
        "support": task["support"] if was_judged else "skipped",
        "judge_answer": task["judge_raw"] if was_judged else "",
    }


@cache
def _words():
    draw = random.Random(0)
    return ["".join(draw.choices("aeioubdghklmnprst", k=draw.randint(2, 9))) for _ in range(3000)]


def invented(number):
    draw = random.Random(number)
    reason = draw.choice(list(REASONS.values()))
    support = {"partial_support": "partial", "no_support": "no"}.get(reason)
    claim, passage, rest = (" ".join(draw.choices(_words(), k=k)) for k in (20, 92, 680))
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
    """The file as request bodies: JSON lists, of as many records as the peer's."""
    with path.open("rb") as lines:
        while batch := [line.rstrip() for line in islice(lines, size)]:
            yield b"[" + b", ".join(batch) + b"]"
