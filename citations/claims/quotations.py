"""Block quotations. One that is offered as a source's words is a single claim, and a quote."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from citations.claims.quotes import is_example_speech
from citations.claims.sentences import Sentence, Wording
from citations.markers.finding import QUOTATION
from citations.records import Span

# An alert's tag, a symbol, a label of a few words, or a first line in bold.
_CALL_OUT = re.compile(
    r"\[!\w+\]|[\u2139\u2190-\u2bff\U0001f000-\U0001faff]|(\*\*|__)[^*_\n]{1,60}(?:[:：!]\1|\1\s?(?:[:：–—-]|\Z))"
    r"|[*_]{0,3}(?:[^\s:：]{1,20} ){0,1}[^\s:：\d]{1,20}[*_]{0,3}\s?(?::(?!//)|：)"
)
_ATTRIBUTION = re.compile(r"(?:[—―–]|--)\s?")


class Statement(NamedTuple):
    """A sentence, or the sentences of a block quotation."""

    sentence: Sentence
    quote: str = ""


def statements(wording: Wording) -> list[Statement]:
    found: list[Statement] = []
    runs = groupby(wording.sentences(), lambda it: it.is_quotation and it.paragraph)
    for is_quotation, group in runs:
        sentences = list(group)
        lead = found[-1].sentence if found else None
        lead_in = wording.words(lead.span) if lead and is_quotation else ""
        if not is_quotation or is_example_speech(lead_in) or _is_call_out(sentences[0], wording):
            found += map(Statement, sentences)
        elif any(map(wording.markers_of, sentences)):
            found += _up_to_each_marker(sentences, wording)
        elif lead and lead_in.endswith((":", "：")) and wording.markers_of(lead):
            found[-1] = _joined([lead, *sentences], sentences, wording)
        else:
            found += map(Statement, sentences)
    return found


def _is_call_out(first: Sentence, wording: Wording) -> bool:
    return bool(_CALL_OUT.match(wording.words(first.span)))


def _up_to_each_marker(sentences: list[Sentence], wording: Wording) -> Iterator[Statement]:
    start = 0
    for end, sentence in enumerate(sentences, start=1):
        if wording.markers_of(sentence):
            yield _joined(sentences[start:end], sentences[start:end], wording)
            start = end
    yield from map(Statement, sentences[start:])


def _joined(whole: Sequence[Sentence], quoted: Sequence[Sentence], wording: Wording) -> Statement:
    texts = (wording.words(sentence.span) for sentence in quoted)
    quote = " ".join(text for text in texts if not _ATTRIBUTION.match(text))
    span = Span(whole[0].span.start, whole[-1].span.end)
    # Where it has quotation marks of its own, those say what is quoted.
    return Statement(
        whole[0]._replace(span=span), "" if QUOTATION.match(quote.lstrip("*_")) else quote
    )
