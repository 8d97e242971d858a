"""Storing evidence text once per surface."""

import hashlib
import zlib
from collections.abc import Iterable

from reviewqueue import keys
from reviewqueue.models import Content

SurfaceText = tuple[int | None, str]
_Key = tuple[int | None, str]  # The surface and the hash.
_LOOKUP_SIZE = 5_000
_QUICKEST = 1


def store(texts: Iterable[SurfaceText]) -> dict[SurfaceText, int | None]:
    """The content id of each text. Empty text has none."""
    unique = set(texts)
    encoded = {text: keys.encode(text[1]) for text in unique if text[1]}
    key_of = {text: (text[0], hashlib.sha256(data).hexdigest()) for text, data in encoded.items()}
    ids = _find(key_of.values())
    missing = {key: encoded[text] for text, key in key_of.items() if key not in ids}
    Content.objects.bulk_create(
        (
            Content(
                surface_id=surface, sha256=sha, data=zlib.compress(data, _QUICKEST), size=len(data)
            )
            # Sorted, so that two transactions storing the same texts cannot deadlock.
            for (surface, sha), data in sorted(missing.items(), key=lambda item: item[0][1])
        ),
        ignore_conflicts=True,
    )
    ids |= _find(missing)
    return {text: ids[key_of[text]] if text[1] else None for text in unique}


def store_one(surface_id: int | None, text: str) -> int | None:
    return store([(surface_id, text)])[surface_id, text]


def _find(wanted: Iterable[_Key]) -> dict[_Key, int]:
    hashes = [sha for _, sha in wanted]
    found: dict[_Key, int] = {}
    for start in range(0, len(hashes), _LOOKUP_SIZE):
        rows = Content.objects.filter(size__gt=0, sha256__in=hashes[start : start + _LOOKUP_SIZE])
        for surface, sha, pk in rows.values_list("surface", "sha256", "pk"):
            found[surface, sha] = pk
    return found
