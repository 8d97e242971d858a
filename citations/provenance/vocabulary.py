"""Which texts hold all the words of a quote, for quotes too short for `Finder` to index."""

from collections import defaultdict
from collections.abc import Sequence

from citations.normalise import LINE_HYPHEN
from citations.provenance.quotes import Quote
from citations.provenance.words import WHOLE_WORDS


class Vocabulary:
    """A set of texts is an integer with a bit for each."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._all = (1 << len(texts)) - 1
        self._hyphenated = 0  # A word broken at a line's end can be read in several ways.
        self._holding: dict[str, int] = defaultdict(int)
        for index, text in enumerate(texts):
            bit = 1 << index
            if LINE_HYPHEN in text:
                self._hyphenated |= bit
            for word in set(WHOLE_WORDS.findall(text)):
                self._holding[word] |= bit

    def candidates(self, quote: Quote, most: int) -> list[int] | None:
        """Return the texts that may hold the quote, in order; None if there are more than
        `most`.
        """
        if LINE_HYPHEN in quote.text:
            return None
        found = self._hyphenated
        for spelling in quote.spellings():
            texts = self._all
            for word in WHOLE_WORDS.findall(spelling):
                texts &= self._holding.get(word, 0)
            found |= texts
        if found.bit_count() > most:
            return None
        indexes = []
        while found:
            indexes.append(found.bit_length() - 1)
            found ^= 1 << indexes[-1]
        return indexes[::-1]
