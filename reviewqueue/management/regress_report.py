"""The results of `regress`, for a person and for a CI service."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.core.management.color import Style

from judges.replay import Result, Status
from reviewqueue.management import junit
from reviewqueue.management.offline import counted, one_line, wrapped

_COUNTED_AS = {
    Status.FAILED: "failed",
    Status.ERROR: "with an error",
    Status.PASSED: "passed",
    Status.FIXED: "fixed",
    Status.KNOWN: "known to fail",
    Status.SKIPPED: "skipped",
}
_IN_JUNIT = {
    Status.FAILED: junit.FAILURE,
    Status.ERROR: junit.ERROR,
    Status.KNOWN: junit.SKIPPED,  # As test runners report an expected failure.
    Status.SKIPPED: junit.SKIPPED,
}
_FAILING = (Status.FAILED, Status.ERROR)


@dataclass
class Report:
    style: Style
    is_strict: bool
    shows_all: bool
    suite: junit.Suite = field(default_factory=lambda: junit.Suite("reviewqueue regressions"))
    statuses: Counter[Status] = field(default_factory=Counter)
    skips: Counter[str] = field(default_factory=Counter)

    @property
    def has_failed(self) -> bool:
        return any(self.statuses[status] for status in _FAILING)

    def add(self, result: Result) -> None:
        case, status = result.case, self._status(result)
        self.statuses[status] += 1
        if status is Status.SKIPPED:
            self.skips[result.message] += 1
        self.suite.add(
            f"{case.answer.surface}.{case.reason}",
            f"{case.name}: {one_line(case.claim[:80])}",
            _IN_JUNIT.get(status, ""),
            f"Known failure. {result.message}" if status is Status.KNOWN else result.message,
            f"Request: {case.answer.request_id}\nClaim: {case.claim}\n{result.message}",
        )

    def add_unread(self, place: str, message: str) -> None:
        self.statuses[Status.ERROR] += 1
        self.suite.add("unreadable", place, junit.ERROR, message)

    def _status(self, result: Result) -> Status:
        return Status.FAILED if self.is_strict and result.status is Status.KNOWN else result.status

    def case_lines(self, result: Result) -> Iterator[str]:
        case, status = result.case, self._status(result)
        if status not in _FAILING and not self.shows_all:
            return
        paint = (
            self.style.SUCCESS if status in (Status.PASSED, Status.FIXED) else self.style.WARNING
        )
        label = (self.style.ERROR if status in _FAILING else paint)(status.upper())
        about = (
            f"{case.name}, {case.reason}, {case.answer.surface}, request {case.answer.request_id}"
        )
        yield f"{label}  {one_line(about)}"
        yield from wrapped(f'"{case.claim}"', 2)
        yield from wrapped(result.message, 2)
        yield ""

    def summary_lines(self) -> Iterator[str]:
        for why, count in self.skips.most_common():
            yield f"{count:,} skipped: {one_line(why)}"
        if self.statuses[Status.KNOWN]:
            yield "Known failures count only with --strict; --all lists them."
        if self.statuses[Status.FIXED]:
            yield "Some known failures are fixed. To hold the gates to that, keep them with --save."
        counts = {status: self.statuses[status] for status in _COUNTED_AS}
        parts = ", ".join(f"{n:,} {_COUNTED_AS[status]}" for status, n in counts.items() if n)
        total = counted(self.statuses.total(), "case")
        yield f"{total}: {parts}." if parts else "The file has no cases."
