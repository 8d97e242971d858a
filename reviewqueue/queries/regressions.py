from collections.abc import Iterator

from reviewqueue.models import User
from reviewqueue.queries.exports import Row

REGRESSION_COLUMNS = ("id",)


def regression_rows(user: User) -> Iterator[Row]:
    raise NotImplementedError
