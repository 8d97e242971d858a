"""Taking records in, whichever way they came."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import connection, transaction
from django.utils import timezone

from citations import records
from citations.formats import FormatError, Read, Refusal, read_settings
from citations.formats.fields import sort_fields
from citations.reasons import REASONS
from reviewqueue import locks
from reviewqueue.actions import (
    answer_audits,
    entries,
    evidence,
    feedback,
    judging,
    reports,
    twins,
    webhooks,
)
from reviewqueue.actions.evidence import Checked
from reviewqueue.exports import EXPORTS
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import Surface, User
from reviewqueue.queries.duplicates import Arrival, Stored
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.standing import entries_around
from reviewqueue.queries.surfaces import by_name
from reviewqueue.queries.turns import current_reservations
from reviewqueue.roles import Right

logger = logging.getLogger(__name__)

# A batch is one transaction. On SQLite reviewers wait behind it, so it is shorter while they work.
BATCH_RECORDS = {"postgresql": 250, "sqlite": 250}
BATCH_BESIDE_REVIEWERS = 60
BATCH_WEIGHT = 4_000_000
_WEIGHT_OF_A_ROW = 1_000
_KNOWN_REASONS = {"", *REASONS}
_UNSET = records.Reading()

# These have a claim or an answer too, and would pass for records.
_TELLING_COLUMNS = 8
_OTHER_EXPORTS = {
    tuple(export.columns[:_TELLING_COLUMNS]): what
    for what, export in EXPORTS.items()
    if what != "queue"
}


@dataclass
class Tally:
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    own_reasons: set[str] = field(default_factory=set)  # Codes that are not in the registry.
    signs: SurfaceSigns = field(default_factory=SurfaceSigns)  # In the answers that were added.
    surfaces: set[str] = field(default_factory=set)  # Of the added records and the duplicates.

    def add(self, surface: Surface, checked: Checked) -> None:
        self.added += 1
        self.surfaces.add(surface.name)
        if checked.signs.answers:
            self.signs.of(surface.name).include(checked.signs)
        if (imported := checked.record.imported) and imported.reason not in _KNOWN_REASONS:
            self.own_reasons.add(imported.reason)

    def refuse(self, refusal: Refusal) -> None:
        self.refused += 1
        self.refusals.append(refusal)

    def include(self, batch: "Tally") -> None:
        """Adds counts only, so that a total over a large file stays small."""
        self.added += batch.added
        self.duplicates += batch.duplicates
        self.refused += batch.refused
        self.own_reasons |= batch.own_reasons
        self.surfaces |= batch.surfaces
        self.signs.include(batch.signs)

    @property
    def counts(self) -> dict[str, int]:
        return {"added": self.added, "duplicates": self.duplicates, "refused": self.refused}


@dataclass
class Batch:
    """Records in the order they were read, each checked or refused."""

    items: list[tuple[Read, Checked] | Refusal] = field(default_factory=list)
    weight: int = 0


def take_in(
    items: Iterable[Read | Refusal], user: User | None, columns: Mapping[str, str] | None = None
) -> Iterator[Tally]:
    """Store the good records and name the bad ones. `user` is None on the command line.

    `columns` are those of the options that the records were read with.
    """
    for batch in batches(items, columns):
        yield store(batch, user)


def batches(
    items: Iterable[Read | Refusal], columns: Mapping[str, str] | None = None
) -> Iterator[Batch]:
    batch, most = Batch(), _batch_size()
    try:
        for item in items:
            check_into(batch, item, columns or {})
            if len(batch.items) >= most or batch.weight >= BATCH_WEIGHT:
                yield batch
                batch, most = Batch(), _batch_size()
    except FormatError:
        yield batch  # What came before the break in the file is good.
        raise
    if batch.items:
        yield batch


def _batch_size() -> int:
    if connection.vendor == "sqlite" and current_reservations():
        return BATCH_BESIDE_REVIEWERS
    return BATCH_RECORDS[connection.vendor]


def check_into(batch: Batch, item: Read | Refusal, columns: Mapping[str, str]) -> None:
    if isinstance(item, Refusal):
        batch.items.append(item)
        batch.weight += len(str(item.raw))
        return
    try:
        checked = Checked.of(item.answer, _own_reading(item, columns))
    except Exception as error:  # A fault of ours on one record must not cost the others.
        logger.exception("Checking the record at %s failed", item.place)
        message = f"Checking this record failed with {type(error).__name__}. Please report it."
        batch.items.append(Refusal(item.place, "record", message, item.raw))
    else:
        batch.items.append((item, checked))
        batch.weight += sum(len(text) + _WEIGHT_OF_A_ROW for text in checked.texts())


def _own_reading(read: Read, columns: Mapping[str, str]) -> records.Reading:
    """Return the settings that the record itself gave, which no change of its surface would
    reach.
    """
    if read.answer.reading == _UNSET:
        return read.answer.reading
    return read_settings(sort_fields(read.raw, columns)[0])


@transaction.atomic
def store(batch: Batch, user: User | None) -> Tally:
    if user:
        user.require(Right.IMPORT)
    reads = [item[0] for item in batch.items if not isinstance(item, Refusal)]
    surfaces = _surfaces({read.answer.surface for read in reads}, user)
    arrivals = _arrivals(batch, surfaces, user)
    stored = Stored(list(filter(None, arrivals)))
    tally, new = _sort_out(batch, arrivals, stored)
    if new:
        _add(new, stored)
    return tally


def _arrivals(
    batch: Batch, surfaces: dict[str, Surface], user: User | None
) -> list[Arrival | None]:
    """Return an arrival for each item that may be stored.

    An earlier version may have taken a refused one.
    """
    found = [item.formerly if isinstance(item, Refusal) else item[0].answer for item in batch.items]
    if others := {record.surface for record in found if record} - surfaces.keys():
        seen = {name: one for name, one in by_name(others).items() if not user or user.sees(one.pk)}
        surfaces = surfaces | seen
    return [
        Arrival(surfaces[record.surface], record) if record and record.surface in surfaces else None
        for record in found
    ]


def _surfaces(names: set[str], user: User | None) -> dict[str, Surface]:
    """Lock for intake the named surfaces that this user may send to, and make any new ones."""
    surfaces = by_name(names)
    if user and user.surface_ids is not None:
        surfaces = {name: surface for name, surface in surfaces.items() if user.sees(surface.pk)}
    else:
        for name in sorted(names - set(surfaces)):
            surfaces[name], _ = Surface.objects.get_or_create(name=name)
    ids = {surface.pk for surface in surfaces.values()}
    locks.lock_intake(ids)
    was_removed_meanwhile = any(surface.removed_at for surface in fetch(Surface, "id", ids))
    return _surfaces(names, user) if was_removed_meanwhile else surfaces


def _sort_out(
    batch: Batch, arrivals: list[Arrival | None], stored: Stored
) -> tuple[Tally, list[tuple[Arrival, Checked]]]:
    tally, new = Tally(), []
    for item, arrival in zip(batch.items, arrivals, strict=True):
        if arrival and stored.has(arrival) and not stored.is_erased(arrival):
            tally.duplicates += 1
            tally.surfaces.add(arrival.surface.name)
        elif isinstance(item, Refusal):
            tally.refuse(item)
        elif not arrival:
            message = f"You are limited to other surfaces than {item[0].answer.surface!r}."
            tally.refuse(Refusal(item[0].place, "surface", message, item[0].raw))
        elif refusal := _obstacle(item[0], arrival, stored):
            tally.refuse(refusal)
        else:
            stored.note(arrival)
            new.append((arrival, item[1]))
            tally.add(arrival.surface, item[1])
    return tally, new


def _obstacle(read: Read, arrival: Arrival, stored: Stored) -> Refusal | None:
    request_id = read.answer.request_id
    if stored.is_erased(arrival):
        message = f"The request {request_id!r} has been erased, and is not stored again."
        no_text = {"request_id": request_id, "surface": arrival.surface.name}  # Refusals are kept.
        return Refusal(read.place, "request_id", message, no_text)
    if what := _OTHER_EXPORTS.get(tuple(read.raw)[:_TELLING_COLUMNS]):
        message = f"This is a row of the {what} export. Only the queue's export holds records."
        return Refusal(read.place, "record", message, read.raw)
    if stored.is_taken(arrival):
        message = (
            f"Conflict: the request_id {request_id!r} is stored with other content. "
            "Records never change; send this one under a new id."
        )
        return Refusal(read.place, "request_id", message, read.raw)
    return None


def _add(new: Sequence[tuple[Arrival, Checked]], stored: Stored) -> None:
    touched = stored.requests & {arrival.request_key for arrival, _ in new}
    locks.lock_requests(touched)
    related = entries_around(touched) if touched else []
    complained_of = feedback.meet([(a.surface, checked.record) for a, checked in new])
    standings = evidence.write(new, related, timezone.now(), complained_of)
    mixed = twins.mixed_requests(standings, stored.requests, stored.logged)
    entries.reconcile([s for s in standings if s.answer.request_key not in mixed])
    twins.join([s for s in standings if s.answer.request_key in mixed])
    judging.owe(standings)
    answer_audits.owe(standings)
    reports.recount(standings)
    webhooks.announce_claims(standings)
