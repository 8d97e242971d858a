"""Storing evidence text once per surface."""

import hashlib
import zlib
from collections.abc import Iterable

from django.db import IntegrityError, transaction

from reviewqueue import keys
from reviewqueue.actions.inserting import insert
from reviewqueue.models import Content

SurfaceText = tuple[int | None, str]
_Key = tuple[int | None, str]  # The surface and the hash.
_LOOKUP_SIZE = 5_000


def store(texts: Iterable[SurfaceText]) -> dict[SurfaceText, int | None]:
    """The content id of each text. Empty text has none."""
    unique = set(texts)
    encoded = {text: keys.encode(text[1]) for text in unique if text[1]}
    key_of = {text: (text[0], hashlib.sha256(data).hexdigest()) for text, data in encoded.items()}
    ids = _find(key_of.values())
    missing = {key: encoded[text] for text, key in key_of.items() if key not in ids}
    ids |= _add(missing) if missing else {}
    return {text: ids[key_of[text]] if text[1] else None for text in unique}


def store_one(surface_id: int | None, text: str) -> int | None:
    return store([(surface_id, text)])[surface_id, text]


def _add(missing: dict[_Key, bytes]) -> dict[_Key, int]:
    rows = [
        Content(surface_id=surface, sha256=sha, data=_compressed(data), size=len(data))
        # Sorted, so that two transactions storing the same texts cannot deadlock.
        for (surface, sha), data in sorted(missing.items(), key=lambda item: item[0][1])
    ]
    try:
        with transaction.atomic():
            return {(row.surface_id, row.sha256): row.pk for row in insert(rows)}
    except IntegrityError:  # Another transaction stored one of them meanwhile.
        Content.objects.bulk_create(rows, ignore_conflicts=True)
        return _find(missing)


def _compressed(data: bytes) -> bytes:
    # Setting up zlib's full-sized tables takes as long as compressing a usual prompt.
    bits = min(max(len(data).bit_length(), 9), zlib.MAX_WBITS)
    compressor = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=bits, memLevel=bits - 7)
    return compressor.compress(data) + compressor.flush()


def _find(wanted: Iterable[_Key]) -> dict[_Key, int]:
    hashes = [sha for _, sha in wanted]
    found: dict[_Key, int] = {}
    for start in range(0, len(hashes), _LOOKUP_SIZE):
        rows = Content.objects.filter(size__gt=0, sha256__in=hashes[start : start + _LOOKUP_SIZE])
        for surface, sha, pk in rows.values_list("surface", "sha256", "pk"):
            found[surface, sha] = pk
    return found
