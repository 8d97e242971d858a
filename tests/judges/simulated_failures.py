"""Invented traffic for the search that proposes causes, with or without a planted fault."""

import random
from collections import Counter

from judges.statistics.contrasts import Row
from judges.statistics.proposals import Evidence

VERSIONS = ["v39", "v40", "v41", "v42"]
REASONS = {
    "partial_support": 5,
    "no_support": 3,
    "number_mismatch": 1,
    "quote_mismatch": 1,
    "span_not_in_prompt": 0.5,
}
SURFACES = {"shop": 1.0, "help": 0.4, "legal": 2.0}  # How hard each one's questions are.
SOURCES = range(150)
POPULARITY = [1 / (rank + 1) for rank in SOURCES]


def simulate(seed, answers=1500, logged=True, faults=()):
    """A fault is (conditions, reasons, the share of answers it strikes).

    Most failures come in a few bad answers, whose citations fail together and for one reason.
    """
    rng = random.Random(seed)
    failures, traffic = [], Counter()
    for answer in range(answers):
        surface = rng.choice(list(SURFACES))
        setup = {
            "surface": surface,
            "assembly_version": VERSIONS[answer * len(VERSIONS) // answers],
            "model": rng.choice(["small", "large", "large", "other"]),
            "chunking_strategy": rng.choice(["fixed", "semantic"]),
        }
        chance = 0.8 if rng.random() < 0.1 * SURFACES[surface] else 0.02
        usual, luck = rng.choices(list(REASONS), list(REASONS.values()))[0], rng.random()
        read = rng.choices(SOURCES, POPULARITY, k=3)
        for _ in range(rng.choice([1, 2, 3, 4, 6, 15])):
            source = f"{surface}-{rng.choice(read)}"
            row = Row(
                setup | {"source_id": source, "chunk_id": f"{source}-{rng.randrange(4)}"}, logged
            )
            traffic[tuple(row.fields.items())] += 1
            reason = usual if rng.random() < chance else ""
            for conditions, reasons, share in faults:
                if row.has(conditions) and luck < share and rng.random() < 0.7:
                    reason = rng.choice(reasons)
            if reason:
                suspect = "truncation" if reason.endswith("not_in_prompt") else ""
                fields = {**row.fields, "reason": reason, "suspect": suspect}
                failures.append(Row(fields, logged, answer))
    rows = [Row(dict(fields), True, size=size, judged=True) for fields, size in traffic.items()]
    return Evidence(failures, rows if logged else [], VERSIONS, lambda _: False, lambda _: False)
