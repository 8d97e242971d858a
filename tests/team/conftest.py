import pytest
from django.core.cache import cache

from tests.app.conftest import clock  # noqa: F401
from tests.making import make_user


@pytest.fixture
def colleague(db):
    user = make_user("reviewer", "colleague")
    user.email = "colleague@example.com"
    user.save()
    return user


@pytest.fixture(autouse=True)
def titles_are_forgotten():
    yield
    cache.clear()
