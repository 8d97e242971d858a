"""The database refuses to change or delete evidence and history, except to blank its text.

SQLite drops a table's triggers when a migration remakes the table, and each trigger lists the
table's columns. So a later migration that alters one of these tables runs `drop` before and
`create` after.
"""

from typing import Any

from django.db import migrations

# By model: the columns that erasure blanks, each with its blank.
ERASABLE = {
    "content": {"sha256": "''", "data": "CAST('' AS {bytes})", "size": "0"},
    "judgement": {"pair_key": "''", "detail": "''", "sent_id": "NULL", "reply_id": "NULL"},
    "verdict": {"detail": "''", "facts": "'{{}}'", "reply_id": "NULL"},
    "decision": {"note": "''", "new_claim": "''", "new_passage_id": "NULL", "new_source": "''"},
    "event": {},
}
REFUSAL = "Evidence and history are append-only"

_DIALECTS = {
    "sqlite": {
        "same": "IS",
        "bytes": "BLOB",
        "refuse": f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END",
    },
    "postgresql": {
        "same": "IS NOT DISTINCT FROM",
        "bytes": "bytea",
        "refuse": "EXECUTE FUNCTION reviewqueue_refuse()",
    },
}
_FUNCTION = f"""
CREATE FUNCTION reviewqueue_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '{REFUSAL}' USING ERRCODE = 'restrict_violation';
END $$
"""


def _triggers(apps: Any) -> list[tuple[str, str, str]]:
    """Each one's model, its operation, and the condition on which that is allowed."""
    triggers = []
    for model, blanks in ERASABLE.items():
        columns = [field.column for field in apps.get_model("reviewqueue", model)._meta.fields]
        kept = {column: f'OLD."{column}"' for column in columns}
        erasure = " AND ".join(
            f'NEW."{column}" {{same}} {value}' for column, value in (kept | blanks).items()
        )
        triggers += [(model, "UPDATE", erasure if blanks else "FALSE"), (model, "DELETE", "FALSE")]
    # Pointing an answer at other content would change its prompt as surely as editing it.
    unlinked = "NEW.prompt_id IS NULL AND NEW.erased_at IS NOT NULL"
    return [*triggers, ("answer", "UPDATE", f"NEW.prompt_id {{same}} OLD.prompt_id OR {unlinked}")]


def create(apps: Any, editor: Any) -> None:
    dialect = _DIALECTS[editor.connection.vendor]
    if editor.connection.vendor == "postgresql":
        editor.execute(_FUNCTION)
    for model, operation, allowed in _triggers(apps):
        editor.execute(
            f"CREATE TRIGGER refuse_{model}_{operation.lower()} BEFORE {operation} ON reviewqueue_{model} "
            f"FOR EACH ROW WHEN (NOT ({allowed.format(**dialect)})) {dialect['refuse']}"
        )


def drop(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION reviewqueue_refuse CASCADE")
        return
    for model, operation, _ in _triggers(apps):
        editor.execute(f"DROP TRIGGER IF EXISTS refuse_{model}_{operation.lower()}")


class Migration(migrations.Migration):
    dependencies = [("reviewqueue", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
