"""The number check: each quantity of a claim must stand in a passage that it cites."""

from citations.numbers.matching import missing_numbers, missing_quantities

__all__ = ["missing_numbers", "missing_quantities"]
