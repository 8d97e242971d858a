"""Pages about a cause that were left open while a colleague worked on it."""

import pytest

from reviewqueue.actions import cause_rules, causes, undo
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, User
from tests.app.tabs import Tab
from tests.app.test_causes import ON_V2, opened
from tests.making import escalate, failure, fresh, queued

TICKET = "https://tracker.example/7"


@pytest.fixture
def cause(owner):
    return opened(owner, "Cut", ON_V2, notes="First\nthoughts.")


def tab(user, cause, page=""):
    return Tab(user, f"{cause.get_absolute_url()}{page}")


def rule_tab(user, cause):
    return tab(user, cause, f"rules/{cause.rules.get().pk}/")


def conditions(cause):
    return [rule.conditions for rule in cause.rules.order_by("pk")]


def patch(api, cause, **body):
    return api.client.patch(f"/api/v1/causes/{cause.pk}", body, "application/json")


class TestAColleagueSavedFirst:
    def test_fields_left_alone_take_their_values(self, cause, owner, admin):
        mine = tab(owner, cause, "edit/")
        tab(admin, cause, "edit/").save(notes="Found it.", ticket_url=TICKET, kind="ranking")
        said = mine.save(title="Cut short")
        assert "Not saved" in said and "<dd>Found it.</dd>" in said and "<dd>Ranking</dd>" in said
        assert fresh(cause).title == "Cut"
        assert "Saved the cause" in mine.save()
        saved = fresh(cause)
        assert (saved.title, saved.notes, saved.kind) == ("Cut short", "Found it.", "ranking")
        assert saved.ticket_url == TICKET

    def test_a_field_that_both_changed_keeps_what_was_typed(self, cause, owner, admin):
        mine = tab(owner, cause, "edit/")
        tab(admin, cause, "edit/").save(notes="<b>Theirs")
        assert "<dd>&lt;b&gt;Theirs</dd>" in mine.save(notes="Mine")
        assert (mine.fields["notes"], fresh(cause).notes) == (["Mine"], "<b>Theirs")

    def test_a_form_sent_back_for_a_mistake_still_knows(self, cause, owner, admin):
        mine = tab(owner, cause, "edit/")
        tab(admin, cause, "edit/").save(notes="Theirs")
        assert "required" in mine.save(title="")
        assert "Not saved" in mine.save(title="Cut short")

    def test_the_same_change_twice_is_no_conflict(self, cause, owner):
        first, second = tab(owner, cause, "edit/"), tab(owner, cause, "edit/")
        first.save(notes="Same")
        assert "Not saved" not in second.save(notes="Same")

    def test_their_fix_is_not_replaced(self, cause, owner, admin):
        mine = tab(owner, cause, "fix/")
        tab(admin, cause, "fix/").save(at="2026-01-05T10:30", version="v3", rate_limit="2.5")
        assert "<dd>v3</dd>" in mine.save(version="v4")
        assert fresh(cause).fixed_version == "v3"
        mine.save()
        saved = fresh(cause)
        assert (saved.fixed_version, saved.fixed_at.day, saved.rate_limit) == ("v4", 5, 0.025)

    def test_a_button_of_an_old_page_does_not_reopen_their_fix(self, cause, owner, admin):
        mine = tab(owner, cause)
        causes.mark_fixed(cause, admin)
        assert "Not saved" in mine.save(f"{mine.address}state/", state="in_progress")
        assert fresh(cause).state == "fixed"

    @pytest.mark.parametrize("typed", [{"model": "large"}, {"remove": "1"}])
    def test_their_rule_is_not_replaced_or_removed(self, cause, owner, admin, typed):
        mine = rule_tab(owner, cause)
        rule_tab(admin, cause).save(assembly_version="v3")
        assert "<dd>v3</dd>" in mine.save(**typed)
        assert conditions(cause) == [ON_V2 | {"assembly_version": "v3"}]

    def test_a_rule_that_they_removed_can_be_saved_anew(self, cause, owner, admin):
        mine = rule_tab(owner, cause)
        cause_rules.set_rules(cause, admin, [])
        assert "has been removed" in mine.save(model="large")
        assert conditions(cause) == []
        mine.save()
        assert conditions(cause) == [ON_V2 | {"model": "large"}]

    def test_the_api_checks_a_version_if_one_is_sent(self, api, cause, owner):
        version = api(owner).get(f"/causes/{cause.pk}").json()["version"]
        assert patch(api(owner), cause, notes="Theirs", version=version).status_code == 200
        assert patch(api(owner), cause, notes="Mine", version=version).status_code == 409
        assert fresh(cause).notes == "Theirs"
        assert patch(api(owner), cause, notes="Mine").json()["notes"] == "Mine"


