from django import forms

from reviewqueue.forms.fields import Text
from reviewqueue.models import Surface


class ErasureForm(forms.Form):
    request_id = Text(label="Request id")
    surface = forms.ModelChoiceField(
        Surface.objects.all(), required=False, to_field_name="name", empty_label="Any surface"
    )
