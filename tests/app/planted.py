"""Logged answers with ordinary failures, and a fault to plant among them."""

import itertools
from datetime import timedelta

from django.utils import timezone

SURFACES = {"shop": 0.15, "help": 0.07, "legal": 0.25}  # The share of answers that go badly.
SLIPS = {"misquote": 4, "wrong number": 3, "invented id": 2, "dropped": 1, "cut": 1}
_GOODS = ("bicycles", "helmets", "lamps", "locks", "pumps", "saddles", "tyres", "baskets")
_TOPICS = list(itertools.product(("Refunds", "Repairs", "Exchanges", "Deliveries"), _GOODS))
_POPULARITY = [1 / rank for rank in range(1, len(_TOPICS) + 1)]


def answers(rng, count, version, days_ago, *, cuts_on=None, slips=SLIPS):
    """Given between the two `days_ago`. On the surface `cuts_on`, most prompts cut chunks."""
    records = []
    for _ in range(count):
        surface = rng.choice(list(SURFACES))
        slip = rng.choices(list(slips), list(slips.values()))[0]
        chance = 0.7 if rng.random() < SURFACES[surface] else 0.02
        if surface == cuts_on and rng.random() < 0.6:
            slip, chance = "cut", 0.6
        topics = dict.fromkeys(rng.choices(_TOPICS, _POPULARITY, k=rng.randint(3, 7)))
        given_at = timezone.now() - timedelta(days=rng.uniform(*days_ago))
        records.append(
            {
                "request_id": f"request-{rng.getrandbits(48):x}",
                "surface": surface,
                "created_at": given_at.isoformat(),
                "assembly_version": version,
                "model": rng.choice(["small", "large"]),
                **_exchange({topic: slip if rng.random() < chance else "" for topic in topics}),
            }
        )
    return records


def _exchange(slips_by_topic):
    chunks, shown, claims = [], [], []
    for (service, goods), slip in slips_by_topic.items():
        chunk_id = f"{goods}-{service.lower()}"
        opening = f"This part of the guide to {goods} is about {service.lower()} and their terms."
        fact = f"{service} of {goods} take {len(chunk_id)} days once our warehouse has the form."
        chunks.append({"chunk_id": chunk_id, "source_id": goods, "text": f"{opening} {fact}"})
        if slip != "dropped":
            shown.append(f"[{chunk_id}] {opening} {'' if slip == 'cut' else fact}")
        citation = {
            "chunk_id": "handbook-9" if slip == "invented id" else chunk_id,
            "quote": fact.replace("once", "before") if slip == "misquote" else fact,
        }
        days = 90 if slip == "wrong number" else len(chunk_id)
        claim = f"{service} of {goods} take {days} days."
        claims.append({"claim_text": claim, "citations": [citation]})
    prompt = "\n\n".join(["Answer from the sources.", *shown, "Question: How long does it take?"])
    return {"prompt": prompt, "chunks": chunks, "claims": claims}
