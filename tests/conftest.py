import itertools
from functools import cache

import pytest
from django.core.management.color import no_style
from django.db import connection
from hypothesis import settings

from reviewqueue import garbage
from tests import blank
from tests.judges.endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_MARKERS_BY_FIXTURE = {
    "browser": "browser",
    **dict.fromkeys(("embedded", "either", "disk"), "slow"),
    **dict.fromkeys(("db", "transactional_db", "live_server", "install"), "database"),
}
_IMPLIED_MARKERS = {
    "django_db": ["database"],
    "team": ["database", "slow"],
    **{name: ["slow"] for name in ("browser", "model", "packaging")},
}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":  # `make test` does not look in there.
            item.add_marker("slow")
        for fixture in _MARKERS_BY_FIXTURE.keys() & item.fixturenames:
            item.add_marker(_MARKERS_BY_FIXTURE[fixture])
        for marker in list(item.iter_markers()):
            for implied in _IMPLIED_MARKERS.get(marker.name, ()):
                item.add_marker(implied)


def pytest_collection_finish():
    garbage.collect_less()  # As the product's own processes do.


@pytest.fixture(autouse=True)
def _own_reasons_stay_cached(monkeypatch):
    """Their cache would outlast a test's rows, and add a query whenever it happened to expire."""
    from reviewqueue.models import own_reasons

    own_reasons.cache.delete(own_reasons.CACHE_KEY)
    monkeypatch.setattr(own_reasons, "_CACHE_SECONDS", None)


@pytest.fixture
def first_ids(db, monkeypatch):
    """Ids start at 1. Lots are hashes of them, so a seed alone does not repeat a simulation."""
    from reviewqueue.models import Answer, Surface

    monkeypatch.setattr("tests.making._numbers", itertools.count(1))
    models, style = [Surface, Answer], no_style()
    sequences = [{"table": model._meta.db_table, "column": "id"} for model in models]
    with connection.cursor() as cursor:
        for statement in (
            *connection.ops.sequence_reset_by_name_sql(style, sequences),
            *connection.ops.sequence_reset_sql(style, models),  # Past the rows that are there.
        ):
            cursor.execute(statement)


def _role_fixture(role):
    @pytest.fixture(name=role)
    def fixture(db):
        from tests.making import make_user

        return make_user(role)

    return fixture


reviewer, owner, manager, admin = map(_role_fixture, ("reviewer", "owner", "manager", "admin"))


@pytest.fixture
def api(db):
    """`api(user).post("/queue/next", {...})` calls the API with a token of that user."""
    from tests.making import Api

    return cache(Api)


@pytest.fixture
def judge(monkeypatch):
    """A scripted endpoint as the default judge. Set its `script`; it starts by saying yes."""
    with Endpoint() as endpoint:
        for name, value in {**endpoint.environ, "REVIEWQUEUE_JUDGE": "openai:scripted"}.items():
            monkeypatch.setenv(name, value)
        yield endpoint


@pytest.fixture
def install(tmp_path):
    """An empty install for real processes. Each costs a second or two, so mark the test `slow`."""
    from tests.processes import Install

    with Install(tmp_path, migrated=True) as empty:
        yield empty


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """The settings give each process a database of its own. On SQLite it starts migrated."""
    if connection.vendor == "sqlite":
        blank.copy_sqlite(connection.settings_dict["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb():
    return connection.vendor == "sqlite"


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Autovacuum sees only rolled-back rows, and would have every query planned for none."""
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            for table in connection.introspection.table_names(cursor):
                cursor.execute(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')
