"""What judging the stored citations under other thresholds would do to the open queue.

These are the rules of `jobs/calibration.py` and `actions/entries.py`, as counts.
"""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from citations.reasons import REASONS, Gate, ReasonCode
from judges.base import Version
from judges.thresholds import EVEN_ODDS
from reviewqueue.models import Entry, Repair, Sample, Surface, Verdict
from reviewqueue.queries.judges import version_key

_PROVENANCE = [code for code, about in REASONS.items() if about.gate == Gate.PROVENANCE]


class QueueEffect(NamedTuple):
    open_now: int
    closing: int
    opening: int
    is_exact: bool  # False where it depends on what the judge has yet to be asked.

    @property
    def open_after(self) -> int:
        return self.open_now - self.closing + self.opening


def queue_effect(surface: Surface, version: Version) -> QueueEffect:
    stale = _undecided_verdicts(surface).exclude(judgement__version__key=version_key(version))
    is_scored = Q(
        score__isnull=False,
        judgement__version__name=version.name,
        judgement__version__model=version.model,
        judgement__version__prompt_version=version.prompt_version,
    )
    # With no threshold a chat judge's word counts, which is "yes" about when that is likelier.
    passes = Q(score__gte=version.thresholds.yes if version.thresholds else EVEN_ODDS)
    still_open = Entry.objects.filter(citation=OuterRef("citation"), state__in=Entry.UNDECIDED)
    only_the_judges = still_open.filter(
        state=Entry.State.OPEN,
        reason__in=(ReasonCode.PARTIAL_SUPPORT, ReasonCode.NO_SUPPORT),
        twin=None,
    )
    flagged = Verdict.objects.filter(citation=OuterRef("citation"), gate=Verdict.Check.AUDIT)
    closing = stale.filter(is_scored, passes, Exists(only_the_judges), ~Exists(flagged))
    rewritten = Entry.objects.filter(
        answer=OuterRef("answer"),
        claim=OuterRef("citation__claim"),
        decision__repair__in=(Repair.DROP, Repair.NARROW),
    )
    opening = stale.filter(
        is_scored, ~passes, ~Exists(still_open), ~Exists(rewritten), citation__excerpt_only=False
    )
    return QueueEffect(
        open_now=surface.entries.filter(state=Entry.State.OPEN).count(),
        closing=closing.count(),
        opening=0 if surface.mode == Surface.Mode.SHADOW else opening.count(),
        is_exact=bool(version.thresholds and surface.queue_supported_together)
        and not stale.exclude(is_scored).exists(),
    )


def _undecided_verdicts(surface: Surface) -> QuerySet[Verdict]:
    """List the latest verdict of each citation on which no person has had the last word."""
    on_citation = {"citation": OuterRef("citation")}
    support = Verdict.objects.filter(gate=Verdict.Check.SUPPORT)
    decided = Entry.objects.filter(decision__isnull=False, **on_citation).exclude(
        state=Entry.State.ACCEPTED, reason__in=_PROVENANCE
    )
    return support.filter(
        ~Exists(support.filter(pk__gt=OuterRef("pk"), **on_citation)),
        ~Exists(decided),
        ~Exists(Sample.objects.filter(supported=False, **on_citation)),
        answer__surface=surface,
        answer__erased_at=None,
        imported=False,
    )
