"""Explaining failures by the fields they share.

An explanation is a kind of failure (a reason, a suspect, or any) and a part of the traffic where
that kind is far more common than in the rest. The sharpest one is taken first, in its narrowest
form, and set aside with its traffic before the next is looked for, so that none overlap.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import log

from judges.statistics.contrasts import (
    LEAST_ANSWERS,
    PLACES,
    Comparison,
    Conditions,
    Contrast,
    Row,
    Spread,
    clustering,
)

SETUP = ("assembly_version", "chunking_strategy", "model")
FIELDS = (*SETUP, *PLACES)  # Of two that explain the same failures, the earlier is preferred.

LEAST_LIFT = 2.5
FALSE_ALARMS = 0.01  # The chance of any explanation in ordinary traffic, over all that are tried.
MOST_FINDINGS = 10
_NEARLY_ALL = 0.85
_KINDS = ("reason", "suspect")
_CATCH_ALL = "generation"  # A suspect that says less than its reasons do.


@dataclass(frozen=True)
class Finding:
    kind: Conditions
    where: Conditions
    contrast: Contrast

    @property
    def conditions(self) -> dict[str, str]:
        return {**self.kind, **self.where}


@dataclass(frozen=True)
class Evidence:
    failures: Sequence[Row]
    traffic: Sequence[Row]  # Logged citations, failed or not.
    versions: Sequence[str]  # Assembly versions, in the order they first appeared.
    needs_judge: Callable[[Conditions], bool]  # Such a kind can only occur in judged citations.
    is_policy: Callable[[Conditions], bool]  # Only some surfaces look for such a kind.


def explain(evidence: Evidence) -> list[Finding]:
    search = _Search(evidence)
    findings: list[Finding] = []
    while len(findings) < MOST_FINDINGS and (finding := search.take_next()):
        findings.append(finding)
    return findings


def _kinds_of(failure: Row) -> Iterator[tuple[str, str] | None]:
    yield None
    for name in _KINDS:
        if failure.fields.get(name, "") not in ("", _CATCH_ALL):
            yield name, failure.fields[name]


@dataclass
class _Kind:
    """One kind's failures, with the traffic in which it is not explained yet."""

    conditions: Conditions
    failures: list[Row]
    traffic: list[Row]


