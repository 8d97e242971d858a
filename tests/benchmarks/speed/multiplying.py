"""A history ten times as long, made in SQL from a queue of open entries.

Each copy of the records is two weeks older than the one before. Unless `decided` is false, all its
entries were accepted. Copies share their texts, as repeated texts do.
"""

import psycopg

from reviewqueue.models import Answer, Chunk, Citation, Claim, Decision, Entry, Verdict

COPIES = 9
_COPIED = (Answer, Chunk, Claim, Citation, Verdict, Entry)
_STEP = 10_000_000  # Between the ids of one copy and the next.
_KEYS = ("request_key", "claim_key", "pair_key", "repeat_key")

_DECIDED = {"state": "'accepted'", "closed_at": "opened_at", "decision_id": f"id + n * {_STEP}"}
_DECISIONS = """
    INSERT INTO reviewqueue_decision (id, entry_id, reviewer_id, outcome, made_at, surface_id,
        reason, note, repair, new_claim, new_source, recheck, overruled, handed_by)
    SELECT id, id, (SELECT ids[1 + entry.id % cardinality(ids)] FROM reviewers), 'accept', given_at,
        surface_id, reason, '', '', '', '', '', false, ''
    FROM reviewqueue_entry entry WHERE decision_id IS NOT NULL
"""


def multiply(url, decided=True):
    with psycopg.connect(url) as database:
        database.execute("SET session_replication_role = replica")  # No check of foreign keys.
        for model in _COPIED:
            database.execute(_copies_of(model, decided))
        reviewers = "WITH reviewers AS (SELECT array_agg(id) AS ids FROM reviewqueue_user)"
        database.execute(reviewers + _DECISIONS)
        for model in (*_COPIED, Decision):
            table = model._meta.db_table
            sequence = f"pg_get_serial_sequence('{table}', 'id')"
            database.execute(f"SELECT setval({sequence}, max(id)) FROM {table}")


def _copies_of(model, decided):
    fields, table = model._meta.concrete_fields, model._meta.db_table
    return (
        f"INSERT INTO {table} ({', '.join(field.column for field in fields)})"
        f" SELECT {', '.join(_copied_value(field, decided) for field in fields)}"
        f" FROM generate_series(1, {COPIES}) n, {table} ORDER BY n, id"
    )


def _copied_value(field, decided):
    column = field.column
    if decided and field.model is Entry and column in _DECIDED:
        return _DECIDED[column]
    if field.primary_key or field.related_model in _COPIED:
        return f"{column} + n * {_STEP}"
    if column in _KEYS:
        return f"hashint8extended({column}, n) & {2**63 - 1}"
    if field.get_internal_type() == "DateTimeField":
        return f"{column} - n * interval '2 weeks'"
    return f"{column} || '-' || n" if column == "request_id" else column
