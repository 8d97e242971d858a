"""Our side: installs on real processes, and the databases that they use."""

import json
import os
import re
from urllib.parse import urlsplit

import django
import psycopg

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.benchmarks.speed.clients import Person  # noqa: E402
from tests.processes import Install, wait_for  # noqa: E402


class Databases:
    """The benchmark's own, on the server at `url`. Each name gets the prefix `speed_`."""

    def __init__(self, url):
        self.url = url

    def url_of(self, name):
        return urlsplit(self.url)._replace(path=f"/speed_{name}").geturl()

    def create(self, name, copy_of=None):
        self.drop(name)
        template = f"speed_{copy_of}" if copy_of else "template1"
        execute(self.url, f"CREATE DATABASE speed_{name} TEMPLATE {template} STRATEGY FILE_COPY")
        return self.url_of(name)

    def drop(self, name):
        execute(self.url, f"DROP DATABASE IF EXISTS speed_{name} WITH (FORCE)")


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(statement)


def megabytes(url):
    with psycopg.connect(url) as database:
        [size] = database.execute("SELECT pg_database_size(current_database())").fetchone()
    return round(size / 1e6)


def settle(url):
    """Do now what PostgreSQL would do by itself in the middle of the next measurement."""
    execute(url, "VACUUM ANALYZE")
    execute(url, "CHECKPOINT")


class Site(Install):
    """With no `database` it is embedded."""

    def __init__(self, folder, database="", **variables):
        super().__init__(folder, embedded=True, DATABASE_URL=database, **variables)
        self.database = database

    def open(self):
        """Start the web server: `serve`, or as many gunicorn workers as the peer has."""
        people = json.loads(self.run(module="tests.benchmarks.speed.people").out)
        self.server = self._gunicorn() if self.database else self.serve()
        self.admin, *self.reviewers = [
            self.enter_context(Person(self.server.url, **person)) for person in people
        ]
        return self

    def _gunicorn(self):
        flags = ("--bind=127.0.0.1:0", "--workers=4", "--preload")
        server = self.start("--config=python:reviewqueue.gunicorn", *flags, module="gunicorn")

        def address():
            assert server.poll() is None, server.log.read_text()
            return re.search(r"http://127\.0\.0\.1:\d+", server.log.read_text())

        server.url = wait_for(address)[0]
        return server
