"""DeepEval's rows, which join their contexts with bars and spell a source into the text."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from citations.formats import values
from citations.formats.fields import is_plain, squeezed, understand
from citations.formats.options import Options

_WITH_SOURCE = re.compile(r"deepeval_source=(.*?),deepeval_context=(.*)", re.DOTALL)
_TABLE_RULE = re.compile(r" *+(?:\| *+)?:?-++:? *+(?:\| *+:?-++:? *+)*+\|?\s*+")
_BAR = re.compile(r"\|")


def chunks_of(row: values.Fields, options: Options) -> list[Any] | None:
    """Return the chunks of a DeepEval row, or None if it is anyone else's."""
    if is_plain(row, options.columns):
        return None
    headers = {squeezed(key): key for key in row if isinstance(key, str)}
    header = headers.get("retrievalcontext")
    if header is None or "actualoutput" not in headers:
        return None
    if understand(list(headers.values()), options.columns).get(header) != "chunks":
        return None
    if values.is_unset(row[header]):
        header = headers.get("context", header)
    contexts = values.unpacked(row[header])
    if not isinstance(contexts, list) and isinstance(row[header], str):
        contexts = [] if values.is_unset(contexts) else _split(row[header], options.limits.chunks)
    values.check_bounds({"chunks": contexts}, options.limits)
    return list(map(_chunk, contexts)) if isinstance(contexts, list) else None


def _chunk(context: Any) -> Any:
    found = _WITH_SOURCE.match(context) if isinstance(context, str) else None
    return {"text": found[2], "source_id": found[1]} if found else context


def _split(joined: str, most: int) -> list[str]:
    """Split DeepEval's joined contexts. It stops one past `most`, which has the row refused."""
    cuts = (-1, *islice(_separators(joined), most), len(joined))
    return [joined[before + 1 : end] for before, end in pairwise(cuts)]


def _separators(joined: str) -> Iterator[int]:
    """Find the bars that separate contexts.

    DeepEval escapes no bar, so those of a Markdown table are told by the rule under its head.
    """
    start = per_row = 0
    opening = ""
    for line, below in pairwise([*joined.split("\n"), ""]):
        first, last = 0, line.count("|")  # Of the line's bars, those that part chunks.
        if last >= per_row and line.lstrip().startswith(opening):
            first = per_row
        if not first or first < last:
            per_row = below.count("|") if _TABLE_RULE.fullmatch(below) else 0
            opening = "|" if below.lstrip().startswith("|") else ""
            last = max(first, last - per_row)
        yield from (start + bar.start() for bar in islice(_BAR.finditer(line), first, last))
        start += len(line) + 1
