from datetime import date

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from reviewqueue.forms.fields import Text
from reviewqueue.models import Surface, User
from reviewqueue.queries.audit_log import TOPICS


def _day(label: str) -> forms.DateField:
    # A day at either end of the calendar overflows in another time zone.
    bounds = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(9000, 1, 1))]
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, validators=bounds, widget=widget)


class LogFilterForm(forms.Form):
    q = Text(
        label="Search",
        required=False,
        max_length=500,
        widget=forms.SearchInput({"placeholder": "Words, or a request id"}),
    )
    topic = forms.ChoiceField(choices=[("", "Any"), *TOPICS], required=False)
    who = forms.ModelChoiceField(
        User.objects.all(), required=False, to_field_name="username", empty_label="Anybody"
    )
    surface = forms.ModelChoiceField(
        Surface.objects.all(), required=False, to_field_name="name", empty_label="Any"
    )
    since = _day("From")
    until = _day("Until")
