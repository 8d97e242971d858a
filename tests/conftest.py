from functools import cache

import pytest
from django.db import connection
from hypothesis import settings

from tests.judges.endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Autovacuum sees only rolled-back rows, and would have every query planned for none."""
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            for table in connection.introspection.table_names(cursor):
                cursor.execute(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')
