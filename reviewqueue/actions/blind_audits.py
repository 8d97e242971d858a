"""Drawing citations at random, and labelling them without seeing the verdict."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from citations.reasons import Gate, ReasonCode
from citations.verdicts import USABLE_SUPPORT, Support
from judges.base import Version
from judges.statistics.judge_error import Traffic
from judges.statistics.planning import DRAW_SHARES
from reviewqueue import locks
from reviewqueue.actions import entries, judges, webhooks
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Entry, Sample, Surface, User, Verdict
from reviewqueue.models.calibration import Draw
from reviewqueue.queries import blind_audits
from reviewqueue.queries.judge_error import judged_by, traffic_of, usual_version, with_verdict
from reviewqueue.queries.standing import Check, Cited, Standing
from reviewqueue.roles import Right

SECOND_OPINION_SHARE = 0.2
HOLD = timedelta(minutes=30)
_DRAWN_AT_ONCE = 20  # Drawing counts the traffic, which is too slow to do for every label.
_FINDINGS = {Support.PARTIAL: "supports only part of the claim", Support.NO: "does not support it"}


def take_next(surface: Surface, auditor: User) -> Draw | None:
    """Return the draw that this person should label now. None when nothing judged is left."""
    auditor.require(Right.DECIDE)
    if draw := blind_audits.held_by(auditor, surface) or _take_free(surface, auditor):
        return draw
    if version := usual_version(surface):
        _draw_more(surface, version, traffic_of(surface, version))
    return _take_free(surface, auditor)


@transaction.atomic
def _take_free(surface: Surface, auditor: User) -> Draw | None:
    free = blind_audits.free_for(auditor, surface)
    if draw := free.select_for_update(skip_locked=True, of=("self",)).first():
        draw.auditor, draw.held_until = auditor, timezone.now() + HOLD
        draw.save(update_fields=["auditor", "held_until"])
    return draw


def _draw_more(surface: Surface, version: Version, traffic: Traffic) -> None:
    """Draw more citations to label.

    Each draw picks its verdict by chance, so the order says nothing.
    """
    shares = {verdict: share for verdict, share in DRAW_SHARES.items() if traffic.counts[verdict]}
    picked: dict[int, Support] = {}
    while shares and len(picked) < _DRAWN_AT_ONCE:
        [verdict] = random.choices(list(shares), list(shares.values()))
        if citation_id := _pick(surface, version, verdict, list(picked)):
            picked[citation_id] = verdict
        else:
            del shares[verdict]
    if not picked:
        return
    row = judges.version_row(version)
    Draw.objects.bulk_create(
        (
            Draw(
                surface=surface,
                citation_id=citation_id,
                version=row,
                verdict=verdict,
                probability=1 / traffic.counts[verdict],
                population=int(sum(traffic.counts.values())),
            )
            for citation_id, verdict in picked.items()
        ),
        ignore_conflicts=True,
    )


def _pick(surface: Surface, version: Version, verdict: Support, taken: list[int]) -> int | None:
    """Pick the first citation from a random place in the order of lots, going round at the end."""
    left = judged_by(surface, version).filter(
        with_verdict(version, verdict),
        ~Exists(Draw.objects.filter(citation=OuterRef("citation"))),
        citation__claim__answer__erased_at=None,
    )
    ids = left.exclude(citation__in=taken).order_by("lot").values_list("citation", flat=True)
    start = random.random()
    return ids.filter(lot__gte=start).first() or ids.filter(lot__lt=start).first()


@transaction.atomic
def label(draw: Draw, auditor: User, said: Support | None) -> Sample | None:
    """Label a drawn pair, or skip it if `said` is None. Sent twice, it labels once."""
    auditor.require(Right.DECIDE)
    if said is not None and said not in USABLE_SUPPORT:
        raise RefusedError("A label is yes, partial or no.")
    draw, standing, cited = _locked(draw)
    if draw.auditor_id != auditor.pk:
        raise ConflictError("This pair waited too long and went to somebody else. Reload the page.")
    if draw.done_at:
        earlier = Sample.objects.filter(draw=draw).first()
        if (earlier.label if earlier else None) != said:
            raise ConflictError("You have labelled this pair already. Reload the page to undo it.")
        return earlier
    sample = None
    if said and not standing.answer.erased_at:
        sample = _add_sample(draw, cited, said)
        if not sample.supported:
            draw.flag = _flag(standing, cited, auditor, said)
        _maybe_ask_another(draw)
    draw.done_at = timezone.now()
    draw.save(update_fields=["done_at", "flag"])
    return sample


def _locked(draw: Draw) -> tuple[Draw, Standing, Cited]:
    mine = Draw.objects.filter(pk=draw.pk)
    locks.lock_requests(mine.values_list("citation__claim__answer__request_key", flat=True))
    if not (fresh := mine.select_for_update().first()):
        raise ConflictError("This pair needs no second opinion any more. Reload the page.")
    return fresh, *blind_audits.standing_and_cited(fresh.citation_id)


def _add_sample(draw: Draw, cited: Cited, said: Support) -> Sample:
    return Sample.objects.create(
        source=Sample.Source.AUDIT,
        label=said,
        supported=said == Support.YES,
        gate=Gate.SUPPORT,
        passage_id=cited.passage_id,
        surface_id=draw.surface_id,
        citation_id=draw.citation_id,
        draw=draw,
        labeller_id=draw.auditor_id,
        created_at=timezone.now(),
    )


def _flag(standing: Standing, cited: Cited, auditor: User, said: Support) -> Entry | None:
    is_in_hand = cited.open_entry or cited.is_decided
    if cited.support != Support.YES or is_in_hand or not entries.is_queueing(standing):
        return None
    detail = f"In a blind audit, {auditor} found that the passage {_FINDINGS[said]}."
    _add_verdict(standing, cited, said, detail)
    [entry] = entries.add([entries.draft(standing, cited, ReasonCode.AUDIT_FLAG)])
    webhooks.announce_claims([standing])
    return entry


def _add_verdict(standing: Standing, cited: Cited, result: Support, detail: str) -> None:
    verdict = Verdict.objects.create(
        answer=standing.answer,
        citation=cited.citation,
        gate=Check.AUDIT,
        result=result,
        reason="" if result == Support.SKIPPED else ReasonCode.AUDIT_FLAG,
        detail=detail,
        facts={"blind_audit": True},
        created_at=timezone.now(),
    )
    cited.verdicts.append(verdict)
    standing.verdicts.append(verdict)


def _maybe_ask_another(first: Draw) -> None:
    if not first.second and random.random() < SECOND_OPINION_SHARE:
        same = ("surface_id", "version_id", "verdict", "probability", "population")
        Draw.objects.get_or_create(
            citation_id=first.citation_id,
            second=True,
            defaults={name: getattr(first, name) for name in same},
        )


@transaction.atomic
def undo(draw: Draw, auditor: User) -> None:
    """Withdraw a label or a skip, with the entry that it opened, and hold the pair again."""
    auditor.require(Right.DECIDE)
    draw, standing, cited = _locked(draw)
    if draw.auditor_id != auditor.pk:
        raise ConflictError("Only the person who gave a label can undo it.")
    if not draw.done_at:
        return
    if flag := next((entry for entry in cited.entries if entry.pk == draw.flag_id), None):
        _withdraw_flag(standing, cited, flag, draw)
    Sample.objects.filter(draw=draw).delete()
    Draw.objects.filter(citation=draw.citation_id, second=True, done_at=None).delete()
    holding = Draw.objects.filter(surface=draw.surface_id, auditor=auditor, done_at=None)
    holding.update(auditor=None, held_until=None)
    draw.done_at, draw.flag, draw.held_until = None, None, timezone.now() + HOLD
    draw.save(update_fields=["done_at", "flag", "held_until"])


def _withdraw_flag(standing: Standing, cited: Cited, flag: Entry, draw: Draw) -> None:
    if flag.decision:
        raise ConflictError(
            f"This label opened entry {flag}, which {flag.decision.reviewer} has {flag.state}. "
            "Undo that first."
        )
    other = Draw.objects.filter(citation=draw.citation_id, sample__supported=False)
    if other.exclude(pk=draw.pk).update(flag=flag):
        return  # The other auditor found the same.
    entries.supersede([flag])
    _add_verdict(standing, cited, Support.SKIPPED, "The auditor withdrew the label.")
    entries.reconcile([standing])  # A gate may have failed it since, behind the flag.
    webhooks.announce_claims([standing])
