"""What can be exported. The command and the download page share this table."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reviewqueue.models import User
from reviewqueue.queries import calibration, exports, regressions, repairs
from reviewqueue.queries.filters import EntryFilter


class Export(NamedTuple):
    about: str
    columns: Sequence[str]
    rows: Callable[[User], Iterator[exports.Row]]


EXPORTS = {
    "queue": Export(
        "The open entries, as failure records that import again.",
        exports.ENTRY_COLUMNS,
        lambda user: exports.queue_rows(user, EntryFilter()),
    ),
    "decisions": Export(
        "Every decision and undo, with who made it and when.",
        exports.DECISION_COLUMNS,
        exports.decision_rows,
    ),
    "samples": Export(
        "Labelled pairs of claim and passage.", calibration.SAMPLE_COLUMNS, calibration.sample_rows
    ),
    "repairs": Export(
        "Each repaired answer beside its original.", repairs.REPAIR_COLUMNS, repairs.repair_rows
    ),
    "regressions": Export(
        "Decided incidents with their expected results, for the regress command.",
        regressions.REGRESSION_COLUMNS,
        regressions.regression_rows,
    ),
}
