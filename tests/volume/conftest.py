from tests.app.conftest import clock  # noqa: F401
