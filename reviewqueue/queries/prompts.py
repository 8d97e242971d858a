"""The logged prompt for the viewer: a bounded part of it, opened at the span or the cut."""

from dataclasses import dataclass

from citations import explain, records
from citations.normalise import normalise
from citations.records import Span
from reviewqueue.highlights import first_span, marked, window_round
from reviewqueue.models import Answer, Entry
from reviewqueue.queries.evidence import record_of
from reviewqueue.queries.standing import Cited, Standing, standing_of

PAGE = 24_000  # Characters of the message in focus.
_GLIMPSE = 1_200  # Of each other message in a long prompt.
_MESSAGES_AROUND = 15

_FINDINGS = {
    explain.Found.SPAN: "The cited text is marked where the model saw it.",
    explain.Found.PART: "What reached the model of the cited chunk is marked.",
    explain.Found.LABEL: "Only the chunk's label was found.",
    explain.Found.ELSEWHERE: "The quote is marked, but this is not the cited chunk's place.",
    explain.Found.NOTHING: "The cited text is nowhere in this prompt.",
}
_CUT_BY_LOGGER = "The logger cut this prompt short."


@dataclass
class ShownMessage:
    index: int
    role: str
    html: str
    earlier: int | None  # The offsets at which the neighbouring parts start.
    later: int | None


@dataclass
class ShownPrompt:
    answer: Answer
    finding: str
    messages: list[ShownMessage]
    earlier_message: int | None
    later_message: int | None

    @property
    def why_incomplete(self) -> str:
        if not self.answer.prompt_truncated:
            return ""
        return str(self.answer.metadata.get("unverified_because") or _CUT_BY_LOGGER)


def shown_prompt(
    entry: Entry, normalised: bool, place: tuple[int, int] | None
) -> ShownPrompt | None:
    """Load what the prompt viewer shows for an entry.

    `place` is a message and an offset in it, for paging away from the citation.
    """
    standing = standing_of(entry.answer_id)
    return _shown(standing, standing.cited_of(entry), normalised, place)


def whole_prompt(
    answer: Answer, normalised: bool, place: tuple[int, int] | None
) -> ShownPrompt | None:
    return _shown(standing_of(answer.pk), None, normalised, place)


def _shown(
    standing: Standing, cited: Cited | None, normalised: bool, place: tuple[int, int] | None
) -> ShownPrompt | None:
    record = record_of(standing)
    if record.prompt is None:
        return None
    view = None
    if cited and cited.citation:
        citation = record.claims[cited.claim.index].citations[cited.citation.index]
        view = explain.locate_in_prompt(record, citation)
    messages = record.prompt.messages
    marks = _marks_by_message(view, len(messages))
    pointed = [*view.cuts, *view.marks] if view else []
    focus = min(
        place[0] if place else pointed[0].message_index if pointed else 0, len(messages) - 1
    )
    is_short = sum(len(message.text) for message in messages) <= PAGE
    first, last = max(0, focus - _MESSAGES_AROUND), min(len(messages), focus + _MESSAGES_AROUND + 1)
    shown = []
    for index in range(first, last):
        length = len(messages[index].text)
        size = PAGE if is_short or index == focus else _GLIMPSE
        if place and index == focus:
            window = Span(min(place[1], length), min(place[1] + PAGE, length))
        else:
            window = window_round(first_span(marks[index]), length, size)
        shown.append(_show(index, messages[index], marks[index], window, normalised))
    return ShownPrompt(
        standing.answer,
        _FINDINGS[view.found] if view else "",
        shown,
        first - 1 if first else None,
        last if last < len(messages) else None,
    )


def _marks_by_message(view: explain.PromptView | None, count: int) -> list[dict[str, list[Span]]]:
    marks: list[dict[str, list[Span]]] = [{} for _ in range(count)]
    if view:
        for kind, found in (("cut", view.cuts), ("quoted", view.marks), ("context", view.context)):
            for index, span in found:
                marks[index].setdefault(kind, []).append(span)
    return marks


def _show(
    index: int,
    message: records.Message,
    marks: dict[str, list[Span]],
    window: Span,
    normalised: bool,
) -> ShownMessage:
    text = message.text
    if normalised:
        plain = normalise(text[window.start : window.end])
        html = marked(
            plain, {"quoted": _find_again(text, marks.get("quoted", []), plain)}, len(plain)
        )
    else:
        html = marked(text, marks, window=window)
    earlier = max(0, window.start - PAGE) if window.start else None
    return ShownMessage(
        index, message.role, html, earlier, window.end if window.end < len(text) else None
    )


def _find_again(text: str, spans: list[Span], plain: str) -> list[Span]:
    pieces = (normalise(text[start : min(end, start + PAGE)]) for start, end in spans)
    return [
        Span(at, at + len(piece)) for piece in pieces if piece and (at := plain.find(piece)) >= 0
    ]
