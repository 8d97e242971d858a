"""What the support gate asks a judge. The server and the `check` command both use it."""

from collections.abc import Sequence
from typing import NamedTuple

from citations import explain
from citations.verdicts import Support
from judges.base import Pair

LONG_PASSAGE = 8_000
_MARGIN = 3_000
_CUT = "[…]"


class Passage(NamedTuple):
    text: str
    quote: str | None = None

    def under(self, heading: str) -> "Passage":
        """Put the passage below its heading in the prompt, such as its title and date, which is
        never cut.
        """
        return Passage(f"{heading}\n{self.shown}") if heading and self.text else self

    @property
    def shown(self) -> str:
        """Return the whole text, or of a long one the part round the quote, with each cut
        marked.
        """
        if len(self.text) <= LONG_PASSAGE or not self.quote:
            return self.text
        if not (spans := explain.find_quote(self.quote, self.text)):
            return self.text
        start, end = max(0, spans[0].start - _MARGIN), spans[-1].end + _MARGIN
        before = f"{_CUT} " if start else ""
        after = f" {_CUT}" if end < len(self.text) else ""
        return f"{before}{self.text[start:end]}{after}"


def alone(claim: str, passage: Passage) -> Pair:
    return Pair(claim, passage.shown)


def together(claim: str, judged: Sequence[tuple[Passage, Support]]) -> Pair | None:
    """Return the one further question, owed when a claim cites several passages and none is
    enough.
    """
    passages = list(dict.fromkeys(passage.shown for passage, _ in judged))
    verdicts = {support for _, support in judged}
    if len(passages) < 2 or Support.YES in verdicts or verdicts == {Support.ERROR}:
        return None
    return Pair(claim, "\n\n".join(passages))
