"""Rules, merging, notices and the pages that an owner works on."""

import pytest

from reviewqueue.actions import cause_rules, causes, surfaces, undo
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Cause, User
from tests.making import accept, escalate, failure, fresh, make_user, queued, repair, run_jobs

ON_V2 = {"reason": "partial_support", "assembly_version": "v2"}


def opened(user, title="Chunks are cut", *rules, owner=None, **details):
    return causes.open_cause(user, {"title": title, **details}, owner or user, rules)


class TestRules:
    def test_they_link_open_and_new_entries_and_decide_nothing(self, owner):
        early, other = queued(failure(assembly_version="v2"), failure(assembly_version="v1"))
        cause = opened(owner, "Cut", ON_V2)
        [late] = queued(failure(assembly_version="v2"))
        assert set(cause.entries.filter(state="open")) == {early, late}
        assert fresh(other).cause is None

    def test_the_narrowest_wins(self, owner):
        narrow, broad = opened(owner, "v2", ON_V2), opened(owner, "All", {"surface": _shop()})
        entries = queued(failure(assembly_version="v2"), failure())
        assert [entry.cause for entry in entries] == [narrow, broad]

    def test_removing_one_frees_open_entries_and_leaves_decided_ones(self, owner):
        cause = opened(owner, "Cut", ON_V2)
        decided, waiting = queued(*(failure(assembly_version="v2") for _ in range(2)))
        repair(decided, owner)
        cause_rules.set_rules(cause, owner, [])
        assert (fresh(decided).cause, fresh(waiting).cause) == (cause, None)

    def test_undoing_an_escalation_goes_back_to_the_rules_cause(self, owner):
        cause = opened(owner, "Cut", ON_V2)
        [entry] = queued(failure(assembly_version="v2"))
        undo.undo(escalate(entry, owner, "Something else"), owner)
        assert fresh(entry).cause == cause

    @pytest.mark.parametrize(
        ("rule", "said"),
        [
            ({}, "at least one field"),
            ({"colour": "red"}, "no colour"),
            ({"surface": "x"}, "no surface"),
        ],
    )
    def test_a_senseless_one_is_refused_and_opens_no_cause(self, owner, rule, said):
        with pytest.raises(RefusedError, match=said):
            opened(owner, "Cut", rule)
        assert not Cause.objects.exists()


def _shop():
    return surfaces.ensure("shop").name


def test_a_merge_brings_entries_rules_notes_and_the_ticket(client, owner):
    ticket = "https://tracker.example/1"
    lost = opened(owner, "Cut", ON_V2, notes="First.", ticket_url=ticket)
    kept = opened(owner, "Truncated", notes="Second.")
    [entry] = queued(failure())
    escalate(entry, owner, lost)
    client.force_login(owner)
    client.post(f"/causes/{lost.pk}/merge/", {"into": kept.pk})
    kept = fresh(kept)
    assert (kept.notes, kept.ticket_url) == ("Second.\n\nFirst.", ticket)
    assert fresh(entry).cause == queued(failure(assembly_version="v2"))[0].cause == kept
    assert client.get(lost.get_absolute_url()).url == kept.get_absolute_url()
    with pytest.raises(ConflictError, match="has been merged"):
        causes.merge(kept, lost, owner)


def test_an_owners_home_puts_first_what_still_fails_most(client, owner, admin):
    surfaces.set_reason_owners({"partial_support": owner, "no_support": owner}, admin)
    few, many = opened(owner, "Few", ON_V2), opened(owner, "Many", {"reason": "no_support"})
    accepted = queued(*(failure(assembly_version="v2") for _ in range(4)))[1:]
    for entry in accepted:
        accept(entry, owner)
    queued(failure(support="no"), failure(support="no"))
    opened(admin, "Not mine")
    client.force_login(owner)
    page = client.get("/", follow=True)
    assert list(page.context["page"]) == [many, few]
    assert [(r.about.code, r.recent) for r in page.context["reasons"]] == [
        ("no_support", 2),
        ("partial_support", 1),
    ]


