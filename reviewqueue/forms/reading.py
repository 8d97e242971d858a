"""The three settings that say how citations are written."""

from typing import Any

from django import forms

from citations.formats import RecordError, read_settings
from citations.formats.settings import SETTINGS
from citations.records import Reading
from reviewqueue.forms.fields import Text


class CitationsForm(forms.Form):
    """It takes what the record's fields and the flags take."""

    citation_scope = forms.ChoiceField(
        required=False,
        label="A marker cites",
        choices={"": "Not set", "sentence": "Its sentence", "paragraph": "Its paragraph"},
        help_text="By paragraph, a sentence with no marker takes the next one in its paragraph "
        "or list. The default is by sentence.",
    )
    markers_from = forms.ChoiceField(
        required=False,
        label="The first chunk is number",
        choices={"": "Not set", "0": "0", "1": "1"},
        help_text="Only where neither ids nor the prompt's labels tell. The default is 1.",
    )
    marker_form = Text(
        required=False,
        label="A marker of your own",
        help_text="Write ID for the chunk's name, as in <<see ID>>. The usual spellings need none.",
    )

    def clean_marker_form(self) -> str:
        try:
            return read_settings({"marker_form": self.cleaned_data["marker_form"]}).marker_form
        except RecordError as error:
            message = error.message.replace("The field marker_form", "This", 1)
            raise forms.ValidationError(message) from None

    @property
    def citation_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SETTINGS]

    @property
    def reading(self) -> Reading:
        return read_settings(self.cleaned_data)


def as_typed(reading: Reading) -> dict[str, Any]:
    """Spell the settings as a form's data or an address has them."""
    values = {name: getattr(reading, name) for name in SETTINGS}
    return {name: "" if value is None else str(value) for name, value in values.items()}
