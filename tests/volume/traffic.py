"""Failures whose truth is known, and a reviewer who knows it."""

from reviewqueue.actions import holds, repeats
from reviewqueue.choices import Choice
from reviewqueue.models import Outcome
from reviewqueue.queries.filters import EntryFilter
from tests.making import distinct, run_jobs, send


def arrive(chance, count, real_share, score=None, **fields):
    """Sends distinct failures, and returns how many are real. The model's name tells which."""
    score = score or (lambda is_real: chance.gauss(30 if is_real else 60, 10))
    truths = [chance.random() < real_share for _ in range(count)]
    records = [
        distinct(
            request_id=f"{chance.getrandbits(60):x}",
            model="real" if is_real else "sound",
            score=score(is_real),
            **fields,
        )
        for is_real in truths
    ]
    assert send(*records).added == count
    return sum(truths)


def read(reviewer, count, order, **wanted):
    """Decides that many entries by the truth, and returns whether each was real."""
    found = []
    while len(found) < count and (entry := holds.take_next(reviewer, EntryFilter(**wanted), order)):
        found.append(entry.model == "real")
        choice = Choice(Outcome.REPAIR, repair="drop") if found[-1] else Choice(Outcome.ACCEPT)
        repeats.decide(entry, reviewer, choice)
        if len(found) % 10 == 0:
            run_jobs()
    return found
