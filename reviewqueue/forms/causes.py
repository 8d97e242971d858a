from typing import Any

from django import forms
from django.utils import timezone

from citations.reasons import REASONS, describe
from reviewqueue.actions.causes import LONGEST_LINK, LONGEST_NOTES, FixDetails
from reviewqueue.forms.fields import Text, lines
from reviewqueue.models import Cause, Suspect, User
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.queries.accounts import possible_owners, surfaces_of
from reviewqueue.queries.causes import LONGEST_TITLE
from reviewqueue.queries.queue import named_owners

_ANY = ("", "Any")


class CauseForm(forms.Form):
    title = Text(max_length=LONGEST_TITLE, help_text="What is wrong, as you would name its ticket.")
    kind = forms.ChoiceField(choices=Cause.Kind.choices, initial=Cause.Kind.OTHER)
    owner = forms.ModelChoiceField(possible_owners(), empty_label=None)
    ticket_url = Text(
        label="Ticket link", required=False, max_length=LONGEST_LINK, widget=forms.URLInput
    )
    notes = Text(required=False, max_length=LONGEST_NOTES, widget=lines(6))


class RuleForm(forms.Form):
    def __init__(self, user: User, initial: Conditions, data: Any) -> None:
        super().__init__(data, initial=dict(initial))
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
                else Text(label=label, required=False, strip=False, max_length=2_000)
            )


class FixForm(forms.Form):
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
        super().__init__(data)
        self.fields["at"].help_text = f"In {timezone.get_current_timezone_name()}. Empty means now."
        self.initial = {"regress": "first" if total else "limit"}
        if cause.fixed_at:
            self.initial = {
                "regress": "first" if cause.total_fix else "limit",
                "rate_limit": cause.rate_limit and round(cause.rate_limit * 100, 6),
                "weekly_limit": cause.weekly_limit,
            }
        self.fixed_at = cause.fixed_at if cause.state == Cause.State.FIXED else None
        if self.fixed_at:
            self.initial |= {"at": self.fixed_at, "version": cause.fixed_version}

    @property
    def fix(self) -> FixDetails:
        data = self.cleaned_data
        at, percent = data["at"], data["rate_limit"]
        if self.fixed_at and at == self.fixed_at.replace(second=0, microsecond=0):
            at = self.fixed_at  # The box shows no seconds.
        return FixDetails(
            at=at,
            version=data["version"],
            total=data["regress"] == "first",
            rate_limit=None if percent is None else percent / 100,
            weekly_limit=data["weekly_limit"],
            adopt_rules=data["adopt_rules"],
        )
