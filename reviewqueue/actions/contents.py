"""Storing evidence text once per surface."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db import IntegrityError, transaction
from isal import isal_zlib

from reviewqueue import keys
from reviewqueue.actions.inserting import insert, unsaved
from reviewqueue.models import Content

SurfaceText = tuple[int | None, str]
_Key = tuple[int | None, str]  # The surface and the hash.
_LOOKUP_SIZE = 5_000


class Packed(NamedTuple):
    """A text as it is stored. Packing needs no database, so it can precede the transaction."""

    sha256: str
    data: bytes
    size: int

    @classmethod
    def of(cls, text: str) -> "Packed":
        data = keys.encode(text)
        compressed = isal_zlib.compress(data, 1)  # zlib's format, in a fifth of zlib's time.
        return cls(hashlib.sha256(data).hexdigest(), compressed, len(data))


def store(texts: Iterable[SurfaceText]) -> dict[SurfaceText, int | None]:
    """Return the content id of each text. Empty text has none."""
    unique = set(texts)
    ids = store_packed({text: Packed.of(text[1]) for text in unique if text[1]})
    return {text: ids.get(text) for text in unique}


def store_one(surface_id: int | None, text: str) -> int | None:
    return store([(surface_id, text)])[surface_id, text]


def store_packed(texts: Mapping[SurfaceText, Packed]) -> dict[SurfaceText, int]:
    by_key = {(surface, packed.sha256): packed for (surface, _), packed in texts.items()}
    ids = _find(by_key)
    if missing := {key: packed for key, packed in by_key.items() if key not in ids}:
        ids |= _add(missing)
    return {text: ids[text[0], packed.sha256] for text, packed in texts.items()}


def _add(missing: dict[_Key, Packed]) -> dict[_Key, int]:
    rows = [
        unsaved(Content, surface_id=surface, **packed._asdict())
        # Sorted, so that two transactions storing the same texts cannot deadlock.
        for (surface, _), packed in sorted(missing.items(), key=lambda item: item[0][1])
    ]
    try:
        with transaction.atomic():
            return {(row.surface_id, row.sha256): row.pk for row in insert(rows)}
    except IntegrityError:  # Another transaction stored one of them meanwhile.
        Content.objects.bulk_create(rows, ignore_conflicts=True)
        return _find(missing)


def _find(wanted: Iterable[_Key]) -> dict[_Key, int]:
    hashes = [sha for _, sha in wanted]
    found: dict[_Key, int] = {}
    for start in range(0, len(hashes), _LOOKUP_SIZE):
        rows = Content.objects.filter(size__gt=0, sha256__in=hashes[start : start + _LOOKUP_SIZE])
        for surface, sha, pk in rows.values_list("surface", "sha256", "pk"):
            found[surface, sha] = pk
    return found
