"""Throttling, password reset, and what changes behind TLS."""

import re
from datetime import timedelta

import httpx
import pytest
from axes.models import AccessAttempt
from django.utils import timezone

from reviewqueue.models import AccessLink, User
from tests.making import PASSWORD, run_jobs
from tests.processes import Install

NEW_PASSWORD = "purple monkey dishwasher"


def sign_in(client, password, name="reviewer", **more):
    return client.post("/sign-in/", {"username": name, "password": password}, **more).status_code


def lock_out(client, **more):
    assert [sign_in(client, "wrong", **more) for _ in range(5)] == [200] * 4 + [429]


def test_five_wrong_passwords_pause_that_name_from_that_address_for_a_while(
    client, reviewer, owner
):
    lock_out(client)
    assert sign_in(client, PASSWORD) == 429
    assert sign_in(client, PASSWORD, REMOTE_ADDR="192.0.2.7") == 302
    client.logout()
    assert sign_in(client, PASSWORD, "owner") == 302
    client.logout()
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(client, PASSWORD) == 302


@pytest.mark.parametrize(("proxies", "status"), [(0, 429), (1, 302)])
def test_a_forwarded_address_counts_only_behind_a_proxy(
    client, reviewer, settings, proxies, status
):
    settings.PROXIES = proxies
    lock_out(client, HTTP_X_FORWARDED_FOR="192.0.2.1")
    assert sign_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.2, 192.0.2.1") == 429
    assert sign_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.2") == status


@pytest.mark.parametrize("name", ["a\0b", "x" * 5_000, "", "退款"])
def test_an_odd_name_is_only_a_wrong_one(client, reviewer, name):
    assert sign_in(client, "wrong", name) == 200


class TestReset:
    @pytest.fixture
    def ask(self, client, reviewer, settings, mailoutbox):
        settings.EMAIL_HOST, settings.SITE_URL = "mail.example", "http://review.example"
        User.objects.update(email="reviewer@example.com")

        def ask(name):
            page = client.post("/sign-in/forgot/", {"name": name}, follow=True)
            run_jobs()
            assert "If that account has a mail address" in page.text
            return [re.search(r"http://review.example(\S+)", mail.body)[1] for mail in mailoutbox]

        return ask

    def test_the_mailed_link_works_once_and_ends_a_lockout(self, client, ask):
        lock_out(client)
        [link] = ask("Reviewer@example.com")
        client.post(link, {"password": NEW_PASSWORD, "again": NEW_PASSWORD})
        client.logout()
        assert client.get(link).status_code == 404
        assert (sign_in(client, PASSWORD), sign_in(client, NEW_PASSWORD)) == (200, 302)

    def test_a_stranger_learns_nothing_and_floods_nobody(self, ask):
        assert ask("nobody") == []
        assert len(ask("reviewer")) == len(ask("reviewer")) == 1

    def test_the_link_lasts_an_hour(self, ask):
        ask("reviewer")
        assert AccessLink.objects.get().expires_at <= timezone.now() + timedelta(hours=1)

    def test_without_mail_the_page_says_whom_to_ask(self, client, db):
        assert "admin" in client.get("/sign-in/forgot/").text


@pytest.mark.slow
@pytest.mark.database
def test_behind_tls_the_deploy_check_is_clean_and_cookies_are_secure(tmp_path):
    with Install(tmp_path, REVIEWQUEUE_URL="https://review.example") as install:
        checked = install.run("check", "--deploy", "--fail-level=WARNING", module="manage")
        assert "no issues" in checked.out
        address = install.gunicorn().url
        with httpx.Client(headers={"Host": "review.example"}, trust_env=False, timeout=60) as web:
            plain = web.get(f"{address}/sign-in/")
            secure = web.get(f"{address}/sign-in/", headers={"X-Forwarded-Proto": "https"})
            assert web.get(f"{address}/healthz").status_code == 200
    assert plain.headers["location"] == "https://review.example/sign-in/"
    assert "Secure" in secure.headers["set-cookie"]
    assert "max-age" in secure.headers["strict-transport-security"]
