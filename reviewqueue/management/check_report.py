"""The results of `check`, counted and written for a person."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.core.management.color import Style

from citations.gates import INCOMPLETE
from citations.reasons import ReasonCode, describe
from citations.verdicts import Provenance, Support
from judges.checking import Row
from reviewqueue.management.offline import counted, one_line, wrapped

FAILED, ERROR, UNCITED, PASSED = "FAIL", "ERROR", "UNCITED", "PASS"
PENDING, UNVERIFIED, UNCHECKED = "PENDING", "UNVERIFIED", "UNCHECKED"
CUT = "INCOMPLETE"

_COUNTED_AS = {
    FAILED: "failed",
    ERROR: "with a judge error",
    PASSED: "passed",
    UNVERIFIED: "supported with provenance unverified",
    PENDING: "pending",
    UNCHECKED: "with no passage to judge",
    CUT: "not settled by an incomplete passage",
}


def standing(row: Row) -> str:
    """Name a row's result. Only a citation that passed both gates has passed."""
    if row["provenance"] is None:
        return UNCITED
    if row["reason"]:
        return ERROR if row["reason"] == ReasonCode.JUDGE_ERROR else FAILED
    if row["support"] == Support.SKIPPED and INCOMPLETE in row["detail"]:
        return CUT
    if row["support"] != Support.YES:
        return PENDING if row["support"] == Support.PENDING else UNCHECKED
    return PASSED if row["provenance"] == Provenance.PASS else UNVERIFIED


@dataclass
class Report:
    style: Style
    require_citations: bool
    shows_all: bool
    records: int = 0
    refused: int = 0
    unjudged: int = 0
    standings: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)  # Of the rows that fail the run.

    def add(self, rows: Sequence[Row]) -> None:
        self.records += 1
        self.unjudged += sum(row["support"] == Support.PENDING for row in rows)
        self.standings.update(map(standing, rows))
        self.reasons.update(row["reason"] for row in rows if self._fails(row))

    def _fails(self, row: Row) -> bool:
        return bool(row["reason"]) and (self.require_citations or standing(row) != UNCITED)

    def record_lines(self, place: str, rows: Sequence[Row]) -> Iterator[str]:
        if not (shown := [row for row in rows if self.shows_all or self._fails(row)]):
            return
        yield self.style.MIGRATE_LABEL(one_line(f"{place}: request {rows[0]['request_id']}"))
        claim = None
        for row in shown:
            if row["claim"] != claim:
                claim = row["claim"]
                yield from wrapped(f'"{claim}"', 2)
            yield from self._row_lines(row)
        yield ""

    def _row_lines(self, row: Row) -> Iterator[str]:
        word = standing(row)
        paint = self.style.SUCCESS if word == PASSED else self.style.WARNING
        label = (self.style.ERROR if self._fails(row) else paint)(word)
        if word == UNCITED:
            yield f"    {label}  {row['detail']}"
            return
        cited = f"cites {one_line(row['chunk_id']) or 'no id'}"
        verdicts = f"provenance {row['provenance']}, support {row['support']}"
        yield "    " + "  ".join(filter(None, (label, row["reason"], cited, f"({verdicts})")))
        yield from wrapped(row["detail"], 6 + len(word))

    def reason_lines(self) -> Iterator[str]:
        if not self.reasons:
            return
        digits, width = len(f"{max(self.reasons.values()):,}"), max(map(len, self.reasons))
        for code, count in self.reasons.most_common():
            yield f"{count:>{digits},}  {code:<{width}}  {describe(code).usual_fix}"
        yield ""

    def summary(self) -> str:
        counts = {word: count for word in _COUNTED_AS if (count := self.standings[word])}
        line = f"{counted(sum(counts.values()), 'citation')} in {counted(self.records, 'record')}"
        parts = ", ".join(f"{count:,} {_COUNTED_AS[word]}" for word, count in counts.items())
        sentences = [f"{line}: {parts}." if parts else f"{line}."]
        if uncited := self.standings[UNCITED]:
            note = "" if self.require_citations else " (allowed without --require-citations)"
            sentences.append(f"{counted(uncited, 'uncited claim')}{note}.")
        if self.refused:
            sentences.append(f"{counted(self.refused, 'record')} refused.")
        return " ".join(sentences)
