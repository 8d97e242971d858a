"""Binary bodies with much text in them, as a tracing exporter sends."""

import json
import pickle


def _field(number, *parts):
    """A length-delimited field of Protocol Buffers."""
    body = b"".join(part if isinstance(part, bytes) else part.encode() for part in parts)
    size, prefix = len(body), bytes([number << 3 | 2])
    while size > 127:
        prefix, size = prefix + bytes([size & 127 | 128]), size >> 7
    return prefix + bytes([size]) + body


def _trace(**attributes):
    """Nested as an OpenTelemetry export is: resource, scope, span, attribute."""
    pairs = (_field(9, _field(1, k), _field(2, _field(1, v))) for k, v in attributes.items())
    span = _field(2, _field(1, bytes(range(16))), _field(5, "chat"), *pairs)
    return _field(1, _field(2, span, span))


_PROSE = "Refunds are paid within thirty days of the return arriving at the warehouse.\n" * 12
_RECORD = json.dumps({"answer": "It is red [1].", "chunks": ["It is blue."]})

BODIES = {
    "a trace with a line that names a field": _trace(prompt=f"Give the\nAnswer:\n{_PROSE}"),
    "a trace that quotes a table": _trace(output=f"See:\nquestion,answer\nWhy?,So.\n{_PROSE}"),
    "a trace that quotes a record": _trace(output=f"{_PROSE}{_RECORD}\n{_PROSE}"),
    "a message that begins with a field's name": _field(1, "answer") + _field(1, _PROSE),
    "a message whose length is a brace": _field(1, _field(2, "a" * 121))
    + _field(1, f"\n{_RECORD}\n"),
    "a pickle": pickle.dumps([f"\nquestion,answer\n{_PROSE}"]),
}
