"""Importing labelled pairs, and having judges try samples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from citations.formats import FormatError
from citations.verdicts import Support
from judges.base import JudgeError, Pair, Version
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
    corrected: Counter[tuple[str, str]] = field(default_factory=Counter)  # By old and new label.
    contradicting: list[str] = field(default_factory=list)  # Rows that differ from an earlier one.

    @property
    def corrections(self) -> int:
        return self.corrected.total()


def import_pairs(
    rows: Iterable[Labelled | BadRow],
    user: User,
    name: str,
    surface: Surface | None = None,
    is_random: bool = False,
) -> Imported:
    """Adds to the set of that name and surface. A pair that it has takes the file's label."""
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
    if result.added or result.corrected:
        _finish_import(wanted, user, result)
    return result


class _Label(NamedTuple):
    label: str
    supported: bool
    gate: str
    bulk: bool


def _read_into(pair_set: PairSet, rows: Iterable[Labelled | BadRow]) -> Imported:
    result = Imported()
    labels: dict[str, _Label] = {}  # What the file says of each pair.
    batch: dict[str, Pair] = {}
    added: set[str] = set()
    good_rows = 0
    for row in _good_rows(rows, pair_set.is_random, result):
        good_rows += 1
        key = pair_key(row.pair)
        if key not in labels:
            batch[key] = row.pair
        if key not in labels or row.is_first_audit:  # A blind audit outranks the rows before it.
            labels[key] = _Label(row.label, row.label == Support.YES, row.gate, row.bulk)
        elif row.label != labels[key].label and not row.source:
            result.contradicting.append(row.place)
        if len(batch) == _BATCH:
            added |= _store(pair_set, batch, labels)
            batch = {}
    if labels:
        added |= _store(pair_set, batch, labels)
        result.pair_set, result.added = pair_set, len(added)
        result.corrected = _relabel(pair_set, labels, added)
        result.duplicates = good_rows - result.added - result.corrections
    return result


def _good_rows(
    rows: Iterable[Labelled | BadRow], is_random: bool, result: Imported
) -> Iterator[Labelled]:
    """Yield the rows that can be stored, and note the others in `result`."""
    try:
        for row in rows:
            if isinstance(row, Labelled) and row.source and is_random:
                row = BadRow(row.place, _NOT_RANDOM)
            if isinstance(row, Labelled):
                yield row
            elif row.harmless:
                result.left_out += 1
            else:
                result.refused += 1
                result.bad_rows += [row] if result.refused <= MOST_NAMED else []
    except FormatError as error:
        result.problem = str(error)


@transaction.atomic
def _store(pair_set: PairSet, batch: Mapping[str, Pair], labels: Mapping[str, _Label]) -> set[str]:
    """Returns the keys of the pairs that were new."""
    if not pair_set.pk:
        pair_set.save()
    known = set(pair_set.samples.filter(pair_key__in=batch).values_list("pair_key", flat=True))
    new = {key: pair for key, pair in batch.items() if key not in known}
    passages = contents.store((pair_set.surface_id, pair.passage) for pair in new.values())
    Sample.objects.bulk_create(
        (
            Sample(
                source=Sample.Source.IMPORT,
                claim=pair.claim,
                passage_id=passages[pair_set.surface_id, pair.passage],
                surface_id=pair_set.surface_id,
                pair_set=pair_set,
                pair_key=key,
                created_at=timezone.now(),
                **labels[key]._asdict(),
            )
            for key, pair in new.items()
        ),
        ignore_conflicts=True,
    )
    return set(new)


def _relabel(
    pair_set: PairSet, labels: Mapping[str, _Label], added: set[str]
) -> Counter[tuple[str, str]]:
    """Correct stored labels.

    Call once the whole file is read, since a later row may outrank an earlier one.
    """
    corrected: Counter[tuple[str, str]] = Counter()
    to_change = defaultdict(list)
    for pk, key, *columns in pair_set.samples.values_list("pk", "pair_key", *_Label._fields):
        stored = _Label(*columns)
        if (wanted := labels.get(key, stored)) != stored:
            to_change[wanted].append(pk)
            if key not in added:
                corrected[stored.label, str(wanted.label)] += 1
    for wanted, ids in to_change.items():
        for at in range(0, len(ids), _BATCH):
            Sample.objects.filter(pk__in=ids[at : at + _BATCH]).update(**wanted._asdict())
    return corrected


@transaction.atomic
def _finish_import(pair_set: PairSet, user: User, result: Imported) -> None:
    surface = pair_set.surface
    declared = ", declared a random sample" if pair_set.is_random else ""
    summary = f"Imported {result.added} labelled pairs into {pair_set}{declared}"
    for (before, after), count in result.corrected.items():
        summary += f";\ncorrected {count} from {before} to {after}"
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
    """Start a comparison. Only an admin may, since it sends evidence out and may cost money."""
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
    """Store what a judge said, by sample id, for the samples that still exist."""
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
