"""How highlighting grows with its input. Run with `python -m tests.benchmarks.highlights`.

It fails if ten times the input costs more than fifteen times the CPU.
"""

import random
import sys
from functools import partial

from citations import explain, wording
from citations.records import Span
from reviewqueue import highlights
from tests.benchmarks.gates import cpu_seconds

MOST_GROWTH = 15
_LATIN = "aeioubdghklmnprst"
_CHINESE = [chr(code) for code in range(0x4E00, 0x6000)]


def prose(count, seed, letters=_LATIN, space=" ", stop=". "):
    draw = random.Random(seed)
    words = ["".join(draw.choices(letters, k=draw.randint(3, 8))) for _ in range(count)]
    return stop.join(space.join(words[at : at + 10]).capitalize() for at in range(0, count, 10))


def chinese(count, seed):
    return prose(count, seed, _CHINESE, "", "。")


def amounts(count, first):
    return " ".join(f"Lot {first + 2 * n} weighs." for n in range(count // 3))


def marks(count):
    spans = [Span(at, at + 3) for at in range(0, 6 * count, 6)]
    return partial(highlights.marked, "salt, " * count, {"lacking": spans}, 6 * count)


def misquoted(count):
    passage = prose(count, 1)
    return partial(explain.diff_quote, passage[: len(passage) // 2].replace("st", "ts"), passage)


def lead_in(count):
    answer = "The mill has:\n" + "- a wheel of oak\n" * count
    return partial(explain.lead_in, answer, Span(len(answer) - 15, len(answer) - 1))


JOBS = {
    "many marks": marks,
    "lacking words": lambda n: partial(wording.lacking, prose(n, 1), prose(n, 2)),
    "lacking characters": lambda n: partial(wording.lacking, chinese(n, 1), chinese(n, 2)),
    "lacking amounts": lambda n: partial(wording.lacking, amounts(n, 100), amounts(n, 101)),
    "closest sentence": lambda n: partial(wording.closest_sentence, prose(n, 1), prose(n, 2)),
    "closest, unspaced": lambda n: partial(wording.closest_sentence, chinese(n, 1), chinese(n, 2)),
    "a quote's place": lambda n: partial(explain.find_quote, prose(n, 1)[n:], prose(n, 1)),
    "a quote's differences": misquoted,
    "a repair's changes": lambda n: partial(highlights.changed, prose(n, 1), prose(n, 2)),
    "a claim's lead-in": lead_in,
}

if __name__ == "__main__":
    too_steep = []
    for name, job in JOBS.items():
        small, large = cpu_seconds(job(1_000), job(10_000), rounds=3)
        print(f"{name:24}{small * 1e3:8.1f} ms{large * 1e3:8.1f} ms{large / small:6.1f}x")
        too_steep += [name] * (large / small > MOST_GROWTH)
    if too_steep:
        sys.exit(f"Too steep: {', '.join(too_steep)}.")
