"""Every kind of mail, through a real SMTP server on loopback."""

import re
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from reviewqueue.actions import causes, password_resets, subscriptions
from reviewqueue.models import Event, Job, User
from reviewqueue.models.reports import Subscription
from tests.faults.services import free_port
from tests.making import answer, fresh, queued, run_jobs

pytestmark = pytest.mark.django_db


class Mailbox:
    def __init__(self):
        self.reply, self.tries, self.messages = None, 0, []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        self.tries += 1
        envelope.rcpt_tos.append(address)
        return self.reply or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mailbox(settings, owner):
    server = Controller(box := Mailbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.EMAIL_USE_TLS, settings.SITE_URL = False, "http://review.example"
    User.objects.update(email="owner@example.com")
    yield box
    server.stop()


def cause_every_mail(admin, owner):
    causes.open_cause(admin, {"title": "Größen fehlen\nBcc: other@example.com"}, fresh(owner))
    password_resets.ask("owner")
    subscriptions.subscribe(owner, "owner@example.com")
    run_jobs()


def test_a_notice_a_password_link_and_the_report_arrive(mailbox, admin, owner, client):
    queued(answer(created_at=str(timezone.now() - timedelta(weeks=1))))
    cause_every_mail(admin, owner)
    notice, reset, report = mailbox.messages
    assert "Größen fehlen" in notice["Subject"] and notice["Bcc"] is None
    link = re.search(r"http://review.example(\S+)", reset.get_content())[1]
    assert client.get(link).status_code == 200
    assert [part.get_content_type() for part in report.iter_attachments()] == ["text/csv"]


def test_a_final_refusal_is_not_tried_again(mailbox, admin, owner, client, time_machine):
    time_machine.move_to("2026-12-29 10:00Z")
    mailbox.reply = "550 No such mailbox"
    cause_every_mail(admin, owner)
    time_machine.move_to("2027-01-02 10:00Z")
    run_jobs()
    assert (mailbox.tries, Job.objects.get().kind) == (3, subscriptions.JOB)
    client.force_login(owner)
    queued(answer())
    assert "refused it with 550" in client.get("/report/").text


def test_a_passing_refusal_is(mailbox, owner, time_machine):
    time_machine.move_to("2026-12-29 10:00Z")
    mailbox.reply = "451 Try later"
    subscriptions.subscribe(owner, "owner@example.com")
    run_jobs()
    mailbox.reply = None
    time_machine.move_to("2026-12-29 10:20Z")
    run_jobs()
    assert (len(mailbox.messages), Subscription.objects.get().trouble) == (1, "")


def test_the_pause_between_password_links_does_not_rest_on_the_logs_words(mailbox, owner):
    password_resets.ask("owner")
    User.objects.update(username="renamed")
    password_resets.ask("renamed")
    run_jobs()
    assert (len(mailbox.messages), Event.objects.filter(summary__contains="mail").count()) == (1, 1)
