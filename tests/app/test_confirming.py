import pytest
from django.contrib.auth.models import AnonymousUser

from reviewqueue.views.confirming import unless_confirmed
from tests.app.confirming import counts_on

pytestmark = pytest.mark.django_db


def test_a_confirmation_holds_only_for_the_counts_that_were_shown(rf):
    def ask(count, **posted):
        request = rf.post("/", {"note": '"><b>', **posted})
        request.user = AnonymousUser()
        words = {"title": "Go on?", "consequences": [], "button": "Go on", "back": "/"}
        return unless_confirmed(request, counts={"Entries": count}, **words)

    page = ask(1_200)
    assert counts_on(page) == {"Entries": 1_200}
    assert 'name="note" value="&quot;&gt;&lt;b&gt;"' in page.text
    shown = page.text.split('name="confirmed" value="')[1].split('"')[0]
    assert ask(1_200, confirmed=shown) is None
    assert "the counts changed" in ask(1_201, confirmed=shown).text
