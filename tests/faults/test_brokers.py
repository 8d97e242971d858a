"""Brokers behind TLS and Sentinel, as real servers, and a broker that goes away."""

import json

import pytest

from tests.faults.scene import Scene, answers
from tests.faults.services import Redis, Sentinel, self_signed
from tests.needs import need
from tests.processes import POSTGRESQL, Install, wait_for

pytestmark = pytest.mark.slow

REACHED = "No worker takes from"


@pytest.fixture
def doctor(tmp_path):
    """What `doctor` says last, which is about the broker."""

    def doctor(url, **variables):
        with Install(tmp_path, embedded=True, CELERY_BROKER_URL=url, **variables) as install:
            return json.loads(install.run("doctor", "--json", status=1).out)[-1]["message"]

    return doctor


def test_tls_is_verified_unless_the_address_opts_out(doctor, tmp_path):
    certificate = self_signed(tmp_path, "IP:127.0.0.1")
    with Redis(certificate=certificate) as redis:
        url = f"rediss://127.0.0.1:{redis.tls_port}/0"
        assert "certificate verify failed" in doctor(url)
        assert REACHED in doctor(f"{url}?ssl_ca_certs={certificate}")
        assert REACHED in doctor(f"{url}?ssl_cert_reqs=none")


@pytest.mark.parametrize("scheme", ["rediss", "amqps"])
def test_a_trusted_certificate_for_another_name_is_refused(doctor, tmp_path, scheme):
    """The handshake comes before any protocol, so Redis stands in for RabbitMQ too."""
    certificate = self_signed(tmp_path, "DNS:other.example")
    with Redis(certificate=certificate) as redis:
        url = f"{scheme}://127.0.0.1:{redis.tls_port}/0"
        assert "mismatch" in doctor(url, SSL_CERT_FILE=str(certificate))


@pytest.mark.team
def test_jobs_run_through_sentinels_with_tls_and_passwords(tmp_path):
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    certificate = self_signed(tmp_path, "IP:127.0.0.1")
    watching = ("sentinel auth-pass jobs for-redis", "tls-replication yes")
    with (
        Redis(password="for-redis", certificate=certificate) as redis,
        Sentinel(redis.tls_port, *watching, password="watch", certificate=certificate) as gone,
        Sentinel(redis.tls_port, *watching, password="watch", certificate=certificate) as sentinel,
    ):
        gone.stop()
        url = ";".join(f"sentinel://:for-redis@127.0.0.1:{s.tls_port}/0" for s in (gone, sentinel))
        url += f"?master_name=jobs&sentinel_password=watch&ssl_ca_certs={certificate}"
        with Scene(tmp_path, CELERY_BROKER_URL=url) as team:
            team.start_all()
            team.post(records := answers(2))
            team.assert_settles(records)
            assert "every queue has one" in team.run("doctor").out
            assert "for-redis" not in team.logs()


def test_a_master_that_the_sentinel_does_not_know_is_named(doctor, broker):
    with Sentinel(broker.port) as sentinel:
        url = f"sentinel://127.0.0.1:{sentinel.port}"
        assert "No master found for 'typo'" in doctor(f"{url}?master_name=typo")


def test_beat_says_in_one_line_that_the_broker_is_away_and_carries_on(tmp_path, broker):
    with Install(tmp_path, embedded=True, CELERY_BROKER_URL=broker.url) as install:
        beat = install.celery("beat")
        wait_for(lambda: broker.client.llen("reviewqueue-quick"))
        broker.stop()
        wait_for(lambda: " WARNING " in install.logs() or " ERROR " in install.logs())
        broker.start()
        wait_for(lambda: broker.client.llen("reviewqueue-quick"))
        assert beat.poll() is None
        assert "File " not in install.logs()
        assert install.logs().count("The broker did not take") == 1