def test_the_page_and_its_summary_keep_text_as_text(client, owner):
    cause = opened(owner, "<script> @all [x](y)", notes="![pixel](https://example.com/p)")
    client.force_login(owner)
    page = client.get(cause.get_absolute_url())
    assert "<script> @all" not in page.text
    assert page.context["summary"].startswith("## \\<script\\> @\u2060all \\[x\\](y)")
    assert "![pixel]" not in page.context["summary"]
    with pytest.raises(RefusedError, match="web address"):
        causes.edit(cause, owner, {"ticket_url": "javascript:alert(1)"})


def test_the_forms_take_a_cause_from_open_to_fixed(client, owner):
    client.force_login(owner)
    client.post("/causes/new/", {"title": "Cut", "kind": "truncation", "owner": owner.pk})
    at = Cause.objects.get().get_absolute_url()
    client.post(f"{at}rules/new/", ON_V2)
    client.post(f"{at}state/", {"state": "in_progress"})
    client.post(f"{at}fix/", {"regress": "limit", "rate_limit": "2.5", "version": "v3"})
    cause = Cause.objects.get()
    assert (cause.state, cause.rate_limit, cause.fixed_version) == ("fixed", 0.025, "v3")
    assert [rule.conditions for rule in cause.rules.all()] == [ON_V2]
    assert cause.history.count() == 4


def test_the_api_opens_changes_and_merges(api, owner):
    made = api(owner).post("/causes", {"title": "Cut", "rules": [ON_V2]}).json()
    other = opened(owner, "Truncated")

    def patch(body):
        return api(owner).client.patch(f"/api/v1/causes/{made['id']}", body, "application/json")

    assert patch({"title": "Lost", "owner": "nobody"}).status_code == 422
    fixed = patch({"state": "fixed", "weekly_limit": 3}).json()
    assert (fixed["title"], fixed["state"], fixed["weekly_limit"]) == ("Cut", "fixed", 3)
    merged = api(owner).post(f"/causes/{made['id']}/merge", {"into": other.pk}).json()
    assert (merged["id"], merged["rules"]) == (other.pk, [ON_V2])
    assert [item["id"] for item in api(owner).get("/causes").json()["items"]] == [other.pk]


class TestNotices:
    def test_without_mail_settings_the_notice_shows_in_the_app(
        self, client, admin, owner, mailoutbox
    ):
        opened(admin, "Tables are split", owner=owner)
        run_jobs()
        client.force_login(owner)
        [notice] = client.get("/owner/").context["notices"]
        assert (notice.event, mailoutbox) == ("assigned", [])
        client.post("/owner/notices/read/", {"newest": notice.pk})
        assert client.get("/owner/").context["notices"] == []

    def test_assignment_and_regression_are_mailed_by_a_job(
        self, admin, owner, settings, mailoutbox
    ):
        settings.EMAIL_HOST = "mail.example"
        User.objects.filter(pk=owner.pk).update(email="owner@example.com")
        cause = opened(admin, "Cut\r\nBcc: x@example.com", ON_V2)
        causes.assign(cause, admin, fresh(owner))
        assert mailoutbox == []
        run_jobs()
        causes.mark_fixed(cause, admin, causes.FixDetails(total=True))
        queued(failure(created_at="2100-01-01"))
        assert [mail.recipients() for mail in mailoutbox] == [["owner@example.com"]] * 2
        assert "egressed" in mailoutbox[1].subject

    def test_only_an_owner_or_admin_can_be_assigned(self, admin):
        with pytest.raises(RefusedError, match="cannot own"):
            causes.assign(opened(admin), admin, make_user("manager"))


def test_an_undo_withdraws_only_a_cause_that_its_escalation_opened_and_left_empty(owner):
    by_hand = opened(owner, "By hand")
    titles = ("By hand", "Shared", "Noted", "Mistyped", "Shared")
    made = [escalate(queued(failure())[0], owner, title) for title in titles]
    causes.edit(made[2].cause, owner, {"notes": "Worth a look."})
    for decision in made[:4]:
        undo.undo(decision, owner)
    assert [cause.title for cause in Cause.objects.filter(state="withdrawn")] == ["Mistyped"]
    causes.merge(by_hand, made[3].cause, owner)
    assert not Cause.objects.filter(state="withdrawn").exists()
