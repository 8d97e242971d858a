"""The number check: each quantity of a claim must stand in a passage that it cites."""

from citations.numbers import vocabulary
from citations.numbers.matching import missing_numbers, missing_quantities
from citations.numbers.phrases import Table

__all__ = ["load_tables", "missing_numbers", "missing_quantities"]


def load_tables() -> None:
    """Load the words for units and numbers now. Otherwise their first use takes a second or two."""
    for table in vars(vocabulary).values():
        if isinstance(table, Table):
            table.load()
