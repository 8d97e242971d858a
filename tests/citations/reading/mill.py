"""Records about a mill, and what `check` makes of them."""

import citations

TEXTS = (
    "The mill grinds 45 sacks a day.",
    "Its wheel was rebuilt in oak by the miller.",
    "Visitors pay 7 euros at the gate.",
)
SACKS, WHEEL, GATE = (text.rstrip(".") for text in TEXTS)


def record(answer, header="[{n}] ", fields=(), order=(0, 1, 2), **more):
    """`header` stands before each chunk's text. It may use `n`, `z` (from 0) and chunk fields."""
    chunks = [{"text": text, **own} for text, own in zip(TEXTS, fields or [{}] * 3, strict=True)]
    shown = (
        header.format(n=place + 1, z=place, **chunks[at]) + chunks[at]["text"]
        for place, at in enumerate(order)
    )
    prompt = "Answer from these.\n\n" + "\n\n".join(shown) + "\n\nWhat about the mill?"
    return {"prompt": prompt, "chunks": chunks, "answer": answer, **more}


def each(field, *values):
    return [{field: value} for value in values]


def outcomes(record):
    """Each row's claim, with its reason or else "pass"."""
    return [(row["claim"], row["reason"] or row["provenance"]) for row in citations.check(record)]


def reasons(record):
    return [reason for _, reason in outcomes(record)]
