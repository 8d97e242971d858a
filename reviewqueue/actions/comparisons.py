"""Importing labelled pairs, and having judges try samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from citations.formats import FormatError
from citations.verdicts import Support
from judges.base import JudgeError, Version
from judges.pairs import BadRow, Labelled
from reviewqueue.actions import contents, history, jobs, judges, judging
from reviewqueue.errors import RefusedError
from reviewqueue.models import Event, Job, Judgement, JudgeState, Sample, Surface, User
from reviewqueue.models.calibration import PairSet, Trial
from reviewqueue.queries.comparisons import TRY_SAMPLES, Reference, owed_trials
from reviewqueue.queries.judges import (
    NO_JUDGE,
    jobs_of,
    judge_name,
    load_judge,
    pair_key,
    scorer_key,
)
from reviewqueue.roles import Right

MOST_NAMED = 100
_BATCH = 200
_NOT_RANDOM = "It is a decision or an audit exported from here, which no random draw gave."


@dataclass
class Imported:
    pair_set: PairSet | None = None  # None while nothing has been stored.
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    left_out: int = 0  # Exported samples that have no passage.
    bad_rows: list[BadRow] = field(default_factory=list)  # The first few.
    problem: str = ""  # Why the file could not be read to its end.


def import_pairs(
    rows: Iterable[Labelled | BadRow],
    user: User,
    name: str,
    surface: Surface | None = None,
    is_random: bool = False,
) -> Imported:
    """Adds to the set of that name and surface. A pair that it has already is a duplicate."""
    user.require(Right.IMPORT)
    if is_random and not surface:
        raise RefusedError("A random sample needs the surface that it was drawn from.")
    if user.surface_ids is not None and not (surface and user.sees(surface.pk)):
        raise RefusedError("Choose one of your surfaces, or you could not see these pairs.")
    earlier = PairSet.objects.filter(name=name, surface=surface).first()
    if earlier and earlier.is_random != is_random:
        was = "was" if earlier.is_random else "was not"
        raise RefusedError(f"The set {name} {was} declared random. Give these another name.")
    wanted = earlier or PairSet(
        name=name, surface=surface, is_random=is_random, created_at=timezone.now()
    )
    result = _read_into(wanted, rows)
    if result.added:
        _finish_import(wanted, user, result.added)
    return result


def _read_into(pair_set: PairSet, rows: Iterable[Labelled | BadRow]) -> Imported:
    result = Imported()
    batch: list[Labelled] = []
    try:
        for row in rows:
            if isinstance(row, Labelled) and row.source and pair_set.is_random:
                row = BadRow(row.place, _NOT_RANDOM)
            if isinstance(row, Labelled):
                batch.append(row)
            elif row.harmless:
                result.left_out += 1
            else:
                result.refused += 1
                result.bad_rows += [row] if result.refused <= MOST_NAMED else []
            if len(batch) == _BATCH:
                _store(pair_set, batch, result)
                batch = []
    except FormatError as error:
        result.problem = str(error)
    if batch:
        _store(pair_set, batch, result)
    return result


@transaction.atomic
def _label_of(row: Labelled) -> dict[str, object]:
    supported = row.label == Support.YES
    return {"label": row.label, "supported": supported, "gate": row.gate, "bulk": row.bulk}


def _store(pair_set: PairSet, batch: Sequence[Labelled], result: Imported) -> None:
    if not pair_set.pk:
        pair_set.save()
    by_key: dict[str, Labelled] = {}
    for row in batch:  # A pair keeps its first label, unless a blind audit follows.
        if (key := pair_key(row.pair)) not in by_key or row.is_first_audit:
            by_key[key] = row
    known = set(pair_set.samples.filter(pair_key__in=by_key).values_list("pair_key", flat=True))
    new = {key: row for key, row in by_key.items() if key not in known}
    for key in known:
        if by_key[key].is_first_audit:
            pair_set.samples.filter(pair_key=key).update(**_label_of(by_key[key]))
    passages = contents.store((pair_set.surface_id, row.pair.passage) for row in new.values())
    Sample.objects.bulk_create(
        (
            Sample(
                source=Sample.Source.IMPORT,
                claim=row.pair.claim,
                passage_id=passages[pair_set.surface_id, row.pair.passage],
                surface_id=pair_set.surface_id,
                pair_set=pair_set,
                pair_key=key,
                created_at=timezone.now(),
                **_label_of(row),
            )
            for key, row in new.items()
        ),
        ignore_conflicts=True,
    )
    result.pair_set = pair_set
    result.added += len(new)
    result.duplicates += len(batch) - len(new)


@transaction.atomic
def _finish_import(pair_set: PairSet, user: User, added: int) -> None:
    surface = pair_set.surface
    declared = ", declared a random sample" if pair_set.is_random else ""
    summary = f"Imported {added} labelled pairs into {pair_set}{declared}"
    history.log(Event.Topic.IMPORTS, summary, user, surface=surface)
    if surface and pair_set.is_random and judge_name(surface) != NO_JUDGE:
        _owe(judge_name(surface), Reference.of(pair_set))


@transaction.atomic
def remove_set(pair_set: PairSet, user: User) -> None:
    user.require(Right.IMPORT)
    summary = f"Removed the labelled pairs {pair_set}"
    history.log(Event.Topic.IMPORTS, summary, user, surface=pair_set.surface)
    pair_set.delete()


@transaction.atomic
def try_judges(names: Sequence[str], source: Surface | PairSet, admin: User) -> None:
    """It is the admin's to say, because it sends evidence to each judge, and may cost."""
    admin.require(Right.ADMINISTER)
    stopped = [owed.job.pk for owed in owed_trials(Reference.of(source)) if owed.has_stopped]
    Job.objects.filter(pk__in=stopped, lease=None).delete()
    for name in names:
        try:
            if load_judge(name) is None:
                raise RefusedError("`none` is no judge. Name one, such as local or openai:MODEL.")
        except JudgeError as error:
            raise RefusedError(str(error)) from None
        # The settings can resume only a judge that some surface uses.
        if JudgeState.objects.filter(name=name, status=JudgeState.Status.PAUSED).delete()[0]:
            jobs.release(jobs_of(name))
        _owe(name, Reference.of(source))
    history.log(
        Event.Topic.SETTINGS,
        f"Tried {', '.join(names)} on the samples of {source}",
        admin,
        surface=source if isinstance(source, Surface) else source.surface,
    )


