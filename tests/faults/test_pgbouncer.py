"""PostgreSQL behind the real PgBouncer, in transaction mode."""

import re
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from tests.faults.scene import answers
from tests.faults.services import PgBouncer
from tests.making import PASSWORD
from tests.needs import need
from tests.processes import POSTGRESQL, Install

pytestmark = pytest.mark.team


def pool(install, size):
    """From here on, the install reaches its database through the pool."""
    url = install.environ["DATABASE_URL"]
    install.rows(f"ALTER DATABASE {urlsplit(url).path[1:]} SET timezone = 'Asia/Tokyo'")
    install.environ["DATABASE_URL"] = install.enter_context(PgBouncer(url, size)).url


def test_more_commands_than_connections_set_an_empty_database_up_once(tmp_path):
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    with Install(tmp_path) as install:
        pool(install, 2)
        started = [install.start("user", "add", f"user{n}", "--role", "admin") for n in range(3)]
        assert [process.wait(90) for process in started] == [0] * 3, install.logs()
        assert install.count("user") == 3
        ours = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        assert install.rows(f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND {ours}") == []


def test_records_jobs_pages_and_backups_work(team, tmp_path):
    pool(team, 4)
    team.start_all()
    records = answers(6, created_at="2026-03-01T23:30:00Z")
    team.post(records)
    team.assert_settles(records)
    team.assert_settles(records, [team.decide()])
    assert (
        team.client.get("/entries").json()["items"][0]["created_at"].startswith("2026-03-01T23:3")
    )

    link = re.search(r"/welcome/\S+", team.run("user", "link", "admin").out)[0]
    with httpx.Client(base_url=team.server.url, timeout=60, trust_env=False) as browser:
        browser.get(link)
        fields = {"csrfmiddlewaretoken": browser.cookies["reviewqueue_csrf"]}
        browser.post(link, data=fields | {"password": PASSWORD, "again": PASSWORD})
        # A form's choices are read with a server-side cursor, unless those are turned off.
        pages = ("/queue/", "/report/", "/calibration/import/", "/settings/")
        assert [browser.get(page).status_code for page in pages] == [200] * len(pages)
    assert len(team.run("export", "queue").out.splitlines()) >= 5

    team.run("backup", tmp_path / "all.backup")
    with Install(tmp_path / "restored", migrated=True) as restored:
        pool(restored, 2)
        restored.run("restore", tmp_path / "all.backup")
        assert restored.count("entry") == 6


@pytest.mark.parametrize("is_pooled", [False, True])
def test_statements_are_prepared_only_on_a_direct_connection(tmp_path, is_pooled):
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    with Install(tmp_path) as install:
        if is_pooled:
            pool(install, 2)
        script = (
            "from reviewqueue.queries.fetching import select;"
            "print([select('SELECT COUNT(*) FROM pg_prepared_statements') for _ in range(5)][-1])"
        )
        environ = install.environ | {"DJANGO_SETTINGS_MODULE": "reviewqueue.settings"}
        said = subprocess.check_output([sys.executable, "-c", script], env=environ, text=True)
        assert said.strip() == f"[({0 if is_pooled else 1},)]"
