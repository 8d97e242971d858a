"""The product's settings, kept away from real data, judges and brokers.

REVIEWQUEUE_TEST_DATABASE_URL runs the suite on PostgreSQL. REVIEWQUEUE_TEST_BROKER_URL names a
Redis for the tests that start Celery workers.
"""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    _is_ours = _name.startswith("REVIEWQUEUE_") or _name in ("DATABASE_URL", "CELERY_BROKER_URL")
    if _is_ours and not _name.startswith("REVIEWQUEUE_TEST_"):
        del os.environ[_name]

_home = tempfile.mkdtemp(prefix="reviewqueue-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["REVIEWQUEUE_HOME"] = _home
os.environ["REVIEWQUEUE_JUDGE"] = "none"
os.environ["DATABASE_URL"] = os.environ.get("REVIEWQUEUE_TEST_DATABASE_URL", "")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"  # Playwright keeps an event loop running.

from reviewqueue.settings import *  # noqa: E402, F403
from reviewqueue.settings import DATABASES, HOME  # noqa: E402

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if "sqlite" in _database["ENGINE"]:
    _database["ENGINE"] = "tests.sqlite"
    # A file, not memory, so that threads really contend for it.
    _database["TEST"] = {"NAME": HOME / "test.sqlite3"}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"test_reviewqueue_{os.getpid()}"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
