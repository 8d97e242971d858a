"""A chat judge's score: the probability that it gave to "yes"."""

import re
from collections.abc import Sequence

from citations.verdicts import Support
from judges.chat.messages import Token

_END_OF_THOUGHT = re.compile(r"</(?:think|thinking|reasoning)>|<\|channel\|>final", re.IGNORECASE)
_WORDS = {
    "yes": Support.YES,
    "no": Support.NO,
    **dict.fromkeys(("part", "partial", "partially"), Support.PARTIAL),
}


def chance_of_yes(tokens: Sequence[Token], verdict: Support) -> float | None:
    """Read at the token that says the verdict. None if there is no such token."""
    said = [token for token in _after_reasoning(tokens) if _word(token.text) == verdict]
    if not said or not (choices := said[0].choices):
        return None
    if yes := [chance for text, chance in choices.items() if _word(text) == Support.YES]:
        return min(sum(yes), 1.0)
    # It was too unlikely to be listed, so this is the most that it can have had.
    return max(min(*choices.values(), 1 - sum(choices.values())), 0.0)


def _word(token: str) -> Support | None:
    return _WORDS.get(re.sub(r"[\W_]", "", token).lower())


def _after_reasoning(tokens: Sequence[Token]) -> Sequence[Token]:
    text = "".join(token.text for token in tokens)
    left = max((found.end() for found in _END_OF_THOUGHT.finditer(text)), default=0)
    for index, token in enumerate(tokens):
        if left <= 0:
            return tokens[index:]
        left -= len(token.text)
    return ()
