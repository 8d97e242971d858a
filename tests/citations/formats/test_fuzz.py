"""Whatever the input, the readers give records, refusals or a FormatError."""

import copy
import io
import json
import random
import zipfile
from contextlib import suppress

import pytest

from citations.formats import FIELDS, FormatError, Refusal, preview, refused_line
from tests.citations.formats import calls
from tests.citations.formats.helpers import FAILURE, Pipe, read
from tests.citations.formats.test_files import SAME_RECORDS

ROUNDS = 150
ODD_VALUES = [None, True, 0, -1, 7, 2**70, 1e308, float("nan"), "", " ", "\0\ud83d", "text", "²"]
ODD_VALUES += [[], {}, [[]], [None], [{}], {"text": []}, {"type": []}, "[", "{1: {2}}", "[" * 2000]
ODD_BYTES = [b'"', b"\n", b"\r", b",", b"{", b"}", b"[", b"]", b"\\", b"\0", b"\xff", b"9" * 20]
STRUCTURED = {
    "prompt": [{"role": "user", "content": [{"type": "text", "text": "Ten days."}]}],
    "chunks": [{"chunk_id": "c1", "text": "Ten days.", "rank": 1, "score": 0.5}],
    "claims": [{"claim_text": "A.", "citations": [{"chunk_id": "c1", "evidence_span": [0, 3]}]}],
}


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def spoil_record(record, rng):
    record = copy.deepcopy(record)
    for _ in range(rng.randint(1, 3)):
        parent, key = rng.choice(
            [*places(record), *((record, it) for it in rng.sample(list(FIELDS), 5))]
        )
        parent[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return record


def spoil_bytes(data, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice([b"", *ODD_BYTES]) + data[at + rng.choice([0, 1, 5, 500]) :]
    return data


def assert_usable(found):
    for it in found:
        if isinstance(it, Refusal):
            assert it.message.encode()
            assert json.loads(refused_line(it.place, it.field, it.message, it.raw))
        else:
            assert json.dumps(it.answer.metadata, allow_nan=False)
            assert all(claim.text.strip() or claim.citations for claim in it.answer.claims)


@pytest.mark.parametrize("record", [FAILURE, STRUCTURED, *(call("📉 ") for call in calls.ALL)])
def test_a_spoiled_record_is_read_or_refused(record):
    rng = random.Random(1)
    found = read("\n".join(json.dumps(spoil_record(record, rng)) for _ in range(ROUNDS)))
    assert len(found) == ROUNDS
    assert_usable(found)


@pytest.mark.parametrize("kind", SAME_RECORDS)
def test_a_spoiled_file_is_read_or_refused(kind):
    rng = random.Random(2)
    for _ in range(ROUNDS):
        data = spoil_bytes(SAME_RECORDS[kind], rng)
        preview(Pipe(data))
        with suppress(FormatError):
            assert_usable(read(data))


def test_a_workbook_with_a_spoiled_part_is_read_or_refused():
    rng = random.Random(3)
    with zipfile.ZipFile(io.BytesIO(SAME_RECORDS["xlsx"])) as sound:
        parts = {name: sound.read(name) for name in sound.namelist() if "theme" not in name}
    for _ in range(ROUNDS):
        spoiled, book = rng.choice(list(parts)), io.BytesIO()
        with zipfile.ZipFile(book, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, spoil_bytes(data, rng) if name == spoiled else data)
        with suppress(FormatError):
            assert_usable(read(book.getvalue()))
