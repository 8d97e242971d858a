"""Servers and a disk of a test's own, which it may stop, empty and fill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import redis

from tests.needs import need
from tests.processes import POSTGRESQL, wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _folder(stack, parent=None):
    """Not under pytest's folder, which another user cannot enter."""
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reviewqueue-", dir=parent)))


class SmallDisk(ExitStack):
    def __init__(self):
        super().__init__()
        self.folder = _folder(self)
        mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", self.folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            self.close()
            pytest.skip("needs the right to mount a tmpfs")
        self.callback(subprocess.run, ["umount", "--lazy", self.folder], check=True)
        self._ballast = self.folder / "ballast"

    def fill(self, leaving=0):
        with suppress(OSError), self._ballast.open("ab", buffering=0) as ballast:
            while True:
                ballast.write(bytes(1024 * 1024))
        assert shutil.disk_usage(self.folder).free == 0
        os.truncate(self._ballast, self._ballast.stat().st_size - leaving)

    def free(self):
        self._ballast.unlink()


class _Service(ExitStack):
    stop_signal = signal.SIGKILL
    user = None

    def __init__(self, parent=None):
        super().__init__()
        self.port = free_port()
        self.folder = _folder(self, parent)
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
    """It saves nothing, so it always starts empty. With a `certificate` it has a `tls_port` too."""

    arguments = ()

    def __init__(self, *lines, password=None, certificate=None):
        need(shutil.which("redis-server"), "redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = self.enter_context(redis.Redis.from_url(self.url, password=password))
        lines = ["bind 127.0.0.1", f"port {self.port}", 'save ""', *lines]
        if password:
            lines.append(f"requirepass {password}")
        if certificate:
            self.tls_port = free_port()
            lines += [f"tls-port {self.tls_port}", "tls-auth-clients no"]
            lines += [f"tls-{part}-file {certificate}" for part in ("cert", "key", "ca-cert")]
        (self.folder / "redis.conf").write_text("\n".join([*lines, ""]))
        self.start()

    def command(self):
        return ["redis-server", "redis.conf", *self.arguments]

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class Sentinel(Redis):
    """Knows one master, as `jobs`."""

    arguments = ("--sentinel",)

    def __init__(self, master_port, *lines, **options):
        super().__init__(f"sentinel monitor jobs 127.0.0.1 {master_port} 1", *lines, **options)


def self_signed(folder, name):
    """The path of a file with a certificate and its key, for a name such as `IP:127.0.0.1`."""
    need(shutil.which("openssl"), "openssl")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    options = ["-keyout", "-", "-subj", "/CN=test", "-addext", f"subjectAltName={name}"]
    made = subprocess.run([*command.split(), *options], check=True, capture_output=True)
    path = folder / f"{name.replace(':', '-')}.pem"
    path.write_bytes(made.stdout)
    return path


class PgBouncer(_Service):
    """In transaction mode, before the server of a database's `url`. It hands its connections out
    in turn, so that whatever rests on a session fails."""

    def __init__(self, url, pool_size=3):
        self.program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        need(self.program, "pgbouncer")
        super().__init__()
        server, self.pool_size = urlsplit(url), pool_size
        self.url = server._replace(netloc=f"{server.username}@127.0.0.1:{self.port}").geturl()
        if os.geteuid() == 0:
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        target = f"host={server.hostname} port={server.port or 5432}"
        password = f"password={server.password}" if server.password else ""
        lines = [
            "[databases]",
            f"* = {target} user={server.username} {password}",
            "[pgbouncer]",
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =",
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1",
            f"default_pool_size = {pool_size}",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join([*lines, ""]))
        self.start()

    def command(self):
        return [self.program, "pgbouncer.ini"]

    def answers(self):
        """Opens all of the pool's connections, so that there are turns to take."""
        try:
            with ExitStack() as held:
                for _ in range(self.pool_size):
                    held.enter_context(psycopg.connect(self.url)).execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


class PostgreSQL(_Service):
    stop_signal = signal.SIGQUIT  # No clean shutdown: the next start recovers as from a crash.

    def __init__(self, parent=None):
        need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or (debian and debian[-1])
        need(initdb, "PostgreSQL's initdb")
        super().__init__(parent)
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
