"""Reading a chat judge's reply. In doubt there is no verdict."""

import json
import re

from citations.verdicts import Support

_THOUGHT_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```(?:\w*\n|json)?(.*)```", re.DOTALL)
_DECORATION = str.maketrans("’", "'", '*_`#"“”')
_VERDICT_KEYS = {"verdict", "answer", "label", "support"}
_OPENING = re.compile(
    r"""
    (?:(?:the\ )?(?:final\ )?(?:answer|verdict)(?:\s*:|\ is:?)\s*)?
    ['\[]?(?P<word>yes|no|partial)(?:(?<=partial)(?:ly)?(?:\ support(?:ed)?)?)?['\]]?
    (?:$|[ \t]*[.,;:!。(–—\r\n]|\ -\ )  # The word stands alone, unlike that in "no idea".
    """,
    re.VERBOSE,
)
# Before a noun, as in "gives no date", "no" is not a verdict.
_NAMED = {
    Support.YES: re.compile(r"\byes\b"),
    Support.PARTIAL: re.compile(r"\bpart(?:ial|ially|ly)\b"),
    Support.NO: re.compile(r"\bno\b(?! (?!or\b|and\b|is\b|if\b|because\b)\w)"),
}
_DOUBT = re.compile(
    r"\?|\b(?:sorry|apolog\w+|unsure|not sure|no idea|maybe|perhaps|i (?:can't|cannot|don't))\b"
)
# A false pass is the costly mistake, so a "yes" may not be qualified at all.
_QUALIFIER = re.compile(
    r"n't\b|\b(?:but|however|although|though|except|unless|if|assuming|only|mostly|some|somewhat"
    r"|part|probably|likely|no|not|cannot|unsupported|contradict\w*)\b"
)


def without_reasoning(reply: str) -> str | None:
    """Return the reply less its inline reasoning; None when the reasoning never ends."""
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _THOUGHT_TAG.finditer(reply):
        closes = bool(tag[1])
        if not closes and not thinking:
            kept.append(reply[start : tag.start()])
        elif closes and not thinking:
            kept.clear()  # Some chat templates write the opening tag into the prompt.
        start, thinking = tag.end(), not closes
    return None if thinking else " ".join([*kept, reply[start:]]).strip()


def without_fence(text: str) -> str:
    fenced = _FENCE.fullmatch(text)
    return fenced[1].strip() if fenced else text


def read_verdict(reply: str) -> Support | None:
    """Return `yes`, `partial` or `no` when the reply says just one of them, else None."""
    text = without_fence(without_reasoning(reply) or "")
    return _read_json(text) if text.startswith("{") else _read_prose(text)


def _read_json(text: str) -> Support | None:
    try:
        fields = json.loads(text, object_pairs_hook=list)  # A dict would hide a repeated key.
    except (ValueError, RecursionError):
        return None
    verdicts = {
        _read_prose(value) if isinstance(value, str) else None
        for key, value in fields
        if key.lower() in _VERDICT_KEYS
    }
    return verdicts.pop() if len(verdicts) == 1 else None


def _read_prose(text: str) -> Support | None:
    text = text.translate(_DECORATION).strip().lower()
    opening = _OPENING.match(text)
    if not opening:
        return None
    verdict, rest = Support(opening["word"]), text[opening.end() :]
    names_another = any(word.search(rest) for other, word in _NAMED.items() if other != verdict)
    qualified = verdict is Support.YES and _QUALIFIER.search(rest)
    return None if names_another or qualified or _DOUBT.search(rest) else verdict
