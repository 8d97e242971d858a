"""Sentences that tell a reviewer what became of a chunk."""

from citations.provenance.sighting import Seen

_EXCERPT = 40
IDS_LISTED = 8


def what_was_lost(name: str, text: str, seen: Seen, has_quote: bool) -> str:
    if not seen.passage:
        return f"The label of chunk {name} is in the prompt, but its text is not."
    ending = ", so the model never saw the quote." if has_quote else "."
    if not seen.unseen:
        return f"Chunk {name} was rewritten in the prompt, with words added or moved{ending}"
    start, end = seen.unseen[0]
    if len(seen.unseen) == 1 and end == len(text) and not seen.is_rewritten:
        where = f"after “{_last_words(text, start)}” ({start:,} of {len(text):,} characters)"
        return f"Chunk {name} was cut off {where}{ending}"
    if start == 0:
        what = "start and more" if len(seen.unseen) > 1 else "start"
        return f"Chunk {name} lost its {what}: it begins at “{_first_words(text, end)}”{ending}"
    change = "was rewritten" if seen.is_rewritten else "lost a part"
    return f"Chunk {name} {change} in the prompt after “{_last_words(text, start)}”{ending}"


def unknown_id(handle: str, offered: list[str]) -> str:
    listed = ", ".join(f"“{name}”" for name in offered[:IDS_LISTED])
    if len(offered) > IDS_LISTED:
        listed += " and more"
    known = "The only one is" if len(offered) == 1 else "Their ids are"
    return f"No retrieved chunk has the id “{handle}”. {known} {listed}."


def _last_words(text: str, end: int) -> str:
    words = text[max(0, end - _EXCERPT) : end].split()
    return "…" + " ".join(words[1:] or words) if end > _EXCERPT else " ".join(words)


def _first_words(text: str, start: int) -> str:
    words = text[start : start + _EXCERPT].split()
    return " ".join(words[:-1] or words) + "…"
