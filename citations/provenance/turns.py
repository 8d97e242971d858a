"""The turns of a prompt that a chat template has made into one string."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from citations.normalise import normalise
from citations.records import Chunk, Span

Mark = re.Match[str]  # Where a turn opens or closes. The group `assistant` opens one of its turns.


class _Template(NamedTuple):
    hint: str  # Every prompt in this template holds it, and looking for it is quick.
    marks: re.Pattern[str]


def _template(hint: str, assistant: str, others: str) -> _Template:
    return _Template(hint, re.compile(f"(?P<assistant>{assistant})|{others}"))


_TOKENS = (
    _template(  # ChatML, Phi-4 and Kimi.
        "<|im_",
        r"<\|im_(?:start|assistant)\|> ?assistant\b(?:<\|im_(?:sep|middle)\|>)?",
        r"<\|im_(?:start|end|user|system)\|>",
    ),
    _template(  # Llama 3 and 4.
        "header_",
        r"<\|(?:start_header_id|header_start)\|>\s?assistant\s?<\|(?:end_header_id|header_end)\|>",
        r"<\|(?:start_header_id|header_start|eo[tm](?:_id)?)\|>",
    ),
    _template(  # Llama 2 and Mistral, where the assistant speaks when the others have finished.
        "INST]",
        r"\[/(?:INST|TOOL_RESULTS)\]",
        r"\[(?:INST|TOOL_RESULTS|SYSTEM_PROMPT|AVAILABLE_TOOLS)\]|</s>",
    ),
    _template(  # Gemma.
        "turn>",
        r"(?:<start_of_turn>|<\|turn>) ?(?:model|assistant)\b|<tool_response\|>",
        r"<(?:start|end)_of_turn>|<\|turn>|<turn\|>|<\|tool_response>",
    ),
    _template(  # Phi-3, Zephyr and GLM.
        "<|assistant|>",
        r"<\|assistant\|>",
        r"<\|(?:system|user|tool|tool_response|observation|end|endoftext)\|>|</s>",
    ),
    _template(
        "<|start|>", r"<\|start\|>assistant\b", r"<\|(?:start|end|call|return)\|>"
    ),  # Harmony.
    _template(  # Granite.
        "<|start_of_role|>",
        r"<\|start_of_role\|>assistant<\|end_of_role\|>",
        r"<\|(?:start_of_role|end_of_text)\|>",
    ),
    _template("_TOKEN|>", r"<\|CHATBOT_TOKEN\|>", r"<\|(?:START|END)_OF_TURN_TOKEN\|>"),  # Command.
    _template(  # DeepSeek.
        "<｜",
        r"<｜(?:Assistant|tool▁outputs▁end)｜>",
        r"<｜(?:User|end▁of▁sentence|tool▁outputs?▁begin)｜>",
    ),
)
_LABELS = re.compile(
    r"(?:(?:^|(?<=<s>)|(?<=</s>)|(?<=\|>))[ \t]{0,8}+(?:#{2,3} ?|\*\*|GPT4 Correct )?"
    r"|(?<= )(?=USER:|ASSISTANT:))"
    r"(?:(?P<assistant>[Aa]ssistant|ASSISTANT|AI|ai|Bot|Chatbot|助手|(?<=## )Response)"
    r"|(?P<user>[Hh]uman|HUMAN|[Uu]ser|USER|用户|(?<=## )Instruction)"
    r"|[Ss]ystem|SYSTEM|[Tt]ool|[Ff]unction|Observation)(?:\*\*)?[:：](?:\*\*)?",
    re.MULTILINE,
)
_ASSISTANT_ENDINGS = ("sistant", "sistant**", "SISTANT", "AI", "ai", "Bot", "bot", "Response")
_NO_TEXT = re.compile(r"(?:\s|<[^<>\s]{1,40}>|\[gMASK\]|analysis|final)*+")
_PARAGRAPH = re.compile(r"\n[ \t\r]*+\n")
# A heading, a tag, a rule or a chunk's label, any of which may open the evidence.
_OPENS_SECTION = r"[ \t]*+(?:[^\n]{1,60}[:：][ \t\r]*+$|#|<\w|\[[^\]\n]{1,80}\]|---|===)"
_SECTION = re.compile(rf"\n[ \t\r]*+\n{_OPENS_SECTION}", re.MULTILINE)
_ANY_BREAK = re.compile(rf"{_PARAGRAPH.pattern}|\n{_OPENS_SECTION}", re.MULTILINE)
_DOCUMENT_LABEL = re.compile(r"\[[^\]\n]{1,80}\]|<\w+ |^\W*+(?:\w++ )?\d", re.MULTILINE)
_LONGEST_CUE = 200
_NEIGHBOURS = 40  # Characters beside a mark, by which it is known again in a chunk.


class Turn(NamedTuple):
    span: Span  # Without the template's marks.
    is_assistants: bool


def turns_of(text: str, chunks: Sequence[Chunk]) -> list[Turn]:
    """Split a prompt that a chat template made into turns. Any other prompt has none.

    A dialogue within a document makes no turns.
    """
    if ("<" in text and ("|>" in text or "turn>" in text or "｜>" in text)) or (
        "/" in text and "/INST]" in text
    ):
        found = (_own_marks(it.marks, text, chunks) for it in _TOKENS if it.hint in text)
        for marks in sorted(filter(None, found), key=lambda marks: marks[0].start()):
            if _has_text(chunks) or _frames(marks):
                return _between(marks)
    # Splitting is quicker than any pattern, and most prompts go no further.
    if any(it.endswith(_ASSISTANT_ENDINGS) for it in text.split(":")) or "助手" in text:
        marks = _own_marks(_LABELS, text, chunks)
        if _take_turns(marks) and (_has_text(chunks) or _is_outside_documents(marks)):
            return _with_history_closed(_between(marks), marks)
    return []


def _has_text(chunks: Sequence[Chunk]) -> bool:
    return any(chunk.text for chunk in chunks)


def _own_marks(pattern: re.Pattern[str], text: str, chunks: Sequence[Chunk]) -> list[Mark]:
    """Return the template's marks, without those that came in a chunk."""
    marks = list(pattern.finditer(text))
    if not any(mark["assistant"] for mark in marks):
        return []
    in_chunks: dict[tuple[str, str], set[str]] = {}
    for mark in (mark for chunk in chunks for mark in pattern.finditer(chunk.text)):
        before, name, after = _setting(mark)
        # A full side is enough, since the chunk may have been cut on the other.
        in_chunks.setdefault((before, name), set()).add("" if len(before) == _NEIGHBOURS else after)
        if len(after) == _NEIGHBOURS:
            in_chunks.setdefault(("", name), set()).add(after)
    return [mark for mark in marks if not (in_chunks and _is_among(mark, in_chunks))]


