"""The bundled example tells its story on any day of the week, and needs no model."""

import re
from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from citations.reasons import REASONS
from reviewqueue.example import replay, story
from reviewqueue.models import Cause, Entry, User
from reviewqueue.queries.proposals import proposals
from tests.app.reports.reading import report
from tests.processes import Install, wait_for


@pytest.mark.django_db
@pytest.mark.slow
def test_the_story_is_there(client):
    story.load()
    admin = User.objects.get(username="admin")
    client.force_login(admin)
    still_open = set(Entry.objects.filter(state="open").values_list("reason", flat=True))
    assert set(REASONS) - still_open == set()
    assert {"fixed", "regressed", "in_progress", "open"} <= {c.state for c in Cause.objects.all()}
    assert proposals(admin)[0].cause.kind == "truncation"
    assert any(line["warning"] for line in report())
    with replay.replaying(replay.Recording.read(), replay.refuse):
        measured = client.get("/calibration/", {"surface": "support-bot"})
    assert "false-pass" in measured.text.lower()
    assert timezone.now() - Entry.objects.earliest("given_at").given_at > timedelta(weeks=8)


@pytest.mark.slow
def test_demo_prints_a_link_to_a_signed_in_filled_queue(tmp_path):
    with Install(tmp_path, embedded=True) as install:
        server = install.start("demo", "--port", 0)
        link = wait_for(lambda: re.search(r"http://\S+/welcome/\S+", server.log.read_text()), 300)
        page = httpx.get(link[0], follow_redirects=True, trust_env=False, timeout=60)
    assert page.url.path == "/queue/"
    assert "An invented example" in page.text
    assert "Partial support" in page.text
    assert not (tmp_path / "home" / "reviewqueue.sqlite3").exists()
