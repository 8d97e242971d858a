"""How much of a claim's wording a passage holds. No model is needed."""

import re
import unicodedata
from collections.abc import Sequence

import sentencex

MOST_SENTENCES = 3
MOST_WORDS = 70

# Scripts without spaces count by the character.
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+"
)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|e|s|ly|y)$")
_STEM_LETTERS = 6
_FILLER = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|by|for|with|from|as|into|about|than|then|so|such|also"
    r"|is|are|was|were|be|been|being|has|have|had|do|does|did|can|could|may|might|will|would"
    r"|should|it|its|this|that|these|those|there|he|she|his|her|him|they|their|them|we|our|you"
    r"|your|who|which|what|when|where|while|how|s|however|additionally|furthermore|moreover"
)


def terms(text: str) -> set[str]:
    """Return the stems of the words that carry meaning."""
    words = _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", text)).lower())
    return {_stem(word) for word in words if not _FILLER.fullmatch(word)}


def coverage(claim: str, passage: str) -> float:
    """Return the share of the claim's terms that the passage has."""
    wanted = terms(claim)
    return len(wanted & terms(passage)) / len(wanted) if wanted else 0.0


def closest_sentences(claim: str, texts: Sequence[str]) -> str:
    """Return the few sentences that between them hold most of the claim's terms, in their own
    order.
    """
    lines = [line for text in texts for line in text.split("\n")]
    found = [part.strip() for line in lines for part in sentencex.segment("en", line)]
    sentences = [sentence for sentence in found if sentence]
    wanted = terms(claim)
    held = {index: terms(sentence) & wanted for index, sentence in enumerate(sentences)}
    chosen: list[int] = []
    words = 0
    while held and len(chosen) < MOST_SENTENCES:
        best = max(held, key=lambda index: len(held[index] & wanted) + len(held[index]) / 4)
        words += len(sentences[best].split())
        if chosen and (not held[best] & wanted or words > MOST_WORDS):
            break
        chosen.append(best)
        wanted -= held.pop(best)
    return " ".join(sentences[index] for index in sorted(chosen))


def _stem(word: str) -> str:
    return word.replace(",", "") if word[0].isdigit() else _ENDING.sub("", word)[:_STEM_LETTERS]
