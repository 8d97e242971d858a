"""An operation for the migrations of large tables."""

from typing import Any

from django.db import migrations


class AddColumn(migrations.AddField):
    """As `AddField`, which on SQLite copies the whole table for each column with a default."""

    def database_forwards(self, app_label: str, editor: Any, before: Any, after: Any) -> None:
        model = after.apps.get_model(app_label, self.model_name)
        field = model._meta.get_field(self.name)
        if editor.connection.vendor != "sqlite" or field.null:
            super().database_forwards(app_label, editor, before, after)
            return
        definition, _ = editor.column_sql(model, field, include_default=True)
        table, column = map(editor.quote_name, (model._meta.db_table, field.column))
        editor.execute(f"ALTER TABLE {table} ADD COLUMN {column} {definition}")
