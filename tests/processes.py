"""The product as real processes: commands, the web server and Celery, on their own database."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psycopg

from reviewqueue.environment import make_home
from tests import blank
from tests.blank import POSTGRESQL, ROOT
from tests.making import PASSWORD, lines
from tests.needs import need

BROKER = os.environ.get("REVIEWQUEUE_TEST_BROKER_URL", "")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


class Install(ExitStack):
    """A fresh install in a folder: on PostgreSQL when the suite is, unless `embedded`.

    `migrated` spares its first command the seconds that setting the database up takes.
    """

    launcher = ()  # A module that `start` runs every other one through.

    def __init__(self, folder, embedded=False, team=False, migrated=False, **variables):
        super().__init__()
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DJANGO_")}
        self.environ = inherited | {
            "PYTHONPATH": str(ROOT),
            "REVIEWQUEUE_HOME": str(self.folder / "home"),
            "DATABASE_URL": "",
        }
        if team:
            need(POSTGRESQL and BROKER, "PostgreSQL and Redis; docs/development.md says how")
            self.environ["CELERY_BROKER_URL"] = BROKER
        if POSTGRESQL and not embedded:
            self.environ["DATABASE_URL"] = blank.new_postgresql(self.callback, migrated)
        self.environ |= variables
        if migrated and not self.environ["DATABASE_URL"]:
            make_home(self.sqlite_file.parent)
            blank.copy_sqlite(self.sqlite_file)

    @property
    def sqlite_file(self):
        return Path(self.environ["REVIEWQUEUE_HOME"]) / "reviewqueue.sqlite3"

    def file(self, *records, name="records.jsonl"):
        (self.folder / name).write_bytes(lines(*records))
        return name

    def rows(self, query):
        """Ask the database itself, past the product."""
        if url := self.environ["DATABASE_URL"]:
            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.sqlite_file, timeout=60, isolation_level=None)
        with closing(database):
            cursor = database.execute(query)
            return cursor.fetchall() if cursor.description else []

    def count(self, model, where="true"):
        return self.rows(f"SELECT count(*) FROM reviewqueue_{model} WHERE {where}")[0][0]

    def run(self, *arguments, status=0, stdin=b"", module="reviewqueue"):
        """Run a command to its end. `out` and `err` of the result are text."""
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=self.folder,
            env=self.environ,
            input=stdin,
            capture_output=True,
            timeout=300,
        )
        done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode()
        assert done.returncode == status, done.err
        assert "Traceback" not in done.err, done.err
        return done

    def start(self, *arguments, module="reviewqueue"):
        """Start a command in its own process group. Its output goes to the file `process.log`."""
        log = self.folder / f"{uuid.uuid4().hex}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *self.launcher, module, *map(str, arguments)],
                cwd=self.folder,
                env=self.environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.callback(kill, process)
        return process

    def serve(self, command="serve", port=0):
        """Start the web server. The process has a `url`."""
        return _with_url(self.start(command, "--port", port))

    def gunicorn(self):
        """Start the web server of a team install. The process has a `url`."""
        options = ("-c", "python:reviewqueue.gunicorn", "--bind", "127.0.0.1:0", "--workers", 1)
        return _with_url(self.start(*options, module="gunicorn"))

    def celery(self, *arguments):
        return self.start("-A", "reviewqueue.celery", *arguments, module="celery")

    def worker(self, *arguments):
        """Start a Celery worker, and wait until it takes messages."""
        name = f"--hostname={uuid.uuid4().hex[:8]}@test"
        quick = ("--without-mingle", "--without-gossip", "--loglevel=info", "--concurrency=2")
        process = self.celery("worker", name, *quick, *arguments)

        def is_ready():
            assert process.poll() is None, process.log.read_text()
            return "@test ready." in process.log.read_text()

        wait_for(is_ready)
        return process

    def logs(self):
        """All that the started processes have written."""
        return "".join(log.read_text() for log in self.folder.glob("*.log"))

    def token(self, name="admin", role="admin"):
        """Adds the user too, in the same process."""
        code = (
            "from reviewqueue.actions.accounts import add_token, add_user;"
            "from reviewqueue.management.database import prepare;"
            f"prepare(); print(add_token(add_user({name!r}, {role!r}, None), None))"
        )
        return self.run("shell", "--no-imports", "-c", code, module="manage").out.strip()

    def upload_file(self, server, data, before_start=lambda: None):
        """Send it through the import page as the admin, and return the reply to "start"."""
        link = re.search(r"/welcome/\S+", self.run("user", "link", "admin").out)[0]
        with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as browser:

            def submit(path, files=None, **fields):
                browser.get(path)
                fields["csrfmiddlewaretoken"] = browser.cookies["reviewqueue_csrf"]
                return browser.post(path, data=fields, files=files)

            submit(link, password=PASSWORD, again=PASSWORD)
            preview = submit("/import/", {"file": ("records", data)}).headers["location"]
            before_start()
            return submit(preview, start="1")

    def api(self, server, token):
        headers = {"Authorization": f"Bearer {token}"}
        client = httpx.Client(
            base_url=f"{server.url}/api/v1", headers=headers, timeout=60, trust_env=False
        )
        return self.enter_context(client)


def _with_url(process):
    def address():
        assert process.poll() is None, process.log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+", process.log.read_text())

    process.url = wait_for(address)[0]
    return process


def kill(process):
    """SIGKILL a process that `start` began, with its children."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
