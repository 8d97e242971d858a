import io
import json

from citations.formats import Options, Read, Refusal, read_records

FAILURE = {
    "request_id": "req-1",
    "surface": "support-bot",
    "created_at": "2026-03-25T14:30:00Z",
    "claim": "Refunds take five days.",
    "chunk_id": "refunds-2",
    "passage": "Refunds take ten days.",
    "reason": "no_support",
}


class Pipe:
    """A stream that cannot seek, and gives only a little at a time."""

    def __init__(self, data, most=1 << 20):
        self._data, self._most = io.BytesIO(data), most

    def read(self, size):
        return self._data.read(min(size, self._most))


def read(data, name="", **options):
    data = data.encode() if isinstance(data, str) else data
    return list(read_records(Pipe(data), name, Options(**options)))


def answers(data, **options):
    found = read(data, **options)
    assert [it for it in found if isinstance(it, Refusal)] == []
    return [it.answer for it in found]


def outline(found):
    """Each record's claim, or the place of its refusal."""
    return [it.answer.claims[0].text if isinstance(it, Read) else it.place for it in found]


def failure(claim):
    return json.dumps({"claim": claim, "reason": "no_support"})
