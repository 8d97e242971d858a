"""Migrated, empty databases to copy from, since migrating takes longer than most tests."""

import atexit
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

ROOT = Path(__file__).parents[1]
POSTGRESQL = os.environ.get("REVIEWQUEUE_TEST_DATABASE_URL", "")
_KEPT = ROOT / ".pytest_cache" / "blank"


def copy_sqlite(path):
    shutil.copyfile(_sqlite(), path)


def new_postgresql(at_the_end, migrated=False):
    """The URL of a new database. `at_the_end` is handed the call that drops it."""
    name = f"install_{uuid.uuid4().hex}"
    _administer(f"CREATE DATABASE {name} TEMPLATE {_postgresql() if migrated else 'template1'}")
    at_the_end(_administer, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(POSTGRESQL)._replace(path=f"/{name}").geturl()


@cache
def _sqlite():
    """It is kept between runs, under a name that changes with all that shapes it."""
    sources = [ROOT / "reviewqueue/settings.py", *ROOT.glob("reviewqueue/migrations/*.py")]
    shape = [*map(Path.read_bytes, sorted(sources)), version("django"), version("django-axes")]
    path = _KEPT / f"{hashlib.sha256(repr(shape).encode()).hexdigest()}.sqlite3"
    if not path.exists():
        _KEPT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_KEPT) as home:
            _migrate(REVIEWQUEUE_HOME=home, DATABASE_URL="")
            Path(home, "reviewqueue.sqlite3").replace(path)  # Other workers see all of it or none.
    return path


@cache
def _postgresql():
    url = new_postgresql(atexit.register)
    _migrate(DATABASE_URL=url)
    return urlsplit(url).path.lstrip("/")


def _migrate(**variables):
    command = ["django", "migrate", "--skip-checks", "--settings=reviewqueue.settings", "-v0"]
    subprocess.run(
        [sys.executable, "-m", *command], cwd=ROOT, env=os.environ | variables, check=True
    )


def _administer(statement):
    with psycopg.connect(POSTGRESQL, autocommit=True) as server:
        server.execute(statement)
