"""A PostgreSQL and a Redis of a test's own, which it may stop and empty."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import redis

from tests.needs import need
from tests.processes import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _Service(ExitStack):
    stop_signal = signal.SIGKILL
    user = None

    def __init__(self):
        super().__init__()
        self.port = free_port()
        # Not under pytest's folder, which another user cannot enter.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="reviewqueue-")))
        self.process = None
        self.callback(self.stop)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )

        def is_up():
            assert self.process.poll() is None, log.read_text()
            return self.answers()

        wait_for(is_up)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()


class Redis(_Service):
    """It saves nothing, so it always starts empty."""

    def __init__(self):
        need(shutil.which("redis-server"), "redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = self.enter_context(redis.Redis.from_url(self.url))
        self.start()

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class PostgreSQL(_Service):
    stop_signal = signal.SIGQUIT  # No clean shutdown: the next start recovers as from a crash.

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or (debian and debian[-1])
        need(initdb, "PostgreSQL's initdb")
        super().__init__()
        self.programs = Path(initdb).resolve().parent
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        subprocess.run(
            [initdb, "--no-sync", *options, "data"],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )
        self.start()

    def command(self):
        # Only the server dies here, never the machine, so nothing rests on fsync.
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        return [self.programs / "postgres", "-D", "data", *options]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True