def _owe(name: str, reference: Reference) -> None:
    earlier = [owed.job.pk for owed in owed_trials(reference) if owed.name == name]
    Job.objects.filter(pk__in=earlier, lease=None).delete()
    owe_trials(name, reference, after=0)


def owe_trials(name: str, reference: Reference, after: int) -> None:
    arguments = {"name": name, "reference": list(reference), "after": after}
    jobs.enqueue(TRY_SAMPLES, Job.Lane.JUDGE, arguments, priority=judging.AGAIN)


@transaction.atomic
def keep_trials(version: Version, said: Mapping[int, Judgement]) -> None:
    """By sample id. A sample may have been withdrawn while the judge was asked."""
    row = judges.version_row(version)
    remaining = Sample.objects.filter(pk__in=said).select_for_update().values_list("pk", flat=True)
    Trial.objects.bulk_create(
        [
            Trial(
                sample_id=pk,
                version=row,
                scorer=scorer_key(version),
                support=said[pk].support,
                score=said[pk].score,
                seconds=said[pk].seconds,
                tokens=(said[pk].input_tokens or 0) + (said[pk].output_tokens or 0) or None,
            )
            for pk in remaining
        ],
        update_conflicts=True,  # An error is asked about again.
        unique_fields=["sample", "version"],
        update_fields=["support", "score", "seconds", "tokens"],
    )
