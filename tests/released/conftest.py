import gzip
import io
from contextlib import ExitStack, contextmanager

import dj_database_url
import pytest
from django.core.management import call_command
from django.db import connections, transaction
from django.db.utils import ConnectionHandler

from reviewqueue.management import database
from tests import blank
from tests.needs import need
from tests.released.looking import STORED


@contextmanager
def _connected_to(where):
    """The product uses this database, in place of the suite's."""
    usual = connections["default"]
    connections["default"] = ConnectionHandler({"default": where})["default"]
    try:
        yield
    finally:
        connections["default"].close()
        connections["default"] = usual


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("database", marks=pytest.mark.slow),
        pytest.param("backup into SQLite", marks=pytest.mark.slow),
        pytest.param("backup into PostgreSQL", marks=pytest.mark.team),
    ],
)
def _upgraded(request, tmp_path_factory, django_db_blocker):
    path = tmp_path_factory.mktemp("released") / "reviewqueue.sqlite3"
    where = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    with ExitStack() as stack:
        if request.param == "backup into PostgreSQL":
            need(blank.POSTGRESQL, "PostgreSQL; docs/development.md says how")
            where = dj_database_url.parse(blank.new_postgresql(stack.callback))
        with django_db_blocker.unblock(), _connected_to(where):
            if request.param == "database":
                path.write_bytes(gzip.decompress((STORED / f"{path.name}.gz").read_bytes()))
                database.prepare()
            else:
                call_command("restore", str(STORED / "backup.gz"), stdout=io.StringIO())
        yield where


@pytest.fixture
def upgraded(_upgraded, django_db_blocker):
    """Today's product on what the release stored. What a test changes is rolled back."""
    with django_db_blocker.unblock(), _connected_to(_upgraded), transaction.atomic():
        yield
        transaction.set_rollback(True)
