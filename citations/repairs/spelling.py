"""Write a marker again with other handles, in the style that the answer uses."""

import re
from collections.abc import Sequence

from citations.markers.spellings import LINK, SUPERSCRIPTS, body_of, is_prose, items_of
from citations.provenance.naming import LABEL_PREFIX, is_number

_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)
_FRAME = re.compile(r"((?:<sup>)?[\^\[【［〔(（]*)(.*?)([\]】］〕)）]*(?:</sup>)?)", re.DOTALL)


def respell(marker: str, old: Sequence[str], new: Sequence[str]) -> str:
    """A marker that named the `old` handles, naming the `new` ones, of which there are some."""
    if marker.startswith("\ue200"):
        return "\ue200cite\ue202" + "\ue202".join(new) + "\ue201"
    if marker[0] in SUPERSCRIPTS and all(map(is_number, new)):
        return ",".join(new).translate(_RAISED)
    links = [link[0] for link in LINK.finditer(marker)]
    if marker.startswith("([") and len(links) == len(old) and not set(old).isdisjoint(new):
        kept = dict(zip(old, links, strict=True))
        return f"({', '.join(kept.get(handle, f'[{handle}]') for handle in new)})"
    if is_prose(marker):
        return _in_prose(marker, new)
    frame = _FRAME.fullmatch(marker)
    if not frame or not frame[1] or "](" in marker or "†" in marker:
        return f"[{', '.join(new)}]"  # The old link or line numbers would be wrong.
    separator = re.search(r"[,;，、] ?", marker)
    listed = (separator[0] if separator else ", ").join(_labelled(items_of(body_of(marker)), new))
    return f"{frame[1]}{listed}{frame[3]}"


def _in_prose(marker: str, handles: Sequence[str]) -> str:
    noun = marker.split()[0].removesuffix(":").removesuffix("s")
    if len(handles) == 1:
        return f"{noun} {handles[0]}"
    return f"{noun}s {', '.join(handles[:-1])} and {handles[-1]}"


def _labelled(items: list[str], handles: Sequence[str]) -> list[str]:
    found = LABEL_PREFIX.match(items[0]) if items else None
    label = found[0] if found else ""
    if label[-1:].isalpha():  # The "doc" of doc1 suits only a number.
        return [label + handle if is_number(handle) else handle for handle in handles]
    if label[-1:] not in " :：#=":
        return list(handles)
    if all(item.startswith(label) for item in items[1:]) and len(items) > 1:
        return [label + handle for handle in handles]
    return [label + handles[0], *handles[1:]]