class TestMergedMeanwhile:
    @pytest.fixture
    def survivor(self, owner):
        return opened(owner, "Survivor")

    @pytest.mark.parametrize(
        ("page", "typed"),
        [
            ("edit/", {"notes": "Typed with care"}),
            ("fix/", {"version": "Typed with care"}),
            ("rules/new/", {"model": "Typed with care"}),
            ("rules/{rule}/", {"model": "Typed with care"}),
            ("state/", {"state": "wont_fix"}),
            ("merge/", {}),
        ],
    )
    def test_no_form_changes_the_survivor(self, api, cause, survivor, owner, page, typed):
        third, page = opened(owner, "Third"), page.format(rule=cause.rules.get().pk)
        mine = tab(owner, cause, page.removeprefix("state/"))
        causes.merge(cause, survivor, owner)
        before = api(owner).get(f"/causes/{survivor.pk}").json()
        said = mine.save(f"{cause.get_absolute_url()}{page}", into=third.pk, **typed)
        assert f"merged into cause {survivor.pk}" in said
        assert ("Typed with care" in said) == ("Typed with care" in typed.values())
        assert api(owner).get(f"/causes/{survivor.pk}").json() == before

    def test_nor_does_the_api(self, api, cause, survivor, owner):
        third = opened(owner, "Third")
        causes.merge(cause, survivor, owner)
        assert patch(api(owner), cause, state="wont_fix").status_code == 409
        assert api(owner).post(f"/causes/{cause.pk}/merge", {"into": third.pk}).status_code == 409
        assert api(owner).post(f"/causes/{third.pk}/merge", {"into": cause.pk}).status_code == 409
        assert Cause.objects.filter(merged_into=None, state="open").count() == 2

    def test_merging_twice_merges_once(self, cause, survivor, owner):
        first, second = tab(owner, cause, "merge/"), tab(owner, cause, "merge/")
        first.save(into=survivor.pk)
        assert f"Cause {cause.pk} was merged into this one" in second.save(into=survivor.pk)


def test_editing_leaves_a_cause_with_its_disabled_owner(cause, owner, admin):
    User.objects.filter(pk=owner.pk).update(is_active=False)
    assert "Saved the cause" in tab(admin, cause, "edit/").save(notes="Waits for them.")
    assert fresh(cause).owner == owner


def test_notes_that_a_merge_joined_can_be_saved_and_added_to(api, owner):
    lost, kept = (opened(owner, letter, notes=letter * causes.LONGEST_NOTES) for letter in "ab")
    causes.merge(lost, kept, owner)
    assert "Saved the cause" in tab(owner, kept, "edit/").save(notes=f"{kept.notes} More.")
    assert patch(api(owner), kept, notes=kept.notes).status_code == 200
    assert patch(api(owner), kept, notes=kept.notes * 2).status_code == 422


def test_reopening_keeps_the_figures_of_the_fix(api, cause, owner):
    queued(failure(assembly_version="v2", created_at="2026-01-01"))
    causes.mark_fixed(cause, owner, causes.FixDetails(version="v3", total=True))
    causes.set_state(cause, owner, "open")
    queued(failure(assembly_version="v3", created_at="2100-01-01"))
    now = api(owner).get(f"/causes/{cause.pk}").json()
    assert (now["state"], now["fixed_version"]) == ("open", "v3")
    assert (now["effect"]["before"]["failures"], now["effect"]["seen_again"]) == (1, 1)
    assert "The last fix" in tab(owner, cause).page.text


class TestSavingARule:
    def test_it_says_how_many_entries_are_linked(self, owner):
        cause = opened(owner, "Cut")
        queued(failure(model="large"), failure(model="large"), failure(model="small"))
        assert "2 open entries" in tab(owner, cause, "rules/new/").save(model="large")

    def test_it_warns_when_it_links_none(self, cause, owner):
        queued(failure(assembly_version="v2"))
        for rule, said in (({"model": "lrage"}, "matches no open"), (ON_V2, "other causes")):
            mine = tab(owner, opened(owner, said), "rules/new/")
            mine.save(**rule)
            [message] = mine.page.context["messages"]
            assert (said in message.message, message.level_tag == "success") == (True, False)

    def test_space_round_a_value_means_nothing_as_in_a_record(self, api, owner):
        typed, sent = opened(owner, "Typed"), opened(owner, "Sent")
        entries = queued(failure(model="large"), failure(model="small "))
        tab(owner, typed, "rules/new/").save(model="large ")
        patch(api(owner), sent, rules=[{"model": " small", "surface": "shop ", "chunk_id": " "}])
        assert [fresh(entry).cause for entry in entries] == [typed, sent]

    def test_an_entry_reopened_by_undo_meets_the_rules_as_they_are(self, owner):
        removed = opened(owner, "Removed", {"model": "small"})
        entries = queued(failure(model="large"), failure(model="small"))
        decisions = [escalate(entry, owner, "Elsewhere") for entry in entries]
        added = opened(owner, "Added", {"model": "large"})
        cause_rules.set_rules(removed, owner, [])
        for decision in decisions:
            undo.undo(decision, owner)
        assert [fresh(entry).cause for entry in entries] == [added, None]


class TestTitlesThatDifferOnlyInCase:
    def test_a_second_is_not_opened_or_renamed_into(self, owner):
        first, other = opened(owner, "Größe is cut"), opened(owner, "Other")
        with pytest.raises(RefusedError, match=f"Cause {first.pk} has this title"):
            opened(owner, "GRÖSSE  is cut")
        with pytest.raises(RefusedError, match=f"Cause {first.pk} has this title"):
            causes.edit(other, owner, {"title": "größe IS cut"})
        causes.edit(first, owner, {"title": "größe is cut"})

    def test_an_escalation_joins_the_first(self, cause, reviewer):
        assert escalate(queued(failure())[0], reviewer, "cUT").cause == cause

    def test_one_that_was_reopened_points_at_its_twin(self, cause, owner):
        causes.set_state(cause, owner, "wont_fix")
        twin = opened(owner, "CUT")
        causes.set_state(cause, owner, "open")
        assert f"#{twin.pk}</a> has the same title" in tab(owner, cause).page.text
