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
_ANSWER_AFTER_A_TAG = re.compile(rf"</[\w:-]{{1,40}}>\s*+(?={_ANSWER.pattern})", re.IGNORECASE)
# These may also hold the answer itself, so they are reasoning only when plain text follows.
_PREPARATION = re.compile(r"\s*+<(analysis|plan|planning)>.*?</\1>(?=\s*+[^<])", re.DOTALL)


def reasoning_spans(text: str) -> list[Span]:
    """Locate reasoning tags, tagged text before `<answer>`, and all before a lone closing tag."""
    opening = _ANSWER_AFTER_A_TAG.search(text) if text.lstrip().startswith("<") else None
    if opening and _ANSWER.search(text, 0, opening.start()):
        opening = None
    opening = opening or _PREPARATION.match(text)
    spans = [Span(0, opening.end())] if opening else []
    start = depth = 0
    for tag in _TAG.finditer(text, opening.end() if opening else 0):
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
