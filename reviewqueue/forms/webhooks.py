from typing import Any

from django import forms

from reviewqueue.errors import RefusedError
from reviewqueue.forms.fields import Text
from reviewqueue.forms.opened_on import RowForm
from reviewqueue.models import Surface
from reviewqueue.models.webhooks import Endpoint, EventType
from reviewqueue.outbound import addresses


class _Unechoed(forms.URLInput):
    def format_value(self, value: Any) -> None:
        """Show nothing, since an address that may be Slack's is as secret as a password."""


class _EndpointForm(forms.Form):
    name = Text(max_length=100)
    url = forms.CharField(label="Address", widget=_Unechoed({"autocomplete": "off"}))
    events = forms.MultipleChoiceField(
        label="Send when",
        choices=EventType.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    surfaces = forms.ModelMultipleChoiceField(
        Surface.objects.all(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Only for these surfaces",
        help_text="Tick none for all of them, new ones included.",
    )

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url:
            try:
                addresses.parse(url)
            except RefusedError as error:
                raise forms.ValidationError(str(error)) from None
        return url

    def get_context(self) -> dict[str, Any]:
        """Leave the address out of any form that is sent back, since it may be a secret."""
        if self.errors and self.cleaned_data.get("url"):
            self.add_error(
                "url", "Paste the address again: it may be a secret, so it was not kept."
            )
        return super().get_context()


class NewEndpointForm(_EndpointForm):
    format = forms.ChoiceField(
        choices=Endpoint.Format.choices, initial=Endpoint.Format.STANDARD, widget=forms.RadioSelect
    )

    field_order = ["name", "format"]


class EndpointForm(RowForm[Endpoint], _EndpointForm):
    enabled = forms.BooleanField(required=False, label="Turned on")

    field_order = ["enabled"]

    def __init__(self, endpoint: Endpoint, *args: Any) -> None:
        super().__init__(endpoint, *args)
        url = self.fields["url"]
        url.required, url.label, url.help_text = False, "New address", "Leave it empty to keep it."

    def stored(self) -> dict[str, Any]:
        """Return the stored values without the address, which is saved only when it is typed."""
        endpoint = self.row
        return {
            "name": endpoint.name,
            "events": endpoint.events,
            "surfaces": endpoint.surface_ids,
            "enabled": endpoint.enabled,
        }
