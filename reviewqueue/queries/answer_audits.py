"""Whether an answer awaits its audit, what the audit is shown, and what it found."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Count

from citations import records
from judges.audit import Brief
from judges.chat.protocols import PROTOCOLS
from reviewqueue.models import JudgeState, Surface, User, Verdict
from reviewqueue.models.answer_audits import AnswerAudit
from reviewqueue.queries.evidence import Texts, chunks_of, claims_of
from reviewqueue.queries.judges import NO_JUDGE, judge_name
from reviewqueue.queries.standing import Check, Cited, Standing

ERROR = "error"  # The result of the whole answer's verdict, when no reply could be used.
_FAULTS = {
    "poisoned": "chunk carries instructions",
    "fabricated": "fabricated",
    "no_source": "no such source",
    "misrepresented": "misrepresented",
    "unsupported": "unsupported",
    "partly_supported": "partly supported",
}
_RISK_LOOKS = {"none": "good", "medium": "warn", "high": "bad", "critical": "bad"}


def auditor_name(surface: Surface) -> str:
    return surface.audit_judge or judge_name(surface)


def obstacle(surface: Surface) -> str:
    """Say why this surface's answers could not be audited, or return "" when they could."""
    name = auditor_name(surface)
    if name.partition(":")[0].strip() not in PROTOCOLS:
        return (
            f"The answer audit needs a chat judge, and {name} is not one. "
            "Give the audit openai:MODEL or anthropic:MODEL."
        )
    if judge_name(surface) == NO_JUDGE:
        return "The answer audit follows the gates, so the surface needs a judge for support too."
    return ""


def applies_to(standing: Standing) -> bool:
    answer = standing.answer
    is_whole = not (answer.is_failure or answer.erased_at)
    return answer.surface.audit_answers and answer.sampled and is_whole


def is_owed(standing: Standing) -> bool:
    """Say, in one query at most, whether this answer's audit is on and has no result yet."""
    if not applies_to(standing) or ((last := _latest(standing)) and last.result != ERROR):
        return False
    return AnswerAudit.objects.filter(pk=standing.answer.pk, state=AnswerAudit.State.OWED).exists()


def _latest(standing: Standing) -> Verdict | None:
    whole = (v for v in reversed(standing.verdicts) if v.gate == Check.AUDIT and not v.citation_id)
    return next(whole, None)


def brief_of(standing: Standing) -> Brief:
    answer, chunks = standing.answer, list(chunks_of(standing))
    passages = Texts(cited.passage_id for cited in standing if not chunks or cited.sibling_indexes)
    cited_chunks = {}
    for cited in standing:
        if not (citation := cited.citation):
            continue
        place = cited.claim.index, citation.index
        if citation.chunk and not cited.sibling_indexes:
            cited_chunks[place] = citation.chunk.index
        elif citation.chunk or not (standing.chunks or cited.is_stopped):
            # The passage stands in for a chunk where it joins several, or none were logged.
            like = (
                chunks[citation.chunk.index]
                if citation.chunk
                else records.Chunk("", citation.cited_id)
            )
            chunk = replace(like, text=passages[cited.passage_id])
            if chunk not in chunks:
                chunks.append(chunk)
            cited_chunks[place] = chunks.index(chunk)
    return Brief(
        claims_of(standing),
        chunks,
        cited_chunks,
        question=answer.question,
        answer=answer.text,
        reference_notes=answer.surface.reference_notes,
        high_stakes=answer.surface.high_stakes,
    )


@dataclass(frozen=True)
class Finding:
    faults: list[str]  # In words. With none, the audit found the citation sound.
    reason: str
    confidence: float | None
    statement: str = ""  # Of an uncited finding, where the screen shows no claim.


@dataclass(frozen=True)
class Shown:
    verdict: Verdict  # On the whole answer.
    findings: list[Finding]
    is_about_answer: bool

    @property
    def is_broken(self) -> bool:
        return self.verdict.result == ERROR

    @property
    def risk(self) -> str:
        return str(self.verdict.facts.get("risk", ""))

    @property
    def look(self) -> str:
        return _RISK_LOOKS.get(self.risk, "")

    @property
    def summary(self) -> str:
        return self.verdict.detail


def shown_for(standing: Standing, cited: Cited | None) -> Shown | None:
    """Return the audit's finding on a citation, or on the answer if `cited` is None."""
    if not (whole := _latest(standing)):
        return None
    if cited and cited.citation:
        # A labeller's audit of a citation has this gate too.
        own = [v for v in cited.verdicts if v.gate == Check.AUDIT and "faults" in v.facts]
        findings = [_of_citation(verdict) for verdict in own[-1:]]
    else:
        index = cited.claim.index if cited else None
        uncited = whole.facts.get("uncited", ())
        findings = [_of_uncited(facts) for facts in uncited if facts["claim"] == index]
    return Shown(whole, findings, is_about_answer=cited is None)


def _of_citation(verdict: Verdict) -> Finding:
    faults = [_FAULTS[fault] for fault in verdict.facts["faults"]]
    return Finding(faults, verdict.detail, verdict.facts["confidence"])


def _of_uncited(facts: dict[str, Any]) -> Finding:
    fault = f"uncited, {facts['severity']} severity"
    return Finding([fault], facts["reason"], facts["confidence"], facts.get("text", ""))


@dataclass(frozen=True)
class Progress:
    surface: Surface
    judge: str
    counts: dict[str, int]  # Of answers, by the state of their audit.
    trouble: JudgeState | None

    @property
    def obstacle(self) -> str:
        return obstacle(self.surface) if self.surface.audit_answers else ""


def progress(user: User) -> list[Progress]:
    """Report how far each surface's answer audit is, in three queries."""
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    audits = AnswerAudit.objects.filter(user.scope()).values_list("surface", "state")
    for surface_id, state, count in audits.annotate(Count("pk")):
        counts[surface_id][state] = count
    troubled = {s.name: s for s in JudgeState.objects.exclude(status=JudgeState.Status.WORKING)}
    return [
        Progress(
            surface,
            auditor_name(surface),
            counts[surface.pk],
            troubled.get(auditor_name(surface)) if surface.audit_answers else None,
        )
        for surface in Surface.objects.filter(user.scope("pk"))
    ]