def _setting(mark: Mark) -> tuple[str, str, str]:
    """Return a mark with the text on either side of it."""
    text, reach = mark.string, 4 * _NEIGHBOURS
    before = normalise(text[max(0, mark.start() - reach) : mark.start()])
    after = normalise(text[mark.end() : mark.end() + reach])
    return before[-_NEIGHBOURS:], mark[0].strip(), after[:_NEIGHBOURS]


def _is_among(mark: Mark, settings: dict[tuple[str, str], set[str]]) -> bool:
    before, name, after = _setting(mark)
    beginnings = {after[:length] for length in range(len(after) + 1)}
    return any(
        beginnings & settings.get((before[start:], name), set()) for start in range(len(before) + 1)
    )


def _is_cue(mark: Mark) -> bool:
    """Say whether it opens the turn that the model is to write."""
    is_near_end = len(mark.string) - mark.end() <= _LONGEST_CUE
    return bool(mark["assistant"] and is_near_end and _NO_TEXT.fullmatch(mark.string, mark.end()))


def _opens(mark: Mark) -> bool:
    return bool(_NO_TEXT.fullmatch(mark.string, 0, mark.start()))


def _frames(marks: list[Mark]) -> bool:
    """Say whether the marks hold the whole prompt, and not just a document in the middle of it."""
    return _opens(marks[0]) or _is_cue(marks[-1])


def _between(marks: list[Mark]) -> list[Turn]:
    text = marks[0].string
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    turns = [Turn(Span(0, marks[0].start()), False)]
    for mark, end in zip(marks, ends, strict=True):
        turns.append(Turn(Span(mark.end(), end), bool(mark["assistant"])))
    return [turn for turn in turns if not _NO_TEXT.fullmatch(text, *turn.span)]


def _take_turns(marks: list[Mark]) -> bool:
    """Say whether these labels are those of a dialogue.

    Labels are common words, so they count only where the assistant always answers someone.
    """
    if not any(mark["user"] for mark in marks) or (marks[0]["assistant"] and not _opens(marks[0])):
        return False
    return not any(first["assistant"] and second["assistant"] for first, second in pairwise(marks))


def _is_outside_documents(marks: list[Mark]) -> bool:
    """Say whether a dialogue is the chat's own history.

    With no chunks to compare, a dialogue under a document's label is taken to be its text.
    """
    speakers = [mark for mark in marks if mark["user"] or mark["assistant"]]
    if any(first["user"] and second["user"] for first, second in pairwise(speakers)):
        return False
    first = speakers[0]
    lead_in = first.string[max(0, first.start() - 1000) : first.start()]
    return _frames(marks) and not _DOCUMENT_LABEL.search(_PARAGRAPH.split(lead_in)[-1])


def _with_history_closed(turns: list[Turn], marks: list[Mark]) -> list[Turn]:
    """End the last turn of a history.

    No label closes a turn, and a template may put its evidence after the last of a history.
    """
    last = max((index for index, turn in enumerate(turns) if turn.is_assistants), default=None)
    if last is None:
        return turns
    text, (start, end) = marks[0].string, turns[last].span
    if end == len(text):
        ending = _ANY_BREAK
    elif not text.endswith(("\n\n", "\n\r\n"), 0, text.rfind("\n", 0, start) + 1):
        ending = _PARAGRAPH  # Its turns are parted by less than that.
    elif marks[0]["user"] and _opens(marks[0]):
        return turns
    else:
        ending = _SECTION
    if found := ending.search(text, start, end):
        turns[last : last + 1] = (
            Turn(Span(start, found.start()), True),
            Turn(Span(found.start(), end), False),
        )
    return turns
