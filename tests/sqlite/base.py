"""SQLite, able to be emptied between tests. Django flushes with DELETE, which triggers refuse."""

from django.db.backends.sqlite3 import base, operations


class DatabaseOperations(operations.DatabaseOperations):
    def execute_sql_flush(self, sql_list):
        with self.connection.cursor() as cursor:
            cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
            triggers = cursor.fetchall()
        drop = [f"DROP TRIGGER {name}" for name, _ in triggers]
        super().execute_sql_flush([*drop, *sql_list, *(create for _, create in triggers)])


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
