"""Which arriving records are stored already. The cost follows the batch, not the request."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from citations import records
from citations.formats import values
from reviewqueue import keys
from reviewqueue.models import Answer, Citation, Claim, Entry, Surface
from reviewqueue.queries.exports import entry_rows

Place = tuple[int, str]  # A request key and an identity. Each holds one record.


class Arrival:
    """A record, with the places at which it may be stored."""

    def __init__(self, surface: Surface, record: records.Answer) -> None:
        self.surface, self.record = surface, record
        self.request_key = keys.request_key(surface.pk, record.request_id)
        # Each with its request key. Format version 1 may have given it another id and fingerprint.
        self.fingerprints = [(self.request_key, record.fingerprint)]
        if former := record.former_identity:
            self.fingerprints.append((keys.request_key(surface.pk, former[0]), former[1]))
        self.identity = identity_of(record)

    @property
    def place(self) -> Place:
        return self.request_key, self.identity

    @cached_property
    def first_identity(self) -> str:
        """Return the identity that the first release gave, without the source and the passage."""
        if not self.record.imported:
            return ""
        claim, chunk_id, quote, _, _ = _told_apart_by(self.record)
        return keys.digest(keys.fold(claim), chunk_id, keys.fold(quote))


def identity_of(record: records.Answer) -> str:
    """Return what must be new within a request id: for a logged answer, the id alone."""
    return _identity(*_told_apart_by(record)) if record.imported else ""


def _told_apart_by(failure: records.Answer) -> tuple[str, str, str, str, str]:
    claim = failure.claims[0]
    cited = claim.citations[0] if claim.citations else records.Citation("")
    passage = failure.chunks[0].text if failure.chunks else ""
    return claim.text, cited.chunk_id, cited.quote or "", cited.source_id, passage


def _identity(*texts: str | None) -> str:
    return keys.digest(*(keys.fold(text or "") for text in texts))


class Stored:
    """What the database has of some arrivals. Hold their surfaces' intake locks."""

    def __init__(self, arrivals: Sequence[Arrival]) -> None:
        wanted = {key for arrival in arrivals for key, _ in arrival.fingerprints}
        found = Answer.objects.filter(request_key__in=wanted).values_list("request_key", flat=True)
        self.requests = set(found.distinct())  # Those that had a record before this batch.
        self._erased: set[int] = set()
        self._fingerprints: dict[Place, str] = {}
        if again := [a for a in arrivals if any(key in self.requests for key, _ in a.fingerprints)]:
            self._erased = set(found.filter(erased_at__isnull=False).distinct())
            self._look_up(again)
        self.logged = {key for key, identity in self._fingerprints if not identity}

    def is_erased(self, arrival: Arrival) -> bool:
        return any(key in self._erased for key, _ in arrival.fingerprints)

    def has(self, arrival: Arrival) -> bool:
        """Say whether an arrival is stored already.

        A failure is the same whatever its verdicts. A logged answer must match in full.
        """
        return any(
            (stored := self._fingerprints.get((key, arrival.identity))) is not None
            and (arrival.record.imported or stored == fingerprint)
            for key, fingerprint in arrival.fingerprints
        )

    def is_taken(self, arrival: Arrival) -> bool:
        return arrival.place in self._fingerprints

    def note(self, arrival: Arrival) -> None:
        """Count the arrival as stored, so that a copy later in the batch is a duplicate."""
        self._fingerprints[arrival.place] = arrival.record.fingerprint

    def _look_up(self, arrivals: Sequence[Arrival]) -> None:
        of_first_release = {arrival.first_identity for arrival in arrivals} - {""}
        rows = Answer.objects.filter(
            request_key__in=self.requests,
            identity__in={"", *of_first_release, *(arrival.identity for arrival in arrivals)},
        ).values_list("pk", "request_key", "identity", "fingerprint")
        old = []
        for pk, request_key, identity, fingerprint in rows:
            self._fingerprints[request_key, identity] = fingerprint
            if identity in of_first_release:
                old.append(pk)
        for place in (*_places_today(old), *_places_of_exported(arrivals)):
            self._fingerprints.setdefault(place, "")


def _places_today(answer_ids: list[int]) -> Iterator[Place]:
    """Yield today's places of the failures that are stored under their `first_identity`."""
    citations = Citation.objects.filter(claim__answer__in=answer_ids).select_related("passage")
    by_claim = {citation.claim_id: citation for citation in citations}
    claims = Claim.objects.filter(answer__in=answer_ids)
    for pk, text, request_key in claims.values_list("pk", "text", "answer__request_key"):
        cited = by_claim.get(pk) or Citation()
        source = cited.written.get("source_id")
        yield request_key, _identity(text, cited.cited_id, cited.quote, source, cited.passage_text)


def _places_of_exported(arrivals: Sequence[Arrival]) -> Iterator[Place]:
    """Yield the places of exported entries.

    An exported entry of a logged answer comes back as a failure, with the entry's `id`.
    """
    named = set()
    for arrival in arrivals:
        # Where the exported answer's metadata has an id of its own, the entry's is beside it.
        given = arrival.record.metadata.get("id_", arrival.record.metadata.get("id"))
        if arrival.record.imported and isinstance(given, str | int | float):
            named.add((values.text(given, "id"), arrival.place))
    ids = {int(text) for text, _ in named if text.isascii() and text.isdecimal() and len(text) < 19}
    entries = list(Entry.objects.filter(pk__in=ids, answer__kind=records.Kind.ANSWER))
    for entry, row in zip(entries, entry_rows(entries), strict=True):
        told = (row[name] for name in ("claim", "chunk_id", "quote", "source_id", "passage"))
        place = entry.request_key, _identity(*told)
        if (str(entry.pk), place) in named:
            yield place
