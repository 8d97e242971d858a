"""The figures shown with a proposal.

The search compares like with like: one surface, earlier versions, what is not explained yet. A
reader takes "elsewhere" to mean everywhere else, so these are counted again without any of that.
"""

from collections import Counter
from typing import NamedTuple

from judges.statistics.proposals import LEAST_LIFT, Evidence, Finding
from reviewqueue.models import Entry


class Figures(NamedTuple):
    hits: int
    size: int
    other_hits: int
    other_size: int
    logged: bool  # The sizes are citations. Otherwise they are failures of any kind.
    other_imported: int  # Failures elsewhere that are in no logged citation.
    still_stands_out: bool  # Now that accepted entries, which are no failures, are left out.


def figures_of(finding: Finding, evidence: Evidence) -> Figures:
    logged = finding.contrast.logged
    failures = [row for row in evidence.failures if row.fields["state"] != Entry.State.ACCEPTED]
    traffic = failures
    if logged:
        needs_judge = evidence.needs_judge(finding.kind)
        traffic = [row for row in evidence.traffic if row.judged or not needs_judge]
    sizes: Counter[bool] = Counter()
    for row in traffic:
        sizes[row.has(finding.where)] += row.size
    of_kind = [row for row in failures if row.has(finding.kind)]
    hits = Counter(row.has(finding.where) for row in of_kind if row.logged or not logged)
    elsewhere = sum(not row.has(finding.where) for row in of_kind)
    with_accepted = sum(
        row.has(finding.kind) and not row.has(finding.where) for row in evidence.failures
    )
    expected = finding.contrast.expected * elsewhere / max(1, with_accepted)
    return Figures(
        *(hits[True], sizes[True], hits[False], sizes[False]),
        logged=logged,
        other_imported=elsewhere - hits[False],
        still_stands_out=hits[True] >= LEAST_LIFT * expected,
    )
