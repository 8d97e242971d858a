"""Reading labelled pairs from the files named on the command line."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from citations.formats import FormatError
from judges.pairs import BadRow, Labelled, read_pairs
from reviewqueue.errors import RefusedError
from reviewqueue.management import files
from reviewqueue.queries.intake import read_options


def read(names: Sequence[str], say: Callable[[str], None]) -> tuple[list[Labelled], int]:
    """Return the pairs, each placed in its file, and how many rows were refused.

    Those are named.
    """
    files.require_all(names)
    pairs, refused = [], 0
    for name in names:
        shown = "standard input" if name == files.STDIN else name
        try:
            for row in _rows(name):
                if isinstance(row, Labelled):
                    pairs.append(row._replace(place=f"{shown}, {row.place}"))
                elif not row.harmless:
                    refused += 1
                    say(f"{shown}, {row.place}: {row.message}")
        except FormatError as error:
            raise RefusedError(f"{shown}: {error}") from None
    return pairs, refused


def _rows(name: str) -> Iterator[Labelled | BadRow]:
    with nullcontext(sys.stdin.buffer) if name == files.STDIN else Path(name).open("rb") as file:
        yield from read_pairs(file, name, read_options(total="none"))
