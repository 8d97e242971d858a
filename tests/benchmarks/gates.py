"""What the deterministic checks cost. Run with `python -m tests.benchmarks.gates`."""

import json
import random
import time
from functools import partial

from citations.formats import parse_record
from citations.gates import check_answer
from citations.provenance import ProvenanceGate
from tests.needs import PUBLIC_DATA


def cpu_seconds(*jobs, rounds):
    """The best time of each job. They take turns, so a busy machine slows them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            started = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - started)
    return best


def bare_search(answer):
    prompt = " ".join("\n".join(message.text for message in answer.prompt.messages).split())
    return [
        (citation.chunk_id in prompt, " ".join((citation.quote or "").split()) in prompt)
        for claim in answer.claims
        for citation in claim.citations
    ]


def provenance_only(answer):
    gate = ProvenanceGate(answer)
    return [gate.check_claim(claim) for claim in answer.claims]


def run_each(check, answers):
    for answer in answers:
        check(answer)


def compare_with_bare_search():
    path = PUBLIC_DATA / "provenance" / "answers.jsonl"
    if not path.exists():
        print("Skipped the comparison: it needs the public data sets; set REVIEWQUEUE_TEST_DATA.")
        return
    with path.open(encoding="utf-8") as lines:
        answers = [parse_record(json.loads(line)) for line in lines]
    checks = {"bare search": bare_search, "provenance": provenance_only, "all checks": check_answer}
    jobs = [partial(run_each, check, answers) for check in checks.values()]
    seconds = cpu_seconds(*jobs, rounds=25)
    for name, took in zip(checks, seconds, strict=True):
        print(f"{name:12}{took / len(answers) * 1e6:6.0f} µs an answer {took / seconds[0]:5.1f}x")


def large_answer(chunk_count, cite_all):
    """Chunks of 2.5 KB. A third are cut and a third dropped; the last is whole and cited."""
    draw = random.Random(0)
    words = [
        "".join(draw.choices("abcdefghiklmnoprstu", k=draw.randint(2, 9))) for _ in range(5000)
    ]
    texts = [" ".join(draw.choices(words, k=385)) for _ in range(chunk_count)]
    shown = [(text, text[:1200], None)[(chunk_count - 1 - n) % 3] for n, text in enumerate(texts)]
    if not cite_all:
        shown = texts
    cited = range(chunk_count) if cite_all else [chunk_count - 1]
    return parse_record(
        {
            "prompt": "\n\n".join(f"Source {n}:\n{text}" for n, text in enumerate(shown) if text),
            "chunks": [{"chunk_id": str(n), "text": text} for n, text in enumerate(texts)],
            "claims": [
                {
                    "claim_text": "It says so.",
                    "citations": [{"chunk_id": str(n), "quote": texts[n][-80:].partition(" ")[2]}],
                }
                for n in cited
            ],
        }
    )


def measure_growth():
    for name, cite_all in (("span last", False), ("every chunk cited, most cut or dropped", True)):
        jobs = [partial(check_answer, large_answer(count, cite_all)) for count in (200, 2000)]
        small, large = cpu_seconds(*jobs, rounds=5)
        print(
            f"{name}: 500 KB {small * 1e3:.0f} ms, 5 MB {large * 1e3:.0f} ms, {large / small:.1f}x"
        )


if __name__ == "__main__":
    compare_with_bare_search()
    measure_growth()
