"""Records, their formats, and the checks that need no model."""

from collections.abc import Mapping
from typing import Any

__all__ = ["check"]


def check(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Run the checks that need no model: a row for each citation and each uncited claim.

    Raises `citations.formats.RecordError` if the record is not valid.
    """
    # Imported here so that using one small module of the package does not load them all.
    from citations.formats import parse_record
    from citations.gates import check_answer, result_rows

    answer = parse_record(record)
    return result_rows(answer, check_answer(answer))
