"""One result for a handle that names several chunks, as when a page was split."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from citations.normalise import UNSPACED
from citations.reasons import ReasonCode
from citations.results import ProvenanceResult
from citations.stems import FUNCTION_WORDS, stem
from citations.verdicts import Provenance

_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|(\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+)")
_MOST_JOINED = 4
_NUMBER_WEIGHT = 3
# Of a chunk that lacks the quote, these say nothing about whether it reached the prompt.
_LACKS_QUOTE = (ReasonCode.WRONG_CHUNK, ReasonCode.QUOTE_MISMATCH, ReasonCode.SPAN_OUTSIDE_CONTEXT)


def as_one(results: Sequence[ProvenanceResult], claim: str) -> ProvenanceResult:
    """Lead with the chunk that fits the claim best, of those that passed if any did."""
    wanted = _terms(claim)
    ranked = sorted(results, key=lambda it: (_standing(it), -_weight(wanted & _terms(it.passage))))
    best = ranked[0]
    siblings = [it for it in ranked[1:] if it.passage and it.passage != best.passage]
    if best.verdict is not Provenance.FAIL:
        best = replace(best, passage=_needed(best, siblings, wanted))
    return replace(
        best,
        sibling_indexes=tuple(it.chunk_index for it in siblings if it.chunk_index is not None),
        siblings_seen=tuple(it.passage for it in siblings),
    )


def _standing(result: ProvenanceResult) -> tuple[bool, bool, bool, bool]:
    failed = result.verdict is Provenance.FAIL
    return failed, result.reason in _LACKS_QUOTE, not result.passage, bool(result.detail)


def _needed(best: ProvenanceResult, others: list[ProvenanceResult], wanted: frozenset[str]) -> str:
    """Return the best passage, and those that hold what it lacks of the claim."""
    passages = [best.passage]
    lacking = wanted - _terms(best.passage)
    rest = [other.passage for other in others]
    # Words cannot choose between chunks for a claim that is reworded or in another language.
    is_unlike = 2 * len(lacking) > len(wanted)
    while rest and len(passages) < _MOST_JOINED:
        passage = max(rest, key=lambda text: _weight(lacking & _terms(text)))
        if not is_unlike and _weight(lacking & _terms(passage)) < 2:
            break
        passages.append(passage)
        rest.remove(passage)
        lacking -= _terms(passage)
        is_unlike = is_unlike and 2 * len(lacking) > len(wanted)
    return "\n\n".join(passages)


def _weight(terms: frozenset[str]) -> int:
    return sum(_NUMBER_WEIGHT if term[0].isdecimal() else 1 for term in terms)


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    words = {pair or word for pair, word in _TERM.findall(text.casefold())}
    return frozenset(map(stem, words - FUNCTION_WORDS))
