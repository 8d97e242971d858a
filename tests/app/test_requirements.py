"""What an install needs of its SQLite and of its broker's address."""

import ssl

import pytest

from reviewqueue import broker, checks
from tests.processes import Install

_AS_AN_OLD_SQLITE = """
import sqlite3
for module in (sqlite3, sqlite3.dbapi2):
    module.sqlite_version, module.sqlite_version_info = "3.34.1", (3, 34, 1)
from reviewqueue.cli import main
main()
"""


@pytest.mark.slow
def test_an_old_sqlite_is_named_before_anything_is_stored(tmp_path):
    with Install(tmp_path, embedded=True) as install:
        (tmp_path / "old.py").write_text(_AS_AN_OLD_SQLITE)
        refused = install.run("import", install.file(), module="old", status=2).err
        found = install.run("doctor", module="old", status=1).out
        assert all("SQLite 3.34.1, and 3.35 or later" in said for said in (refused, found))
        assert not install.sqlite_file.exists()


@pytest.mark.parametrize(
    ("url", "hint"),
    [
        ("sentinel://:hush@one;sentinel://two", "?master_name=NAME"),
        ("redis://:hush@host?master_name=jobs", "no other options"),
        ("rediss://:hush@host?ssl_cert_req=none", "no other options"),
        ("rediss://:hush@host?ssl_cert_reqs=hush", "required or none"),
        ("memory://hush", "Redis or RabbitMQ"),
    ],
)
def test_a_broker_address_that_cannot_work_is_refused_in_one_sentence(settings, url, hint):
    settings.CELERY_BROKER_URL = url
    assert hint in checks.in_words()
    assert "hush" not in checks.in_words()


@pytest.mark.parametrize(
    "url",
    [
        "redis://:pass@host:6379/1",
        "redis://one/0;redis://two/0",
        "redis+socket:///run/redis.sock?virtual_host=2",
        "amqp://user:pass@host//?heartbeat=30",
    ],
)
def test_a_plain_address_reaches_celery_as_it_is(url):
    found = broker.configuration(url)
    assert (found["broker_write_url"], found["broker_use_ssl"]) == (url, False)


def test_naming_an_authority_or_a_client_certificate_keeps_verification_on():
    tls = broker.configuration("rediss://host?ssl_certfile=/mine.pem")["broker_use_ssl"]
    assert (tls["ssl_cert_reqs"], tls["ssl_check_hostname"]) == (ssl.CERT_REQUIRED, True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["worker", "beat"])
def test_celery_refuses_such_an_address_with_no_traceback(tmp_path, command):
    with Install(
        tmp_path, embedded=True, CELERY_BROKER_URL="redis://broker.invalid?typo=1"
    ) as install:
        done = install.run("-A", "reviewqueue.celery", command, module="celery", status=2)
    assert "CELERY_BROKER_URL cannot be used" in done.err
