"""The file: JSON Lines in gzip, whose checksum and length show any damage.

{"backup": "reviewqueue", "format": 1, "release": …, "made_at": …, "migrations": [[APP, NAME]]}
{"table": NAME, "columns": [NAME]}    then a list for each row, and so on for each table
{"rows": TOTAL}
"""

import gzip
import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from importlib.metadata import version
from typing import IO, Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from reviewqueue.errors import RefusedError

FORMAT = 1
_LONGEST_HEADER = 1024 * 1024

Migration = tuple[str, str]


class Table(NamedTuple):
    name: str
    columns: list[str]
    rows: Iterable[Sequence[Any]]


class DamagedError(RefusedError):
    def __init__(self) -> None:
        super().__init__("The backup is damaged or cut short.")


def write(file: IO[bytes], migrations: Iterable[Migration], tables: Iterable[Table]) -> int:
    """Returns the number of rows."""
    encode, count = json.JSONEncoder(separators=(",", ":"), default=_plain).encode, 0
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:

        def line(value: object) -> None:
            packed.write(f"{encode(value)}\n".encode())

        about = {"backup": "reviewqueue", "format": FORMAT, "release": version("reviewqueue")}
        line(about | {"made_at": timezone.now(), "migrations": sorted(migrations)})
        for table in tables:
            line({"table": table.name, "columns": table.columns})
            for row in table.rows:
                line(row)
                count += 1
        line({"rows": count})
    return count


def _plain(value: object) -> str:
    match value:
        case bytes() | memoryview():
            return b64encode(value).decode()
        case datetime():  # SQLite's have no zone, and are in UTC.
            return value.replace(tzinfo=value.tzinfo or UTC).isoformat()
        case date():
            return value.isoformat()
        case UUID():
            return value.hex
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


class Reader:
    """Reads once, from start to end. The file is sound only when `tables` has run out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._lines = gzip.GzipFile(fileobj=file, mode="rb")
        self.rows = 0
        try:
            header = json.loads(self._lines.readline(_LONGEST_HEADER))
        except (gzip.BadGzipFile, ValueError, RecursionError):
            header = None
        except (EOFError, zlib.error):
            raise DamagedError from None
        if not isinstance(header, dict) or header.get("backup") != "reviewqueue":
            raise RefusedError("This is not a file that `reviewqueue backup` wrote.")
        self.release = str(header.get("release"))
        if header.get("format") != FORMAT:
            raise self.too_new()
        try:
            self.made_at = datetime.fromisoformat(header["made_at"])
            self.migrations = {(str(app), str(name)) for app, name in header["migrations"]}
        except (KeyError, TypeError, ValueError):
            raise DamagedError from None
        self._ahead = self._next()

    def too_new(self) -> RefusedError:
        self.require_checksum()
        return RefusedError(
            f"A later release ({self.release}) wrote this backup. Upgrade reviewqueue first."
        )

    def tables(self) -> Iterator[Table]:
        while isinstance(self._ahead, dict) and self._ahead.keys() == {"table", "columns"}:
            rows = self._rows(len(self._ahead["columns"]))
            yield Table(self._ahead["table"], self._ahead["columns"], rows)
            for _ in rows:  # Those that the caller left.
                pass
        if self._ahead != {"rows": self.rows} or self.require_checksum():
            raise DamagedError

    def require_checksum(self) -> int:
        """Read to the end, where gzip keeps it, and return how many bytes were left."""
        try:
            return sum(map(len, iter(lambda: self._lines.read(_LONGEST_HEADER), b"")))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise DamagedError from None

    def _rows(self, width: int) -> Iterator[list[Any]]:
        while isinstance(row := self._next(), list):
            if len(row) != width:
                raise DamagedError
            self.rows += 1
            yield row
        self._ahead = row

    def _next(self) -> Any:
        try:
            return json.loads(self._lines.readline())
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError):
            raise DamagedError from None
