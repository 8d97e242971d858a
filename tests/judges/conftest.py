import pytest

from tests.judges.endpoint import Endpoint


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr("judges.chat.connection.BACKOFF_SECONDS", (0.01, 0.01))
    with Endpoint() as endpoint:
        yield endpoint
