"""Judging stored citations again, and trying a judge on samples. Each does a batch, then owes
the next, which waits its turn behind that batch and behind all new answers."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from citations.verdicts import USABLE_SUPPORT
from judges import support
from reviewqueue.actions import calibration, comparisons, jobs, judging, thresholds
from reviewqueue.jobs.asking import Asker
from reviewqueue.models import Answer, Judgement, Sample, Surface
from reviewqueue.models.calibration import Trial
from reviewqueue.queries.calibration import pair_of
from reviewqueue.queries.comparisons import TRY_SAMPLES, Reference
from reviewqueue.queries.evidence import Texts
from reviewqueue.queries.judges import judge_name, version_key
from reviewqueue.queries.paging import page_after
from reviewqueue.queries.standing import Cited, Standing, standings_of
from reviewqueue.queries.thresholds import JUDGE_STORED

ANSWERS_AT_ONCE = 100
SAMPLES_AT_ONCE = 32


def judge_stored(surface_id: int, after: int) -> None:
    asker = Asker(judge_name(Surface.objects.get(pk=surface_id)))
    answers = Answer.objects.filter(surface=surface_id, erased_at=None).only("pk")
    if not (batch := [answer.pk for answer in page_after(answers, after, ANSWERS_AT_ONCE)]):
        return
    current = Judgement.objects.filter(
        verdicts__answer__in=batch,
        version__key=version_key(asker.judge.version),
        support__in=USABLE_SUPPORT,
    )
    up_to_date = set(current.values_list("pk", flat=True))
    faulted = Sample.objects.filter(citation__claim__answer__in=batch, supported=False)
    found_unsupported = set(faulted.values_list("citation", flat=True))
    owed = []
    for standing in standings_of(batch):
        stale = _stale(standing, up_to_date)
        # A person's word stands, whatever the new version says.
        settled = {pk: c for pk, c in stale.items() if c.is_decided or pk in found_unsupported}
        with asker.one_of_many():
            _count_only(asker, standing, settled)
        if again := sorted(stale.keys() - settled.keys()):
            owed.append(judging.job("judge", standing.answer, judging.AGAIN, again=again))
    asker.wait_for_bad_texts()
    jobs.enqueue_all([*owed, thresholds.stored_job(surface_id, after=batch[-1])])


def _stale(standing: Standing, up_to_date: set[int]) -> dict[int, Cited]:
    """Find the citations that today's judge has yet to see.

    An outside judge's verdict, which came with a failure record, is not ours to replace.
    """
    return {
        cited.citation.pk: cited
        for cited in standing
        if cited.citation and cited.can_be_judged and (verdict := cited.support_verdict)
        if not verdict.imported and verdict.judgement_id not in up_to_date
    }


def _count_only(asker: Asker, standing: Standing, settled: dict[int, Cited]) -> None:
    """Judge citations for the calibration figures, and give them no verdict.

    They are mostly failures, so the traffic would look too good without them.
    """
    if not settled or standing.answer.is_failure:
        return
    texts = Texts(cited.passage_id for cited in settled.values())
    pairs = {
        pk: support.alone(cited.claim.text, cited.passage(texts)) for pk, cited in settled.items()
    }
    said = asker.ask(pairs.values(), standing.answer)
    calibration.note_judged(standing, {pk: said[pair] for pk, pair in pairs.items()})


def try_samples(name: str, reference: Sequence[int | None], after: int) -> None:
    asker, chosen = Asker(name), Reference(*reference)
    done = Trial.objects.filter(
        version__key=version_key(asker.judge.version), support__in=USABLE_SUPPORT
    )
    untried = chosen.samples.filter(passage__size__gt=0).exclude(pk__in=done.values("sample"))
    with_text = untried.select_related("passage", "citation__claim__answer")
    if not (batch := page_after(with_text, after, SAMPLES_AT_ONCE)):
        return
    by_answer: dict[Answer | None, list[Sample]] = defaultdict(list)
    for sample in batch:  # What was sent is kept with its answer, and erased with it.
        by_answer[sample.citation.claim.answer if sample.citation else None].append(sample)
    for answer, samples in by_answer.items():
        pairs = {sample.pk: pair_of(sample) for sample in samples}
        with asker.one_of_many():
            said = asker.ask(pairs.values(), answer)
            comparisons.keep_trials(asker.judge.version, {pk: said[it] for pk, it in pairs.items()})
    asker.wait_for_bad_texts()
    comparisons.owe_trials(name, chosen, after=batch[-1].pk)


HANDLERS: dict[str, Callable[..., None]] = {
    JUDGE_STORED: judge_stored,
    TRY_SAMPLES: try_samples,
}
