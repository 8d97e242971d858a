from collections.abc import Iterator

from citations.formats import write_rows
from reviewqueue.actions import history
from reviewqueue.exports import EXPORTS
from reviewqueue.models import Event, User
from reviewqueue.queries.accounts import operator
from reviewqueue.roles import Right


def export(what: str, file_format: str, user: User | None) -> Iterator[bytes]:
    """Return the file, in pieces.

    Evidence leaves here in bulk, so it is logged before the first byte.
    """
    if user:
        user.require(Right.EXPORT)
    history.log(Event.Topic.EXPORTS, f"Exported {what} as {file_format}", user)
    return write_rows(EXPORTS[what].rows(user or operator()), EXPORTS[what].columns, file_format)
