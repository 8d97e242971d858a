"""Records as the invented applications would send them, faults included."""

from datetime import datetime
from typing import Any
from xml.sax.saxutils import escape

from citations.reasons import ReasonCode
from reviewqueue.example.content import CHECKED_OUTSIDE, Chunk, Failure, OutsideChecker, Sentence
from reviewqueue.example.traffic import Exchange

Record = dict[str, Any]

_INVENTED_RANK = 7
_LOGGED_OF_A_CUT_PROMPT = 300
_SUPPORT_OF_REASON: dict[str, str] = {
    ReasonCode.PARTIAL_SUPPORT: "partial",
    ReasonCode.NO_SUPPORT: "no",
    ReasonCode.NUMBER_MISMATCH: "no",
    ReasonCode.JUDGE_ERROR: "error",
}


def answer_record(exchange: Exchange, given_at: datetime) -> Record:
    assistant = exchange.assistant
    chunks = [assistant.chunks[chunk_id] for chunk_id in exchange.retrieved]
    record: Record = {
        "request_id": exchange.request_id,
        "surface": assistant.name,
        "created_at": given_at.isoformat(timespec="seconds"),
        "model": exchange.model,
        "assembly_version": exchange.release.version,
        "chunking_strategy": exchange.chunking_strategy,
        "question": exchange.question,
        "prompt": _prompt(exchange, chunks),
        "chunks": [_retrieved(exchange, chunk, rank) for rank, chunk in enumerate(chunks, 1)],
    }
    if assistant.style == "structured":
        record["claims"] = [_claim(exchange, sentence) for sentence in exchange.sentences]
    else:
        sentences = [_with_markers(exchange, sentence) for sentence in exchange.sentences]
        record["answer"] = " ".join([*sentences, exchange.closing]).strip()
    if exchange.fault == "cut_log":
        record |= {"prompt": record["prompt"][:_LOGGED_OF_A_CUT_PROMPT], "prompt_truncated": True}
    if exchange.fault == "no_chunks_logged":
        del record["chunks"]
    return record


def failure_record(
    checker: OutsideChecker, failure: Failure, request_id: str, given_at: datetime
) -> Record:
    record: Record = {
        "request_id": request_id,
        "surface": CHECKED_OUTSIDE,
        "created_at": given_at.isoformat(timespec="seconds"),
        "model": checker.model,
        "question": failure.question,
        "claim": failure.text,
        "chunk_id": failure.chunk_id,
        "source_id": failure.chunk_id.partition("-")[0],
        "reason": failure.reason,
        "provenance": "pass" if failure.passage else "fail",
        "support": _SUPPORT_OF_REASON.get(failure.reason, "skipped"),
    }
    if failure.passage:
        record["passage"] = failure.passage
    if failure.reply:
        record |= {"judge": checker.judge, "judge_answer": failure.reply}
    return record


def _marker(exchange: Exchange, rank: int) -> str:
    return {"chat": f"{rank}", "text": f"S{rank}"}.get(exchange.assistant.style, "")


def _retrieved(exchange: Exchange, chunk: Chunk, rank: int) -> Record:
    return chunk._asdict() | {
        "marker": _marker(exchange, rank) or None,
        "url": f"{exchange.assistant.site}/{chunk.source_id}",
        "rank": rank,
        "score": round(0.97 - 0.09 * rank - exchange.hours_earlier / 300, 2),
    }


def _prompt(exchange: Exchange, chunks: list[Chunk]) -> str | list[Record]:
    dropped = exchange.sentences[0].citations[0].chunk_id if exchange.fault else ""
    context = "\n\n".join(
        _in_prompt(exchange, chunk, rank)
        for rank, chunk in enumerate(chunks, 1)
        if exchange.fault != "dropped_chunk" or chunk.chunk_id != dropped
    )
    instructions = f"{exchange.assistant.instructions} {exchange.release.worked_example}".strip()
    if exchange.assistant.style == "chat":
        return [
            {"role": "system", "content": f"{instructions}\n\nHelp articles:\n\n{context}"},
            {"role": "user", "content": exchange.question},
        ]
    return f"{instructions}\n\n{context}\n\nQuestion: {exchange.question}\nAnswer:"


def _in_prompt(exchange: Exchange, chunk: Chunk, rank: int) -> str:
    text = chunk.text
    if (most := exchange.release.cuts_at) and len(text) > most:
        text = text[:most].rpartition(" ")[0]
    if exchange.assistant.style == "structured":
        about = f'id="{chunk.chunk_id}" version="{chunk.document_version}" page="{chunk.locator}"'
        return f"<passage {about}>\n{escape(text)}\n</passage>"
    return f"[{_marker(exchange, rank)}] {chunk.title}: {chunk.locator}\n{text}"


def _with_markers(exchange: Exchange, sentence: Sentence) -> str:
    ranks = [exchange.retrieved.index(cites.chunk_id) + 1 for cites in sentence.citations]
    fault = exchange.fault if sentence is exchange.sentences[0] else None
    if fault in ("invented_id", "no_chunks_logged") or exchange.fault == "copied_example":
        ranks = [_INVENTED_RANK]
    elif fault == "doubled":
        ranks *= 2
    markers = "".join(f"[{_marker(exchange, rank)}]" for rank in ranks)
    return f"{sentence.claim.removesuffix('.')} {markers}."


def _claim(exchange: Exchange, sentence: Sentence) -> Record:
    citations = [
        _citation(exchange.assistant.chunks[chunk_id], quote)
        for chunk_id, quote in sentence.citations
    ]
    if exchange.fault and sentence is exchange.sentences[0]:
        citations[0] |= _spoilt(exchange, citations[0])
    return {"claim_text": sentence.claim, "citations": citations}


def _citation(chunk: Chunk, quote: str) -> Record:
    return {
        "chunk_id": chunk.chunk_id,
        "quote": quote,
        "document_version": chunk.document_version,
        "locator": chunk.locator,
    }


def _spoilt(exchange: Exchange, citation: Record) -> Record:
    match exchange.fault:
        case "old_version":
            return {"document_version": f"v{int(citation['document_version'][1:]) - 1}"}
        case "wrong_page":
            return {"locator": f"p. {int(citation['locator'].split()[-1]) + 1}"}
        case "blank_quote":
            return {"quote": " "}
        case "swapped_id":
            other = next(name for name in exchange.retrieved if name != citation["chunk_id"])
            return _citation(exchange.assistant.chunks[other], citation["quote"])
    return {}
