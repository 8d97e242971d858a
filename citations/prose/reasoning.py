"""Where a model thought aloud before it answered."""

import re

from citations.records import Span

_WORD = (
    r"(?:\w+:)?(?:inner_|internal_)?"
    r"(?:think(?:ing)?|thoughts?(?:_process)?|reasoning|reflection|scratch_?pad|monologue)"
)
_TAG = re.compile(
    rf"""
      (?P<opens><{_WORD}(?:\s[^<>\n]{{0,200}})?> | \[THINK\] | ◁think▷
        | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|>analysis<\|message\|>
        | <details\ type="reasoning"[^<>]{{0,200}}>)
    | </{_WORD}\s?> | \[/THINK\] | ◁/think▷ | <\|(?:end_of_thought|end_thinking)\|>
    | <\|channel\|>final<\|message\|> | (?P<shared></details>)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ANSWER = re.compile(r"<(?:final_)?(?:answer|response|output)>", re.IGNORECASE)


def reasoning_spans(text: str) -> list[Span]:
    """What stands in reasoning tags, and all before a closing tag that nothing opened."""
    spans: list[Span] = []
    start = depth = 0
    for tag in _TAG.finditer(text):
        if text.endswith("`", 0, tag.start()) and text.startswith("`", tag.end()):
            continue
        if tag["opens"]:
            start, depth = start if depth else tag.start(), depth + 1
        elif tag["shared"] and not (depth and text.startswith("<details", start)):
            continue
        elif not depth:
            spans = [Span(0, tag.end())]
        elif not (depth := depth - 1):
            spans.append(Span(start, tag.end()))
    if depth and not text[text.rfind("\n", 0, start) + 1 : start].strip():
        answer = _ANSWER.search(text, start)  # Without one, the model was cut off while thinking.
        spans.append(Span(start, answer.start() if answer else len(text)))
    return spans
