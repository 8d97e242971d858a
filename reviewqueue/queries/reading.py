"""A surface's latest answers: how they were read, and what other settings would change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q, Sum

from citations import gates, records
from citations.formats import RecordError
from citations.formats.answers import split_answer
from citations.formats.settings import SETTINGS
from citations.misreadings import Hint, Signs
from citations.records import Reading
from reviewqueue.models import Answer, Chunk, Content, Surface
from reviewqueue.queries.evidence import record_of
from reviewqueue.queries.standing import standings_of

LATEST = 100
_MOST_BYTES = 20_000_000  # Of prompts and chunks, so that the page answers within seconds.
_EXAMPLES_A_CHANGE = 3
_MOST_CHANGES = 8


class Logged(NamedTuple):
    stored: Answer
    record: records.Answer


def latest_answers(surface: Surface) -> list[Logged]:
    """List the newest answers that can be read again, so no erased ones or failure records."""
    logged = surface.answers.filter(kind=records.Kind.ANSWER, erased_at=None)
    ids = list(logged.order_by("-given_at", "-pk").values_list("pk", flat=True)[:LATEST])
    ids = _within_budget(ids)
    prompts = Answer.objects.filter(pk__in=ids).values("prompt")
    chunks = Chunk.objects.filter(answer__in=ids).values("content")
    contents = Content.objects.filter(Q(pk__in=prompts) | Q(pk__in=chunks))
    by_id: dict[int | None, Content] = {content.pk: content for content in contents}
    standings = {standing.answer.pk: standing for standing in standings_of(ids)}
    texts = {pk: content.text for pk, content in by_id.items()} | {None: ""}
    found = []
    for standing in (standings[pk] for pk in ids if not standings[pk].answer.erased_at):
        standing.answer.prompt = by_id.get(standing.answer.prompt_id)
        found.append(Logged(standing.answer, record_of(standing, texts)))
    return found


def _within_budget(ids: list[int]) -> list[int]:
    sized = Answer.objects.filter(pk__in=ids).values_list("pk", "prompt__size")
    rows = sized.annotate(Sum("chunks__content__size"))
    sizes = {pk: (prompt or 0) + (chunks or 0) for pk, prompt, chunks in rows}
    before = accumulate((sizes[pk] for pk in ids), initial=0)
    return [pk for pk, size in zip(ids, before, strict=False) if size < _MOST_BYTES]


def signs_on(surface: Surface) -> tuple[Signs, list[Hint]]:
    """Return signs of misreading in the latest answers, and the hints not yet followed."""
    signs = Signs()
    for logged in latest_answers(surface):
        signs.add(logged.record)
    return signs, [
        hint for hint in signs.hints() if str(getattr(surface, hint.setting)) != hint.value
    ]


class Result(NamedTuple):
    """What the checks that need no judge make of one claim."""

    reasons: tuple[str, ...]  # For each citation. Blank where it passes them.
    chunks: tuple[str, ...]
    by_paragraph: bool

    @property
    def findings(self) -> list[tuple[str, str]]:
        return list(zip(self.reasons, self.chunks, strict=True))


class Example(NamedTuple):
    request_id: str
    claim: str
    before: Result | None  # None where the sentence is no claim.
    after: Result | None


@dataclass
class Change:
    """Claims whose reasons change in the same way."""

    count: int = 0
    examples: list[Example] = field(default_factory=list)


@dataclass
class Side:
    """The answers under one choice of settings."""

    signs: Signs = field(default_factory=Signs)
    reasons: Counter[str] = field(default_factory=Counter)

    def add(self, record: records.Answer, results: list[Result]) -> None:
        self.signs.add(record)
        self.reasons.update(reason for result in results for reason in result.reasons)


@dataclass
class Trial:
    before: Side = field(default_factory=Side)
    after: Side = field(default_factory=Side)
    answers: int = 0
    changed: int = 0
    structured: int = 0  # Their claims were given, not read from markers.
    self_set: int = 0  # A field of the record outranks a setting that is being changed.
    refused: int = 0  # They would be over the limit of citations.
    _changes: dict[object, Change] = field(default_factory=dict)

    @property
    def reasons(self) -> list[tuple[str, int, int]]:
        """List each reason with its count before and after. The blank one comes first."""
        before, after = self.before.reasons, self.after.reasons
        return [(reason, before[reason], after[reason]) for reason in sorted({"", *before, *after})]

    @property
    def changes(self) -> list[Change]:
        return sorted(self._changes.values(), key=lambda change: -change.count)[:_MOST_CHANGES]

    def compare(self, before: records.Answer, after: records.Answer) -> None:
        old = _results(before)
        new = old if after.claims == before.claims else _results(after)
        self.before.add(before, old)
        self.after.add(after, new)
        examples = list(_differences(before, old, after, new))
        self.changed += bool(examples)
        for example in examples:
            kind = tuple(
                side and frozenset(side.reasons) for side in (example.before, example.after)
            )
            change = self._changes.setdefault(kind, Change())
            change.count += 1
            is_another = all(shown.request_id != example.request_id for shown in change.examples)
            if is_another and len(change.examples) < _EXAMPLES_A_CHANGE:
                change.examples.append(example)


def try_reading(surface: Surface, proposed: Reading) -> Trial:
    """Read the latest answers with the saved settings and with these. Nothing is stored."""
    trial, saved = Trial(), surface.reading
    for stored, record in latest_answers(surface):
        own = stored.own_reading
        read_with = cache(partial(_read_with, record))
        trial.answers += 1
        try:
            if not _came_from_markers(stored, record, read_with(record.reading)):
                trial.structured += 1
                trial.compare(record, record)
                continue
            trial.self_set += _changed(saved, proposed) > _changed(
                own.over(saved), own.over(proposed)
            )
            trial.compare(read_with(own.over(saved)), read_with(own.over(proposed)))
        except RecordError:
            trial.refused += 1
    return trial


def _changed(old: Reading, new: Reading) -> int:
    return sum(getattr(old, name) != getattr(new, name) for name in SETTINGS)


def _read_with(record: records.Answer, reading: Reading) -> records.Answer:
    claims = split_answer(
        record.text, record.chunks, record.question, record.prompt, settings.LIMITS, reading
    )
    return replace(record, claims=claims, reading=reading)


def _came_from_markers(stored: Answer, record: records.Answer, again: records.Answer) -> bool:
    if stored.settings is None:  # That release split answers by other rules.
        return all(
            claim.span and all(citation.marker_spans for citation in claim.citations)
            for claim in record.claims
        )
    return record.claims == again.claims


def _results(record: records.Answer) -> list[Result]:
    """Return a result for each claim."""
    rows = iter(gates.result_rows(record, gates.check_answer(record)))
    results = []
    for claim in record.claims:
        own = [next(rows) for _ in range(len(claim.citations) or 1)]
        results.append(
            Result(
                tuple(row["reason"] or "" for row in own),
                tuple(row["chunk_id"] or "" for row in own),
                any(citation.by_paragraph for citation in claim.citations),
            )
        )
    return results


def _differences(
    before: records.Answer, old: list[Result], after: records.Answer, new: list[Result]
) -> Iterator[Example]:
    """Claims are matched by where they start, since a marker that is read leaves their text."""
    was, now = (
        {
            claim.span.start if claim.span else -1 - index: (claim, result)
            for index, (claim, result) in enumerate(zip(record.claims, results, strict=True))
        }
        for record, results in ((before, old), (after, new))
    )
    for start in sorted(was.keys() | now.keys()):
        first, second = was.get(start), now.get(start)
        if (
            not first
            or not second
            or first[1] != second[1]
            or _named(first[0]) != _named(second[0])
        ):
            claim, _ = was.get(start) or now[start]
            written = before.text[slice(*claim.span)] if claim.span else claim.text
            yield Example(before.request_id, written, first and first[1], second and second[1])


def _named(claim: records.Claim) -> list[tuple[int, ...] | None]:
    return [citation.named_chunks for citation in claim.citations]
