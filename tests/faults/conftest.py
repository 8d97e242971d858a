import pytest

from tests.faults.scene import Scene
from tests.faults.services import PostgreSQL, Redis
from tests.needs import need
from tests.processes import POSTGRESQL


@pytest.fixture
def embedded(tmp_path):
    with Scene(tmp_path, embedded=True) as scene:
        yield scene
        print(scene.logs())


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
        print(scene.logs())


@pytest.fixture
def database():
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    with PostgreSQL() as postgresql:
        yield postgresql
