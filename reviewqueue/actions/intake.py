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
from reviewqueue import keys, locks
from reviewqueue.actions import answer_audits, entries, evidence, judging, reports, twins, webhooks
from reviewqueue.actions.evidence import Checked
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import Answer, Entry, Surface, User
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.surfaces import by_name
from reviewqueue.roles import Right

logger = logging.getLogger(__name__)

# One transaction each: short, because reviewers wait behind it on SQLite.
BATCH_RECORDS = {"postgresql": 250, "sqlite": 60}
BATCH_WEIGHT = 4_000_000
_WEIGHT_OF_A_ROW = 1_000


@dataclass
class Tally:
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    own_reasons: set[str] = field(default_factory=set)  # Codes that are not in the registry.
    signs: SurfaceSigns = field(default_factory=SurfaceSigns)  # In the answers that were added.

    def refuse(self, refusal: Refusal) -> None:
        self.refused += 1
        self.refusals.append(refusal)

    def include(self, batch: "Tally") -> None:
        """Adds counts only, so that a total over a large file stays small."""
        self.added += batch.added
        self.duplicates += batch.duplicates
        self.refused += batch.refused
        self.own_reasons |= batch.own_reasons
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
    batch, most = Batch(), BATCH_RECORDS[connection.vendor]
    try:
        for item in items:
            _check_into(batch, item, columns or {})
            if len(batch.items) >= most or batch.weight >= BATCH_WEIGHT:
                yield batch
                batch = Batch()
    except FormatError:
        yield batch  # What came before the break in the file is good.
        raise
    if batch.items:
        yield batch


def _check_into(batch: Batch, item: Read | Refusal, columns: Mapping[str, str]) -> None:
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
    """The settings that the record itself gave, which no change of its surface would reach."""
    if read.answer.reading == records.Reading():
        return read.answer.reading
    return read_settings(sort_fields(read.raw, columns)[0])


@transaction.atomic
def store(batch: Batch, user: User | None) -> Tally:
    if user:
        user.require(Right.IMPORT)
    arrived = [item[1].record for item in batch.items if not isinstance(item, Refusal)]
    surfaces = _surfaces({record.surface for record in arrived}, user)
    request_keys = {
        keys.request_key(surfaces[record.surface].pk, request_id)
        for record in arrived
        if record.surface in surfaces
        for request_id, _ in _identities(record)
    }
    stored = Answer.objects.filter(request_key__in=request_keys).values_list(
        "request_key", "identity", "fingerprint", "erased_at"
    )
    known = {(key, identity): fingerprint for key, identity, fingerprint, _ in stored}
    erased = {key for key, _, _, erased_at in stored if erased_at}
    earlier = {request_key for request_key, _ in known}
    left = _without_stored_refusals(batch, user)
    tally, new = _sort_out(left, surfaces, known, erased)
    tally.duplicates += len(batch.items) - len(left.items)
    if new:
        _add(new, earlier, mixed=twins.mixed_requests(known))
    return tally


def _without_stored_refusals(batch: Batch, user: User | None) -> Batch:
    """A record that is refused today, but that an earlier version stored, is a duplicate."""
    former = {
        index: item.formerly
        for index, item in enumerate(batch.items)
        if isinstance(item, Refusal) and item.formerly
    }
    if not former:
        return batch
    surfaces = by_name({record.surface for record in former.values()})
    request_keys = {
        index: keys.request_key(surface.pk, record.request_id)
        for index, record in former.items()
        if (surface := surfaces.get(record.surface)) and (not user or user.sees(surface.pk))
    }
    stored = Answer.objects.filter(request_key__in=request_keys.values())
    rows = stored.values_list("request_key", "identity", "fingerprint")
    known = {(key, identity): fingerprint for key, identity, fingerprint in rows}

    def is_stored(index: int) -> bool:
        record = former[index]
        fingerprint = known.get((request_keys[index], Checked(record, {}, "").identity))
        return fingerprint is not None and bool(
            record.imported or fingerprint == record.fingerprint
        )

    gone = set(filter(is_stored, request_keys))
    return Batch([item for index, item in enumerate(batch.items) if index not in gone])


def _identities(record: records.Answer) -> list[tuple[str, str]]:
    """Each request id and fingerprint under which it may be stored."""
    own = record.request_id, record.fingerprint
    return [own, record.former_identity] if record.former_identity else [own]


def _surfaces(names: set[str], user: User | None) -> dict[str, Surface]:
    """Those of the named surfaces that this user may send to, each locked for intake.

    New ones are made on first use.
    """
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
    batch: Batch, surfaces: dict[str, Surface], known: dict[tuple[int, str], str], erased: set[int]
) -> tuple[Tally, list[tuple[Surface, Checked]]]:
    tally, new = Tally(), []
    for item in batch.items:
        if isinstance(item, Refusal):
            tally.refuse(item)
            continue
        read, checked = item
        record = checked.record
        if not (surface := surfaces.get(record.surface)):
            message = f"You are limited to other surfaces than {record.surface!r}."
            tally.refuse(Refusal(read.place, "surface", message, read.raw))
            continue
        possible = [
            ((keys.request_key(surface.pk, request_id), checked.identity), fingerprint)
            for request_id, fingerprint in _identities(record)
        ]
        key = possible[0][0]
        if any(request_key in erased for (request_key, _), _ in possible):
            message = f"The request {record.request_id!r} has been erased, and is not stored again."
            only_the_id = {"request_id": record.request_id}  # Refusals are kept too.
            tally.refuse(Refusal(read.place, "request_id", message, only_the_id))
        elif any(at in known and (record.imported or known[at] == it) for at, it in possible):
            tally.duplicates += 1
        elif key not in known:
            known[key] = record.fingerprint
            new.append((surface, checked))
            tally.added += 1
            if checked.signs.answers:
                tally.signs.of(surface.name).include(checked.signs)
            if record.imported and record.imported.reason not in ("", *REASONS):
                tally.own_reasons.add(record.imported.reason)
        else:
            message = (
                f"Conflict: the request_id {record.request_id!r} is stored with other content. "
                "Records never change; send this one under a new id."
            )
            tally.refuse(Refusal(read.place, "request_id", message, read.raw))
    return tally, new


def _add(new: Sequence[tuple[Surface, Checked]], earlier: set[int], mixed: set[int]) -> None:
    touched = earlier & {keys.request_key(s.pk, checked.record.request_id) for s, checked in new}
    locks.lock_requests(touched)
    related = Entry.objects.filter(request_key__in=touched).select_related("decision")
    standings = evidence.write(new, list(related.order_by("pk")), timezone.now())
    entries.reconcile([s for s in standings if s.answer.request_key not in mixed])
    twins.join([s for s in standings if s.answer.request_key in mixed])
    judging.owe(standings)
    answer_audits.owe(standings)
    reports.recount(standings)
    webhooks.announce_claims(standings)
