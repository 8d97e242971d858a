"""Sound and faulty answers, made by changing one thing about a cited chunk."""

from typing import NamedTuple

from tests.citations.templates import TEMPLATES, UNLABELLED

QUESTION = "What does the handbook say? A friend swears that nobody ever reads it."


class Case(NamedTuple):
    name: str
    record: dict
    reason: str


def cases(template, texts, cited, quote, stem="kb-"):
    """`quote` stands once in `texts[cited]`, with at least 40 characters on either side."""
    handles = [f"{stem}{n}" for n in range(1, len(texts) + 1)]
    text, other = texts[cited], (cited + 1) % len(texts)
    start = text.index(quote)
    end = start + len(quote)
    gone = "not_in_prompt" if template in UNLABELLED else "span_not_in_prompt"

    def case(name, reason, shown=text, echo=False, question=QUESTION, **citation):
        placed = dict(enumerate(texts)) | {cited: shown}
        if echo:
            placed[other] += f" Others have put it so: {quote}"
        pairs = [(handles[n], placed[n]) for n in range(len(texts)) if placed[n] is not None]
        citation = {"chunk_id": handles[cited], "quote": quote} | citation
        record = {
            "question": question,
            "prompt": TEMPLATES[template](pairs, question),
            "chunks": [{"chunk_id": h, "text": t} for h, t in zip(handles, texts, strict=True)],
            "claims": [{"claim_text": "It says so.", "citations": [citation]}],
        }
        return Case(name, record, reason)

    asked = f"{QUESTION} Is it true that {quote} or not?"
    return [
        case("whole", ""),
        case("no quote", "", quote=None),
        case("also in the question", "", question=asked),
        case("also echoed", "", echo=True),
        case("tail cut", "", text[: end + 12]),
        case("cut at the quote's end", "", text[:end]),
        case("head cut", "", "…" + text[start - 25 :]),
        case("both ends cut", "", text[start - 25 : end + 25]),
        case("middle cut before", "", text[:20] + " [...] " + text[start:]),
        case("dropped", "not_in_prompt", None),
        case("dropped, no quote", "not_in_prompt", None, quote=None),
        case("dropped but echoed", "not_in_prompt", None, echo=True),
        case("dropped but asked", "not_in_prompt", None, question=asked),
        case("label only", gone, ""),
        case("label only but echoed", gone, "", echo=True),
        case("cut before", "span_not_in_prompt", text[:start]),
        case("cut inside", "span_not_in_prompt", text[: end - 4] + "..."),
        case("cut, no quote", "span_not_in_prompt", text[:end], quote=None),
        case("cut but echoed", "span_not_in_prompt", text[:start], echo=True),
        case("cut but asked", "span_not_in_prompt", text[:start], question=asked),
        case("head cut inside", "span_not_in_prompt", text[start + 4 :]),
        case("middle cut", "span_not_in_prompt", text[:start] + "[truncated]" + text[end:]),
        case("rewritten", "span_not_in_prompt", text[: start + 5] + " not " + text[start + 5 :]),
        case("other chunk", "wrong_chunk", chunk_id=handles[other]),
        case("invented id", "fabricated_source", chunk_id=handles[cited] + "0"),
        case("invented quote", "quote_mismatch", quote=quote + " and other things"),
        case("quotes the question", "span_outside_context", quote="nobody ever reads it"),
    ]
