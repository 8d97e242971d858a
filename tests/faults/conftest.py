import pytest

from tests.faults.scene import Scene
from tests.faults.services import PostgreSQL, Redis, SmallDisk
from tests.needs import need
from tests.processes import POSTGRESQL


@pytest.fixture
def embedded(tmp_path):
    with Scene(tmp_path, embedded=True) as scene:
        yield scene


@pytest.fixture
def broker():
    with Redis() as redis:
        yield redis


@pytest.fixture
def team(tmp_path, broker):
    """On a Redis of its own, so that no other test's worker takes its wake-ups."""
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    with Scene(tmp_path, CELERY_BROKER_URL=broker.url) as scene:
        yield scene


@pytest.fixture(params=["embedded", pytest.param("team", marks=pytest.mark.team)])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def database():
    with PostgreSQL() as postgresql:
        yield postgresql


@pytest.fixture
def disk():
    with SmallDisk() as small:
        yield small
