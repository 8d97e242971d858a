from typing import Any

from django import forms
from django.utils import timezone

from citations.reasons import REASONS
from reviewqueue.actions import cause_links
from reviewqueue.actions.causes import LONGEST_LINK, LONGEST_NOTES, FixDetails, longest_notes
from reviewqueue.forms.accounts import OwnerField
from reviewqueue.forms.fields import Text, lines
from reviewqueue.forms.opened_on import RowForm
from reviewqueue.models import Cause, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.cause_rules import editable_rule
from reviewqueue.queries.causes import LONGEST_TITLE
from reviewqueue.queries.queue import named_owners

_ANY = ("", "Any")


def _notes(longest: int) -> Text:
    return Text(required=False, max_length=longest, widget=lines(6))


class NewCauseForm(forms.Form):
    title = Text(max_length=LONGEST_TITLE, help_text="What is wrong, as you would name its ticket.")
    kind = forms.ChoiceField(choices=Cause.Kind.choices, initial=Cause.Kind.OTHER)
    owner = OwnerField(empty_label=None)
    ticket_url = Text(
        label="Ticket link", required=False, max_length=LONGEST_LINK, widget=forms.URLInput
    )
    notes = _notes(LONGEST_NOTES)


class _OnCause(RowForm[Cause]):
    def lock(self) -> None:
        cause_links.lock(self.row)


class CauseForm(_OnCause, NewCauseForm):
    def __init__(self, cause: Cause, data: Any) -> None:
        super().__init__(cause, data)
        self.fields["owner"] = OwnerField(cause.owner_id, empty_label=None)
        self.fields["notes"] = _notes(longest_notes(cause))


class StateForm(_OnCause):
    """The buttons on a cause's page."""

    state = forms.CharField()


class RuleForm(_OnCause):
    def __init__(
        self, cause: Cause, user: User, rule_id: int | None, offered: Conditions, data: Any
    ) -> None:
        self.user, self.rule_id = user, rule_id
        super().__init__(cause, data)
        initial = self.initial = self.initial or dict(offered)
        # Which reasons of their own other teams use is not a limited user's to see.
        codes = [*(named_owners() if user.surface_ids is None else REASONS), initial.get("reason")]
        surfaces = [(surface.name, surface.name) for surface in surfaces_of(user)]
        choices = {
            "reason": [_ANY, *((c, describe(c).title) for c in dict.fromkeys(codes) if c)],
            "suspect": [_ANY, *Suspect.choices],
            "surface": [_ANY, *surfaces] if user.surface_ids is None else surfaces,
        }
        for name, label in Rule.FIELDS.items():
            self.fields[name] = (
                forms.ChoiceField(label=label, required=False, choices=choices[name])
                if name in choices
                else Text(label=label, required=False, max_length=2_000)
            )

    def stored(self) -> dict[str, Any]:
        if self.rule_id is None:
            return {}
        if rule := editable_rule(self.row, self.user, self.rule_id):
            return dict.fromkeys(Rule.FIELDS, "") | rule.conditions
        return {"rule": "It has been removed. Saving adds it again."}


class FixForm(_OnCause):
    at = forms.DateTimeField(
        label="Live since",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )
    version = Text(
        label="Assembly version with the fix",
        required=False,
        max_length=200,
        help_text="Optional. Failures on older versions then never count against the fix.",
    )
    regress = forms.ChoiceField(
        label="Mark it regressed",
        widget=forms.RadioSelect,
        choices=[
            ("first", "At the first matching failure: the fix should be total"),
            ("limit", "Only above a limit: some failures will remain"),
        ],
    )
    rate_limit = forms.FloatField(
        label="Limit, in % of citations",
        required=False,
        min_value=0,
        max_value=99.9,
        help_text="Needs logged answers.",
    )
    weekly_limit = forms.IntegerField(
        label="Or, in failures a week",
        required=False,
        min_value=0,
        help_text="Works where only failures are imported.",
    )
    adopt_rules = forms.BooleanField(required=False, initial=True)

    def __init__(self, cause: Cause, total: bool, data: Any) -> None:
        self.total = total
        super().__init__(cause, data)
        self.fields["at"].help_text = f"In {timezone.get_current_timezone_name()}. Empty means now."

    def stored(self) -> dict[str, Any]:
        cause = self.row
        is_fixed, is_live = cause.state == Cause.State.FIXED, cause.state in Cause.LIVE
        return {
            # Starting work on it meanwhile is no reason to refuse a fix.
            "state": "Not fixed" if is_live else cause.get_state_display(),
            "at": cause.fixed_at if is_fixed else None,
            "version": cause.fixed_version if is_fixed else "",
            "regress": "first" if (cause.total_fix if cause.fixed_at else self.total) else "limit",
            "rate_limit": cause.rate_limit and round(cause.rate_limit * 100, 6),
            "weekly_limit": cause.weekly_limit,
        }

    @property
    def fix(self) -> FixDetails:
        data = self.cleaned_data
        at, percent = data["at"], data["rate_limit"]
        if (shown := self.initial["at"]) and at == shown.replace(second=0, microsecond=0):
            at = shown  # The box shows no seconds.
        return FixDetails(
            at=at,
            version=data["version"],
            total=data["regress"] == "first",
            rate_limit=None if percent is None else percent / 100,
            weekly_limit=data["weekly_limit"],
            adopt_rules=data["adopt_rules"],
        )