class _Search:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.failures = evidence, list(evidence.failures)
        self.explained: dict[tuple[str, str] | None, list[Conditions]] = defaultdict(list)
        tried = {
            (kind, row.fields["surface"], field, row.fields.get(field))
            for row in self.failures
            for kind in _kinds_of(row)
            for field in ("surface", *FIELDS)
        }
        self.enough = log(max(1, len(tried)) / FALSE_ALARMS)
        # Where failures stand in for traffic, the other kinds come in clusters too.
        self.clustering = clustering(Counter(r.answer for r in self.failures if not r.logged))
        self.spreads: dict[tuple[int, str], Spread] = {}

    def take_next(self) -> Finding | None:
        kinds = self._kinds()
        found = [finding for kind in kinds for finding in self._standing_out(kind)]
        if not found:
            return None
        finding = self._best_form_of(max(found, key=lambda f: f.contrast.sharpness), found)
        finding = self._narrowed(finding, next(k for k in kinds if k.conditions == finding.kind))
        conditions = finding.conditions
        for kind in {k for row in self.failures if row.has(conditions) for k in _kinds_of(row)}:
            self.explained[kind].append(finding.where)
        self.failures = [row for row in self.failures if not row.has(conditions)]
        return finding

    def _kinds(self) -> list[_Kind]:
        by_kind = defaultdict(list)
        for row in self.failures:
            for key in _kinds_of(row):
                by_kind[key].append(row)
        whole = [*self.evidence.traffic, *(row for row in self.failures if not row.logged)]
        judged = [row for row in whole if row.judged or not row.logged]
        self.spreads.clear()
        kinds = []
        for key, failures in by_kind.items():
            conditions = dict([key] if key else [])
            traffic = judged if self.evidence.needs_judge(conditions) else whole
            for where in self.explained[key]:
                failures = [row for row in failures if not row.has(where)]
                traffic = [row for row in traffic if not row.has(where)]
            if len(failures) >= LEAST_ANSWERS:
                kinds.append(_Kind(conditions, failures, traffic))
        return kinds

    def _spread(self, traffic: list[Row], field: str) -> Spread:
        """Return how traffic is spread over a field.

        It is kept, since most kinds share one list.
        """
        if (id(traffic), field) not in self.spreads:
            self.spreads[id(traffic), field] = Spread(traffic, field)
        return self.spreads[id(traffic), field]

    def _standing_out(self, kind: _Kind) -> Iterator[Finding]:
        by_surface = defaultdict(list)
        for row in kind.failures:
            by_surface[row.fields["surface"]].append(row)
        scopes = [({"surface": name}, rows) for name, rows in by_surface.items()]
        for scope, failures in [*scopes, ({}, kind.failures)] if len(scopes) > 1 else scopes:
            # How many fail in all depends on how many were judged, which varies with the setup.
            for field in FIELDS if kind.conditions else PLACES:
                traffic = self._spread(kind.traffic, field)
                for value, contrast in self._values_above(failures, traffic, field):
                    yield Finding(kind.conditions, {**scope, field: value}, contrast)
        if kind.conditions and not self.evidence.is_policy(kind.conditions):
            yield from self._surfaces_above(kind)

    def _surfaces_above(self, kind: _Kind) -> Iterator[Finding]:
        """Find the surfaces where one kind of failure has too large a share.

        A surface where everything fails more often has harder questions, not a fault.
        """
        mix = Comparison(kind.failures, self._spread(self.failures, "surface"), "surface")
        traffic = self._spread(kind.traffic, "surface")
        for name, contrast in self._values_above(kind.failures, traffic, "surface"):
            share = mix.contrast(name)
            if not share or share.hits >= LEAST_LIFT * share.expected:
                yield Finding(kind.conditions, {"surface": name}, contrast)

    def _values_above(
        self, failures: Sequence[Row], traffic: Spread, field: str
    ) -> Iterator[tuple[str, Contrast]]:
        comparison, versions = Comparison(failures, traffic, field), self.evidence.versions
        is_logged = all(row.logged for row in failures)
        if not is_logged:
            comparison.clustering = max(comparison.clustering, self.clustering)
        for value in comparison.frequent:
            contrast = comparison.contrast(value)
            # Later versions may have inherited the fault. And among failures alone, a new fault
            # would make every older kind look as if the earlier versions had caused it.
            looks_back = not (is_logged and self._is_clear(contrast))
            if field == "assembly_version" and value in versions and looks_back:
                contrast = comparison.contrast(value, versions[: versions.index(value) + 1])
            if contrast and self._is_clear(contrast):
                yield value, contrast

    def _is_clear(self, contrast: Contrast | None) -> bool:
        return (
            contrast is not None
            and contrast.hits >= max(LEAST_ANSWERS, LEAST_LIFT * contrast.expected)
            and contrast.evidence >= self.enough
        )

    def _best_form_of(self, lead: Finding, found: list[Finding]) -> Finding:
        """Pick, of the findings about the lead's failures, the narrowest that explains nearly
        most.
        """
        conditions = lead.conditions
        rows = [row for row in self.failures if row.has(conditions)]
        sample = rows[:: len(rows) // 200 + 1]
        rivals = [f for f in found if 2 * sum(r.has(f.conditions) for r in sample) > len(sample)]
        most = max(finding.contrast.excess for finding in rivals)
        return min((f for f in rivals if f.contrast.excess >= _NEARLY_ALL * most), key=_breadth)

    def _narrowed(self, finding: Finding, kind: _Kind) -> Finding:
        """Add each field in one value of which nearly all of these failures stand out again."""
        for field in FIELDS:
            if field in finding.where:
                continue
            failures = [row for row in kind.failures if row.has(finding.where)]
            traffic = Spread((row for row in kind.traffic if row.has(finding.where)), field)
            for value, inner in self._values_above(failures, traffic, field):
                if inner.hits >= _NEARLY_ALL * len(failures):
                    contrast = replace(finding.contrast, hits=inner.hits, size=inner.size)
                    finding = Finding(finding.kind, {**finding.where, field: value}, contrast)
        return finding


def _breadth(finding: Finding) -> tuple[int, int, bool, int]:
    return (
        next((rank for rank, name in enumerate(_KINDS) if name in finding.kind), len(_KINDS)),
        finding.contrast.size,
        "surface" not in finding.where,
        next((rank for rank, name in enumerate(FIELDS) if name in finding.where), len(FIELDS)),
    )
