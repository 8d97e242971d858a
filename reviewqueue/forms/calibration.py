from typing import Any

from django import forms

from reviewqueue.forms.fields import Text
from reviewqueue.forms.intake import UploadForm
from reviewqueue.models import Surface, User
from reviewqueue.queries.accounts import surfaces_of

_MOST_JUDGES = 5
_LONGEST_JUDGE = 300


class FitForm(forms.Form):
    target = forms.FloatField(
        label="Highest false-pass rate to allow, in percent",
        min_value=0.1,
        max_value=99,
        widget=forms.NumberInput({"step": "any"}),
        help_text="Of 100 unsupported citations, how many may the judge pass? "
        "Allowing more makes the queue shorter.",
    )


class RollbackForm(forms.Form):
    judge_again = forms.BooleanField(required=False)
    override_reason = Text(required=False, max_length=500)


class ApplyForm(RollbackForm):
    """What the preview showed, so that labels given since then change nothing."""

    yes = forms.FloatField()
    target = forms.FloatField(min_value=0, max_value=1)


class JudgesForm(forms.Form):
    judges = forms.CharField(
        label="Judges to try",
        help_text="Separated by commas: local, openai:MODEL or anthropic:MODEL. "
        "Each is sent every claim and passage here that it has not judged yet.",
    )

    def clean_judges(self) -> list[str]:
        given = (name.strip() for name in self.cleaned_data["judges"].split(","))
        names = list(dict.fromkeys(filter(None, given)))
        if not 0 < len(names) <= _MOST_JUDGES or max(map(len, names)) > _LONGEST_JUDGE:
            raise forms.ValidationError(f"Name from one to {_MOST_JUDGES} judges.")
        return names


class PairsForm(UploadForm):
    name = Text(
        required=False,
        max_length=100,
        label="Name of the set",
        help_text="Leave it empty to use the file's name. A name used before adds to that set.",
    )
    surface = forms.ModelChoiceField(
        Surface.objects.none(), required=False, empty_label="None: a reference set"
    )
    is_random = forms.BooleanField(
        required=False,
        label="These are a random sample of that surface's citations",
        help_text="Then they count as blind labels in its error rates. Tick it only if passes and "
        "failures had the same chance to be picked, and the labellers saw no verdict.",
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.fields["surface"].queryset = surfaces_of(user)  # type: ignore[attr-defined]
